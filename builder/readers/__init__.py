"""One reader for each source format. Each yields the model of `builder.model`."""

"""One reader for each source format. Each yields the model of `filingmill_builder.model.blocks`."""

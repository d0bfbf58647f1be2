"""XML forms parsed as a stream, with the description that fits each."""

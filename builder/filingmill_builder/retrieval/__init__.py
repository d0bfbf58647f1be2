"""Chunks for retrieval, and the measure of other extractors."""

"""Bytes to document model to MultiMarkdown to audited shards."""

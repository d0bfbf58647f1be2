"""Bytes to source trees, which are all that the readers and the audit share."""

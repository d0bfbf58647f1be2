"""Proof that a conversion lost nothing, by comparing the source with the written Markdown."""

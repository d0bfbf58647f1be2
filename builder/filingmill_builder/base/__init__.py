"""Plumbing that every stage may use: errors, limits, files, bytes, text and tokens."""

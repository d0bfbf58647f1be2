"""Scoring a prediction against the answers of a table."""

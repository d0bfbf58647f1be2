"""Overlap with a reference corpus, and duplicates within a dataset."""

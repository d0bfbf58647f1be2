"""Datasets of Parquet shards: their stored format, and the build that writes them."""

"""Hangul word processor files: binary HWP 5, zipped HWPX and single-file HWPML."""

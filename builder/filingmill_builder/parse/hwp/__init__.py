"""The containers of Hangul word processor files, and their records and elements."""

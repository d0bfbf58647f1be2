"""The converter's version, which every dataset row records."""

VERSION = "0.1.0"

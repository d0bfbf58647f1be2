"""The converter's version, which every dataset row records."""

VERSION = "0.2.0"

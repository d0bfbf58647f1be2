"""Bytes to text."""

from charset_normalizer import from_bytes

from builder.errors import InputError

# Declarations are ignored because filings' declarations lie.
_ENCODINGS = ["utf_8", "cp949", "cp1252", "utf_16"]


def decode(data: bytes) -> str:
    match = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise InputError("is not text in UTF-8, UTF-16, Windows-1252 or EUC-KR")
    return str(match)

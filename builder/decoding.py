"""Bytes to text."""

from builder.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252"]


def decode(data: bytes) -> str:
    """The text in `data`. Declarations are ignored, because filings' declarations lie."""
    if data.isascii():  # nearly all of EDGAR, which then never loads the library
        return data.decode("ascii")
    from charset_normalizer import from_bytes

    # Rules, leaders and padding are mess to the library, and no reason to refuse a filing.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=1e9)
    if not matches:
        raise InputError("is not text in UTF-8, UTF-16, Windows-1252 or EUC-KR")
    return str(matches.best())

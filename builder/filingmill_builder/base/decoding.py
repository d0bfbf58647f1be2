"""Bytes to text."""

import re
from typing import TYPE_CHECKING

from filingmill_builder.base.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["utf_8", "utf_16", "cp949", "cp1252"]
_HANGUL_WORD = "[가-힣]{2}"


def decode(data: bytes) -> str:
    """The text in `data`. Declarations are ignored, because filings' declarations lie."""
    if data.isascii():  # nearly all of EDGAR, which then never loads the library
        return data.decode("ascii")
    from charset_normalizer import from_bytes

    # Rules, leaders and padding are mess to the library, and no reason to refuse a filing.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=1e9)
    if not matches:
        raise InputError("is not text in UTF-8, UTF-16, Windows-1252 or EUC-KR")
    return str(min(matches, key=_rank))


def as_utf8(data: bytes) -> bytes:
    return data if data.isascii() else decode(data).encode("utf-8", "replace")


def _rank(match: CharsetMatch) -> int:
    """Padding makes UTF-8 look messy, and `’s` in Windows-1252 is also a Hangul syllable."""
    if match.encoding == "cp949" and re.search(_HANGUL_WORD, str(match)) is None:
        return 2
    return 0 if match.encoding == "utf_8" else 1

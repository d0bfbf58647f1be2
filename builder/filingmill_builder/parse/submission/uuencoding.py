"""Uuencoded bodies, in which EDGAR carries PDFs, pictures and other binary files."""

import binascii
import re

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError

_BEGIN = (
    rb"\s*(?:<\w+>\s*)*begin [0-7]{3,4} [^\r\n]*[\r\n]+"
    rb"(?=[!-M`][ -`]*[\r\n]|\s*end\b|[!-M][ -`]*\Z|\Z)"
)
_NEAR = 1024
# The length of a line that starts with a dash or a dot, unless EDGAR has put more before it.
_UNSTUFFED = 21


def is_uuencoded(body: Body) -> bool:
    head = body.head(_NEAR)
    return b"begin " in head and re.match(_BEGIN, head) is not None


def first_bytes(body: Body) -> bytes:
    """Enough of the decoded file to tell its kind."""
    try:
        return _decoded(_lines(body.head(_NEAR))[:4])[0]
    except InputError:
        return b""


def uudecode(body: Body) -> Body:
    limits.check_size(len(body), limits.DOCUMENT_BYTES)
    data, after = _decoded(_lines(body.read()))
    if re.sub(rb"</?\w+>|\bend\b", b"", b" ".join(after)).strip():
        raise InputError("has more after the end of its uuencoding")
    return Body.of(data)


def _lines(data: bytes) -> list[bytes]:
    begin = re.match(_BEGIN, data)
    return data[begin.end() if begin else 0 :].splitlines()


def _decoded(lines: list[bytes]) -> tuple[bytes, list[bytes]]:
    """The file, and the lines after its end."""
    pieces: list[bytes] = []
    for number, line in enumerate(lines):
        if not line.startswith(b"M"):
            if line.rstrip() == b"end":
                return b"".join(pieces), lines[number + 1 :]
            if line.startswith((b"..", b"- -")) and len(line) != _UNSTUFFED:
                line = line[1:] if line.startswith(b".") else line[2:]
        if line:
            # EDGAR strips trailing spaces, which binascii puts back; some encoders add padding.
            length = (((line[0] - 32) & 63) * 4 + 5) // 3
            try:
                pieces.append(binascii.a2b_uu(line[:length]))
            except binascii.Error as error:
                raise InputError("has damaged uuencoding") from error
    return b"".join(pieces), []

"""Uuencoded bodies, in which EDGAR carries PDFs, pictures and other binary files."""

import binascii
import re

from builder import limits
from builder.body import Body
from builder.errors import InputError

_BEGIN = re.compile(
    rb"\s*begin [0-7]{3,4} [^\r\n]*[\r\n]+(?=[!-M`][ -`]*[\r\n]|\s*end\b|[!-M][ -`]*\Z|\Z)"
)


def is_uuencoded(body: Body) -> bool:
    return _BEGIN.match(body.head(1024)) is not None


def first_bytes(body: Body) -> bytes:
    """Enough of the decoded file to tell its kind."""
    head = body.head(1024)
    try:
        return _decoded(head if len(head) == len(body) else head.rpartition(b"M")[0], 4)
    except InputError:
        return b""


def uudecode(body: Body) -> Body:
    limits.check_size(len(body), limits.DOCUMENT_BYTES)
    return Body.of(_decoded(body.read(), None))


def _decoded(data: bytes, most_lines: int | None) -> bytes:
    begin = _BEGIN.match(data)
    pieces = []
    for line in data[begin.end() if begin else 0 :].splitlines()[:most_lines]:
        if line.rstrip() == b"end":
            break
        if line:
            # EDGAR strips trailing spaces, which binascii puts back; some encoders add padding.
            length = (((line[0] - 32) & 63) * 4 + 5) // 3
            try:
                pieces.append(binascii.a2b_uu(line[:length]))
            except binascii.Error as error:
                raise InputError("has damaged uuencoding") from error
    return b"".join(pieces)

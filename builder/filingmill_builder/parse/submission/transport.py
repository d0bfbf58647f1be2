"""Undoing what EDGAR does to a document when it puts it in a submission.

Text has its lines broken and stuffed. PDFs, pictures and other binary files are uuencoded.
"""

import binascii
import re

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError

_WIDTH = 1023
_BEGIN = (
    rb"\s*(?:<\w+>\s*)*begin [0-7]{3,4} [^\r\n]*[\r\n]+"
    rb"(?=[!-M`][ -`]*[\r\n]|\s*end\b|[!-M][ -`]*\Z|\Z)"
)
_NEAR = 1024
# The length of a line that starts with a dash or a dot, unless EDGAR has put more before it.
_UNSTUFFED = 21


def as_submitted(body: Body, signed: bool) -> Body:
    """A document's text as the filer sent it. `signed` says that it came in a PEM wrapper."""
    if len(body) > limits.DOCUMENT_BYTES:
        return body
    if signed:
        body = Body.of(_unwrapped(_without_dashes(body.read())))
    line_end = b"\n" if b"\n" in body.tail(256) else b"\r"
    return _without_dots(body, line_end) if body.find(line_end + b"..") >= 0 else body


def _without_dashes(data: bytes) -> bytes:
    """PEM puts `- ` before each line that starts with a dash, which shifts the line."""
    data = data.replace(b"\n- -", b"\n-").replace(b"\r- -", b"\r-")
    return data[2:] if data.startswith(b"- -") else data


def _unwrapped(data: bytes) -> bytes:
    """The signer also broke lines after 1,023 bytes, in the middle of a word, number or tag."""
    lines = data.splitlines()
    if max(map(len, lines), default=0) != _WIDTH:
        return data
    return b"".join([line if len(line) == _WIDTH else line + b"\n" for line in lines])


def _without_dots(body: Body, line_end: bytes) -> Body:
    """Until 2025 a dot at the start of a line was doubled, as mail does: `.25` became `..25`.

    A line that starts with one dot shows that this was not done. Leaders show nothing.
    """
    data = body.read()
    starts = set(re.findall(line_end + rb"(\.{1,3})", data))
    if b"." in starts or b".." not in starts:
        return body
    return Body.of(data.replace(line_end + b"..", line_end + b"."))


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

"""Undoing what EDGAR does to a document's lines when it puts them in a submission."""

import re

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body

_WIDTH = 1023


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

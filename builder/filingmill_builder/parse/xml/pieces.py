"""An XML document's text in pieces, with the lines that EDGAR broke joined again."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode

PIECE: Final = 1 << 17
OPENING: Final = 1 << 11
"""The first piece is short, so that the form is known before its records come."""
WIDTH: Final = 1023
"""EDGAR breaks a longer line at this column, even inside a tag or a number."""

_BROKEN: Final = re.compile(rb"^([^\r\n]{%d})\r?\n" % WIDTH, re.MULTILINE)
_MARK: Final = b"\xef\xbb\xbf"
_SAYS_UTF8: Final = re.compile(rb"""(?i)%b|\s*<\?xml[^>]*encoding=["']utf-?8""" % _MARK)


def pieces(body: Body) -> Iterator[str]:
    """The text, cut only before a tag that is outside any comment or CDATA section."""
    if b"\0" in body.head(4):
        body = Body.of(decode(body.read()).encode())
    if len(body) <= PIECE:
        cut = iter([_rejoin(body.read())])
    else:
        lines = map(_rejoin, _recut(body.chunks(PIECE), _after_last_line))
        cut = _recut(lines, _before_last_tag)
    first = next(cut, b"")
    opening = max(_before_last_tag(first[: min(OPENING, len(first) // 8)]), 0)
    is_utf8 = _SAYS_UTF8.match(first) is not None
    yield _text(first[:opening] or first, is_utf8).lstrip("\ufeff \t\r\n")
    if opening:
        yield _text(first[opening:], is_utf8)
    for piece in cut:
        yield _text(piece, is_utf8)


def _text(piece: bytes, is_utf8: bool) -> str:
    """Decode a piece. Only a declaration of UTF-8 counts, as other ones outlive a saving."""
    if piece.isascii():
        return piece.decode("ascii")
    # After a space a declaration is void. Before one, a last `é` is not taken for cut UTF-8.
    return decode(b"%b %b " % (_MARK if is_utf8 else b"", piece))[1:-1]


def _recut(chunks: Iterable[bytes], cut: Callable[[bytes], int]) -> Iterator[bytes]:
    held: list[bytes] = []
    size, enough = 0, PIECE
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        if size >= enough:
            data = b"".join(held)
            end = cut(data)
            if end > 0:
                yield data[:end]
                data = data[end:]
            # Doubling keeps a stretch that cannot be cut from being searched over and over.
            held, size, enough = [data], len(data), max(PIECE, 2 * len(data))
    if size:
        yield b"".join(held)


def _after_last_line(data: bytes) -> int:
    return data.rfind(b"\n") + 1 or len(data)


def _before_last_tag(data: bytes) -> int:
    end = data.rfind(b"<")
    if b"!" in data:
        for opening, closing in ((b"<![CDATA[", b"]]>"), (b"<!--", b"-->")):
            start = data.rfind(opening, 0, end)
            if start > data.rfind(closing, 0, end):
                end = start
    return end


def _rejoin(data: bytes) -> bytes:
    return _BROKEN.sub(rb"\1", data) if _is_broken(data) else data


def _is_broken(data: bytes) -> bool:
    """Whether some line is exactly as wide as EDGAR allows, and none is wider."""
    broken, start = False, 0
    while start + WIDTH < len(data):
        end = data.rfind(b"\n", start, start + WIDTH)
        if end < 0:
            if not data.startswith((b"\n", b"\r\n"), start + WIDTH):
                return False
            end = data.index(b"\n", start)
            broken = broken or data[start + WIDTH - 1] != ord("\r")
        start = end + 1
    return broken

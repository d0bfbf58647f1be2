"""Parse XML as a stream, mending it where it is ill-formed.

Expat resolves no external entity and refuses entities that expand out of all proportion.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Final
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.xml.description import form_for
from filingmill_builder.parse.xml.harvest import Harvest, Parsed
from filingmill_builder.parse.xml.stencils import split_records
from filingmill_builder.parse.xml.tree import SERIES, Record
lazy from filingmill_builder.parse.xml.repair import TagMender, mend_characters

SPOOLED_FROM = 32 << 20
PIECE: Final = 1 << 17
OPENING: Final = 1 << 11
"""The first piece is short, so that the form is known before its records come."""
WIDTH: Final = 1023
"""EDGAR breaks a longer line at this column, even inside a tag or a number."""

_BROKEN: Final = re.compile(rb"^([^\r\n]{%d})\r?\n" % WIDTH, re.MULTILINE)
_MARK: Final = b"\xef\xbb\xbf"
_SAYS_UTF8: Final = re.compile(rb"""(?i)%b|\s*<\?xml[^>]*encoding=["']utf-?8""" % _MARK)


def parse(body: Body, filed: date | None = None) -> Parsed:
    """Parse `body`, mending it only as far as it needs.

    `filed` is the day of the filing, on which the units of some forms depend.
    """

    attempt = partial(_parse, filed=filed, spooled=len(body) >= SPOOLED_FROM)
    with suppress(ParseError):
        return attempt(pieces(body))
    with suppress(ParseError):
        return attempt(map(mend_characters, pieces(body)))
    mender = TagMender()
    try:
        parsed = attempt(mender.mend(map(mend_characters, pieces(body))))
    except ParseError as error:
        raise InputError(f"is XML too damaged to read: {error}") from None
    parsed.cut_short = mender.cut_short
    return parsed


def _parse(text: Iterable[str], filed: date | None, spooled: bool) -> Parsed:
    comments: list[str] = []
    builder = TreeBuilder(comment_factory=comments.append)  # type: ignore[arg-type]
    holder = builder.start("holder", {})  # It shows the root before the parser has finished.
    parser = XMLParser(target=builder)
    series: dict[Element, list[Record]] = {}
    harvest = None
    bulk: list[str] = []
    size = 0

    def begin() -> Harvest:
        return Harvest(holder[0], series, Parsed(form_for(holder[0], filed), spooled))

    for piece in text:
        if not (bulk or harvest) and len(holder):
            bulk = form_for(holder[0], filed).bulk
        for stretch in split_records(piece, bulk):
            if isinstance(stretch, str):
                parser.feed(stretch)
            else:
                series[builder.start(SERIES, {})] = stretch
                builder.end(SERIES)
        size += len(piece)
        if size > PIECE and len(holder):
            harvest = harvest or begin()
            harvest.take_finished()
    parser.close()
    if len(holder) > 1:
        raise ParseError("records follow the end of the document")
    return (harvest or begin()).finish(comments)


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

"""Finding the blocks of Markdown that the writer wrote: prose, headings, tables and fences."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

_START = re.compile(r"[^\n]")
_OPENING = re.compile(r"(?P<FENCE>`{3,}|~{3,})|(?P<HEADING>#{1,6} )|(?P<TABLE>\|)")


class Kind(Enum):
    PROSE = "prose"
    HEADING = "heading"
    TABLE = "table"
    FENCE = "fence"


class Span(NamedTuple):
    """A block, which is `markdown[start:end]` with the blank line that follows it."""

    kind: Kind
    start: int
    end: int


def find_blocks(markdown: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    end = len(markdown) if end is None else end
    start = _next_text(markdown, start, end)
    while start < end:
        opening = _OPENING.match(markdown, start, end)
        kind = Kind[opening.lastgroup] if opening and opening.lastgroup else Kind.PROSE
        stop = start
        if opening and kind is Kind.FENCE:
            stop = _find(markdown, f"\n{opening[0]}", start, end)
        stop = _next_text(markdown, _find(markdown, "\n\n", stop, end), end)
        yield Span(kind, start, stop)
        start = stop


def _find(markdown: str, mark: str, start: int, end: int) -> int:
    found = markdown.find(mark, start, end)
    return end if found < 0 else found


def _next_text(markdown: str, start: int, end: int) -> int:
    text = _START.search(markdown, start, end)
    return text.start() if text else end

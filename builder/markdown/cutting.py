"""Cutting written Markdown into pieces of bounded size, each of which can be read alone."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from builder.markdown.blocks import Kind, Span, find_blocks
from builder.markdown.resuming import Frame, frame_of, is_unit_caption

Size = Callable[[str], int]

_LINE = re.compile(r"[^\n]*\n+|[^\n]+")
# Where prose may be cut, best first: lines, sentences, words, then any character but one within
# an escape, an entity, a tag or a run of stars.
_SEAMS = [
    re.compile(r"(?:\n|<br>)(?=[^\n])"),
    re.compile(r"[.!?。][\"”’)*]*(?= +[^\sa-z\d])"),
    re.compile(r"\S(?= )"),
    re.compile(r"(?:\\.|&#?\w+;|</?\w+>|\*+|.)(?=.)"),
]
_CAPTION_LENGTH = 300
_CAPTION_REACH = 4


@dataclass(frozen=True, slots=True)
class Piece:
    """`markdown[start:end]` as `text`, with whatever it needs from the block that it was cut from.

    The last `closing` characters of `text` were added, and so was all that precedes the source's.
    """

    text: str
    size: int
    start: int
    end: int
    closing: int

    def place(self, position: int) -> int:
        """Where a block's edge at `position` of the whole Markdown falls in `text`."""
        if position <= self.start:
            return 0
        if position >= self.end:
            return len(self.text)
        return len(self.text) - self.closing - (self.end - position)


class _Unit(NamedTuple):
    """What is never cut. One that `leads` is a heading or caption, which stays with the next."""

    start: int
    end: int
    size: int
    frame: Frame
    leads: bool = False


def cut(
    markdown: str, limit: int, size: Size = len, start: int = 0, end: int | None = None
) -> Iterator[Piece]:
    """Cut `markdown[start:end]` into consecutive pieces whose `size` is at most `limit`.

    A block that fits in a piece is not cut. A table is cut between rows, and goes on under its unit
    caption and header; a fence is cut between lines, closed and reopened. Only a piece with a
    single row or fixed-width line is ever over the limit.
    """
    held: list[_Unit] = []
    used = 0
    for unit in _units(markdown, limit, size, start, end):
        if not held:
            used = _overhead(unit, size)
        while held and used + unit.size > limit:
            count = _without_leaders(held)
            if not count and _overhead(unit, size) + unit.size > limit:
                break  # A row that fits nowhere may as well keep its caption.
            yield _take(markdown, held, count or len(held), limit, size)
            used = _overhead(held[0] if held else unit, size) + sum(kept.size for kept in held)
        held.append(unit)
        used += unit.size
    while held:
        yield _take(markdown, held, len(held), limit, size)


def _overhead(first: _Unit, size: Size) -> int:
    """How much longer a piece gets by starting at `first`."""
    opening, replaced = first.frame.opening(first.start)
    return size(opening) - size(replaced) if opening else 0


def _without_leaders(units: list[_Unit]) -> int:
    count = len(units)
    while count and units[count - 1].leads:
        count -= 1
    return count


def _take(markdown: str, held: list[_Unit], count: int, limit: int, size: Size) -> Piece:
    """Make a piece of the first `count` units, or of fewer where sizes did not add up."""
    start = held[0].start
    opening, replaced = held[0].frame.opening(start)
    while True:
        last = held[count - 1]
        closing = last.frame.closing(last.end)
        text = opening + markdown[start + len(replaced) : last.end] + closing
        piece = Piece(text, size(text), start, last.end, len(closing))
        fewer = _without_leaders(held[: count - 1]) if piece.size > limit else 0
        if not fewer:
            del held[:count]
            return piece
        count = fewer


def _units(markdown: str, limit: int, size: Size, start: int, end: int | None) -> Iterator[_Unit]:
    lead = 0
    for block, leads, caption in _captioned(markdown, find_blocks(markdown, start, end)):
        frame = frame_of(markdown, block, caption)
        if block.kind in (Kind.TABLE, Kind.FENCE):
            lines = _lines(markdown, block, frame, size)
            units = _whole_if_small(lines, limit - lead)
        else:
            units = _prose(markdown, block.start, block.end, frame, size, limit - lead, limit)
        for unit in units:
            # A run of titles that would fill half a piece is content in its own right.
            sticks = leads and 2 * (lead + unit.size) <= limit
            lead = lead + unit.size if sticks else 0
            yield unit._replace(leads=True) if sticks else unit


def _captioned(markdown: str, blocks: Iterator[Span]) -> Iterator[tuple[Span, bool, str]]:
    """Each block, whether it stays with the next, and the unit caption that stands over it."""
    short: deque[Span] = deque()
    for block in blocks:
        text = markdown[block.start : min(block.end, block.start + _CAPTION_LENGTH + 1)]
        is_short = len(text) <= _CAPTION_LENGTH
        is_body = block.kind in (Kind.TABLE, Kind.FENCE)
        if is_short and (not is_body or is_unit_caption(text)):
            short.append(block)
            if len(short) > _CAPTION_REACH:
                oldest = short.popleft()
                yield oldest, oldest.kind is Kind.HEADING, ""
            continue
        caption = ""
        for above in short:
            line = markdown[above.start : above.end]
            caption = line if is_body and is_unit_caption(line) else caption
            is_title = is_body and above is short[-1]
            yield above, above.kind is Kind.HEADING or bool(caption) or is_title, ""
        short.clear()
        yield block, False, caption
    for block in short:
        yield block, block.kind is Kind.HEADING, ""


def _lines(markdown: str, block: Span, frame: Frame, size: Size) -> Iterator[_Unit]:
    """The block's lines, with its header joined to the first and a closing fence to the last."""
    start = block.start
    for line in _LINE.finditer(markdown, frame.first_line, frame.last_line):
        yield _Unit(start, line.end(), size(markdown[start : line.end()]), frame)
        start = line.end()
    yield _Unit(start, block.end, size(markdown[start : block.end]), frame)


def _whole_if_small(units: Iterator[_Unit], room: int) -> Iterator[_Unit]:
    seen = []
    total = 0
    for unit in units:
        seen.append(unit)
        total += unit.size
        if total > room:
            yield from seen
            yield from units
            return
    yield _Unit(seen[0].start, seen[-1].end, total, seen[0].frame)


def _prose(
    markdown: str,
    start: int,
    end: int,
    frame: Frame,
    size: Size,
    room: int,
    limit: int,
    seam: int = 0,
) -> Iterator[_Unit]:
    """Prose in the largest parts that fit: in `room` for the first, and in `limit` for the rest."""
    unit = _Unit(start, end, size(markdown[start:end]), frame)
    added = _overhead(unit, size) + size(frame.closing(end)) if seam else 0
    if unit.size + added <= room or seam == len(_SEAMS):
        yield unit
        return
    for stop in [*(mark.end() for mark in _SEAMS[seam].finditer(markdown, start, end)), end]:
        yield from _prose(markdown, start, stop, frame, size, room, limit, seam + 1)
        start, room = stop, limit

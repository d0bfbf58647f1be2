"""Written Markdown as the units that are never cut: whole blocks, rows, lines and sentences."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from filingmill_builder.retrieval.blocks import Kind, Span, find_blocks
from filingmill_builder.retrieval.captions import Caption, captioned
from filingmill_builder.retrieval.resuming import (
    FenceFrame,
    Frame,
    ProseFrame,
    TableFrame,
    first_row,
)
from filingmill_builder.retrieval.typed import Passage, is_row, passages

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
_GROUP_LABEL = re.compile(r"\|[^|\n]{1,120}\|[| ]+\n")
_CAPTION_SHARE = 4
"""Titles that are repeated take up no more than this part of a piece."""


class Unit(NamedTuple):
    """One that `leads` is a heading or the label of a group of rows, which stays with the next."""

    start: int
    end: int
    size: int
    frame: Frame
    leads: bool = False


def overhead(first: Unit, size: Size) -> int:
    """How much longer a piece gets by starting at `first`."""
    opening, replaced = first.frame.opening(first.start)
    return size(opening) - (size(replaced) if replaced else 0) if opening else 0


def _is_label(line: str) -> bool:
    """Whether a table's line names the rows under it, or is the first half of a typed label."""
    if line.startswith("|"):
        return _GROUP_LABEL.fullmatch(line) is not None
    return not is_row(line.rstrip()) and bool(line.strip("-=_ \n"))


class Units:
    """The largest units of `markdown` that fit in `limit`."""

    def __init__(self, markdown: str, limit: int, size: Size) -> None:
        self._markdown = markdown
        self._limit = limit
        self._size = size

    def between(self, start: int, end: int | None) -> Iterator[Unit]:
        lead = 0
        blocks = find_blocks(self._markdown, start, end)
        for block, caption in captioned(self._markdown, blocks, self._fits):
            for unit in self._of_block(block, caption, self._limit - lead):
                # A run of titles that would fill half a piece is content in its own right.
                leads = unit.leads or block.kind is Kind.HEADING
                leads = leads and 2 * (lead + unit.size) <= self._limit
                lead = lead + unit.size if leads else 0
                yield unit if leads == unit.leads else unit._replace(leads=leads)

    def _fits(self, caption: str, table: Span) -> bool:
        size = self._size(caption)
        row = _LINE.match(self._markdown, first_row(self._markdown, table), table.end)
        top = self._size(self._markdown[table.start : row.end() if row else table.end])
        # A row that fits nowhere may as well keep its titles.
        return _CAPTION_SHARE * size <= self._limit and not 0 <= self._limit - top < size

    def _of_block(self, block: Span, caption: Caption, room: int) -> Iterator[Unit]:
        if block.kind is Kind.TABLE:
            frame = TableFrame(self._markdown, block, caption)
            rows = self._lines(caption.start, frame.body, block.end, block.end, frame)
            return self._whole_if_small(rows, room)
        if block.kind is Kind.FENCE:
            return self._fenced(block, room)
        return self._prose(block.start, block.end, ProseFrame(self._markdown, block), room, 0)

    def _fenced(self, block: Span, room: int) -> Iterator[Unit]:
        markdown = self._markdown
        fence = markdown[block.start : markdown.find("\n", block.start, block.end) + 1]
        first = block.start + len(fence)
        last = markdown.rfind(f"\n{fence[:3]}", first, block.end) + 1 or block.end
        found = passages(markdown, first, last) if first < last else [Passage(last, last, last)]
        for passage in found:
            frame = FenceFrame(markdown, block, fence or "```\n", passage)
            start = block.start if passage.start <= first else passage.start
            end = block.end if passage.end == last else passage.end
            if passage.is_table:
                rows = self._lines(start, passage.start, passage.end, end, frame)
                yield from self._whole_if_small(rows, room)
            else:
                for unit in self._prose(start, end, frame, room, 0, (passage.start, passage.end)):
                    yield unit._replace(leads=True) if passage.leads and unit.end == end else unit
            room = self._limit

    def _lines(self, start: int, body: int, last: int, end: int, frame: Frame) -> Iterator[Unit]:
        """A unit for each line from `body` to `last`, but from `start` and up to `end` in all."""
        markdown = self._markdown
        for line in _LINE.finditer(markdown, body, last):
            if line.end() < last:
                size = self._size(markdown[start : line.end()])
                yield Unit(start, line.end(), size, frame, _is_label(line[0]))
                start = line.end()
        yield Unit(start, end, self._size(markdown[start:end]), frame)

    def _whole_if_small(self, units: Iterator[Unit], room: int) -> Iterator[Unit]:
        seen = [next(units)]
        first = seen[0]
        total = first.size
        room -= overhead(first, self._size) + self._size(first.frame.closing(first.end))
        for unit in units:
            seen.append(unit)
            total += unit.size
            if total > room:
                yield from seen
                yield from units
                return
        yield Unit(first.start, seen[-1].end, total, first.frame)

    def _prose(
        self,
        start: int,
        end: int,
        frame: Frame,
        room: int,
        seam: int,
        within: tuple[int, int] | None = None,
    ) -> Iterator[Unit]:
        """Prose in the largest parts that fit, the first in `room`. Cuts fall only `within`."""
        unit = Unit(start, end, self._size(self._markdown[start:end]), frame)
        added = overhead(unit, self._size) + self._size(frame.closing(end)) if seam or within else 0
        if unit.size + added <= room or seam == len(_SEAMS):
            yield unit
            return
        first, last = (max(start, within[0]), min(end, within[1])) if within else (start, end)
        for stop in [*(m.end() for m in _SEAMS[seam].finditer(self._markdown, first, last)), end]:
            yield from self._prose(start, stop, frame, room, seam + 1, within)
            start, room = stop, self._limit

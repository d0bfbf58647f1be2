"""Passages as the units that are never cut: whole blocks, a period's rows, rows and sentences."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice, pairwise, repeat
from typing import NamedTuple

from filingmill_builder.chunking.captions import Caption, captioned
from filingmill_builder.chunking.frames import ProseFrame, TextFrame
from filingmill_builder.chunking.passages import Passage
from filingmill_builder.chunking.rows import Place, TableFrame

type Size = Callable[[str], int]

_LINES = re.compile(r"(?:\n|<br>)(?=[^\n])")
# A question keeps the boxes that answer it.
_SENTENCES = re.compile(r"[.!?。][\"”’)*]*(?: *\n|(?= ))(?= *+(?![a-z\d☐☑☒\[]|Yes\b|YES\b)\S)")
_WORDS = re.compile(r"\S(?= )")
# Any character but one within an escape, an entity, a tag or a run of stars.
_CHARACTERS = re.compile(r"(?:\\.|&#?\w+;|</?\w+>|\*+|.)(?=.)")
_SEAMS = (_LINES, _SENTENCES, _WORDS, _CHARACTERS)
"""Where text may be cut, best first."""
_TYPED_SEAMS = (_SENTENCES, _LINES, _WORDS, _CHARACTERS)
_COLUMN_GAP = re.compile(r"\S {4,}\S")
_CAPTION_SHARE = 4
"""Titles that are repeated take up no more than this part of a piece."""
_LONGEST_COUNTED = 1_000_000
"""A table of more characters is too long to copy only to learn that it does not fit."""


class Unit(NamedTuple):
    """One that `leads` is a title or the label of a group of rows, which stays with the next."""

    start: int
    end: int
    size: int
    frame: TextFrame
    leads: bool = False


def overhead(first: Unit, size: Size) -> int:
    """How much longer a piece gets by starting at `first`."""
    opening, replaced = first.frame.opening(first.start)
    return size(opening) - (size(replaced) if replaced else 0) if opening else 0


class Units:
    """The largest units of `markdown` that fit in `limit`."""

    def __init__(self, markdown: str, limit: int, size: Size) -> None:
        self._markdown = markdown
        self._limit = limit
        self._size = size

    def of(self, passages: Iterable[Passage]) -> Iterator[Unit]:
        lead = 0
        for passage, caption in captioned(self._markdown, passages, self._fits):
            room = self._limit - lead
            units = (
                self._table(passage, caption, room)
                if passage.is_table
                else self._text(passage, room)
            )
            for unit in units:
                # A run of titles that would fill most of a piece is content in its own right.
                leads = unit.leads or (passage.leads and unit.end == passage.end)
                leads = leads and 3 * (lead + unit.size) <= 2 * self._limit
                lead = lead + unit.size if leads else 0
                yield unit if leads == unit.leads else unit._replace(leads=leads)

    def _fits(self, titles: str, table: Passage) -> bool:
        size = self._size(titles)
        if _CAPTION_SHARE * size > self._limit:
            return False
        starts = TableFrame(self._markdown, table, Caption(table)).row_starts()
        top = self._size(self._markdown[table.start : next(islice(starts, 1, 2), table.end)])
        # A row that fits nowhere may as well keep its titles.
        return not 0 <= self._limit - top < size

    def _table(self, table: Passage, caption: Caption, room: int) -> Iterator[Unit]:
        """The whole table if it fits in `room`, or else each period that fits, or else rows."""
        frame = TableFrame(self._markdown, table, caption)
        start = caption.top.start
        if table.end - start <= max(room, _LONGEST_COUNTED):
            whole = self._unit(start, table.end, frame)
            if self._is_within(whole, room):
                yield whole
                return
        edges = pairwise(chain([start], islice(frame.row_starts(), 1, None), [table.end]))
        rows = zip(edges, chain(frame.places, repeat(Place())), strict=False)
        for period, group in groupby(rows, key=lambda row: row[1].period):
            units = (self._unit(*span, frame, place.leads) for span, place in group)
            if period is None:
                yield from units
                continue
            band = list(units)
            whole = self._unit(band[0].start, band[-1].end, frame)
            fits = self._is_within(whole, room if whole.start == start else self._limit)
            yield from [whole] if fits and len(band) > 1 else band

    def _text(self, passage: Passage, room: int) -> Iterator[Unit]:
        if not passage.fence:
            frame: TextFrame = ProseFrame(self._markdown, passage)
            return self._parts(passage.start, passage.end, passage, frame, room, _SEAMS)
        has_columns = _COLUMN_GAP.search(self._markdown, passage.first, passage.last)
        seams = _SEAMS if has_columns else _TYPED_SEAMS
        frame = TextFrame(self._markdown, passage)
        return self._parts(passage.start, passage.end, passage, frame, room, seams)

    def _parts(
        self,
        start: int,
        end: int,
        passage: Passage,
        frame: TextFrame,
        room: int,
        seams: tuple[re.Pattern[str], ...],
    ) -> Iterator[Unit]:
        """Text in the largest parts that fit, the first in `room`."""
        unit = self._unit(start, end, frame)
        if not seams or self._is_within(unit, room):
            yield unit
            return
        first, last = max(start, passage.first), min(end, passage.last)
        stops = [seam.end() for seam in seams[0].finditer(self._markdown, first, last)]
        for stop in [*(stop for stop in stops if stop < last - 2), end]:
            yield from self._parts(start, stop, passage, frame, room, seams[1:])
            start, room = stop, self._limit

    def _unit(self, start: int, end: int, frame: TextFrame, leads: bool = False) -> Unit:
        return Unit(start, end, self._size(self._markdown[start:end]), frame, leads)

    def _is_within(self, unit: Unit, room: int) -> bool:
        """Whether the unit fits in `room` at the start and the end of a piece."""
        if unit.size > room:
            return False
        closing = unit.frame.closing(unit.end)
        added = overhead(unit, self._size) + (self._size(closing) if closing else 0)
        return unit.size + added <= room

"""A table's rows in the Markdown, and what a chunk that starts at one of them must repeat."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from filingmill_builder.chunking.captions import Caption
from filingmill_builder.chunking.frames import TextFrame
from filingmill_builder.chunking.passages import Passage
from filingmill_builder.model.blocks import Cell, Fixed, Paragraph, Table
from filingmill_builder.model.numbers import NIL, VALUE, kind_of
from filingmill_builder.model.wording import YEAR_IN_TEXT, is_period

_DIVIDER = re.compile(r"^\|(?:-\|)+$\n?", re.M)
_LINE_START = re.compile(r"\n(?=[^\n])")
_SLOT = re.compile(r"\|((?:\\.|[^|\\])*)(?=\|)")
_HEAD = re.compile(r"[^|\s]+(?: [^|\s]+)*")
_TAG = re.compile(r"</?\w+>|&emsp;")
_CONTINUED = "^^"
_LONGEST_LABEL = 120


class Place(NamedTuple):
    """The rows, by index, that a row stands under: its period's, and its groups' labels."""

    period: int | None = None
    groups: tuple[int, ...] = ()
    leads: bool = False


class TableFrame(TextFrame):
    """A table of pipes or of fixed-width text, whose body starts at `body`."""

    def __init__(self, markdown: str, passage: Passage, caption: Caption) -> None:
        super().__init__(markdown, passage)
        self._caption = caption
        block = passage.block
        self._typed = block.typed_rows() if isinstance(block, Fixed) else None
        if self._typed:
            self.body = passage.first + (self._typed.starts[0] if self._typed.starts else 0)
            self._header = self._typed.header
        else:
            divider = _DIVIDER.search(markdown, passage.start, passage.end)
            self.body = divider.end() if divider else passage.start
            self._header = markdown[passage.start : self.body]
        self._filled: tuple[int, list[str]] = (-1, [])

    def row_starts(self) -> Iterator[int]:
        """Where each row of the body starts. A bulk table has millions, so they are not listed."""
        passage = self._passage
        if self._typed:
            yield from (passage.first + start for start in self._typed.starts)
        elif self.body < passage.end:
            yield self.body
            yield from (
                n.end() for n in _LINE_START.finditer(self._markdown, self.body, passage.end)
            )

    @cached_property
    def places(self) -> list[Place]:
        """A place for each row of the body, or none for a data form's table."""
        rows = self._rows
        return _places(rows) if rows and len(rows) == len(self._starts) else []

    @cached_property
    def _rows(self) -> list[list[Cell]]:
        block = self._passage.block
        table = block.table if isinstance(block, Fixed) else block
        if not isinstance(table, Table) or table.width < 2:
            return []
        return [[cell for cell in row if cell.text] for row in table.rows[table.header_rows :]]

    @cached_property
    def _starts(self) -> list[int]:
        return list(self.row_starts())

    def opening(self, position: int, brief: bool = False) -> tuple[str, str]:
        caption, fence = self._caption, self._passage.fence
        if position == caption.top.start:
            # A typed table that runs on from the page before has no header of its own.
            runs_on = caption.top is self._passage and self.body == self._passage.first
            header = self._header if runs_on and fence else ""
            return fence + caption.carried + header, fence if position < caption.top.first else ""
        opening = fence + (caption.unit if brief else caption.titles) + self._over(position, brief)
        row = "" if fence else self._line(position)
        if _CONTINUED not in row:
            return opening, ""
        return f"{opening}|{'|'.join(self._fill(position))}|", row

    def _over(self, position: int, brief: bool) -> str:
        """The header, and the rows that name the period and the groups of the row at `position`."""
        if not self.places:
            return self._header
        index = bisect_left(self._starts, position)
        place = self.places[index]
        header, period = self._header, place.period
        if period:  # one in the first row is part of the header
            header = _without_earlier_period(header, self._rows[period])
        over = [] if period is None or period == index else [period]
        over += () if brief else place.groups
        lines = [self._markdown[self._starts[at] : self._starts[at + 1]] for at in sorted(over)]
        return header + "".join([line.rstrip("\n") + "\n" for line in lines])

    def _fill(self, position: int) -> list[str]:
        """A row's slots, with the text of each cell that reaches it from above."""
        line, slots = self._filled
        if not 0 <= line <= position:
            line, slots = self.body, _SLOT.findall(self._line(self.body))
        while line < position:
            line = self._markdown.index("\n", line) + 1
            above, slots = slots, _SLOT.findall(self._line(line))
            for column, slot in enumerate(slots[: len(above)]):
                if slot == _CONTINUED:
                    slots[column] = above[column] or " "
        self._filled = (line, slots)
        return slots

    def _line(self, position: int) -> str:
        end = self._markdown.find("\n", position, self._passage.end)
        return self._markdown[position : self._passage.end if end < 0 else end]


def _places(rows: list[list[Cell]]) -> list[Place]:
    """A label holds for the rows indented under it, or up to the next if their rows are alike."""
    is_label = [len(row) == 1 and _is_words(row[0].text) for row in rows]
    openers = {
        at: rows[at + 1][0].text for at in range(len(rows) - 1) if is_label[at] and rows[at + 1]
    }
    times = Counter(openers.values())
    places: list[Place] = []
    period: int | None = None
    groups: tuple[int, ...] = ()
    for at, row in enumerate(rows):
        if _is_period_band(row) and not (places and places[-1].period == at - 1 and len(row) > 1):
            period, groups = at, ()
        elif row and row[0].column == 0:
            indent = _indent(row)
            groups = tuple(
                group
                for group in groups
                if _indent(rows[group]) < indent or (times[openers[group]] > 1 and not is_label[at])
            )
        places.append(Place(period, groups, is_label[at] or period == at))
        if at in openers and period != at:
            groups += (at,)
    return places


def _is_words(text: str) -> bool:
    return len(text) <= _LONGEST_LABEL and kind_of(text) not in (VALUE, NIL)


def _indent(row: list[Cell]) -> int:
    block = row[0].blocks[0]
    return block.indent if isinstance(block, Paragraph) else 0


def _is_period_band(row: list[Cell]) -> bool:
    """Whether a row has no figure and starts with a period, which holds for the rows under it."""
    if not row or not is_period(row[0].text):
        return False
    if len(row) > 1 and row[0].column == 0 and "ended" not in row[0].text.lower():
        return False  # a year or a date may label a row of words
    return all(_is_words(cell.text) for cell in row[1:])


def _without_earlier_period(header: str, band: list[Cell]) -> str:
    """The header with blanks for the period that it names, where a later `band` names another."""
    if not any(YEAR_IN_TEXT.search(cell.text) for cell in band):
        return header
    heads = [head for head in _HEAD.finditer(header) if YEAR_IN_TEXT.search(head[0])]
    if len(heads) == 1 or (band[0].column > 0 and len(band) > 1):
        for head in reversed(heads):
            if is_period(_TAG.sub("", head[0])):
                blank = " " if header.startswith("|") else " " * len(head[0])
                header = header[: head.start()] + blank + header[head.end() :]
    return header

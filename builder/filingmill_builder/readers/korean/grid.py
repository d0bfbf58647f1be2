"""A table from cells that state their place, which a damaged file may state wrongly."""

from typing import Final

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import Block, Cell, Paragraph, Run, Table
from filingmill_builder.readers.korean.spacing import is_set_vertically

_FREE_SLOTS: Final = 4_000
_SLOTS_PER_CELL: Final = 200


class Grid:
    """Cells in reading order. One whose place is taken moves right, so no text is covered."""

    def __init__(self) -> None:
        self._rows: list[list[Cell]] = []
        self._free_from: list[int] = []
        self._row = -1
        self._column = 0
        self._slots = _FREE_SLOTS
        self._has_content = False

    def add(self, row: int, cell: Cell) -> None:
        self._slots += _SLOTS_PER_CELL
        if row > self._row or self._row < 0:
            self._row, self._column = max(row, 0), 0
            self._make_room(0)
        row, free_from = self._row, self._free_from
        start = cell.column if cell.column > self._column else self._column
        width = len(free_from)
        while start < width and free_from[start] > row:
            start += 1
        if start < width and cell.colspan == 1 and cell.rowspan == 1:
            self._column = start + 1
        else:
            self._span(cell, start)
        cell.column = start
        self._rows[row].append(cell)
        if cell.blocks:
            self._has_content = True

    def _span(self, cell: Cell, start: int) -> None:
        row, free_from = self._row, self._free_from
        end, bottom = start + max(cell.colspan, 1), row + max(cell.rowspan, 1)
        self._make_room(end)
        for column in range(start, end):
            if free_from[column] > row:
                end = column
                break
            free_from[column] = bottom
        cell.colspan, cell.rowspan = end - start, bottom - row
        self._column = end
        if cell.rowspan > 1:
            _close_up(cell)

    def _make_room(self, width: int) -> None:
        if max(width, len(self._free_from), 1) * (self._row + 1) > self._slots:
            raise InputError(
                "is damaged: a table has far more rows and columns than its cells fill"
            )
        while len(self._rows) <= self._row:
            self._rows.append([])
        while len(self._free_from) < width:
            self._free_from.append(0)

    def blocks(self) -> list[Block]:
        """The table, or nothing if all of its cells are empty."""
        if not self._has_content:
            return []
        height = len(self._rows)
        if max(self._free_from) > height:
            for top, row in enumerate(self._rows):
                for cell in row:
                    cell.rowspan = min(cell.rowspan, height - top)
        return [Table(self._rows)]


def _close_up(cell: Cell) -> None:
    """A tall label is typed a syllable to a line, and read as one word."""
    lines = [block for block in cell.blocks if isinstance(block, Paragraph) and not block.marker]
    if len(lines) == len(cell.blocks) and all(len(line.runs) == 1 for line in lines):
        syllables = [line.text for line in lines]
        if is_set_vertically(syllables):
            lines[0].runs = [Run("".join(syllables), lines[0].runs[0].style)]
            del cell.blocks[1:]

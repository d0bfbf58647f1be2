"""A table's cells placed on its grid, with spans treated as a browser treats them."""

import re
from typing import Final

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import Block, Cell, Table

MOST_COLUMNS: Final = 20_000
_WIDEST_SPAN: Final = 1000
_TALLEST_SPAN: Final = 65534
_ROWS_NEAR_THE_TOP: Final = 12
_LEADING_DIGITS: Final = re.compile(r"\s*\+?0*(\d{1,9})")


def columns_spanned(colspan: str | None) -> int:
    return min(_number(colspan), _WIDEST_SPAN) or 1


def rows_spanned(rowspan: str | None) -> int:
    return min(_number(rowspan), _TALLEST_SPAN) or _TALLEST_SPAN


def _number(value: str | None) -> int:
    match = _LEADING_DIGITS.match(value) if value else None
    return 1 if match is None else int(match.group(1))


class Grid:
    """Builds one table. Only cells that show something are kept."""

    def __init__(self) -> None:
        self.rows: list[list[Cell]] = []
        self.column = 0
        self.colspan = 1
        self.rowspan = 1
        self._row: list[Cell] = []
        self._last_filled: list[Cell] = []
        self._filled_rows = 0
        self._taken_until: list[int] = []
        self._spanning: list[tuple[int, Cell]] = []
        self._section_start = 0
        self._header_rows = 0
        self._footer: list[list[Cell]] = []

    def start_row(self) -> None:
        if self._row:
            self._last_filled = self._row
            self._filled_rows += 1
        self._row = []
        self.rows.append(self._row)
        self.column = self.colspan = 0

    def start_cell(self, colspan: int, rowspan: int) -> None:
        column = self.column + self.colspan
        taken = self._taken_until
        while column < len(taken) and taken[column] >= len(self.rows):
            column += 1
        self.column = column
        self.colspan = colspan
        self.rowspan = rowspan
        end = column + self.colspan
        if end > MOST_COLUMNS:
            raise InputError(f"has a table of more than {MOST_COLUMNS:,} columns")
        if self.rowspan > 1:
            taken.extend([0] * (end - len(taken)))
            for covered in range(column, end):
                taken[covered] = max(taken[covered], len(self.rows) + self.rowspan - 1)

    def end_cell(self, blocks: list[Block], ruled: bool) -> None:
        cell = Cell(blocks, self.column, self.colspan, self.rowspan, ruled)
        self._row.append(cell)
        if self.rowspan > 1:
            self._spanning.append((len(self.rows) - 1, cell))

    def rule_above(self) -> None:
        """A line over the current cell, or in an empty one, is a line under the text above it."""
        if self._filled_rows <= _ROWS_NEAR_THE_TOP:
            for cell in self._last_filled:
                if cell.column <= self.column < cell.column + cell.colspan:
                    cell.ruled = True

    def end_section(self, name: str) -> None:
        """No span reaches past its section, and a footer is drawn last wherever it was written."""
        for top, cell in self._spanning:
            cell.rowspan = min(cell.rowspan, len(self.rows) - top)
        self._spanning = []
        self._taken_until = []
        if name == "thead" and self._section_start == 0:
            self._header_rows = len(self.rows)
        elif name == "tfoot" and not self._footer:
            self._footer = self.rows[self._section_start :]
            del self.rows[self._section_start :]
        self._section_start = len(self.rows)

    def finish(self) -> Table | None:
        self.rows.extend(self._footer)
        return Table(self.rows, self._header_rows) if self._row or self._filled_rows else None

"""The grid builder: it gives each cell of a table its place, around the spans from rows above."""

from typing import Final

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import Block, Cell, Table

MOST_COLUMNS: Final = 20_000
_FREE_SLOTS: Final = 4_000
_SLOTS_PER_CELL: Final = 200
_ROWS_NEAR_THE_TOP: Final = 12


class Grid:
    """Builds one table, from cells in reading order.

    Where cells follow one another, as in HTML, call `start_row`, `start_cell` and, unless the cell
    is empty, `end_cell`. Where each cell states its place, call `add`.
    """

    def __init__(self) -> None:
        self._rows: list[list[Cell]] = []
        self._row: list[Cell] = []
        self._column = 0
        self._colspan = 0
        self._rowspan = 1
        # For each column, how many rows there will be when the span that covers it has ended.
        self._taken_until: list[int] = []
        self._spanning: list[tuple[int, Cell]] = []
        self._last_filled: list[Cell] = []
        self._filled_rows = 0
        self._section_start = 0
        self._header_rows = 0
        self._footer: list[list[Cell]] = []
        self._slots = _FREE_SLOTS
        self._width = 1
        self._has_content = False

    def start_row(self) -> None:
        if self._row:
            self._last_filled = self._row
            self._filled_rows += 1
        self._row = []
        self._rows.append(self._row)
        self._column = self._colspan = 0

    def start_cell(self, colspan: int, rowspan: int) -> None:
        """Move to the next free place in the row."""
        self._take(self._free_column(0), colspan, rowspan)

    def end_cell(self, blocks: list[Block], ruled: bool) -> Cell:
        cell = Cell(blocks, self._column, self._colspan, self._rowspan, ruled)
        self._keep(cell)
        return cell

    def add(self, row: int, cell: Cell) -> None:
        """Add a cell that states its place, which a damaged file may state wrongly.

        If the place is taken, the cell moves right, and its span stops short of any other's.
        """
        self._slots += _SLOTS_PER_CELL
        height = max(row + 1, len(self._rows), 1)
        self._width = max(self._width, cell.column + cell.colspan)
        if self._width * height > self._slots:
            raise InputError(
                "is damaged: a table has far more rows and columns than its cells fill"
            )
        while len(self._rows) < height:
            self.start_row()
        start = self._free_column(cell.column)
        end = start + 1
        while end < start + cell.colspan and not self._is_taken(end):
            end += 1
        cell.column, cell.colspan, cell.rowspan = start, end - start, max(cell.rowspan, 1)
        self._width = max(self._width, end)
        self._take(start, cell.colspan, cell.rowspan)
        self._keep(cell)

    def rule_above(self) -> None:
        """A line over the current cell, or in an empty one, is a line under the text above it."""
        if self._filled_rows <= _ROWS_NEAR_THE_TOP:
            for cell in self._last_filled:
                if cell.column <= self._column < cell.column + cell.colspan:
                    cell.ruled = True

    def end_section(self, name: str) -> None:
        """End a `thead`, `tbody` or `tfoot`. No span reaches past it, and a footer goes last."""
        for top, cell in self._spanning:
            cell.rowspan = min(cell.rowspan, len(self._rows) - top)
        self._spanning = []
        self._taken_until = []
        if name == "thead" and self._section_start == 0:
            self._header_rows = len(self._rows)
        elif name == "tfoot" and not self._footer:
            self._footer = self._rows[self._section_start :]
            del self._rows[self._section_start :]
        self._section_start = len(self._rows)

    def finish(self) -> Table | None:
        """Return the table, or None if all of its cells are empty."""
        self.end_section("tbody")
        return Table(self._rows + self._footer, self._header_rows) if self._has_content else None

    def _is_taken(self, column: int) -> bool:
        return column < len(self._taken_until) and self._taken_until[column] >= len(self._rows)

    def _free_column(self, least: int) -> int:
        column = max(self._column + self._colspan, least)
        while self._is_taken(column):
            column += 1
        return column

    def _take(self, column: int, colspan: int, rowspan: int) -> None:
        self._column, self._colspan, self._rowspan = column, colspan, rowspan
        end = column + colspan
        if end > MOST_COLUMNS:
            raise InputError(f"has a table of more than {MOST_COLUMNS:,} columns")
        if rowspan > 1:
            taken = self._taken_until
            taken.extend([0] * (end - len(taken)))
            for covered in range(column, end):
                taken[covered] = max(taken[covered], len(self._rows) + rowspan - 1)

    def _keep(self, cell: Cell) -> None:
        self._row.append(cell)
        if cell.blocks:
            self._has_content = True
        if cell.rowspan > 1:
            self._spanning.append((len(self._rows) - 1, cell))

"""A table from cells that state their place, which a damaged file may state wrongly."""

from typing import Final

from builder.errors import InputError
from builder.model import Block, Cell, Table

_FREE_SLOTS: Final = 4_000
_SLOTS_PER_CELL: Final = 200
TOP_ROWS: Final = 12


class Grid:
    """Cells in reading order. One whose place is taken moves right, so no text is covered."""

    def __init__(self) -> None:
        self._rows: list[list[Cell]] = []
        self._free_from: list[int] = []
        self._slots = _FREE_SLOTS
        self._filled = [0] * TOP_ROWS
        self._marked = [0] * TOP_ROWS
        self._unmarked = [0] * TOP_ROWS
        self._has_content = False

    def add(self, row: int, cell: Cell, is_marked: bool = False) -> None:
        """A cell `is_marked` if the file calls it a header or shades it."""
        rows, free_from = self._rows, self._free_from
        row = max(row, len(rows) - 1, 0)
        self._slots += _SLOTS_PER_CELL
        start = max(cell.column, 0)
        if row < len(rows) and rows[row]:
            start = max(start, rows[row][-1].column + rows[row][-1].colspan)
        while start < len(free_from) and free_from[start] > row:
            start += 1
        end, bottom = start + max(cell.colspan, 1), row + max(cell.rowspan, 1)
        if max(end, len(free_from)) * (row + 1) > self._slots:
            raise InputError(
                "is damaged: a table has far more rows and columns than its cells fill"
            )
        while len(rows) <= row:
            rows.append([])
        while len(free_from) < end:
            free_from.append(0)
        for column in range(start, end):
            if free_from[column] > row:
                end = column
                break
            free_from[column] = bottom
        cell.column, cell.colspan, cell.rowspan = start, end - start, bottom - row
        rows[row].append(cell)
        if cell.blocks:
            self._has_content = True
        if row < TOP_ROWS:
            self._filled[row] += len(cell.blocks) > 0
            self._marked[row] += is_marked and len(cell.blocks) > 0
            self._unmarked[row] += not is_marked

    def _header_rows(self) -> int:
        """The top rows that are marked throughout, under any rows of one cell, such as a title.

        A first row that is marked only in part is a form's, with labels beside their answers.
        """
        count = 0
        for row in range(min(len(self._rows), TOP_ROWS)):
            filled, marked = self._filled[row], self._marked[row]
            if filled > 1 and marked == filled and not (count and self._unmarked[row]):
                count = row + 1
            elif count:
                return count
            elif filled > 1:
                return len(self._rows) if 0 < 2 * marked <= filled + 1 else 0
        return 0

    def blocks(self) -> list[Block]:
        """The table, or nothing if all of its cells are empty."""
        if not self._has_content:
            return []
        height = len(self._rows)
        if max(self._free_from) > height:
            for top, row in enumerate(self._rows):
                for cell in row:
                    cell.rowspan = min(cell.rowspan, height - top)
        return [Table(self._rows, self._header_rows())]

"""The grids that a picture could fairly be read as. Each differs only in what it leaves open."""

from bisect import bisect_left

from filingmill_builder.model.blocks import Cell, Paragraph, Table
from filingmill_builder.model.numbers import NIL, VALUE, kind_of
from filingmill_builder.model.runs import joined, split_lines
from filingmill_ocr_bench.synthesis.drawing import Look, split_sign
from filingmill_ocr_bench.tables import (
    Placed,
    body_of,
    cells_of,
    changed,
    columns_of,
    header_of,
    runs_of,
    table_html,
    table_of,
    unmarked,
)


def answers_of(table: Table, look: Look) -> list[str]:
    """HTML tables, the main one first. Ruled boxes leave nothing open."""
    tables = [table]
    if look.rules != "grid":
        tables = [
            other
            for spanning in (table, _stacks_joined(table))
            for other in (spanning, *(_blanks_for_spans(spanning, keep) for keep in (True, False)))
        ]
        tables += [header_lines_apart(other) for other in tables[:3]]
    if look.hanging:
        tables += [_signs_apart(other) for other in tables]
    return list(dict.fromkeys(map(table_html, tables)))


def _is_figure(cell: Cell) -> bool:
    return cell.column > 0 and kind_of(unmarked(cell).strip()) in (VALUE, NIL)


def _blanks_for_spans(table: Table, keep_groups: bool) -> Table:
    """Each spanning cell in one slot, but for headers over groups of columns if those are kept.

    A header is drawn at the foot of its rows, and a figure at the right of its columns.
    """
    header = [
        (row + cell.rowspan - 1, changed(cell, colspan=None if keep_groups else 1, rowspan=1))
        for row, cell in header_of(table)
    ]
    body = [
        (row, changed(cell, None, columns_of(cell)[-1 if _is_figure(cell) else 0], 1, 1))
        for row, cell in body_of(table)
    ]
    return table_of(header + body, table.header_rows)


def _stacks_joined(table: Table) -> Table:
    """One cell for headers that stand one on another over the same columns."""
    stacks: dict[tuple[int, range], Placed] = {}
    for row, cell in header_of(table):
        if above := stacks.pop((row, columns_of(cell)), None):
            row, upper = above
            runs = joined(runs_of(upper), "\n", runs_of(cell))
            cell = changed(upper, runs, rowspan=upper.rowspan + cell.rowspan)
        stacks[row + cell.rowspan, columns_of(cell)] = row, cell
    cells = [*stacks.values(), *body_of(table)]
    # A row in which no cell ends has gone into the row below it.
    ends = sorted({row + cell.rowspan - 1 for row, cell in cells})
    moved = [
        (top, changed(cell, rowspan=bisect_left(ends, row + cell.rowspan) - top))
        for row, cell in cells
        for top in [bisect_left(ends, row)]
    ]
    return table_of(moved, table.header_rows - len(table.rows) + len(ends))


def header_lines_apart(table: Table) -> Table:
    """A row for each line of the header."""
    header = header_of(table)
    ends: list[int] = []
    for bottom in range(table.header_rows):
        needs = [
            (ends[row - 1] if row else 0) + cell.text.count("\n") + 1
            for row, cell in header
            if row + cell.rowspan - 1 == bottom
        ]
        ends.append(max([*needs, ends[-1] + 1 if ends else 1]))
    apart = [
        (ends[row + cell.rowspan - 1] - up, changed(cell, runs, rowspan=1))
        for row, cell in header
        for up, runs in enumerate(reversed(split_lines(runs_of(cell))), 1)
    ]
    added = ends[-1] - table.header_rows
    return table_of(apart + [(row + added, cell) for row, cell in body_of(table)], ends[-1])


def _signs_apart(table: Table) -> Table:
    """A column of its own for the currency signs of each column that has any."""
    parts = {(row, c.column): split_sign(c) for row, c in body_of(table) if _is_figure(c)}
    signed = {column for (_, column), (sign, _) in parts.items() if sign}
    moved = [column + sum(other <= column for other in signed) for column in range(table.width)]
    cells = []
    for row, cell in cells_of(table):
        sign, rest = parts.get((row, cell.column), ([], cell))
        first, last = moved[cell.column], moved[columns_of(cell)[-1]]
        cells.append((row, changed(rest, column=first, colspan=last - first + 1)))
        if sign:
            cells.append((row, Cell([Paragraph(sign)], first - 1)))
    return table_of(cells, table.header_rows)

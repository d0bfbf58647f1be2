"""Edits on the model's tables that leave the original as it was, and tables as plain HTML.

The benchmark's tables are flat: a cell holds one paragraph, or nothing.
"""

import html
import re
from collections.abc import Iterable

from filingmill_builder.model.blocks import (
    BOLD,
    IMAGE,
    ITALIC,
    LOWERED,
    RAISED,
    STRUCK,
    UNDERLINE,
    Cell,
    Heading,
    Paragraph,
    Run,
    Table,
    block_text,
)

type Placed = tuple[int, Cell]
"""A cell, after the number of the row in which it starts."""

_TAGS = frozendict(
    {BOLD: "b", ITALIC: "i", UNDERLINE: "u", STRUCK: "s", RAISED: "sup", LOWERED: "sub"}
)
_MARK = re.compile(r"\W*+(?:\w{1,2}+\b\W*+)*+")
_SPACES = re.compile(r"[^\S\n]+")


def flat(*tables: Table) -> Table:
    """The tables as one flat table, each below the one before."""
    rows = [row for table in tables for row in table.rows]
    cells = [[_flat(cell, len(rows) - top) for cell in row] for top, row in enumerate(rows)]
    return Table(cells, tables[0].header_rows if tables else 0)


def _flat(cell: Cell, rows_left: int) -> Cell:
    runs: list[Run] = []
    for block in cell.blocks if cell.text.strip() else ():
        if runs:
            runs.append(Run("\n", runs[-1].style))
        if isinstance(block, Paragraph | Heading):
            runs += [
                Run(_SPACES.sub(" ", r.text), r.style) for r in block.runs if not r.style & IMAGE
            ]
        else:
            runs.append(Run(block_text(block)))
    return changed(cell, merged(runs), rowspan=min(cell.rowspan, rows_left))


def cells_of(table: Table) -> list[Placed]:
    """The cells that have text, in reading order."""
    return [(top, cell) for top, row in enumerate(table.rows) for cell in row if cell.blocks]


def header_of(table: Table) -> list[Placed]:
    return [(row, cell) for row, cell in cells_of(table) if row < table.header_rows]


def body_of(table: Table) -> list[Placed]:
    return [(row, cell) for row, cell in cells_of(table) if row >= table.header_rows]


def table_of(cells: Iterable[Placed], header_rows: int) -> Table:
    rows: list[list[Cell]] = []
    for row, cell in sorted(cells, key=lambda placed: placed[1].column):
        while len(rows) < row + cell.rowspan:
            rows.append([])
        rows[row].append(cell)
    return Table(rows, header_rows)


def filled(table: Table) -> list[list[Cell]]:
    """The rows, with an empty cell in each slot that no text covers."""
    cells = cells_of(table)
    covered = {
        (top + down, column)
        for top, cell in cells
        for down in range(cell.rowspan)
        for column in columns_of(cell)
    }
    starts = {(row, cell.column): cell for row, cell in cells}
    columns = range(table.width)
    return [
        [
            starts.get((row, column)) or Cell([], column)
            for column in columns
            if (row, column) in starts or (row, column) not in covered
        ]
        for row in range(len(table.rows))
    ]


def columns_of(cell: Cell) -> range:
    return range(cell.column, cell.column + cell.colspan)


def runs_of(cell: Cell) -> list[Run]:
    return cell.blocks[0].runs if cell.blocks and isinstance(cell.blocks[0], Paragraph) else []


def indent_of(cell: Cell) -> int:
    return cell.blocks[0].indent if cell.blocks and isinstance(cell.blocks[0], Paragraph) else 0


def unmarked(cell: Cell) -> str:
    """The text with its footnote marks blanked, so that `2024` and `1` make no `20241`."""
    return "".join(
        [
            " " * len(run.text) if run.style & RAISED and _MARK.fullmatch(run.text) else run.text
            for run in runs_of(cell)
        ]
    )


def changed(
    cell: Cell,
    runs: list[Run] | None = None,
    column: int | None = None,
    colspan: int | None = None,
    rowspan: int | None = None,
) -> Cell:
    """A copy of `cell` with what is given in place of its own."""
    runs = runs_of(cell) if runs is None else runs
    return Cell(
        [Paragraph(runs, indent=indent_of(cell))] if runs else [],
        cell.column if column is None else column,
        colspan or cell.colspan,
        rowspan or cell.rowspan,
    )


def edited(cell: Cell, start: int, end: int, text: str) -> Cell:
    """`cell` with `text` in place of characters `start` to `end`, in the style of the first."""
    runs = runs_of(cell)
    style = sliced(runs, start, start + 1)[0].style
    return changed(cell, merged([*sliced(runs, 0, start), Run(text, style), *sliced(runs, end)]))


def sliced(runs: list[Run], start: int, end: int | None = None) -> list[Run]:
    """The runs of characters `start` to `end`."""
    kept = []
    at = 0
    for run in runs:
        if text := run.text[max(0, start - at) : None if end is None else max(0, end - at)]:
            kept.append(Run(text, run.style))
        at += len(run.text)
    return kept


def merged(runs: Iterable[Run]) -> list[Run]:
    """The fewest runs with the same text and styles."""
    kept: list[Run] = []
    for run in runs:
        if kept and kept[-1].style == run.style:
            kept[-1] = Run(kept[-1].text + run.text, run.style)
        elif run.text:
            kept.append(run)
    return kept


def table_html(table: Table) -> str:
    rows = ["<tr>" + "".join(map(cell_html, row)) + "</tr>" for row in filled(table)]
    head, body = "".join(rows[: table.header_rows]), "".join(rows[table.header_rows :])
    return f"<table>{head and f'<thead>{head}</thead>'}<tbody>{body}</tbody></table>"


def cell_html(cell: Cell, attributes: str = "") -> str:
    attributes += span_attributes(cell.rowspan, cell.colspan)
    return f"<td{attributes}>{'&emsp;' * indent_of(cell)}{runs_html(runs_of(cell))}</td>"


def runs_html(runs: Iterable[Run], script_attributes: str = "") -> str:
    pieces = []
    for run in runs:
        piece = html.escape(run.text, quote=False).replace("\n", "<br>")
        for flag, tag in _TAGS.items():
            if run.style & flag:
                attributes = script_attributes if flag in (RAISED, LOWERED) else ""
                piece = f"<{tag}{attributes}>{piece}</{tag}>"
        pieces.append(piece)
    return "".join(pieces)


def span_attributes(rowspan: int, colspan: int) -> str:
    counts = {"colspan": colspan, "rowspan": rowspan}
    return "".join(f' {name}="{count}"' for name, count in counts.items() if count > 1)

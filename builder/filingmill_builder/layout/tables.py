"""The one table shaper: from the grid that a source draws to the table that a reader sees."""

from filingmill_builder.layout.columns import assign_columns
from filingmill_builder.layout.folding import fold
from filingmill_builder.layout.frames import unframe
from filingmill_builder.layout.header_joining import join_headers
from filingmill_builder.layout.header_rows import count_header_rows
from filingmill_builder.layout.labels import indent_labels, tidy_text
from filingmill_builder.layout.pieces import Piece, pieces_of
from filingmill_builder.model.blocks import Block, Cell, Table
from filingmill_builder.model.numbers import TEXT


def shape_table(table: Table) -> list[Block]:
    """What a table shows: a table of data, or the text that it only places, or both."""
    return [shape(block) if isinstance(block, Table) else block for block in unframe([table])]


def shape(table: Table, header_lines: list[str] | None = None) -> Table:
    """Shape a table of data. `header_lines` receives its header rows as the source has them."""
    rows, declared = pieces_of(table)
    if not rows:
        return Table([])
    fold(rows)
    width = assign_columns(rows, True)
    count = count_header_rows(rows, declared)
    if header_lines is not None:
        for row in rows[:count]:
            header_lines.append(" ".join([piece.cell.text for piece in row]).replace("\n", " "))
    count = join_headers(rows, count)
    for row in rows:
        for piece in row:
            if piece.line is None:
                blocks = piece.cell.blocks
                piece.cell.blocks = [shape(b) if isinstance(b, Table) else b for b in blocks]
            if piece.kind == TEXT:
                tidy_text(piece)
    indent_labels(rows[count:], width)
    return Table(_cells(rows), count)


def shape_plainly(table: Table) -> Table:
    """The table without its empty rows and columns, and otherwise as drawn."""
    rows, declared = pieces_of(table)
    if rows:
        assign_columns(rows, False)
    return Table(_cells(rows), declared)


def _cells(rows: list[list[Piece]]) -> list[list[Cell]]:
    return [[piece.cell for piece in row] for row in rows]

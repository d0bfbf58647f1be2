"""Headers that were cut across rows and lines, joined."""

from filingmill_builder.layout.tables.pieces import (
    MARK,
    Piece,
    TableDraft,
    has_line_under,
    style_of,
)
from filingmill_builder.model.blocks import Block, Paragraph
from filingmill_builder.model.numbers import TEXT, VALUE
from filingmill_builder.model.runs import joined, on_one_line


def join_header_lines(draft: TableDraft) -> None:
    """Join cells that stand over the same columns with no line between.

    |Weighted|Number|
    |price   |of shares|    becomes    |Weighted price|Number of shares|
    """
    rows, count = draft.rows, draft.header_rows
    for number in range(1, count):
        above = rows[number - 1]
        if not any(piece.kind == VALUE or piece.kind == MARK for piece in above):
            below = {piece.cell.column: piece for piece in rows[number]}
            rows[number - 1] = [top for top in above if not _joins(top, below.get(top.cell.column))]
            _sink(rows, number)
    for number in range(count - 1, -1, -1):
        if not rows[number]:
            for top in range(number):
                for piece in rows[top]:
                    piece.cell.rowspan -= top + piece.cell.rowspan > number
            del rows[number]
            count -= 1
    draft.header_rows = count


def _sink(rows: list[list[Piece]], number: int) -> None:
    """A row of columns' names with nothing under any of them moves down among the others."""
    taken = {
        column
        for piece in rows[number]
        for column in range(piece.cell.column, piece.cell.column + piece.cell.colspan)
    }
    cells = [piece.cell for piece in rows[number - 1]]
    if cells and all(c.colspan == c.rowspan == 1 and c.column not in taken for c in cells):
        rows[number] = sorted(rows[number - 1] + rows[number], key=lambda piece: piece.cell.column)
        rows[number - 1] = []


def _joins(top: Piece, bottom: Piece | None) -> bool:
    if bottom is None or top.line is None or bottom.line is None or has_line_under(top):
        return False
    if top.cell.colspan != bottom.cell.colspan or top.cell.rowspan > 1 or bottom.kind == VALUE:
        return False
    if top.cell.column == 0 and (
        top.text.endswith((":", ")")) or style_of(top) != style_of(bottom)
    ):
        return False
    bottom.line.runs = joined(top.line.runs, " ", bottom.line.runs)
    bottom.text = top.text + " " + bottom.text
    bottom.kind = TEXT
    return True


def unwrap_header_cells(draft: TableDraft) -> None:
    """A header's lines are broken only to keep its column narrow."""
    for row in draft.rows[: draft.header_rows]:
        for piece in row:
            _unwrap_lines(piece)


def _unwrap_lines(piece: Piece) -> None:
    lines: list[Paragraph] = []
    for block in piece.cell.blocks:
        if not isinstance(block, Paragraph) or block.marker:
            return
        lines.append(block)
    first = lines[0]
    for line in lines[1:]:
        first.runs = joined(first.runs, " ", line.runs)
    first.runs = on_one_line(first.runs)
    blocks: list[Block] = [first]
    piece.cell.blocks = blocks
    piece.line = first

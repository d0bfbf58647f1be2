"""A table's cells while it is being shaped, each known by the kind of thing that it holds."""

import re
from typing import Final

from filingmill_builder.model.blocks import UNDERLINE, Cell, PageBreak, Paragraph, Table
from filingmill_builder.model.numbers import kind_of
from filingmill_builder.model.runs import baseline_text, shared_style

MARK: Final = 6
"""A kind beside those of `kind_of`: a cell that holds only a raised mark."""

_DRAWN_RULE: Final = re.compile(r"[-=_─═— ]{4,}")


class Piece:
    """A cell that shows something, over columns `start` to `end`.

    Its reach also takes in the cells that were folded into it. `line` is its paragraph, if it has
    just one, and `text` leaves out raised footnote marks.
    """

    __slots__ = ("cell", "end", "kind", "line", "reach_end", "reach_start", "start", "text")

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.start = self.reach_start = cell.column
        self.end = self.reach_end = cell.column + cell.colspan
        block = cell.blocks[0]
        self.line = block if len(cell.blocks) == 1 and isinstance(block, Paragraph) else None
        self.text = cell.text if self.line is None else baseline_text(self.line.runs)
        self.kind = kind_of(self.text) if self.text or not cell.text else MARK


def style_of(piece: Piece) -> int:
    block = piece.cell.blocks[0]
    return shared_style(block.runs) if isinstance(block, Paragraph) else 0


def has_line_under(piece: Piece) -> bool:
    return piece.cell.ruled or style_of(piece) & UNDERLINE != 0


def shows_something(cell: Cell) -> bool:
    for block in cell.blocks:
        if isinstance(block, Paragraph):
            if block.runs and (len(block.runs) > 1 or block.runs[0].link or block.runs[0].style):
                return True
            if block.runs and block.runs[0].text and not block.runs[0].text.isspace():
                return True
        elif not isinstance(block, PageBreak):
            return True
    return False


def pieces_of(table: Table) -> tuple[list[list[Piece]], int]:
    """The rows that show something, and how many of them the source declares to be the header."""
    rows: list[list[Piece]] = []
    kept_before: list[int] = []
    spanning: list[tuple[int, Cell]] = []
    for number, cells in enumerate(table.rows):
        kept_before.append(len(rows))
        if not cells:
            continue
        row = [Piece(cell) for cell in cells if shows_something(cell)]
        if row and _is_drawn_rule(row):
            _rule_over(row, rows[-1] if rows else [])
        elif row:
            rows.append(row)
            for piece in row:
                if piece.cell.rowspan > 1:
                    spanning.append((number, piece.cell))
    kept_before.append(len(rows))
    for top, cell in spanning:
        cell.rowspan = kept_before[min(top + cell.rowspan, len(table.rows))] - kept_before[top]
    return rows, kept_before[min(table.header_rows, len(table.rows))]


def _is_drawn_rule(row: list[Piece]) -> bool:
    for piece in row:
        if (
            len(piece.text) < 4
            or piece.text[0].isalnum()
            or not _DRAWN_RULE.fullmatch(piece.cell.text)
        ):
            return False
    return True


def _rule_over(rule: list[Piece], above: list[Piece]) -> None:
    ruled = {column for piece in rule for column in range(piece.start, piece.end)}
    for piece in above:
        if piece.end - 1 in ruled or piece.start in ruled:
            piece.cell.ruled = True

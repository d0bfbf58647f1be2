"""A table's cells while it is being shaped, each known by the kind of thing that it holds."""

import re
from typing import Final

from filingmill_builder.model.blocks import (
    UNDERLINE,
    Cell,
    Paragraph,
    Table,
    shows_something,
)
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


class TableDraft:
    """A table's rows that show something, of which the first `header_rows` are its header.

    A rule that cuts it leaves the rest of the work to its `parts`.
    """

    def __init__(self, table: Table, language: int, may_be_cut: bool) -> None:
        self.language = language
        self.may_be_cut = may_be_cut
        self.parts: list[TableDraft] = []
        self.width = 0
        self.header_rows = 0
        self.rows: list[list[Piece]] = []
        self.take(table)

    def take(self, table: Table) -> None:
        self.header_rows = table.header_rows
        self.rows = [[Piece(cell) for cell in row if shows_something(cell)] for row in table.rows]
        self.drop_empty_rows()

    def drop_empty_rows(self) -> None:
        """Spans and the header shrink with them."""
        rows = self.rows
        if all(rows):
            return
        kept_before = [0]
        for row in rows:
            kept_before.append(kept_before[-1] + (len(row) > 0))
        for top, row in enumerate(rows):
            for piece in row:
                if piece.cell.rowspan > 1:
                    bottom = min(top + piece.cell.rowspan, len(rows))
                    piece.cell.rowspan = kept_before[bottom] - kept_before[top]
        self.header_rows = kept_before[min(self.header_rows, len(rows))]
        self.rows = [row for row in rows if row]

    def part(self, start: int, stop: int) -> TableDraft:
        part = TableDraft(Table([]), self.language, False)
        part.header_rows = 0 if start else self.header_rows
        part.rows = self.rows[start:stop]
        return part

    def finish(self) -> Table:
        return Table([[piece.cell for piece in row] for row in self.rows], self.header_rows)


def drop_drawn_rules(draft: TableDraft) -> None:
    """A row of `-----` or `=====` is a line under the row above it."""
    above: list[Piece] = []
    for number, row in enumerate(draft.rows):
        if _is_drawn_rule(row):
            _rule_over(row, above)
            draft.rows[number] = []
        else:
            above = row
    draft.drop_empty_rows()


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

"""Figures that have coordinates: on one baseline they share a row, and in line a column."""

from bisect import bisect_left

from filingmill_builder.audit.cursor import Cursor
from filingmill_builder.audit.witness import AMOUNT, OPENING_SIGN, Fault, Grid, Piece
from filingmill_builder.readback.plain import BODY_ROW, HEADER_ROW


def faults_on_page(grid: Grid, cursor: Cursor) -> list[Fault]:
    """Check the boxes that were written in tables against the boxes left of them and above them."""
    kinds, table_of = cursor.plain.kinds, cursor.plain.tables
    faults: list[Fault] = []
    seen: dict[int, list[Piece]] = {}
    before: Piece | None = None
    for piece in grid.pieces:
        if piece.start < 0 or piece.optional or piece.kind >= OPENING_SIGN:
            continue
        table = table_of[piece.line]
        if kinds[piece.line] == HEADER_ROW:
            seen.setdefault(table, []).append(piece)
        elif kinds[piece.line] == BODY_ROW and piece.kind == AMOUNT:
            if before is not None and before.row == piece.row:
                is_beside = table_of[before.line] == table
                if is_beside and not _share_a_row(before, piece, cursor):
                    faults.append(Fault(piece, f'is not in a row with "{before.text[:40]}"'))
            upper = _lined_up_elsewhere(piece, seen.setdefault(table, []), cursor)
            if upper is not None:
                faults.append(Fault(piece, f'is not in a column with "{upper.text[:40]}"'))
        before = piece
    return faults


def _share_a_row(one: Piece, other: Piece, cursor: Cursor) -> bool:
    """Whether two cells are in one row, or the higher spans the row of the lower."""
    upper, lower = (one, other) if one.line < other.line else (other, one)
    at = bisect_left(cursor.continued, (lower.line, upper.column))
    return one.line == other.line or cursor.continued[at : at + 1] == [(lower.line, upper.column)]


def _lined_up_elsewhere(piece: Piece, above: list[Piece], cursor: Cursor) -> Piece | None:
    """The last figure or header over `piece`, if it is written in another column."""
    for at in range(len(above) - 1, -1, -1):
        upper = above[at]
        shared = min(upper.right, piece.right) - max(upper.left, piece.left)
        narrower = min(upper.right - upper.left, piece.right - piece.left)
        if upper.row < piece.row and 2 * shared > narrower:
            if piece.column > cursor.last_column_of(upper):
                return upper
            if upper.column > cursor.last_column_of(piece):
                return upper
            if cursor.plain.kinds[upper.line] == BODY_ROW:
                del above[at]
            break
    above.append(piece)
    return None

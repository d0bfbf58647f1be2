"""The columns that a reader sees, out of the many that a filing agent draws."""

from bisect import bisect_left
from typing import Final

from filingmill_builder.base.errors import InputError
from filingmill_builder.layout.tables.pieces import Piece, TableDraft
from filingmill_builder.model.numbers import PREFIX, SUFFIX, TEXT

MOST_SLOTS: Final = 50_000_000


def merge_columns(draft: TableDraft) -> None:
    draft.width = assign_columns(draft.rows, True)


def assign_columns(rows: list[list[Piece]], merge: bool) -> int:
    """Put each cell on the fewest columns that keep apart what was apart, and give their number."""
    points = _points(rows)
    if len(points) * len(rows) > MOST_SLOTS:
        raise InputError(f"has a table of more than {MOST_SLOTS:,} slots")
    # How many points lie before each of the source's columns.
    last = max([row[-1].reach_end for row in rows])
    before = [bisect_left(points, column) for column in range(last + 1)]
    columns = _merged(rows, before, len(points)) if merge else list(range(len(points)))
    for row in rows:
        for piece in row:
            cell = piece.cell
            cell.column = columns[before[piece.start]]
            cell.colspan = columns[before[piece.end] - 1] - cell.column + 1
    return columns[-1] + 1


def _points(rows: list[list[Piece]]) -> list[int]:
    """The fewest source columns such that every cell covers one. Spacers are those left over."""
    latest_start: dict[int, int] = {}
    for row in rows:
        for piece in row:
            if latest_start.get(piece.end, -1) < piece.start:
                latest_start[piece.end] = piece.start
    points: list[int] = []
    for end in sorted(latest_start):
        if not points or points[-1] < latest_start[end]:
            points.append(end - 1)
    return points


def _merged(rows: list[list[Piece]], before: list[int], count: int) -> list[int]:
    """The column of each point. Neighbours merge if no row has a cell in each, and either one cell
    covers just them or both hold only labels, indented by empty cells.
    """
    # For each point, the nearest earlier point at which a cell of the same row ends.
    clash = [-1] * count
    bridge = [count] * count
    is_text = [True] * count
    spanning: list[tuple[int, Piece]] = []
    for number, row in enumerate(rows):
        if spanning:
            spanning = [(until, piece) for until, piece in spanning if until > number]
        previous = -1
        for piece in _with_spans_from_above(row, spanning):
            first, last = before[piece.start], before[piece.end] - 1
            clash[first] = max(clash[first], previous)
            previous = last
            if piece.kind != TEXT:
                is_text[first] = False
            reach_first, reach_last = before[piece.reach_start], before[piece.reach_end] - 1
            if reach_last - reach_first == 1 or (reach_last > reach_first and piece.kind != TEXT):
                for point in range(reach_first + 1, reach_last + 1):
                    bridge[point] = min(bridge[point], reach_first)
        for piece in row:
            if piece.cell.rowspan > 1:
                spanning.append((number + piece.cell.rowspan, piece))
    strays = _stray_signs(rows, before, count)
    columns = [0] * count
    has_figures = not all(is_text)
    group = 0
    for point in range(1, count):
        indented = group == 0 and is_text[0] and is_text[point] and has_figures
        linked = bridge[point] < point or strays[point] == SUFFIX or strays[point - 1] == PREFIX
        if clash[point] >= group or not (linked or indented):
            group = point
        columns[point] = columns[point - 1] + (group == point)
    return columns


def _with_spans_from_above(row: list[Piece], spanning: list[tuple[int, Piece]]) -> list[Piece]:
    if not spanning:
        return row
    return sorted(row + [piece for _, piece in spanning], key=_start)


def _start(piece: Piece) -> int:
    return piece.start


def _stray_signs(rows: list[list[Piece]], before: list[int], count: int) -> list[int]:
    """PREFIX or SUFFIX for each point at which only such signs stand, beside blanks to fill in."""
    kinds = [-1] * count
    for row in rows:
        for piece in row:
            point = before[piece.start]
            if before[piece.end] == point + 1:
                kinds[point] = piece.kind if kinds[point] in (-1, piece.kind) else TEXT
    return kinds

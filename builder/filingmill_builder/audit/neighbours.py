"""Which piece of a grid is written next, when the text does not follow the source's rows.

Joined headers, stacked lines, wrapped cells and a page's columns are all read downward. The choice
made here is only a guess: `placement` judges the result.
"""

from bisect import bisect_left
from typing import Final

from filingmill_builder.audit.cursor import Cursor
from filingmill_builder.audit.matching import is_space, match
from filingmill_builder.audit.witness import OPENING_SIGN, Grid, Piece

_NEARBY_IN_A_TABLE: Final = 600
_NEARBY_ON_A_PAGE: Final = 4000
_MOST_CANDIDATES: Final = 200
_LOOKAHEAD: Final = 4


class Neighbours:
    """The pieces `start` up to `stop`, all of one grid, each with those just above and below it."""

    def __init__(self, pieces: list[Piece], start: int, stop: int, grid: Grid) -> None:
        self.pieces = pieces
        self.start = start
        self.stop = stop
        self.grid = grid
        self._above: list[list[int]] = []
        self._below: list[list[int]] = []
        self._by_initial: dict[str, list[int]] = {}
        self._irregular: list[int] = []
        lowest = [-1] * max([pieces[index].right for index in range(start, stop)])
        for index in range(start, stop):
            piece = pieces[index]
            left, right = piece.left, piece.right
            above = [] if piece.optional else sorted(set(lowest[left:right]) - {-1})
            if not piece.optional:
                lowest[left:right] = [index] * (right - left)
            self._above.append(above)
            self._below.append([])
            for upper in above:
                self._below[upper - start].append(index)
            initial = piece.text[0]
            self._by_initial.setdefault(initial, []).append(index)
            if not initial.isalnum() and initial not in "$()%—":
                self._irregular.append(index)

    def above(self, piece: Piece) -> list[Piece]:
        return [self.pieces[index] for index in self._above[piece.index - self.start]]

    def below(self, piece: Piece) -> list[Piece]:
        return [self.pieces[index] for index in self._below[piece.index - self.start]]

    def is_due(self, piece: Piece) -> bool:
        """Whether all that stands just above it has been written."""
        for index in self._above[piece.index - self.start]:
            upper = self.pieces[index]
            if upper.start < 0 and upper.twin is None and upper.drift == 0:
                return False
        return True

    def choose(
        self, cursor: Cursor, last: Piece | None, floor: int, by_column: bool
    ) -> Piece | None:
        """The piece that stands at the cursor, after `last`.

        The cell before this one ends at the source's column `floor`. Of equal pieces the first is
        taken, or the leftmost if `by_column`. In a header, one may be taken again: GFM fills spans.
        """
        found = self._candidates(cursor, self.start if last is None else last.index)
        if len(found) < 2:
            return found[0][0] if found else None
        best = found[0][0]
        least = 1 << 60
        for piece, end in found:
            cost = self._doubts(piece, end, cursor, last, floor) << 40
            if self.grid.placed:
                cost += max(200 - len(piece.text), 0) << 30
            if by_column:
                cost += max(piece.left, floor) << 15
            if cost < least:
                best, least = piece, cost
        return best

    def _candidates(self, cursor: Cursor, near: int) -> list[tuple[Piece, int]]:
        reach = _NEARBY_ON_A_PAGE if self.grid.placed else _NEARBY_IN_A_TABLE
        text, at = cursor.text, cursor.at
        initials = text[at : at + 3 : 2] if text[at] == "•" else text[at]
        refills = cursor.in_header()
        found: list[tuple[Piece, int]] = []
        for indices in [*[self._by_initial.get(each, []) for each in initials], self._irregular]:
            for place in range(bisect_left(indices, near - reach), len(indices)):
                piece = self.pieces[indices[place]]
                if piece.index > near + reach or len(found) > _MOST_CANDIDATES:
                    break
                if piece.start >= 0:
                    beside = piece.line == cursor.line and piece.last_column == cursor.column - 1
                    if not (refills and beside and piece.right - piece.left > 1):
                        continue
                end = match(piece.text, text, at) if piece.twin is None else -1
                if end > at:
                    found.append((piece, end))
        return found

    def _doubts(
        self, piece: Piece, end: int, cursor: Cursor, last: Piece | None, floor: int
    ) -> int:
        """What speaks against a piece, as bits, the gravest the highest."""
        in_table = cursor.in_table()
        if piece.start >= 0:
            is_early = not self._heads_more(piece, floor, _LOOKAHEAD)
        else:
            is_early = not self.is_due(piece)
        is_apart = False
        if last is not None and not cursor.opens:
            is_beside = piece.index == last.index + 1 and piece.row == last.row
            is_signed = piece.kind >= OPENING_SIGN or last.kind >= OPENING_SIGN
            is_under = piece.index > last.index and _overlap(piece, last)
            is_apart = not is_under and not (is_beside and (is_signed or self.grid.placed))
        is_behind = in_table and piece.right <= floor
        if in_table and floor == 0 and not self.grid.placed:
            is_behind = (cursor.column > 0) == (piece.left == self.grid.first_column)
        return (
            int(not self._reads_on(piece, end, cursor, _LOOKAHEAD)) << 4
            | int(is_early) << 3
            | int(is_apart) << 2
            | int(is_behind) << 1
            | int(piece.optional)
        )

    def _heads_more(self, piece: Piece, floor: int, depth: int) -> bool:
        """Whether a header that is written already stands over more than has been written."""
        for lower in self.below(piece):
            if lower.right > floor and lower.kind < OPENING_SIGN:
                if lower.start < 0 and lower.left >= floor:
                    return True
                if lower.start >= 0 and depth > 0 and self._heads_more(lower, floor, depth - 1):
                    return True
        return False

    def _reads_on(self, piece: Piece, end: int, cursor: Cursor, depth: int) -> bool:
        """Whether the cell or line ends after this piece, or goes on with one of its neighbours."""
        if depth == 0 or cursor.ends_cell(end):
            return True
        while is_space(ord(cursor.text[end])):
            end += 1
        following = self.below(piece)
        if piece.index + 1 < self.stop:
            following.append(self.pieces[piece.index + 1])
        for other in following:
            further = match(other.text, cursor.text, end)
            if further > end and self._reads_on(other, further, cursor, depth - 1):
                return True
        return False


def _overlap(one: Piece, other: Piece) -> bool:
    return one.left < other.right and other.left < one.right

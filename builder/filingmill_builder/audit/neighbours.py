"""Which piece of a grid is written next, when the text does not follow the source's rows.

Joined headers, stacked lines, wrapped cells and a page's columns are all read downward. The choice
made here is only a guess: `placement` judges the result.
"""

from bisect import bisect_left
from typing import Final

from filingmill_builder.audit.cursor import Cursor
from filingmill_builder.audit.matching import is_space, match
from filingmill_builder.audit.witness import JOINT, OPENING_SIGN, TEXT, Grid, Piece
from filingmill_builder.readback.plain import BODY_ROW, HEADER_ROW

_NEARBY_IN_A_TABLE: Final = 600
_NEARBY_ON_A_PAGE: Final = 4000
_MOST_CANDIDATES: Final = 200
_LOOKAHEAD: Final = 24
_HEADER_PIECES: Final = 400
_TITLE_PIECES: Final = 8
_NEARBY_IN_A_ROW: Final = 8


class Guide:
    """Where each written column lies in the source, by most of the cells of an earlier attempt."""

    def __init__(self, found: list[Piece], cursor: Cursor) -> None:
        self._typical: dict[int, Piece] = {}
        counts: dict[tuple[int, int, int], int] = {}
        most: dict[int, int] = {}
        for piece in found:
            is_single = piece.column == piece.last_column and piece.kind < OPENING_SIGN
            if is_single and piece.grid is not None and cursor.plain.kinds[piece.line] == BODY_ROW:
                column = cursor.plain.tables[piece.line] << 20 | piece.column
                key = column, piece.right, piece.left
                count = counts[key] = counts.get(key, 0) + 1
                if count > most.get(column, 0):
                    most[column] = count
                    self._typical[column] = piece

    def distance(self, piece: Piece, cursor: Cursor) -> int:
        """How far a piece lies from the cursor's column: 0 if over it, or if that is not known."""
        if piece.kind >= OPENING_SIGN:
            return 0
        column = cursor.plain.tables[cursor.line] << 20 | cursor.column
        typical = self._typical.get(column)
        if typical is None:
            return int(cursor.in_header() and self._is_over_a_neighbour(piece, column))
        if _overlap(piece, typical):
            return 0
        return max(typical.left - piece.right, piece.left - typical.right) + 1

    def _is_over_a_neighbour(self, piece: Piece, column: int) -> bool:
        """A column with an empty body is known only by the columns on each side of it."""
        before, after = self._typical.get(column - 1), self._typical.get(column + 1)
        if before is not None and piece.start < 0 and piece.left < before.right:
            return True
        return after is not None and piece.left >= after.left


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

    def is_due(self, piece: Piece, cursor: Cursor) -> bool:
        """Whether all that stands just above it has been written, or can no longer be."""
        for index in self._above[piece.index - self.start]:
            upper = self.pieces[index]
            if upper.start >= 0 or upper.twin is not None or upper.drift > 0:
                continue
            if upper.row == piece.row or not self._was_passed_in_header(upper, cursor):
                return False
        return True

    def _was_passed_in_header(self, piece: Piece, cursor: Cursor) -> bool:
        """The body does not wait for a header's cell: its columns must guide the next attempt."""
        kinds = cursor.plain.kinds
        if self.grid.placed or kinds[cursor.line] != BODY_ROW:
            return False
        first = max(piece.index - _NEARBY_IN_A_ROW, self.start)
        for index in range(first, min(piece.index + _NEARBY_IN_A_ROW, self.stop)):
            other = self.pieces[index]
            if other.row == piece.row and other.start >= 0 and kinds[other.line] == HEADER_ROW:
                return True
        return False

    def pair_echoes(self, cursor: Cursor) -> None:
        """GFM's one header row says once what two header rows both say of a column."""
        for index in range(self.start, min(self.start + _HEADER_PIECES, self.stop)):
            piece = self.pieces[index]
            if piece.start >= 0 and cursor.plain.kinds[piece.line] == BODY_ROW:
                return
            for upper in self.above(piece) if piece.kind == TEXT else []:
                if upper.text != piece.text or upper.start < 0 or upper.row == piece.row:
                    continue
                if piece.start < 0:
                    piece.twin = piece.twin or upper
                elif upper.line == piece.line and upper.last_column == piece.column - 1:
                    upper.last_column = piece.last_column

    def choose(self, cursor: Cursor, last: Piece | None, guide: Guide) -> Piece | None:
        """The piece that stands at the cursor, after `last`. Of equal ones, the first is taken.

        In a header, a piece may be taken again for the next column: GFM fills spans.
        """
        found = self._candidates(cursor, self.start if last is None else last.index)
        if len(found) < 2:
            return found[0][0] if found else None
        best = found[0][0]
        least = 1 << 60
        for piece, end in found:
            goes_on = last is not None and piece.stack > 1 and piece.index == last.index + 1
            cost = int(cursor.opens or not goes_on)
            cost = cost << 1 | int(not self._reads_on(piece, end, cursor, _LOOKAHEAD))
            cost = cost << 1 | int(not cursor.in_header() and not self.is_due(piece, cursor))
            cost = cost << 15 | guide.distance(piece, cursor)
            cost = cost << 5 | self._doubts(piece, cursor, last)
            cost = cost << 8 | (max(200 - len(piece.text), 0) if self.grid.placed else 0)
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

    def _doubts(self, piece: Piece, cursor: Cursor, last: Piece | None) -> int:
        """What speaks against a piece, as bits, the gravest the highest."""
        is_apart = is_behind = False
        # GFM's header is read column by column, and a wide cell is written before all above it.
        is_filled = cursor.in_header() and not self.grid.placed
        if last is not None and not cursor.opens:
            is_beside = piece.index == last.index + 1 and piece.row == last.row
            is_signed = piece.kind >= OPENING_SIGN or last.kind >= OPENING_SIGN
            is_under = piece.index > last.index and _overlap(piece, last)
            is_apart = not is_under and not (is_beside and (is_signed or self.grid.placed))
        elif last is not None and last.line == cursor.line:
            is_passed = piece.start < 0 and not (is_filled and piece.row < last.row)
            is_behind = piece.right <= (last.right if is_passed else last.left)
        elif cursor.in_table() and not self.grid.placed:
            is_behind = (cursor.column > 0) == (piece.left == self.grid.first_column)
        is_early = piece.start < 0 and not self.is_due(piece, cursor)
        return (
            int(is_apart if is_filled else is_early) << 4
            | int(is_early if is_filled else is_apart) << 3
            | int(is_behind) << 2
            | int(piece.start >= 0) << 1
            | int(piece.optional)
        )

    def _reads_on(self, piece: Piece, end: int, cursor: Cursor, depth: int) -> bool:
        """Whether the cell or line ends after this piece, or goes on with one of its neighbours."""
        if depth <= 0 or cursor.ends_cell(end):
            return True
        while is_space(ord(cursor.text[end])):
            end += 1
        following = self.below(piece)
        if piece.index + 1 < self.stop and self.pieces[piece.index + 1] not in following:
            following.append(self.pieces[piece.index + 1])
        for other in following:
            further = match(other.text, cursor.text, end)
            if further > end and self._reads_on(other, further, cursor, depth - _step(other)):
                return True
        return False


def repeated_header(
    pieces: list[Piece], start: int, stop: int, cursor: Cursor
) -> list[tuple[Piece, Piece]]:
    """The header of a table that runs on from the last page, each cell with its first copy."""
    found, table = cursor.found, cursor.plain.tables[cursor.line]
    if table < 0 or table == cursor.line or not found or found[-1].page == pieces[start].page:
        return []
    first = bisect_left(found, table, key=_line)
    above = found[max(first - _TITLE_PIECES, 0) : first + _HEADER_PIECES]
    heads: dict[str, list[Piece]] = {}
    header = [piece for piece in above if cursor.plain.kinds[piece.line] != BODY_ROW]
    for text, lines in _cells(sorted(header, key=_index)):
        heads.setdefault(text, []).append(lines[0])
    twins: list[tuple[Piece, Piece]] = []
    row, whole_rows = pieces[start].row, 0
    for text, lines in _cells(pieces[start : min(start + _HEADER_PIECES, stop)]):
        if lines[0].row != row:
            row, whole_rows = lines[0].row, len(twins)
        copies = heads.get(text)
        if copies:
            twins.extend([(piece, copies[0]) for piece in lines])
            copies.append(copies.pop(0))
        elif not lines[0].optional:
            return twins[:whole_rows]
    return twins


def _cells(pieces: list[Piece]) -> list[tuple[str, list[Piece]]]:
    """Each cell's text without spaces, and its lines. They may wrap otherwise on another page."""
    cells: list[list[Piece]] = []
    for piece in pieces:
        if piece.stack > 1 and cells:
            cells[-1].append(piece)
        elif piece.grid is not None:
            cells.append([piece])
    texts = ["".join([piece.text for piece in lines]) for lines in cells]
    bare = [text.replace(" ", "").replace(JOINT, "") for text in texts]
    return list(zip(bare, cells, strict=True))


def _step(piece: Piece) -> int:
    """The lines of one cell leave little choice, so many more of them are looked at."""
    return 1 if piece.stack > 1 else _LOOKAHEAD // 4


def _line(piece: Piece) -> int:
    return piece.line


def _index(piece: Piece) -> int:
    return piece.index


def _overlap(one: Piece, other: Piece) -> bool:
    return one.left < other.right and other.left < one.right

"""Whether the cells of a grid, once found, still have their signs, their rows and their headers."""

import re
from bisect import bisect_left
from typing import Final

from filingmill_builder.audit.cursor import Cursor
from filingmill_builder.audit.neighbours import Neighbours
from filingmill_builder.audit.witness import (
    AMOUNT,
    BULLETS,
    CLOSING_SIGN,
    NIL,
    OPENING_SIGN,
    TEXT,
    Fault,
    Grid,
    Piece,
)
from filingmill_builder.readback.plain import BODY_ROW, HEADER_ROW

# Words that may join the value after or before them, though they may be cells of their own too.
_PREFIX: Final = re.compile(r"\(? ?[A-Z]{3} ?\(?")
_SUFFIX: Final = re.compile(
    r"(?:x|bps?|p?pts?\.?|pp|\.\d+[a-zA-Z]?)[ %)]*(?: ?(?:\(\w{1,2}\)|[*†‡]+),?)*"
    r"|(?:\(\w{1,2}\),? ?|[*†‡])+"
)
_PART: Final = re.compile(r"\d+\. ?[가-힣]")
_CAPTION: Final = re.compile(r"^\(.*[^\W\d]{2}.*\)$|단위|현재|기준")
_LONGEST_MARKER: Final = 24
_MOST_PLACES: Final = 400


class _Row:
    """The pieces of one source row that were found, from the left."""

    def __init__(self, first: Piece) -> None:
        self.pieces = [first]
        self.number = first.row
        self.top = first.line
        self.bottom = first.line
        self.cells = 1
        self.has_amount = False

    def add(self, piece: Piece) -> None:
        if piece.left != self.pieces[-1].left and piece.kind < OPENING_SIGN:
            self.cells += 1
        self.has_amount = self.has_amount or (piece.kind == AMOUNT and self.cells > 1)
        self.pieces.append(piece)
        if piece.line < self.top:
            self.top = piece.line
        if piece.line > self.bottom:
            self.bottom = piece.line


def faults_in(
    grid: Grid, found: list[Piece], first: int, cursor: Cursor, neighbours: Neighbours | None
) -> list[Fault]:
    """The faults of the pieces `found[first:]`. With no `neighbours`, they came in order."""
    check = _Check(grid, cursor)
    if first == len(found) or (grid.nested and _share_a_cell(found[first], found[-1], cursor)):
        return []
    check.cells(found, first)
    if neighbours is not None:
        check.order(found, first, neighbours)
    # A table that holds other tables comes in several parts, and is judged whole after its last.
    if grid.pieces[-1].index <= _last_index(found, first, neighbours):
        rows = [] if grid.placed else _rows(grid)
        if rows:
            check.rows(rows)
            check.tables(rows, found, first)
            check.columns(rows)
            check.spans(rows)
    return check.faults


def _last_index(found: list[Piece], first: int, neighbours: Neighbours | None) -> int:
    if neighbours is not None:
        return neighbours.stop - 1
    grid = found[-1].grid
    index = found[-1].index
    if grid is not None:
        for at in range(len(grid.pieces) - 1, -1, -1):
            piece = grid.pieces[at]
            if not piece.optional and piece.twin is None and piece.drift == 0:
                return grid.pieces[-1].index if piece.index <= index else index
    return index


def _share_a_cell(one: Piece, other: Piece, cursor: Cursor) -> bool:
    return (
        one.line == other.line and one.column == other.column and cursor.plain.tables[one.line] >= 0
    )


def _rows(grid: Grid) -> list[_Row]:
    rows: list[_Row] = []
    number = -1
    for piece in grid.pieces:
        if piece.start >= 0 and (not piece.optional or piece.text in BULLETS):
            if piece.row == number:
                rows[-1].add(piece)
            else:
                rows.append(_Row(piece))
                number = piece.row
    return rows


def _is_value(piece: Piece) -> bool:
    return piece.kind == AMOUNT or piece.kind == NIL


class _Check:
    def __init__(self, grid: Grid, cursor: Cursor) -> None:
        self.grid = grid
        self.cursor = cursor
        self.kinds = cursor.plain.kinds
        self.table_of = cursor.plain.tables
        self.faults: list[Fault] = []
        self.folded: set[int] = set()

    def _misplaced(self, piece: Piece, cause: str) -> None:
        self.faults.append(Fault(piece, cause))

    def cells(self, found: list[Piece], first: int) -> None:
        """Each written row keeps the order of the source's columns, and joins only what belongs."""
        last = found[first]
        for at in range(first + 1, len(found)):
            piece = found[at]
            if piece.grid is not self.grid or piece.optional:
                continue
            if (
                last.grid is self.grid
                and piece.line == last.line
                and self.table_of[piece.line] >= 0
            ):
                if piece.column != last.last_column and piece.column != last.column:
                    if piece.right <= last.left:
                        self._misplaced(piece, "is written after a cell that stands to its right")
                elif piece.left >= last.right or piece.right <= last.left:
                    self._side_by_side(last, piece, found[max(at - 2, first)])
            last = piece

    def _side_by_side(self, left: Piece, right: Piece, before: Piece) -> None:
        """Two cells of the source share a written cell."""
        if right.kind == CLOSING_SIGN or left.kind == OPENING_SIGN or left.optional:
            if right.left >= left.right:
                return
        elif self.grid.placed:
            if not (_is_value(left) and _is_value(right) and left.row == right.row):
                return
            if right.left - left.right < 2 * (right.right - right.left) // len(right.text):
                return
        elif right.kind == OPENING_SIGN or left.kind == CLOSING_SIGN:
            if self.kinds[right.line] == HEADER_ROW and before is not left:
                return
        elif _PREFIX.fullmatch(left.text) or _SUFFIX.fullmatch(right.text):
            if left.kind != AMOUNT or right.text[0] != "(" or self._is_glued(left, right):
                self.folded.add(left.index if _PREFIX.fullmatch(left.text) else right.index)
                return
        elif left.row != right.row and self.kinds[right.line] == HEADER_ROW:
            return
        self._misplaced(right, f'shares a cell with "{left.text[:40]}"')

    def _is_glued(self, left: Piece, right: Piece) -> bool:
        return right.start - left.end < 2 and self.cursor.text[left.end] != " "

    def order(self, found: list[Piece], first: int, neighbours: Neighbours) -> None:
        """Nothing is written before what stands above it."""
        for at in range(first, len(found)):
            piece = found[at]
            if piece.grid is self.grid and piece.index >= neighbours.start and piece.drift == 0:
                for upper in neighbours.above(piece):
                    is_late = upper.start > piece.start and upper.drift == 0
                    # A header over several columns may be joined to the name of any of them.
                    if is_late and (upper.line != piece.line or upper.column == piece.column):
                        cause = f'is written before "{upper.text[:40]}", which stands above it'
                        self.faults.append(Fault(piece, cause, True))
                        break

    def rows(self, rows: list[_Row]) -> None:
        """A row stays one row, in its turn. Only a header's rows and a wrapped label may join."""
        has_amounts = any(row.has_amount for row in rows)
        in_body = False
        above = rows[0]
        for row in rows:
            in_body = in_body or row.has_amount or not has_amounts
            if not in_body or self.kinds[row.bottom] == HEADER_ROW:
                above = row
                continue
            if row.top != row.bottom and self.table_of[row.bottom] >= 0:
                self._split_row(row, has_amounts and not row.has_amount)
            if row is not above and row.top <= above.bottom and self.table_of[row.top] >= 0:
                is_header = has_amounts and not row.has_amount and not above.has_amount
                is_label = min(row.cells, above.cells) == 1 and row.top == above.bottom
                if not is_header and not is_label:
                    cause = "is not in a row of its own, below the row above"
                    self.faults.extend([Fault(piece, cause) for piece in row.pieces])
            above = row

    def _split_row(self, row: _Row, may_be_header: bool) -> None:
        """Cells with several lines may become a row for each line, and lines in step stay so."""
        heights: dict[int, int] = {}
        for piece in row.pieces:
            heights[piece.left] = piece.stack
        lines: dict[int, int] = {}
        tallest = max(heights.values())
        if may_be_header and tallest == 1 and row.bottom - row.top == 1 and self._sinks(row):
            return
        is_stacked = sum([height > 1 for height in heights.values()]) > 1
        for piece in row.pieces:
            height = heights[piece.left]
            if is_stacked and height < tallest:
                continue
            if lines.setdefault(height << 20 | piece.stack, piece.line) != piece.line:
                self._misplaced(piece, "left its row")
        stacked = [piece.line for piece in row.pieces if heights[piece.left] == tallest]
        for piece in row.pieces:
            if not min(stacked) <= piece.line <= max(stacked) and not is_stacked:
                self._misplaced(piece, "left its row")

    def _sinks(self, row: _Row) -> bool:
        """Whether a row reads as a header's, of which some cells were joined to those below."""
        return not any(_is_value(piece) for piece in row.pieces)

    def tables(self, rows: list[_Row], found: list[Piece], first: int) -> None:
        """A table of data stays one table, unless a new header starts another."""
        for at in range(1, len(rows)):
            upper, lower = rows[at - 1].bottom, rows[at].top
            is_parted = self.table_of[upper] < self.table_of[lower] and rows[at].cells > 1
            if is_parted and self.kinds[upper] == HEADER_ROW == self._last_kind(upper):
                cause = "is parted from its header"
                self.faults.extend([Fault(piece, cause) for piece in rows[at].pieces])
        wide = [row for row in rows if row.cells > 1 and not _is_marked_text(row)]
        table = -1
        has_body = False
        for at, row in enumerate(wide):
            here = self.table_of[row.bottom]
            if here < 0:
                if self._needs_a_table(row, wide):
                    self.faults.extend([Fault(piece, "is in no table") for piece in row.pieces])
            elif table >= 0 and here != table:
                is_headed = has_body and self._heads(rows, row, here)
                # A form may be drawn as one table, with its prose and its numbered parts.
                is_apart = row.top > wide[at - 1].bottom + 1 or _PART.match(row.pieces[0].text)
                if has_body and is_apart and not any(each.has_amount for each in wide[at:]):
                    is_headed = True
                if not is_headed and not self._is_framed(wide[at - 1], row):
                    cause = "is parted from the top of its table"
                    parted = [each for each in wide[at:] if self.table_of[each.bottom] == here]
                    self.faults.extend([Fault(p, cause) for each in parted for p in each.pieces])
            if here >= 0:
                has_body = (has_body and here == table) or self.kinds[row.bottom] == BODY_ROW
                table = here
        if first and len(wide) > 1 and found[first].index <= wide[0].pieces[0].index:
            before, piece = found[first - 1], wide[0].pieces[0]
            is_joined = self.table_of[piece.line] == self.table_of[before.line] >= 0
            other = before.grid
            if (
                is_joined
                and before.page == piece.page
                and other is not None
                and not self.grid.nested
            ):
                is_framed = other.nested
                if not is_framed and other.pieces[0].row < other.pieces[-1].row:
                    self._misplaced(piece, "starts a table, but is written under another's headers")

    def _last_kind(self, line: int) -> int:
        """What the last row of a line's table is."""
        while self.table_of[line + 1] == self.table_of[line]:
            line += 1
        return self.kinds[line]

    def _needs_a_table(self, row: _Row, wide: list[_Row]) -> bool:
        if self.grid.pieces[-1].index - self.grid.pieces[0].index >= len(self.grid.pieces):
            return False  # it is a frame around other tables
        is_caption = not row.has_amount and _CAPTION.search(row.pieces[-1].text) is not None
        if row.pieces[0].drift > 0 or (is_caption and row is not wide[-1]):
            return False
        return len(wide) > 2 or (len(wide) > 1 and any(each.has_amount for each in wide))

    def _heads(self, rows: list[_Row], first_wide: _Row, table: int) -> bool:
        """Whether a written table starts with a row of the source that may be a header."""
        for row in rows:
            if self.table_of[row.bottom] == table:
                beyond = row.pieces[-1].right > first_wide.pieces[0].right
                if beyond and not row.has_amount and self.kinds[row.bottom] == HEADER_ROW:
                    return True
                if row is first_wide:
                    return self.kinds[row.bottom] == HEADER_ROW and not row.has_amount
        return False

    def _is_framed(self, above: _Row, row: _Row) -> bool:
        """Whether another table or a page's edge stands between two rows."""
        upper, lower = above.pieces[-1], row.pieces[0]
        pieces = self.grid.pieces
        return upper.page != lower.page or pieces[-1].index - pieces[0].index >= len(pieces)

    def columns(self, rows: list[_Row]) -> None:
        """Cells over the same columns share a written column, under the same headers."""
        start = 0
        for at in range(1, len(rows) + 1):
            table = self.table_of[rows[start].bottom]
            if at == len(rows) or self.table_of[rows[at].bottom] != table:
                if table >= 0:
                    self._columns_of(rows[start:at], table)
                start = at

    def _columns_of(self, rows: list[_Row], table: int) -> None:
        firsts: dict[int, Piece] = {}
        spanning: list[Piece] = []
        filled: list[Piece] = []
        is_steady = True
        for row in rows:
            for piece in row.pieces:
                if self._has_a_column(piece, table):
                    first = firsts.setdefault(piece.left << 16 | piece.right, piece)
                    is_steady = is_steady and first.column == piece.column
                    if piece.last_column > piece.column and _is_value(piece):
                        filled.append(piece)
                    if first is not piece and not row.has_amount and piece.right - piece.left > 1:
                        spanning.append(piece)
        if not is_steady:
            self._blame_strays(rows, firsts, table)
        if len(firsts) > _MOST_PLACES:
            return
        places = list(firsts.values())
        for piece in filled:
            last = piece.last_column
            there = [p for p in places if p.column == last and p.kind != TEXT]
            if there and not any(_overlap(piece, other) for other in there):
                self._misplaced(piece, "is written in a column that is not its own")
        for piece in self.grid.pieces:
            twin = piece.twin
            if twin is not None and self.table_of[twin.line] == table:
                piece.line, piece.column, piece.last_column = (
                    twin.line,
                    twin.column,
                    twin.last_column,
                )
                spanning.append(piece)
            elif piece.start >= 0 and not piece.optional:
                break
        wrong: dict[int, str] = {}
        for upper in places + spanning[:_MOST_PLACES]:
            if upper.left > self.grid.first_column:
                self._check_cover(upper, places, wrong)
            for lower in places:
                if upper.right <= lower.left and upper.column > lower.column:
                    wrong.setdefault(lower.left << 16 | lower.right, "left its column")
        for row in rows if wrong else []:
            for piece in row.pieces:
                cause = wrong.get(piece.left << 16 | piece.right)
                if cause is not None and piece.kind < OPENING_SIGN:
                    self._misplaced(piece, cause)

    def _has_a_column(self, piece: Piece, table: int) -> bool:
        """A sign has the column of its value."""
        if piece.kind >= OPENING_SIGN or self.table_of[piece.line] != table:
            return False
        return not self.folded or piece.index not in self.folded

    def _check_cover(self, upper: Piece, places: list[Piece], wrong: dict[int, str]) -> None:
        """A cell is written over all that it covers in the source, and over no other's figures."""
        last = -1
        for lower in places:
            if upper.left <= lower.left and lower.right <= upper.right:
                if lower.column == upper.column:
                    continue
                last = self.cursor.last_column_of(upper) if last < 0 else last
                if not upper.column <= lower.column <= last:
                    cause = f'is not under "{upper.text[:40]}"'
                    wrong.setdefault(lower.left << 16 | lower.right, cause)
        if upper.kind != TEXT:
            return
        last = self.cursor.last_column_of(upper) if last < 0 else last
        own = {p.column for p in places if p is not upper and _overlap(p, upper) and _is_value(p)}
        for lower in places if own else []:
            if (
                _is_value(lower)
                and upper.column <= lower.column <= last
                and lower.column not in own
            ):
                cause = f'is written under "{upper.text[:40]}"'
                wrong.setdefault(lower.left << 16 | lower.right, cause)

    def _blame_strays(self, rows: list[_Row], firsts: dict[int, Piece], table: int) -> None:
        """The column that most cells of a place have is taken to be the right one."""
        alike: dict[int, dict[int, list[Piece]]] = {}
        for row in rows:
            for piece in row.pieces:
                if self._has_a_column(piece, table):
                    columns = alike.setdefault(piece.left << 16 | piece.right, {})
                    columns.setdefault(piece.column, []).append(piece)
        for place, columns in alike.items():
            most = max(columns.values(), key=len)
            firsts[place] = most[0]
            for pieces in columns.values():
                if pieces is not most:
                    self.faults.extend([Fault(piece, "left its column") for piece in pieces])

    def spans(self, rows: list[_Row]) -> None:
        """A cell goes on in the rows that it spans, and in no others."""
        continued = self.cursor.continued
        first = bisect_left(continued, (rows[0].top, 0))
        owed: dict[tuple[int, int], Piece] = {}
        for at, row in enumerate(rows):
            for piece in row.pieces:
                if piece.bottom - piece.row > 1 and self.kinds[piece.line] == BODY_ROW:
                    for below in range(at + 1, len(rows)):
                        line = rows[below].top
                        if rows[below].number >= piece.bottom:
                            break
                        if line > row.bottom and self.table_of[line] == self.table_of[piece.line]:
                            owed[line, piece.column] = piece
        if not owed and first == len(continued):
            return
        written = set(continued[first:])
        by_line = {row.top: row for row in rows if row.top == row.bottom}
        for cell in sorted(written ^ set(owed)):
            spanned = by_line.get(cell[0])
            if spanned is not None and cell in owed:
                cause = f'is no longer in a row with "{owed[cell].text[:40]}"'
                self.faults.extend([Fault(piece, cause) for piece in spanned.pieces])
            elif spanned is not None and self._has_text_above(cell[0], cell[1]):
                is_wide = any(each.last_column >= cell[1] > each.column for each in owed.values())
                if not is_wide:
                    self._misplaced(
                        spanned.pieces[0], "is given the cell above, which is not its own"
                    )

    def _has_text_above(self, line: int, column: int) -> bool:
        cells = self.cursor.cells(line - 1)
        return (
            column < len(cells)
            and cells[column].strip().isprintable()
            and bool(cells[column].strip())
        )


def _overlap(one: Piece, other: Piece) -> bool:
    return one.left < other.right and other.left < one.right


def _is_marked_text(row: _Row) -> bool:
    """Whether the row is markers, such as `(a)` or `Item 1.`, and then words."""
    last = row.pieces[-1]
    if last.kind != TEXT and last.stack == 1:
        return False
    for piece in row.pieces:
        if piece.left == last.left:
            return row.cells <= 4
        text = piece.text
        if len(text) > _LONGEST_MARKER or not _MARKER.fullmatch(text.replace("\u200b", "")):
            return False
    return True


_MARKER: Final = re.compile(
    r"(?i:item|note|section|article|part|proposal(?: no\.)?|re)?"
    r"(?:[\W_]*+(?:\d++[A-Za-z]?|[A-Za-z]{1,2}|[ivxlcIVXLC]{1,6})(?![A-Za-z]))*+[\W_]*+"
)

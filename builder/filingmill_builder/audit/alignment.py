"""The source's pieces and the written text, walked side by side in one pass.

Nearly every piece stands just where the last one ended, which costs one comparison of strings.
"""

from typing import Final

from filingmill_builder.audit.cursor import Bookmark, Cursor
from filingmill_builder.audit.matching import end_of_drawing, is_typed_marker, match
from filingmill_builder.audit.neighbours import Guide, Neighbours, repeated_header
from filingmill_builder.audit.placement import faults_in
from filingmill_builder.audit.recovery import SURE_RUN, end_of_run, find_the_place
from filingmill_builder.audit.witness import (
    OPENING_SIGN,
    TEXT,
    Fault,
    Grid,
    Piece,
    Witness,
)
from filingmill_builder.readback.plain import LIST_MARK, PROSE, Plain

_LONGEST_OPTIONAL_RUN: Final = 60
_ATTEMPTS: Final = 3
_FLOATS_AHEAD: Final = 40
_FLOATS_KEPT: Final = 400


class Alignment:
    """Finds each piece of a witness in a text. What is left over on either side is a fault."""

    def __init__(self, witness: Witness, plain: Plain) -> None:
        self.pieces = witness.pieces
        self.cursor = Cursor(plain)
        self.faults: list[Fault] = []
        self._floats: list[Piece] = []
        self._neighbours: Neighbours | None = None
        self._spanning: dict[int, Piece] = {}
        self._guide = self._no_guide = Guide([], self.cursor)
        self._is_last_try = False
        self._run()

    def _run(self) -> None:
        pieces, cursor = self.pieces, self.cursor
        index = 0
        while index < len(pieces):
            piece = pieces[index]
            grid = piece.grid
            if piece.start >= 0:
                index += 1
            elif grid is not None:
                index = self._align_grid(index, grid)
            elif self._take_in_order(piece) or self._may_wait(piece):
                index += 1
            elif not self._take_other(index):
                index = find_the_place(pieces, cursor, index, len(pieces))
        cursor.skip_space()
        while cursor.at < cursor.limit and self._take_other(len(pieces)):
            cursor.skip_space()
        cursor.pass_over(cursor.limit, len(pieces))

    def _take_in_order(self, piece: Piece) -> bool:
        cursor = self.cursor
        cursor.skip_space()
        end = match(piece.text, cursor.text, cursor.at)
        if end < 0 or ((piece.optional or piece.drift > 0) and not self._fits_best(piece, end)):
            return False
        self.cursor.take(piece, end)
        return True

    def _may_wait(self, piece: Piece) -> bool:
        """Whether a piece that is not here may be absent, or may come later."""
        found = self.cursor.found
        at = len(found) - 1
        # Of equal lines in a row, one that may be absent was taken in place of this one.
        while not piece.optional and at >= 0 and found[at].text == piece.text:
            if found[at].optional:
                piece.optional, piece.left_out_as = True, found[at].left_out_as
                found[at].optional = False
            at -= 1
        if piece.drift > 0:
            self._floats.append(piece)
            return True
        return piece.optional

    def _fits_best(self, piece: Piece, end: int) -> bool:
        """A page's number `5` may be gone, and the text go on with `5 vans`."""
        following = self._next_required(piece.index + 1)
        at = self.cursor.at
        without = end_of_run(self.pieces, self.cursor, following, at, SURE_RUN + end - at)
        if without == at and self.cursor.ends_cell(end):
            return True
        taken = end_of_run(self.pieces, self.cursor, piece.index + 1, end, SURE_RUN)
        is_longer = taken > without or (taken == without and not piece.optional)
        return is_longer and (taken > end or self.cursor.ends_cell(end))

    def _next_required(self, index: int) -> int:
        stop = min(index + _LONGEST_OPTIONAL_RUN, len(self.pieces))
        while index < stop and (self.pieces[index].optional or self.pieces[index].drift > 0):
            index += 1
        return index

    def _take_other(self, index: int) -> bool:
        """Take what may stand here though it is not due: a floating piece, or drawing."""
        cursor = self.cursor
        text, at = cursor.text, cursor.at
        if at >= cursor.limit:
            return False
        self._floats = [piece for piece in self._floats[-_FLOATS_KEPT:] if piece.start < 0]
        for piece in self._floats + self.pieces[index : index + _FLOATS_AHEAD]:
            is_near = abs(piece.index - index) <= piece.drift or not piece.optional
            if piece.drift > 0 and piece.start < 0 and is_near:
                end = match(piece.text, text, at)
                if end > at and (cursor.ends_cell(end) or not piece.optional):
                    self.cursor.take(piece, end)
                    return True
        end = end_of_drawing(text, at)
        # A table inside a cell has pipes between its own cells.
        if (text[at] == "|" and cursor.in_table()) or (
            text[at] == LIST_MARK and not (cursor.in_table() and cursor.ends_cell(at + 1))
        ):
            end = at + 1
        if cursor.plain.kinds[cursor.line] != PROSE and is_typed_marker(text, at):
            end = at + 1
        cursor.at = end
        return end > at

    def _align_grid(self, start: int, grid: Grid) -> int:
        """Equal cells can be paired in several ways. One that breaks no rule is proof enough.

        Each attempt is guided by the columns that the last one found.
        """
        pieces, cursor = self.pieces, self.cursor
        stop = start + 1
        while stop < len(pieces) and pieces[stop].grid is grid:
            stop += 1
        cursor.skip_space()
        before = Bookmark(cursor)
        self._neighbours = None
        twins = repeated_header(pieces, start, stop, cursor)
        ways = 2 * _ATTEMPTS if twins else _ATTEMPTS
        best, best_guide, least = 0, self._no_guide, 1 << 60
        for attempt in range(ways + 1):
            way = attempt if attempt < ways else best
            if attempt == ways:
                self._guide = best_guide
            elif way % _ATTEMPTS == 0:
                self._guide = self._no_guide
            else:
                self._guide = Guide(cursor.found[before.found :], cursor)
            if attempt:
                before.restore()
                for index in range(start, stop):
                    pieces[index].twin = None
            for piece, twin in twins:
                piece.twin = twin if way < _ATTEMPTS else None
            self._is_last_try = way % _ATTEMPTS == _ATTEMPTS - 1
            faults = self._attempt(start, stop, grid)
            count = len(faults) + len(cursor.additions) - before.additions
            # Out of order, what was found may include a page's number from outside the grid.
            if self._has_left_order() or len(cursor.found) - before.found < stop - start:
                count += sum([_is_owed(pieces[index]) for index in range(start, stop)])
            if count < least:
                best, best_guide, least = way, self._guide, count
            if count == 0 or attempt == ways:
                self.faults.extend(faults)
                break
        for index in range(start, stop):
            if pieces[index].drift > 0 and pieces[index].start < 0:
                self._floats.append(pieces[index])
        return stop

    def _has_left_order(self) -> bool:
        return self._neighbours is not None

    def _attempt(self, start: int, stop: int, grid: Grid) -> list[Fault]:
        first = len(self.cursor.found)
        self._walk_grid(start, stop, grid)
        if self._neighbours is not None:
            self._neighbours.pair_echoes(self.cursor)
        return faults_in(grid, self.cursor.found, first, self.cursor, self._neighbours)

    def _walk_grid(self, start: int, stop: int, grid: Grid) -> None:
        pieces, cursor = self.pieces, self.cursor
        if self._spanning:
            self._spanning = {}
        index = owed = start
        last: Piece | None = None
        while True:
            while index < stop and (pieces[index].start >= 0 or pieces[index].twin is not None):
                index += 1
            cursor.skip_space()
            due = pieces[index] if index < stop else None
            if cursor.opens and self._spanning and self._take_copy_from_above(last, due):
                continue
            if due is not None and not self._is_doubtful(due, last):
                if self._take_in_order(due):
                    last = self._note(due)
                    continue
                if due.optional:
                    index += 1
                    continue
            is_copied = last is not None and self._guide.distance(last, cursor) == 0
            is_copied = is_copied and not (self._is_last_try and cursor.in_header())
            if last is not None and is_copied and self._take_copy_from_left(last):
                continue
            while owed < stop and not _is_owed(pieces[owed]):
                owed += 1
            if owed == stop and due is None and not (last is not None and last.line == cursor.line):
                return
            neighbours = self._neighbours or Neighbours(pieces, start, stop, grid)
            self._neighbours = neighbours
            chosen = neighbours.choose(cursor, last, self._guide)
            if chosen is not None and (owed < stop or self._may_follow(chosen)):
                self._take_chosen(chosen)
                last = self._note(chosen)
                index = max(chosen.index + 1, owed)
            elif last is not None and self._take_label_again(last, owed):
                continue
            elif owed == stop:
                return
            elif not self._take_other(stop) and not self._pass_cell(neighbours, last):
                index = find_the_place(pieces, cursor, max(min(index, stop - 1), owed), stop)
                if index == stop or not self._take_in_order(pieces[index]):
                    return
                last = self._note(pieces[index])

    def _is_doubtful(self, due: Piece, last: Piece | None) -> bool:
        """Whether another piece with the same text is as likely to stand here as the next one."""
        if due.optional:
            return False
        if self._neighbours is not None and not self._neighbours.is_due(due, self.cursor):
            return True
        cursor = self.cursor
        if not cursor.in_table():
            return False
        if self._guide is not self._no_guide:
            is_astray = self._guide.distance(due, cursor) > 0
            if is_astray or cursor.in_header():
                return True
        elif cursor.opens and last is not None and self._is_likely_a_copy(last, due):
            return True
        if cursor.opens or last is None:
            return due.stack > 1
        return due.stack == 1 and due.kind < OPENING_SIGN and last.kind < OPENING_SIGN

    def _is_likely_a_copy(self, last: Piece, due: Piece) -> bool:
        """`5|5|5|5` for two cells with spans: each is taken to fill as many columns."""
        cursor = self.cursor
        if not cursor.fills_spans or last.line != cursor.line:
            return False
        if not cursor.repeats(cursor.line, cursor.column - 1):
            return False
        cells = cursor.cells(cursor.line)
        end = cursor.column + 1
        while end < len(cells) and cells[end] == cells[cursor.column]:
            end += 1
        equal, row = 1, due.row if cursor.in_header() else last.row
        for index in range(due.index, min(due.index + 4 * (end - cursor.column), len(self.pieces))):
            piece = self.pieces[index]
            if piece.row != row or (piece.text not in cells[cursor.column]):
                break
            equal += piece.text == due.text
        return (end - last.column) // equal > cursor.column - last.column

    def _may_follow(self, piece: Piece) -> bool:
        """Once all that is owed has been found, what else is taken must not be the next text's."""
        end = match(piece.text, self.cursor.text, self.cursor.at)
        return piece.start >= 0 or self._fits_best(piece, end)

    def _take_chosen(self, piece: Piece) -> None:
        cursor = self.cursor
        end = match(piece.text, cursor.text, cursor.at)
        if piece.start >= 0:
            piece.last_column = cursor.column
            cursor.move_to(end)
            return
        cursor.take(piece, end)

    def _note(self, piece: Piece) -> Piece:
        if piece.bottom - piece.row > 1:
            self._spanning[piece.column] = piece
        return piece

    def _take_copy_from_above(self, last: Piece | None, due: Piece | None) -> bool:
        """GFM writes a cell again in each row that it spans."""
        cursor = self.cursor
        owner = self._spanning.get(cursor.column)
        beside = last if last is not None and last.line == cursor.line else due
        if owner is None or beside is None or not owner.row < beside.row < owner.bottom:
            return False
        if owner.line == cursor.line or not cursor.repeats(cursor.line - 1, cursor.column):
            return False
        cursor.continued.append((cursor.line, cursor.column))
        cursor.move_to(cursor.end_of_cell())
        return True

    def _take_label_again(self, last: Piece, owed: int) -> bool:
        """GFM writes a label again in each row that the stacked lines beside it have become."""
        cursor = self.cursor
        if not cursor.opens or not cursor.repeats(cursor.line - 1, cursor.column):
            return False
        following = self.pieces[min(owed, len(self.pieces) - 1)]
        goes_on = following.start < 0 and following.grid is last.grid and following.row == last.row
        if last.line != cursor.line and not goes_on:
            return False
        for at in range(len(cursor.found) - 1, -1, -1):
            piece = cursor.found[at]
            if piece.grid is not last.grid or piece.row != last.row:
                break
            if piece.column == cursor.column and piece.kind == TEXT and piece.line < cursor.line:
                cursor.continued.append((cursor.line, cursor.column))
                cursor.move_to(cursor.end_of_cell())
                return True
        return False

    def _take_copy_from_left(self, last: Piece) -> bool:
        """GFM writes a cell again in each column that it spans."""
        cursor = self.cursor
        is_next = last.line == cursor.line and last.last_column == cursor.column - 1
        if not cursor.opens or not is_next or not cursor.in_table():
            return False
        if not cursor.repeats(cursor.line, cursor.column - 1):
            return False
        copied: list[Piece] = []
        for at in range(len(cursor.found) - 1, -1, -1):
            piece = cursor.found[at]
            if piece.line != cursor.line:
                break
            if piece.last_column == cursor.column - 1:
                copied.append(piece)
        if all(piece.right - piece.left == 1 for piece in copied if piece.grid is last.grid):
            return False
        if cursor.in_header() and any(x.right - x.left == 1 and x.kind == TEXT for x in copied):
            return False
        for piece in copied:
            piece.last_column = cursor.column
            if piece.bottom - piece.row > 1:
                self._spanning[cursor.column] = piece
        cursor.move_to(cursor.end_of_cell())
        return True

    def _pass_cell(self, neighbours: Neighbours, last: Piece | None) -> bool:
        """Leave behind a written cell that is not the source's, if the next one is."""
        cursor = self.cursor
        if not cursor.in_table():
            return False
        before = Bookmark(cursor)
        cursor.pass_over(cursor.end_of_cell(), neighbours.start if last is None else last.index + 1)
        cursor.skip_space()
        if cursor.in_table() and neighbours.choose(cursor, last, self._guide) is not None:
            return True
        before.restore()
        return False


def _is_owed(piece: Piece) -> bool:
    return piece.start < 0 and piece.twin is None and not piece.optional and piece.drift == 0

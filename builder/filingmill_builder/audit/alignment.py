"""The source's pieces and the written text, walked side by side in one pass.

Nearly every piece stands just where the last one ended, which costs one comparison of strings.
"""

from typing import Final

from filingmill_builder.audit.cursor import Cursor
from filingmill_builder.audit.matching import end_of_drawing, is_space, match
from filingmill_builder.audit.neighbours import Neighbours
from filingmill_builder.audit.placement import faults_in
from filingmill_builder.audit.witness import AMOUNT, OPENING_SIGN, Fault, Grid, Piece, Witness
from filingmill_builder.readback.plain import BODY_ROW, LIST_MARK, Plain

_HEADER_PIECES: Final = 400
_LONGEST_OPTIONAL_RUN: Final = 60
_FLOATS_AHEAD: Final = 40
_FLOATS_KEPT: Final = 400
# To find the place again after a fault: so many characters in a row, from one of so many pieces.
_SURE_RUN: Final = 24
_PROBES: Final = 24


class Addition:
    """Written text that is not the source's, at the point where piece `index` was due."""

    def __init__(self, start: int, end: int, index: int) -> None:
        self.start = start
        self.end = end
        self.index = index


class Alignment:
    """Finds each piece of a witness in a text. What is left over on either side is a fault."""

    def __init__(self, witness: Witness, plain: Plain) -> None:
        self.pieces = witness.pieces
        self.cursor = Cursor(plain)
        self.found: list[Piece] = []
        self.additions: list[Addition] = []
        self.faults: list[Fault] = []
        self._floats: list[Piece] = []
        self._neighbours: Neighbours | None = None
        self._spanning: dict[int, Piece] = {}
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
                index = self._find_the_place(index, len(pieces))
        cursor.skip_space()
        while cursor.at < cursor.limit and self._take_other(len(pieces)):
            cursor.skip_space()
        self._add(cursor.limit, len(pieces))

    def _take_in_order(self, piece: Piece) -> bool:
        cursor = self.cursor
        cursor.skip_space()
        end = match(piece.text, cursor.text, cursor.at)
        if end < 0 or ((piece.optional or piece.drift > 0) and not self._fits_best(piece, end)):
            return False
        self._take(piece, end)
        return True

    def _take(self, piece: Piece, end: int) -> None:
        cursor = self.cursor
        piece.start = cursor.at
        piece.end = end
        piece.line = cursor.line
        piece.column = piece.last_column = cursor.column
        self.found.append(piece)
        if cursor.text.startswith(piece.text, cursor.at):
            cursor.at = end
            cursor.opens = False
        else:
            cursor.move_to(end)

    def _may_wait(self, piece: Piece) -> bool:
        """Whether a piece that is not here may be absent, or may come later."""
        if piece.drift > 0:
            self._floats.append(piece)
            return True
        return piece.optional

    def _fits_best(self, piece: Piece, end: int) -> bool:
        """A page's number `5` may be gone, and the text go on with `5 vans`."""
        following = self._next_required(piece.index + 1)
        at = self.cursor.at
        without = self._end_of_run(following, at, _SURE_RUN + end - at)
        if without == at and self.cursor.ends_cell(end):
            return True
        taken = self._end_of_run(piece.index + 1, end, _SURE_RUN)
        return taken > without and (taken > end or self.cursor.ends_cell(end))

    def _next_required(self, index: int) -> int:
        stop = min(index + _LONGEST_OPTIONAL_RUN, len(self.pieces))
        while index < stop and (self.pieces[index].optional or self.pieces[index].drift > 0):
            index += 1
        return index

    def _end_of_run(self, index: int, start: int, enough: int) -> int:
        """How far the text from `start` follows the pieces from `index`, up to `enough`."""
        text, limit = self.cursor.text, self.cursor.limit
        end = start
        for at in range(index, min(index + _LONGEST_OPTIONAL_RUN, len(self.pieces))):
            piece = self.pieces[at]
            place = end
            while place < limit and is_space(ord(text[place])):
                place += 1
            further = match(piece.text, text, place) if piece.start < 0 else -1
            if further >= 0:
                end = further
                if end - start >= enough:
                    break
            elif not piece.optional and piece.drift == 0 and piece.start < 0:
                break
        return end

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
                    self._take(piece, end)
                    return True
        end = end_of_drawing(text, at)
        # A table inside a cell has pipes between its own cells.
        if (text[at] == "|" and cursor.in_table()) or (
            text[at] == LIST_MARK and not (cursor.in_table() and cursor.ends_cell(at + 1))
        ):
            end = at + 1
        cursor.at = end
        return end > at

    def _add(self, end: int, index: int) -> None:
        cursor = self.cursor
        if end > cursor.at:
            self.additions.append(Addition(cursor.at, end, index))
            cursor.move_to(end)

    def _find_the_place(self, index: int, stop: int) -> int:
        """After a fault, go on at the nearest piece that starts a run of sure text.

        Both sides are searched ever further, so the cost is in step with the size of the fault. If
        that piece is past `stop`, the cursor stays.
        """
        pieces, cursor = self.pieces, self.cursor
        best, best_at, least = len(pieces), cursor.limit, 1 << 60
        count, reach = _PROBES, 2048
        while cursor.at < cursor.limit:
            skipped = 0
            probe, step = index, max(count // _PROBES, 1)
            for at in range(index, min(index + count, len(pieces))):
                if skipped >= least:
                    break
                if at == probe or at < index + _PROBES:
                    probe = at + step
                    start = self._sure_start(pieces[at], cursor.at + min(reach, least - skipped))
                    if start >= 0 and (at > index or start > cursor.at):
                        best, best_at, least = at, start, skipped + start - cursor.at
                skipped += len(pieces[at].text)
            has_seen_all = index + count >= len(pieces) and cursor.at + reach >= cursor.limit
            if least <= reach or has_seen_all:
                break
            count, reach = 4 * count, 4 * reach
        while best > index and (start := self._start_before(pieces[best - 1], best_at)) >= 0:
            best, best_at = best - 1, start
        if best == index and best_at == cursor.at:
            return index + 1
        if best <= stop:
            self._add(best_at, index)
        return min(best, stop)

    def _sure_start(self, piece: Piece, stop: int) -> int:
        text = self.cursor.text
        opening = piece.text[:_SURE_RUN]
        start = -1 if piece.start >= 0 else text.find(opening, self.cursor.at, stop + len(opening))
        for _ in range(_PROBES):
            if start < 0:
                break
            end = self._end_of_run(piece.index, start, _SURE_RUN)
            is_whole = end > start and (start == 0 or not text[start - 1].isalnum())
            if is_whole and (end - start >= _SURE_RUN or end >= self.cursor.limit - 2):
                return start
            start = text.find(opening, start + 1, stop + len(opening))
        return -1

    def _start_before(self, piece: Piece, end: int) -> int:
        """Where a piece starts if it stands just before `end`, or -1."""
        text = self.cursor.text
        while end > self.cursor.at and is_space(ord(text[end - 1])):
            end -= 1
        start = end - len(piece.text)
        if start < self.cursor.at or piece.start >= 0 or not text.startswith(piece.text, start):
            return -1
        return start if start == 0 or not text[start - 1].isalnum() else -1

    def _align_grid(self, start: int, grid: Grid) -> int:
        """Equal cells can be paired in several ways. One that breaks no rule is proof enough."""
        pieces, cursor = self.pieces, self.cursor
        stop = start + 1
        while stop < len(pieces) and pieces[stop].grid is grid:
            stop += 1
        cursor.skip_space()
        before = _State(self)
        self._neighbours = None
        twins = self._repeated_header(start, stop)
        ways = 4 if twins else 2
        best, least = 0, 1 << 60
        for attempt in range(ways + 1):
            way = attempt if attempt < ways else best
            if attempt:
                before.restore(self, start, stop)
            for piece, twin in twins:
                piece.twin = twin if way < 2 else None
            self._walk_grid(start, stop, grid, way % 2 == 1)
            faults = faults_in(grid, self.found, before.found, cursor, self._neighbours)
            count = len(faults) + len(self.additions) - before.additions
            if len(self.found) - before.found < stop - start:
                count += sum([_is_owed(pieces[index]) for index in range(start, stop)])
            if count < least:
                best, least = way, count
            if count == 0 or attempt == ways:
                self.faults.extend(faults)
                break
        for index in range(start, stop):
            if pieces[index].drift > 0 and pieces[index].start < 0:
                self._floats.append(pieces[index])
        return stop

    def _walk_grid(self, start: int, stop: int, grid: Grid, by_column: bool) -> None:
        pieces, cursor = self.pieces, self.cursor
        if self._spanning:
            self._spanning = {}
        index = owed = start
        last: Piece | None = None
        floor = 0
        while True:
            while index < stop and (pieces[index].start >= 0 or pieces[index].twin is not None):
                index += 1
            cursor.skip_space()
            due = pieces[index] if index < stop else None
            is_same_line = last is not None and last.line == cursor.line
            if cursor.opens and self._spanning and self._take_copy_from_above(last, due):
                continue
            if due is not None and not self._is_doubtful(due, last, by_column):
                if self._take_in_order(due):
                    floor = (
                        min(floor, due.right)
                        if last is not None and _share(last, due)
                        else due.right
                    )
                    last = self._note_span(due)
                    continue
                if due.optional:
                    index += 1
                    continue
            if is_same_line and last is not None and self._take_copy_from_left(last):
                continue
            while owed < stop and not _is_owed(pieces[owed]):
                owed += 1
            if owed == stop and due is None:
                return
            neighbours = self._neighbours = self._neighbours or Neighbours(
                pieces, start, stop, grid
            )
            chosen = neighbours.choose(cursor, last, floor if is_same_line else 0, by_column)
            if chosen is not None and (owed < stop or self._may_follow(chosen)):
                floor = chosen.right if cursor.opens else min(floor, chosen.right)
                self._take_chosen(chosen, neighbours)
                last = self._note_span(chosen)
                index = max(chosen.index + 1, owed)
            elif owed == stop:
                return
            elif not self._take_other(stop) and not self._pass_cell(neighbours, last):
                at = cursor.at
                index = self._find_the_place(max(min(index, stop - 1), owed), stop)
                if index == stop or cursor.at == at:
                    if index == stop or not self._take_in_order(pieces[index]):
                        return
                    last = self._note_span(pieces[index])

    def _is_doubtful(self, due: Piece, last: Piece | None, by_column: bool) -> bool:
        """Whether another piece with the same text is as likely to stand here as the next one."""
        if due.optional:
            return False
        if self._neighbours is not None and not self._neighbours.is_due(due):
            return True
        cursor = self.cursor
        if not cursor.in_table():
            return False
        if by_column:
            return cursor.in_header() or due.stack > 1 or (last is not None and last.stack > 1)
        if cursor.opens or last is None:
            return due.stack > 1
        return due.stack == 1 and due.kind < OPENING_SIGN and last.kind < OPENING_SIGN

    def _may_follow(self, piece: Piece) -> bool:
        """Once all that is owed has been found, what else is taken must not be the next text's."""
        end = match(piece.text, self.cursor.text, self.cursor.at)
        return piece.start >= 0 or self._fits_best(piece, end)

    def _take_chosen(self, piece: Piece, neighbours: Neighbours) -> None:
        cursor = self.cursor
        end = match(piece.text, cursor.text, cursor.at)
        if piece.start >= 0:
            piece.last_column = cursor.column
            cursor.move_to(end)
            return
        in_header = cursor.in_header()
        self._take(piece, end)
        # GFM's one header row says once what two rows both say.
        if in_header and (cursor.ends_cell(end) or match(piece.text, cursor.text, end + 1) < 0):
            for lower in neighbours.below(piece):
                if lower.text == piece.text and cursor.plain.kinds[cursor.line + 1] == BODY_ROW:
                    lower.twin = piece if piece.kind != AMOUNT else None

    def _note_span(self, piece: Piece) -> Piece:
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

    def _take_copy_from_left(self, last: Piece) -> bool:
        """GFM writes a cell again in each column that it spans."""
        cursor = self.cursor
        if not cursor.opens or last.last_column != cursor.column - 1 or not cursor.in_table():
            return False
        if not cursor.repeats(cursor.line, cursor.column - 1):
            return False
        copied: list[Piece] = []
        for at in range(len(self.found) - 1, -1, -1):
            piece = self.found[at]
            if piece.line != cursor.line or piece.last_column != last.last_column:
                break
            copied.append(piece)
        if all(piece.right - piece.left == 1 for piece in copied if piece.grid is last.grid):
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
        before = _State(self)
        self._add(cursor.end_of_cell(), neighbours.start if last is None else last.index + 1)
        cursor.skip_space()
        if cursor.in_table() and neighbours.choose(cursor, last, 0, False) is not None:
            return True
        before.restore(self, 0, 0)
        return False

    def _repeated_header(self, start: int, stop: int) -> list[tuple[Piece, Piece]]:
        """The header of a table that runs on from the last page, each cell with its first copy."""
        cursor = self.cursor
        table = cursor.plain.tables[cursor.line]
        if table < 0 or table == cursor.line or not self.found:
            return []
        if self.found[-1].page == self.pieces[start].page:
            return []
        first = _first_on_line(self.found, table)
        heads: dict[str, list[Piece]] = {}
        for piece in self.found[max(first - 8, 0) : first + _HEADER_PIECES]:
            if cursor.plain.kinds[piece.line] != BODY_ROW and piece.grid is not None:
                heads.setdefault(_squeezed(piece.text), []).append(piece)
        twins: list[tuple[Piece, Piece]] = []
        whole_rows = 0
        for index in range(start, min(start + _HEADER_PIECES, stop)):
            piece = self.pieces[index]
            if index > start and piece.row != self.pieces[index - 1].row:
                whole_rows = len(twins)
            copies = heads.get(_squeezed(piece.text))
            if copies:
                twins.append((piece, copies[0]))
                copies.append(copies.pop(0))
            elif not piece.optional:
                return twins[:whole_rows]
        return twins


class _State:
    """Where an alignment stands, to go back to."""

    def __init__(self, alignment: Alignment) -> None:
        cursor = alignment.cursor
        self.at = cursor.at
        self.line = cursor.line
        self.column = cursor.column
        self.opens = cursor.opens
        self.continued = len(cursor.continued)
        self.found = len(alignment.found)
        self.additions = len(alignment.additions)

    def restore(self, alignment: Alignment, start: int, stop: int) -> None:
        cursor = alignment.cursor
        cursor.at = self.at
        cursor.line = self.line
        cursor.column = self.column
        cursor.opens = self.opens
        del cursor.continued[self.continued :]
        del alignment.additions[self.additions :]
        while len(alignment.found) > self.found:
            piece = alignment.found.pop()
            piece.start = piece.line = -1
        for index in range(start, stop):
            alignment.pieces[index].twin = None


def _is_owed(piece: Piece) -> bool:
    return piece.start < 0 and piece.twin is None and not piece.optional and piece.drift == 0


def _share(one: Piece, other: Piece) -> bool:
    return one.line == other.line and one.column == other.column


def _first_on_line(found: list[Piece], line: int) -> int:
    low, high = 0, len(found)
    while low < high:
        middle = (low + high) // 2
        if found[middle].line < line:
            low = middle + 1
        else:
            high = middle
    return low


def _squeezed(text: str) -> str:
    return text.replace(" ", "").replace("\u200b", "")

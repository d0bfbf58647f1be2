"""A place in the written text that only moves on, and knows its line and its cell."""

from bisect import bisect_right
from typing import Final

from filingmill_builder.audit.matching import is_space, is_unseen
from filingmill_builder.audit.witness import Piece
from filingmill_builder.readback.plain import ABOVE, BODY_ROW, HEADER_ROW, LIST_MARK, PROSE, Plain

_PADDING: Final = " " + ABOVE


class Addition:
    """Written text that is not the source's, at the point where piece `index` was due."""

    def __init__(self, start: int, end: int, index: int) -> None:
        self.start = start
        self.end = end
        self.index = index


class Cursor:
    """Stands `at` a character of `text`. It `opens` a cell or a line until it takes text there.

    Behind it lie the pieces `found`, in the order written, and the `additions`. `continued` lists
    the cells of table bodies, by line and column, that go on from the cell above.
    """

    def __init__(self, plain: Plain) -> None:
        plain.add("", PROSE, -1, plain.numbers[-1] if plain.numbers else 0)
        self.plain = plain
        self.text = "\n".join(plain.lines) + "\n"
        self.limit = len(self.text) - 1
        self.fills_spans = "\t\t" not in self.text
        self.at = 0
        self.line = 0
        self.column = 0
        self.opens = True
        self.continued: list[tuple[int, int]] = []
        self.found: list[Piece] = []
        self.additions: list[Addition] = []
        self._cells: dict[int, list[str]] = {}
        self._line_starts: list[int] = []

    def skip_space(self) -> None:
        text, at = self.text, self.at
        while at < self.limit:
            code = ord(text[at])
            if ord(" ") < code < 0xA0:
                break
            if code == ord("\t"):
                self.column += 1
                self.opens = True
            elif code == ord("\n"):
                self.line += 1
                self.column = 0
                self.opens = True
            elif code == ord(ABOVE):
                if self.plain.kinds[self.line] == BODY_ROW:
                    self.continued.append((self.line, self.column))
            elif not is_space(code) and not is_unseen(code):
                break
            at += 1
        self.at = at

    def take(self, piece: Piece, end: int) -> None:
        """Record that `piece` stands from here to `end`."""
        piece.start = self.at
        piece.end = end
        piece.line = self.line
        piece.column = piece.last_column = self.column
        self.found.append(piece)
        if self.text.startswith(piece.text, self.at):
            self.at = end
            self.opens = False
        else:
            self.move_to(end)
            if self.line == piece.line:
                piece.last_column = self.column

    def pass_over(self, end: int, index: int) -> None:
        """Record the text up to `end` as added where the piece at `index` was due."""
        added = self.text[self.at : end].removesuffix(LIST_MARK + " ")
        if added.strip():
            self.additions.append(Addition(self.at, self.at + len(added), index))
        self.move_to(end)

    def move_to(self, end: int) -> None:
        """Go over text that may cross cells and lines."""
        text = self.text
        start = text.rfind("\n", self.at, end) + 1
        if start:
            self.line += text.count("\n", self.at, end)
            self.column = 0
        self.column += text.count("\t", start or self.at, end)
        self.opens = end == 0 or ord(text[end - 1]) < ord(" ")
        self.at = end

    def in_table(self) -> bool:
        return self.plain.tables[self.line] >= 0

    def in_header(self) -> bool:
        return self.plain.kinds[self.line] == HEADER_ROW

    def ends_cell(self, end: int) -> bool:
        """Whether only spaces stand between `end` and the end of its cell or line."""
        while ord(self.text[end]) == ord(" "):
            end += 1
        return ord(self.text[end]) < ord(" ")

    def end_of_cell(self) -> int:
        return self.text.find("\t" if self.in_table() else "\n", self.at)

    def cells(self, line: int) -> list[str]:
        cells = self._cells.get(line)
        if cells is None:
            cells = self._cells[line] = self.plain.lines[line].split("\t")
        return cells

    def last_column_of(self, piece: Piece) -> int:
        """The last column of the written cell that holds `piece`."""
        cells = self.cells(piece.line)
        last = piece.last_column
        while last + 2 < len(cells) and not cells[last + 1]:
            last += 1
        return last

    def repeats(self, line: int, column: int) -> bool:
        """Whether the cell here says what that cell of the same table says."""
        table = self.plain.tables[self.line]
        if table < 0 or line < table or column < 0:
            return False
        cells = self.cells(line)
        here = self.cells(self.line)[self.column]
        return column < len(cells) and cells[column].strip(_PADDING) == here.strip(_PADDING)

    def line_of(self, at: int) -> int:
        if not self._line_starts:
            start = 0
            for line in self.plain.lines:
                self._line_starts.append(start)
                start += len(line) + 1
        return bisect_right(self._line_starts, at) - 1


class Bookmark:
    """Where a cursor stands, to go back to."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._at = cursor.at
        self._line = cursor.line
        self._column = cursor.column
        self._opens = cursor.opens
        self._continued = len(cursor.continued)
        self.found = len(cursor.found)
        self.additions = len(cursor.additions)

    def restore(self) -> None:
        cursor = self._cursor
        cursor.at = self._at
        cursor.line = self._line
        cursor.column = self._column
        cursor.opens = self._opens
        del cursor.continued[self._continued :]
        del cursor.additions[self.additions :]
        while len(cursor.found) > self.found:
            piece = cursor.found.pop()
            piece.start = piece.line = -1

"""The move of an inner table, which Korean documents have many of and Markdown cannot hold.

`[내부 표 1]` may stand in its cell. The table must then follow its outer one directly, under that
reference and labels that the outer table has. Which tables were moved is read from the Markdown.
"""

import re
from bisect import bisect_left
from typing import Final

from filingmill_builder.audit.witness import Grid, Piece, Witness
from filingmill_builder.readback.plain import Plain

REFERENCE: Final = "[내부 표 "
_REFERENCE: Final = re.compile(r"\[내부 표 \d+\]")
_NO_LETTER: Final = re.compile(r"\[내부 표 \d+\]|[\W_]")
_COMPARED: Final = 60
_NEAR: Final = 400
_LOOK_AHEAD: Final = 4
_MOST_QUOTES: Final = 3
"""The row's label, the column's header and a unit."""


class InnerGrid(Grid):
    """A table in a cell of `outer`. `cell` is a piece with no text that has that cell's place."""

    def __init__(self, outer: Grid, row: int, bottom: int, left: int, right: int) -> None:
        super().__init__(False, True)
        cell = self.cell = Piece("", 0, 0, 0)
        cell.grid, cell.row, cell.bottom, cell.left, cell.right = outer, row, bottom, left, right


class _Caption:
    """A line that names a moved table, with the letters that follow it and the row over it."""

    def __init__(self, plain: Plain, line: int, cited_at: int, last: int) -> None:
        text = plain.lines[line].strip()
        self.text = text
        self.reference = text[: text.index("]") + 1]
        self.following = _letters(plain.lines[line + 1 : line + 1 + _COMPARED])
        self.rows_below = last - cited_at
        self.last_row = _letters([plain.lines[last]])


def follow_inner_tables(witness: Witness, plain: Plain) -> None:
    """Put the witness's pieces in the order that the references in `plain` announce."""
    cited: dict[str, int] = {}
    captions: list[_Caption] = []
    last_lines = {table: line for line, table in enumerate(plain.tables)}
    for line, text in enumerate(plain.lines):
        if REFERENCE in text:
            for reference in _REFERENCE.findall(text):
                if plain.tables[line] >= 0:
                    cited[reference] = line
                elif reference in cited and text.lstrip().startswith(reference):
                    at = cited.pop(reference)
                    captions.append(_Caption(plain, line, at, last_lines[plain.tables[at]]))
    if captions:
        pieces = _Mover(captions).arranged(witness.pieces, None)
        for piece in pieces:
            if piece.grid is not None:
                piece.grid.pieces = []
        for piece in pieces:
            if piece.grid is not None:
                piece.grid.pieces.append(piece)
        witness.pieces = []
        witness.extend(pieces)


class _Mover:
    def __init__(self, captions: list[_Caption]) -> None:
        self._captions = captions
        self._next = 0

    def arranged(self, pieces: list[Piece], outer: Grid | None) -> list[Piece]:
        """`pieces` are all that `outer` holds, at any depth, or all of the document."""
        arranged: list[Piece] = []
        waiting: list[Piece] = []
        last_row = start = 0
        while start < len(pieces):
            first = pieces[start]
            inner = _child_of(outer, first)
            place = inner.cell if isinstance(inner, InnerGrid) else first
            if waiting and place.row > last_row:
                arranged += waiting
                waiting = []
            if inner is None:
                arranged.append(first)
                start += 1
                continue
            stop = start + 1
            while stop < len(pieces) and _child_of(outer, pieces[stop]) is inner:
                stop += 1
            held = pieces[start:stop]
            caption = None if outer is None else self._caption_of(held, inner)
            if outer is None or caption is None:
                arranged += self.arranged(held, inner)
            else:
                inner.nested = False
                arranged.append(_in_cell(caption.reference, place, first))
                last_row = last_row if waiting else _last_row(outer, place, caption)
                waiting.append(Piece(_title(caption, outer, place), 0, first.origin, first.page))
                waiting += self.arranged(held, inner)
            start = stop
        return arranged + waiting

    def _caption_of(self, held: list[Piece], grid: Grid) -> _Caption | None:
        """The caption that this table's own first words follow, if it is one of the next few."""
        own = []
        for piece in held[:_COMPARED]:
            if piece.grid is not grid:
                break
            own.append(piece.text)
        if not _has_columns(held, grid):
            return None
        letters = _letters(own)[:_COMPARED] or _letters([held[0].text])
        for at in range(self._next, min(self._next + _LOOK_AHEAD, len(self._captions))):
            caption = self._captions[at]
            if _comes_first(letters, caption.following):
                self._next = at + 1
                return caption
        return None


def _comes_first(letters: str, written: str) -> bool:
    """Whether `written` starts with `letters`. Filled spans repeat some, and stacked lines mix."""
    near = written[: 4 * len(letters)]
    return near[:1] == letters[:1] and all(near.count(one) >= letters.count(one) for one in letters)


def _letters(texts: list[str]) -> str:
    return _NO_LETTER.sub("", "".join(texts))


def _child_of(outer: Grid | None, piece: Piece) -> Grid | None:
    """The table directly in `outer` that holds the piece, or None if the piece is outer's own."""
    grid = piece.grid
    if grid is outer:
        return None
    while isinstance(grid, InnerGrid) and grid.cell.grid is not outer:
        grid = grid.cell.grid
    return grid


def _has_columns(held: list[Piece], grid: Grid) -> bool:
    lefts: dict[int, int] = {}
    for piece in held:
        inner = _child_of(grid, piece)
        place = inner.cell if isinstance(inner, InnerGrid) else piece
        if lefts.setdefault(place.row, place.left) != place.left:
            return True
    return False


def _in_cell(text: str, cell: Piece, like: Piece) -> Piece:
    piece = Piece(text, 0, like.origin, like.page)
    piece.grid = cell.grid
    piece.row, piece.bottom, piece.left, piece.right = cell.row, cell.bottom, cell.left, cell.right
    if cell.grid is not None:
        cell.grid.first_column = min(cell.grid.first_column, cell.left)
    return piece


def _last_row(outer: Grid, cell: Piece, caption: _Caption) -> int:
    """The outer table may be written in parts. This is the last row of the part with the cell."""
    rows: dict[int, str] = {}
    for at in range(_row_start(outer, cell.row + 1), len(outer.pieces)):
        piece = outer.pieces[at]
        if not piece.optional:
            if piece.row not in rows and len(rows) == caption.rows_below:
                break
            rows[piece.row] = piece.text
    for row in reversed(rows):
        if _letters([rows[row]]) in caption.last_row:
            return row
    return max(rows, default=cell.row)


def _row_start(grid: Grid, row: int) -> int:
    return bisect_left(grid.pieces, row, key=lambda piece: piece.row)


def _title(caption: _Caption, outer: Grid, cell: Piece) -> str:
    """The caption as written, if it only quotes the cell's row or column."""
    start = _row_start(outer, cell.row)
    above = outer.pieces[: min(start, _NEAR)] + outer.pieces[max(start - _NEAR, 0) : start]
    near = [piece for piece in above if piece.left == cell.left]
    near += outer.pieces[start : _row_start(outer, cell.row + 1)]
    letters = _letters([piece.text for piece in near])
    quotes, quote = 1, ""
    for word in caption.text.removeprefix(caption.reference).split():
        quote += _letters([word])
        if quote not in letters:
            quotes, quote = quotes + 1, _letters([word])
            if quote not in letters or quotes > _MOST_QUOTES:
                return caption.reference
    return caption.text

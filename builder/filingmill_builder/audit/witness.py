"""What a source shows, in reading order, as told by code that knows nothing of the conversion."""

import re
import sys
from typing import Final

from filingmill_builder.base.characters import single_spaced
from filingmill_builder.model.omissions import Omission, Reason

JOINT: Final = "\u200b"
"""In a text: its two sides may be written together or apart."""
SOFT_HYPHEN: Final = "\u00ad"
"""In a text: a hyphen or nothing. At the end, the next text may follow with no space."""
ANY: Final = "\ufffc"
"""In a text: a short mark that the file does not spell out, such as a generated number."""

BULLETS: Final = "•·●○◦▪▫■◆◇♦⬧⧫❖➢►▶▸‣∙⚫✦➤→➔"

# What a piece is. A sign belongs to the value beside it, as `$` and `)` do.
TEXT: Final = 0
AMOUNT: Final = 1
NIL: Final = 2
OPENING_SIGN: Final = 3
CLOSING_SIGN: Final = 4

_KINDS: Final = re.compile(
    r"([-−–+$€£¥₩₹(△▲▽ ]*(?:\d[\d,]*(?:\.\d+)?|\.\d+)[ %)]*)"
    r"|(\$? ?[-–—―−‒]{1,3} ?%?)"
    r"|(\(? ?(?:[A-Z]{0,3}[$€£¥₩₹￦]|Rs\.?|Ps\.) ?\(?|[(△▲▽])"
    r"|([)%¢][ )%]*(?:x|bps?|p?pts?\.?|pp)?(?: ?(?:\(\w{1,2}\)|[*†‡]+),?)*)"
)
_DRAWN: Final = re.compile(r"[-=_─═━— ]{4,}|[.…· ]{3,}|……")
_LONGEST_VALUE: Final = 30


class Box:
    """Text on one line of a page, from `left` to `right` in points. Rows count from the top."""

    __slots__ = ("left", "right", "row", "text")

    def __init__(self, text: str, left: float, right: float, row: int) -> None:
        self.text = text
        self.left = left
        self.right = right
        self.row = row


class Grid:
    """A table, or, if `placed`, text that has coordinates and may hold any number of tables."""

    __slots__ = ("first_column", "nested", "pieces", "placed")

    def __init__(self, placed: bool = False, nested: bool = False) -> None:
        self.placed = placed
        self.nested = nested
        self.pieces: list[Piece] = []
        self.first_column = 1 << 30


class Piece:
    """A paragraph, a line of a cell or a box, and where the alignment found it.

    In a grid it covers `left` up to `right` and `row` up to `bottom`, and `stack` counts the lines
    of its cell. `indent` is the column of a typed line, and `drift` how many lines out of order
    it may be written. Once found, it is `start` up to `end` of the plain text, in the cells
    `column` to `last_column` of `line`. A repeated header that is left out has its first copy as
    `twin`.
    """

    def __init__(self, text: str, index: int, origin: int, page: int) -> None:
        self.text = text
        self.index = index
        self.origin = origin
        self.page = page
        self.kind = TEXT
        self.optional = False
        self.drift = 0
        self.left_out_as: Reason | None = None
        self.indent = -1
        self.grid: Grid | None = None
        self.row = 0
        self.bottom = 1
        self.left = 0
        self.right = 0
        self.stack = 1
        self.start = -1
        self.end = -1
        self.line = -1
        self.column = 0
        self.last_column = 0
        self.twin: Piece | None = None


class Fault:
    """A piece that was found, but not where it belongs."""

    def __init__(self, piece: Piece, cause: str, is_moved: bool = False) -> None:
        self.piece = piece
        self.cause = cause
        self.is_moved = is_moved


class Witness:
    """A source's visible text. An `origin` is a place in the source, in the format's own unit."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.page_starts: list[int] = []
        self.has_inner_tables = False
        self.omissions: list[Omission] = []

    def add_text(
        self, text: str, origin: int = -1, optional: bool = False, floating: bool = False
    ) -> None:
        """Add a line outside a table. A `floating` one, such as a note, may be written later."""
        text = single_spaced(text)
        if text:
            piece = self._add(text, origin)
            piece.optional = optional or (len(text) == 1 and text in BULLETS) or _is_drawn(text)
            piece.drift = sys.maxsize if floating else 0

    def add_typed(self, line: str, origin: int = -1) -> None:
        """Add a line of fixed-width text, whose words must stay in their columns."""
        text = line.strip()
        if text:
            piece = self._add(text, origin)
            piece.indent = line.find(text[0])
            piece.optional = _is_drawn(text)

    def add_placed(self, boxes: list[Box], origin: int = -1) -> None:
        """Add boxes, which may be written in any order that keeps each after those above it."""
        grid = Grid(placed=True)
        for box in sorted(boxes, key=_reading_order):
            left = min(max(int(box.left + 0.5), 0), 10_000)
            right = min(max(int(box.right), left + 1), 10_001)
            self.add_to_cell(grid, box.text, origin, box.row, box.row + 1, left, right)

    def add_to_cell(
        self, grid: Grid, text: str, origin: int, row: int, bottom: int, left: int, right: int
    ) -> None:
        """Add a line to a cell of `grid`. Cells come row by row, from the left."""
        text = single_spaced(text)
        if not text:
            return
        piece = self._add(text, origin)
        piece.grid = grid
        piece.row = row
        piece.bottom = bottom
        piece.left = left
        piece.right = right
        piece.kind = kind = kind_of(text)
        leads = True
        if grid.pieces:
            before = grid.pieces[-1]
            leads = before.row != row
            if not leads and before.left == left:
                piece.stack = before.stack + 1
        if kind == TEXT:
            piece.optional = _is_drawn(text) or (leads and len(text) == 1 and text in BULLETS)
        if left < grid.first_column:
            grid.first_column = left
        grid.pieces.append(piece)

    def extend(self, pieces: list[Piece]) -> None:
        """Add again pieces that were taken off the end, in another order."""
        for piece in pieces:
            piece.index = len(self.pieces)
            self.pieces.append(piece)

    def end_page(self) -> None:
        """Add a page break, unless the page is blank."""
        if len(self.pieces) > (self.page_starts[-1] if self.page_starts else 0):
            self.add_page_break()

    def add_page_break(self) -> None:
        self.page_starts.append(len(self.pieces))

    def _add(self, text: str, origin: int) -> Piece:
        piece = Piece(text, len(self.pieces), origin, len(self.page_starts) + 1)
        self.pieces.append(piece)
        return piece


def _reading_order(box: Box) -> tuple[int, float]:
    return box.row, box.left


def kind_of(text: str) -> int:
    """What a cell holds. Four digits alone may be a year, so they are TEXT.

    >>> [kind_of(text) for text in ("(1,204", "—", "$", ")", "2024")]
    [1, 2, 3, 4, 0]
    """
    length = len(text)
    first = ord(text[0])
    if length > _LONGEST_VALUE:
        return TEXT
    if length == 1:
        if first == ord("$"):
            return OPENING_SIGN
        if first == ord(")") or first == ord("%"):
            return CLOSING_SIGN
        if first == ord("—"):
            return NIL
    if ord("A") <= first <= ord("z") and (length > 4 or text.isalpha()):
        return TEXT
    digits = 0
    for at in range(1 if first == ord("(") else 0, length):
        code = ord(text[at])
        if ord("0") <= code <= ord("9"):
            digits += 1
        elif digits == 0 or at == length - 1 or (code != ord(",") and code != ord(".")):
            digits = 0
            break
    if digits:
        return TEXT if length == digits == 4 and "1900" <= text < "2100" else AMOUNT
    match = _KINDS.fullmatch(text)
    return TEXT if match is None else match.lastindex or TEXT


def _is_drawn(text: str) -> bool:
    """Whether the text is only a rule or dot leaders, or shows nothing for certain."""
    first = ord(text[0])
    if ord("0") <= first <= ord("9") or ord("A") <= first <= ord("Z") or first == ord("("):
        return False
    if first == ord(JOINT) or first == ord(ANY) or first == ord(SOFT_HYPHEN):
        return not text.strip(JOINT + ANY + SOFT_HYPHEN + " ")
    return not ord("a") <= first <= ord("z") and _DRAWN.fullmatch(text) is not None

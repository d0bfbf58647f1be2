"""The source tree of a Hangul document, which is the same for HWP 5, HWPX and HWPML.

A document is a list of paragraphs. Tables, text boxes, notes and footers hang in a paragraph as
its items, and hold paragraphs in turn. Generated numbers are filled in, as the page shows them.
"""

import re
from collections.abc import Callable
from typing import Final

from filingmill_builder.model.blocks import IMAGE, LEFT, MATH, RAISED
from filingmill_builder.parse.hwp.equations import latex_of
from filingmill_builder.parse.hwp.numbering import DEFAULT_OUTLINE, Numbering

NO_HEAD: Final = 0
OUTLINE: Final = 1
NUMBERED: Final = 2
BULLETED: Final = 3

IN_LINE: Final = -1
"""The `drop` of an object that is set as a character."""
ABOVE: Final = -2

UNITS_PER_POINT: Final = 100
_SMALL_DROP: Final = 600
_LINK: Final = re.compile(r"(?:https?://|mailto:)[^\s;|]+")
_NOTE_MARK: Final = re.compile(r"\{\}\^\{([\d*()]+)\}")
_BARE_NUMBER: Final = re.compile(r"-?\d[\d,.]*")


class CharShape:
    """The model's style flags, and the size in points."""

    def __init__(self, style: int = 0, size: float = 10.0) -> None:
        self.style = style
        self.size = size


class ParaShape:
    """`offset` is where the first line starts, in points. `head` is the kind of its label."""

    def __init__(
        self,
        align: int = LEFT,
        offset: float = 0.0,
        head: int = NO_HEAD,
        list_id: int = 0,
        level: int = 0,
    ) -> None:
        self.align = align
        self.offset = offset
        self.head = head
        self.list_id = list_id
        self.level = level


PLAIN_CHARACTERS: Final = CharShape()
PLAIN_PARAGRAPH: Final = ParaShape()


class Item:
    """A part of a paragraph."""


class Node:
    """A paragraph or a table."""


class Span(Item):
    """Text as typed, with the model's style flags. Its size is 0 if it is not the writer's text."""

    def __init__(self, text: str, style: int = 0, size: float = 0.0, link: str = "") -> None:
        self.text = text
        self.style = style
        self.size = size
        self.link = link

    @property
    def shown(self) -> str:
        """What a reader sees: nothing of a picture's name, and an equation between dollars."""
        if self.style & IMAGE:
            return ""
        return f"${self.text}$" if self.style & MATH else self.text


class Note(Item):
    """A footnote or an endnote, at the mark that cites it."""

    def __init__(self, mark: str, nodes: list[Node], is_endnote: bool) -> None:
        self.mark = mark
        self.nodes = nodes
        self.is_endnote = is_endnote


class Anchored(Item):
    """A table, a drawing or a page header, with any caption. See `drop_of`."""

    def __init__(self, nodes: list[Node], drop: int, is_header: bool = False) -> None:
        self.nodes = nodes
        self.drop = drop
        self.is_header = is_header


class Aside(Item):
    """A footer or a master page or, if it is not printed, a memo or a hidden comment."""

    def __init__(self, nodes: list[Node], is_printed: bool) -> None:
        self.nodes = nodes
        self.is_printed = is_printed


class Para(Node):
    """A paragraph. `label` is its generated bullet or number."""

    def __init__(
        self, items: list[Item], shape: ParaShape = PLAIN_PARAGRAPH, label: str = ""
    ) -> None:
        self.items = items
        self.shape = shape
        self.label = label


class GridCell:
    """A cell, at the place that the file states. It is marked if it is shaded or a header."""

    def __init__(
        self,
        nodes: list[Node],
        row: int,
        column: int,
        rowspan: int = 1,
        colspan: int = 1,
        is_marked: bool = False,
    ) -> None:
        self.nodes = nodes
        self.row = row
        self.column = column
        self.rowspan = rowspan
        self.colspan = colspan
        self.is_marked = is_marked


class Grid(Node):
    """A table's cells, row by row."""

    def __init__(self, cells: list[GridCell]) -> None:
        self.cells = cells


class Tree:
    """A document. The `origin` of a block is an index in `nodes`.

    `unread` gives the cause for each chart that stands in it only as a picture.
    """

    def __init__(self, nodes: list[Node], unread: list[str]) -> None:
        self.nodes = nodes
        self.unread = unread


type ObjectReader = Callable[[str], list[Node]]
"""Gives what a chart or another embedded object shows, by the name that the text calls it."""


class Styles:
    """A document's shapes, lists and embedded files, by their numbers."""

    def __init__(self) -> None:
        self.characters: dict[int, CharShape] = {}
        self.paragraphs: dict[int, ParaShape] = {}
        self.numberings: dict[int, Numbering] = {}
        self.bullets: dict[int, str] = {}
        self.shaded_fills: set[int] = set()
        self.files: dict[str, str] = {}
        self.outline_id = 1
        self._default_outline = Numbering(DEFAULT_OUTLINE)

    def next_label(self, shape: ParaShape) -> str:
        """The bullet or number of a paragraph. Asking counts the paragraph."""
        if shape.head == NO_HEAD:
            return ""
        if shape.head == BULLETED:
            return self.bullets.get(shape.list_id, "")
        if shape.head == OUTLINE:
            outline = self.numberings.get(self.outline_id, self._default_outline)
            return outline.next_label(shape.level)
        numbering = self.numberings.get(shape.list_id)
        return numbering.next_label(shape.level) if numbering else ""


def first_line_offset(left: int, indent: int) -> float:
    """Margins are stored doubled. A negative indent hangs, so it moves only the later lines."""
    return max(left + max(indent, 0), 0) / (2 * UNITS_PER_POINT)


def drop_of(as_character: bool, pushes_text: bool, offset: int) -> int:
    """Where an object stands: in its line, above its paragraph, or this far below the top of it."""
    if as_character:
        return IN_LINE
    return ABOVE if pushes_text and offset < _SMALL_DROP else max(offset, 0)


def link_of(command: str) -> str:
    """The address in a hyperlink field's command, unless it points to a file or a bookmark."""
    address = _LINK.match(command.replace("\\", ""))
    return address[0] if address else ""


def words(text: str) -> list[Node]:
    return [Para([Span(text)])] if text.strip() else []


def picture(file_name: str, kind: str = "그림") -> list[Node]:
    return [Para([Span(kind, IMAGE, 0.0, file_name)])]


def equation(script: str) -> list[Node]:
    """An equation as LaTeX. A bare number or a raised note mark is set as one too, and is text."""
    latex = latex_of(script)
    if not latex or _BARE_NUMBER.fullmatch(latex):
        return words(latex)
    if mark := _NOTE_MARK.fullmatch(latex):
        return [Para([Span(mark[1], RAISED)])]
    return [Para([Span(latex, MATH)])]

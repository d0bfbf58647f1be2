"""The source tree of a PDF. Lengths are in points, and y grows downward."""

from collections.abc import Callable
from typing import NamedTuple

from filingmill_builder.base.strokes import Stroke
from filingmill_builder.model.blocks import Block

UNREADABLE = "\ufffd"
"""Stands for a glyph that the page shows and that its font does not name."""
UNTAGGED = -1
ORIGINS_A_PAGE = 20_000
SLANTED = 4
"""The direction of text that is at no right angle. 0 to 3 count quarter turns anticlockwise."""

type Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Span(NamedTuple):
    """Text in one style on one baseline. It keeps a space that is drawn after it.

    `tag` names its place in the page's structure. A short span has the places of its `spaces`.
    """

    text: str
    style: int
    left: float
    top: float
    right: float
    bottom: float
    size: float
    tag: int
    spaces: tuple[float, ...] = ()


class Element(NamedTuple):
    """A part of a tagged page, such as `Table`, `TD` or `H1`. A number is the tag of some spans."""

    role: str
    children: list[Element | int]
    colspan: int = 1
    rowspan: int = 1


class Layer(NamedTuple):
    """The text that runs in one direction, with the page turned so that it reads across.

    `levels` and `uprights` are rules, `shades` are filled rectangles, and `curves` are the boxes
    around all other paths.
    """

    height: float
    spans: list[Span]
    levels: list[Stroke]
    uprights: list[Stroke]
    shades: list[Rectangle]
    curves: list[Rectangle]


class Page(NamedTuple):
    """What a page shows.

    `asides` are stamps and labels at an angle. `unseen` is the text that the page holds and does
    not show. `lacks` says why text that it shows is out of reach.
    """

    layers: list[Layer]
    asides: list[str]
    structure: list[Element | int]
    unseen: str = ""
    pictures: int = 0
    lacks: str = ""


class Outline(NamedTuple):
    """A file's page count, the files inside it, and what else it holds that is not read."""

    pages: int
    files: list[tuple[str, bytes]]
    unread: list[str]
    has_layers: bool


class Recognised(NamedTuple):
    """An OCR engine's reading of a page: its text, and what makes its blocks."""

    text: str
    blocks: Callable[[], list[Block]]


class Pdf(NamedTuple):
    """A whole file. `gaps` says, by a page's index, why its text or some of it is missing."""

    outline: Outline
    pages: list[Page]
    gaps: dict[int, str]
    recognised: dict[int, Recognised]


def origin_of(page: int, height: float) -> int:
    """A place in the file, for a block or a finding: points down pages that lie end to end."""
    return page * ORIGINS_A_PAGE + min(max(int(height), 0), ORIGINS_A_PAGE - 1)


def direction_of(across: float, up: float) -> int:
    """The direction of text that advances by this much across and up the page."""
    if abs(up) < 0.12 * abs(across):
        return 0 if across > 0 else 2
    if abs(across) < 0.12 * abs(up):
        return 1 if up > 0 else 3
    return SLANTED


def turn(boxes: list[Rectangle], direction: int, page: Rectangle) -> list[Rectangle]:
    """`boxes`, given like `page` as left, top, right and bottom with y upward, as read."""
    x0, y1, x1, y0 = page
    if direction == 1:
        return [(b - y0, left - x0, t - y0, r - x0) for left, t, r, b in boxes]
    if direction == 2:
        return [(x1 - r, b - y0, x1 - left, t - y0) for left, t, r, b in boxes]
    if direction == 3:
        return [(y1 - t, x1 - r, y1 - b, x1 - left) for left, t, r, b in boxes]
    return [(left - x0, y1 - t, r - x0, y1 - b) for left, t, r, b in boxes]

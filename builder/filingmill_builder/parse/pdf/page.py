"""What PDFium's process reports of a file. Lengths are in points, and y grows downward."""

from typing import NamedTuple

Span = tuple[str, int, float, float, float, float, float]
"""Text in one style on one baseline: text, style, left, top, right, bottom and size."""

Stroke = tuple[float, float, float]
"""A line: where it lies on one axis, and its start and end on the other."""

Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom."""

Shown = list[list[tuple[str, int]]]
"""A page for the audit: each line as its cells, with the text and the right edge of each."""


class Layer(NamedTuple):
    """The text that runs in one direction, with the page turned so that it reads across."""

    height: float
    spans: list[Span]
    levels: list[Stroke]
    uprights: list[Stroke]
    edges: list[Stroke]


class Page(NamedTuple):
    """A page. `asides` are stamps and labels at an angle; `lacks` says why text is out of reach."""

    layers: list[Layer]
    asides: list[str]
    shown: Shown
    pictures: int
    lacks: str


class Outline(NamedTuple):
    """A file's page count, the files inside it, and what else it holds that is not read."""

    pages: int
    files: list[tuple[str, bytes]]
    unread: list[str]

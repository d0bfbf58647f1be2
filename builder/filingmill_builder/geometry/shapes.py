"""What stands on a page. Lengths are in points, and y grows downward."""

from filingmill_builder.geometry.wording import Usage
from filingmill_builder.model.blocks import Block, Run, text_of

type Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Box:
    """Text on one line. Where it ends with a space, it is never run together with what follows.

    Where they are known, `order` counts boxes as they were drawn, and `spaces` are the places of
    the spaces in its one run. Boxes of one declared paragraph share a `part` above 0, and those of
    a declared heading have a `level`. `tied` says that it goes on with the cell drawn before it,
    and `in_chart` that it labels a chart.
    """

    def __init__(
        self,
        runs: list[Run],
        left: float,
        top: float,
        right: float,
        bottom: float,
        size: float,
        order: int = 0,
        spaces: tuple[float, ...] = (),
    ) -> None:
        self.runs = runs
        self.text = text_of(runs).strip()
        self.left = left
        self.top = top
        self.right = right
        self.bottom = bottom
        self.size = size
        self.order = order
        self.spaces = spaces
        self.part = self.level = 0
        self.tied = False
        self.in_chart = False

    def lowered(self, shift: float) -> Box:
        top, bottom = self.top + shift, self.bottom + shift
        return Box(self.runs, self.left, top, self.right, bottom, self.size, self.order)

    def words(self) -> list[Box]:
        """A box for each word, if their places are known."""
        texts = self.text.split(" ")
        if not self.spaces or len(texts) != len(self.spaces) + 1:
            return [self]
        half, style = 0.13 * self.size, self.runs[0].style
        lefts = [self.left] + [x + half for x in self.spaces]
        rights = [x - half for x in self.spaces] + [self.right]
        return [
            Box([Run(f"{text} ", style)], left, self.top, right, self.bottom, self.size, self.order)
            for text, left, right in zip(texts, lefts, rights, strict=True)
        ]


class Rule:
    """A level or upright line at `at` on one axis, from `start` to `end` on the other."""

    __slots__ = ("at", "end", "start")

    def __init__(self, at: float, start: float, end: float) -> None:
        self.at = at
        self.start = start
        self.end = end


class Area:
    """The margins that text flows between, and the level lines drawn there, from the top down.

    `rules` are inked; `edges` are where shading starts or stops. Text is centred on the margins or
    on `axis`. `in_cell` says that the area is one cell of a ruled table, and `plain` that each line
    is to stand alone.
    """

    def __init__(
        self, left: float, right: float, rules: list[Rule], edges: list[Rule], usage: Usage
    ) -> None:
        self.left = left
        self.right = right
        self.rules = rules
        self.edges = edges
        self.usage = usage
        self.axis = (left + right) / 2
        self.in_cell = False
        self.plain = False
        self.origin = 0

    def place(self, block: Block, top: float, bottom: float) -> None:
        """Give a block its origin: the heights that it covers, counted on from the area's."""
        block.origin = self.origin + max(int(top), 0)
        block.origin_end = self.origin + max(int(bottom), 0) + 1

    def between(self, left: float, right: float, in_cell: bool = False) -> Area:
        area = Area(left, right, self.rules, self.edges, self.usage)
        area.in_cell = in_cell or self.in_cell
        area.plain, area.origin = self.plain, self.origin
        return area


def usage_of(boxes: list[Box]) -> Usage:
    return Usage(lambda: _as_drawn(boxes))


def _as_drawn(boxes: list[Box]) -> str:
    pieces = []
    for before, box in zip(boxes[:1] + boxes, boxes, strict=False):
        gap = (box.left - before.right) / box.size
        if abs(box.bottom - before.bottom) > 0.5 * box.size or gap > 1:
            pieces.append("\n")
        elif gap > 0.2 and not before.runs[-1].text.endswith(" "):
            pieces.append(" ")
        pieces.append(text_of(box.runs))
    return "".join(pieces)

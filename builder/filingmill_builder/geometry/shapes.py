"""What stands on a page. Lengths are in points, and y grows downward."""

from filingmill_builder.geometry.wording import Usage
from filingmill_builder.model.blocks import Run, text_of


class Box:
    """Text on one line. Where it ends with a space, it is never run together with what follows.

    `order` counts boxes as they were drawn, where that is known. Boxes of one declared paragraph
    share a `part` above 0. `tied` is for `ties` to set.
    """

    __slots__ = ("bottom", "left", "order", "part", "right", "runs", "size", "text", "tied", "top")

    def __init__(
        self,
        runs: list[Run],
        left: float,
        top: float,
        right: float,
        bottom: float,
        size: float,
        order: int = 0,
    ) -> None:
        self.runs = runs
        self.left = left
        self.top = top
        self.right = right
        self.bottom = bottom
        self.size = size
        self.order = order
        self.text = text_of(runs).strip()
        self.part = 0
        self.tied = False

    def lowered(self, shift: float) -> Box:
        top, bottom = self.top + shift, self.bottom + shift
        return Box(self.runs, self.left, top, self.right, bottom, self.size, self.order)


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

    __slots__ = ("axis", "edges", "in_cell", "left", "plain", "right", "rules", "usage")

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

    def between(self, left: float, right: float, in_cell: bool = False) -> Area:
        area = Area(left, right, self.rules, self.edges, self.usage)
        area.in_cell = in_cell or self.in_cell
        area.plain = self.plain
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

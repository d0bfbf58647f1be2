"""What stands on a page. Lengths are in points, and y grows downward."""

from builder.model import Run


class Box:
    """Text on one line. Where it ends with a space, it is never run together with what follows."""

    __slots__ = ("bottom", "left", "right", "runs", "size", "top")

    def __init__(
        self, runs: list[Run], left: float, top: float, right: float, bottom: float, size: float
    ) -> None:
        self.runs = runs
        self.left = left
        self.top = top
        self.right = right
        self.bottom = bottom
        self.size = size

    def lowered(self, shift: float) -> "Box":
        return Box(
            self.runs, self.left, self.top + shift, self.right, self.bottom + shift, self.size
        )


class Rule:
    """A level or upright line at `at` on one axis, from `start` to `end` on the other."""

    __slots__ = ("at", "end", "start")

    def __init__(self, at: float, start: float, end: float) -> None:
        self.at = at
        self.start = start
        self.end = end


class Area:
    """The margins that text flows between, and the level lines drawn there, from the top down.

    `rules` are inked; `edges` are where shading starts or stops. `in_cell` says that the area is
    one cell of a ruled table, and `plain` that each line is to stand alone.
    """

    __slots__ = ("edges", "in_cell", "left", "plain", "right", "rules")

    def __init__(self, left: float, right: float, rules: list[Rule], edges: list[Rule]) -> None:
        self.left = left
        self.right = right
        self.rules = rules
        self.edges = edges
        self.in_cell = False
        self.plain = False

    def between(self, left: float, right: float, in_cell: bool = False) -> "Area":
        area = Area(left, right, self.rules, self.edges)
        area.in_cell = in_cell or self.in_cell
        area.plain = self.plain
        return area

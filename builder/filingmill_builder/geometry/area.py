"""What text needs to know of the page, column or cell that it flows in."""

from filingmill_builder.geometry.shapes import Rule
from filingmill_builder.geometry.usage import Usage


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

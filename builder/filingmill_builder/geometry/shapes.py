"""What stands on a page. Lengths are in points, and y grows downward."""

from filingmill_builder.model.blocks import Run


class Box:
    """Text on one line. Where it ends with a space, it is never run together with what follows.

    `order` counts boxes as they were drawn, where that is known. `tied` is for `ties` to set.
    """

    __slots__ = ("bottom", "left", "order", "right", "runs", "size", "tied", "top")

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

"""Ruled tables: the cells that a lattice of rules encloses, and what lies in each."""

from bisect import bisect_left, bisect_right
from typing import Final

from filingmill_builder.geometry.shapes import Box, Rule
from filingmill_builder.model.blocks import Cell

_MOST_SLOTS: Final = 60_000
"""A lattice finer than this is a drawing."""
TOUCH: Final = 2.0
"""Rules that come this close meet."""


class Region:
    """A page or a cell, with the text and the ruled tables that lie directly in it."""

    __slots__ = ("bottom", "boxes", "grids", "left", "right", "top")

    def __init__(self, left: float, top: float, right: float, bottom: float) -> None:
        self.left = left
        self.top = top
        self.right = right
        self.bottom = bottom
        self.boxes: list[Box] = []
        self.grids: list[Grid] = []

    @property
    def empty(self) -> bool:
        return not self.boxes and not self.grids

    def all_boxes(self) -> list[Box]:
        return self.boxes + [box for grid in self.grids for box in grid.all_boxes()]


class Grid:
    """Cells that tile a rectangle. A table that a page cuts may be open at its top or bottom.

    One that has taken in the next pages' has the height and index of each in `turns`, and ends at
    `origin_end`.
    """

    def __init__(self, cells: list[Region], open_top: bool, open_bottom: bool) -> None:
        self.cells = cells
        self.left = min([cell.left for cell in cells])
        self.top = cells[0].top
        self.right = max([cell.right for cell in cells])
        self.bottom = max([cell.bottom for cell in cells])
        self.turns: list[tuple[float, int]] = []
        self.origin_end = 0
        self.open_top = open_top
        self.open_bottom = open_bottom

    @property
    def is_frame(self) -> bool:
        """Whether it has one column, and so only boxes its text in."""
        return all(cell.left == self.left for cell in self.cells)

    def all_boxes(self) -> list[Box]:
        return [box for cell in self.cells for box in cell.all_boxes()]


class DeclaredCell(Region):
    """The place of a `cell` that a file declares, with its spans, in the row numbered `row`."""

    def __init__(self, row: int, cell: Cell, boxes: list[Box], is_header: bool) -> None:
        left, right = min([box.left for box in boxes]), max([box.right for box in boxes])
        top, bottom = min([box.top for box in boxes]), max([box.bottom for box in boxes])
        super().__init__(left, top, right, bottom)
        self.boxes = boxes
        self.row = row
        self.cell = cell
        self.is_header = is_header


class DeclaredGrid(Grid):
    """A table whose cells the file declares, so that none need be guessed."""

    def __init__(self, cells: list[DeclaredCell]) -> None:
        super().__init__(list(cells), False, False)
        self.declared = cells
        self.top = min([cell.top for cell in cells])


class _Lattice:
    """The slots between a set of touching rules, each belonging to a cell."""

    def __init__(self, levels: list[Rule], uprights: list[Rule]) -> None:
        self.levels = levels
        self.uprights = uprights
        self.xs = _lines(uprights, levels)
        self.ys = _lines(levels, uprights)
        self.slots: list[list[Region | None]] = []

    def area(self) -> float:
        return (self.xs[-1] - self.xs[0]) * (self.ys[-1] - self.ys[0])

    def cell_at(self, x: float, y: float) -> Region | None:
        if self.xs[0] < x < self.xs[-1] and self.ys[0] < y < self.ys[-1]:
            return self.slots[bisect_left(self.ys, y) - 1][bisect_left(self.xs, x) - 1]
        return None

    def divide(self) -> Grid:
        width, height = len(self.xs) - 1, len(self.ys) - 1
        floors = _walls(self.levels, self.ys, self.xs)
        sides = _walls(self.uprights, self.xs, self.ys)
        self.slots = [[None] * width for _ in range(height)]
        cells = []
        for row in range(height):
            slots = self.slots[row]
            for column in range(width):
                if slots[column] is not None:
                    continue
                end, below = column + 1, row + 1
                while end < width and not sides[end][row] and slots[end] is None:
                    end += 1
                while below < height and not (
                    any(floors[below][column:end])
                    or any(sides[x][below] for x in range(column + 1, end))
                ):
                    below += 1
                cell = Region(self.xs[column], self.ys[row], self.xs[end], self.ys[below])
                cells.append(cell)
                for covered in self.slots[row:below]:
                    covered[column:end] = [cell] * (end - column)
        return Grid(cells, not any(floors[0]), not any(floors[-1]))


def fill_grids(page: Region, boxes: list[Box], levels: list[Rule], uprights: list[Rule]) -> None:
    """Put each box, and each table, in the smallest cell that holds it, or else on the page."""
    lattices = [_Lattice(*rules) for rules in find_lattices(levels, uprights)]
    lattices = [x for x in lattices if 0 < (len(x.xs) - 1) * (len(x.ys) - 1) <= _MOST_SLOTS]
    lattices.sort(key=_Lattice.area)
    boxes = sorted(boxes, key=_height)
    heights = [_height(box) for box in boxes]
    taken = [False] * len(boxes)
    grids: list[Grid] = []
    for lattice in lattices:
        grid = lattice.divide()
        for index in range(bisect_left(heights, grid.top), bisect_right(heights, grid.bottom)):
            box = boxes[index]
            x = min(_anchor(box), max(grid.right - 1, box.left))
            cell = None if taken[index] else lattice.cell_at(x, heights[index])
            if cell is not None:
                cell.boxes.append(box)
                taken[index] = True
        grids = [inner for inner in grids if not _nest(inner, grid, lattice)]
        if not all(cell.empty for cell in grid.cells):
            grids.append(grid)
    page.boxes = [box for box, inside in zip(boxes, taken, strict=True) if not inside]
    page.grids = grids


def _height(box: Box) -> float:
    return (box.top + box.bottom) / 2


def _anchor(box: Box) -> float:
    """A point in a box's first character: text that overflows a cell still belongs to it."""
    return min(box.left + 0.4 * box.size, (box.left + box.right) / 2)


def _nest(inner: Grid, outer: Grid, lattice: _Lattice) -> bool:
    if inner.left < outer.left - TOUCH or inner.right > outer.right + TOUCH:
        return False
    cell = lattice.cell_at((inner.left + inner.right) / 2, (inner.top + inner.bottom) / 2)
    if cell is not None:
        cell.grids.append(inner)
    return cell is not None


def _lines(rules: list[Rule], across: list[Rule]) -> list[float]:
    """The grid lines on one axis. Where a table has no outer border, the rules across end at it."""
    positions = [rule.at for rule in rules]
    start, end = min([rule.start for rule in across]), max([rule.end for rule in across])
    if start < positions[0] - 3 * TOUCH:
        positions.append(start)
    if end > max(positions) + 3 * TOUCH:
        positions.append(end)
    return distinct(positions)


def _walls(rules: list[Rule], lines: list[float], across: list[float]) -> list[list[bool]]:
    """For each grid line, whether a rule runs along the whole of each slot beside it."""
    walls = [[False] * (len(across) - 1) for _ in lines]
    for rule in rules:
        first = bisect_left(across, rule.start - 2 * TOUCH)
        last = bisect_right(across, rule.end + 2 * TOUCH) - 1
        # A rule that stops short of a narrow slot may still come close to both of its sides.
        first += last > first and across[first] + across[first + 1] < 2 * rule.start
        last -= last > first and across[last - 1] + across[last] > 2 * rule.end
        if last > first:
            walls[place_of(rule.at, lines)][first:last] = [True] * (last - first)
    return walls


def find_lattices(levels: list[Rule], uprights: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """Each set of level and upright rules that touch. Both lists are in order of `at`."""
    heights = [rule.at for rule in levels]
    leader = list(range(len(levels)))

    def lead(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    anchored: list[tuple[int, Rule]] = []
    for upright in uprights:
        near = range(
            bisect_left(heights, upright.start - TOUCH), bisect_right(heights, upright.end + TOUCH)
        )
        met = [i for i in near if levels[i].start - TOUCH <= upright.at <= levels[i].end + TOUCH]
        for index in met[1:]:
            leader[lead(index)] = lead(met[0])
        if met:
            anchored.append((met[0], upright))
    lattices: dict[int, tuple[list[Rule], list[Rule]]] = {}
    for index, upright in anchored:
        lattices.setdefault(lead(index), ([], []))[1].append(upright)
    for index, level in enumerate(levels):
        if lead(index) in lattices:
            lattices[lead(index)][0].append(level)
    return list(lattices.values())


def distinct(positions: list[float]) -> list[float]:
    """`positions` in order, with those too close to hold text between them taken as one."""
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > 1.6 * TOUCH:
            kept.append(position)
    return kept


def place_of(position: float, positions: list[float]) -> int:
    """Which of the `distinct` positions stands for this one."""
    return max(bisect_right(positions, position + 0.01) - 1, 0)

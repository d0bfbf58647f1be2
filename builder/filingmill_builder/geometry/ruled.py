"""Regions to blocks: a ruled table's cells hold text and further tables, as a page does."""

from bisect import bisect_left
from typing import Final

from filingmill_builder.geometry.aligned_columns import rule_under
from filingmill_builder.geometry.flow import across_columns, find_gutter, flow, margins, sides
from filingmill_builder.geometry.grids import TOUCH, DeclaredGrid, Grid, Region, distinct, place_of
from filingmill_builder.geometry.lines import boxes_of, find_lines
from filingmill_builder.geometry.paragraphs import find_paragraphs
from filingmill_builder.geometry.shapes import Area, Box
from filingmill_builder.geometry.unruled import dissolve_partial_grids, split_unruled
from filingmill_builder.geometry.wording import is_caption, is_table_note
from filingmill_builder.model.blocks import Block, Cell, Paragraph, Table

_OUTSET: Final = 12.0
"""How far a table's border may stand outside the margin of its column."""
_MOST_GAP: Final = 30.0
_MOST_BOXES: Final = 200


def region_blocks(region: Region, area: Area) -> list[Block]:
    """The text of `region` from the top down, with each ruled table in its place."""
    if not region.grids:
        return flow(find_lines(region.boxes), area)
    if blocks := _in_columns(region, area):
        return blocks
    grids = _in_reading_order(_with_neighbours_joined(region.grids))
    # Text beside a table comes before it.
    limits = sorted([(grid.top + 3 * grid.bottom) / 4 for grid in grids])
    bands: list[list[Box]] = [[] for _ in range(len(grids) + 1)]
    for box in region.boxes:
        bands[bisect_left(limits, (box.top + box.bottom) / 2)].append(box)
    blocks = flow(find_lines(bands[0]), area)
    for grid, band in zip(grids, bands[1:], strict=True):
        inside = _frame(grid, area) if grid.is_frame else _captioned_table(grid, area)
        for block in inside if grid.turns else []:
            block.origin, block.origin_end = area.origin + int(grid.top), grid.origin_end
        blocks += inside
        blocks += flow(find_lines(band), area)
    return blocks


def _in_columns(region: Region, area: Area) -> list[Block]:
    """The blocks of a region that is set in columns with tables in them, or else none."""
    lines = find_lines(region.boxes)
    found = find_gutter(lines)
    if found is None:
        return []
    start, end, gutter = found
    top, bottom = lines[start].top, lines[end - 1].bottom
    above, left, right, below = [Region(0.0, 0.0, 0.0, 0.0) for _ in range(4)]
    above.boxes, below.boxes = boxes_of(lines[:start]), boxes_of(lines[end:])
    left.boxes, right.boxes = sides(lines[start:end], gutter)
    for grid in region.grids:
        if grid.bottom < top or grid.top > bottom:
            (above if grid.bottom < top else below).grids.append(grid)
        elif grid.right < gutter + TOUCH or grid.left > gutter - _OUTSET:
            (left if grid.right < gutter + TOUCH else right).grids.append(grid)
        else:
            return []
    first, second = [region_blocks(x, area.between(*margins(x.boxes))) for x in (left, right)]
    return (
        region_blocks(above, area)
        + across_columns(first, second, area)
        + region_blocks(below, area)
    )


def _in_reading_order(grids: list[Grid]) -> list[Grid]:
    """From the top down, and from left to right where they stand side by side."""
    tiers: list[list[Grid]] = []
    for grid in sorted(grids, key=lambda grid: grid.top):
        if tiers and grid.top < (tiers[-1][0].top + tiers[-1][0].bottom) / 2:
            tiers[-1].append(grid)
        else:
            tiers.append([grid])
    return [grid for tier in tiers for grid in sorted(tier, key=lambda grid: grid.left)]


def _with_neighbours_joined(grids: list[Grid]) -> list[Grid]:
    """Boxes that stand side by side, such as a number's and its title's, are a table's cells."""
    frames = [grid for grid in grids if grid.is_frame and not grid.turns]
    if len(frames) > _MOST_BOXES:
        return grids
    groups: list[list[Grid]] = []
    for frame in sorted(frames, key=lambda frame: frame.left):
        for group in groups:
            if _stands_beside(group, frame):
                group.append(frame)
                break
        else:
            groups.append([frame])
    cells = [[cell for frame in group for cell in frame.cells] for group in groups]
    return [grid for grid in grids if grid not in frames] + [Grid(x, False, False) for x in cells]


def _stands_beside(group: list[Grid], box: Grid) -> bool:
    """Whether `box` is within the height of the group's first, and close to one of the group."""
    if box.top < group[0].top - TOUCH or box.bottom > group[0].bottom + TOUCH:
        return False
    if len(box.cells) != len(group[0].cells):
        return False
    level = [other for other in group if other.top < box.bottom and box.top < other.bottom]
    reach = max([other.right for other in level])
    return -TOUCH < box.left - reach < _MOST_GAP


def _frame(grid: Grid, area: Area) -> list[Block]:
    padding = _padding(grid)
    blocks: list[Block] = []
    for cell in grid.cells:
        dissolve_partial_grids(cell)
        blocks += region_blocks(cell, area.between(cell.left + padding, cell.right - padding))
    return blocks


def _padding(grid: Grid) -> float:
    gaps = [box.left - cell.left for cell in grid.cells for box in cell.boxes]
    return max(min([*gaps, 40.0 if grid.is_frame else 6.0]), 0.0)


def _captioned_table(grid: Grid, area: Area) -> list[Block]:
    """The table, and outside it a caption or a source note that its border takes in."""
    if isinstance(grid, DeclaredGrid):
        return [_declared_table(grid, area)]
    first, last = grid.cells[0], grid.cells[-1]
    captions = [first] if is_caption(_start_if_wide(first, grid)) else []
    notes = [last] if is_table_note(_start_if_wide(last, grid)) else []
    if not captions and not notes:
        return [_table(grid, area)]
    cells = grid.cells[len(captions) : len(grid.cells) - len(notes)]
    above, below = (_frame(Grid(x, False, False), area) if x else [] for x in (captions, notes))
    return [*above, _table(Grid(cells, False, False), area), *below]


def _declared_table(grid: DeclaredGrid, area: Area) -> Table:
    first = grid.declared[0].row
    rows: list[list[Cell]] = [[] for _ in range(first, grid.declared[-1].row + 1)]
    for each in grid.declared:
        lines = find_lines(each.boxes)
        inside = area.between(grid.left if each.cell.column == 0 else each.left, each.right, True)
        each.cell.blocks = find_paragraphs(lines, inside)
        each.cell.rowspan = min(each.cell.rowspan, len(rows) + first - each.row)
        each.cell.ruled = rule_under(lines[-1].whole(), area.rules) is not None
        rows[each.row - first].append(each.cell)
    body = min([x.row for x in grid.declared if not x.is_header and x.cell.column], default=first)
    table = Table(rows, body - first if grid.declared[0].is_header else 0)
    area.place(table, grid.top + TOUCH, grid.bottom - TOUCH)
    return table


def _start_if_wide(cell: Region, grid: Grid) -> str:
    """The first line of a cell that reaches across its table."""
    is_wide = cell.left == grid.left and cell.right == grid.right
    return find_lines(cell.boxes)[0].whole().text if is_wide and cell.boxes else ""


def _table(grid: Grid, area: Area) -> Table:
    cells = split_unruled(grid)
    padding = _padding(grid)
    xs = distinct([x for cell in cells for x in (cell.left, cell.right)])
    tops = distinct([cell.top for cell in cells])
    rows: list[list[Cell]] = [[] for _ in tops]
    for cell in sorted(cells, key=lambda cell: cell.left):
        inside = area.between(cell.left + padding, cell.right - padding, in_cell=True)
        dissolve_partial_grids(cell)
        blocks = region_blocks(cell, inside) if not cell.empty else []
        if len(blocks) == 1 and isinstance(blocks[0], Paragraph) and cell.left > grid.left:
            blocks[0].offset = 0.0
        column, row = place_of(cell.left, xs), place_of(cell.top, tops)
        colspan = max(place_of(cell.right, xs) - column, 1)
        rowspan = max(bisect_left(tops, cell.bottom - 1) - row, 1)
        if blocks:
            turns = grid.turns[: bisect_left(grid.turns, (cell.top + 1,))]
            blocks[0].page_index = turns[-1][1] if turns else 0
            rows[row].append(Cell(blocks, column, colspan, rowspan))
    table = Table(rows)
    area.place(table, grid.top + TOUCH, grid.bottom - TOUCH)
    return table

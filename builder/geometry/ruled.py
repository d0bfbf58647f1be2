"""Regions to blocks: a ruled table's cells hold text and further tables, as a page does."""

from bisect import bisect_left

from builder.geometry.flow import flow
from builder.geometry.grids import Grid, Region
from builder.geometry.lines import find_lines
from builder.geometry.ruling import distinct, place_of
from builder.geometry.shapes import Area, Box
from builder.geometry.unruled import dissolve_partial_grids, split_unruled
from builder.model import Block, Cell, Paragraph, Table


def region_blocks(region: Region, area: Area) -> list[Block]:
    """The text of `region` from the top down, with each ruled table in its place."""
    if not region.grids:
        return flow(find_lines(region.boxes), area)
    grids = _in_reading_order(region.grids)
    # Text beside a table comes before it.
    limits = sorted([(grid.top + 3 * grid.bottom) / 4 for grid in grids])
    bands: list[list[Box]] = [[] for _ in range(len(grids) + 1)]
    for box in region.boxes:
        bands[bisect_left(limits, (box.top + box.bottom) / 2)].append(box)
    blocks = flow(find_lines(bands[0]), area)
    for grid, band in zip(grids, bands[1:], strict=True):
        blocks += _frame(grid, area) if grid.is_frame else [_table(grid, area)]
        blocks += flow(find_lines(band), area)
    return blocks


def _in_reading_order(grids: list[Grid]) -> list[Grid]:
    """From the top down, and from left to right where they stand side by side."""
    tiers: list[list[Grid]] = []
    for grid in sorted(grids, key=lambda grid: grid.top):
        if tiers and grid.top < (tiers[-1][0].top + tiers[-1][0].bottom) / 2:
            tiers[-1].append(grid)
        else:
            tiers.append([grid])
    return [grid for tier in tiers for grid in sorted(tier, key=lambda grid: grid.left)]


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
            rows[row].append(Cell(blocks, column, colspan, rowspan))
    return Table(rows)

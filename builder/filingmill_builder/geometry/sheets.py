"""Arranges a run of pages that have rules as well as text."""

import re
from typing import Final

from filingmill_builder.base.strokes import Stroke, join_strokes
from filingmill_builder.geometry.charts import mark_charts
from filingmill_builder.geometry.continuation import (
    drop_repeated_header,
    fits_under,
    join,
    join_neighbours,
)
from filingmill_builder.geometry.flow import margins
from filingmill_builder.geometry.grids import DeclaredGrid, Grid, Region, fill_grids
from filingmill_builder.geometry.lines import Line, boxes_of, find_lines
from filingmill_builder.geometry.paragraphs import find_paragraphs
from filingmill_builder.geometry.ruled import region_blocks
from filingmill_builder.geometry.shapes import Area, Box, Rectangle, Rule, usage_of
from filingmill_builder.geometry.unruled import dissolve_partial_grids
from filingmill_builder.model.blocks import Block

_DIGITS: Final = re.compile(r"[\d\s()/.–-]+")
_MARGIN: Final = 0.14
_MOST_MARGIN_LINES: Final = 3
_USAGE_PAGES: Final = 60


class Sheet:
    """One page's text and drawing: its rules, filled rectangles, curves and declared tables."""

    def __init__(
        self,
        height: float,
        boxes: list[Box],
        levels: list[Stroke],
        uprights: list[Stroke],
        shades: list[Rectangle] | None = None,
        curves: list[Rectangle] | None = None,
        declared: list[DeclaredGrid] | None = None,
    ) -> None:
        self.height = height
        self.boxes = boxes
        left, right = margins(boxes)
        edges = [(y, x0, x1) for x0, top, x1, bottom in shades or [] for y in (top, bottom)]
        rules = _rules(levels)
        self.area = Area(left, right, rules, _rules(join_strokes(edges)), usage_of(boxes))
        mark_charts(boxes, levels, shades or [], curves or [])
        self.region = Region(left, 0.0, right, height)
        self.declared = declared or []
        taken = {box for grid in self.declared for box in grid.all_boxes()}
        fill_grids(self.region, [x for x in boxes if x not in taken], rules, _rules(uprights))
        self.marginal = {_fingerprint(box) for box in self.region.boxes if self.is_marginal(box)}
        self.page_index = 0
        self.head: list[Block] = []
        self.foot: list[Block] = []

    def is_marginal(self, box: Box) -> bool:
        return not _MARGIN * self.height < box.top < (1 - _MARGIN) * self.height


def _rules(strokes: list[Stroke]) -> list[Rule]:
    return [Rule(at, start, end) for at, start, end in strokes]


def arrange_sheets(sheets: list[Sheet], plain: bool = False) -> list[list[Block]]:
    """The blocks of each sheet. A ruled table that runs over pages stands whole on the first.

    If `plain`, no lines and no pages are joined.
    """
    _share_margins(sheets)
    _share_usage(sheets)
    for index, sheet in enumerate(sheets):
        sheet.area.plain = plain
        join_neighbours(sheet.region)
        dissolve_partial_grids(sheet.region)
        sheet.region.grids += sheet.declared
        _set_margins_apart(sheet, sheets[max(index - 2, 0) : index] + sheets[index + 1 : index + 3])
    if not plain:
        _join_ruled(sheets)
    return [sheet.head + region_blocks(sheet.region, sheet.area) + sheet.foot for sheet in sheets]


def _fingerprint(box: Box) -> tuple[int, str]:
    return round(box.top), _DIGITS.sub("", box.text)


def _set_margins_apart(sheet: Sheet, neighbours: list[Sheet]) -> None:
    """Make blocks of the lines in a page's margins, so that no table or column takes them in."""
    region = sheet.region
    top = min([grid.top for grid in region.grids], default=sheet.height)
    bottom = max([grid.bottom for grid in region.grids], default=0.0)
    lines = find_lines(region.boxes)
    foot = [x for x in lines[::-1][:_MOST_MARGIN_LINES] if x.top > max(bottom, sheet.height / 2)]
    count = _count_apart(foot, lines[::-1], bottom, sheet, neighbours)
    sheet.foot = _margin_blocks(foot[:count][::-1], sheet.area)
    lines = lines[: len(lines) - count]
    head = [x for x in lines[:_MOST_MARGIN_LINES] if x.bottom < min(top, sheet.height / 2)]
    count = _count_apart(head, lines, top, sheet, neighbours)
    sheet.head = _margin_blocks(head[:count], sheet.area)
    region.boxes = boxes_of(lines[count:])


def _count_apart(
    outer: list[Line], lines: list[Line], table: float, sheet: Sheet, neighbours: list[Sheet]
) -> int:
    """How many of the `outer` lines stand apart from the rest of `lines`, and from a table's edge.

    All come from the page's edge inward. A line in the margin has three parts at most, and one
    figure. It is a lone number, or a neighbouring page has the like at the same height.
    """
    count = 0
    for index, line in enumerate(outer):
        boxes = boxes_of([line])
        if len(line.phrases) > 3 or sum([p.figure and len(p.text) > 1 for p in line.phrases]) > 1:
            break
        is_number = len(line.phrases) == 1 and not any(_fingerprint(box)[1] for box in boxes)
        recurs = any(
            all(_fingerprint(box) in other.marginal for box in boxes) for other in neighbours
        )
        if not sheet.is_marginal(boxes[0]) or not (recurs or (is_number and not index)):
            break
        gap = min(abs(table - line.top), abs(table - line.bottom))
        for inner in lines[index + 1 : index + 2]:
            gap = min(gap, max(inner.top - line.bottom, line.top - inner.bottom))
        if gap > 0.6 * line.size or (not index and recurs and line.top > sheet.height / 2):
            count = index + 1
    return count


def _margin_blocks(lines: list[Line], area: Area) -> list[Block]:
    blocks: list[Block] = [block for line in lines for block in find_paragraphs([line], area)]
    for block in blocks:
        block.in_margin = True
    return blocks


def _join_ruled(sheets: list[Sheet]) -> None:
    running: Grid | None = None
    for sheet in sheets:
        first, last = _grids_at_edges(sheet)
        if running is not None and first is not None and fits_under(running, first):
            drop_repeated_header(running, first)
            running.turns.append((running.bottom, sheet.page_index))
            running.origin_end = sheet.area.origin + int(first.bottom)
            join(running, first)
            sheet.region.grids.remove(first)
            if last is first:
                continue
        running = last


def _grids_at_edges(sheet: Sheet) -> tuple[Grid | None, Grid | None]:
    """The ruled tables that a sheet starts and ends with."""
    grids, boxes = sheet.region.grids, sheet.region.boxes
    if not grids:
        return None, None
    first = min(grids, key=lambda grid: grid.top)
    last = max(grids, key=lambda grid: grid.bottom)
    starts = all(box.bottom > first.top for box in boxes)
    ends = all(box.top < last.bottom for box in boxes) and last.bottom > 0.5 * sheet.height
    starts = starts and not isinstance(first, DeclaredGrid)
    return first if starts else None, last if ends and last not in sheet.declared else None


def _share_usage(sheets: list[Sheet]) -> None:
    """Neighbouring pages are enough to go by, and keep the time for each page the same."""
    for start in range(0, len(sheets), _USAGE_PAGES):
        near = sheets[max(min(start, len(sheets) - _USAGE_PAGES), 0) : start + _USAGE_PAGES]
        usage = usage_of([box for sheet in near for box in sheet.boxes])
        for sheet in sheets[start : start + _USAGE_PAGES]:
            sheet.area.usage = usage


def _share_margins(sheets: list[Sheet]) -> None:
    """Give a page with little text the margins of the full pages of its size."""
    by_height: dict[int, list[Area]] = {}
    for sheet in sheets:
        by_height.setdefault(round(sheet.height), []).append(sheet.area)
    for areas in by_height.values():
        left = sorted([area.left for area in areas])[len(areas) // 2]
        right = sorted([area.right for area in areas])[len(areas) // 2]
        for area in areas:
            area.axis = (left + right) / 2
            if area.right - area.left < 0.9 * (right - left):
                area.left, area.right = min(area.left, left), max(area.right, right)

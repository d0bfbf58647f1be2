"""Arranges a run of pages that have rules as well as text."""

import re
from itertools import pairwise
from typing import Final

from filingmill_builder.geometry.area import Area
from filingmill_builder.geometry.continuation import drop_repeated_header, fits_under, join
from filingmill_builder.geometry.flow import flow, margins
from filingmill_builder.geometry.grids import Grid, Region, fill_grids
from filingmill_builder.geometry.lines import Line, boxes_of, find_lines
from filingmill_builder.geometry.overflow import (
    append_rules,
    closing_rows,
    opening_rows,
    rest_of_paragraph,
)
from filingmill_builder.geometry.ruled import region_blocks
from filingmill_builder.geometry.shapes import Box, Rule
from filingmill_builder.geometry.unruled import dissolve_partial_grids
from filingmill_builder.geometry.usage import Usage
from filingmill_builder.model.blocks import Block, text_of
from filingmill_builder.model.omissions import Omission, Reason

_DIGITS: Final = re.compile(r"[\d\s()/.–-]+")
_FOLIO: Final = re.compile(r"[-– ]*\d{1,3}[-– ]*")
_MARGIN: Final = 0.14
_USAGE_PAGES: Final = 60


class Sheet:
    """One page's text and lines. `levels` and `uprights` are inked, and `edges` bound shading."""

    def __init__(
        self,
        height: float,
        boxes: list[Box],
        levels: list[Rule],
        uprights: list[Rule],
        edges: list[Rule],
    ) -> None:
        self.height = height
        self.boxes = boxes
        left, right = margins(boxes)
        self.area = Area(left, right, levels, edges, Usage(boxes))
        self.region = Region(left, 0.0, right, height)
        fill_grids(self.region, boxes, levels, uprights)
        self.marginal = {
            _fingerprint(box)
            for box in self.region.boxes
            if not _MARGIN * height < box.top < (1 - _MARGIN) * height
        }
        self.lines: list[Line] = []
        self.head: list[Box] = []
        self.foot: list[Box] = []


def arrange_sheets(sheets: list[Sheet], omissions: list[Omission]) -> list[list[Block]]:
    """The blocks of each sheet. A table that runs over pages stands whole on the first of them."""
    _share_margins(sheets)
    _share_usage(sheets)
    for index, sheet in enumerate(sheets):
        dissolve_partial_grids(sheet.region)
        _set_furniture_apart(
            sheet, sheets[max(index - 2, 0) : index] + sheets[index + 1 : index + 3]
        )
    _join_ruled(sheets, omissions)
    _join_borderless(sheets)
    for above, below in pairwise(sheets):
        _join_paragraph(above, below)
    return [
        flow(find_lines(sheet.head), sheet.area)
        + region_blocks(sheet.region, sheet.area)
        + flow(find_lines(sheet.foot), sheet.area)
        for sheet in sheets
    ]


def arrange_plainly(sheets: list[Sheet]) -> list[list[Block]]:
    """The blocks of each sheet with no guesses: its ruled tables, and a paragraph for each line."""
    for sheet in sheets:
        sheet.area.plain = True
    return [region_blocks(sheet.region, sheet.area) for sheet in sheets]


def _fingerprint(box: Box) -> tuple[int, str]:
    return round(box.top), _DIGITS.sub("", text_of(box.runs))


def _set_furniture_apart(sheet: Sheet, neighbours: list[Sheet]) -> None:
    """Keep a running head or a folio out of the tables and columns beside it.

    A table's repeated header stays: furniture has three parts at most, and one amount.
    """
    region = sheet.region
    top = min([grid.top for grid in region.grids], default=sheet.height)
    bottom = max([grid.bottom for grid in region.grids], default=0.0)
    lines = find_lines(region.boxes)
    while lines and lines[-1].top > max(bottom, sheet.height / 2):
        if not _is_furniture(lines[-1], sheet, neighbours):
            break
        sheet.foot += boxes_of([lines.pop()])
    while lines and lines[0].bottom < top and _is_furniture(lines[0], sheet, neighbours):
        if (
            len(lines) > 1
            and len(lines[1].phrases) > 1
            and lines[1].top - lines[0].bottom < lines[0].size
        ):
            break
        sheet.head += boxes_of([lines.pop(0)])
    region.boxes = boxes_of(lines)
    sheet.lines = lines


def _is_furniture(line: Line, sheet: Sheet, neighbours: list[Sheet]) -> bool:
    if len(line.phrases) > 3 or sum([p.figure and len(p.text) > 1 for p in line.phrases]) > 1:
        return False
    return all(
        mark in sheet.marginal and any(mark in other.marginal for other in neighbours)
        for mark in map(_fingerprint, boxes_of([line]))
    ) or (
        _FOLIO.fullmatch(line.whole().text) is not None
        and _fingerprint(line.phrases[0].boxes[0]) in sheet.marginal
    )


def _join_ruled(sheets: list[Sheet], omissions: list[Omission]) -> None:
    running: Grid | None = None
    for sheet in sheets:
        first, last = _grids_at_edges(sheet)
        if running is not None and first is not None and fits_under(running, first):
            header = drop_repeated_header(running, first)
            if header:
                omissions.append(Omission(Reason.REPEATED_HEADER, "\n".join(header)))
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
    return first if starts else None, last if ends else None


def _join_borderless(sheets: list[Sheet]) -> None:
    closing: list[Line] = []
    host, bottom = None, 0.0
    for sheet in sheets:
        grids, lines = sheet.region.grids, sheet.lines
        rows = opening_rows(lines, sheet.area, closing) if closing else []
        if host and rows and all(grid.top > rows[-1].bottom for grid in grids):
            size = rows[0].size
            shift = bottom + 0.75 * size - rows[0].top
            host.region.boxes += [box.lowered(shift) for box in boxes_of(rows)]
            top, end = rows[0].top - 0.4 * size, rows[-1].bottom + 0.7 * size
            append_rules(host.area.rules, sheet.area.rules, top, end, shift)
            append_rules(host.area.edges, sheet.area.edges, top, end, shift)
            bottom = rows[-1].bottom + shift
            lines = lines[len(rows) :]
            sheet.lines, sheet.region.boxes = lines, boxes_of(lines)
            host.lines = []  # It ends in a table now.
            if not lines and not grids:
                continue
        closing = closing_rows(lines, sheet.area)
        if closing and all(grid.bottom < closing[-1].top for grid in grids):
            host, bottom = sheet, closing[-1].bottom
        if host is not sheet or bottom < 0.6 * sheet.height:
            closing = []


def _join_paragraph(above: Sheet, below: Sheet) -> None:
    """Bring the rest of a paragraph back from the next page."""
    if not above.lines or not below.lines:
        return
    last = above.lines[-1]
    if last.bottom < 0.6 * above.height or any(g.bottom > last.top for g in above.region.grids):
        return
    rest = rest_of_paragraph(above.lines, below.lines, above.area)
    if rest and all(grid.top > below.lines[len(rest) - 1].top for grid in below.region.grids):
        above.region.boxes += boxes_of(rest)
        below.lines = below.lines[len(rest) :]
        below.region.boxes = boxes_of(below.lines)


def _share_usage(sheets: list[Sheet]) -> None:
    """Neighbouring pages are enough to go by, and keep the time for each page the same."""
    for start in range(0, len(sheets), _USAGE_PAGES):
        near = sheets[max(min(start, len(sheets) - _USAGE_PAGES), 0) : start + _USAGE_PAGES]
        usage = Usage([box for sheet in near for box in sheet.boxes])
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

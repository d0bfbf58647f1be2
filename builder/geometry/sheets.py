"""Arranges a run of pages that have rules as well as text."""

import re
from typing import Final

from builder.geometry.continuation import drop_repeated_header, fits_under, join
from builder.geometry.grids import Grid, Region, fill_grids
from builder.geometry.ruled import region_blocks
from builder.geometry.shapes import Area, Box, Rule
from builder.model import Block, text_of
from builder.omissions import Omission, Reason

_DIGITS: Final = re.compile(r"[\d\s()/.–-]+")
_MARGIN: Final = 0.14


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
        left = min([box.left for box in boxes], default=0.0)
        right = max([box.right for box in boxes], default=0.0)
        self.area = Area(left, right, levels, edges)
        self.region = Region(left, 0.0, right, height)
        fill_grids(self.region, boxes, levels, uprights)
        self.marginal = {
            _fingerprint(box)
            for box in self.region.boxes
            if not _MARGIN * height < box.top < (1 - _MARGIN) * height
        }


def arrange_sheets(sheets: list[Sheet], omissions: list[Omission]) -> list[list[Block]]:
    """The blocks of each sheet. A ruled table that runs over pages stands whole on its first."""
    running: Grid | None = None
    for index, sheet in enumerate(sheets):
        neighbours = sheets[max(index - 2, 0) : index] + sheets[index + 1 : index + 3]
        first, last = _tables_at_edges(sheet, neighbours)
        if running is not None and first is not None and fits_under(running, first):
            header = drop_repeated_header(running, first)
            if header:
                omissions.append(Omission(Reason.REPEATED_HEADER, "\n".join(header)))
            join(running, first)
            sheet.region.grids.remove(first)
            if last is first:
                continue
        running = last
    _share_margins(sheets)
    return [region_blocks(sheet.region, sheet.area) for sheet in sheets]


def arrange_plainly(sheets: list[Sheet]) -> list[list[Block]]:
    """The blocks of each sheet with no guesses: its ruled tables, and a paragraph for each line."""
    for sheet in sheets:
        sheet.area.plain = True
    return [region_blocks(sheet.region, sheet.area) for sheet in sheets]


def _fingerprint(box: Box) -> tuple[int, str]:
    return round(box.top), _DIGITS.sub("", text_of(box.runs))


def _tables_at_edges(sheet: Sheet, neighbours: list[Sheet]) -> tuple[Grid | None, Grid | None]:
    """The ruled tables that only a running head or a folio parts from the top and the bottom."""
    grids = sheet.region.grids
    if not grids:
        return None, None
    body = [box for box in sheet.region.boxes if not _is_furniture(box, sheet, neighbours)]
    first = min(grids, key=lambda grid: grid.top)
    last = max(grids, key=lambda grid: grid.bottom)
    starts = all(box.bottom > first.top for box in body)
    ends = all(box.top < last.bottom for box in body) and last.bottom > 0.5 * sheet.height
    return first if starts else None, last if ends else None


def _is_furniture(box: Box, sheet: Sheet, neighbours: list[Sheet]) -> bool:
    mark = _fingerprint(box)
    return mark in sheet.marginal and (
        not mark[1] or any(mark in other.marginal for other in neighbours)
    )


def _share_margins(sheets: list[Sheet]) -> None:
    """Give a page with little text the margins of the full pages of its size."""
    by_height: dict[int, list[Area]] = {}
    for sheet in sheets:
        by_height.setdefault(round(sheet.height), []).append(sheet.area)
    for areas in by_height.values():
        left = sorted([area.left for area in areas])[len(areas) // 2]
        right = sorted([area.right for area in areas])[len(areas) // 2]
        for area in areas:
            if area.right - area.left < 0.9 * (right - left):
                area.left, area.right = min(area.left, left), max(area.right, right)

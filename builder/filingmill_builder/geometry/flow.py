"""Puts the columns, tables and paragraphs of an area in reading order."""

from filingmill_builder.geometry.aligned import find_tables
from filingmill_builder.geometry.aligned_cells import aligned_table
from filingmill_builder.geometry.columns import find_gutter
from filingmill_builder.geometry.lines import Line, find_lines
from filingmill_builder.geometry.paragraphs import find_paragraphs, run_on
from filingmill_builder.geometry.shapes import Area, Box, usage_of
from filingmill_builder.geometry.wording import (
    ends_sentence,
    is_unfinished,
    starts_with_number,
)
from filingmill_builder.model.blocks import Block, Paragraph


def arrange(boxes: list[Box]) -> list[Block]:
    """The paragraphs and tables that one page's `boxes`, given in any order, make up."""
    shown = [box for box in boxes if box.text]
    if not shown:
        return []
    left, right = margins(shown)
    return flow(find_lines(shown), Area(left, right, [], [], usage_of(shown)))


def margins(boxes: list[Box]) -> tuple[float, float]:
    left = min([box.left for box in boxes], default=0.0)
    return left, max([box.right for box in boxes], default=0.0)


def flow(lines: list[Line], area: Area) -> list[Block]:
    found = find_gutter(lines)
    if found is None:
        return _single_column(lines, area)
    start, end, gutter = found
    left, right = [
        flow(find_lines(side), area.between(*margins(side)))
        for side in sides(lines[start:end], gutter)
    ]
    return flow(lines[:start], area) + across_columns(left, right, area) + flow(lines[end:], area)


def sides(lines: list[Line], gutter: float) -> tuple[list[Box], list[Box]]:
    phrases = [phrase for line in lines for phrase in line.phrases]
    return (
        [box for phrase in phrases if phrase.right <= gutter for box in phrase.boxes],
        [box for phrase in phrases if phrase.right > gutter for box in phrase.boxes],
    )


def across_columns(left: list[Block], right: list[Block], area: Area) -> list[Block]:
    """Both columns, with a sentence that goes on from one to the other made whole."""
    last, first = left[-1], right[0]
    if isinstance(last, Paragraph) and isinstance(first, Paragraph) and last.size == first.size:
        before, after = last.text, first.text
        cut = after[0].islower() or is_unfinished(before[-8:])
        if cut and not area.plain and not ends_sentence(before) and not starts_with_number(after):
            run_on(last.runs, first.runs, False, area.usage)
            last.origin = min(last.origin, first.origin)
            return left + right[1:]
    return left + right


def _single_column(lines: list[Line], area: Area) -> list[Block]:
    blocks: list[Block] = []
    done = 0
    for start, end in find_tables(lines, area):
        blocks += find_paragraphs(lines[done:start], area)
        blocks.append(aligned_table(lines[start:end], area))
        done = end
    blocks += find_paragraphs(lines[done:], area)
    return blocks

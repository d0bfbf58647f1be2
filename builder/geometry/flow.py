"""Puts the columns, tables and paragraphs of an area in reading order."""

from builder.geometry.aligned import find_tables
from builder.geometry.aligned_cells import aligned_table
from builder.geometry.columns import find_gutter
from builder.geometry.lines import Line, find_lines
from builder.geometry.paragraphs import find_paragraphs
from builder.geometry.shapes import Area, Box
from builder.model import Block, Paragraph, text_of


def arrange(boxes: list[Box]) -> list[Block]:
    """The paragraphs and tables that one page's `boxes`, given in any order, make up."""
    shown = [box for box in boxes if text_of(box.runs).strip()]
    if not shown:
        return []
    area = Area(min([box.left for box in shown]), max([box.right for box in shown]), [], [])
    return flow(find_lines(shown), area)


def flow(lines: list[Line], area: Area) -> list[Block]:
    if area.plain:
        return [Paragraph(list(line.whole().runs)) for line in lines]
    found = find_gutter(lines)
    if found is None:
        return _single_column(lines, area)
    start, end, gutter = found
    phrases = [phrase for line in lines[start:end] for phrase in line.phrases]
    blocks = flow(lines[:start], area)
    for side in (
        [box for phrase in phrases if phrase.right <= gutter for box in phrase.boxes],
        [box for phrase in phrases if phrase.right > gutter for box in phrase.boxes],
    ):
        margins = min([box.left for box in side]), max([box.right for box in side])
        blocks += flow(find_lines(side), area.between(*margins))
    return blocks + flow(lines[end:], area)


def _single_column(lines: list[Line], area: Area) -> list[Block]:
    blocks: list[Block] = []
    done = 0
    for start, end in find_tables(lines, area):
        blocks += find_paragraphs(lines[done:start], area)
        blocks.append(aligned_table(lines[start:end], area))
        done = end
    blocks += find_paragraphs(lines[done:], area)
    return blocks

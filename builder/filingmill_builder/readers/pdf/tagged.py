"""What a tagged PDF declares about a page: its tables, its headings and its paragraphs' ends.

Tags are often wrong, so a table is believed only if its cells lie on the page as it says.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from filingmill_builder.geometry import Box
from filingmill_builder.geometry.grids import DeclaredCell, DeclaredGrid
from filingmill_builder.model.blocks import Cell, Paragraph
from filingmill_builder.model.grid import Grid
from filingmill_builder.parse.pdf.page import Element

_LEVELS: Final = frozendict(Title=1, H1=1, H2=2, H3=3, H4=4, H5=5, H6=6)
_PARAGRAPHS: Final = ("P", "LI", "H", "Caption", "TOCI", *_LEVELS)

type Children = list[Element | int]


def declared_tables(structure: Children, by_tag: dict[int, list[Box]]) -> list[DeclaredGrid]:
    """The page's believable tables. Boxes also get the `part` and `level` of their paragraph."""
    for part, element in enumerate(_outermost(structure, _PARAGRAPHS), 1):
        for box in _boxes(element, by_tag):
            box.part, box.level = part, _LEVELS.get(element.role, 0)
    return list(_tables(structure, by_tag))


def _tables(children: Children, by_tag: dict[int, list[Box]]) -> Iterator[DeclaredGrid]:
    """A table that holds another only places it."""
    for table in _outermost(children, ("Table",)):
        if any(_outermost(table.children, ("Table",))):
            yield from _tables(table.children, by_tag)
        elif (cells := _cells(table, by_tag)) and _lie_as_declared(cells):
            yield DeclaredGrid(cells)


def _outermost(children: Children, roles: tuple[str, ...]) -> Iterator[Element]:
    for child in children:
        if isinstance(child, Element):
            yield from [child] if child.role in roles else _outermost(child.children, roles)


def _boxes(element: Element, by_tag: dict[int, list[Box]]) -> list[Box]:
    return [
        box
        for child in element.children
        for box in (by_tag.get(child, []) if isinstance(child, int) else _boxes(child, by_tag))
    ]


def _cells(table: Element, by_tag: dict[int, list[Box]]) -> list[DeclaredCell]:
    grid = Grid()
    filled: list[tuple[int, Cell, list[Box], bool]] = []
    for number, row in enumerate(_outermost(table.children, ("TR",))):
        grid.start_row()
        for element in row.children:
            if isinstance(element, Element):
                grid.start_cell(element.colspan, element.rowspan)
                if boxes := _boxes(element, by_tag):
                    cell = grid.end_cell([Paragraph([])], False)
                    filled.append((number, cell, boxes, element.role == "TH"))
    grid.finish()
    return [DeclaredCell(*each) for each in filled]


def _lie_as_declared(cells: list[DeclaredCell]) -> bool:
    """Whether it has rows and columns, and its rows go down the page and its columns across."""
    rows: dict[int, list[DeclaredCell]] = {}
    starts: dict[int, float] = {}
    ends: dict[int, float] = {}
    for each in cells:
        rows.setdefault(each.row, []).append(each)
        first, last = each.cell.column, each.cell.column + each.cell.colspan - 1
        starts[first] = min(starts.get(first, each.left), each.left)
        ends[last] = max(ends.get(last, each.left), each.left)
    if sum(len(row) > 1 for row in rows.values()) < 2:
        return False
    tops = [min(each.top for each in row) for row in rows.values()]
    is_across = all(
        ends[before] < starts[column] + 1 for before in ends for column in starts if before < column
    )
    return is_across and all(upper < lower for upper, lower in pairwise(tops))

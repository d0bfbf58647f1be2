"""Absolutely positioned content, read by its coordinates."""

from itertools import groupby
from typing import TYPE_CHECKING, Final

from filingmill_builder.model.blocks import IMAGE, Block, Paragraph
from filingmill_builder.readers.html.flow import Flow

if TYPE_CHECKING:
    from filingmill_builder.geometry import Box

_EMS_A_CHARACTER: Final = 0.47
_LONGEST_LINE: Final = 200


class Placed:
    """The blocks of one positioned element, and its corner on the page in points."""

    def __init__(self, blocks: list[Block], left: float, top: float) -> None:
        self.blocks = blocks
        self.left = left
        self.top = top

    def line(self) -> Paragraph | None:
        """Its text, if that is one line, which may then be part of a paragraph or a table."""
        block = self.blocks[0]
        if len(self.blocks) > 1 or not isinstance(block, Paragraph) or block.runs[0].style & IMAGE:
            return None
        return block if len(block.text) <= _LONGEST_LINE and "\n" not in block.text else None


class Canvas:
    """Positioned elements, held until the text around them goes on."""

    def __init__(self) -> None:
        self._placed: list[Placed] = []
        self._corners = [(0.0, 0.0)]

    def enter(self, left: float, top: float) -> None:
        outer_left, outer_top = self._corners[-1]
        self._corners.append((outer_left + left, outer_top + top))

    def leave(self, blocks: list[Block]) -> None:
        left, top = self._corners.pop()
        if blocks:
            self._placed.append(Placed(blocks, left, top))

    def is_due(self) -> bool:
        return len(self._placed) > 0 and len(self._corners) == 1

    def empty_into(self, flow: Flow) -> None:
        for block in _in_reading_order(self._placed):
            flow.add_block(block)
        self._placed = []


def _in_reading_order(placed: list[Placed]) -> list[Block]:
    from filingmill_builder.geometry import arrange

    blocks: list[Block] = []
    placed.sort(key=lambda item: (item.top, item.left))
    for whole, group in groupby(placed, key=lambda item: item.line() is None):
        if whole:
            blocks.extend([block for item in group for block in item.blocks])
        else:
            items = list(group)
            arranged = arrange([_box(item) for item in items])
            _take_places([item.blocks[0] for item in items], arranged)
            blocks.extend(arranged)
    return blocks


def _take_places(lines: list[Block], arranged: list[Block]) -> None:
    """Each block that was made of `lines` covers all of their source."""
    origin = min([line.origin for line in lines])
    origin_end = max([line.origin_end for line in lines])
    for block in arranged:
        block.origin, block.origin_end = origin, origin_end
    if arranged:
        arranged[0].anchors = tuple([anchor for line in lines for anchor in line.anchors])


def _box(item: Placed) -> Box:
    from filingmill_builder.geometry import Box

    line = item.line()
    assert line is not None
    left = item.left + line.offset
    right = left + len(line.text) * line.size * _EMS_A_CHARACTER
    return Box(line.runs, left, item.top, right, item.top + line.size, line.size)

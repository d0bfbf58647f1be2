"""Laying out a Korean document: the shared table shaper, with Korean captions and titles.

These formats have no running heads in their text, so nothing is taken for page furniture. Bullets
such as `□`, `○` and `■` stay as typed, because they tell levels and ticked boxes apart.
"""

from typing import Final

from filingmill_builder.layout.frames import unframe
from filingmill_builder.layout.korean.captions import TITLE_NUMBER, lift_captions
from filingmill_builder.layout.korean.dividing import divide
from filingmill_builder.layout.korean.headers import declare_header
from filingmill_builder.layout.korean.inner import InnerTables
from filingmill_builder.layout.korean.titles import find_titles
from filingmill_builder.layout.prose import set_indents
from filingmill_builder.layout.tables import shape, shape_plainly
from filingmill_builder.model.blocks import CENTER, Block, PageBreak, Paragraph, Table
from filingmill_builder.model.runs import joined

_TITLE_SIZE: Final = 14.0
_DISPLAY_SIZE: Final = 18.0
_LONGEST_TITLE: Final = 80
_DIVISIONS: Final = 3
"""How many times over the parts of a table are divided."""


def arrange(blocks: list[Block], plain: bool, has_sections: bool) -> list[Block]:
    """`has_sections` says that the headings in `blocks` are outermost, as DART's are."""
    flow = _Flow()
    if plain:
        flow.add_plainly(blocks)
    else:
        flow.add(blocks, _DIVISIONS)
        find_titles(flow.blocks, has_sections)
        set_indents(flow.blocks)
    return flow.blocks


class _Flow:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._inner = InnerTables()

    def add(self, blocks: list[Block], divisions: int) -> None:
        for block in _lifted(unframe(_lifted(blocks))):
            above = self.blocks[-1] if self.blocks else None
            if isinstance(block, Table):
                parts = divide(block, above) if divisions else []
                if len(parts) > 1:
                    self.add(parts, divisions - 1)
                else:
                    self._add_table(block)
            elif not isinstance(block, PageBreak) and not _joins_title(above, block):
                self.blocks.append(block)

    def _add_table(self, table: Table) -> None:
        declare_header(table, plain=False)
        inner = self._inner.take_from(table)
        self.blocks.append(shape(table))
        if inner:
            self.add(inner, _DIVISIONS)

    def add_plainly(self, blocks: list[Block]) -> None:
        for block in blocks:
            if isinstance(block, Table):
                declare_header(block, plain=True)
                inner = self._inner.take_from(block)
                self.blocks.append(shape_plainly(block))
                self.add_plainly(inner)
            elif not isinstance(block, PageBreak):
                self.blocks.append(block)


def _joins_title(above: Block | None, below: Block) -> bool:
    """Make one line of a title that is set as two, or whose number has a box of its own."""
    if not isinstance(above, Paragraph) or not isinstance(below, Paragraph) or below.marker:
        return False
    if above.size < _TITLE_SIZE or below.size < _TITLE_SIZE:
        return False
    first, second = above.text, below.text
    if not first or not second or len(first) + len(second) > _LONGEST_TITLE:
        return False
    is_wrapped = above.align == below.align == CENTER and above.size == below.size >= _DISPLAY_SIZE
    if not is_wrapped and (first.isdigit() or not TITLE_NUMBER.fullmatch(first)):
        return False
    above.runs = joined(above.runs, " ", below.runs)
    return True


def _lifted(blocks: list[Block]) -> list[Block]:
    flow: list[Block] = []
    for block in blocks:
        if isinstance(block, Table):
            flow.extend(lift_captions(block))
        else:
            flow.append(block)
    return flow

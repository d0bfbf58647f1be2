"""Laying out a Korean document: the shared table shaper, with Korean captions and titles.

These formats have no running heads in their text, so nothing is taken for page furniture. Bullets
such as `□`, `○` and `■` stay as typed, because they tell levels and ticked boxes apart.
"""

from typing import Final

from builder.layout import lay_out_plainly
from builder.layout.frames import unframe
from builder.layout.prose import set_indents
from builder.layout.runs import joined
from builder.layout.tables import shape
from builder.model import CENTER, Block, PageBreak, Paragraph, Table
from builder.readers.korean.tables import TITLE_NUMBER, declare_header, lift_captions
from builder.readers.korean.titles import find_titles

_TITLE_SIZE: Final = 14.0
_DISPLAY_SIZE: Final = 18.0
_LONGEST_TITLE: Final = 80


def arrange(blocks: list[Block], plain: bool, has_sections: bool) -> list[Block]:
    """`has_sections` says that the headings in `blocks` are outermost, as DART's are."""
    if plain:
        return lay_out_plainly(blocks)
    flow: list[Block] = []
    for block in _lifted(unframe(_lifted(blocks))):
        if isinstance(block, Table):
            declare_header(block)
            flow.append(shape(block))
        elif not isinstance(block, PageBreak) and not (flow and _joins_title(flow[-1], block)):
            flow.append(block)
    find_titles(flow, has_sections)
    set_indents(flow)
    return flow


def _joins_title(above: Block, below: Block) -> bool:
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
        flow.extend(lift_captions(block) if isinstance(block, Table) else [block])
    return flow

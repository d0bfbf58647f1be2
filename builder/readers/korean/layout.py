"""Laying out a Korean document: the shared table shaper, with Korean captions and titles.

These formats have no running heads in their text, so nothing is taken for page furniture. Bullets
such as `□`, `○` and `■` stay as typed, because they tell levels and ticked boxes apart.
"""

from builder.layout import lay_out_plainly
from builder.layout.frames import unframe
from builder.layout.prose import set_indents
from builder.layout.tables import shape
from builder.model import Block, PageBreak, Table
from builder.readers.korean.tables import declare_header, lift_captions
from builder.readers.korean.titles import find_titles


def arrange(blocks: list[Block], plain: bool, has_sections: bool) -> list[Block]:
    """`has_sections` says that the headings in `blocks` are outermost, as DART's are."""
    if plain:
        return lay_out_plainly(blocks)
    flow: list[Block] = []
    for block in _lifted(unframe(_lifted(blocks))):
        if isinstance(block, Table):
            declare_header(block)
            flow.append(shape(block))
        elif not isinstance(block, PageBreak):
            flow.append(block)
    find_titles(flow, has_sections)
    set_indents(flow)
    return flow


def _lifted(blocks: list[Block]) -> list[Block]:
    flow: list[Block] = []
    for block in blocks:
        flow.extend(lift_captions(block) if isinstance(block, Table) else [block])
    return flow

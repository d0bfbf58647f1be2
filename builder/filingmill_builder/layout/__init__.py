"""From blocks as a page places them to blocks as a reader understands them."""

from filingmill_builder.layout.fixed_width import close_fences, offer_titles, split_fixed
from filingmill_builder.layout.frames import unframe
from filingmill_builder.layout.furniture import remove_furniture
from filingmill_builder.layout.headings import find_headings
from filingmill_builder.layout.prose import attach_lone_markers, find_list_item, set_indents
from filingmill_builder.layout.rejoining import shape_and_rejoin
from filingmill_builder.layout.tables import shape_plainly
from filingmill_builder.model.blocks import Block, PageBreak, Paragraph, Table
from filingmill_builder.model.omissions import Omission


def lay_out(blocks: list[Block], omissions: list[Omission], headings: bool = True) -> list[Block]:
    """Make every guess about layout, and add to `omissions` what that leaves out.

    The given blocks are changed, so they cannot be laid out again.
    """
    blocks = remove_furniture(split_fixed(unframe(blocks)), omissions)
    blocks = shape_and_rejoin(attach_lone_markers(blocks), omissions)
    offers = offer_titles(blocks)
    if headings:
        find_headings(blocks)
    blocks = close_fences(blocks, offers)
    for block in blocks:
        if isinstance(block, Paragraph):
            find_list_item(block)
    set_indents(blocks)
    return blocks


def lay_out_plainly(blocks: list[Block]) -> list[Block]:
    """Make no guess: all text stays, and tables lose only their empty rows and columns."""
    return [
        shape_plainly(block) if isinstance(block, Table) else block
        for block in blocks
        if not isinstance(block, PageBreak)
    ]

"""Stored Markdown, which has no model any more, read back into blocks for the one chunker."""

from collections.abc import Iterator
from itertools import accumulate

from filingmill_builder.chunking import cutting
from filingmill_builder.chunking.passages import passages_of
from filingmill_builder.chunking.units import Size
from filingmill_builder.layout.fixed_width import split_fixed
from filingmill_builder.model.blocks import Block, Fixed
from filingmill_builder.readback.blocks import read_blocks


def cut(markdown: str, limit: int, size: Size = len) -> Iterator[cutting.Piece]:
    """Cut a text of any length into consecutive pieces whose `size` is at most `limit`."""
    passages = passages_of(markdown, stored_blocks(markdown, 0, len(markdown), True), len(markdown))
    return cutting.cut(markdown, passages, limit, size)


def stored_blocks(markdown: str, start: int, end: int, skim: bool) -> Iterator[Block]:
    """The blocks of `markdown[start:end]`, with each fence in its paragraphs and tables."""
    for block in read_blocks(markdown, start, end, skim=skim):
        if isinstance(block, Fixed) and block.text.strip():
            yield from _split(block, markdown.index("\n", block.start) + 1)
        else:
            yield block


def _split(fence: Fixed, first: int) -> list[Block]:
    """Each line's origin is its place in the Markdown, so the blocks' origins give their spans."""
    lengths = (len(line) + 1 for line in fence.text.split("\n"))
    fence.line_origins = tuple(accumulate(lengths, initial=first))
    blocks = split_fixed([fence], titles=False)
    for block in blocks:
        assert isinstance(block, Fixed)
        block.start, block.end = block.origin, block.origin + len(block.text)
    blocks[0].start, blocks[-1].end = fence.start, fence.end
    return blocks

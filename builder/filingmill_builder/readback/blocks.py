"""Our own Markdown read back as blocks that know their spans, as a dataset's rows need."""

import re
from collections.abc import Iterator

from filingmill_builder.model.blocks import Block, Fixed, Heading, Paragraph, Records, Run
from filingmill_builder.readback.inline import read_inline
from filingmill_builder.readback.tables import read_tables

_TEXT = re.compile(r"[^\n]")
_OPENING = re.compile(r"(?P<fence>`{3,})|(?P<heading>#{1,6}) |(?P<table>\|)")
_ITEM = re.compile(r"( *)(-|\d{1,9}[.)]) ")
_PARAGRAPH_END = re.compile(r"\n\n|\n(?= *- )")


def read_blocks(
    markdown: str, start: int = 0, end: int | None = None, *, skim: bool = False
) -> Iterator[Block]:
    """The blocks of `markdown[start:end]`, each with its `start` and `end` in `markdown`.

    With `skim`, which is for gigabytes, only kinds, spans and headings are read: every table is
    an empty `Records`, and a paragraph holds its Markdown as it is.
    """
    end = len(markdown) if end is None else end
    while text := _TEXT.search(markdown, start, end):
        start = text.start()
        opening = _OPENING.match(markdown, start, end)
        stop = _block_end(markdown, start, end, opening)
        block: Block
        if not opening:
            block = _paragraph(markdown[start:stop], skim)
        elif opening["fence"]:
            block = Fixed(markdown[start:stop].partition("\n")[2].rpartition("\n")[0])
        elif opening["heading"]:
            block = Heading(len(opening["heading"]), read_inline(markdown[opening.end() : stop]))
        else:
            tables = [] if skim else read_tables(markdown[start:stop], strict=True)
            block = tables[0] if tables else Records([], [])
        block.start, block.end = start, stop
        yield block
        start = stop


def _block_end(markdown: str, start: int, end: int, opening: re.Match[str] | None) -> int:
    if not opening:
        found = _PARAGRAPH_END.search(markdown, start, end)
        stop = found.start() if found else -1
    elif fence := opening["fence"]:
        stop = markdown.find(f"\n{fence}", start, end)
        stop = stop if stop < 0 else stop + 1 + len(fence)
    else:
        stop = markdown.find("\n\n", start, end)
    return stop if stop >= 0 else end - (markdown[end - 1] == "\n")


def _paragraph(text: str, skim: bool) -> Paragraph:
    if skim:
        return Paragraph([Run(text)])
    if item := _ITEM.match(text):
        return Paragraph(read_inline(text[item.end() :]), indent=len(item[1]) // 2, marker=item[2])
    return Paragraph(read_inline(text))

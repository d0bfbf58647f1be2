"""What an engine wrote for a page, as blocks of the document model."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from filingmill_builder.model.blocks import BULLET, Block, Fixed, Heading, Paragraph
from filingmill_builder.ocr.markup import plain_reply
from filingmill_builder.readback.inline import read_inline
from filingmill_builder.readback.tables import split_tables

# Only the blocks are parsed here: `<Table 1>` is a caption to us, and no tag.
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference", "code"])
_WHOLE_REPLY_FENCED = re.compile(r"\s*```(?:markdown|md|html|latex)\n(.*)\n```\s*", re.DOTALL)


def page_blocks(text: str) -> list[Block]:
    """Headings, paragraphs, list items and tables. The tables are not yet shaped."""
    text = plain_reply(text)
    fenced = _WHOLE_REPLY_FENCED.fullmatch(text)
    blocks: list[Block] = []
    for part in split_tables(fenced[1] if fenced and "```" not in fenced[1] else text):
        blocks += _prose(part) if isinstance(part, str) else [part]
    return blocks


def _prose(markdown: str) -> Iterator[Block]:
    level = depth = 0
    marker = ""
    for token in _BLOCKS.parse(markdown):
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type == "list_item_open":
            depth += 1
            marker = token.info + token.markup if token.info else BULLET
        elif token.type == "list_item_close":
            depth -= 1
            # A line such as `7.` is text that was read, though it makes an empty item.
            if marker not in ("", BULLET):
                yield Paragraph(read_inline(marker))
            marker = ""
        elif token.type == "fence":
            yield Fixed(token.content.removesuffix("\n"))
        elif token.type == "inline" and (runs := read_inline(token.content)):
            indent = max(0, depth - 1)
            yield Heading(level, runs) if level else Paragraph(runs, indent=indent, marker=marker)
            level, marker = 0, ""

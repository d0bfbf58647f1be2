"""A document's blocks as passages of its Markdown, which leave no gap between them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from filingmill_builder.model.blocks import (
    BOLD,
    IMAGE,
    ITALIC,
    UNDERLINE,
    Block,
    Fixed,
    Heading,
    Paragraph,
    Records,
    Table,
    block_text,
)
from filingmill_builder.model.runs import shared_style

EMPHASIS = BOLD | ITALIC | UNDERLINE
LONGEST_EMPHASISED_TITLE = 900
"""A risk factor's title is a sentence or two."""

_LONGEST_PARAGRAPH = 20_000
_LONGEST_TYPED_TITLE = 400
_ANSWER_OR_CAPTION = re.compile(r"\([^()]{3,120}\)|(?:(?:Yes|No|YES|NO)\W{0,3}|[☐☑☒]\s*){1,6}")


@dataclass(slots=True)
class Passage:
    """A block as `markdown[start:end]`, with the line ends that follow it.

    Fixed-width text lies in a `fence`, and its own text is from `first` to `last`. Only where
    those differ from `start` and `end` does the passage open or close that fence.
    """

    block: Block
    start: int
    end: int
    first: int
    last: int
    fence: str = ""
    leads: bool = False
    """It is a title or the like, which must not end a chunk."""

    @property
    def is_table(self) -> bool:
        block = self.block
        return block.is_table if isinstance(block, Fixed) else isinstance(block, Table | Records)

    def words(self) -> str:
        """The text on one line, without any typed rule."""
        words = block_text(self.block).split()
        return " ".join([word for word in words if word.strip("-=_")] if self.fence else words)


def passages_of(markdown: str, blocks: Iterable[Block], end: int) -> Iterator[Passage]:
    """A passage for each block, of which the last reaches to `end`."""
    held: Passage | None = None
    for block in blocks:
        if held is None:
            held = _passage(markdown, block, "")
            continue
        is_open = bool(held.fence) and held.last == held.block.end
        passage = _passage(markdown, block, held.fence if is_open else "")
        if is_open and _is_one_paragraph(held, passage):
            held.block = joined = Fixed(f"{block_text(held.block)}\n{block_text(block)}")
            joined.end, held.last = block.end, passage.last
            continue
        yield _finished(held, block.start, block)
        held = passage
    if held:
        yield _finished(held, end, None)


def _passage(markdown: str, block: Block, open_fence: str) -> Passage:
    if not isinstance(block, Fixed):
        return Passage(block, block.start, block.end, block.start, block.end)
    first = block.start if open_fence else markdown.index("\n", block.start) + 1
    last = first + len(block.text.strip("\n"))
    fence = open_fence or markdown[block.start : first]
    return Passage(block, block.start, block.end, first, last, fence)


def _is_one_paragraph(first: Passage, second: Passage) -> bool:
    """The halves of a typed paragraph that a page's end cut have no blank line between them."""
    if first.last - first.first > _LONGEST_PARAGRAPH:
        return False
    return second.start == first.last + 1 and not first.is_table and not second.is_table


def _finished(passage: Passage, end: int, following: Block | None) -> Passage:
    passage.last = end if passage.last == passage.block.end else passage.last + 1
    passage.end = end
    passage.leads = _leads(passage) or _belongs_above(following)
    return passage


def _leads(passage: Passage) -> bool:
    block = passage.block
    if isinstance(block, Paragraph) and block.runs:
        if block.runs[-1].text.endswith(":"):
            return True
        is_short = passage.end - passage.start <= LONGEST_EMPHASISED_TITLE
        return is_short and is_emphasised(block)
    if isinstance(block, Fixed) and not block.is_table:
        if len(block.text) > _LONGEST_TYPED_TITLE:
            return block.text.endswith(":")
        words = passage.words()
        is_one_line = words[:1].isupper() and len(words) <= 80 and not words.endswith(".")
        return is_one_line or words.isupper() or words.endswith(":")
    return isinstance(block, Heading)


def is_emphasised(paragraph: Paragraph) -> bool:
    runs = paragraph.runs
    return bool(runs[0].style & (EMPHASIS | IMAGE) and shared_style(runs) & EMPHASIS)


def _belongs_above(block: Block | None) -> bool:
    """A question's boxes, and a caption such as `(Zip Code)`, stay with the line over them."""
    if not isinstance(block, Paragraph) or block.end - block.start > 130:
        return False
    return _ANSWER_OR_CAPTION.fullmatch(block.text) is not None

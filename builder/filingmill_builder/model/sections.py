"""A filing's sections and pages, worked out from its blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from filingmill_builder.model.blocks import Block, Heading, PageTurn, Table
from filingmill_builder.model.document import Document
from filingmill_builder.model.items import standard_name

_WORD = re.compile(r"\S+")


@dataclass(slots=True)
class Section:
    """A heading and all that stands under it, which is `markdown[start:end]` of its filing.

    `item` ("1A", "2.02") and `note` ("12") are set on the section that the Item or Note is, and
    `part` ("II") on all within a Part. `name` is an Item's standard name. Where an Item only points
    to text that stands elsewhere, `reference` holds its words.
    """

    title: str
    level: int
    """From 1. Markdown has six levels, and the tree goes on below them."""
    start: int
    end: int
    page: str | None
    page_index: int | None
    document: int | None
    """Its document's place in `Filing.documents`."""
    part: str | None = None
    items: tuple[str, ...] = ()
    """Several, under such a title as `Items 1 and 2`."""
    note: str | None = None
    name: str | None = None
    reference: str | None = None
    children: list[Section] = field(default_factory=list, repr=False)
    markdown: str = field(default="", repr=False, compare=False)
    """The whole filing's."""

    @property
    def item(self) -> str | None:
        return self.items[0] if self.items else None

    @property
    def text(self) -> str:
        """Its Markdown, with its heading and its subsections."""
        return self.markdown[self.start : self.end]

    def walk(self) -> Iterator[Section]:
        """This section and all within it, in order."""
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True, slots=True)
class Page:
    """Page `page_index` of a document, counted from 1. `page` is the number printed on it."""

    page_index: int
    page: str | None
    start: int
    end: int
    document: int


def sections_in(
    blocks: Sequence[Block], markdown: str, document: int | None, form: str | None
) -> list[Section]:
    """The outermost sections of one document's blocks. `form` gives its Items their names."""
    top: list[Section] = []
    path: list[Section] = []
    part, end = None, 0
    for block in blocks:
        if isinstance(block, Heading):
            level = block.level
            while path and path[-1].level >= level:
                path.pop().end = end
            inherits = block.items or any(outer.part for outer in path)
            part = block.part or (part if inherits else None)
            title = " ".join(block.text.split())
            place = (block.start, block.end, block.page, block.page_index or None, document)
            section = Section(
                title, level, *place, part, block.items, block.note, markdown=markdown
            )
            if section.item:
                section.name = standard_name(form, section.item, title)
            (path[-1].children if path else top).append(section)
            path.append(section)
        end = block.end
    for section in path:
        section.end = end
    _name_the_first_part(top)
    return top


def _name_the_first_part(top: list[Section]) -> None:
    """Many quarterly reports have no title for Part I, and one for Part II."""
    sections = [section for outer in top for section in outer.walk()]
    if next((section.part for section in sections if section.part), None) == "II":
        for section in sections:
            if section.part == "II":
                break
            for inner in section.walk() if section.items else ():
                inner.part = "I"


def pages_in(document: Document, number: int, markdown: str) -> list[Page]:
    """The pages that show any text. Together they hold all of a paged document's own text."""
    starts: list[tuple[int, int, str | None]] = []
    for block in document.blocks:
        if block.page_index and (not starts or block.page_index > starts[-1][1]):
            starts.append((block.start, block.page_index, block.page))
        for turn, offset in zip(block.turns, _offsets(block, markdown), strict=True):
            starts.append((offset, turn.page_index, turn.page))
    ends = [start for start, _, _ in starts[1:]] + [document.end] if starts else []
    return [
        Page(index, label, start, end, number)
        for (start, index, label), end in zip(starts, ends, strict=True)
    ]


def _offsets(block: Block, markdown: str) -> list[int]:
    """Where in the Markdown each of a block's further pages begins."""
    if not block.turns:
        return []
    if isinstance(block, Table):
        # The rows are the last lines, whatever the dialect made of the header.
        lines = markdown[block.start : block.end].split("\n")
        starts = [block.start]
        for line in lines:
            starts.append(starts[-1] + len(line) + 1)
        return [starts[len(lines) - len(block.rows) + turn.at] for turn in block.turns]
    words = [word.start() for word in _WORD.finditer(markdown, block.start, block.end)]
    skipped = int(markdown.startswith("- ", block.start))
    return [words[min(turn.at + skipped, len(words) - 1)] for turn in block.turns]


def page_of_row(table: Table, row: int) -> PageTurn:
    """The page on which a row of a table stands, which may have run over several."""
    first = PageTurn(0, table.page_index, table.page)
    return next((turn for turn in reversed(table.turns) if turn.at <= row), first)

"""Fixed-width text, which stays as typed: its paragraphs, its tables and its titles.

`split_fixed` cuts it into blocks that the other layout rules can weigh, `offer_titles` hands
some to the heading detector, and `close_fences` puts all that is left back into fences.
"""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.fixed_width.tables import TypedTable, find_tables
from filingmill_builder.layout.fixed_width.titles import Title, TitleFinder, as_paragraph
from filingmill_builder.model.blocks import Block, Fixed, PageBreak, Paragraph, TableTags

_FOOTNOTE_TAG: Final = re.compile(r"<(F\d{1,3})>")
_EDGE_LINE: Final = re.compile(
    r" {20,}(?:page )?[-( ]*(?:[a-z]{1,3}-)?\d{1,3}[-) ]*", re.IGNORECASE
)
_ENDS_A_CLAUSE: Final = re.compile(r"[.:;!?][\"')\]]*$")
_PAGE_MARK: Final = re.compile(r"continued|^(?:page )?(?:[a-z]{1,3}-)?\d{1,3}(?: of \d+)?$")
_FULL_LINE: Final = 50
_LONGEST_LINE: Final = 400
_PROSE: Final = "prose " * 20

type Offers = list[tuple[Paragraph, str, Fixed]]
"""Each paragraph that stands in for a typed title, its text when offered, and that title."""


def split_typed_text(draft: Draft) -> None:
    draft.blocks = split_fixed(draft.blocks)


def split_fixed(blocks: list[Block], titles: bool = True) -> list[Block]:
    """`blocks` with each stretch of fixed-width text cut into paragraphs, tables and titles."""
    splitter = _Splitter(titles)
    for block in blocks:
        if isinstance(block, Fixed):
            splitter.split(block)
        else:
            splitter.add(block)
    return splitter.flow


class _Splitter:
    def __init__(self, titles: bool) -> None:
        self.flow: list[Block] = []
        self._titles = TitleFinder() if titles else None
        self._page = Fixed("")
        self._lines: list[str] = []
        self._seen: list[str] = []
        """The lines as the rules see them: one too long for a title or a row is any prose."""
        self._tagged: list[TableTags] = []
        self._last_table: TypedTable | None = None
        """The table that the next may continue: only page furniture has come since."""

    def add(self, block: Block) -> None:
        if not isinstance(block, PageBreak):
            self._last_table = None
        self.flow.append(block)

    def split(self, page: Fixed) -> None:
        text = _FOOTNOTE_TAG.sub(r"(\1)", page.text) if "<F" in page.text else page.text
        self._page, self._lines = page, text.split("\n")
        self._seen = [line if len(line) <= _LONGEST_LINE else _PROSE for line in self._lines]
        self._tagged = list(reversed(page.tagged))
        first, done = len(self.flow), 0
        for title in self._titles.titles_in(self._seen) if self._titles else []:
            self._add_text(done, title.start)
            done = self._add_title(title)
        self._add_text(done, len(self._lines))
        for block in self.flow[first : first + 1]:
            block.anchors = page.anchors

    def _add_title(self, title: Title) -> int:
        """Add a title and return the line after it. Text that runs on from it keeps its column."""
        line = self._lines[title.start]
        self._last_table = None
        block = self._add_lines(title.start, title.end)
        block.is_title = True
        if not title.cut:
            return title.end
        block.text = line[: title.cut].rstrip()
        self._seen[title.start] = self._lines[title.start] = line[title.cut :].rjust(len(line))
        return title.start

    def _add_text(self, start: int, end: int) -> None:
        while self._tagged and self._tagged[-1].start < end:
            tags = self._tagged[-1]
            if start < tags.end:
                self._add_tables(start, max(start, tags.start), None)
                self._add_tables(max(start, tags.start), min(end, tags.end), tags)
                start = min(end, tags.end)
            if tags.end > end:
                break  # a title stands within it
            self._tagged.pop()
        self._add_tables(start, end, None)

    def _add_tables(self, start: int, end: int, tags: TableTags | None) -> None:
        end = min(end, len(self._lines))
        for table in find_tables(self._seen, start, end, tags):
            self._add_paragraphs(start, table.start)
            if self._last_table is not None:
                table.continue_from(self._last_table)
            self._add_lines(table.start, table.end).read_table = table.read
            self._last_table, start = table, table.end
        self._add_paragraphs(start, end)

    def _add_paragraphs(self, start: int, end: int) -> None:
        """A block for each paragraph, and for a page's first or last line if it is a number."""
        lines = self._lines
        for at in range(start, end + 1):
            if at < end and lines[at]:
                if at > start and self._is_cut_above(at):
                    self._add_paragraph(start, at)
                    start = at
                continue
            if start < at:
                self._add_paragraph(start, at)
            start = at + 1

    def _is_cut_above(self, at: int) -> bool:
        if at == 1 and _EDGE_LINE.fullmatch(self._seen[0]):
            return True
        return at == len(self._lines) - 1 and _EDGE_LINE.fullmatch(self._seen[at]) is not None

    def _add_paragraph(self, start: int, end: int) -> None:
        text = self._add_lines(start, end).text
        if self._last_table is not None and not _may_stand_within_table(text):
            self._last_table = None

    def _add_lines(self, start: int, end: int) -> Fixed:
        block = Fixed("\n".join(self._lines[start:end]))
        page = self._page
        block.take_place_of(page)
        block.anchors = ()
        if page.line_origins:
            block.origin, block.origin_end = (
                page.line_origins[start],
                page.line_origins[end - 1] + 1,
            )
        block.joint = "\n" if start and self._lines[start - 1] else "\n\n"
        self.flow.append(block)
        return block


def _may_stand_within_table(text: str) -> bool:
    """A page number, a rule, `(continued)` or a balance sheet's second title ends no table."""
    words = text.strip(" -=_\n").lower()
    is_second_half = len(words) < 70 and words.startswith("liabilities")
    return len(words) < 3 or is_second_half or bool(_PAGE_MARK.search(words) and len(text) < 400)


def offer_titles(blocks: list[Block]) -> Offers:
    """Put a paragraph in the place of each typed title, for the heading detector to judge."""
    offers: Offers = []
    for at, block in enumerate(blocks):
        if isinstance(block, Fixed) and block.is_title:
            blocks[at] = paragraph = as_paragraph(block.text)
            paragraph.take_place_of(block)
            offers.append((paragraph, paragraph.text, block))
    return offers


def close_fences(blocks: list[Block], offers: Offers) -> list[Block]:
    """Take back the titles that were refused, and join sentences that a page's end cut."""
    offered = {id(offer[0]): at for at, offer in enumerate(offers)}
    flow: list[Block] = []
    for block in blocks:
        if isinstance(block, Paragraph) and id(block) in offered:
            # The detector may have joined the titles after it to this one.
            at, left = offered[id(block)], len(block.text)
            while left > 0 and at < len(offers):
                flow.append(offers[at][2])
                at, left = at + 1, left - len(offers[at][1]) - 1
            continue
        last = flow[-1] if flow else None
        if isinstance(block, Fixed) and isinstance(last, Fixed) and _goes_on(last, block):
            block.joint = "\n"
        flow.append(block)
    return flow


def _goes_on(first: Fixed, second: Fixed) -> bool:
    if first.page_index == second.page_index or first.is_table or second.is_table:
        return False
    line = first.text[first.text.rfind("\n") + 1 :]
    words = second.text.lstrip(" ")
    if len(line.lstrip()) < _FULL_LINE or line.endswith(("--", "==")):
        return False
    if words[0].islower() and words[1:2] not in (".", ")"):
        return True
    is_flush = len(second.text) - len(words) <= len(line) - len(line.lstrip())
    return is_flush and words[0].isalnum() and _ENDS_A_CLAUSE.search(line[-4:]) is None

"""A dataset's row as a filing again, with its blocks read back from its text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from filingmill_builder.convert.result import Filing
from filingmill_builder.dataset.cutting import stored_blocks
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block, Fixed, Heading, PageTurn, Table, block_text
from filingmill_builder.model.document import Document
from filingmill_builder.model.metadata import Filer, Metadata
from filingmill_builder.model.sections import Page
lazy from filingmill_builder.layout.fixed_width import split_fixed

_IDENTITY = tuple(field.name for field in fields(Metadata))
COLUMNS = (*_IDENTITY, "text", "documents", "sections", "pages", "unread", "part")
_BULK = 4_000_000
"""The tables of a longer XML form are only rows under a header, so their cells are not read."""


@dataclass(frozen=True)
class _StoredFiling(Filing):
    """The text does not show where pages begin, so they are taken from the row."""

    stored_pages: tuple[Page, ...] = ()
    has_sections: bool = True

    @property
    def knows_items(self) -> bool:
        return self.has_sections

    def _with_tables(self, document: Document) -> Sequence[Block]:
        """A fence does not show its tables, so they are found again, by their alignment."""
        blocks = [part for block in document.blocks for part in self._parts(block)]
        pages = [page for page in self.pages if document.start <= page.start < document.end]
        starts = [page.start for page in pages]
        for block in blocks:
            first = bisect_right(starts, block.start)
            for page in pages[max(first - 1, 0) : first]:
                block.page, block.page_index = page.page, page.page_index
            if isinstance(block, Table):
                block.turns = tuple(
                    self._turn(block, x) for x in pages[first : bisect_left(starts, block.end)]
                )
        return blocks

    def _turn(self, table: Table, page: Page) -> PageTurn:
        rows_after = self.markdown.count("\n", page.start, table.end) + 1
        return PageTurn(len(table.rows) - rows_after, page.page_index, page.page)

    def _parts(self, block: Block) -> list[Block]:
        parts = split_fixed([block], titles=False) if isinstance(block, Fixed) else []
        end = block.start
        for part in parts:
            part.start = self.markdown.index(block_text(part), end)
            part.end = end = part.start + len(block_text(part))
        return parts or [block]

    @cached_property
    def pages(self) -> list[Page]:
        return list(self.stored_pages)


def stored_filing(row: dict[str, Any]) -> Filing:
    """The filing of a row that has `COLUMNS`. Its audit is not read."""
    text = row["text"]
    sections = {section["start"]: section for section in row["sections"] or ()}
    documents = tuple(_document(text, listed, sections) for listed in row["documents"])
    header = tuple(stored_blocks(text, 0, documents[0].start if documents else len(text), False))
    filers = tuple(Filer(**filer) for filer in row["filers"])
    metadata = replace(Metadata(**{name: row[name] for name in _IDENTITY}), filers=filers)
    starts = [document.start for document in documents]
    pages = tuple(
        Page(p["page_index"], p["page"], p["start"], p["end"], bisect_right(starts, p["start"]) - 1)
        for p in row["pages"] or ()
    )
    return _StoredFiling(
        text,
        metadata,
        documents,
        Audit(),
        header=header,
        stored_pages=pages,
        has_sections=row["sections"] is not None,
    )


def _document(text: str, listed: dict[str, Any], sections: dict[int, dict[str, Any]]) -> Document:
    start, end, source_format = listed["start"], listed["end"], listed["source_format"]
    blocks = list(stored_blocks(text, start, end, source_format == "xml" and end - start > _BULK))
    for block in blocks:
        if isinstance(block, Heading) and (section := sections.get(block.start)):
            block.level, block.part = section["level"], section["part"]
            block.items = (section["item"],) if section["item"] else ()
    return Document(
        listed["type"] or "", listed["file_name"] or "", source_format, start, end, blocks
    )

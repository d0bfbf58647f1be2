"""A dataset's row as a filing again, with its blocks read back from its text."""

from bisect import bisect_right
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from filingmill_builder.convert.result import Filing
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Heading
from filingmill_builder.model.document import Document
from filingmill_builder.model.metadata import Filer, Metadata
from filingmill_builder.model.sections import Page
from filingmill_builder.retrieval.cutting import stored_blocks

_IDENTITY = tuple(field.name for field in fields(Metadata))
COLUMNS = (*_IDENTITY, "text", "documents", "sections", "pages", "unread", "part")
_BULK = 4_000_000
"""The tables of a longer XML form are only rows under a header, so their cells are not read."""


@dataclass(frozen=True)
class _StoredFiling(Filing):
    """The text does not show where pages begin, so they are taken from the row."""

    stored_pages: tuple[Page, ...] = ()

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
    return _StoredFiling(text, metadata, documents, Audit(), header=header, stored_pages=pages)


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

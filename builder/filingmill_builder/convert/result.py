"""The result of converting one filing."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from filingmill_builder.base.collector import CollectorScope, pause_collector
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block, Fixed, Records, Table
from filingmill_builder.model.document import Document
from filingmill_builder.model.metadata import Metadata
lazy import filingmill_builder.convert.json as json
lazy from filingmill_builder.base.tokens import load_tokenizer
lazy from filingmill_builder.chunking import Chunk, chunks_of
lazy from filingmill_builder.figures import DocumentTables, FilingTable
lazy from filingmill_builder.model.figure import Figure
lazy from filingmill_builder.model.items import form_of
lazy from filingmill_builder.model.references import (
    ItemElsewhereError,
    index_entry,
    pages_named,
    pointer_in,
    points_within_filing,
)
lazy from filingmill_builder.model.sections import Page, Section, pages_in, sections_in
lazy from filingmill_builder.readback.tables import read_tables


@dataclass(frozen=True)
class Filing:
    """A filing as Markdown. `unread` gives the cause of each part that is only a placeholder."""

    markdown: str = field(repr=False)
    metadata: Metadata
    documents: tuple[Document, ...]
    audit: Audit
    unread: tuple[str, ...] = ()
    header: tuple[Block, ...] = field(default=(), repr=False, compare=False)
    """The blocks that say what a submission's header says, before its first document."""

    @property
    def knows_items(self) -> bool:
        """False only for a row of a dataset that was written without sections."""
        return True

    @property
    def complete(self) -> bool:
        return not self.unread

    @property
    def has_ocr(self) -> bool:
        return self.audit.ocr_pages > 0

    @property
    def has_text(self) -> bool:
        """False where all that there is to show is placeholders, as for a scan with no OCR."""
        return self.audit.words > 0 or self.has_ocr

    @property
    def blocks(self) -> list[Block]:
        """Every block in order, each with its `page`, and its `start` and `end` in `markdown`."""
        return [*self.header, *(block for each in self.documents for block in each.blocks)]

    @cached_property
    def tables(self) -> list[FilingTable]:
        """Every table in order, with its cells, title, footnotes and figures."""
        tables: list[FilingTable] = []
        parts = [(self._with_tables(each), each.xbrl_resources) for each in self.documents]
        for blocks, resources in [(self.header, ""), *parts]:
            document = DocumentTables(blocks, self.markdown, self.metadata, resources)
            for index, block in enumerate(blocks):
                if (table := self._table_in(block)) is not None:
                    tables.append(document.add(table, index, len(tables)))
        return tables

    @property
    def figures(self) -> list[Figure]:
        """Each number of each table, with its value, unit and period. Read on first use."""
        return [figure for table in self.tables for figure in table.figures]

    def _with_tables(self, document: Document) -> Sequence[Block]:
        return document.blocks

    def _table_in(self, block: Block) -> Table | None:
        if isinstance(block, Fixed) and block.table:
            block.table.take_place_of(block)
            block.table.start, block.table.end = block.start, block.end
            return block.table
        if isinstance(block, Records):
            return self._table_of(block)
        return block if isinstance(block, Table) else None

    def _table_of(self, records: Records) -> Table:
        """A bulk table's rows are too many to keep twice, so they are read from the Markdown."""
        table = records.as_table()
        if not records.rows:
            for written in read_tables(self.markdown[records.start : records.end], strict=True):
                # GFM gives a table with no header a blank one.
                table.rows = written.rows[written.header_rows - table.header_rows :]
        return table

    @cached_property
    def sections(self) -> list[Section]:
        """The outermost sections. Each has its `children`."""
        sections = sections_in(self.header, self.markdown, None, None)
        for number, document in enumerate(self.documents):
            own = sections_in(document.blocks, self.markdown, number, self._form_of(number))
            starts = [block.start for block in document.blocks]
            for item in (inner for outer in own for inner in outer.walk() if inner.items):
                inside = range(bisect_left(starts, item.start), bisect_left(starts, item.end))
                item.reference = pointer_in(document.blocks[at] for at in inside)
            sections += own
        return sections

    @property
    def all_sections(self) -> list[Section]:
        """The sections at every level, in order."""
        return [inner for outer in self.sections for inner in outer.walk()]

    @cached_property
    def pages(self) -> list[Page]:
        """Each document's pages, with the `page_index` and the printed number, `page`, of each."""
        numbered = enumerate(self.documents)
        return [page for at, each in numbered for page in pages_in(each, at, self.markdown)]

    def item(self, number: str | int, part: str | None = None) -> Section | None:
        """An Item of the main document, such as "1A" or "2.02", or None if it has none.

        In a 10-Q, Items 1 to 4 are those of Part I unless `part` is "II". Raises
        ItemElsewhereError if the Item only points to other pages or documents of the filing, or
        if only a cross-reference index names it.
        """
        wanted = re.sub(r"^ITEM\W*|\.$", "", str(number).strip().upper())
        if part is None and self._form_of(0) == "10-Q" and wanted in ("1", "2", "3", "4"):
            part = "I"
        numbered = [
            each for each in self.all_sections if each.document == 0 and wanted in each.items
        ]
        found = [each for each in numbered if part is None or each.part in (part.upper(), None)]
        pages = [page for page in self.pages if page.document == 0]
        if not found:
            entry = index_entry(self.documents[0].blocks, wanted) if self.documents else None
            if entry and not numbered and (named := pages_named(entry[1], pages, bare=True)):
                message = f"Item {wanted} has no heading, and an index lists it: {entry[0]}"
                raise ItemElsewhereError(message, entry[0], named)
            return None
        section = max(found, key=lambda each: each.end - each.start)
        if section.reference and points_within_filing(section.reference):
            message = f"Item {wanted} only points elsewhere: {section.reference}"
            raise ItemElsewhereError(
                message, section.reference, pages_named(section.reference, pages)
            )
        return section

    def note(self, number: str | int) -> Section | None:
        """The first Note to the financial statements with this number or letter, or None."""
        return next((each for each in self.all_sections if each.note == str(number).upper()), None)

    def to_json(self) -> str:
        """All of the above, as `convert --format json` writes it."""
        with CollectorScope():
            pause_collector(True)
            return json.encode(self._record())

    def _record(self) -> dict[str, Any]:
        return {
            "format_version": json.FORMAT_VERSION,
            "metadata": self.metadata,
            "audit": json.audit_record(self.audit),
            "complete": self.complete,
            "unread": list(self.unread),
            "documents": [json.document_record(each) for each in self.documents],
            "markdown": self.markdown,
            "plain_blocks": [{"start": x.start, "end": x.end} for x in self.blocks if x.plain],
            "pages": self.pages,
            "sections": [json.section_record(each) for each in self.all_sections],
            "tables": [json.table_record(each) for each in self.tables],
            "figures": self.figures,
        }

    def _form_of(self, number: int) -> str | None:
        if number >= len(self.documents):
            return None
        document = self.documents[number]
        stated = document.type or (self.metadata.form_type if number == 0 else None)
        return form_of(stated, self.markdown[document.start : document.start + 10_000])

    def chunks(self, max_tokens: int) -> list[Chunk]:
        """Pieces for retrieval of at most `max_tokens`, each with its headings and table header."""
        return chunks_of(self, max_tokens, load_tokenizer().count)

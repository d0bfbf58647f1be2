"""The result of converting one filing."""

from dataclasses import dataclass, field

from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block, Fixed, Records, Table
from filingmill_builder.model.document import Document
from filingmill_builder.model.metadata import Metadata
lazy from filingmill_builder.base.tokens import load_tokenizer
lazy from filingmill_builder.chunking import Chunk, chunks_of
lazy from filingmill_builder.readback.tables import read_tables


@dataclass(frozen=True, slots=True)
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

    @property
    def tables(self) -> list[Table]:
        tables = []
        for block in self.blocks:
            if isinstance(block, Table):
                tables.append(block)
            elif isinstance(block, Records):
                tables.append(self._table_of(block))
            elif isinstance(block, Fixed) and block.table:
                block.table.take_place_of(block)
                block.table.start, block.table.end = block.start, block.end
                tables.append(block.table)
        return tables

    def _table_of(self, records: Records) -> Table:
        """A bulk table's rows are too many to keep twice, so they are read from the Markdown."""
        table = records.as_table()
        if not records.rows:
            for written in read_tables(self.markdown[records.start : records.end], strict=True):
                table.rows = written.rows
        return table

    def chunks(self, max_tokens: int) -> list[Chunk]:
        """Pieces for retrieval of at most `max_tokens`, each with its headings and table header."""
        return chunks_of(self, max_tokens, load_tokenizer().count)

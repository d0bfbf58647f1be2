"""The result of converting one filing."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Table
from filingmill_builder.model.metadata import Metadata

if TYPE_CHECKING:
    from filingmill_builder.retrieval.chunking import Chunk


@dataclass(frozen=True, slots=True)
class DocumentSpan:
    """One document of a filing, which is `markdown[start:end]`."""

    type: str
    file_name: str
    source_format: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Conversion:
    """A filing as Markdown. `unread` gives the cause of each part that is only a placeholder."""

    markdown: str = field(repr=False)
    metadata: Metadata
    documents: tuple[DocumentSpan, ...]
    audit: Audit
    unread: tuple[str, ...] = ()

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
    def tables(self) -> list[Table]:
        from filingmill_builder.readback.tables import read_tables

        return read_tables(self.markdown, strict=True)

    def chunks(self, max_tokens: int) -> list[Chunk]:
        """Pieces for retrieval of at most `max_tokens`, each with its headings and table header."""
        from filingmill_builder.retrieval.chunking import chunks

        return chunks(self, max_tokens)

"""A document in DART's own XML."""

from filingmill_builder.audit.compare import compare
from filingmill_builder.audit.dart import witness_of
from filingmill_builder.layout.korean import arrange
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.omissions import Omission
from filingmill_builder.model.reading import Document
from filingmill_builder.parse.dart import parse
from filingmill_builder.readers.dart.body import read_blocks
from filingmill_builder.readers.dart.metadata import cover_metadata


class XmlDocument:
    def __init__(self, text: str) -> None:
        self._root = parse(text)

    def raw_blocks(self) -> list[Block]:
        return read_blocks(self._root)

    def read(self, plain: bool = False) -> Document:
        blocks = self.raw_blocks()
        metadata = cover_metadata(
            blocks, self._stated("COMPANY-NAME"), self._stated("DOCUMENT-NAME")
        )
        return Document(arrange(blocks, plain, has_sections=True), metadata=metadata)

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        return compare(witness_of(self._root), markdown, omissions)

    def _stated(self, name: str) -> str:
        node = self._root.find(name)
        return node.text().strip() if node else ""

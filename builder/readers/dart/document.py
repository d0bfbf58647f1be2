"""A document in DART's own XML."""

from builder.audit.compare import compare
from builder.audit.dart import witness_of
from builder.audit.report import Audit
from builder.model import Block
from builder.omissions import Omission
from builder.readers.dart.body import read_blocks
from builder.readers.dart.markup import parse
from builder.readers.dart.metadata import cover_metadata
from builder.readers.korean.layout import arrange
from builder.source import Document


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

"""A document in DART's own XML."""

from filingmill_builder.model.reading import Reading
from filingmill_builder.parse.dart import parse
from filingmill_builder.readers.dart.body import read_blocks
from filingmill_builder.readers.dart.metadata import cover_metadata


class XmlDocument:
    def __init__(self, text: str) -> None:
        self.root = parse(text)

    def read(self) -> Reading:
        blocks = read_blocks(self.root)
        metadata = cover_metadata(
            blocks, self._stated("COMPANY-NAME"), self._stated("DOCUMENT-NAME")
        )
        return Reading(blocks, metadata=metadata)

    def _stated(self, name: str) -> str:
        node = self.root.find(name)
        return node.text().strip() if node else ""

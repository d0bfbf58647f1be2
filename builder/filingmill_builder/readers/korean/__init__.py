"""What the readers of HWP and DART share: characters, unpacking and Korean layout."""

from typing import Protocol

from filingmill_builder.model.blocks import Block
from filingmill_builder.model.reading import Source


class KoreanSource(Source, Protocol):
    def raw_blocks(self) -> list[Block]:
        """Paragraphs and tables as the file has them, before any layout."""

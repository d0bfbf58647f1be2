"""HWP 5, the binary format."""

from builder.audit.compare import compare
from builder.audit.hwp import witness_of
from builder.audit.report import Audit
from builder.body import Body
from builder.model import Block
from builder.omissions import Omission
from builder.readers.hwp.body_text import SectionReader
from builder.readers.hwp.composing import Composer
from builder.readers.hwp.container import Streams, read_streams
from builder.readers.hwp.doc_info import read_styles
from builder.readers.korean.layout import arrange
from builder.source import Document, Options


def open_source(body: Body, options: Options) -> "HwpSource":
    return HwpSource(read_streams(body.read()))


class HwpSource:
    def __init__(self, streams: Streams) -> None:
        self._sections = streams.sections
        self._styles = read_styles(streams.info)

    def raw_blocks(self) -> list[Block]:
        return self._compose().finish()

    def read(self, plain: bool = False) -> Document:
        composer = self._compose()
        return Document(arrange(composer.finish(), plain, has_sections=False), composer.omissions)

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        return compare(witness_of(self._sections, self._styles.labelled()), markdown, omissions)

    def _compose(self) -> Composer:
        composer = Composer(self._styles)
        for section in self._sections:
            SectionReader(section, composer).read()
        return composer

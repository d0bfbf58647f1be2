"""HWP 5, the binary format."""

from filingmill_builder.audit.compare import compare
from filingmill_builder.audit.hwp import witness_of
from filingmill_builder.base.body import Body
from filingmill_builder.layout.korean import arrange
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.omissions import Omission
from filingmill_builder.model.reading import Document, Options
from filingmill_builder.parse.hwp.container import Streams, read_streams
from filingmill_builder.readers.hwp.body_text import SectionReader
from filingmill_builder.readers.hwp.composing import Composer
from filingmill_builder.readers.hwp.doc_info import read_styles


def open_source(body: Body, options: Options) -> HwpSource:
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

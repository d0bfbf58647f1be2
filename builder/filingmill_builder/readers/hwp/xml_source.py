"""A parsed HWPX or HWPML document."""

from filingmill_builder.audit.compare import compare
from filingmill_builder.audit.hwp_xml import witness_of
from filingmill_builder.layout.korean import arrange
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.omissions import Omission
from filingmill_builder.model.reading import Document
from filingmill_builder.parse.hwp.vocabulary import Element, Names
from filingmill_builder.readers.hwp.composing import Composer
from filingmill_builder.readers.hwp.styles import Styles
from filingmill_builder.readers.hwp.xml_body import SectionReader


class XmlSource:
    def __init__(
        self, names: Names, styles: Styles, sections: list[Element], master_pages: list[Element]
    ) -> None:
        self._names = names
        self._styles = styles
        self._sections = sections
        self._master_pages = master_pages

    def raw_blocks(self) -> list[Block]:
        return self._compose().finish()

    def read(self, plain: bool = False) -> Document:
        composer = self._compose()
        return Document(arrange(composer.finish(), plain, has_sections=False), composer.omissions)

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        parts = self._sections + self._master_pages
        return compare(witness_of(parts, self._names, self._styles.labelled()), markdown, omissions)

    def _compose(self) -> Composer:
        composer = Composer(self._styles)
        reader = SectionReader(self._names, composer)
        for section in self._sections:
            reader.read(section)
        for page in self._master_pages:
            reader.read_master_page(page)
        return composer

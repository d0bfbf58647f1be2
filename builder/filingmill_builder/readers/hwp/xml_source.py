"""A parsed HWPX or HWPML document."""

from filingmill_builder.model.reading import Reading
from filingmill_builder.parse.hwp.vocabulary import Element, Names
from filingmill_builder.readers.hwp.composing import Composer
from filingmill_builder.readers.hwp.styles import Styles
from filingmill_builder.readers.hwp.xml_body import SectionReader


class XmlSource:
    def __init__(
        self, names: Names, styles: Styles, sections: list[Element], master_pages: list[Element]
    ) -> None:
        self.names = names
        self.styles = styles
        self.sections = sections
        self.master_pages = master_pages

    def read(self) -> Reading:
        composer = self._compose()
        return Reading(composer.finish(), composer.omissions)

    def _compose(self) -> Composer:
        composer = Composer(self.styles)
        reader = SectionReader(self.names, composer)
        for section in self.sections:
            reader.read(section)
        for page in self.master_pages:
            reader.read_master_page(page)
        return composer

"""HWP 5, the binary format."""

from filingmill_builder.base.body import Body
from filingmill_builder.model.reading import Options, Reading
from filingmill_builder.parse.hwp.container import Streams, read_streams
from filingmill_builder.readers.hwp.body_text import SectionReader
from filingmill_builder.readers.hwp.composing import Composer
from filingmill_builder.readers.hwp.doc_info import read_styles


def open_source(body: Body, options: Options) -> HwpSource:
    return HwpSource(read_streams(body.read()))


class HwpSource:
    def __init__(self, streams: Streams) -> None:
        self.sections = streams.sections
        self.styles = read_styles(streams.info)

    def read(self) -> Reading:
        composer = self._compose()
        return Reading(composer.finish(), composer.omissions)

    def _compose(self) -> Composer:
        composer = Composer(self.styles)
        for section in self.sections:
            SectionReader(section, composer).read()
        return composer

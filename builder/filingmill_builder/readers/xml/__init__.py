"""XML forms: one engine, with a short description for each form that the SEC defines."""

from filingmill_builder.base.body import Body
from filingmill_builder.model.reading import Options, Reading
from filingmill_builder.parse.xml.parsing import parse
from filingmill_builder.readers.xml.form import read_form


class XmlSource:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.parsed = parse(body)

    def read(self, plain: bool = False) -> Reading:
        """The form as its description has it or, if `plain`, as any unknown XML is written."""
        if plain and self.parsed.form.name:
            self.parsed = parse(self._body, described=False)
        return read_form(self.parsed)


def open_source(body: Body, options: Options) -> XmlSource:
    return XmlSource(body)

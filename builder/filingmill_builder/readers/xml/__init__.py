"""XML forms: one engine, with a short description for each form that the SEC defines."""

from filingmill_builder.base.body import Body
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.omissions import Omission
from filingmill_builder.model.reading import Document, Options
from filingmill_builder.parse.xml.parsing import parse
from filingmill_builder.readers.xml.sections import read_form


class XmlSource:
    def __init__(self, body: Body) -> None:
        self._body = body
        self._parsed = parse(body)

    def read(self, plain: bool = False) -> Document:
        """The form as its description has it or, if `plain`, as any unknown XML is written."""
        if plain and self._parsed.form.name:
            self._parsed = parse(self._body, described=False)
        return read_form(self._parsed)

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        from filingmill_builder.audit.xml import audit_form

        return audit_form(self._parsed, markdown, omissions)


def open_source(body: Body, options: Options) -> XmlSource:
    return XmlSource(body)

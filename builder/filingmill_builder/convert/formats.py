"""The formats: for each, how it is parsed, read and audited. Only here do those stages meet.

The imports are lazy, so that a filing loads the code of its own formats alone.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import as_utf8, decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.reading import Options, Reading
lazy from filingmill_builder.audit.html import audit_html
lazy from filingmill_builder.audit.korean import audit_dart, audit_hwp
lazy from filingmill_builder.audit.pdf import audit_pdf
lazy from filingmill_builder.audit.text import audit_text
lazy from filingmill_builder.audit.xml import audit_form
lazy from filingmill_builder.audit.xml_keyed import audit_answers, audit_schedule
lazy from filingmill_builder.convert.recognition import parse_pdf
lazy from filingmill_builder.parse.dart import Node, parse_dart
lazy from filingmill_builder.parse.html import Tree, parse_html
lazy from filingmill_builder.parse.hwp import parse_hwp, parse_hwpml, parse_hwpx
lazy from filingmill_builder.parse.xml.harvest import Parsed
lazy from filingmill_builder.parse.xml.parsing import parse as parse_xml
lazy from filingmill_builder.readers.dart import read_dart
lazy from filingmill_builder.readers.ex27 import read_schedule
lazy from filingmill_builder.readers.html import read_html
lazy from filingmill_builder.readers.hwp import read_hwp
lazy from filingmill_builder.readers.nsar import read_answers
lazy from filingmill_builder.readers.pdf import read_pdf
lazy from filingmill_builder.readers.text import parse_text, read_text
lazy from filingmill_builder.readers.xml import read_form

# Text with a reader of its own. What that reader does not take is kept to the column.
KEYED_TEXT = ("ex27", "nsar")


class Format[Tree](NamedTuple):
    """`read` and `audit` share the tree that `parse` gives, and nothing after it.

    Each raises InputError with the cause alone; the caller adds the file's name.
    """

    parse: Callable[[Body, Options], Tree]
    read: Callable[[Tree], Reading]
    audit: Callable[[Tree, str], Audit]


class Source:
    """A parsed document of any format."""

    def __init__(self, body: Body, kind: str, options: Options) -> None:
        self.kind = kind
        self._format = _format_named(kind)
        try:
            self.tree = self._format.parse(body, options)
        except InputError:
            if kind not in KEYED_TEXT:
                raise
            self.kind = "text"
            self._format = _format_named("text")
            self.tree = self._format.parse(body, options)

    def read(self) -> Reading:
        return self._format.read(self.tree)

    def audit(self, markdown: str) -> Audit:
        return self._format.audit(self.tree, markdown)


def _format_named(kind: str) -> Format[Any]:
    match kind:
        case "html":
            return Format(_parse_html, read_html, audit_html)
        case "text":
            return Format(parse_text, read_text, audit_text)
        case "xml":
            return Format(_parse_xml, read_form, audit_form)
        case "ex27":
            return Format(_schedule, read_schedule, audit_schedule)
        case "nsar":
            return Format(_text, read_answers, audit_answers)
        case "pdf":
            return Format(parse_pdf, read_pdf, audit_pdf)
        case "dart":
            return Format(lambda body, _: parse_dart(body.read()), read_dart, _audit_dart)
        case "hwp":
            return Format(lambda body, _: parse_hwp(body.read()), read_hwp, audit_hwp)
        case "hwpx":
            return Format(lambda body, _: parse_hwpx(body.read()), read_hwp, audit_hwp)
        case "hwpml":
            return Format(lambda body, _: parse_hwpml(body.read()), read_hwp, audit_hwp)
    raise ValueError(f"no format is named {kind}")


def _parse_xml(body: Body, options: Options) -> Parsed:
    return parse_xml(body, options.filed)


def _text(body: Body, options: Options) -> str:
    return decode(body.read())


def _schedule(body: Body, options: Options) -> str:
    """A schedule's text, once it is known that its columns can be told apart."""
    text = _text(body, options)
    read_schedule(text)
    return text


def _parse_html(body: Body, options: Options) -> Tree:
    return parse_html(as_utf8(body.read()))


def _audit_dart(tree: Any, markdown: str) -> Audit:
    if isinstance(tree.main, Node):
        return audit_dart(tree.main, markdown)
    return audit_html(tree.main, markdown)

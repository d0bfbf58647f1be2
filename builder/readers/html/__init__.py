"""HTML, read as the page that a browser shows."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from builder.audit.html import Claims, audit_html
from builder.audit.report import Audit
from builder.body import Body
from builder.decoding import decode
from builder.layout import lay_out, lay_out_plainly
from builder.model import Block
from builder.omissions import Omission
from builder.readers.html.walker import Walker
from builder.readers.ixbrl import cover_metadata
from builder.source import Document, Options

_HEAD = 20_000
_STANDARDS_MODE = re.compile(r'<!doctype\s+html\s*(?:>|[^>]*(?:xhtml|strict|\.dtd"))', re.I)
# A browser would take the whole document for the content of such a tag.
_NEVER_CLOSED = re.compile(
    r"<(?:title|script|style)\b[^<>]*/>|<title>(?![^<]*</title)[^<]*(?=</head|<body|<meta)", re.I
)


class HtmlSource:
    """A parsed HTML document."""

    def __init__(self, text: str) -> None:
        head = text[:_HEAD]
        if _NEVER_CLOSED.search(head):
            text = _NEVER_CLOSED.sub("", head) + text[_HEAD:]
        self.tree = LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)
        self._quirks = _STANDARDS_MODE.search(head, 0, 2000) is None
        self._claims = Claims()

    def raw_blocks(self) -> list[Block]:
        """Paragraphs, page breaks and tables on their span grid, before any layout."""
        walker = Walker(self.tree, self._quirks)
        self._claims = walker.claims
        return walker.read()

    def read(self, plain: bool = False) -> Document:
        blocks = self.raw_blocks()
        omissions = self._claims.omissions()
        blocks = lay_out_plainly(blocks) if plain else lay_out(blocks, omissions)
        return Document(blocks, omissions, cover_metadata(self.tree))

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        return audit_html(self.tree, self._claims, markdown, omissions)


def open_source(body: Body, options: Options) -> HtmlSource:
    return HtmlSource(decode(body.read()))


def read_blocks(html: str) -> list[Block]:
    return HtmlSource(html).raw_blocks()

"""HTML, read as the page that a browser shows."""

from builder.audit.html import audit_html
from builder.audit.html_claims import Claims
from builder.audit.report import Audit
from builder.body import Body
from builder.decoding import as_utf8
from builder.html_tree import Tree, is_in_quirks_mode, parse
from builder.layout import lay_out, lay_out_plainly
from builder.model import Block
from builder.omissions import Omission
from builder.readers.html.stylesheet import Stylesheet
from builder.readers.html.tags import Tag, tags_of
from builder.readers.html.walker import Walker
from builder.readers.ixbrl import cover_metadata
from builder.source import Document, Options


class HtmlSource:
    """An HTML document in UTF-8. `parsed` may be changed until it is first read."""

    def __init__(self, html: bytes) -> None:
        self.parsed = parse(html)
        self._quirks = is_in_quirks_mode(html)
        self._tags: list[Tag] = []
        self._copy: Tree | None = None
        self._claims = Claims()

    def raw_blocks(self) -> list[Block]:
        """Paragraphs, page breaks and tables on their span grid, before any layout."""
        tree = self._tree()
        walker = Walker(tree, self._tags, self._quirks)
        self._claims = walker.claims
        return walker.read()

    def hidden(self) -> list[Omission]:
        """What `raw_blocks` left out."""
        return self._claims.omissions(self._tree())

    def read(self, plain: bool = False) -> Document:
        blocks = self.raw_blocks()
        omissions = self.hidden()
        blocks = lay_out_plainly(blocks) if plain else lay_out(blocks, omissions)
        return Document(blocks, omissions, cover_metadata(self._tree().cover_facts))

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        return audit_html(self._tree(), self._claims, markdown, omissions)

    def _tree(self) -> Tree:
        if self._copy is None:
            self._copy = Tree(self.parsed)
            sheet = Stylesheet(self.parsed, "".join(self._copy.sheets))
            if sheet.has_marked:
                self._copy = Tree(self.parsed)
            self._tags = tags_of(self._copy.elements, sheet)
        return self._copy


def open_source(body: Body, options: Options) -> HtmlSource:
    return HtmlSource(as_utf8(body.read()))


def read_blocks(html: str) -> list[Block]:
    return HtmlSource(html.encode("utf-8", "replace")).raw_blocks()

"""HTML, read as the page that a browser shows."""

from filingmill_builder.audit.html_claims import Claims
from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import as_utf8
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.omissions import Omission
from filingmill_builder.model.reading import Options, Reading
from filingmill_builder.parse.html import Tree, is_in_quirks_mode, parse
from filingmill_builder.readers.html.stylesheet import Stylesheet
from filingmill_builder.readers.html.tags import Tag, tags_of
from filingmill_builder.readers.html.walker import Walker
from filingmill_builder.readers.ixbrl import cover_metadata


class HtmlSource:
    """An HTML document in UTF-8. `parsed` may be changed until it is first read."""

    def __init__(self, html: bytes) -> None:
        self.parsed = parse(html)
        self._quirks = is_in_quirks_mode(html)
        self._tags: list[Tag] = []
        self._copy: Tree | None = None
        self.claims = Claims()

    def raw_blocks(self) -> list[Block]:
        """Paragraphs, page breaks and tables on their span grid, before any layout."""
        tree = self.tree()
        walker = Walker(tree, self._tags, self._quirks)
        self.claims = walker.claims
        return walker.read()

    def hidden(self) -> list[Omission]:
        """What `raw_blocks` left out."""
        return self.claims.omissions(self.tree())

    def read(self) -> Reading:
        blocks = self.raw_blocks()
        omissions = self.hidden()
        return Reading(blocks, omissions, cover_metadata(self.tree().cover_facts))

    def tree(self) -> Tree:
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

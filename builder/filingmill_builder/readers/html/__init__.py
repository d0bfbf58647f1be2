"""HTML, read as the page that a browser shows."""

from filingmill_builder.audit.html_claims import Claims
from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import as_utf8
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.omissions import Omission
from filingmill_builder.model.reading import Options, Reading
from filingmill_builder.parse.html import Tree, parse_html
from filingmill_builder.readers.html.tags import tags_of
from filingmill_builder.readers.html.walker import Walker
from filingmill_builder.readers.ixbrl import cover_metadata


class HtmlSource:
    """A parsed HTML document."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.claims = Claims()

    def raw_blocks(self) -> list[Block]:
        """Paragraphs, page breaks and tables on their span grid, before any layout."""
        walker = Walker(self._tree, tags_of(self._tree.elements), self._tree.quirks)
        self.claims = walker.claims
        return walker.read()

    def hidden(self) -> list[Omission]:
        """What `raw_blocks` left out."""
        return self.claims.omissions(self._tree)

    def read(self) -> Reading:
        return Reading(self.raw_blocks(), self.hidden(), cover_metadata(self._tree))

    def tree(self) -> Tree:
        return self._tree


def open_source(body: Body, options: Options) -> HtmlSource:
    return HtmlSource(parse_html(as_utf8(body.read())))


def read_blocks(html: str) -> list[Block]:
    return HtmlSource(parse_html(html.encode("utf-8", "replace"))).raw_blocks()

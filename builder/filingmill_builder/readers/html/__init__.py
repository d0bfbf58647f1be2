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


def read_html(tree: Tree) -> Reading:
    """Return the paragraphs, page breaks and tables that the page shows, before any layout."""
    blocks, walker = _walk(tree)
    omissions, resources = walker.unseen.omissions(), "".join(tree.xbrl_resources)
    return Reading(blocks, omissions, cover_metadata(tree), xbrl_resources=resources)


def _walk(tree: Tree) -> tuple[list[Block], Walker]:
    tags = tags_of(tree)
    walker = Walker(tree, tags, set())
    blocks = walker.read()
    if kept := walker.unseen.words_of_pictures():
        walker = Walker(tree, tags, kept)
        blocks = walker.read()
    return blocks, walker


class HtmlSource:
    """A parsed HTML document."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.claims = Claims()
        self._hidden: list[Omission] = []

    def raw_blocks(self) -> list[Block]:
        blocks, walker = _walk(self._tree)
        self.claims, self._hidden = walker.claims, walker.unseen.omissions()
        return blocks

    def hidden(self) -> list[Omission]:
        """What `raw_blocks` left out."""
        return self._hidden

    def read(self) -> Reading:
        return Reading(self.raw_blocks(), self.hidden(), cover_metadata(self._tree))

    def tree(self) -> Tree:
        return self._tree


def open_source(body: Body, options: Options) -> HtmlSource:
    return HtmlSource(parse_html(as_utf8(body.read())))


def read_blocks(html: str) -> list[Block]:
    return HtmlSource(parse_html(html.encode("utf-8", "replace"))).raw_blocks()

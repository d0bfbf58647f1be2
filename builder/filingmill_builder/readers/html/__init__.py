"""HTML, read as the page that a browser shows."""

from filingmill_builder.model.blocks import Block
from filingmill_builder.model.reading import Reading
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


def read_blocks(html: str) -> list[Block]:
    return _walk(parse_html(html.encode("utf-8", "replace")))[0]

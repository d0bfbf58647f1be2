"""HTML as a browser builds and styles it, in one flat tree for the reader and for the audit."""

from filingmill_builder.parse.html.boxes import move_right_floats, rewrite_css_tables
from filingmill_builder.parse.html.cascade import apply_styles
from filingmill_builder.parse.html.nesting import MisnestedError, Nester
from filingmill_builder.parse.html.repair import repaired
from filingmill_builder.parse.html.tokens import Tokenizer
from filingmill_builder.parse.html.tree import Attributes, Declaration, Element, Node, Tree

__all__ = ["Attributes", "Declaration", "Element", "Node", "Tree", "parse_html"]


def parse_html(html: bytes, sheet: str = "") -> Tree:
    """Parse a document in UTF-8. `sheet` is CSS to apply after the document's own sheets."""
    tree = Tree()
    tokens = Tokenizer(html.decode("utf-8-sig", "replace"), tree).read()
    try:
        tree.nodes = Nester(tree).nest(tokens)
    except MisnestedError:
        tree.nodes = repaired(tokens, tree)
    if sheet:
        tree.sheets.append(sheet)
    apply_styles(tree)
    rewrite_css_tables(tree)
    move_right_floats(tree)
    return tree

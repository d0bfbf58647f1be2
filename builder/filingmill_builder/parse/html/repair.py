"""Has Lexbor, which follows a browser's full rules, nest the tags of misnested markup.

Lexbor gets each start tag as its name and a number, so no attribute is parsed twice.
"""

from html import escape
from typing import Final

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.html import nesting
from filingmill_builder.parse.html.nesting import Tag, Token
from filingmill_builder.parse.html.tree import Element, Node, Tree

DEEPEST: Final = 20_000
MOST_UNCLOSED: Final = 24
MOST_COPIES: Final = 2_000_000
MOST_STEPS: Final = 500_000_000

_TEXT: Final[int] = LexborHTMLParser("x").css("body")[0].child.tag_id  # type: ignore[union-attr]
_GRIDS: Final = frozenset(["table", "thead", "tbody", "tfoot", "tr", "colgroup"])
_MOST_ALIKE: Final = 3
_ENDED_BY_THE_NEXT: Final = ("p", "li", "dd", "dt", "hr")
_NEVER_IN_ITSELF: Final = frozenset(["p", "li", "dd", "h1", "a", "nobr", "option", "button"])
_ENDS_LIKE: Final = {"dt": "dd", "h2": "h1", "h3": "h1", "h4": "h1", "h5": "h1", "h6": "h1"}


def lexbor_tree(markup: str, quirks: bool) -> LexborHTMLParser:
    doctype = "" if quirks else "<!doctype html>"
    return LexborHTMLParser(doctype + markup, options=LexborDocumentOptions.WO_EVENTS)


def repaired(tokens: list[Token], tree: Tree) -> list[Node]:
    """Return the nodes that a browser builds from `tokens`."""
    limits = _Limits(MOST_COPIES + 4 * len(tokens))
    searches = _Searches(MOST_STEPS + 1000 * len(tokens))
    written: dict[Tag, str] = {}
    elements: list[Element] = []
    parts = ["<body>"]
    for token in tokens:
        if isinstance(token, str):
            parts.append(escape(token, False) if "&" in token or "<" in token else token)
            continue
        if surplus := limits.count(token):
            parts.append(f"</{surplus}>")
            searches.close(surplus)
        searches.count(token)
        markup = written.get(token)
        if markup is None:
            markup = written[token] = _markup(token, len(elements))
            if token.element is not None:
                elements.append(token.element)
        parts.append(markup)
    body = lexbor_tree("".join(parts), tree.quirks).body
    assert body is not None
    return _copy(body, elements, tree)


def _markup(tag: Tag, number: int) -> str:
    # The tokenizer has read their content, which Lexbor must not take for raw text again.
    name = "pre" if tag.name in ("xmp", "plaintext") else tag.name
    name = "output" if name == "textarea" else name
    if tag.element is None:
        return f"</{name}>"
    start = f"<{name} id={number} {'/' if tag.has_slash else ''}>"
    if tag.is_empty and name not in nesting.VOID:
        return f"{start}</{name}>"
    return start + "\n" if name in ("pre", "listing") else start


class _Limits:
    """Keeps Lexbor's work in proportion to the document.

    Its time grows with the square of the depth of blocks. It also copies every unclosed `<font>`
    or `<b>` into each later block, so past MOST_UNCLOSED a new one takes the place of the last.
    """

    def __init__(self, most_copies: int) -> None:
        self._copies_left = most_copies
        self._depth = 0
        self._unclosed: list[Tag] = []
        self._around_tables: list[tuple[int, list[Tag]]] = []

    def count(self, tag: Tag) -> str:
        """Take note of `tag`. Return the name of an element to close before it, if any."""
        if tag.element is None:
            self._count_end(tag.name)
        elif tag.rule.kind == nesting.FORMATTING and not tag.is_empty:
            return self._count_formatting(tag)
        elif tag.rule.kind == nesting.TABLE:
            self._around_tables.append((self._depth, self._unclosed))
            self._unclosed = []
        elif tag.rule.kind == nesting.CELL and self._around_tables:
            self._depth, self._unclosed = self._around_tables[-1][0], []
        elif tag.rule.kind == nesting.BLOCK:
            self._count_block(tag)
        return ""

    def _count_block(self, tag: Tag) -> None:
        self._copies_left -= len(self._unclosed)
        if self._copies_left < 0:
            raise InputError(f"leaves tags open that would be copied over {MOST_COPIES:,} times")
        if not tag.is_empty and tag.name not in _ENDED_BY_THE_NEXT:
            self._depth += 1
        if self._depth > DEEPEST:
            raise InputError(f"has misnested tags, and blocks nested more than {DEEPEST:,} deep")

    def _count_formatting(self, tag: Tag) -> str:
        unclosed = self._unclosed
        if len(unclosed) >= _MOST_ALIKE and unclosed.count(tag) >= _MOST_ALIKE:
            return ""  # a browser copies no more than three that are alike
        if tag.name == "a":
            self._count_end("a")  # a link ends the one before it
        surplus = unclosed.pop().name if len(unclosed) == MOST_UNCLOSED else ""
        unclosed.append(tag)
        return surplus

    def _count_end(self, name: str) -> None:
        kind = nesting.rule_of(name).kind
        if kind == nesting.FORMATTING:
            for index in range(len(self._unclosed) - 1, -1, -1):
                if self._unclosed[index].name == name:
                    self._unclosed.pop(index)
                    break
        elif kind == nesting.TABLE and self._around_tables:
            self._depth, self._unclosed = self._around_tables.pop()
        elif kind == nesting.BLOCK and self._depth and name not in _ENDED_BY_THE_NEXT:
            self._depth -= 1


class _Searches:
    """Refuses markup that would have Lexbor search its open elements over and over.

    Lexbor looks through those of the table cell, or of the page, at each block's start and at each
    end tag that ends nothing. This follows them only roughly, and errs towards fewer.
    """

    def __init__(self, most_steps: int) -> None:
        self._steps_left = most_steps
        self._open: list[str] = []
        self._counts: dict[str, int] = {}
        self._around_tables: list[tuple[list[str], dict[str, int]]] = []

    def count(self, tag: Tag) -> None:
        kind, name = tag.rule.kind, _ENDS_LIKE.get(tag.name, tag.name)
        if kind >= nesting.TABLE:
            self._count_table_tag(tag)
        elif tag.element is None:
            if not self.close(name):
                self._search()
        else:
            if name in _NEVER_IN_ITSELF:
                self.close(name)
            if kind == nesting.BLOCK and not self.close("p"):
                self._search()
            if not tag.is_empty:
                self._open.append(name)
                self._counts[name] = self._counts.get(name, 0) + 1

    def close(self, name: str) -> bool:
        """End the innermost `name` and all inside it. Return False if none is open."""
        if not self._counts.get(name, 0):
            return False
        last = ""
        while last != name:
            last = self._open.pop()
            self._counts[last] -= 1
        return True

    def _count_table_tag(self, tag: Tag) -> None:
        is_table = tag.rule.kind == nesting.TABLE
        if is_table and tag.element is not None:
            self._around_tables.append((self._open, self._counts))
        if is_table and tag.element is None and self._around_tables:
            self._open, self._counts = self._around_tables.pop()
        elif self._around_tables:
            self._open, self._counts = [], {}

    def _search(self) -> None:
        self._steps_left -= len(self._open)
        if self._steps_left < 0:
            raise InputError(
                f"has misnested tags, with {len(self._open):,} elements open: mending them would"
                f" take over {MOST_STEPS:,} steps"
            )


def _copy(body: LexborNode, elements: list[Element], tree: Tree) -> list[Node]:
    nodes: list[Node] = [tree.elements[0], tree.elements[1]]
    known: dict[str, Element] = {}
    parents, outer_grids = [body], [False]
    in_grid = False
    node = body.first_child
    while parents:
        if node is None:
            nodes.append(None)
            node, in_grid = parents.pop().next, outer_grids.pop()
        elif node.tag_id == _TEXT:
            if not in_grid and (text := node.text_content):
                nodes.append(text)
            node = node.next
        else:
            # An element without a number is one that Lexbor added.
            key = node.id or node.tag or ""
            element = known.get(key)
            if element is None:
                element = elements[int(key)] if node.id else tree.new_element(key, {})
                known[key] = element
            nodes.append(element)
            parents.append(node)
            outer_grids.append(in_grid)
            node, in_grid = node.first_child, element.name in _GRIDS
    nodes.append(None)
    return nodes

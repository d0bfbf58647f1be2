"""HTML as a browser parses it, copied once into a flat list for the reader and for the audit.

Each step through Lexbor's own tree makes a Python object, and two walks would pay for that twice.
"""

import re
from typing import Final

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from filingmill_builder.base.errors import InputError

DEEPEST: Final = 20_000

Attributes = dict[str, str | None]

_TEXT: Final[int] = LexborHTMLParser("x").css("body")[0].child.tag_id  # type: ignore[union-attr]
_HEAD: Final = 20_000
_STANDARDS_MODE: Final = re.compile(rb'<!doctype\s+html\s*(?:>|[^>]*(?:xhtml|strict|\.dtd"))', re.I)
# A browser would take the whole document for the content of such a tag.
_NEVER_CLOSED: Final = re.compile(
    rb"<(?:title|script|style)\b[^<>]*/>|<title>(?![^<]*</title)[^<]*(?=</head|<body|<meta)", re.I
)
_BLOCK_TAG: Final = re.compile(rb"<(/?)(?:div|blockquote|center|[uod]l|section|table)\b", re.I)
_SAMPLED: Final = 300
_SAMPLE_STEP: Final = 20_000

_CONTENT: Final = 0
_GRID: Final = 1
_NEVER_SHOWN: Final = 2
_XBRL_HEADER: Final = 3
_HOLDS: Final = {
    name: holds
    for holds, names in (
        (_GRID, "table thead tbody tfoot tr"),
        (_NEVER_SHOWN, "-comment head title script style template noscript iframe noembed"),
        (_NEVER_SHOWN, "noframes colgroup"),
        (_XBRL_HEADER, "ix:header"),
    )
    for name in names.split()
}
_MOST_ALIKE: Final = 16
_OF_A_FACT: Final = ("id", "name", "contextref", "continuedat")
COVER_FACTS: Final = '[name^="dei:"]'


class Element:
    """A start tag. Equal ones are mostly one object, so that what they say is worked out once."""

    def __init__(self, number: int, tag_id: int, name: str, attributes: Attributes) -> None:
        self.number = number
        self.tag_id = tag_id
        self.name = name
        self.attributes = attributes
        self.holds = _HOLDS.get(name, _CONTENT)
        self.next_alike: Element | None = None
        self.alike = 0


Node = str | Element | None


class Tree:
    """The body in document order: a text, an Element where one starts, and None where it ends.

    Style sheets and inline XBRL's cover facts are gathered on the way, which saves two searches.
    """

    def __init__(self, parsed: LexborHTMLParser) -> None:
        self.nodes: list[Node] = []
        self.elements = [Element(0, -1, "", {})]
        self.sheets = [node.text() for node in parsed.head.css("style")] if parsed.head else []
        self.cover_facts: list[LexborNode] = []
        self._bare: dict[int, Element] = {}
        self._alike: dict[str, Element] = {}
        if parsed.body is not None:
            self._copy(parsed.body)

    def end_of(self, start: int) -> int:
        """Where the element that starts at `start` ends."""
        depth = 0
        for index in range(start, len(self.nodes)):
            node = self.nodes[index]
            if node is None:
                depth -= 1
            elif not isinstance(node, str):
                depth += 1
            if depth == 0:
                return index
        return len(self.nodes)

    def text_of(self, start: int) -> str:
        inside = self.nodes[start : self.end_of(start) + 1]
        return " ".join([node for node in inside if isinstance(node, str)])

    def _copy(self, body: LexborNode) -> None:
        nodes = self.nodes
        nodes.append(self._element(body, body.tag_id))
        parents, outer_grids = [body], [False]
        in_grid = False
        node = body.first_child
        while True:
            if node is None:
                nodes.append(None)
                node, in_grid = parents.pop().next, outer_grids.pop()
                if not parents:
                    return
                continue
            tag_id = node.tag_id
            if tag_id == _TEXT:
                # The parser leaves only white space between rows and cells.
                if not in_grid and (text := node.text_content):
                    nodes.append(text)
            else:
                element = self._element(node, tag_id)
                if element.holds == _XBRL_HEADER:
                    nodes.extend([element, node.text(separator=" "), None])
                    self.cover_facts.extend(node.css(COVER_FACTS))
                elif element.holds != _NEVER_SHOWN:
                    nodes.append(element)
                    child = node.first_child
                    if child is not None:
                        parents.append(node)
                        outer_grids.append(in_grid)
                        node, in_grid = child, element.holds == _GRID
                        continue
                    nodes.append(None)
                elif element.name == "style":
                    self.sheets.append(node.text())
            node = node.next

    def _element(self, node: LexborNode, tag_id: int) -> Element:
        attributes = node.attributes
        if not attributes:
            element = self._bare.get(tag_id)
            if element is None:
                element = self._bare[tag_id] = self._new_element(node, attributes)
            return element
        if "contextref" in attributes:
            self._note_fact(node, attributes)
        # A key of all the attributes would cost more than the parse.
        key = attributes.get("style")
        if key is None:
            key = "".join([value for value in attributes.values() if value])
        first = element = self._alike.get(key)
        while element is not None:
            if element.tag_id == tag_id and element.attributes == attributes:
                return element
            element = element.next_alike
        element = self._alike[key] = self._new_element(node, attributes)
        if first is not None and first.alike < _MOST_ALIKE:
            element.next_alike, element.alike = first, first.alike + 1
        return element

    def _note_fact(self, node: LexborNode, attributes: Attributes) -> None:
        """Without what names a fact of inline XBRL, its element is like the others."""
        if (attributes.get("name") or "").startswith("dei:"):
            self.cover_facts.append(node)
        for name in _OF_A_FACT:
            attributes.pop(name, None)

    def _new_element(self, node: LexborNode, attributes: Attributes) -> Element:
        self.elements.append(Element(len(self.elements), node.tag_id, node.tag or "", attributes))
        return self.elements[-1]


def parse(html: bytes) -> LexborHTMLParser:
    """The tree of a document in UTF-8."""
    head = html[:_HEAD]
    if _NEVER_CLOSED.search(head):
        html = _NEVER_CLOSED.sub(b"", head) + html[_HEAD:]
    if _may_be_deep(html) and _block_depth(html) > DEEPEST:
        raise InputError(f"has blocks nested more than {DEEPEST:,} deep")
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def is_in_quirks_mode(html: bytes) -> bool:
    return _STANDARDS_MODE.search(html, 0, 2000) is None


def _may_be_deep(html: bytes) -> bool:
    """The parser's time grows with the square of the depth, so that is judged first, by samples."""
    unclosed = 0
    for start in range(0, len(html), _SAMPLE_STEP):
        slashes = _BLOCK_TAG.findall(html, start, start + _SAMPLED)
        unclosed += len(slashes) - 2 * slashes.count(b"/")
        if unclosed * _SAMPLE_STEP > DEEPEST * _SAMPLED // 2:
            return True
    return False


def _block_depth(html: bytes) -> int:
    """A table's end closes whatever was left open in its cells."""
    depth = deepest = 0
    for tag in _BLOCK_TAG.finditer(html):
        is_table = tag[0][-1] in b"eE"
        if tag[1]:
            depth = 0 if is_table else max(depth - 1, 0)
        else:
            depth += 1
            deepest = max(deepest, depth)
    return deepest

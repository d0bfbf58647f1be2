"""Nests tags as a browser does, where that only takes adding the tags that HTML lets one omit.

Markup that a browser mends by moving or copying elements raises `MisnestedError`.
"""

from typing import Final

from filingmill_builder.parse.html.tree import Element, Node, Tree

# Where the next node would stand: the first six say what its parent is, the rest what is open.
_IN_FLOW: Final = 1
_IN_TABLE: Final = 2
_IN_SECTION: Final = 4
_IN_ROW: Final = 8
_IN_COLUMNS: Final = 16
_IN_HEADING: Final = 32
_IN_P: Final = 64
_IN_LI: Final = 128
_IN_DD: Final = 256
_IN_A: Final = 512
_IN_NOBR: Final = 1024
_IN_GRID: Final = _IN_TABLE | _IN_SECTION | _IN_ROW | _IN_COLUMNS
_PARENT: Final = _IN_FLOW | _IN_GRID | _IN_HEADING
_ITEMS: Final = _IN_LI | _IN_DD
_ANYWHERE: Final = 2047

INLINE: Final = 0
FORMATTING: Final = 1
BLOCK: Final = 2
TABLE: Final = 4
TABLE_PART: Final = 8
CELL: Final = 16
_SCOPE: Final = TABLE | CELL

_LONGEST_SEARCH: Final = 200


class MisnestedError(Exception):
    """The markup needs a browser's full rules."""


class Rule:
    """How an element nests: the places that it cannot start in, and the place that it makes."""

    def __init__(self, kind: int, not_in: int, sets: int, clears: int = 0) -> None:
        self.kind = kind
        self.not_in = not_in
        self.sets = sets
        self.keeps = _ANYWHERE & ~(clears | _PARENT)


def _block(not_in: int, sets: int, clears: int) -> Rule:
    return Rule(BLOCK, _IN_GRID | _IN_P | not_in, _IN_FLOW | sets, clears)


END_RULE: Final = Rule(INLINE, 0, 0)
INLINE_RULE: Final = Rule(INLINE, _IN_GRID, _IN_FLOW)
_TABLE_IN_QUIRKS: Final = Rule(TABLE, _IN_GRID, _IN_TABLE, _ANYWHERE)
_RULES: Final = {
    name: rule
    for names, rule in (
        ("b big code em font i s small strike strong tt u", Rule(FORMATTING, _IN_GRID, _IN_FLOW)),
        ("a", Rule(FORMATTING, _IN_GRID | _IN_A, _IN_FLOW | _IN_A)),
        ("nobr", Rule(FORMATTING, _IN_GRID | _IN_NOBR, _IN_FLOW | _IN_NOBR)),
        ("address div", _block(0, 0, 0)),
        ("article aside blockquote center details dir dl fieldset figure", _block(0, 0, _ITEMS)),
        ("figcaption footer header hgroup hr listing main menu nav ol pre", _block(0, 0, _ITEMS)),
        ("plaintext section summary ul xmp", _block(0, 0, _ITEMS)),
        ("p", _block(0, _IN_P, 0)),
        ("h1 h2 h3 h4 h5 h6", _block(_IN_HEADING, _IN_HEADING, _ITEMS)),
        ("li", _block(_IN_LI, _IN_LI, _ITEMS)),
        ("dd dt", _block(_IN_DD, _IN_DD, _ITEMS)),
        ("table", Rule(TABLE, _IN_GRID | _IN_P, _IN_TABLE, _ANYWHERE)),
        ("thead tbody tfoot", Rule(TABLE_PART, _PARENT & ~_IN_TABLE, _IN_SECTION)),
        ("colgroup", Rule(TABLE_PART, _PARENT & ~_IN_TABLE, _IN_COLUMNS)),
        ("col", Rule(TABLE_PART, _PARENT & ~_IN_COLUMNS, 0)),
        ("tr", Rule(TABLE_PART, _PARENT & ~_IN_SECTION, _IN_ROW)),
        ("td th", Rule(CELL, _PARENT & ~_IN_ROW, _IN_FLOW)),
        ("caption", Rule(CELL, _PARENT & ~_IN_TABLE, _IN_FLOW)),
        ("applet button dialog form image marquee math object", Rule(INLINE, _ANYWHERE, 0)),
        ("optgroup option rb rp rt rtc search select svg", Rule(INLINE, _ANYWHERE, 0)),
    )
    for name in names.split()
}
VOID: Final = frozenset("area br col embed hr img input keygen param source track wbr".split())  # noqa: SIM905
_HEADINGS: Final = ("h1", "h2", "h3", "h4", "h5", "h6")


def rule_of(name: str, quirks: bool = False) -> Rule:
    return _TABLE_IN_QUIRKS if quirks and name == "table" else _RULES.get(name, INLINE_RULE)


class Tag:
    """A start tag with its element, or an end tag with none."""

    def __init__(self, name: str, rule: Rule, element: Element | None) -> None:
        self.name = name
        self.rule = rule
        self.element = element
        self.is_empty = name in VOID
        self.has_slash = False


type Token = str | Tag


class Nester:
    """Turns one document's tokens into its nodes."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._nodes: list[Node] = [tree.elements[0], tree.elements[1]]
        # The open elements and the place inside each, valid up to `_depth`.
        self._open = [Tag("body", Rule(CELL, 0, _IN_FLOW), tree.elements[1])]
        self._places = [_IN_FLOW]
        self._depth = 0
        self._implied: dict[str, Tag] = {}

    def nest(self, tokens: list[Token]) -> list[Node]:
        nodes = self._nodes
        for token in tokens:
            if isinstance(token, Tag):
                if token.element is not None:
                    if not self._places[self._depth] & token.rule.not_in or self._make_room(token):
                        self._start(token)
                elif token.name == self._open[self._depth].name:
                    nodes.append(None)
                    self._depth -= 1
                else:
                    self._end(token.name)
            elif not self._places[self._depth] & _IN_GRID:
                last = nodes[-1]
                if isinstance(last, str):
                    self._add_to_text(last, token)
                else:
                    nodes.append(token)
            elif token != "\n" and token.strip(" \n\t\f"):
                raise MisnestedError
        self._close(-1)
        return nodes

    def _add_to_text(self, last: str, text: str) -> None:
        """Join texts that only a comment parted, but never copy a long one over and over."""
        if len(last) < _LONGEST_SEARCH:
            self._nodes[-1] = last + text
        else:
            self._nodes.append(text)

    def _start(self, tag: Tag) -> None:
        self._nodes.append(tag.element)
        if tag.is_empty:
            self._nodes.append(None)
            return
        place = self._places[self._depth] & tag.rule.keeps | tag.rule.sets
        self._depth += 1
        if self._depth == len(self._open):
            self._open.append(tag)
            self._places.append(place)
        else:
            self._open[self._depth] = tag
            self._places[self._depth] = place

    def _imply(self, name: str) -> None:
        if name not in self._implied:
            self._implied[name] = Tag(name, rule_of(name), self._tree.new_element(name, {}))
        self._start(self._implied[name])

    def _close(self, depth: int) -> None:
        """End the open element at `depth`, and all inside it."""
        while self._depth >= depth:
            self._nodes.append(None)
            self._depth -= 1

    def _close_unformatted(self, depth: int) -> None:
        """Close as `_close` does, unless a browser would then reopen a `<b>` or a `<font>`."""
        for inner in range(depth + 1, self._depth + 1):
            if self._open[inner].rule.kind == FORMATTING:
                raise MisnestedError
        self._close(depth)

    def _find(self, names: tuple[str, ...], barriers: int) -> int:
        """Return the depth of the innermost of `names`, or 0 if one of `barriers` is nearer."""
        for depth in range(self._depth, 0, -1):
            tag = self._open[depth]
            if tag.name in names:
                return depth
            if tag.rule.kind & barriers:
                break
            if self._depth - depth > _LONGEST_SEARCH:
                raise MisnestedError
        return 0

    def _make_room(self, tag: Tag) -> bool:
        """Add the omitted tags that `tag` needs before it. Return False if a browser ignores it."""
        if tag.rule.kind >= TABLE_PART:
            return self._make_room_in_table(tag)
        while clash := self._places[self._depth] & tag.rule.not_in:
            if clash & (_IN_FLOW | _IN_GRID | _IN_A | _IN_NOBR):
                raise MisnestedError
            if clash & _ITEMS:
                self._close_unformatted(self._find(("li", "dd", "dt"), _SCOPE))
            elif clash & _IN_P:
                self._close_unformatted(self._find(("p",), _SCOPE))
            else:
                self._close(self._depth)
                break
        return True

    def _make_room_in_table(self, tag: Tag) -> bool:
        if not self._find(("table",), TABLE):
            return False
        while place := self._places[self._depth] & tag.rule.not_in:
            if place == _IN_TABLE:
                self._imply("colgroup" if tag.name == "col" else "tbody")
            elif place == _IN_SECTION and tag.name in ("td", "th"):
                self._imply("tr")
            else:
                self._close(self._depth)
        return True

    def _end(self, name: str) -> None:
        """Follow an end tag that is not the innermost open element's."""
        kind = rule_of(name).kind
        if kind >= TABLE:
            if depth := self._find((name,), TABLE):
                self._close(depth)
        elif self._places[self._depth] & _IN_GRID and name in ("p", "br"):
            raise MisnestedError
        elif name == "br":
            self._imply(name)
        elif kind == FORMATTING:
            if self._find((name,), _SCOPE):
                raise MisnestedError
        elif kind == INLINE:
            if depth := self._find((name,), BLOCK | _SCOPE):
                self._close_unformatted(depth)
        else:
            self._end_block(name)

    def _end_block(self, name: str) -> None:
        depth = self._find(_HEADINGS if name in _HEADINGS else (name,), _SCOPE)
        if name == "li" and self._find(("ul", "ol"), _SCOPE) > depth:
            return
        if depth:
            self._close_unformatted(depth)
        elif name == "p":
            self._imply(name)
            self._close(self._depth)

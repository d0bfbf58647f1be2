"""The witness of an HTML document: a second walk of the tree, which reads no layout.

The reader names the nodes that it took for hidden, for symbols or for page breaks. Each claim is
checked against the markup here, and a false one is ignored, so that its text counts as lost.
"""

import re
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode

from builder.audit.compare import compare
from builder.audit.report import Audit
from builder.audit.witness import JOINT, Slot, Witness
from builder.omissions import Omission, Reason

_INLINE: Final = 0
_TEXT: Final = 1
_UNSEEN: Final = 2
_LINE: Final = 3
_TABLE: Final = 4
_SECTION: Final = 5
_ROW: Final = 6
_CELL: Final = 7
_PRE: Final = 8
_DIV: Final = 9
_ROLES: Final = {
    name: role
    for role, names in (
        (_TEXT, "-text"),
        (_UNSEEN, "-comment head title script style template noscript iframe noembed noframes"),
        (_LINE, "address blockquote br caption center dd dl dt h1 h2 h3 h4 h5 h6 hr li ol ul page"),
        (_DIV, "div p"),
        (_TABLE, "table"),
        (_SECTION, "thead tbody tfoot"),
        (_ROW, "tr"),
        (_CELL, "td th"),
        (_PRE, "pre xmp listing plaintext"),
    )
    for name in names.split()
}
_HIDES: Final = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.I)
_BREAKS: Final = re.compile(r"break-(?:before|after)\s*:", re.I)
_SYMBOLS: Final = re.compile(r"dings|symbol", re.I)
_NAMES: Final = re.compile(r"[\w-]+")
_DIGITS: Final = re.compile(r"\s*\+?0*(\d{1,9})")
_RECORDED: Final = 200


class Claims:
    """The nodes that a reader did not take at face value."""

    def __init__(self) -> None:
        self.hidden: list[LexborNode] = []
        self.symbols: list[LexborNode] = []
        self.page_breaks: list[LexborNode] = []

    def omissions(self) -> list[Omission]:
        """A record of each hidden text, by its first words."""
        texts = [node.text(separator=" ").lstrip()[:_RECORDED] for node in self.hidden]
        return [Omission(Reason.HIDDEN, " ".join(text.split())) for text in texts if text]


def audit_html(
    tree: LexborHTMLParser, claims: Claims, markdown: str, omissions: list[Omission]
) -> Audit:
    return compare(witness_of(tree, claims), markdown, omissions)


def witness_of(tree: LexborHTMLParser, claims: Claims) -> Witness:
    markup = _Markup(tree)
    marks: dict[int, bool] = {}
    for node in claims.page_breaks:
        if node.tag in ("hr", "page") or markup.says(node, _BREAKS):
            marks[node.mem_id] = False
    for node in claims.hidden:
        if markup.hides(node):
            marks[node.mem_id] = True
    symbols = {
        node.mem_id
        for node in claims.symbols
        if len((node.text_content or "").strip()) <= 3 and markup.inherits(node, _SYMBOLS)
    }
    unseen = {node.mem_id for node in claims.hidden if node.is_text_node and node.mem_id in marks}
    walk = _Walk(marks, symbols | unseen)
    if tree.body is not None:
        walk.visit(tree.body)
    return walk.witness


class _Markup:
    """Whether an element's attributes, or a style rule that names it, say something."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._named: dict[re.Pattern[str], set[str]] = {}

    def hides(self, node: LexborNode) -> bool:
        if node.is_text_node:
            return self.inherits(node, _HIDES)
        return self.says(node, _HIDES) or node.tag == "ix:header" or "hidden" in node.attributes

    def inherits(self, node: LexborNode, pattern: re.Pattern[str]) -> bool:
        parent = node.parent
        while parent is not None and parent.is_element_node:
            if self.says(parent, pattern):
                return True
            parent = parent.parent
        return False

    def says(self, node: LexborNode, pattern: re.Pattern[str]) -> bool:
        attributes = node.attributes
        if pattern.search(attributes.get("style") or "") or pattern.search(
            attributes.get("face") or ""
        ):
            return True
        if pattern not in self._named:
            sheet = "".join([style.text() for style in self._tree.tags("style")]).lower()
            rules = [rule.rpartition("{") for rule in sheet.split("}")]
            selectors = [selector for selector, _, css in rules if pattern.search(css)]
            self._named[pattern] = set(_NAMES.findall(" ".join(selectors)))
        names = f"{node.tag} {attributes.get('class')} {attributes.get('id')}".lower().split()
        return not self._named[pattern].isdisjoint(names)


class _OpenTable:
    def __init__(self) -> None:
        self.rows: list[list[Slot]] = []
        self.row: list[Slot] = []
        self.number = 0
        self.start = 0
        self.end = 0
        self.busy_until: dict[int, int] = {}
        self.in_cell = False
        self.is_frame = False

    def start_cell(self, attributes: dict[str, str | None]) -> None:
        start = self.end
        while self.busy_until and self.busy_until.get(start, 0) > self.number:
            start += 1
        self.start = start
        self.end = start + min(_count(attributes.get("colspan")) or 1, 1000)
        rows = _count(attributes.get("rowspan"))
        if rows != 1:
            for column in range(start, self.end):
                until = self.number + (rows or 1 << 20)
                self.busy_until[column] = max(until, self.busy_until.get(column, 0))


def _count(value: str | None) -> int:
    if value is None:
        return 1
    if len(value) == 1 and "0" <= value <= "9":
        return ord(value) - 48
    match = _DIGITS.match(value)
    return 1 if match is None else int(match.group(1))


class _Walk:
    """Gathers lines and rows. A row that holds a table or a page break is only a frame for them."""

    def __init__(self, marks: dict[int, bool], skipped_texts: set[int]) -> None:
        self.witness = Witness()
        self._marks = marks
        self._skipped_texts = skipped_texts
        self._roles: dict[int, int] = {}
        self._parts: list[str] = []
        self._tables: list[_OpenTable] = []
        self._in_slot = False
        self._pre = 0

    def visit(self, root: LexborNode) -> None:
        open_nodes = [root]
        open_roles = [_LINE]
        node = root.first_child
        while open_nodes:
            if node is None:
                self._leave(open_roles.pop())
                node = open_nodes.pop().next
                continue
            role = self._roles.get(node.tag_id, -1)
            if role < 0:
                role = self._roles[node.tag_id] = _ROLES.get(node.tag or "", _INLINE)
            if role == _TEXT:
                outer = open_roles[-1]
                if outer != _ROW and outer != _SECTION:
                    self._add_text(node)
            elif role != _UNSEEN and not (self._marks and self._is_hidden(node)):
                role = self._enter(node, role)
                child = node.first_child
                if child is not None:
                    open_nodes.append(node)
                    open_roles.append(role)
                    node = child
                    continue
                self._leave(role)
            node = node.next

    def _is_hidden(self, node: LexborNode) -> bool:
        hidden = self._marks.get(node.mem_id)
        if hidden is False:
            self._open_frame()
            self.witness.add_page_break()
        return hidden is True

    def _add_text(self, node: LexborNode) -> None:
        text = node.text_content
        parts = self._parts
        if not text:
            return
        if text.isspace():
            if parts:
                parts.append(text if self._pre else " ")
            return
        if self._skipped_texts and node.mem_id in self._skipped_texts:
            text = " " if text[0].isspace() or text[-1].isspace() else JOINT
        if parts and not text[0].isspace() and not parts[-1][-1].isspace():
            parts.append(JOINT)
        parts.append(text)

    def _enter(self, node: LexborNode, role: int) -> int:
        if role == _INLINE:
            return role
        if role == _CELL and self._tables:
            table = self._tables[-1]
            table.start_cell(node.attributes)
            table.in_cell = True
            self._in_slot = not table.is_frame
        elif role == _DIV and self._parts and "inline" in (node.attrs.sget("style")).lower():
            return _INLINE
        elif role == _ROW and self._tables:
            table = self._tables[-1]
            table.number += 1
            table.end = 0
        elif role == _TABLE:
            self._open_frame()
            self._tables.append(_OpenTable())
        else:
            self._end_line()
            self._pre += role == _PRE
        return role

    def _leave(self, role: int) -> None:
        if role == _INLINE:
            return
        if role == _CELL and self._tables:
            self._end_cell(self._tables[-1])
        elif role == _ROW and self._tables:
            table = self._tables[-1]
            if table.row:
                table.rows.append(table.row)
                table.row = []
            table.is_frame = False
        elif role == _SECTION and self._tables:
            self._tables[-1].busy_until = {}
        elif role == _TABLE:
            self.witness.add_table(self._tables.pop().rows)
        else:
            self._end_line()
            self._pre -= role == _PRE

    def _take_text(self) -> str:
        parts = self._parts
        if len(parts) == 1:
            return parts.pop()
        self._parts = []
        return "".join(parts)

    def _end_line(self) -> None:
        if not self._parts:
            return
        if self._in_slot:
            self._parts.append(" ")
        elif self._pre:
            for line in self._take_text().splitlines():
                self.witness.add_text(line)
        else:
            self.witness.add_text(self._take_text())

    def _end_cell(self, table: _OpenTable) -> None:
        if not self._in_slot:
            self._end_line()
        elif self._parts:
            text = self._take_text()
            if JOINT not in text or text.replace(JOINT, "").strip():
                table.row.append(Slot(table.start, table.end, text))
        table.in_cell = self._in_slot = False

    def _open_frame(self) -> None:
        """Pass on what the open table has so far, so that lines stay in the page's order."""
        if self._tables:
            table = self._tables[-1]
            self.witness.add_table([*table.rows, table.row])
            table.rows, table.row = [], []
            table.is_frame = table.in_cell
        self._in_slot = False
        self._end_line()

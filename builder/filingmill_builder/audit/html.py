"""The witness of an HTML document: a second walk of the tree, which reads no layout."""

import re
from typing import Final

from filingmill_builder.audit.compare import compare
from filingmill_builder.audit.html_claims import Checker, Claims
from filingmill_builder.audit.witness import JOINT, Slot, Witness
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.omissions import Omission
from filingmill_builder.parse.html import Element, Tree

_INLINE: Final = 0
_LINE: Final = 1
_TABLE: Final = 2
_SECTION: Final = 3
_ROW: Final = 4
_CELL: Final = 5
_PRE: Final = 6
_ROLES: Final = {
    name: role
    for role, names in (
        (_LINE, "address blockquote br caption center dd dl dt h1 h2 h3 h4 h5 h6 hr li ol ul page"),
        (_LINE, "body div p"),
        (_TABLE, "table"),
        (_SECTION, "thead tbody tfoot"),
        (_ROW, "tr"),
        (_CELL, "td th"),
        (_PRE, "pre xmp listing plaintext"),
    )
    for name in names.split()
}
_DIGITS: Final = re.compile(r"\s*\+?0*(\d{1,9})")


def audit_html(tree: Tree, claims: Claims, markdown: str, omissions: list[Omission]) -> Audit:
    return compare(witness_of(tree, claims), markdown, omissions)


def witness_of(tree: Tree, claims: Claims) -> Witness:
    walk = _Walk()
    walk.visit(tree, Checker(tree, claims))
    return walk.witness


class _Part:
    """What an element is to the witness."""

    def __init__(self, element: Element) -> None:
        self.role = _ROLES.get(element.name, _INLINE)
        self.columns = self.rows = 1
        if self.role == _CELL:
            self.columns = min(_count(element.attributes.get("colspan")) or 1, 1000)
            self.rows = _count(element.attributes.get("rowspan")) or 1 << 20
        elif element.name in ("div", "p"):
            style = element.attributes.get("style") or ""
            self.role = _INLINE if "inline" in style.lower() else _LINE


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

    def start_cell(self, cell: _Part) -> None:
        start = self.end
        while self.busy_until and self.busy_until.get(start, 0) > self.number:
            start += 1
        self.start = start
        self.end = start + cell.columns
        if cell.rows != 1:
            for column in range(start, self.end):
                until = self.number + cell.rows
                self.busy_until[column] = max(until, self.busy_until.get(column, 0))


def _count(value: str | None) -> int:
    match = _DIGITS.match(value) if value else None
    return 1 if match is None else int(match.group(1))


class _Walk:
    """Gathers lines and rows. A row that holds a table or a page break is only a frame for them."""

    def __init__(self) -> None:
        self.witness = Witness()
        self._parts: list[str] = []
        self._tables: list[_OpenTable] = []
        self._in_slot = False
        self._pre = 0

    def visit(self, tree: Tree, checker: Checker) -> None:
        nodes = tree.nodes
        parts = [_Part(element) for element in tree.elements]
        claimed = checker.claimed
        next_claim = claimed.pop() if claimed else len(nodes)
        ancestors: list[Element] = []
        roles: list[int] = []
        index = 0
        while index < len(nodes):
            node = nodes[index]
            is_claimed = index == next_claim
            while next_claim <= index:
                next_claim = claimed.pop() if claimed else len(nodes)
                is_claimed = is_claimed or index == next_claim
            if node is None:
                ancestors.pop()
                self._leave(roles.pop())
            elif isinstance(node, str):
                self._add_text(node, is_claimed and checker.excuses(index, node, ancestors))
            elif is_claimed and checker.hides(index, node):
                index = tree.end_of(index)
            else:
                if is_claimed and checker.breaks_page(index, node):
                    self._open_frame()
                    self.witness.add_page_break()
                ancestors.append(node)
                roles.append(self._enter(parts[node.number]))
            index += 1

    def _add_text(self, text: str, is_excused: bool) -> None:
        parts = self._parts
        if text.isspace():
            if parts:
                parts.append(text if self._pre else " ")
            return
        if is_excused:
            text = " " if text[0].isspace() or text[-1].isspace() else JOINT
        if parts and not text[0].isspace() and not parts[-1][-1].isspace():
            parts.append(JOINT)
        parts.append(text)

    def _enter(self, part: _Part) -> int:
        role = part.role
        if role == _INLINE:
            return role
        if role == _CELL and self._tables:
            table = self._tables[-1]
            table.start_cell(part)
            table.in_cell = True
            self._in_slot = not table.is_frame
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

"""The witnesses of Hangul documents and of DART's XML.

Beside the moves of every format, two are allowed: a footnote follows the paragraph or table that
cites it, and endnotes, footers and master pages close the document.
"""

import re
from typing import Final

from filingmill_builder.audit.alignment import Alignment
from filingmill_builder.audit.check import verdict
from filingmill_builder.audit.filled_spans import take_out_copies
from filingmill_builder.audit.inner_tables import InnerGrid, follow_inner_tables
from filingmill_builder.audit.witness import AMOUNT, JOINT, Grid, Piece, Witness, kind_of
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse import dart
from filingmill_builder.parse.hancom import standard
from filingmill_builder.parse.hwp import tree as hwp
from filingmill_builder.readback.plain import read_back

_ROW_GROUPS: Final = ("THEAD", "TBODY", "TFOOT")
_LONG_TEXT: Final = 150
_UNSEEN: Final = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f]")


class _Table:
    """Cells on their places. A place that a span from above covers is passed over."""

    def __init__(self) -> None:
        self.cells: list[_Cell] = []
        self._bottom = 0
        self._row = -1
        self._right = 0
        self._covered_until: dict[int, int] = {}

    def add(self, parts: list[_Part], row: int, column: int, rowspan: int, colspan: int) -> None:
        if row > self._row:
            self._row, self._right = row, 0
        row, left = self._row, max(column, self._right)
        while self._covered_until.get(left, 0) > row:
            left += 1
        self._right = left + max(colspan, 1)
        if rowspan > 1:
            for covered in range(left, self._right):
                self._covered_until[covered] = row + rowspan
        if parts:
            cell = _Cell(parts, row, row + max(rowspan, 1), left, self._right)
            cell.is_beside_span = self._bottom > row
            self._bottom = max(self._bottom, cell.bottom)
            self.cells.append(cell)


type _Part = str | list[_Cell]
"""A line, or a table."""


class _Cell:
    def __init__(self, parts: list[_Part], row: int, bottom: int, left: int, right: int) -> None:
        self.parts = parts
        self.row = row
        self.bottom = bottom
        self.left = left
        self.right = right
        self.is_beside_span = False


def _add_lines(text: str, parts: list[_Part]) -> None:
    if text.isprintable():
        if text.strip():
            parts.append(text)
        return
    for line in _UNSEEN.sub("", standard(text)).split("\n"):
        if line.replace(JOINT, "").strip():
            parts.append(line)


def _add_table(table: _Table, parts: list[_Part]) -> None:
    """A table with no two cells side by side only frames what it holds."""
    cells = table.cells
    if any(cells[at].row == cells[at + 1].row for at in range(len(cells) - 1)):
        parts.extend([section for section in _sections(cells) if section])
    else:
        for cell in cells:
            parts.extend(cell.parts)


def _sections(cells: list[_Cell]) -> list[list[_Cell]]:
    """A form is drawn as one table. A row of prose ends a section if no figure comes after it."""
    sections: list[list[_Cell]] = []
    stop = len(cells)
    for at in range(len(cells) - 1, -1, -1):
        cell = cells[at]
        first = cell.parts[0]
        is_beside = at > 0 and cells[at - 1].row == cell.row
        if is_beside and isinstance(first, str) and kind_of(first.strip()) == AMOUNT:
            break
        is_alone = not is_beside and (at + 1 == len(cells) or cells[at + 1].row >= cell.bottom)
        if is_alone and _is_prose(cell) and not cell.is_beside_span:
            sections += [cells[at + 1 : stop], [cell]]
            stop = at
    return [cells[:stop], *reversed(sections)]


def _is_prose(cell: _Cell) -> bool:
    return sum([len(part) for part in cell.parts if isinstance(part, str)]) > _LONG_TEXT


def _tell(parts: list[_Part], witness: Witness, origin: int) -> None:
    for part in parts:
        if isinstance(part, str):
            witness.add_text(part, origin)
        else:
            _tell_table(part, Grid(), witness, origin)


def _tell_table(cells: list[_Cell], grid: Grid, witness: Witness, origin: int) -> None:
    for cell in cells:
        for part in _closed_up(cell.parts) if cell.bottom > cell.row + 1 else cell.parts:
            if isinstance(part, str):
                witness.add_to_cell(
                    grid, part, origin, cell.row, cell.bottom, cell.left, cell.right
                )
                if cell.bottom > cell.row + 1 and grid.pieces:
                    grid.pieces[-1].optional = False  # dots that span rows are no leader
            else:
                inner = InnerGrid(grid, cell.row, cell.bottom, cell.left, cell.right)
                _tell_table(part, inner, witness, origin)


def _closed_up(parts: list[_Part]) -> list[_Part]:
    """A tall label is typed a syllable to a line, and is one word."""
    syllables = [part.strip() for part in parts if isinstance(part, str)]
    if len(syllables) == len(parts) and all(len(one) == 1 and one >= "가" for one in syllables):
        return ["".join(syllables)]
    return parts


def _check(witness: Witness, markdown: str) -> Audit:
    """These files have no pages, so nothing is excused as a running head."""
    plain = read_back(markdown)
    follow_inner_tables(witness, plain)
    take_out_copies(witness, plain)
    return verdict(witness, Alignment(witness, plain))


def audit_hwp(tree: hwp.Tree, markdown: str) -> Audit:
    witness = Witness()
    walk = _HwpWalk()
    for index, node in enumerate(tree.nodes):
        parts = walk.parts_of([node]) + walk.footnotes
        walk.footnotes = []
        _tell(parts, witness, index)
    # Of a footer such as `- 3 -`, the file has only the dashes.
    closing = [part for part in walk.closing if not isinstance(part, str) or part.strip("-/ \t")]
    _tell(closing, witness, len(tree.nodes))
    witness.omissions.extend(walk.hidden)
    return _check(witness, markdown)


class _HwpWalk:
    def __init__(self) -> None:
        self.footnotes: list[_Part] = []
        self.closing: list[_Part] = []
        self.hidden: list[Omission] = []

    def parts_of(self, nodes: list[hwp.Node]) -> list[_Part]:
        parts: list[_Part] = []
        for node in nodes:
            if isinstance(node, hwp.Para):
                self._paragraph(node, parts)
            elif isinstance(node, hwp.Grid):
                table = _Table()
                for cell in node.cells:
                    inside = self.parts_of(cell.nodes)
                    table.add(inside, cell.row, cell.column, cell.rowspan, cell.colspan)
                _add_table(table, parts)
        return parts

    def _paragraph(self, paragraph: hwp.Para, parts: list[_Part]) -> None:
        """An object stands above the paragraph's text, within it or below it, as its file says."""
        text, label = "", paragraph.label
        below: list[tuple[int, list[_Part]]] = []
        for item in paragraph.items:
            if isinstance(item, hwp.Span):
                text += item.shown
            elif isinstance(item, hwp.Note):
                text += JOINT + item.mark + JOINT
                note = self.parts_of(item.nodes)
                (self.closing if item.is_endnote else self.footnotes).extend(note)
            elif isinstance(item, hwp.Aside):
                self._set_aside(item)
            elif isinstance(item, hwp.Anchored):
                inside = self.parts_of(item.nodes)
                if item.drop == hwp.ABOVE:
                    parts.extend(inside)
                elif item.drop != hwp.IN_LINE:
                    below.append((item.drop, inside))
                elif (line := _line_of(item.nodes, inside)) is not None:
                    text += JOINT + line + JOINT
                else:
                    label = _add_labelled(label, text, parts)
                    text = ""
                    parts.extend(inside)
        _add_labelled(label, text, parts)
        if below:
            for _, inside in sorted(below, key=lambda anchored: anchored[0]):
                parts.extend(inside)

    def _set_aside(self, aside: hwp.Aside) -> None:
        if aside.is_printed:
            self.closing.extend(self.parts_of(aside.nodes))
            return
        unprinted = Witness()
        _tell(_HwpWalk().parts_of(aside.nodes), unprinted, -1)
        if unprinted.pieces:
            self.hidden.append(Omission(Reason.HIDDEN, _text_of(unprinted.pieces)))


def _text_of(pieces: list[Piece]) -> str:
    return "\n".join([piece.text for piece in pieces]).replace(JOINT, "")


def _line_of(nodes: list[hwp.Node], inside: list[_Part]) -> str | None:
    """The text of an object that is at most one line, such as an equation or a picture."""
    if not inside:
        return ""
    only = inside[0]
    if len(inside) > 1 or not isinstance(only, str):
        return None
    return None if any(isinstance(node, hwp.Grid) for node in nodes) else only


def _add_labelled(label: str, text: str, parts: list[_Part]) -> str:
    """Add text under its paragraph's label. Return the label if there was no text to take it."""
    if not label:
        _add_lines(text, parts)
    elif text.replace(JOINT, "").strip():
        _add_lines(f"{label} {text.lstrip()}", parts)
        return ""
    return label


def audit_dart(document: dart.Node, markdown: str) -> Audit:
    witness = Witness()
    _visit_body(document, witness)
    return _check(witness, markdown)


def _visit_body(node: dart.Node, witness: Witness) -> None:
    """Tell each paragraph and table under its own origin."""
    parts: list[_Part] = []
    if node.name not in ("TABLE", "IMG") and all(map(_is_block, node.children)):
        for child in node.children:
            if isinstance(child, dart.Node) and child.name not in dart.EDITOR_DATA:
                _visit_body(child, witness)
    else:
        _visit(node, parts)
        _tell(parts, witness, node.index)


def _is_block(child: dart.Node | str) -> bool:
    return child.isspace() if isinstance(child, str) else child.name not in ("SPAN", "A")


def _visit(node: dart.Node, parts: list[_Part]) -> None:
    if node.name == "TABLE":
        table = _Table()
        _visit_rows(node, table, 0, parts)
        _add_table(table, parts)
    elif node.name != "IMG" and node.name not in dart.EDITOR_DATA:
        _add_lines(_gather(node, "", parts), parts)


def _gather(node: dart.Node, text: str, parts: list[_Part]) -> str:
    """The open paragraph's text. A bold span may be a title that has lost its line break."""
    for child in node.children:
        if isinstance(child, str):
            text += child
        elif child.name == "SPAN" or child.name == "A":
            edge = JOINT if "B" in child.get("USERMARK").split() else ""
            text = _gather(child, text + edge, parts) + edge
        elif child.name not in dart.EDITOR_DATA:
            _add_lines(text, parts)
            text = ""
            _visit(child, parts)
    return text


def _visit_rows(node: dart.Node, table: _Table, row: int, strays: list[_Part]) -> int:
    """Add the cells, and return the last row's number. Other text stands before the table."""
    for child in node.children:
        if isinstance(child, str):
            _add_lines(child, strays)
        elif node.name == "TR" and child.name in dart.CELLS:
            inside: list[_Part] = []
            _visit(child, inside)
            table.add(inside, row, 0, child.count("ROWSPAN"), child.count("COLSPAN"))
        elif node.name != "TR" and (child.name == "TR" or child.name in _ROW_GROUPS):
            row = _visit_rows(child, table, row + (child.name == "TR"), strays)
        else:
            _visit(child, strays)
    return row

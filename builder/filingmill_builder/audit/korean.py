"""The witnesses of HWP and DART: paragraphs and cells, gathered into rows."""

import re
from typing import Final

from filingmill_builder.audit.witness import JOINT, Slot, Witness
from filingmill_builder.model.blocks import IMAGE, MATH
from filingmill_builder.parse import dart
from filingmill_builder.parse.hancom import standard
from filingmill_builder.parse.hwp import tree as hwp

_ROW_GROUPS: Final = ("THEAD", "TBODY", "TFOOT")
_UNSEEN: Final = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\ufeff]")


def _shown(text: str) -> str:
    return text if text.isprintable() else _UNSEEN.sub("", standard(text))


class Lines:
    """The paragraphs and inner tables of a cell or of any other flow.

    They are `whole` unless something else, such as a generated number, is written between them.
    """

    __slots__ = ("items", "whole")

    def __init__(self) -> None:
        self.items: list[str | Rows] = []
        self.whole = True

    def add(self, text: str) -> None:
        text = _shown(text).strip()
        if text:
            self.items.append(text)

    def add_table(self, rows: Rows) -> None:
        self.items.append(rows)
        self.whole = False

    def extend(self, inner: Lines) -> None:
        self.items.extend(inner.items)
        self.whole = False

    def texts(self) -> list[str]:
        return [item for item in self.items if isinstance(item, str)]

    def tell(self, witness: Witness) -> None:
        for item in self.items:
            if isinstance(item, str):
                witness.add_text(item)
            else:
                item.tell(witness)


class Sentence:
    """A paragraph's text, and the objects that stand above it, within it and below it."""

    def __init__(self, lines: Lines) -> None:
        self.parts: list[str] = []
        self._lines = lines
        self._below: list[tuple[int, Lines]] = []

    def anchor(self, inside: Lines, drop: int) -> None:
        if drop == hwp.IN_LINE:
            self._lines.add("".join(self.parts))
            self.parts.clear()
        if drop < 0:
            self._lines.extend(inside)
        else:
            self._below.append((drop, inside))

    def end(self) -> None:
        self._lines.add("".join(self.parts))
        if self._below:
            for _, inside in sorted(self._below, key=lambda anchored: anchored[0]):
                self._lines.extend(inside)


class Rows:
    """A table. Those inside its cells are told apart, as are the lines of a row's only cell."""

    def __init__(self) -> None:
        self._rows: list[list[Slot]] = []
        self._inner: list[Rows] = []
        self._row = -1

    def add(self, row: int, column: int, colspan: int, lines: Lines) -> None:
        items = lines.items
        if not items:
            return
        if row != self._row:
            self._row = row
            self._rows.append([])
        slots, end, first = self._rows[-1], column + max(colspan, 1), items[0]
        if len(items) == 1 and isinstance(first, str):
            slots.append(Slot(column, end, first))
        elif lines.whole:
            texts = lines.texts()
            slots.append(
                Slot(
                    column,
                    end,
                    (JOINT if all(len(text) == 1 for text in texts) else "\n").join(texts),
                )
            )
        else:
            slots.extend([Slot(column, end, text) for text in lines.texts()])
            self._inner.extend([item for item in items if isinstance(item, Rows)])

    def tell(self, witness: Witness) -> None:
        rows: list[list[Slot]] = []
        for row in self._rows:
            is_frame = len(row) > 1 and row[0].start == row[-1].start
            if is_frame or (len(row) == 1 and len(self._rows) == 1):
                for slot in row:
                    for line in slot.text.split("\n"):
                        witness.add_text(line)
            else:
                rows.append(row)
        witness.add_table(rows)
        for inner in self._inner:
            inner.tell(witness)


def hwp_witness(tree: hwp.Tree) -> Witness:
    witness = Witness()
    _lines_of(tree.nodes, witness).tell(witness)
    return witness


def _lines_of(nodes: list[hwp.Node], witness: Witness) -> Lines:
    lines = Lines()
    for node in nodes:
        if isinstance(node, hwp.Grid):
            rows = Rows()
            for cell in node.cells:
                rows.add(cell.row, cell.column, cell.colspan, _lines_of(cell.nodes, witness))
            lines.add_table(rows)
        elif isinstance(node, hwp.Para):
            lines.whole = lines.whole and not node.label
            sentence = Sentence(lines)
            for item in node.items:
                if isinstance(item, hwp.Span):
                    if not item.style & IMAGE:
                        sentence.parts.append(f"${item.text}$" if item.style & MATH else item.text)
                elif isinstance(item, hwp.Anchored):
                    sentence.anchor(_lines_of(item.nodes, witness), item.drop)
                elif isinstance(item, hwp.Note):
                    sentence.parts.append(item.mark)
                    _lines_of(item.nodes, witness).tell(witness)
                elif isinstance(item, hwp.Aside) and item.is_printed:
                    _lines_of(item.nodes, witness).tell(witness)
            sentence.end()
    return lines


def dart_witness(document: dart.Node) -> Witness:
    witness = Witness()
    _visit(document, None, witness)
    return witness


def _visit(node: dart.Node, cell: Lines | None, witness: Witness) -> None:
    if node.name == "TABLE":
        table = _Table(witness)
        table.visit(node)
        if cell is None:
            table.rows.tell(witness)
        else:
            cell.add_table(table.rows)
    elif node.name != "IMG" and node.name not in dart.EDITOR_DATA:
        parts: list[str] = []
        _gather(node, parts, cell, witness)
        _end_paragraph(parts, cell, witness)


def _gather(node: dart.Node, parts: list[str], cell: Lines | None, witness: Witness) -> None:
    for child in node.children:
        if isinstance(child, str):
            parts.append(child)
        elif child.name == "SPAN" or child.name == "A":
            parts.append(JOINT if cell is None and "B" in child.get("USERMARK").split() else "")
            edge = parts[-1]
            _gather(child, parts, cell, witness)
            parts.append(edge)
        elif child.name not in dart.EDITOR_DATA:
            _end_paragraph(parts, cell, witness)
            _visit(child, cell, witness)


def _end_paragraph(parts: list[str], cell: Lines | None, witness: Witness) -> None:
    text = "".join(parts)
    parts.clear()
    if cell is not None:
        cell.add(text)
    elif not text.isspace():
        for line in text.split("\n"):
            witness.add_text(JOINT.join([_shown(piece) for piece in line.split(JOINT)]))


class _Table:
    def __init__(self, witness: Witness) -> None:
        self.rows = Rows()
        self._witness = witness
        self._row = 0
        self._covered_until: dict[int, int] = {}

    def visit(self, node: dart.Node) -> None:
        column = 0
        for child in node.children:
            if isinstance(child, str):
                if not child.isspace():
                    self._witness.add_text(_shown(child))
            elif node.name == "TR" and child.name in dart.CELLS:
                column = self._cell(child, column)
            elif node.name != "TR" and (child.name == "TR" or child.name in _ROW_GROUPS):
                self._row += child.name == "TR"
                self.visit(child)
            else:
                _visit(child, None, self._witness)

    def _cell(self, cell: dart.Node, column: int) -> int:
        while self._covered_until.get(column, 0) > self._row:
            column += 1
        colspan, rowspan = cell.count("COLSPAN"), cell.count("ROWSPAN")
        if rowspan > 1:
            for covered in range(column, column + colspan):
                self._covered_until[covered] = self._row + rowspan
        lines = Lines()
        _visit(cell, lines, self._witness)
        self.rows.add(self._row, column, colspan, lines)
        return column + colspan

"""The witness of a DART XML document: all text outside the editor's own elements."""

from typing import Final

from filingmill_builder.audit.korean import Lines, Rows
from filingmill_builder.audit.witness import JOINT, Witness
from filingmill_builder.parse.dart import CELLS, EDITOR_DATA, Node
from filingmill_builder.readers.korean.spacing import tidy

_ROW_GROUPS: Final = ("THEAD", "TBODY", "TFOOT")


def witness_of(document: Node) -> Witness:
    witness = Witness()
    _visit(document, None, witness)
    return witness


def _visit(node: Node, cell: Lines | None, witness: Witness) -> None:
    if node.name == "TABLE":
        table = _Table(witness)
        table.visit(node)
        if cell is None:
            table.rows.tell(witness)
        else:
            cell.add_table(table.rows)
    elif node.name != "IMG" and node.name not in EDITOR_DATA:
        parts: list[str] = []
        _gather(node, parts, cell, witness)
        _end_paragraph(parts, cell, witness)


def _gather(node: Node, parts: list[str], cell: Lines | None, witness: Witness) -> None:
    for child in node.children:
        if isinstance(child, str):
            parts.append(child)
        elif child.name == "SPAN" or child.name == "A":
            parts.append(JOINT if cell is None and "B" in child.get("USERMARK").split() else "")
            edge = parts[-1]
            _gather(child, parts, cell, witness)
            parts.append(edge)
        elif child.name not in EDITOR_DATA:
            _end_paragraph(parts, cell, witness)
            _visit(child, cell, witness)


def _end_paragraph(parts: list[str], cell: Lines | None, witness: Witness) -> None:
    text = "".join(parts)
    parts.clear()
    if cell is not None:
        cell.add(text)
    elif not text.isspace():
        for line in text.split("\n"):
            witness.add_text(JOINT.join([tidy(piece) for piece in line.split(JOINT)]))


class _Table:
    def __init__(self, witness: Witness) -> None:
        self.rows = Rows()
        self._witness = witness
        self._row = 0
        self._covered_until: dict[int, int] = {}

    def visit(self, node: Node) -> None:
        column = 0
        for child in node.children:
            if isinstance(child, str):
                if not child.isspace():
                    self._witness.add_text(tidy(child))
            elif node.name == "TR" and child.name in CELLS:
                column = self._cell(child, column)
            elif node.name != "TR" and (child.name == "TR" or child.name in _ROW_GROUPS):
                self._row += child.name == "TR"
                self.visit(child)
            else:
                _visit(child, None, self._witness)

    def _cell(self, cell: Node, column: int) -> int:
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

"""Tables inside cells. Markdown has none, so each follows its outer table, under a reference."""

from typing import Final

from filingmill_builder.layout.korean.captions import UNIT
from filingmill_builder.layout.korean.headers import has_values
from filingmill_builder.model.blocks import Block, Cell, Paragraph, Run, Table

_LONGEST_LABEL: Final = 40


class InnerTables:
    """Numbers a document's inner tables."""

    def __init__(self) -> None:
        self._count = 0

    def take_from(self, table: Table) -> list[Block]:
        """Leave `[내부 표 1]` in the place of each, and give it under that name and its labels."""
        taken: list[Block] = []
        for number, row in enumerate(table.rows):
            for cell in row:
                for at, block in enumerate(cell.blocks):
                    if isinstance(block, Table) and _needs_its_grid(block):
                        self._count += 1
                        mark = f"[내부 표 {self._count}]"
                        labels = _labels(table, number, cell, cell.blocks[max(at - 2, 0) : at])
                        cell.blocks[at] = Paragraph([Run(mark)])
                        taken += [Paragraph([Run(" ".join([mark, *labels]))]), block]
        return taken


def _needs_its_grid(table: Table) -> bool:
    """A single row of words, such as the steps of a process, reads as well within the cell."""
    wide = 0
    for row in table.rows:
        filled = [cell for cell in row if cell.blocks]
        wide += len(filled) > 1
        if wide > 1 or has_values(filled):
            return True
        if any(isinstance(block, Table) for cell in filled for block in cell.blocks):
            return True
    return False


def _labels(table: Table, number: int, cell: Cell, above: list[Block]) -> list[str]:
    """The cell's row label and column header, and the unit caption that it has over the table."""
    row = table.rows[number]
    left = [each for each in row[:3] if each.column < cell.column and _is_label(each)]
    header = table.rows[table.header_rows - 1] if 0 < table.header_rows <= number else []
    over = [each for each in header if each.column == cell.column and _is_label(each)]
    units = [line.text for line in above if isinstance(line, Paragraph) and UNIT.match(line.text)]
    labels = " / ".join([" ".join(each.text.split()) for each in left[-1:] + over])
    return [text for text in [labels, *units[-1:]] if text]


def _is_label(cell: Cell) -> bool:
    if not all(isinstance(block, Paragraph) for block in cell.blocks):
        return False
    return 0 < len(cell.text) <= _LONGEST_LABEL and "[내부 표" not in cell.text

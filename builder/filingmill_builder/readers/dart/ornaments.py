"""Lines that filers type into cells: leaders in a table of contents, and rules under a total."""

import re
from typing import Final

from filingmill_builder.model.blocks import Block, Cell, Paragraph, Run, Table
from filingmill_builder.model.numbers import VALUE, kind_of

_LEADER: Final = re.compile(r"[-.·…ㆍ ]{8,}")
_RULES: Final = re.compile(r"(?:\n[-=─═ ]{4,})+")


def drop_ornaments(blocks: list[Block]) -> None:
    for table in blocks:
        if isinstance(table, Table):
            for row in table.rows:
                for cell in row:
                    text = cell.text
                    if len(text) > 4 and text[-1] in "-.·…ㆍ=─═":
                        _drop(cell, text, cell is not row[0] and cell is not row[-1])


def _drop(cell: Cell, text: str, is_between: bool) -> None:
    if is_between and _LEADER.fullmatch(text):
        cell.blocks = []
        return
    value, first = text.partition("\n")[0], cell.blocks[0]
    if not isinstance(first, Paragraph) or kind_of(value) != VALUE:
        return
    if _RULES.fullmatch(text, len(value)) and len(first.runs) == 1:
        first.runs = [Run(value, first.runs[0].style)]
        del cell.blocks[1:]

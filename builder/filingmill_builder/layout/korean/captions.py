"""Rows that only introduce a table, turned into lines: title bars, periods and unit captions."""

import re
from typing import Final

from filingmill_builder.layout.pieces import shows_something
from filingmill_builder.model.blocks import Block, Cell, Paragraph, Table
from filingmill_builder.model.numbers import VALUE, kind_of
from filingmill_builder.model.runs import joined

UNIT: Final = re.compile(
    r"[(\[<※ ]*(?:[^:：]{0,30}[(\[,] ?)?단 ?위 ?[:：].{1,40}|\(단 ?위.{1,40}\)"
)
TITLE_NUMBER: Final = re.compile(
    r"(?:[Ⅰ-Ⅻ]|[IVX]{1,4}|\d{1,2}|제 ?\d+ ?[편장절])\.?"
    r"|(?:붙 ?임|별 ?첨|참 ?고|별 ?지|첨 ?부) ?[\d-]{0,5}"
)
_MOST_CAPTION_ROWS: Final = 8


def shown(row: list[Cell]) -> list[Cell]:
    return [cell for cell in row if shows_something(cell)]


def lift_captions(table: Table) -> list[Block]:
    """The lines, and what is left of the table.

    |1|추진 배경|            |회사|(단위: 원)|        |2024년 1월 1일|부터|
    """
    rows = [shown(row) for row in table.rows[: _MOST_CAPTION_ROWS + 1]]
    is_whole = len(rows) == len(table.rows)
    count = (
        len(rows) if is_whole and (_is_title_bar(rows) or _is_period(rows)) else _caption_rows(rows)
    )
    if not count or not all(_is_line(row, count - at) for at, row in enumerate(rows[:count])):
        return [table]
    lines = [line for row in rows[:count] for line in _as_lines(row)]
    return [*lines, Table(table.rows[count:])] if count < len(table.rows) else lines


def _is_title_bar(rows: list[list[Cell]]) -> bool:
    filled = [row for row in rows if row]
    if len(filled) != 1 or len(filled[0]) != 2 or len(rows) > 3:
        return False
    number, title = filled[0]
    return TITLE_NUMBER.fullmatch(number.text) is not None and kind_of(title.text) != VALUE


def _is_period(rows: list[list[Cell]]) -> bool:
    wide = [row for row in rows if len(row) > 1]
    return 0 < len(wide) <= 4 and all(row[-1].text in ("부터", "까지") for row in wide)


def _caption_rows(rows: list[list[Cell]]) -> int:
    """How many rows lead up to a unit caption, none of them with more than a name beside it."""
    for number, row in enumerate(rows):
        if row and len(row) <= 2 and UNIT.fullmatch(row[-1].text):
            return number + 1 if _is_wider(rows[number + 1 :], row) else 0
        if len(row) > 1:
            return 0
    return 0


def _is_wider(later: list[list[Cell]], caption: list[Cell]) -> bool:
    """In a table of two columns, a unit beside a name is the second column's header."""
    return len(caption) == 1 or not any(later) or any(len(row) > 2 for row in later)


def _is_line(row: list[Cell], rows_left: int) -> bool:
    for cell in row:
        if cell.rowspan > rows_left:
            return False
        if not all(isinstance(block, Paragraph) for block in cell.blocks):
            return False
    return True


def _as_lines(row: list[Cell]) -> list[Block]:
    lines = [block for cell in row for block in cell.blocks if isinstance(block, Paragraph)]
    if len(row) < 2:
        return list(lines)
    runs = lines[0].runs
    for line in lines[1:]:
        runs = joined(runs, f" {line.marker} " if line.marker else " ", line.runs)
    return [Paragraph(runs, size=max([line.size for line in lines]), marker=lines[0].marker)]

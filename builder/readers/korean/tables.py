"""What is particular to Korean tables: title bars, unit captions, and where a header ends."""

import re
from typing import Final

from builder.layout.pieces import VALUE, kind_of, shows_something
from builder.layout.runs import joined, shared_style
from builder.model import BOLD, CENTER, Block, Cell, Paragraph, Table

_UNIT: Final = re.compile(
    r"[(\[<※ ]*(?:[^:：]{0,30}[(\[,] ?)?단 ?위 ?[:：].{1,40}|\(단 ?위.{1,40}\)"
)
TITLE_NUMBER: Final = re.compile(
    r"(?:[Ⅰ-Ⅻ]|[IVX]{1,4}|\d{1,2}|제 ?\d+ ?[편장절])\.?"
    r"|(?:붙 ?임|별 ?첨|참 ?고|별 ?지|첨 ?부) ?[\d-]{0,5}"
)
_FIGURE: Final = re.compile(r"\d[,.]\d|\d%")
_MONTH: Final = re.compile(r"(?:19|20)\d\d\.\d\d?$")
_MOST_CAPTION_ROWS: Final = 8
_MOST_HEADER_ROWS: Final = 6
_LONGEST_LABEL: Final = 60
_LONGEST_HEADER: Final = 80


def lift_captions(table: Table) -> list[Block]:
    """Turn the rows that only introduce something into lines of text.

    |1|추진 배경|            |회사|(단위: 원)|        |2024년 1월 1일|부터|
    """
    rows = [_shown(row) for row in table.rows[: _MOST_CAPTION_ROWS + 1]]
    count = len(rows) if _is_title_bar(rows) or _is_period(rows) else _caption_rows(rows)
    if not count or not all(_is_line(row, count - at) for at, row in enumerate(rows[:count])):
        return [table]
    lines = [line for row in rows[:count] for line in _as_lines(row)]
    rest = Table(table.rows[count:], max(table.header_rows - count, 0))
    return [*lines, rest] if rest.rows else lines


def _shown(row: list[Cell]) -> list[Cell]:
    return [cell for cell in row if shows_something(cell)]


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
        if row and _UNIT.fullmatch(row[-1].text) and len(row) <= 2:
            return (
                number + 1 if number + 1 == len(rows) or _is_wider(rows[number + 1 :], row) else 0
            )
        if len(row) > 1:
            return 0
    return 0


def _is_wider(later: list[list[Cell]], caption: list[Cell]) -> bool:
    """In a table of two columns, a unit beside a name is the second column's header."""
    return len(caption) == 1 or not any(later) or any(len(row) > 2 for row in later)


def _is_line(row: list[Cell], rows_left: int) -> bool:
    return all(
        cell.rowspan <= rows_left and all(isinstance(block, Paragraph) for block in cell.blocks)
        for cell in row
    )


def _as_lines(row: list[Cell]) -> list[Block]:
    lines = [block for cell in row for block in cell.blocks if isinstance(block, Paragraph)]
    if len(row) < 2:
        return list(lines)
    runs = lines[0].runs
    for line in lines[1:]:
        runs = joined(runs, f" {line.marker} " if line.marker else " ", line.runs)
    return [Paragraph(runs, size=lines[-1].size, marker=lines[0].marker)]


def declare_header(table: Table) -> None:
    """Settle the header rows. Korean tables centre and rule every cell, so looks tell nothing.

    Declaring every row is how a table says that it has no header.
    """
    count = table.header_rows
    if count < len(table.rows):
        count = _before_figures(table.rows, count) if count else _header_by_spans(table.rows)
    table.header_rows = count or len(table.rows)
    for number, row in enumerate(table.rows):
        for cell in row:
            cell.ruled = number < count
            for block in cell.blocks:
                if isinstance(block, Table):
                    declare_header(block)


def _before_figures(rows: list[list[Cell]], count: int) -> int:
    """A total is often shaded like the header above it, and so is a form's instruction."""
    for number, row in enumerate(rows[:count]):
        if len(row) == 2 and len(row[1].text) > _LONGEST_HEADER:
            return 0
        if number and any(_is_figure(cell.text) for cell in row):
            return number
    return count


def _header_by_spans(rows: list[list[Cell]]) -> int:
    """The first row of several labels, and the rows that its spans reach or that divide them."""
    top = 0
    while top < min(len(rows), _MOST_HEADER_ROWS) and len(_shown(rows[top])) < 2:
        if any(cell.rowspan > 1 or cell.column > 0 for cell in _shown(rows[top])):
            break
        top += 1
    if top + 1 >= len(rows) or not _names_columns(rows[top], rows[top + 1 : top + 4]):
        return 0
    count = top + max([cell.rowspan for cell in rows[top]])
    while count < min(len(rows), top + _MOST_HEADER_ROWS) and _divides(
        rows[count], rows[count - 1]
    ):
        count += 1
    return _before_figures(rows, count) if count <= top + _MOST_HEADER_ROWS else 0


def _names_columns(row: list[Cell], below: list[list[Cell]]) -> bool:
    cells = _shown(row)
    if not cells or not all(_is_label(cell) for cell in cells):
        return False
    bold = [_is_bold(cell) for cell in cells]
    if bold[-1] and all(bold[1:]):
        return True
    # A form sets each label in bold and its answer beside it.
    if sum([bold[at] and not bold[at + 1] for at in range(len(cells) - 1)]) > len(cells) // 5:
        return False
    is_centred = all(_is_centred(cell) for cell in cells[1:])
    if any(kind_of(cell.text) == VALUE for later in below for cell in later[1:]):
        return is_centred or len(cells) > 2
    return is_centred and (len(cells) > 2 or not any(_is_centred(cell) for cell in below[0]))


def _is_bold(cell: Cell) -> bool:
    first = cell.blocks[0]
    return isinstance(first, Paragraph) and shared_style(first.runs) & BOLD != 0


def _is_centred(cell: Cell) -> bool:
    return any(isinstance(block, Paragraph) and block.align == CENTER for block in cell.blocks)


def _is_label(cell: Cell) -> bool:
    return len(cell.text) <= _LONGEST_LABEL and not _is_figure(cell.text)


def _is_figure(text: str) -> bool:
    """A bare whole number or a year and month, such as `2024.6`, may name a column."""
    return _FIGURE.search(text) is not None and kind_of(text) == VALUE and not _MONTH.match(text)


def _divides(row: list[Cell], above: list[Cell]) -> bool:
    cells = _shown(row)
    if not all(_is_label(cell) and kind_of(cell.text) != VALUE for cell in cells):
        return False
    groups = [cell for cell in _shown(above) if cell.column > 0 and cell.colspan > 1]
    starts = {cell.column for cell in cells}
    return any(
        sum([column in starts for column in range(group.column, group.column + group.colspan)]) > 1
        for group in groups
    )

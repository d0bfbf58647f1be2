"""Where a Korean table's header ends. Every cell is ruled and most are centred, so neither tells.

A reader sets `ruled` on each cell that its file shades or calls a header: such a cell is marked.
"""

import re
from typing import Final

from filingmill_builder.model.blocks import BOLD, CENTER, Cell, Paragraph, Table, shown
from filingmill_builder.model.numbers import NIL, VALUE, kind_of
from filingmill_builder.model.runs import shared_style

_FIGURE: Final = re.compile(r"\d[,.]\d|\d%")
_THOUSANDS: Final = re.compile(r"\d,\d\d\d")
_MONTH: Final = re.compile(r"(?:19|20)\d\d\.\d\d?$")
_PAGES: Final = re.compile(r"\d{1,3}(?: ?[-~] ?\d{1,3})?")
_DIGIT: Final = re.compile(r"\d")
_CORNERS: Final = frozenset(["구분", "항목", "과목", "계정과목", "종류", "연번", "순번", "번호"])
_MOST_ROWS: Final = 6
_MOST_UNLINKED_ROWS: Final = 3
_LOOK_AHEAD: Final = 6
_LONGEST_LABEL: Final = 60
_LONGEST_MARKED_LABEL: Final = 80


def declare_header(table: Table, plain: bool) -> None:
    """Decide while the table still has its blank cells, which tell a form from a table."""
    table.header_rows = header_rows(table.rows, plain)


def header_rows(rows: list[list[Cell]], marked_only: bool = False) -> int:
    """The first row of several labels and those that go with it, under any rows of one cell."""
    rows = rows[: 2 * _MOST_ROWS + _LOOK_AHEAD]
    filled = [shown(row) for row in rows]
    top = 0
    while top < min(len(rows), _MOST_ROWS) and _is_title(filled[top]):
        top += 1
    if top + 1 >= len(rows) or not filled[top] or _has_amounts(filled[top]):
        return 0
    marked = sum([cell.ruled for cell in filled[top]])
    if marked == len(filled[top]):
        count = _marked_end(rows, filled, top)
    elif marked_only or (0 < 2 * marked <= len(filled[top]) + 1 and not _is_stub(filled[top])):
        return 0  # Marked in part, it is a form, with each label beside its answer.
    else:
        count = _linked_end(filled, top) if _names_columns(filled, top) else 0
        if count > top + 2 and not any(has_values(row) for row in filled[count:]):
            return 0  # The label beside a group of a form's questions.
    for number in range(top + 1, count):
        # A total is often shaded like the header, and so is a label that spans rows of data.
        if any(_is_figure(cell.text) or number + cell.rowspan > count for cell in filled[number]):
            count = number
            break
    if any(top + cell.rowspan > count for cell in filled[top]):
        return 0
    if count >= len(rows) or count > top + _MOST_ROWS or _is_form(rows, top, count):
        return 0
    return count


def is_row_of_labels(row: list[Cell]) -> bool:
    """Whether the shown cells `row` could name columns."""
    for cell in row:
        text = cell.text
        if len(text) > _LONGEST_LABEL or kind_of(text) in (VALUE, NIL):
            return False
    return True


def has_values(row: list[Cell]) -> bool:
    return any(cell.column > 0 and kind_of(cell.text) == VALUE for cell in row)


def _is_title(row: list[Cell]) -> bool:
    return not row or (len(row) == 1 and row[0].rowspan == 1 and row[0].column == 0)


def _is_stub(row: list[Cell]) -> bool:
    """Whether only the first of several cells is marked, as the labels under it are."""
    return len(row) > 2 and not any(cell.ruled for cell in row[1:])


def _has_amounts(row: list[Cell]) -> bool:
    amounts = [cell for cell in row if _THOUSANDS.search(cell.text) and _is_figure(cell.text)]
    return 2 * len(amounts) >= len(row)


def _marked_end(rows: list[list[Cell]], filled: list[list[Cell]], top: int) -> int:
    if len(rows[top]) == 2 and len(rows[top][1].text) > _LONGEST_MARKED_LABEL:
        return 0  # A form's instruction.
    end = top + 1
    while end < len(rows) and len(filled[end]) > 1 and all(cell.ruled for cell in rows[end]):
        end += 1
    linked = _linked_end(filled, top)
    # Writers also shade the rows of data that they want noticed.
    return linked if end - top > _MOST_UNLINKED_ROWS or end == len(rows) else max(end, linked)


def _linked_end(filled: list[list[Cell]], top: int) -> int:
    """Where the rows end that the top row's spans reach, or that divide a group above them."""
    end = min(top + max([cell.rowspan for cell in filled[top]]), len(filled))
    while end < len(filled) and _divides(filled[end], filled[end - 1]):
        end += 1
    return end


def _divides(row: list[Cell], above: list[Cell]) -> bool:
    starts = [cell.column for cell in row]
    for group in above:
        if group.column > 0 and group.colspan > 1:
            under = [at for at in starts if group.column <= at < group.column + group.colspan]
            if len(under) > 1:
                counted = [cell.text for cell in row if cell.column >= group.column][:3]
                return counted == ["1", "2", "3"] or is_row_of_labels(row)
    return False


def _names_columns(filled: list[list[Cell]], top: int) -> bool:
    cells, below = filled[top], filled[top + 1 : top + 1 + _LOOK_AHEAD]
    if any(len(cell.text) > _LONGEST_LABEL or _is_figure(cell.text) for cell in cells):
        return False
    if len(cells) == 2 and _PAGES.fullmatch(cells[1].text):
        return False
    bold = [_is_bold(cell) for cell in cells]
    if bold[-1] and all(bold[1:]):
        return True
    # A form sets each label in bold and its answer beside it.
    if sum([bold[at] and not bold[at + 1] for at in range(len(cells) - 1)]) > len(cells) // 5:
        return False
    if cells[0].text.replace(" ", "") in _CORNERS or _stands_over_digits(cells, below):
        return True
    if cells[0].rowspan > 1 and _divides(below[0], cells):
        return True
    is_centred = all(_is_centred(cell) for cell in cells[1:])
    if any(has_values(row) for row in below[:3]):
        return is_centred or len(cells) > 2
    return is_centred and (len(cells) > 2 or not any(_is_centred(cell) for cell in below[0]))


def _stands_over_digits(cells: list[Cell], below: list[list[Cell]]) -> bool:
    """Whether the last label has no digit and all under it have one, as `±5퍼센트` has."""
    last = cells[-1]
    under = [row[-1].text for row in below if row and row[-1].column == last.column]
    if len(under) < max(len(below), 2) or cells[0].text.endswith(":") or _DIGIT.search(last.text):
        return False
    return all(_DIGIT.search(text) for text in under)


def _is_form(rows: list[list[Cell]], top: int, count: int) -> bool:
    """A form leaves blanks among its first labels, and has no figures under them."""
    cells = [cell for row in rows[top:count] for cell in row]
    blanks = len(cells) - len(shown(cells))
    return blanks > 1 and 3 * blanks >= len(cells) and not any(map(has_values, rows[count:]))


def _is_bold(cell: Cell) -> bool:
    first = cell.blocks[0]
    return isinstance(first, Paragraph) and shared_style(first.runs) & BOLD != 0


def _is_centred(cell: Cell) -> bool:
    return any(isinstance(block, Paragraph) and block.align == CENTER for block in cell.blocks)


def _is_figure(text: str) -> bool:
    """A bare whole number or a year and month, such as `2024.6`, may name a column."""
    return _FIGURE.search(text) is not None and kind_of(text) == VALUE and not _MONTH.match(text)

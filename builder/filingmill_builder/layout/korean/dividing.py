"""One drawn table as the several things that it holds.

Writers draw a whole page as one table: its title, paragraphs, tables one under another, and notes.
Left as one, the lower tables' numbers would stand under the top table's header.
"""

import re
from typing import Final

from filingmill_builder.layout.korean.captions import shown
from filingmill_builder.layout.korean.headers import has_values, header_rows, is_row_of_labels
from filingmill_builder.model.blocks import Block, Cell, Paragraph, Table

_LONGEST_TITLE: Final = 30
_LONG_TEXT: Final = 200
_ITEM: Final = re.compile(r"(\d\d?)\. ?[가-힣]")


def divide(table: Table, above: Block | None) -> list[Block]:
    """The table's parts. A part of one column is prose, which `unframe` then sets free."""
    rows = table.rows
    first = 0
    while first < len(rows) and _is_one_cell(rows[first]):
        first += 1
    last = len(rows)
    while last > first and _is_one_cell(rows[last - 1]):
        last -= 1
    header = header_rows(rows[first:last])
    cuts: list[int] = []
    if first and (not header or _is_prose(rows[:first], 1, _LONGEST_TITLE)):
        cuts.append(first)
    cuts += _inner_cuts(rows, first + header, last, header > 0, _item_number(above))
    if _is_prose(rows[last:], len(rows), _LONG_TEXT):
        cuts.append(last)
    edges = sorted({0, len(rows), *_unspanned(rows, cuts)})
    if len(edges) < 3:
        return [table]
    return [Table(rows[edges[at] : edges[at + 1]]) for at in range(len(edges) - 1)]


def _is_one_cell(row: list[Cell]) -> bool:
    filled = 0
    for cell in row:
        if cell.blocks:
            filled += 1
            # Beside blanks to fill in, or under a column of its own, it is a label.
            if filled > 1 or cell.rowspan > 1 or cell.colspan < max(len(row) - 1, 2):
                return False
    return True


def _is_prose(rows: list[list[Cell]], most_lines: int, longest: int) -> bool:
    lines = [line for row in rows for cell in shown(row) for line in cell.text.split("\n")]
    return len(lines) > most_lines or sum([len(line) for line in lines]) > longest


def _inner_cuts(
    rows: list[list[Cell]], start: int, stop: int, has_header: bool, item: int
) -> list[int]:
    """Cuts at each further header and, where no header would be left behind, around prose."""
    cuts: list[int] = []
    corner = _corner(rows[:start])
    titled = start
    for number in range(start, stop):
        row = rows[number]
        if not row:
            continue
        if _is_one_cell(row):
            if not has_header and _is_prose([row], _LONG_TEXT, _LONG_TEXT):
                cuts += [titled, number + 1]
            continue
        label = row[0].text if row[0].column == 0 else ""
        if item and (found := _ITEM.match(label)):
            # A notice numbers its items, and the first of them was this table's caption.
            cuts += [number] if int(found[1]) == item + 1 else []
            item = 0
        elif (
            has_header
            and number > start
            and (row[-1].ruled or (corner != "" and label == corner))
            and _starts_table(rows, titled - 1, number)
        ):
            cuts.append(titled)
        titled = number + 1
    return cuts


def _corner(header: list[list[Cell]]) -> str:
    for row in header:
        if len(row) > 1:
            return row[0].text
    return ""


def _starts_table(rows: list[list[Cell]], previous: int, number: int) -> bool:
    """Whether a header stands at row `number`, between rows of figures."""
    cells = shown(rows[number])
    if len(cells) < 2 or not is_row_of_labels(cells) or not has_values(rows[previous]):
        return False
    near = rows[number : number + 8]
    count = header_rows(near)
    return count > 0 and any(has_values(row) for row in near[count : count + 2])


def _item_number(above: Block | None) -> int:
    found = _ITEM.match(above.text) if isinstance(above, Paragraph) else None
    return int(found[1]) if found else 0


def _unspanned(rows: list[list[Cell]], cuts: list[int]) -> list[int]:
    """The cuts that go through no cell."""
    wanted = set(cuts)
    reach = 0
    for number, row in enumerate(rows[: max(cuts, default=-1) + 1]):
        if reach > number:
            wanted.discard(number)
        for cell in row:
            reach = max(reach, number + cell.rowspan)
    return list(wanted)

"""Korean tables that hold more than a table: captions, prose, further tables and inner ones.

Writers draw a whole page as one table: its title, paragraphs, tables one under another, and notes.
Left as one, the lower tables' numbers would stand under the top table's header. Markdown has no
table in a cell, so each inner one follows its outer table, under a reference.
"""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.frames import unframe
from filingmill_builder.layout.korean.headers import (
    declare_header,
    has_values,
    header_rows,
    is_row_of_labels,
)
from filingmill_builder.model.blocks import Block, Cell, Paragraph, Run, Table, shown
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
_LONGEST_TITLE: Final = 30
_LONG_TEXT: Final = 200
_ITEM: Final = re.compile(r"(\d\d?)\. ?[가-힣]")
_LONGEST_LABEL: Final = 40
_DIVISIONS: Final = 3
"""How many times over the parts of a table are divided."""


def lift_captions(draft: Draft) -> None:
    """Rows that only introduce a table become lines: title bars, periods and unit captions."""
    draft.blocks = unframe(_lifted(draft.blocks))


def divide_tables(draft: Draft) -> None:
    flow: list[Block] = []
    _add_divided(draft.blocks, flow, _InnerTables(), _DIVISIONS)
    draft.blocks = flow


def set_out_plainly(blocks: list[Block]) -> list[Block]:
    """The blocks with only the headers that the source marks, and inner tables set out."""
    flow: list[Block] = []
    _add_plainly(blocks, flow, _InnerTables())
    return flow


def _add_plainly(blocks: list[Block], flow: list[Block], inner: _InnerTables) -> None:
    for block in blocks:
        flow.append(block)
        if isinstance(block, Table):
            declare_header(block, plain=True)
            _add_plainly(inner.take_from(block), flow, inner)


def _add_divided(
    blocks: list[Block], flow: list[Block], inner: _InnerTables, divisions: int
) -> None:
    for block in blocks:
        if not isinstance(block, Table):
            flow.append(block)
            continue
        parts = _divide(block, flow[-1] if flow else None) if divisions else []
        is_whole = len(parts) < 2
        if is_whole:
            declare_header(block, plain=False)
            flow.append(block)
            parts = inner.take_from(block)
        block.hand_down_place(parts)
        parts = _lifted(unframe(_lifted(parts)))
        _add_divided(parts, flow, inner, _DIVISIONS if is_whole else divisions - 1)


def _lifted(blocks: list[Block]) -> list[Block]:
    flow: list[Block] = []
    for block in blocks:
        if isinstance(block, Table):
            parts = _without_captions(block)
            block.hand_down_place(parts)
            flow.extend(parts)
        else:
            flow.append(block)
    return flow


def _without_captions(table: Table) -> list[Block]:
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


def _divide(table: Table, above: Block | None) -> list[Block]:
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


class _InnerTables:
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

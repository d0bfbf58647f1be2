"""Tables that only place text, turned back into the text: frames, bullets, notes and clauses."""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.prose import BULLETS, NUMBERING
from filingmill_builder.model.blocks import (
    RAISED,
    Block,
    Cell,
    Fixed,
    PageBreak,
    Paragraph,
    Table,
    shows_something,
)
from filingmill_builder.model.numbers import NIL, VALUE, kind_of
from filingmill_builder.model.runs import joined

_MARKER: Final = re.compile(
    rf"[{BULLETS}oO§☐☑☒□✓✔–—-]|\[ ?[xX]? ?\]|[*†‡+#]{{1,4}}|\(\*+\)|(?:{NUMBERING} ?){{1,3}}"
    r"|(?i:item|note|section|article|part|proposal(?: no\.)?|re|q|a)"
    r" ?[\dIVXLC]*[A-Z]?[\d.()a-z]{0,8}(?:\([A-Z]\))? ?[.:–—-]?"
)
_CLAUSE_NUMBER: Final = re.compile(r"\d{1,3}(?:\.\d{1,3})*\.?|[a-zA-Z]")
_POINTS_A_COLUMN: Final = 18.0
_LONG_TEXT: Final = 300


def open_frames(draft: Draft) -> None:
    draft.blocks = unframe(draft.blocks)


def unframe(blocks: list[Block]) -> list[Block]:
    """`blocks` with layout tables, at any depth, replaced by what they hold."""
    flow: list[Block] = []
    for block in blocks:
        if isinstance(block, Table):
            count = len(flow)
            _unframe_table(block, flow)
            block.hand_down_place(flow[count:])
        else:
            flow.append(block)
    return flow


def _unframe_table(table: Table, flow: list[Block]) -> None:
    has_frames = False
    for row in table.rows:
        for cell in row:
            if len(cell.blocks) != 1 or not isinstance(cell.blocks[0], Paragraph):
                cell.blocks = unframe(cell.blocks)
                has_frames = has_frames or _holds_more_than_text(cell)
    if _is_layout(table):
        for row in table.rows:
            _unframe_row(_shown(row), flow)
    elif has_frames:
        _split_at_frames(table, flow)
    else:
        flow.append(table)


def _shown(row: list[Cell]) -> list[Cell]:
    return [cell for cell in row if shows_something(cell) or cell.blocks[:1]]


def _holds_more_than_text(cell: Cell) -> bool:
    return any(isinstance(block, Table | PageBreak | Fixed) for block in cell.blocks)


def _is_layout(table: Table) -> bool:
    filled = 0
    wide: list[list[Cell]] = []
    numbered = 0
    for cells in table.rows:
        row = [cell for cell in cells if shows_something(cell)]
        filled += len(row) > 0
        if len(row) > 1:
            if _is_marked_text(row, _MARKER):
                continue
            if len(row) == 2 and _is_marked_text(row, _CLAUSE_NUMBER):
                numbered += len(row[1].text) < _LONG_TEXT // 3
            elif wide:
                return False
            else:
                wide.append(row)
    if wide:
        return _is_side_by_side(wide[0], filled)
    # Many short rows under bare numbers are an index, such as a list of exhibits.
    return numbered < 4


def _is_marked_text(row: list[Cell], pattern: re.Pattern[str]) -> bool:
    """Whether the row is one or more markers, such as `•` or `(a)`, and then words."""
    if len(row) > 4:
        return False
    for cell in row[:-1]:
        line = cell.blocks[0]
        if len(cell.blocks) > 1 or not isinstance(line, Paragraph) or cell.rowspan > 2:
            return False
        text = line.text.strip()
        raised = len(line.runs) == 1 and line.runs[0].style & RAISED != 0
        if len(text) > 24 or (text and not raised and pattern.fullmatch(text) is None):
            return False
    last = row[-1]
    if not isinstance(last.blocks[0], Paragraph):
        return True
    text = last.blocks[0].text
    return kind_of(text) not in (VALUE, NIL) and (len(last.blocks) > 1 or _has_letters(text))


def _has_letters(text: str) -> bool:
    return any(character.isalpha() for character in text)


def _is_side_by_side(row: list[Cell], filled_rows: int) -> bool:
    """Whether a table's only row of several cells holds columns of a page, not of data."""
    if any(kind_of(cell.text) == VALUE for cell in row[1:]):
        return False
    if any(isinstance(block, Table) for cell in row for block in cell.blocks):
        return True
    return filled_rows == 1 and any(
        len(cell.blocks) > 1 and len(cell.text) > _LONG_TEXT for cell in row
    )


def _unframe_row(row: list[Cell], flow: list[Block]) -> None:
    if not row:
        return
    shift = _POINTS_A_COLUMN * row[0].column
    marked = len(row) > 1 and (
        _is_marked_text(row, _MARKER) or _is_marked_text(row, _CLAUSE_NUMBER)
    )
    blocks = _under_markers(row) if marked else [block for cell in row for block in cell.blocks]
    for block in blocks:
        if isinstance(block, Paragraph):
            block.offset += shift
    flow.extend(blocks)


def _under_markers(row: list[Cell]) -> list[Block]:
    """The last cell's blocks, with the markers put before its first line."""
    blocks = list(row[-1].blocks)
    for block in blocks[1:]:
        if isinstance(block, Paragraph):
            block.offset += _POINTS_A_COLUMN
    for cell in reversed(row[:-1]):
        marker, first = cell.blocks[0], blocks[0]
        if isinstance(marker, Paragraph) and isinstance(first, Paragraph) and not first.marker:
            first.runs = joined(marker.runs, " ", first.runs)
            first.offset = marker.offset
            first.anchors = marker.anchors + first.anchors
        else:
            blocks.insert(0, marker)
    return blocks


def _split_at_frames(table: Table, flow: list[Block]) -> None:
    """Lift out rows that are one cell around a table or a page, unless a span holds them in."""
    start = 0
    spanned_until = 0
    for number, row in enumerate(table.rows):
        shown = _shown(row)
        for cell in shown:
            if cell.rowspan > 1:
                spanned_until = max(spanned_until, number + cell.rowspan)
        if len(shown) == 1 and number >= spanned_until and _holds_more_than_text(shown[0]):
            _add_rows(table, start, number, flow)
            flow.extend(shown[0].blocks)
            start = number + 1
    _add_rows(table, start, len(table.rows), flow)


def _add_rows(table: Table, start: int, stop: int, flow: list[Block]) -> None:
    part = Table(table.rows[start:stop], 0 if start else min(table.header_rows, stop))
    if _is_layout(part):
        for row in part.rows:
            _unframe_row(_shown(row), flow)
    else:
        flow.append(part)

"""Rows that are not what they seem: a title in a table, and many rows drawn as one."""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.tables.pieces import Piece, TableDraft
from filingmill_builder.model.blocks import (
    BOLD,
    BOTTOM,
    MIDDLE,
    TOP,
    Block,
    Cell,
    Paragraph,
    Run,
    Table,
    shows_something,
)
from filingmill_builder.model.numbers import NIL, TEXT, VALUE, YEAR, kind_of
from filingmill_builder.model.runs import baseline_text, shared_style, split_lines
from filingmill_builder.model.wording import is_unfinished

_MOST_TITLE_ROWS: Final = 6
_LONGEST_TITLE: Final = 160
_LARGER: Final = 1.15
_TITLE: Final = re.compile(
    r"(?:\w+ ){0,3}(?:statements? of\b|balance sheets?\b|(?:income|cash flow) statements?\b)"
    r"|items? \d{1,2}[a-d]?\b|part [iv]+\b|note \d|schedule (?:[ivx]+\b|of investments)",
    re.IGNORECASE,
)
_PART_OF_A_STATEMENT: Final = re.compile(r"\bdata\b|\binformation\b|\bitems\b|:$", re.IGNORECASE)

_Lines = list[Paragraph | None]
"""A cell's lines from the top, with None for a blank one."""


def lift_titles(draft: Draft) -> None:
    """A statement's title in the first rows of its table stands over the table, as on the page."""
    flow: list[Block] = []
    for block in draft.blocks:
        count = _title_rows(block) if isinstance(block, Table) else 0
        if count and isinstance(block, Table):
            titles = [line for row in block.rows[:count] for cell in row for line in cell.blocks]
            block.hand_down_place(titles)
            block.rows = block.rows[count:]
            block.header_rows = max(block.header_rows - count, 0)
            block.anchors = ()
            flow.extend(titles)
        flow.append(block)
    draft.blocks = flow


def _title_rows(table: Table) -> int:
    """How many rows lead up to the last title, each of them one cell from the left edge."""
    lines: list[tuple[int, Paragraph]] = []
    for number, cells in enumerate(table.rows[: 3 * _MOST_TITLE_ROWS]):
        row = [cell for cell in cells if shows_something(cell)]
        if not row:
            continue
        if len(row) > 1 or row[0].column > 0 or row[0].rowspan > 1:
            break
        texts = [block for block in row[0].blocks if isinstance(block, Paragraph)]
        if len(texts) < len(row[0].blocks):
            break
        lines += [(number, line) for line in texts]
    if not lines or len(lines) > _MOST_TITLE_ROWS:
        return 0
    below = [x for row in table.rows[lines[-1][0] + 1 :][:12] for cell in row for x in cell.blocks]
    size = max([line.size for line in below if isinstance(line, Paragraph)], default=-1.0)
    return max([at + 1 for at, line in lines if size >= 0.0 and _is_title(line, size)], default=0)


def _is_title(line: Paragraph, table_size: float) -> bool:
    text = line.text
    is_larger = 0.0 < _LARGER * table_size <= line.size
    if len(text) > _LONGEST_TITLE or not (is_larger or shared_style(line.runs) & BOLD):
        return False
    is_named = _TITLE.match(text) is not None and _PART_OF_A_STATEMENT.search(text) is None
    return is_larger or is_named or len(line.anchors) > 0


def split_stacked_lines(draft: TableDraft) -> None:
    """A row whose cells hold labels and figures line by line becomes a row for each line.

    |Cash<br>Stock|410<br>77|    becomes    |Cash|410|  and  |Stock|77|
    """
    stacked = [at for at, row in enumerate(draft.rows) if _has_stacked_figures(row)]
    if stacked:
        table = draft.finish()
        _split_rows(table, stacked)
        draft.take(table)


def _split_rows(table: Table, stacked: list[int]) -> None:
    added: dict[int, list[list[Cell]]] = {}
    for number in stacked:
        cells = table.rows[number]
        lines = [_lines_of(cell) for cell in cells]
        if all(lines):
            rows = _as_rows(cells, lines)
            if rows and number >= table.header_rows:
                added[number] = rows
            else:
                _keep_level(cells, lines)
    if not added:
        return
    tops = [0]
    for number in range(len(table.rows)):
        tops.append(tops[-1] + (len(added[number]) if number in added else 1))
    for number, row in enumerate(table.rows):
        for cell in row:
            cell.rowspan = tops[min(number + cell.rowspan, len(table.rows))] - tops[number]
    table.rows = [part for at, row in enumerate(table.rows) for part in added.get(at) or [row]]


def _has_stacked_figures(row: list[Piece]) -> bool:
    for at in range(1, len(row)):
        piece = row[at]
        line = piece.line
        is_one_line = (
            line is not None
            and not line.blank_before
            and (piece.kind != TEXT or "\n" not in piece.text)
        )
        if not is_one_line and _are_figures(_lines_of(piece.cell)):
            return True
    return False


def _lines_of(cell: Cell) -> _Lines:
    """Nothing for a cell that holds more than text."""
    lines: _Lines = []
    for block in cell.blocks:
        if not isinstance(block, Paragraph):
            return []
        lines += [None] * block.blank_before
        for number, runs in enumerate(split_lines(block.runs)):
            marker = "" if number else block.marker
            line = Paragraph(_trimmed(runs), block.offset, block.align, block.size, 0, marker)
            line.fact = block.fact if not number and "\n" not in block.text else ""
            lines.append(line if line.runs else None)
    return lines + [None] * cell.blank_after


def _trimmed(runs: list[Run]) -> list[Run]:
    return [run for run in runs if run.link or run.text.strip() or len(runs) > 1]


def _kinds(lines: _Lines) -> list[int]:
    return [kind_of(baseline_text(line.runs).strip()) for line in lines if line is not None]


def _are_figures(lines: _Lines) -> bool:
    kinds = _kinds(lines)
    return len(lines) > 1 and 2 * (kinds.count(VALUE) + kinds.count(NIL)) > len(kinds)


def _as_rows(cells: list[Cell], lines: list[_Lines]) -> list[list[Cell]]:
    """A row for each line, or none where the source leaves open which lines are level."""
    height = max([len(each) for each in lines])
    if _wraps(lines[0]):
        return []
    labels = [each for each in lines if len(each) == height and _are_labels(each)]
    if not labels or not any(len(each) == height and _are_figures(each) for each in lines):
        return []
    rows: list[list[Cell]] = [[] for _ in range(height)]
    for cell, own in zip(cells, lines, strict=True):
        is_text = TEXT in _kinds(own) and not _are_figures(own)
        if cell.rowspan > 1 or (is_text and len(own) < height and cell is cells[0]):
            rows[0].append(cell)  # it labels all of the lines
            continue
        if len(own) < height and cell.valign == MIDDLE:
            return []
        top = height - len(own) if cell.valign == BOTTOM else 0
        for at, line in enumerate(own):
            if line is not None:
                is_ruled = cell.ruled and at == len(own) - 1
                rows[top + at].append(Cell([line], cell.column, cell.colspan, 1, is_ruled))
    return rows


def _are_labels(lines: _Lines) -> bool:
    """Whether the lines are words or years."""
    kinds = _kinds(lines)
    return len(kinds) > 1 and all(kind in (TEXT, YEAR) for kind in kinds)


def _wraps(lines: _Lines) -> bool:
    """Whether two lines are one label, which must not be cut between two rows."""
    texts = [line.text for line in lines if line is not None]
    return len(texts) == 2 and (texts[1][:1].islower() or is_unfinished(texts[0]))


def _keep_level(cells: list[Cell], lines: list[_Lines]) -> None:
    """The row stays one, and keeps the blank lines that set its figures beside their labels."""
    height = max([len(each) for each in lines])
    if sum([len(each) - each.count(None) > 1 for each in lines]) < 2:
        return
    for cell, own in zip(cells, lines, strict=True):
        first = cell.blocks[0]
        if isinstance(first, Paragraph) and cell.valign != TOP:
            spare = height - len(own)
            first.blank_before += spare if cell.valign == BOTTOM else spare // 2
        cell.keeps_lines = True

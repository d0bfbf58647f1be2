"""Tables as pipe rows: MultiMarkdown with its spans, or GFM with merged cells filled in."""

import re
from typing import Final

from filingmill_builder.model.blocks import (
    BULLET,
    Block,
    Cell,
    Heading,
    Paragraph,
    Records,
    Run,
    Table,
    block_text,
)
from filingmill_builder.writers.escaping import escape, may_need_escape
from filingmill_builder.writers.inline import write_lines

INDENT: Final = "&emsp;"
_LIKE_A_DIVIDER: Final = re.compile(r"[| ]*(?=[-=:+])(?=[-=:+| ]*$)")


def write_table(table: Table, dialect: str) -> str:
    width = table.width
    if width == 0:
        return ""
    # Readers want at least one row under the divider.
    header_rows = table.header_rows if table.header_rows < len(table.rows) else 0
    head = _slots(table.rows[:header_rows], width, dialect)
    body = _slots(table.rows[header_rows:], width, dialect)
    if dialect == "gfm":
        head = [[_stacked([row[column] for row in head]) for column in range(width)]]
    lines = [_line(row) for row in head]
    lines.append(_divider(width))
    lines.extend([_line(row) for row in body])
    return "\n".join(lines)


def write_records(records: Records, dialect: str) -> str:
    lines: list[str] = []
    if not records.continued:
        if dialect == "gfm" or any(records.headers) or not records.rows:
            lines.append(_record(records.headers))
        lines.append(_divider(len(records.headers)))
    lines.extend([_record(row) for row in records.rows])
    return "\n".join(lines)


def _record(values: list[str]) -> str:
    line = "|".join([value or " " for value in values])
    if line.count("|") == len(values) - 1 and not may_need_escape(line):
        return _guard_divider("|" + line + "|")
    return _line(["<br>".join(write_lines([Run(value)], True, "mmd")) or " " for value in values])


def _divider(width: int) -> str:
    return "|" + "-|" * width


def _line(slots: list[str]) -> str:
    return _guard_divider("|" + "|".join(slots) + "|")


def _guard_divider(line: str) -> str:
    if line[1] not in " -=:+":
        return line
    match = _LIKE_A_DIVIDER.match(line)
    return line if match is None else line[: match.end()] + "\\" + line[match.end() :]


def _slots(rows: list[list[Cell]], width: int, dialect: str) -> list[list[str]]:
    """What stands between the pipes, for a header or a body: no span crosses the divider."""
    grid = [[" "] * width for _ in rows]
    filled = dialect == "gfm"
    for top, row in enumerate(rows):
        for cell in row:
            text = _cell(cell, dialect) or " "
            grid[top][cell.column] = text
            if cell.colspan == 1 and cell.rowspan == 1:
                continue
            for number in range(top, min(top + cell.rowspan, len(rows))):
                slots = grid[number]
                if number > top:
                    slots[cell.column] = text if filled else "^^"
                for column in range(cell.column + 1, cell.column + cell.colspan):
                    slots[column] = text if filled else ""
    return grid


def _stacked(headers: list[str]) -> str:
    """A column's headers as one, each said once."""
    distinct = [text for at, text in enumerate(headers) if at == 0 or text != headers[at - 1]]
    return " ".join([text for text in distinct if text != " "]) or " "


def _cell(cell: Cell, dialect: str) -> str:
    if cell.keeps_lines:
        return "<br>".join(
            [_blank_lines(block) + _in_cell(block, dialect) for block in cell.blocks]
        )
    if len(cell.blocks) == 1:
        return _in_cell(cell.blocks[0], dialect)
    texts = [_in_cell(block, dialect) for block in cell.blocks]
    return "<br>".join([text for text in texts if text])


def _blank_lines(block: Block) -> str:
    return "<br>" * block.blank_before if isinstance(block, Paragraph) else ""


def _in_cell(block: Block, dialect: str) -> str:
    if isinstance(block, Paragraph):
        text = "<br>".join(write_lines(block.runs, True, dialect))
        if block.marker:
            text = ("•" if block.marker == BULLET else escape(block.marker)) + " " + text
        return INDENT * block.indent + text if block.indent and text else text
    if isinstance(block, Heading):
        return "<br>".join(write_lines(block.runs, True, dialect))
    if isinstance(block, Table):
        return "<br>".join([_nested_row(row, dialect) for row in block.rows if row])
    return "<br>".join(write_lines([Run(block_text(block))], True, dialect))


def _nested_row(row: list[Cell], dialect: str) -> str:
    """A row of a table inside a cell, with an escaped pipe for each column, empty or not."""
    pieces: list[str] = []
    column = 0
    for cell in row:
        pieces.extend(["\\|"] * (cell.column - column))
        pieces.append(_cell(cell, dialect))
        column = cell.column
    return " ".join([piece for piece in pieces if piece])

"""Sentences and tables that a page break cut, made whole."""

import re
from typing import Final

from filingmill_builder.layout.tables import shape
from filingmill_builder.model.blocks import BOLD, CENTER, Block, Cell, PageBreak, Paragraph, Table
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.runs import joined, shared_style

_SHORTEST_CUT_LINE: Final = 40
_ENDS_A_CLAUSE: Final = re.compile(r"[.:;!?。][\"”’')\]]*$|; (?:and|or)$")
_ASKS_FOR_MORE: Final = re.compile(r"(?:,|\b[a-z]+|\b[A-Z]\.)$")
_STARTS_AN_ITEM: Final = re.compile(r"\(?\w{1,4}[.)] |[^\w$(“\"]")


def shape_and_rejoin(blocks: list[Block], omissions: list[Omission]) -> list[Block]:
    """Shape each table, and close up the page breaks."""
    flow: list[Block] = []
    after_break = False
    for block in blocks:
        if isinstance(block, PageBreak):
            after_break = True
            continue
        last = flow[-1] if flow and after_break else None
        after_break = False
        if isinstance(block, Table):
            header: list[str] = []
            table = shape(block, header if isinstance(last, Table) else None)
            if isinstance(last, Table) and _repeats_header(table, last):
                last.rows.extend(table.rows[table.header_rows :])
                omissions.append(Omission(Reason.REPEATED_HEADER, "\n".join(header)))
            elif table.rows:
                flow.append(table)
        elif isinstance(block, Paragraph) and isinstance(last, Paragraph) and _goes_on(last, block):
            last.runs = joined(last.runs, " ", block.runs)
        else:
            flow.append(block)
    return flow


def _repeats_header(table: Table, earlier: Table) -> bool:
    count = table.header_rows
    if count == 0 or count != earlier.header_rows:
        return False
    if _layout(table.rows[:count]) != _layout(earlier.rows[:count]):
        return False
    return table.width == Table(earlier.rows[:200]).width


def _layout(rows: list[list[Cell]]) -> list[list[tuple[int, int, str]]]:
    return [[(cell.column, cell.colspan, cell.text) for cell in row] for row in rows]


def _goes_on(first: Paragraph, second: Paragraph) -> bool:
    before, after = first.text.rstrip(), second.text
    if len(before) < _SHORTEST_CUT_LINE or not after or second.marker:
        return False
    if first.align == CENTER or second.align == CENTER or _STARTS_AN_ITEM.match(after):
        return False
    ending = before[-20:]
    if after[0].islower():
        return ending[-1] == "." or _ENDS_A_CLAUSE.search(ending) is None
    if _ENDS_A_CLAUSE.search(ending) or shared_style(first.runs) != shared_style(second.runs):
        return False
    is_title = shared_style(first.runs) & BOLD != 0 and len(before) < 200
    is_prose = len(after) > 100 or after.rstrip().endswith(".")
    flush = second.offset <= first.offset + 1.0
    return (
        not is_title
        and is_prose
        and flush
        and (len(before) > 200 or bool(_ASKS_FOR_MORE.search(ending)))
    )

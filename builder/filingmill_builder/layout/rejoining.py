"""Sentences and tables that a page break cut, made whole."""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.model.blocks import (
    BOLD,
    CENTER,
    Block,
    Cell,
    PageBreak,
    PageTurn,
    Paragraph,
    Table,
)
from filingmill_builder.model.numbers import NIL, VALUE, kind_of
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.runs import baseline_text, joined, shared_style

_SHORTEST_CUT_LINE: Final = 40
_MOST_ASIDES: Final = 6
_ROWS_COMPARED: Final = 40
_ENDS_A_CLAUSE: Final = re.compile(r"[.:;!?。][\"”’')\]]*$|; (?:and|or)$")
_ASKS_FOR_MORE: Final = re.compile(r"(?:,|\b[a-z]+|\b[A-Z]\.)$")
_STARTS_AN_ITEM: Final = re.compile(r"\(?\w{1,4}[.)] |[^\w$(“\"]")


def rejoin_tables(draft: Draft) -> None:
    """A table goes on in the next page's first, if that has the same header or none."""
    flow: list[Block] = []
    labels: dict[int, str | None] = {}
    above: Table | None = None
    edge = 0
    for block in draft.blocks:
        if isinstance(block, Table) and block.rows and _page_of(block.rows[-1]):
            labels = labels or {x.page_index: x.page for x in draft.blocks if x.page} or {0: None}
            _note_turns_within(block, labels)
        if isinstance(block, PageBreak):
            edge += 1
        elif isinstance(block, Table) and above is not None and edge and _runs_on(above, block):
            del flow[-edge:]
            edge = 0
            if block.header_rows:
                header = [
                    " ".join([x.text for x in row]) for row in block.rows[: block.header_rows]
                ]
                draft.omissions.append(Omission(Reason.REPEATED_HEADER, "\n".join(header)))
            _note_turn(above, len(above.rows), block)
            above.rows.extend(block.rows[block.header_rows :])
            continue
        else:
            above = block if isinstance(block, Table) else None
            edge = 0
        flow.append(block)
    draft.blocks = flow


def _page_of(row: list[Cell]) -> int:
    """A reader that has joined a table's pages gives the later ones' cells their page."""
    return row[-1].blocks[0].page_index if row and row[-1].blocks else 0


def _note_turns_within(table: Table, labels: dict[int, str | None]) -> None:
    turns = [PageTurn(0, table.page_index, table.page)]
    for at, row in enumerate(table.rows):
        if (index := _page_of(row)) > turns[-1].page_index:
            turns.append(PageTurn(at, index, labels.get(index)))
    table.turns = tuple(turns[1:])


def _runs_on(earlier: Table, table: Table) -> bool:
    count = earlier.header_rows
    top = Table(earlier.rows[: count + _ROWS_COMPARED])
    if count == 0 or table.width != top.width:
        return False
    if table.header_rows:
        return count == table.header_rows and _layout(table.rows[:count]) == _layout(
            top.rows[:count]
        )
    figures = _figure_columns(top.rows[count:])
    if table.page_index == earlier.page_index or not figures:
        return False
    # Words where the figures stood may be a header that was not known for one.
    first = next((row for row in table.rows[:3] if len(row) > 1), [])
    if not first or any(cell.column in figures and not _is_figure(cell) for cell in first):
        return False
    return figures == _figure_columns(table.rows[:_ROWS_COMPARED])


def _layout(rows: list[list[Cell]]) -> list[list[tuple[int, int, str]]]:
    return [[(cell.column, cell.colspan, cell.text) for cell in row] for row in rows]


def _is_figure(cell: Cell) -> bool:
    line = cell.blocks[0]
    return isinstance(line, Paragraph) and kind_of(baseline_text(line.runs)) in (VALUE, NIL)


def _figure_columns(rows: list[list[Cell]]) -> set[int]:
    return {cell.column for row in rows for cell in row if cell.column and _is_figure(cell)}


def _note_turn(block: Block, at: int, rest: Block) -> None:
    block.reach_to(rest)
    if rest.page_index != (block.turns[-1].page_index if block.turns else block.page_index):
        block.turns = (*block.turns, PageTurn(at, rest.page_index, rest.page))


def rejoin_sentences(draft: Draft) -> None:
    """Close up the page breaks. A line from the margin that stood in a sentence follows it."""
    flow: list[Block] = []
    after_break = False
    for block in draft.blocks:
        if isinstance(block, PageBreak):
            after_break = True
            continue
        if after_break and not block.in_margin:
            after_break = False
            first = _last_of_the_text(flow)
            if isinstance(block, Paragraph) and first is not None and _goes_on(first, block):
                _note_turn(first, len(first.text.split()), block)
                first.runs = joined(first.runs, " ", block.runs)
                continue
        flow.append(block)
    draft.blocks = flow


def _last_of_the_text(flow: list[Block]) -> Paragraph | None:
    for block in reversed(flow[-_MOST_ASIDES - 1 :]):
        if not block.in_margin:
            return block if isinstance(block, Paragraph) else None
    return None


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

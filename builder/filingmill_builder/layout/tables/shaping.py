"""The one table shaper: from the grid that a source draws to the table that a reader sees."""

from collections.abc import Callable
from typing import Final

from filingmill_builder.layout.draft import ANY, ENGLISH, Draft
from filingmill_builder.layout.frames import unframe
from filingmill_builder.layout.tables.columns import assign_columns, merge_columns
from filingmill_builder.layout.tables.header_lines import join_header_lines, unwrap_header_cells
from filingmill_builder.layout.tables.headers import find_header, further_headers
from filingmill_builder.layout.tables.labels import (
    indent_labels,
    join_wrapped_labels,
    remove_dot_leaders,
)
from filingmill_builder.layout.tables.pieces import TableDraft, drop_drawn_rules
from filingmill_builder.layout.tables.rows import split_stacked_lines
from filingmill_builder.layout.tables.signs import attach_signs
from filingmill_builder.model.blocks import Block, Table


def shape_inner_tables(draft: TableDraft) -> None:
    for row in draft.rows:
        for piece in row:
            if piece.line is None:
                piece.cell.blocks = [
                    shape(block, draft.language) if isinstance(block, Table) else block
                    for block in piece.cell.blocks
                ]


def cut_at_further_headers(draft: TableDraft) -> None:
    """Tables drawn one under another as one, as two years' quarters are, become several."""
    cuts = further_headers(draft) if draft.may_be_cut else []
    for start, stop in zip([0, *cuts], [*cuts, len(draft.rows)] if cuts else [], strict=False):
        draft.parts.append(draft.part(start, stop))


TABLE_RULES: Final[list[tuple[Callable[[TableDraft], None], int]]] = [
    (split_stacked_lines, ANY),
    (drop_drawn_rules, ANY),
    (attach_signs, ANY),
    (merge_columns, ANY),
    (find_header, ANY),
    (cut_at_further_headers, ENGLISH),
    (unwrap_header_cells, ANY),
    (join_header_lines, ENGLISH),
    (shape_inner_tables, ANY),
    (join_wrapped_labels, ANY),
    (remove_dot_leaders, ANY),
    (indent_labels, ANY),
]
"""Each rule, with the languages that it is for."""


def shape_tables(draft: Draft) -> None:
    flow: list[Block] = []
    for block in draft.blocks:
        if isinstance(block, Table):
            tables = _shaped(TableDraft(block, draft.language, True))
            block.hand_down_place(tables)
            flow.extend(tables)
        else:
            flow.append(block)
    draft.blocks = flow


def shape_table(table: Table) -> list[Block]:
    """What a table shows: a table of data, or the text that it only places, or both."""
    return [shape(block) if isinstance(block, Table) else block for block in unframe([table])]


def shape(table: Table, language: int = ENGLISH) -> Table:
    """A table of data, shaped and left in one piece."""
    shaped = _shaped(TableDraft(table, language, False))
    return shaped[0] if shaped and isinstance(shaped[0], Table) else Table([])


def shape_plainly(table: Table) -> Table:
    """The table without its empty rows and columns, and otherwise as drawn."""
    draft = TableDraft(table, ENGLISH, False)
    if draft.rows:
        assign_columns(draft.rows, False)
    plain = draft.finish()
    plain.take_place_of(table)
    return plain


def _shaped(draft: TableDraft) -> list[Block]:
    for rule, languages in TABLE_RULES:
        if not draft.rows:
            return []
        if languages & draft.language:
            rule(draft)
        if draft.parts:
            return [table for part in draft.parts for table in _shaped(part)]
    return [draft.finish()]

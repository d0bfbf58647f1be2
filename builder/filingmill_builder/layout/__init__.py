"""From blocks as a page places them to blocks as a reader understands them.

Every guess about layout is one of `RULES`, which run in order, whatever the format was.
"""

from collections.abc import Callable
from typing import Final

from filingmill_builder.layout.contents import mark_listed_titles
from filingmill_builder.layout.draft import ANY, ENGLISH, KOREAN, Draft
from filingmill_builder.layout.fixed_width import split_typed_text
from filingmill_builder.layout.frames import open_frames
from filingmill_builder.layout.furniture import remove_furniture
from filingmill_builder.layout.headings import find_headings
from filingmill_builder.layout.korean.tables import divide_tables, lift_captions, set_out_plainly
from filingmill_builder.layout.korean.title_lines import join_title_lines, part_titles_from_text
from filingmill_builder.layout.prose import (
    attach_boxes,
    attach_lone_markers,
    find_list_items,
    set_indents,
)
from filingmill_builder.layout.rejoining import rejoin_sentences, rejoin_tables
from filingmill_builder.layout.tables.rows import lift_titles
from filingmill_builder.layout.tables.shaping import shape_plainly, shape_tables
from filingmill_builder.layout.title_lines import join_cut_titles, split_run_in_titles
from filingmill_builder.model.blocks import Block, PageBreak, Table
from filingmill_builder.model.reading import Reading

RULES: Final[list[tuple[Callable[[Draft], None], int]]] = [
    (open_frames, ANY),
    (lift_titles, ENGLISH),
    (lift_captions, KOREAN),
    (split_typed_text, ANY),
    (remove_furniture, ANY),
    (divide_tables, KOREAN),
    (join_title_lines, KOREAN),
    (attach_lone_markers, ENGLISH),
    (shape_tables, ANY),
    (rejoin_tables, ANY),
    (rejoin_sentences, ANY),
    (attach_boxes, ENGLISH),
    (split_run_in_titles, ENGLISH),
    (join_cut_titles, ENGLISH),
    (mark_listed_titles, ENGLISH),
    (part_titles_from_text, KOREAN),
    (find_headings, ANY),
    (find_list_items, ENGLISH),
    (set_indents, ANY),
]
"""Each rule, with the languages that it is for."""


def lay_out(reading: Reading) -> list[Block]:
    """Make every guess about layout, and add to the reading's omissions what that leaves out.

    The reading's blocks are changed, so they cannot be laid out again.
    """
    draft = Draft(list(reading.blocks), reading.omissions, reading.declares_sections)
    for rule, languages in RULES:
        if languages & draft.language:
            rule(draft)
    return draft.blocks


def lay_out_plainly(blocks: list[Block]) -> list[Block]:
    """Make no guess: all text stays, and tables lose only their empty rows and columns."""
    if Draft(blocks, []).language == KOREAN:
        blocks = set_out_plainly(blocks)
    return [
        shape_plainly(block) if isinstance(block, Table) else block
        for block in blocks
        if not isinstance(block, PageBreak)
    ]

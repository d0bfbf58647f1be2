"""Row labels: their levels of indent, without the leaders and line breaks that only dress them."""

import re
from typing import Final

from filingmill_builder.layout.tables.pieces import Piece, TableDraft
from filingmill_builder.model.blocks import IMAGE, LEFT, Block, Paragraph, Run
from filingmill_builder.model.numbers import TEXT
from filingmill_builder.model.runs import joined

_POINTS_A_COLUMN: Final = 12.0
_SAME_INDENT: Final = 1.5
_DEEPEST: Final = 8
_LEADER: Final = re.compile(r"(?: ?[.…]){4,}$")
_WRAPPED: Final = re.compile(r"\n(?=[a-z])")


def indent_labels(draft: TableDraft) -> None:
    """Rank the offsets within the first column, or the second if the first has only numbers."""
    rows = draft.rows[draft.header_rows :]
    column = _label_column(rows, draft.width)
    labels = [piece for row in rows for piece in row[:2] if piece.cell.column == column]
    lines: list[Paragraph] = []
    for piece in labels:
        for block in piece.cell.blocks:
            if isinstance(block, Paragraph) and block.align == LEFT:
                block.offset += _POINTS_A_COLUMN * piece.start
                lines.append(block)
    levels: dict[float, int] = {}
    level = -1
    start = -1e9
    for offset in sorted({line.offset for line in lines}):
        if offset - start > _SAME_INDENT:
            level += 1
            start = offset
        levels[offset] = min(level, _DEEPEST)
    if level > 0:
        for line in lines:
            line.indent = levels[line.offset]


def _label_column(rows: list[list[Piece]], width: int) -> int:
    for row in rows:
        if row[0].cell.column == 0 and (row[0].kind == TEXT or width < 3):
            return 0
    return 1


def join_wrapped_labels(draft: TableDraft) -> None:
    """Text that goes on in lower case after a line break was broken only to fit its column."""
    for row in draft.rows:
        for piece in row:
            if piece.kind != TEXT or piece.cell.keeps_lines:
                continue
            if piece.line is None:
                piece.cell.blocks = _rejoin_wrapped(piece.cell.blocks)
            elif "\n" in piece.text:
                runs = piece.line.runs
                runs[:] = [Run(_WRAPPED.sub(" ", run.text), run.style, run.link) for run in runs]


def remove_dot_leaders(draft: TableDraft) -> None:
    for row in draft.rows:
        for piece in row:
            if piece.kind == TEXT and piece.line is not None:
                runs = piece.line.runs
                last = runs[-1]
                if last.text.endswith(("..", ". .", "……")) and not last.style & IMAGE:
                    text = _LEADER.sub("", last.text[-400:])
                    if text or len(runs) > 1:
                        runs[-1] = Run(last.text[:-400] + text, last.style, last.link)


def _rejoin_wrapped(blocks: list[Block]) -> list[Block]:
    """A label that goes on in lower case in a second paragraph is one label."""
    kept: list[Block] = []
    for block in blocks:
        last = kept[-1] if kept else None
        if isinstance(block, Paragraph) and isinstance(last, Paragraph) and not block.marker:
            text = block.text
            if text[:2].isalpha() and text[0].islower() and last.text[-1:] not in ".:;":
                last.runs = joined(last.runs, " ", block.runs)
                continue
        kept.append(block)
    return kept

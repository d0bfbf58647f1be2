"""A PDF page's characters as lines for the audit, by a walk that shares nothing with the reader."""

import re
from itertools import pairwise
from typing import Final, NamedTuple

from filingmill_builder.audit.witness import JOINT
from filingmill_builder.audit.words import squeezed
from filingmill_builder.parse.pdf.page import Page

# In ems.
_BREAK: Final = 0.4
_COLUMN_GAP: Final = 1.0
_CELL: Final = re.compile(r"\$?\(?-?\d[\d,]*(?:\.\d+)?%?\)?%?|[—–-]")

type Shown = list[list[tuple[str, int]]]
"""Each line of a page as its cells, with the text and the right edge of each."""


class _Piece(NamedTuple):
    baseline: float
    order: int
    text: str
    left: float
    right: float
    size: float


def shown_lines(page: Page) -> Shown:
    """The page from the top down. Amounts that follow a label across a gap are its cells."""
    levels: list[list[_Piece]] = []
    for layer in page.layers:
        first = None
        for piece in sorted(
            _Piece(bottom - 0.2 * size, order, text, left, right, size)
            for order, (text, _, left, _, right, bottom, size, *_) in enumerate(layer.spans)
        ):
            if first is None or piece.baseline - first.baseline > 0.6 * max(piece.size, first.size):
                levels.append([])
                first = piece
            levels[-1].append(piece)
    return [line for level in levels for line in _lines(level)] + [[(x, 0)] for x in page.asides]


def _lines(level: list[_Piece]) -> Shown:
    """The pieces at one height. Those that are not known to share a row make separate lines."""
    level.sort(key=lambda piece: piece.left)
    lines = [[(level[0].text, round(level[0].right))]]
    for before, piece in pairwise(level):
        gap = (piece.left - before.right) / max(piece.size, before.size, 1.0)
        cells = lines[-1]
        in_row = piece.order == before.order + 1 and abs(piece.baseline - before.baseline) < 1
        if in_row and gap > _COLUMN_GAP and _CELL.fullmatch(squeezed(piece.text)):
            cells.append((piece.text, round(piece.right)))
        elif gap < _BREAK:
            cells[-1] = cells[-1][0] + JOINT + piece.text, cells[-1][1]
        elif in_row and piece.text.strip() in ("$", "%", ")"):
            cells.append((piece.text, round(piece.right)))
        else:
            lines.append([(piece.text, round(piece.right))])
    return _settled(lines)


def _settled(lines: Shown) -> Shown:
    """Text outside rows as one line, and of a label that ends in amounts only the last word.

    Those may be the amounts of narrow cells, which come as close as words do.
    """
    settled: Shown = []
    for cells in lines:
        text, edge = cells[0]
        words = text.split()
        if len(cells) == 1:
            loose, cells = text, []
        elif len(words) > 1 and any(map(str.isdigit, "".join(words[-2:]))):
            loose, cells[0] = " ".join(words[:-1]), (words[-1], edge)
        else:
            loose = ""
        if loose and settled and len(settled[-1]) == 1:
            settled[-1] = [(f"{settled[-1][0][0]} {loose}", 0)]
        elif loose:
            settled.append([(loose, 0)])
        if cells:
            settled.append(cells)
    return settled

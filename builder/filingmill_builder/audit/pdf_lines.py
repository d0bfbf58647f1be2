"""A PDF page's characters as lines for the audit, by a walk that shares nothing with the reader."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Final

from filingmill_builder.audit.witness import JOINT
from filingmill_builder.audit.words import squeezed
from filingmill_builder.parse.pdf.page import Rectangle, Shown

# In ems.
_TOUCHING: Final = 0.055
_BREAK: Final = 0.4
_COLUMN_GAP: Final = 1.0
_CELL: Final = re.compile(r"\$?\(?-?\d[\d,]*(?:\.\d+)?%?\)?%?|[—–-]")
_SLANTED: Final = 4

Setting = tuple[int, float, int, float]
"""A character's style, size, direction and baseline."""


class _Piece:
    """Characters that were drawn one after the other, with no more than a space between them."""

    __slots__ = ("baseline", "direction", "left", "order", "right", "size", "text")

    def __init__(self, order: int, setting: Setting, left: float) -> None:
        self.order = order
        _, self.size, self.direction, self.baseline = setting
        self.left = self.right = left
        self.text = ""


def shown_lines(text: str, boxes: list[Rectangle], settings: Sequence[Setting | None]) -> Shown:
    """The page from the top down. Amounts that follow a label across a gap are its cells."""
    levels: list[list[_Piece]] = []
    for piece in sorted(_pieces(text, boxes, settings), key=_height):
        first = levels[-1][0] if levels else None
        if (
            first is None
            or first.direction != piece.direction
            or piece.baseline - first.baseline > 0.6 * max(piece.size, first.size)
        ):
            levels.append([])
        levels[-1].append(piece)
    return [line for level in levels for line in _lines(level)]


def _height(piece: _Piece) -> tuple[int, float]:
    return piece.direction, piece.baseline


def _pieces(text: str, boxes: list[Rectangle], settings: Sequence[Setting | None]) -> list[_Piece]:
    pieces: list[_Piece] = []
    piece, before = _Piece(0, (0, 0.0, -1, 0.0), 0.0), None
    spaced = False
    for character, (left, _, right, _), setting in zip(text, boxes, settings, strict=True):
        if setting is None:
            spaced = spaced or character == " " or piece.direction == _SLANTED
            continue
        gap = (left - piece.right) / (piece.size or 1.0)
        moved = setting is not before and (
            setting[2] != piece.direction or abs(setting[3] - piece.baseline) > 0.1 * piece.size
        )
        if setting[2] == piece.direction == _SLANTED:
            gap = 0.0
        elif moved or gap > _BREAK or gap < -1.5:
            piece.text += " " if spaced else ""
            piece = _Piece(len(pieces), setting, left)
            pieces.append(piece)
            spaced, gap = False, 0.0
        if spaced:
            piece.text += " "
        elif gap > _TOUCHING:
            piece.text += JOINT
        piece.text += character
        piece.right, before, spaced = right, setting, False
    return pieces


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

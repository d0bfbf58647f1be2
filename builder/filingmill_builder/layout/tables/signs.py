"""Signs that stand in cells of their own, folded into their values.

|Net loss|$|(1,234|)|    becomes    |Net loss|$(1,234)|
"""

import re
from typing import Final

from filingmill_builder.layout.tables.pieces import Piece, TableDraft
from filingmill_builder.model.blocks import IMAGE, LEFT, LOWERED, RAISED, RIGHT, Paragraph, Run
from filingmill_builder.model.numbers import NIL, PREFIX, SUFFIX, TEXT, VALUE, YEAR
from filingmill_builder.model.runs import joined

_WIDEST_GAP: Final = 3
_STARTS_AN_AMOUNT: Final = re.compile(r"[-−–+(<>~ ]*(?:\.?\d|\[[^\]]{0,12}\]|[●•*]$|_+$)")
_DECIMALS: Final = re.compile(r"\.\d+[a-zA-Z]?[%)]*(?: ?(?:[*†‡#+^]+|\(\w{1,2}\)))*")
_LOOSE_SIGN: Final = re.compile(r"(?<=[$€£¥(]) | (?=[)%])")
_ALWAYS_SIGNS: Final = "$€£¥()"


def attach_signs(draft: TableDraft) -> None:
    rows = draft.rows
    owned = _columns_with_their_own_words(rows) | _columns_of_ticks(rows)
    in_body = False
    for number, row in enumerate(rows):
        has_signs = False
        for piece in row:
            if piece.kind == VALUE:
                in_body = True
                if " " in piece.text and piece.line is not None:
                    _close_up(piece.line)
            if piece.kind == PREFIX or piece.kind == SUFFIX or piece.text.startswith("."):
                has_signs = True
        if has_signs:
            rows[number] = _fold_row(row, owned, in_body)


def _columns_with_their_own_words(rows: list[list[Piece]]) -> set[int]:
    """Under a header such as `Unit` or `Currency`, `%`, `x` and `EUR` are content."""
    return {
        piece.start << 16 | piece.end
        for row in rows
        for piece in row
        if piece.kind == TEXT and len(piece.text) > 0 and piece.text[0].isalpha()
    }


def _columns_of_ticks(rows: list[list[Piece]]) -> set[int]:
    """An `x` that follows no number anywhere in its column is a tick, also beside a dash."""
    ticks: set[int] = set()
    multiples: set[int] = set()
    for row in rows:
        for at in range(1, len(row)):
            piece = row[at]
            if piece.kind == SUFFIX and piece.text[0].isalpha():
                is_multiple = row[at - 1].kind == VALUE and row[at - 1].start > 0
                (multiples if is_multiple else ticks).add(piece.start << 16 | piece.end)
    return ticks - multiples


def _fold_row(row: list[Piece], owned: set[int], in_body: bool) -> list[Piece]:
    folded: list[Piece] = []
    for piece in row:
        if folded and _is_suffix_of(piece, folded[-1], owned, in_body):
            _absorb(folded[-1], piece, False)
            continue
        while folded and _is_prefix_of(folded[-1], piece, owned, in_body):
            _absorb(piece, folded.pop(), True)
        folded.append(piece)
    return folded


def _are_neighbours(left: Piece, right: Piece) -> bool:
    if left.line is None or right.line is None:
        return False
    return right.reach_start - left.reach_end <= _WIDEST_GAP


def _is_content(sign: Piece, owned: set[int]) -> bool:
    return sign.text[0] not in _ALWAYS_SIGNS and sign.start << 16 | sign.end in owned


def _is_prefix_of(sign: Piece, value: Piece, owned: set[int], in_body: bool) -> bool:
    if sign.kind != PREFIX or not _are_neighbours(sign, value) or _is_content(sign, owned):
        return False
    if value.kind == TEXT:
        return len(value.text) < 60 and _STARTS_AN_AMOUNT.match(value.text) is not None
    if value.kind == YEAR:
        return in_body
    if value.kind != VALUE and value.kind != NIL:
        return False
    first = value.text[0]
    if first.isalpha():
        return value.kind == NIL and not sign.text[-1].isalpha()
    return sign.text == "(" or first not in "$€£¥"


def _is_suffix_of(sign: Piece, value: Piece, owned: set[int], in_body: bool) -> bool:
    if sign.kind == VALUE or sign.kind == TEXT:
        return sign.text.startswith(".") and _are_decimals_of(sign, value, owned)
    if sign.kind != SUFFIX or not value.text or not _are_neighbours(value, sign):
        return False
    if sign.text[0] == ")":
        return value.text.count("(") > value.text.count(")") or value.text[-1].isdigit()
    if _is_content(sign, owned) or value.text[-1] == "%":
        return False
    if value.kind == VALUE:
        # Beside a number that labels its row, `x` is a tick.
        return not value.text[-1].isalpha() and (value.start > 0 or not sign.text[0].isalpha())
    if sign.text[0].isalpha() and value.kind != NIL:
        return False
    if value.kind == NIL:
        return sign.text[0] == "%" or not value.text[-1].isalpha()
    if value.kind == YEAR:
        return in_body
    return in_body and value.kind == TEXT and _STARTS_AN_AMOUNT.match(value.text) is not None


def _are_decimals_of(decimals: Piece, value: Piece, owned: set[int]) -> bool:
    """Some agents line up decimal points by cutting each number there: |12|.5|."""
    return (
        value.kind == VALUE
        and value.line is not None
        and decimals.line is not None
        and value.line.align == RIGHT
        and decimals.line.align == LEFT
        and value.end == decimals.start
        and value.text[-1].isdigit()
        and "." not in value.text
        and _DECIMALS.fullmatch(decimals.text) is not None
        and not _is_content(decimals, owned)
    )


def _absorb(value: Piece, sign: Piece, before: bool) -> None:
    """The sign takes on its number's style, so that the value is one run."""
    assert value.line is not None and sign.line is not None
    runs = value.line.runs
    edge = runs[0] if before else runs[-1]
    style = 0 if edge.style & IMAGE else edge.style & ~(RAISED | LOWERED)
    signs = sign.line.runs
    if not signs[0].style & (IMAGE | RAISED):
        signs = [Run(signs[0].text.strip(), style), *signs[1:]]
    if before:
        value.line.runs = joined(signs, "", runs)
        value.text = sign.text + value.text
        value.reach_start = sign.reach_start
    else:
        value.line.runs = joined(runs, "", signs)
        value.text += sign.text
        value.reach_end = sign.reach_end
    if value.kind == YEAR:
        value.kind = VALUE


def _close_up(line: Paragraph) -> None:
    """`$   1,234` and `(5 )` are spaced only to line up."""
    runs = line.runs
    for at, run in enumerate(runs):
        following = runs[at + 1].text if at + 1 < len(runs) else ""
        text = _LOOSE_SIGN.sub("", run.text)
        runs[at] = Run(text.rstrip() if following[:1] in (")", "%") else text, run.style, run.link)

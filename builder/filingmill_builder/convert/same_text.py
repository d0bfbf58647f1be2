"""Whether two conversions are one document in two formats, by their text alone.

Formats differ in line breaks, spaces, running heads and the order of cells, so text is compared in
short tiles of letters. In doubt the answer is no, which only keeps a document twice.
"""

import re
import unicodedata
from typing import Final

from filingmill_builder.readback.plain import plain_text

_TILE: Final = 8
_MOST_NEW: Final = 0.04
_LONGEST_NEW_PASSAGE: Final = 5
_MOST_LEFT_OUT: Final = 0.15
_CONTEXT: Final = 8
_NOT_LETTER: Final = re.compile(r"[\W\d_]+")
_NUMBER: Final = re.compile(r"(\d+(?:[,.]\d+)*)")
_NOTICE: Final = re.compile(r"^\*\[.*\]\*$", re.MULTILINE)
_CELL_END: Final = re.compile(r"[\t\n]")


def same_document(copy: str, original: str) -> bool:
    """Whether the Markdown `copy` repeats `original`, with no passage or amount of its own."""
    if not len(original) / 4 < len(copy) < len(original) * 4:
        return False
    copy, original = _text(copy), _text(original)
    new, longest = _unmatched(copy, original)
    return (
        new <= _MOST_NEW
        and longest <= _LONGEST_NEW_PASSAGE
        and not _has_other_numbers(copy, original)
        and _unmatched(original, copy)[0] <= _MOST_LEFT_OUT
    )


def _text(markdown: str) -> str:
    return unicodedata.normalize("NFKC", plain_text(_NOTICE.sub("", markdown)).casefold())


def _letters(text: str) -> str:
    return _NOT_LETTER.sub("", text)


def _unmatched(text: str, other: str) -> tuple[float, int]:
    """The share of the tiles of `text` that `other` lacks, and the most that it lacks in a row."""
    tiles = [
        letters[start : start + _TILE]
        for letters in dict.fromkeys(map(_letters, _CELL_END.split(text)))
        for start in range(0, len(letters) - _TILE + 1, _TILE)
    ]
    whole = _letters(other)
    if not tiles:
        return float(not whole or _letters(text) != whole), 0
    absent = set(tiles).difference(whole[at : at + _TILE] for at in range(len(whole)))
    marks = "".join(["x" if tile in absent else " " for tile in tiles])
    return marks.count("x") / len(marks), max(map(len, marks.split()), default=0)


def _has_other_numbers(copy: str, original: str) -> bool:
    """Whether `copy` has an amount that `original` lacks, or another number in the same words."""
    digits = "".join(original.split())
    for number in set(_NUMBER.findall(copy)) - set(_NUMBER.findall(original)):
        if len(number) > 3 and number not in digits:
            return True
    known = _numbers_by_context(original)
    return any(
        context in known and not any(_agree(a, b) for a in found for b in known[context])
        for context, found in _numbers_by_context(copy).items()
    )


def _agree(copy: tuple[str, ...], original: tuple[str, ...]) -> bool:
    """The same digits, or some of the same numbers, as where cells come in another order."""
    return "".join(copy) == "".join(original) or set(copy) <= set(original)


def _numbers_by_context(text: str) -> dict[tuple[str, str], set[tuple[str, ...]]]:
    """The numbers that stand between each pair of stretches of letters."""
    pieces = _NUMBER.split(text)
    found: dict[tuple[str, str], set[tuple[str, ...]]] = {}
    before = _letters(pieces[0])
    numbers: list[str] = []
    for number, gap in zip(pieces[1::2], pieces[2::2], strict=True):
        numbers.append(number.replace(",", "").replace(".", ""))
        if after := _letters(gap):
            if len(before) + len(after) >= _CONTEXT:
                context = (before[-_CONTEXT:], after[:_CONTEXT])
                found.setdefault(context, set()).add(tuple(numbers))
            before, numbers = after, []
    return found

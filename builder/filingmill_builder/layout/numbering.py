"""The numbers by which a report names its sections: Parts, Items and Notes."""

import re
from typing import Final

_GAP: Final = r"(?:\s*[.,:–—-]+\s*|\s+|$)"
_NUMBER: Final = r"\d{1,2}(?:\.\d\d|[a-k]\b| [abc](?=\.))?"
_PART: Final = re.compile(rf"part\s+([ivx]{{1,4}}|[a-d1-4]|one|two)\b{_GAP}", re.IGNORECASE)
_ITEM: Final = re.compile(
    rf"items?\.?\s*(?:no\. ?)?({_NUMBER}(?:\.?(?:,? and|,| &| through) {_NUMBER}\b)*)"
    rf"(\.[a-k]\b|\.? ?\([a-z]\)(?:\(\d\))?)?{_GAP}",
    re.IGNORECASE,
)
_NOTE: Final = re.compile(rf"(?i:note)\s+\(?(\d{{1,2}}[a-zA-Z]?|[A-Z])\b\)?{_GAP}")
_BARE_NOTE: Final = re.compile(
    r"(?:\((\d{1,2}|[A-Z])\)|(\d{1,2}|[A-Z](?=[.)]))[.):]?)\s*[–—-]*\s*(?=[A-Z][a-zA-Z])"
)
_EACH_NUMBER: Final = re.compile(_NUMBER, re.IGNORECASE)
_REFERS: Final = re.compile(r"(?:of|to|in|is|and|or|for|on|has|was|above|below)\b|[a-z]")
_LETTERED_ITEMS: Final = ("1A", "1B", "1C", "7A", "9A", "9B", "9C")
_ROMAN: Final = {"1": "I", "2": "II", "3": "III", "4": "IV", "ONE": "I", "TWO": "II"}


class Numbering:
    """What a title's start says. Its own words begin at `end`.

    A title such as `Item 5.A` or `Item 15(a)` `is_subdivision` of its Item.
    """

    def __init__(self) -> None:
        self.part: str | None = None
        self.items: tuple[str, ...] = ()
        self.note: str | None = None
        self.is_subdivision = False
        self.end = 0


def numbering_of(text: str) -> Numbering | None:
    """None too for a sentence that only refers to a section, as `Item 7 of this report` does.

    >>> numbering_of("PART II, Item 9A(T). Controls").items
    ('9A',)
    """
    if not text or text[0] not in "PINpin":
        return None
    numbering = Numbering()
    if part := _PART.match(text):
        name = part.group(1).upper()
        numbering.part, numbering.end = _ROMAN.get(name, name), part.end()
    at = text.lower().find("item", numbering.end, numbering.end + 40) if part else 0
    if item := _ITEM.match(text, at) if at >= 0 else None:
        _take_items(numbering, item)
    elif note := _NOTE.match(text):
        numbering.note, numbering.end = note.group(1).upper(), note.end()
    return numbering if numbering.end and not _REFERS.match(text, numbering.end) else None


def _take_items(numbering: Numbering, item: re.Match[str]) -> None:
    numbers: list[str] = [
        each.replace(" ", "").upper() for each in _EACH_NUMBER.findall(item.group(1))
    ]
    letter: str = (item.group(2) or "").strip(". ()").upper()
    if "through" in item.group(1).lower() and numbers[0].isdigit() and numbers[-1].isdigit():
        numbers = [str(number) for number in range(int(numbers[0]), int(numbers[-1]) + 1)]
    if (
        len(numbers) == 1
        and numbers[0] + letter in _LETTERED_ITEMS
        and not item.group(2 if letter else 0).islower()
    ):
        numbers = [numbers[0] + letter]
    else:
        numbering.is_subdivision = letter not in ("", "T")
    numbering.items, numbering.end = tuple(numbers), item.end()


def bare_note(text: str) -> str | None:
    """The number of `(3) Debt` or `3. Debt`, which among the notes may be a Note's title."""
    found = _BARE_NOTE.match(text)
    return None if found is None else str(found.group(1) or found.group(2))


def place_in_count(number: str) -> int:
    """1 for `1`, `1A` and `A`."""
    digits = number.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    return int(digits) if digits else ord(number[0]) - ord("A") + 1

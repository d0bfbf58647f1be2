"""The markers that a browser draws before list items."""

from typing import Final

from filingmill_builder.model.blocks import BULLET

_ROMAN: Final = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip


class Numbering:
    """Counts the items of one list. `kind` is the `type` of an `<ol>`, or BULLET, or nothing."""

    def __init__(self, kind: str, start: str | None) -> None:
        self.kind = kind
        self.number = _number(start, 1)

    def next_marker(self, value: str | None) -> str:
        number = _number(value, self.number)
        self.number = number + 1
        if self.kind in ("", BULLET):
            return self.kind
        if self.kind in ("a", "A") and 0 < number <= 26:
            return chr(ord(self.kind) + number - 1) + "."
        if self.kind in ("i", "I") and 0 < number < 4000:
            return (_roman(number) if self.kind == "i" else _roman(number).upper()) + "."
        return f"{number}."


def _number(value: str | None, default: int) -> int:
    return int(value) if value and len(value) < 9 and value.isdecimal() else default


def _roman(number: int) -> str:
    letters = ""
    for worth, letter in _ROMAN:
        letters += letter * (number // worth)
        number %= worth
    return letters

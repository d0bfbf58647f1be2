"""Numbers in running text, and whether one states another at some scale and rounding."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

SCALE_WORDS = {3: "thousand", 6: "million", 9: "billion", 12: "trillion"}

_MULTIPLES = {word: scale for scale, word in SCALE_WORDS.items()}
_MULTIPLES |= {"k": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "cent": -2}
_FRACTIONS = {"%": -2, "percent": -2, "basis point": -4}
_MONTH = (
    "january|february|march|april|may|june|july|august|september|october|november|december"
    "|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec"
)
_PLAIN = re.compile(r"[-+]?((\d{1,3}(,\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_LARGEST = 1e30
_NUMBER = re.compile(
    # Dates, years and names such as 10-Q or Note 15 are matched only to pass over their digits.
    rf"\b(?:{_MONTH})\.?\s+\d\d?\b(?![.,]\d|\s*%)|\d{{4}}-\d\d-\d\d|\d+/\d+/\d+|\d+-[kq]\b"
    r"|\b(?:note|item|page|section)s?\s+\d+(?:\.\d+)?\b(?!,\d)"
    r"|(?<![$\d.,])(?:19|20)\d\d(?![\w%]|[.,]\d|\s+[mb]illion)"
    r"|(?<![\w.])(?P<number>\d{1,3}(?:,\d{3}){1,6}(?:\.\d{1,12})?|\d{0,20}\.\d{1,12}|\d{1,20})"
    rf"(?:\)?\s*(?:(?P<percent>%)|(?P<word>{'|'.join(_MULTIPLES | _FRACTIONS)})s?\b))?"
)


class Printed(NamedTuple):
    """A number without its sign. `unit` is `%` or a word such as `million`, if one follows it."""

    number: Decimal
    unit: str

    def readings(self, percentage: bool) -> list[Decimal]:
        """What it may stand for, where a percentage is a fraction of one."""
        if not self.unit:
            scales = (0, -2) if percentage else (0, *SCALE_WORDS)
            return [self.number.scaleb(scale) for scale in scales]
        scale = (_FRACTIONS if percentage else _MULTIPLES).get(self.unit)
        return [] if scale is None else [self.number.scaleb(scale)]


def printed_numbers(text: str) -> Iterator[Printed]:
    for match in _NUMBER.finditer(text.lower()):
        if match["number"]:
            unit = match["percent"] or match["word"] or ""
            yield Printed(Decimal(match["number"].replace(",", "")), unit)


def plain_number(value: object) -> float | None:
    """A forecast. None for one with a unit: "5 million" may or may not be in the asked scale."""
    text = str(value).strip().replace("−", "-")
    number = float(text.replace(",", "")) if _PLAIN.fullmatch(text) else None
    return number if number is not None and abs(number) < _LARGEST else None


def exponent(number: Decimal) -> int:
    """The power of ten of the last digit."""
    return int(number.as_tuple().exponent)


def digits(number: Decimal) -> tuple[int, ...]:
    """The digits without zeros at either end."""
    return number.normalize().as_tuple().digits if number else ()


def quoted(value: Decimal) -> str:
    """The digits of `value` as they are printed in the largest scale that keeps them whole."""
    value = abs(value)
    while value and not value % 1000:
        value /= 1000
    return f"{value.normalize():,f}"


def agree(one: Decimal, other: Decimal) -> bool:
    """Whether the coarser number is a rounding of the finer."""
    return 2 * abs(one - other) <= Decimal(1).scaleb(max(exponent(one), exponent(other)))


def _states(printed: Printed, value: Decimal, percentage: bool) -> bool:
    """Whether `printed` gives `value` away, whatever its sign, scale and rounding.

    `57.0 billion`, `57,000` and `57` all state 57,006 million. A lone digit with no unit is usually
    a footnote or a count, so it must be exact.
    """
    number, unit = printed
    if not number or not value or (not unit and len(number.as_tuple().digits) == 1):
        return abs(value) in printed.readings(percentage)
    if exponent(number) == 0 and len(digits(number)) > 1:
        printed = Printed(number.normalize(), unit)
    return any(agree(reading, abs(value)) for reading in printed.readings(percentage))


def reveals(text: str, truth: Decimal, percentage: bool) -> bool:
    """Whether any number in `text` states `truth`."""
    return any(_states(printed, truth, percentage) for printed in printed_numbers(text))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

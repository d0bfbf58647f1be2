"""The one reading of numbers as filers print them: what a text is, and what it is worth."""

import re
from typing import Final, NamedTuple

from filingmill_builder.base.characters import is_bare_number

TEXT: Final = 0
VALUE: Final = 1
YEAR: Final = 2
NIL: Final = 3
"""A dash, or a word such as `n/a`, in the place of a value."""
PREFIX: Final = 4
"""What opens a value and stands apart from it, such as `$` or `(`."""
SUFFIX: Final = 5
"""What closes a value and stands apart from it, such as `)` or `%`."""

_CURRENCY: Final = r"(?:[A-Z]{0,3}[$€£¥₩₹]|RMB|USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NIS|Rs\.?|Ps\.)"
_UNIT: Final = r"(?:%p?|¢|x|bps?|p?pts?\.?|pp)"
_MARKS: Final = r"(?: ?(?:\(\w{1,2}\)|[*†‡]+),?)*"
_GROUPED: Final = r"\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?: \d{3})+(?:[.,]\d+)?"
_DIGITS: Final = rf"(?:\d[\d,]*(?:\.\d+)?|\.\d+|{_GROUPED})"
_SIGNS: Final = "-−–+(△▲▽▼Δ "
_PATTERNS: Final = (
    (YEAR, rf"(?:19|20)\d\d{_MARKS}"),
    (VALUE, rf"[{_SIGNS}]*{_CURRENCY}?[{_SIGNS}]*{_DIGITS}[ %)]*{_UNIT}?{_MARKS}"),
    (NIL, rf"{_CURRENCY}? ?(?:[-–—―−‒]{{1,3}}|(?i:n/?[am]|n\.[am]\.|nil)) ?%?"),
    (PREFIX, rf"\(? ?{_CURRENCY} ?\(?|\("),
    (SUFFIX, rf"(?:\) ?{_UNIT}?|{_UNIT} ?\)?){_MARKS}"),
)
_ANY_KIND: Final = re.compile("|".join([f"({pattern})" for _, pattern in _PATTERNS]))
_KINDS: Final = [TEXT, *[kind for kind, _ in _PATTERNS]]
_PARTS: Final = re.compile(
    rf"([{_SIGNS}]*)({_CURRENCY}?)([{_SIGNS}]*)({_DIGITS})([ %)]*?{_UNIT}?[ )]*?)({_MARKS})"
)
_MARK: Final = re.compile(r"\(\w{1,2}\)|[*†‡]+")
_COMMAS_GROUP: Final = re.compile(r"(?:\d*|\d{1,3}(?:,\d\d\d?)*,\d{3})(?:\.\d+)?")
_LONGEST_VALUE: Final = 36


class Number(NamedTuple):
    """A printed number in its parts. `digits` is its signed value, ready for `Decimal`.

    `digits` is None where the print leaves the value open: `1,5` has a comma that groups nothing,
    and `▲` means a rise to some filers and a loss to others.
    """

    digits: str | None
    currency: str
    unit: str
    marks: tuple[str, ...]


def kind_of(text: str) -> int:
    """What a cell's or a phrase's whole text is.

    >>> [kind_of(text) for text in ("$(1,204)", "2024", "—", "Sales")] == [VALUE, YEAR, NIL, TEXT]
    True
    """
    if text == "$":
        return PREFIX
    if text == ")" or text == "%":
        return SUFFIX
    if len(text) > _LONGEST_VALUE or (len(text) > 5 and text[1].islower() and text[3].isalpha()):
        return TEXT
    if is_bare_number(text):
        return VALUE
    if text == "—":
        return NIL
    match = _ANY_KIND.fullmatch(text)
    return TEXT if match is None else _KINDS[match.lastindex or 0]


def parse_number(text: str) -> Number | None:
    """The parts of a VALUE or a YEAR, or None for any other text.

    >>> parse_number("$(1,204.5)(a)")
    Number(digits='-1204.5', currency='$', unit='', marks=('(a)',))
    """
    match = _PARTS.fullmatch(text) if len(text) <= _LONGEST_VALUE else None
    if match is None:
        return None
    outer, currency, inner, printed, after, marks = match.groups()
    signs = outer + inner
    digits = _plain_digits(printed)
    if any(sign in signs for sign in "▲▽▼"):
        digits = None
    elif digits is not None and any(sign in signs for sign in "-−–(△Δ"):
        digits = "-" + digits
    unit = after.replace(")", "").replace(" ", "")
    return Number(digits, currency, unit, tuple(_MARK.findall(marks)))


def _plain_digits(printed: str) -> str | None:
    if _COMMAS_GROUP.fullmatch(printed):
        return printed.replace(",", "")
    if " " in printed:
        return printed.replace(" ", "").replace(",", ".")
    if 0 <= printed.find(".") < printed.find(","):
        return printed.replace(".", "").replace(",", ".")
    return None

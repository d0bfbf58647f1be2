"""The numbers that the word processor generates for lists, outlines, notes and captions."""

import re
from typing import Final

LEVELS: Final = 10
_SYLLABLES: Final = (
    "가나다라마바사아자차카타파하거너더러머버서어저처커터퍼허고노도로모보소오조초코토포호"
)
_LATIN: Final = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_ROMAN_UNITS: Final = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN: Final = [
    tens + units for tens in ("", "X", "XX", "XXX", "XL", "L") for units in _ROMAN_UNITS
][1:]


def _from(first: str, count: int) -> list[str]:
    return [chr(ord(first) + step) for step in range(count)]


# In the order of their codes in HWP 5, under their names in HWPX and HWPML.
_FORMATS: Final[dict[str, list[str]]] = {
    "digit": [],
    "circleddigit": _from("①", 20),
    "romancapital": _ROMAN,
    "romansmall": [numeral.lower() for numeral in _ROMAN],
    "latincapital": list(_LATIN),
    "latinsmall": list(_LATIN.lower()),
    "circledlatincapital": _from("Ⓐ", 26),
    "circledlatinsmall": _from("ⓐ", 26),
    "hangulsyllable": list(_SYLLABLES),
    "circledhangulsyllable": _from("㉮", 14),
    "hanguljamo": list("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "circledhanguljamo": _from("㉠", 14),
    "hangulphonetic": list("일이삼사오육칠팔구십"),
    "ideograph": list("一二三四五六七八九十"),
    "circledideograph": _from("㊀", 10),
    "decagoncircle": list("갑을병정무기경신임계"),
    "decagoncirclehanja": list("甲乙丙丁戊己庚辛壬癸"),
}
_NAMES: Final = list(_FORMATS)
_PLACE: Final = re.compile(r"\^([1-9nN])")


def format_name(code: int) -> str:
    return _NAMES[code] if code < len(_NAMES) else "userchar"


def numeral(number: int, form: str, user_character: str = "") -> str:
    """`number` in a format such as `ROMAN_CAPITAL`; in digits if that has no sign for it."""
    form = form.replace("_", "").lower()
    if form == "userchar" and user_character:
        return user_character
    signs = _FORMATS.get(form, [])
    return signs[number - 1] if 0 < number <= len(signs) else str(number)


class Level:
    """A level of a numbering. In its `pattern`, `^2` stands for the count at the second level."""

    def __init__(self, pattern: str, form: str, start: int) -> None:
        self.pattern = pattern
        self.form = form
        self.start = start


DEFAULT_OUTLINE: Final = [
    Level(pattern, ("digit", "hangulsyllable")[at % 2], 1)
    for at, pattern in enumerate(["^1.", "^2.", "^3)", "^4)", "(^5)", "(^6)"])
] + [Level("^7", "circleddigit", 1), Level("^8", "circledhangulsyllable", 1)]
"""What the word processor shows where a file defines no numbering for its outline."""


class Numbering:
    """A list's levels and how far each has counted."""

    def __init__(self, levels: list[Level]) -> None:
        self._levels = levels
        self._counts = [0] * len(levels)

    def next_label(self, level: int) -> str:
        if not 0 <= level < len(self._levels):
            return ""
        self._counts[level] += 1
        self._counts[level + 1 :] = [0] * (len(self._levels) - level - 1)
        return _PLACE.sub(lambda place: self._fill(place[1], level), self._levels[level].pattern)

    def _fill(self, place: str, level: int) -> str:
        if place in "nN":
            path = ".".join([str(self._number(above)) for above in range(level + 1)])
            return path + "." if place == "N" else path
        index = int(place) - 1
        if index >= len(self._levels):
            return ""
        return numeral(self._number(index), self._levels[index].form)

    def _number(self, level: int) -> int:
        return max(self._levels[level].start, 1) + max(self._counts[level], 1) - 1

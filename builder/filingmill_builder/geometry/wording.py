"""What a piece of text says about its place: a figure, a list marker, an unfinished sentence."""

import re
from typing import Final

_CURRENCY: Final = r"(?:[A-Z]{0,3}[$€£¥₩]|RMB|CHF|EUR|USD)"
_FIGURE: Final = re.compile(
    rf"[(\[]? ?{_CURRENCY}? ?[(\[]? ?[-+−–△▲▽▼Δ]? ?"
    r"(?:\d+(?:,\d+)*(?:\.\d+)?|\d{1,3}(?:\.\d{3})+,\d+|\.\d+|[-–—−]+)"
    r" ?%? ?[)\]]? ?(?:%p?|x|bps?|pts?\.?)?(?: ?(?:\(\w{1,2}\)|[*†‡]+))*"
)
_YEAR: Final = re.compile(r"(?:19|20)\d\d(?: ?(?:\(\w{1,2}\)|\*+))*")
_OPENER: Final = re.compile(rf"\(?{_CURRENCY} ?\(?|\(")
_CLOSER: Final = re.compile(r"\) ?%?|% ?\)?")
_BULLETS: Final = "•·▪■□●○◦◆◇▶▷►➢➤✓✔☐☑☒❍❏❑◎◈▣※⇒→☞ㅇㆍ∙‣⁃\ue000-\uf8ff①-⑳❶-❿➀-➓㉠-㉻"
_NUMBERING: Final = (
    r"\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5}|[가나다라마바사아자차카타파하])\)"
    r"|(?:\d{1,2}|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5}|[Ⅰ-Ⅻ가나다라마바사아자차카타파하])\."
)
_MARKER: Final = re.compile(rf"[{_BULLETS}]|[-–o]|[*†‡]{{1,3}}|\d{{1,2}}|{_NUMBERING}")
_BULLETED: Final = re.compile(rf"[{_BULLETS}]|(?:-|\*{{1,3}}) ")
_NUMBERED: Final = re.compile(rf"(?:{_NUMBERING}) ")
_ENDED: Final = re.compile(r"[.:?!。][\"'”’)\]]*$")
_UNFINISHED: Final = re.compile(
    r"(?i:[,&/]|\w-|\b(?:and|or|of|to|for|in|on|from|by|with|at|the|an|(?-i:a)|per|before|under))$"
)
_UNIT: Final = re.compile(
    r"(?i)\([^()]*(?:thousands|millions|billions|000['’]?s|unaudited|dollars|단위).*"
)
_PERIOD: Final = re.compile(
    r"(?i)\b(?:19|20)\d\d|\b(?:end(?:ed|ing)|months?|years?|quarters?)\b|\d,|[년기]$"
)


def is_figure(text: str) -> bool:
    """An amount, a share or a dash for none, but not a year."""
    return _FIGURE.fullmatch(text) is not None and _YEAR.fullmatch(text) is None


def opens_figure(text: str) -> bool:
    return len(text) < 7 and _OPENER.fullmatch(text) is not None


def closes_figure(text: str) -> bool:
    return len(text) < 4 and _CLOSER.fullmatch(text) is not None


def names_period(text: str) -> bool:
    return _PERIOD.search(text) is not None


def is_unit(text: str) -> bool:
    return _UNIT.match(text) is not None


def is_marker(text: str) -> bool:
    return len(text) < 8 and _MARKER.fullmatch(text) is not None


def starts_with_bullet(text: str) -> bool:
    return _BULLETED.match(text) is not None


def starts_with_number(text: str) -> bool:
    return _NUMBERED.match(text) is not None


def ends_sentence(text: str) -> bool:
    return _ENDED.search(text[-5:]) is not None


def is_unfinished(text: str) -> bool:
    """Whether `text` cannot be the end of a label: `Proceeds from sales of`."""
    return _UNFINISHED.search(text[-8:]) is not None or text.count("(") > text.count(")")


def is_wide(character: str) -> bool:
    """Hangul, kana and ideographs, between any two of which a line may break."""
    return "\u3040" <= character <= "\ud7a3"

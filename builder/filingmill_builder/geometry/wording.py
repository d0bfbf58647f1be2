"""What a text says about its place: a figure, a list marker, a word cut at the end of a line."""

import re
from collections.abc import Callable
from typing import Final

from filingmill_builder.model.numbers import NIL, PREFIX, SUFFIX, VALUE, kind_of

_BULLETS: Final = "•·▪■□●○◦◆◇▶▷►➢➤✓✔☐☑☒❍❏❑◎◈▣※⇒→☞ㅇㆍ∙‣⁃\ue000-\uf8ff①-⑳❶-❿➀-➓㉠-㉻"
_NUMBERING: Final = (
    r"\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5}|[가나다라마바사아자차카타파하])\)"
    r"|(?:\d{1,2}|[a-zA-Z]|[ivx]{1,5}|[IVX]{1,5}|[Ⅰ-Ⅻ가나다라마바사아자차카타파하])\."
)
_MARKER: Final = re.compile(rf"[{_BULLETS}]|[-–o]|[*†‡]{{1,3}}|\d{{1,2}}|{_NUMBERING}")
_BULLETED: Final = re.compile(rf"[{_BULLETS}]|(?:-|\*{{1,3}}) ")
_NUMBERED: Final = re.compile(rf"(?:{_NUMBERING}) ")
_CAPTION: Final = re.compile(
    r"(?i:table|figure|fig\.|chart|graph|exhibit|schedule) [A-Z]{0,4}[-. ]?\d[\w.–-]*:?(?: |$)"
)
_TABLE_NOTE: Final = re.compile(r"(?i:sources?|notes?) ?:")
_FIRST_GROUP: Final = re.compile(r"[-−–($€]*[1-9]\d{0,2}(?: \d{3})*")
_NEXT_GROUP: Final = re.compile(r"\d{3}(?:[.,]\d+)?\)?")
_ENDED: Final = re.compile(r"[.:?!。][\"'”’)\]]*$")
_UNFINISHED: Final = re.compile(
    r"(?i:[,&/]|\w-|\b(?:and|or|of|to|for|in|on|from|by|with|at|the|an|(?-i:a)|per|before|under))$"
)
_UNIT: Final = re.compile(
    r"(?i)[(\[][^()]*(?:thousands|millions|billions|000['’]?s|unaudited|dollars|단위).*"
)
_PERIOD: Final = re.compile(
    r"(?i)\b(?:19|20)\d\d|\b(?:end(?:ed|ing)|months?|years?|quarters?)\b|\d,(?!\d{3}\b)|[년기]$"
)
_BROKEN: Final = re.compile(r"([a-z]{2,})-\n([a-z]{2,})")
_HEAD: Final = re.compile(r"[A-Za-z]{2,}(?=-$)")
_TAIL: Final = re.compile(r"[a-z]{2,}")
_WORD: Final = re.compile(r"(?<=[ (])[a-z]+(?=[ ,.;)])")
_LEAST_HYPHENATED: Final = 3
_KOREAN_ENDING: Final = re.compile(
    r"[가-힣][은는을를며]$|[가-힣]{2}[에의로고서도와과여된할될]$|(?:^| )[및등]$"
)
_PARTICLES: Final = "은는을를의도서와과에로만게써"


def is_figure(text: str) -> bool:
    """An amount, a share or a dash for none, but not a year."""
    kind = kind_of(text)
    return kind == VALUE or kind == NIL


def opens_figure(text: str) -> bool:
    return len(text) < 7 and kind_of(text) == PREFIX


def closes_figure(text: str) -> bool:
    return text[:1] in ")%" and len(text) < 4 and kind_of(text) == SUFFIX


def are_digit_groups(first: str, second: str) -> bool:
    """Whether two texts could be one number with spaces for its commas: `15` and `455`."""
    return _NEXT_GROUP.fullmatch(second) is not None and _FIRST_GROUP.fullmatch(first) is not None


def is_caption(text: str) -> bool:
    return _CAPTION.match(text) is not None


def is_table_note(text: str) -> bool:
    return _TABLE_NOTE.match(text) is not None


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


class Usage:
    """How some pages write their words within lines, which tells how to mend those cut in two.

    `source` gives their text, and is called only if a question is asked.
    """

    def __init__(self, source: Callable[[], str]) -> None:
        self._source = source
        self._text = ""
        self._words: set[str] | None = None

    def parts_words(self, before: str, after: str) -> bool:
        """Whether a space stood where a line of Hangul broke, as it may in mid-word too."""
        text = self._whole()
        head, tail = before[-2:], after[:2]
        for pairs in ([(head, tail[0]), (head[-1], tail)], [(head[-1], tail[0])]):
            joined = sum([text.count(one + other) for one, other in pairs])
            spaced = sum([text.count(f"{one} {other}") for one, other in pairs])
            if joined != spaced:
                return spaced > joined
        if _KOREAN_ENDING.search(before[-3:]) is not None:
            return after[0] not in _PARTICLES
        return text.count(f"{head} ") > text.count(head) / 2 and f" {tail}" in text

    def is_hyphenated(self, before: str, after: str) -> bool:
        """Whether the hyphen that ends `before` only breaks a word: `es-` and `tablished`."""
        head, tail = _HEAD.search(before[-30:]), _TAIL.match(after)
        if head is None or tail is None or not (words := self._words_if_hyphenating()):
            return False
        one, other = head[0].lower(), tail[0]
        if f"{one}-{other}" in self._text:
            return False
        return one + other in words or not (one in words and other in words)

    def _words_if_hyphenating(self) -> set[str]:
        """The whole words, or none if the hyphens at the ends of lines belong to their words."""
        if self._words is None:
            text = self._whole()
            words = set(_WORD.findall(text))
            broken = _BROKEN.findall(text)
            known = sum([one + other in words for one, other in broken])
            hyphenating = known >= max(_LEAST_HYPHENATED, 0.3 * len(broken))
            self._words = words if hyphenating else set()
        return self._words

    def _whole(self) -> str:
        self._text = self._text or self._source().lower()
        return self._text

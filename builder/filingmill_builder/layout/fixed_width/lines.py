"""A line of fixed-width text, seen as fields that stand in columns."""

import re
from typing import Final

from filingmill_builder.model.numbers import NIL, VALUE, YEAR, kind_of

_LEADER: Final = re.compile(r"\.{2,}(?: \.(?!\d))*|(?<= )\.(?: \.(?!\d))+|(?<= )\.(?=  )")
# A currency sign or a bracket may stand well to the left of its number.
_WORD: Final = r"(?:[$(]{1,2} {1,14}(?=[-\d.($])){0,2}\S+(?: [%)](?!\S))?"
_WORDS: Final = re.compile(_WORD)
_FIELD: Final = re.compile(rf"{_WORD}(?: {_WORD})*")
_RULE: Final = re.compile(r"(?<!\S)[-=_]{3,}(?!\S)")
_FRACTION: Final = re.compile(r"\$? *\d+[- ]\d\d?/\d\d?%?")


class Field:
    """Words from `start` to `end` of a line, with no wider gap than one space between them."""

    __slots__ = ("end", "is_figure", "is_year", "start", "text")

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text = text
        self.start = start
        self.end = end
        kind = kind_of(" ".join(text.split()) if "  " in text else text)
        self.is_year = kind == YEAR
        self.is_figure = (kind == VALUE and text[-1] != ",") or kind == NIL
        if "/" in text and _FRACTION.fullmatch(text):
            self.is_figure = True

    def overlap(self, start: int, end: int) -> int:
        """How many characters lie between `start` and `end`, or minus the distance to them."""
        return min(self.end, end) - max(self.start, start)

    def words(self) -> list[Field]:
        return [
            Field(word[0], self.start + word.start(), self.start + word.end())
            for word in _WORDS.finditer(self.text)
        ]


def joined(fields: list[Field]) -> Field:
    """Neighbouring fields as one, with the gaps between them kept."""
    text = fields[0].text
    for field in fields[1:]:
        text = text.ljust(field.start - fields[0].start) + field.text
    return Field(text, fields[0].start, fields[-1].end)


class Line:
    """A line's fields, without dot leaders, and the spans of the rules that are typed on it."""

    __slots__ = ("fields", "number", "rules", "text")

    def __init__(self, text: str, number: int) -> None:
        self.text = text
        self.number = number
        self.fields: list[Field] = []
        self.rules: list[tuple[int, int]] = []
        if ".." in text or " ." in text:
            text = _LEADER.sub(_blank, text)
        if "---" in text or "===" in text or "___" in text:
            text = self._take_rules(text)
        if "[C]" in text:  # outside `<TABLE>`, EDGAR itself put the column tags in brackets
            text = text.replace("[S]", "   ").replace("[C]", "   ")
        for found in _FIELD.finditer(text):
            field = Field(found[0], found.start(), found.end())
            is_number = field.is_figure or field.is_year
            if " " in field.text and not field.text[0].isalpha() and not is_number:
                words = field.words()
                if all(word.is_figure or word.is_year for word in words):
                    self.fields += words
                    continue
            self.fields.append(field)

    def _take_rules(self, text: str) -> str:
        """Beside figures, three dashes are a nil and no rule."""
        rest = _RULE.sub(_blank, text)
        if rest.strip("-=_ $"):
            if " --- " in text + " " and "----" not in text:
                return text
        else:
            rest = ""
        self.rules = [rule.span() for rule in _RULE.finditer(text)]
        return rest

    @property
    def is_blank(self) -> bool:
        return not self.text

    @property
    def is_prose(self) -> bool:
        """Whether the line crosses the page with no gap wider than justifying makes."""
        words = self.text.lstrip()
        if len(words) < 56 or self.rules or ".." in words or ". ." in words or "    " in words:
            return False
        return len(self.text) - len(words) < 16 and sum([f.is_figure for f in self.fields[-2:]]) < 2


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])

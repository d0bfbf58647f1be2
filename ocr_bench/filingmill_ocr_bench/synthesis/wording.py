"""Rewriting the text of a table: its names, dates, identifiers and the figures in its labels."""

import re
import string
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from filingmill_ocr_bench.sheet import Box, Sheet, characters, joined
from filingmill_ocr_bench.synthesis.dates import DATE, Calendar
from filingmill_ocr_bench.synthesis.figures import NUMBER, read_number, write_number
from filingmill_ocr_bench.synthesis.names import Namer, is_label_word, is_prose_word
from filingmill_ocr_bench.synthesis.values import Warp

_TOKEN = re.compile(
    rf"""(?P<stock>\b40[13]\s?\([kb]\) | \b(?:10-[KQ]|20-F|12b-1|000'?s?|\d\d?(?:st|nd|rd|th))\b)
    | (?P<address>\b[\w.-]+@[\w.-]+ | \b(?:https?://|www\.)\S+ | \b[\w-]+\.(?:com|net|org|io)\b)
    | (?P<date>{DATE})
    | (?P<code>\b(?=[A-Z-]*\d)(?:[A-Z\d]*[A-Z][A-Z\d]* | 0\d+ | \d+(?=-\d+-))(?:-[A-Z\d]+)*\b)
    | (?P<number>{NUMBER})
    | (?P<word>[^\W\d_]+)""",
    re.VERBOSE,
)
_PERSON = re.compile(
    r"\b[A-Z][a-z]+ (?!U\.[SK]\.)(?:[A-Z]\. ?)+[A-Z][a-z]+|(?<=\bM[rs]\. )[A-Z][a-z]+"
)
_SENTENCE_GOES_ON = re.compile(r"[-,\s]+[a-z]")
_COMMON_NUMBERS = ("100", "180", "360", "365", "1,000")
_SHORTEST_CODE = 4
_LONGEST_NUMBER = 18


class Rewriter:
    """Rewrites the cells of one table. `names` are those that pass for ordinary words."""

    def __init__(self, sheet: Sheet, names: Sequence[str], warp: Warp, random: Random) -> None:
        self._names = names_pattern(names)
        self._warp = warp
        self._random = random
        self._calendar = Calendar(random)
        self._namer = Namer(random, " ".join(box.text for box in sheet.boxes))
        self._codes: dict[str, str] = {}

    def __call__(self, box: Box) -> Box:
        text = box.unmarked
        named = _named_starts(text, self._names)
        pieces = characters(box.spans)
        for token in reversed(list(_TOKEN.finditer(text))):
            new = self._rewrite(token, named)
            if new != token[0]:
                pieces[token.start() : token.end()] = [(new, pieces[token.start()][1])]
        return replace(box, spans=joined(pieces))

    def _rewrite(self, token: re.Match[str], named: set[int]) -> str:
        text = token[0]
        if token["word"]:
            return self._namer(text) if token.start() in named or is_name(token) else text
        if token["date"]:
            return self._calendar.moved(token)
        if token["number"]:
            return self._number(text)
        if token["address"]:
            return f"{self._namer(text.title()).lower()}.example"
        if token["code"] and len(text) >= _SHORTEST_CODE:
            return self._codes.setdefault(text, "".join(map(self._scramble, text)))
        return text

    def _number(self, digits: str) -> str:
        """Counts and terms, as in `Level 3` or `90 days`, say nothing of the filer and stay."""
        if len(digits) <= 2 or digits in _COMMON_NUMBERS:
            return digits
        if len(digits) > _LONGEST_NUMBER:
            return "".join(map(self._scramble, digits))
        return write_number(self._warp(read_number(digits)).units, digits)

    def _scramble(self, character: str) -> str:
        for alphabet in (string.digits, string.ascii_uppercase):
            if character in alphabet:
                return self._random.choice(alphabet.replace(character, ""))
        return character


def name_words(box: Box) -> list[tuple[str, bool]]:
    """Each word of a cell, and whether it would be taken for a name."""
    tokens = _TOKEN.finditer(box.unmarked)
    return [(token[0], is_name(token)) for token in tokens if token["word"]]


def is_name(token: re.Match[str]) -> bool:
    word = token[0]
    if len(word) == 1 or is_label_word(word):
        return False
    opens_sentence = (
        word.istitle()
        and not token.string[: token.start()].rstrip(" (\n")[-1:].isalnum()
        and _SENTENCE_GOES_ON.match(token.string, token.end())
    )
    return not ((word.islower() or opens_sentence) and is_prose_word(word))


def names_pattern(names: Sequence[str]) -> re.Pattern[str]:
    phrases = [r"\W+".join(map(re.escape, re.findall(r"\w+", name))) for name in names]
    choices = "|".join(sorted(filter(None, phrases), key=len, reverse=True)) or "(?!)"
    return re.compile(rf"\b(?=(?-i:[^a-z]))(?:{choices})\b", re.IGNORECASE)


def _named_starts(text: str, names: re.Pattern[str]) -> set[int]:
    """Where the words start that must go although they are listed."""
    starts = {name.start() for name in names.finditer(text)}
    for person in _PERSON.finditer(text):
        words = list(re.finditer(r"\w+", person[0]))
        if len(words) == 1 or not all(is_label_word(w[0]) for w in (words[0], words[-1])):
            starts.update(person.start() + word.start() for word in words)
    return starts

"""Rewriting the text of a table: its names, dates, identifiers and the figures among its words."""

import re
import string
from collections.abc import Container, Sequence
from random import Random

from filingmill_builder.figures.arithmetic.relations import (
    Amount,
    amount_of,
)
from filingmill_builder.model.blocks import Cell, Table
from filingmill_ocr_bench.synthesis.dates import DATE, YEAR, Calendar
from filingmill_ocr_bench.synthesis.names import HANGUL, Namer, is_label_word, is_prose_word
from filingmill_ocr_bench.synthesis.values import DISTINCTIVE_DIGITS, Warp
from filingmill_ocr_bench.tables import (
    cells_of,
    edited,
    unmarked,
)

DIGITS = re.compile(r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+")
"""Where the digits of a number stand in a text."""

_TOKEN = re.compile(
    rf"""(?P<stock>\b40[13]\s?\([kb]\) | \b(?:10-[KQ]|20-F|12b-1|000'?s?|\d\d?(?:st|nd|rd|th))\b)
    | (?P<address>\b[\w.-]+@[\w.-]+ | \b(?:https?://|www\.)\S+ | \b[\w-]+\.(?:com|net|org|io)\b)
    | (?P<date>{DATE})
    | (?P<code>\b(?=[A-Z-]*\d)(?:[A-Z\d]*[A-Z][A-Z\d]* | 0\d+ | \d+(?=-\d+-))(?:-[A-Z\d]+)*\b)
    | (?P<number>{DIGITS.pattern})
    | (?P<word>[^\W\d_가-힣]+)""",
    re.VERBOSE,
)
_PERSON = re.compile(
    r"\b[A-Z][a-z]+ (?!U\.[SK]\.)(?:[A-Z]\. ?)+[A-Z][a-z]+|(?<=\bM[rs]\. )[A-Z][a-z]+"
)
_SENTENCE_GOES_ON = re.compile(r"[-,\s]+[a-z]")
_CURRENCY_BEFORE = re.compile(r"[$€£¥₩] ?\(?$")
_UNIT_AFTER = re.compile(r"\)? ?(?:%|[mb]illion|thousand|shares|cents|[억만]?원)")
_WORD_BEFORE = re.compile(r"(?!to )[^\W\d_]{2} ?$")
_COMMON_NUMBERS = ("100", "180", "360", "365", "1,000")
_SHORTEST_CODE = 4
_LONGEST_NUMBER = 18


class Rewriter:
    """Rewrites the cells of one table.

    `names` pass for ordinary words and must go. `ordinary` words look like names and may stay.
    """

    def __init__(
        self,
        table: Table,
        names: Sequence[str],
        ordinary: Container[str],
        warp: Warp,
        random: Random,
    ) -> None:
        self._names = names_pattern(names)
        self._ordinary = ordinary
        self._warp = warp
        self._random = random
        self._calendar = Calendar(random)
        self._namer = Namer(random, " ".join(cell.text for _, cell in cells_of(table)))
        self._codes: dict[str, str] = {}

    def __call__(self, cell: Cell, is_label: bool) -> Cell:
        for name in reversed(list(self._names.finditer(unmarked(cell)))):
            if HANGUL.search(name[0]):
                cell = edited(cell, *name.span(), self._namer(name[0]))
        text = unmarked(cell)
        named = _named_places(text, self._names)
        for token in reversed(list(_TOKEN.finditer(text))):
            new = self._rewrite(token, named, is_label)
            if new != token[0]:
                cell = edited(cell, *token.span(), new)
        return cell

    def _rewrite(self, token: re.Match[str], named: set[int], is_label: bool) -> str:
        text = token[0]
        if token["word"]:
            is_name = token.start() in named or _is_name(token, self._ordinary)
            return self._namer(text) if is_name else text
        if token["date"]:
            return self._calendar.moved(token)
        if token["number"]:
            return text if _is_term(token, is_label) else self._number(text)
        if token["address"]:
            return f"{self._namer(text.title()).lower()}.example"
        if token["code"] and len(text) >= _SHORTEST_CODE:
            return self._codes.setdefault(text, "".join(map(self._scramble, text)))
        return text

    def _number(self, digits: str) -> str:
        amount = amount_of(digits) if len(digits) <= _LONGEST_NUMBER else None
        if amount is None:
            return "".join(map(self._scramble, digits))
        return _written(self._warp(amount).units, digits)

    def _scramble(self, character: str) -> str:
        for alphabet in (string.digits, string.ascii_uppercase):
            if character in alphabet:
                return self._random.choice(alphabet.replace(character, ""))
        return character


def with_amount(cell: Cell, amount: Amount) -> Cell:
    """A figure's cell with other digits, and with its signs, marks and styles as they were."""
    digits = DIGITS.search(unmarked(cell))
    if digits is None or not amount.units:
        return cell
    return edited(cell, *digits.span(), _written(amount.units, digits[0]))


def _written(units: int, like: str) -> str:
    """`units`, unsigned, with the decimals and separators of the digits in `like`."""
    whole_like, _, fraction_like = like.partition(".")
    whole, fraction = divmod(abs(units), 10 ** len(fraction_like))
    text = f"{whole:,}" if "," in like or len(whole_like) < 4 else str(whole)
    text = text if whole or whole_like else ""
    return f"{text}.{fraction:0{len(fraction_like)}}" if fraction_like else text


def distinctive_figures(table: Table) -> frozenset[str]:
    """The significant digits of each number that is long enough to search for."""
    numbers = (number for _, cell in cells_of(table) for number in DIGITS.findall(unmarked(cell)))
    digits = (re.sub(r"\D", "", n).strip("0") for n in numbers if not re.fullmatch(YEAR, n))
    return frozenset(number for number in digits if len(number) >= DISTINCTIVE_DIGITS)


def _is_term(number: re.Match[str], is_label: bool) -> bool:
    """Counts and terms, as in `Level 3` or `90 days`, say nothing of the filer and stay."""
    before = number.string[: number.start()]
    if number[0] in _COMMON_NUMBERS or len(number[0]) > 2:
        return number[0] in _COMMON_NUMBERS
    if _CURRENCY_BEFORE.search(before) or _UNIT_AFTER.match(number.string, number.end()):
        return False
    return is_label or bool(_WORD_BEFORE.search(before.replace(" to ", " - ")))


def words_of(cell: Cell, ordinary: Container[str] = ()) -> list[tuple[str, bool]]:
    """Each word of a cell that is not Korean, and whether it would be taken for a name."""
    tokens = _TOKEN.finditer(unmarked(cell))
    return [(token[0], _is_name(token, ordinary)) for token in tokens if token["word"]]


def _is_name(token: re.Match[str], ordinary: Container[str]) -> bool:
    word = token[0]
    if len(word) == 1 or word.islower() or is_label_word(word) or word.lower() in ordinary:
        return False
    opens_sentence = (
        word.istitle()
        and not token.string[: token.start()].rstrip(" (\n")[-1:].isalnum()
        and _SENTENCE_GOES_ON.match(token.string, token.end())
    )
    return not (opens_sentence and is_prose_word(word))


def names_pattern(names: Sequence[str]) -> re.Pattern[str]:
    """Finds any of `names`. Korean joins particles to a name, so there it needs no end of word."""
    phrases = [r"\W+".join(map(re.escape, re.findall(r"\w+", name))) for name in names]
    choices = "|".join(sorted(filter(None, phrases), key=len, reverse=True)) or "(?!)"
    return re.compile(rf"\b(?=(?-i:[^a-z]))(?:{choices})(?:\b|(?<=[가-힣]))", re.IGNORECASE)


def _named_places(text: str, names: re.Pattern[str]) -> set[int]:
    """Where the words start that must go although they are listed."""
    starts = {name.start() for name in names.finditer(text)}
    for person in _PERSON.finditer(text):
        words = list(re.finditer(r"\w+", person[0]))
        if len(words) == 1 or not all(is_label_word(w[0]) for w in (words[0], words[-1])):
            starts.update(person.start() + word.start() for word in words)
    return starts

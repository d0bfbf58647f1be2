"""Rewriting the text of a table: its names, dates, identifiers and the figures among its words."""

import calendar
import re
import string
from collections.abc import Container, Sequence
from random import Random

from filingmill_builder.figures.arithmetic.relations import (
    Amount,
    amount_of,
)
from filingmill_builder.model.blocks import Cell, Table
from filingmill_ocr_bench.synthesis.names import HANGUL, Namer, is_label_word, is_prose_word
from filingmill_ocr_bench.synthesis.values import DISTINCTIVE_DIGITS, Warp
from filingmill_ocr_bench.tables import (
    cells_of,
    edited,
    unmarked,
)

YEAR = r"(?:19[5-9]|20[0-7])\d"
# Not calendar.month_name, which follows the locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_SPELLINGS = "|".join([*_MONTHS, "Sept", *(month[:3] for month in _MONTHS)])
_MONTH = f"{_SPELLINGS}|{_SPELLINGS.upper()}"
DATE = rf"""(?<![A-Za-z\d])(?:
    (?P<iso_year>{YEAR})-(?P<iso_month>\d\d)-(?P<iso_day>\d\d)
  | (?P<korean_year>{YEAR})(?:년\s*|[./]\s?)(?P<korean_month>1[0-2]|0?[1-9])(?!\s*(?:분기|개월|차))
      (?:(?:월\s*|[./]\s?)(?P<korean_day>[0-3]?\d))?
  | (?P<yearless_month>1[0-2]|0?[1-9])월\s*(?P<yearless_day>[0-3]?\d)
  | (?P<us_month>1[0-2]|0?[1-9])(?P<mark>[-/])(?:(?P<us_day>\d\d?)(?P=mark)(?P<us_year>{YEAR}|\d\d)
      |(?P<month_year>{YEAR}))
  | (?:(?P<day_first>\d\d?)[-\s])?(?P<month>{_MONTH})\b
      (?:[.,]?\s+(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b)?
      (?:\.?,?\s*(?P<year>{YEAR})|(?:-|\s?['’])(?P<short_year>{YEAR}|\d\d))?
  | (?:[1-4]Q|Q[1-4]|[12]H|H[12]|[FC]Y)\s?(?:FY)?['’]?(?P<period_year>{YEAR}|\d\d)
  | (?P<bare_year>{YEAR})(?![.,]\d)(?:[-/–](?P<next_year>\d\d))?
)(?![A-Za-z\d])"""
_DATE = re.compile(DATE, re.VERBOSE)
_FIELDS = [name for name in _DATE.groupindex if name != "mark"]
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


class Calendar:
    """A shift by some years, some quarters and, inside a month, some days."""

    def __init__(self, random: Random) -> None:
        self._years = random.choice((-9, -8, -7, -6, -5, -4, 4, 5, 6))
        self._months = random.choice((3, 6, 9))
        self._days = random.randrange(1, 4)

    def moved(self, date: re.Match[str]) -> str:
        """A match of DATE, moved, and spelled as it was."""
        fields = sorted((name for name in _FIELDS if date[name]), key=date.start)
        old_month = next((_month_number(date[name]) for name in fields if _is(name, "month")), 0)
        carry, month = divmod(old_month - 1 + self._months, 12) if old_month else (0, 0)
        years = [int(date[name]) + self._years + carry for name in fields if _is(name, "year")]
        pieces = []
        position = date.start()
        for name in fields:
            old, end = date[name], date.end(name)
            if _is(name, "year"):
                new = f"{(int(old) + self._years + carry) % 10 ** len(old):02}"
            elif _is(name, "month"):
                new = _spell_month(month + 1, old)
            else:
                day = self._day(int(old), old_month, month + 1, years[0] if years else 2001)
                new = f"{day:02}" if old[0] == "0" else str(day)
                end += 2 * (date.string[end : end + 2] in ("st", "nd", "rd", "th"))
            pieces += [date.string[position : date.start(name)], new]
            position = end
        return "".join(pieces) + date.string[position : date.end()]

    def _day(self, day: int, old_month: int, month: int, year: int) -> int:
        if day >= calendar.monthrange(2001, min(max(old_month, 1), 12))[1]:
            return calendar.monthrange(2000 + year % 400, month)[1]
        return day if day == 1 else min(28, max(2, day - self._days))


def _is(field: str, part: str) -> bool:
    return field.endswith(part)


def _month_number(text: str) -> int:
    return int(text) if text.isdigit() else [m[:3] for m in _MONTHS].index(text[:3].title()) + 1


def _spell_month(month: int, like: str) -> str:
    if like.isdigit():
        return f"{month:02}" if like[0] == "0" else str(month)
    name = _MONTHS[month - 1] if like.title() in _MONTHS else _MONTHS[month - 1][:3]
    return name.upper() if like.isupper() else name

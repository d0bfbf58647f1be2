"""Searching the visible filings' text for a target's truth."""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import shorten
from typing import NamedTuple

from filingmill_builder.readback.tables import read_tables
from filingmill_forecast_bench.figures import digits, quoted, reveals
from filingmill_forecast_bench.generate.candidates import Candidate
from filingmill_forecast_bench.generate.evidence import column_headers, scale_captions, sentences
from filingmill_forecast_bench.generate.measures import VOLUME, is_currency
from filingmill_forecast_bench.generate.wording import keywords, stems

_DIGIT = re.compile(r"\d")
_EXCEPTIONS = re.compile(r"except\b[^)|]*", re.IGNORECASE)
_COUNT = re.compile(r"(?<![$\d.,])[\d,]+ (?!(?:dollars|cents|\w+ions|thousands)\b)[a-z]{4,}s\b")
_REFERS_BACK = re.compile(r"\b(it|they|them|this|these|that|those|figure|amount)\b", re.IGNORECASE)
_EITHER = frozenset(stems("income loss"))
_FEW_WORDS = 6
_WORDS_BETWEEN = 2
# So many digits do not recur by chance, whatever the words around them.
_UNMISTAKABLE_DIGITS = 6
_LONGEST_QUOTE = 500


class _Passage(NamedTuple):
    """Texts with `numbers`, and the `words` that say what they measure."""

    words: str
    numbers: list[str]


class VisibleText:
    """The visible filings' paragraphs and tables, given each filing's Markdown by name."""

    def __init__(self, filings: dict[str, str]) -> None:
        # Filings repeat much of each other, so a block is kept once, with its file and its scale.
        self._blocks: dict[tuple[str, str], tuple[str, str]] = {}
        for name, markdown in filings.items():
            blocks = markdown.split("\n\n")
            for at, block in enumerate(blocks):
                if _DIGIT.search(block):
                    captions = scale_captions(blocks, at, reach=1) if block[0] == "|" else []
                    caption = captions[0] if len(captions) == 1 else ""
                    self._blocks.setdefault((block, caption), (name, block.lower()))
        self._passages: dict[str, list[_Passage]] = {}

    def statement(self, candidate: Candidate) -> str:
        """Where a passage that names the measure states the truth, or nothing."""
        names = {name for each in candidate.names for name in _readings(each)}
        figure = quoted(candidate.truth)
        unmistakable = len(digits(candidate.truth)) >= _UNMISTAKABLE_DIGITS
        for (block, caption), (file, lowered) in self._blocks.items():
            used = [name for name in names if _has_words(lowered, name)]
            if not used and not (unmistakable and figure in block):
                continue
            for words, numbers in self._passages_of(block):
                named = any(_says(words, name) for name in used)
                for text in numbers:
                    suspect = named or (unmistakable and figure in text)
                    if suspect and _gives(text, caption, candidate):
                        quote = words if text in words else f"{words} | {text}"
                        return f"{file}: {shorten(quote, _LONGEST_QUOTE)}"
        return ""

    def _passages_of(self, block: str) -> list[_Passage]:
        if block not in self._passages:
            self._passages[block] = list(_lines(block) if block[0] == "|" else _sentences(block))
        return self._passages[block]


def _readings(name: str) -> list[frozenset[str]]:
    """A row "Net income (loss)" is net income or net loss, and not "income" beside "loss"."""
    words = frozenset(stems(name))
    return [words - {each} for each in _EITHER] if words > _EITHER else [words] if words else []


def _needed(name: frozenset[str]) -> int:
    """All the words of a short name, or all but one of a long one."""
    return len(name) - (len(name) > 2)


def _has_words(lowered: str, name: frozenset[str]) -> bool:
    spare = len(name) - _needed(name)
    for word in name:
        if word not in lowered:
            if not spare:
                return False
            spare -= 1
    return True


def _says(text: str, name: frozenset[str]) -> bool:
    """Whether a name's words stand close together, in any order."""
    if not _has_words(text.lower(), name):
        return False
    words, span = stems(text), len(name) + _WORDS_BETWEEN
    starts = (at for at, word in enumerate(words) if word in name)
    return any(len(name.intersection(words[at : at + span])) >= _needed(name) for at in starts)


def _gives(text: str, caption: str, candidate: Candidate) -> bool:
    if candidate.kind != VOLUME:
        text = _COUNT.sub("", text)  # "4,300 employees" is no sum of money
    # A table that leaves its caption's scale for a row has no way to say so but the full digits.
    scale = caption if is_currency(candidate.unit) and quoted(candidate.truth) not in text else ""
    return reveals(text, candidate.truth, candidate.is_percentage, scale)


def _lines(block: str) -> Iterator[_Passage]:
    """A table's columns under their headers, and its rows under their labels and sections."""
    for table in read_tables(block):
        rows = table.grid()[table.header_rows :]
        for at, header in enumerate(column_headers(table)):
            yield _passage(_EXCEPTIONS.sub("", header), [header, *(row[at] for row in rows)])
        section = ""
        for row in rows:
            label = " ".join(dict.fromkeys(cell for cell in row if keywords(cell)))
            if any(map(_DIGIT.search, row)):
                yield _passage(f"{section} {label}", row)
                section = "" if label.lower().startswith("total") else section
            else:
                section = _EXCEPTIONS.sub("", label)


def _passage(words: str, cells: list[str]) -> _Passage:
    return _Passage(words, [cell for cell in dict.fromkeys(cells) if _DIGIT.search(cell)])


def _sentences(block: str) -> Iterator[_Passage]:
    """Each sentence, with the one before it if that may name what this one is about."""
    for before, sentence in pairwise(["", *sentences(block)]):
        if _DIGIT.search(sentence):
            leans = _REFERS_BACK.search(sentence) or len(stems(sentence)) <= _FEW_WORDS
            yield _Passage(f"{before} {sentence}" if leans else sentence, [sentence])

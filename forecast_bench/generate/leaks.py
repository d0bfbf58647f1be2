"""Searching the visible filings' text for a target's truth."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from builder.markdown.reader import read_tables
from forecast_bench.figures import digits, quoted, reveals
from forecast_bench.generate.candidates import Candidate
from forecast_bench.generate.evidence import column_headers, sentences
from forecast_bench.generate.measures import VOLUME
from forecast_bench.generate.wording import keywords

_DIGIT = re.compile(r"\d")
_CAPTION = re.compile(r"except\b[^)|]*", re.IGNORECASE)
_COUNT = re.compile(r"(?<![$\d.,])[\d,]+ (?!(?:dollars|cents|\w+ions|thousands)\b)[a-z]{4,}s\b")
# So many digits do not recur by chance, whatever the words around them.
_UNMISTAKABLE_DIGITS = 6
_LONGEST_QUOTE = 300


class _Passage(NamedTuple):
    """Numbers, and the words that say what they measure."""

    words: str
    numbers: str


class VisibleText:
    """The visible filings' paragraphs and tables, given each filing's Markdown by name."""

    def __init__(self, filings: dict[str, str]) -> None:
        self._file_of: dict[str, str] = {}
        for name, markdown in filings.items():
            for block in markdown.split("\n\n"):
                if _DIGIT.search(block):
                    self._file_of.setdefault(block, name)
        self._lowered = {block: block.lower() for block in self._file_of}
        self._passages: dict[str, list[_Passage]] = {}

    def statement(self, candidate: Candidate) -> str:
        """Where a passage that names the measure states the truth, or nothing."""
        names = {frozenset(words) for words in map(keywords, candidate.names) if words}
        if len(digits(candidate.truth)) >= _UNMISTAKABLE_DIGITS:
            names.add(frozenset([quoted(candidate.truth)]))
        for block, lowered in self._lowered.items():
            if used := [name for name in names if _uses(name, lowered)]:
                for words, numbers in self._passages_of(block):
                    if any(_uses(name, words) for name in used) and _gives(numbers, candidate):
                        return f"{self._file_of[block]}: {words[-_LONGEST_QUOTE:].strip()}"
        return ""

    def _passages_of(self, block: str) -> list[_Passage]:
        if block not in self._passages:
            found = _cells(block) if block.startswith("|") else _sentences(block)
            self._passages[block] = [
                _Passage(words.lower(), numbers)
                for words, numbers in found
                if _DIGIT.search(numbers)
            ]
        return self._passages[block]


def _uses(name: frozenset[str], text: str) -> bool:
    """All the words of a short name, or all but one of a long one."""
    spare = len(name) > 2
    for word in name:
        if word not in text:
            if not spare:
                return False
            spare = False
    return True


def _gives(text: str, candidate: Candidate) -> bool:
    if candidate.kind != VOLUME:
        text = _COUNT.sub("", text)  # "4,300 employees" is no sum of money
    return reveals(text, candidate.truth, candidate.is_percentage)


def _cells(block: str) -> Iterator[tuple[str, str]]:
    """Each cell under its column's header, its section's title and its row's label."""
    for table in read_tables(block):
        grid = table.grid()
        headers = [_CAPTION.sub("", header) for header in column_headers(table)]
        yield from ((header, header) for header in headers)
        section = ""
        for row in grid[table.header_rows :]:
            label = " ".join(dict.fromkeys(cell for cell in row if keywords(cell)))
            if not any(map(_DIGIT.search, row)):
                section = _CAPTION.sub("", label)
            for header, cell in zip(headers, row, strict=True):
                yield f"{header} | {section} {label} | {cell}", cell


def _sentences(block: str) -> Iterator[tuple[str, str]]:
    """Each sentence with the one before it, which may name what "it" is."""
    for before, sentence in pairwise(["", *sentences(block)]):
        yield f"{before} {sentence}", sentence

"""Whether a visible filing states a target: that quantity, for that quarter, at any rounding."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from textwrap import shorten
from typing import NamedTuple

import msgspec

from filingmill_builder.convert.result import Filing
from filingmill_builder.figures import FilingTable
from filingmill_builder.figures.dates import when_in
from filingmill_builder.model.blocks import Records, Table, block_text
from filingmill_forecast_bench.generate.candidates import Candidate
from filingmill_forecast_bench.generate.rows import stems, words
from filingmill_forecast_bench.printed import digits, quoted, reveals

_DIGIT = re.compile(r"\d")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_LOOKS_AHEAD = re.compile(
    r"(?i)\b(?:expect|anticipat|outlook|guidance|forecast|project(?:ed|ion|s?\b)|preliminar|will\b"
    r"|estimat|plan(?:s|ned)? to|intend|should\b|target|subsequent|next\b|to date|so far)"
)
_REFERS_BACK = re.compile(r"(?i)\b(?:it|they|them|this|these|that|those|figure|amount)\b")
_COUNT = re.compile(r"(?<![$\d.,])[\d,]+ (?!(?:dollars|cents|\w+ions|thousands)\b)[a-z]{4,}s\b")
_EPS = re.compile(r"\bEPS\b")
_FEW_WORDS = 4
# So many digits do not recur by chance, whatever the words around them.
_UNMISTAKABLE_DIGITS = 6
_LONGEST_QUOTE = 500
_QUARTER = timedelta(80)
_YEAR = timedelta(380)


class Passage(msgspec.Struct, frozen=True):
    """Numbers in `text`, the words that they are `about`, and the latest `day` that they name."""

    about: str
    text: str
    day: date | None
    looks_ahead: bool


class Visible(NamedTuple):
    """A visible filing. A report's passages are about its own period unless they say otherwise."""

    file: str
    filed: date
    is_report: bool
    passages: list[Passage]
    text: str


def passages_of(filing: Filing, reported: date | None) -> list[Passage]:
    """The sentences and cells that may speak of a time after `reported`, the report's period."""
    found = [passage for table in filing.tables for passage in _cells(table)]
    tables = {table.start for table in filing.tables}
    for block in filing.blocks:
        if not isinstance(block, Table | Records) and block.start not in tables:
            found += _sentences(" ".join(block_text(block).split()))
    if reported is None:
        return found
    return [each for each in found if each.looks_ahead or (each.day and each.day > reported)]


class VisibleText:
    """What the visible filings say that may be about the quarter ending at `end`."""

    def __init__(self, filings: Sequence[Visible], end: date) -> None:
        self._filings = filings
        self._passages = [
            (filing.file, passage, set(stems(_EPS.sub("earnings per share", passage.about))))
            for filing in filings
            for passage in filing.passages
            if _may_concern(passage, filing, end)
        ]

    def statement(self, candidate: Candidate) -> str:
        """Where the truth is stated, or nothing. Half of the words of any of its names will do."""
        names = [name for name in map(words, candidate.names) if name]
        for file, passage, about in self._passages:
            if any(2 * len(name & about) >= len(name) for name in names):
                # "4,300 employees" is no sum of money.
                text = passage.text if candidate.kind == "volume" else _COUNT.sub("", passage.text)
                if reveals(text, candidate.truth, candidate.is_percentage):
                    quote = passage.about if text in passage.about else f"{passage.about} | {text}"
                    return f"{file}: {shorten(quote, _LONGEST_QUOTE)}"
        if len(digits(candidate.truth)) >= _UNMISTAKABLE_DIGITS:
            figure = quoted(candidate.truth)
            whole = re.compile(rf"(?<![\d,.]){re.escape(figure)}(?![,.]?\d*[1-9])")
            for filing in self._filings:
                if figure in filing.text and whole.search(filing.text):
                    return f"{filing.file}: prints {figure}"
        return ""


def _may_concern(passage: Passage, filing: Visible, end: date) -> bool:
    if passage.day and passage.day >= end - _QUARTER:
        return True
    if passage.looks_ahead:
        return filing.filed >= end - _YEAR
    return passage.day is None and not filing.is_report and filing.filed >= end - 2 * _QUARTER


def _sentences(text: str) -> Iterator[Passage]:
    """Each sentence, with the one before it if that may name what this one is about."""
    for before, sentence in pairwise(["", *_SENTENCE_END.split(text)]):
        if _DIGIT.search(sentence):
            leans = _REFERS_BACK.search(sentence) or len(stems(sentence)) <= _FEW_WORDS
            about = f"{before} {sentence}" if leans else sentence
            is_ahead = bool(_LOOKS_AHEAD.search(about))
            yield Passage(about, sentence, _latest_day(sentence), is_ahead)


def _cells(table: FilingTable) -> Iterator[Passage]:
    """Each figure under its names, and each other cell with a digit, such as `$57 to $59`."""
    corner = table.rows[0][0].text if table.rows and table.rows[0] else ""
    title = f"{table.title or ''} {corner}"
    for figure in table.figures:
        about = " ".join([title, *figure.headers, *figure.parents, figure.label or ""])
        yield Passage(about, figure.text, figure.period_end, bool(_LOOKS_AHEAD.search(about)))
    taken = {(figure.row, figure.column) for figure in table.figures}
    head = " ".join(
        [title, *(cell.text for row in table.rows[: table.header_rows] for cell in row)]
    )
    for number, row in enumerate(table.rows):
        for cell in row:
            if (number, cell.column) not in taken and _DIGIT.search(text := cell.text):
                about = f"{head} {row[0].text} {text}"
                yield Passage(about, text, _latest_day(about), bool(_LOOKS_AHEAD.search(about)))


def _latest_day(text: str) -> date | None:
    """On the late side: a month stands for its end, and a year for its last month."""
    when = when_in(text)
    days = [day for day in when.days if day.year] if when else []
    return max((date(d.year, d.month or 12, min(d.day or 28, 28)) for d in days), default=None)

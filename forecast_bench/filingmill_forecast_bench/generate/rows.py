"""A filing's typed figures, gathered into rows: one named quantity over several periods."""

import re
from collections import Counter
from datetime import date
from decimal import Decimal
from functools import lru_cache

import msgspec

from filingmill_builder.convert.result import Filing
from filingmill_builder.model.figure import Figure
from filingmill_builder.model.numbers import parse_number
from filingmill_forecast_bench.printed import agree

type Words = frozenset[str]

QUARTER = 3
_NEAR_DAYS = 10
_WORD = re.compile(r"[^\W\d_]+&[^\W\d_]+|[^\W\d_]{2,}|(?<=class )\w\b|(?<=level )\d")
_ASIDE = re.compile(r"\([^()]*\d[^()]*\)|\(\w(?:/\w)?\)|\(?\b(?:net of|except)\b.*")
_PLURAL = re.compile(r"(?<=\w{3})(ies|y|s)$")
_FILLER_TEXT = """
    a an and are as at be below by for from in is of on our that the to was we were with
    company components condensed consolidated following follows forth note presents sets shows
    summarizes summary table tables total unaudited net dollars thousands millions billions
    date ended ending first fiscal fourth month months nine qtr quarter quarters second six third
    thirteen fourteen sixteen thirty three twelve twenty week weeks year years period periods fy
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
"""
_FILLERS = frozenset(_FILLER_TEXT.split())
_SYNONYMS = {"sales": "revenue", "gains": "gain"} | dict.fromkeys(
    ("loss", "losses", "earnings", "profit"), "income"
)
_CHANGE = re.compile(
    r"(?i)\b(?:changes?|chg|increase|decrease|inc|variance|growth|vs|versus|over.(?:year|quarter)"
    r"|pro.?forma|previously|adjustments?|as reported|reclassifi\w+)\b|[qy]/[qy]"
)


class Entry(msgspec.Struct, frozen=True):
    """A value in units, whose exponent is that of its last printed digit.

    It is printed as `text`, in units of 10 ** `scale`. `months` is 0 for a balance.
    """

    end: date
    months: int
    value: Decimal
    scale: int
    text: str


class Row(msgspec.Struct):
    """What a filing prints under one name, whether its periods run across or down the table.

    `parent` is the label over it, and `column` the headers that say more than the period. A row is
    `disputed` if the filing gives two values under this name for one period.
    """

    title: str
    parent: str
    label: str
    column: str
    unit: str
    is_balance: bool
    concept: str | None
    page: str | None
    entries: list[Entry] = []
    disputed: bool = False

    def add(self, entry: Entry) -> None:
        same = [
            each for each in self.entries if (each.end, each.months) == (entry.end, entry.months)
        ]
        if not same:
            self.entries.append(entry)
        elif not agree(same[0].value, entry.value):
            self.disputed = True


@lru_cache(maxsize=1 << 15)
def words(text: str) -> Words:
    """The words that name a quantity, without its period, its scale and its sign.

    >>> words("Total net sales (1)") == words("Revenues")
    True
    """
    return frozenset(stems(_ASIDE.sub(" ", text.lower())))


def stems(text: str) -> list[str]:
    found = (word for word in _WORD.findall(text.lower()) if word not in _FILLERS)
    return [_SYNONYMS.get(word) or _PLURAL.sub("", word) for word in found]


def rows_of(filing: Filing) -> list[Row]:
    """In the order of the filing. What only compares two periods is left out."""
    rows: dict[object, Row] = {}
    for table in filing.tables:
        title = table.title or ""
        for figure in table.figures:
            entry = _entry(figure)
            if entry is None or _CHANGE.search(" ".join(figure.headers)):
                continue
            if figure.unit == "percent" and _CHANGE.search(figure.label or ""):
                continue
            parent = next(filter(words, reversed(figure.parents)), "")
            column = ", ".join(filter(words, figure.headers))
            label, unit = figure.label or "", figure.unit or ""
            name = (words(title) or table.number, words(parent), words(label), words(column))
            key = (name, unit, not entry.months)
            if key not in rows:
                rows[key] = Row(
                    title,
                    parent,
                    label,
                    column,
                    unit,
                    not entry.months,
                    figure.concept,
                    figure.page,
                )
            rows[key].add(entry)
    return list(rows.values())


def quarter_end(rows: list[Row], stated: date) -> date:
    """A cover may say September 30 where a year of 52 weeks ends its quarter on the 27th."""
    ends = Counter(
        entry.end
        for row in rows
        for entry in row.entries
        if entry.months == QUARTER and abs((entry.end - stated).days) <= _NEAR_DAYS
    )
    return ends.most_common(1)[0][0] if ends else stated


def _entry(figure: Figure) -> Entry | None:
    """A count under no caption, such as of cartons shipped, is taken as it is printed."""
    number = parse_number(figure.text)
    printed = Decimal(number.digits or 0) if number else Decimal(0)
    value = printed if figure.value is None and printed and not figure.unit else figure.value
    if value is None or figure.period_end is None:
        return None
    scale = value.adjusted() - printed.adjusted() if printed and value else 0
    value = printed.copy_sign(value).scaleb(scale) if printed else value
    return Entry(figure.period_end, figure.months or 0, value, scale, figure.text)

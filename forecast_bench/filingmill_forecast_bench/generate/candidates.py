"""Possible targets: each row of the last visible 10-Q, with its history and its hidden value."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from enum import StrEnum
from textwrap import shorten

import msgspec

from filingmill_builder.figures.dates import when_in
from filingmill_forecast_bench.generate.rows import Entry, Row, words
from filingmill_forecast_bench.generate.series import (
    Line,
    Match,
    Report,
    Series,
    is_amount,
    is_money,
)
from filingmill_forecast_bench.printed import SCALE_WORDS, agree
from filingmill_forecast_bench.sets import PERCENTAGE

FEWEST_EARLIER = 4
_FORGOTTEN_DAYS = 400
_LONGEST_NAME = 140
_SHORT_TITLE = 45
_UNIT_NAMES = {"USD": "US dollars", "shares": "shares"}
_WITHOUT_SCALE = {
    "percent": "in percent, not as a fraction",
    "per share": "with the amount for one share",
    "ratio": "with the ratio",
    "years": "in years",
}
_FLOWS = (
    (
        "other",
        re.compile(
            r"comprehensive|unearned|deferred|gains?\b|other income|investment|interest and other"
        ),
    ),
    ("cost", re.compile(r"costs? of|compensation|^(?!.*before).*income tax|marketing|selling")),
    ("profit", re.compile(r"(?<!interest )income|loss|profit|earnings|margin|ebitda")),
    (
        "cost",
        re.compile(
            r"cost|expense|depreciation|amortization|compensation|research|administrative|provis"
        ),
    ),
    ("revenue", re.compile(r"revenue|sales|premiums|interest income|fees")),
)
# Such a label names another thing in each report, or only says when.
_VAGUE = re.compile(
    r"(?i)\b(?:customer|distributor|vendor|supplier|partner) [a-z\d]\b|thereafter|remainder"
    r"|beginning|^(?:balances?|outstanding|ending)\b|(?:19|20)\d\d"
)
_ABOUT_SHARES = re.compile(r"(?i)^(?:\w+ ){0,3}(?:shares|options|units|awards|warrants)\b")
_ABOUT_STOCK = re.compile(r"(?i)\b(?:shares?|stock|options?|warrants?)\b(?!.based)")
_TITLE_PADDING = re.compile(
    r"(?i)^(?:note )?\d+\W+|\b(?:condensed|consolidated|unaudited)\b|\(\W*\)"
    r"|^the (?:following|table below)(?: tables?)? (?:is a summary of|\w+(?: forth)?)"
    r"| information pertaining to"
    r"|\b(?:(?:was|were|is|are) as follows|consist\w+ of the following).*"
)


class Reason(StrEnum):
    NO_HISTORY = "no visible history"
    NEVER_MOVED = "never moved"
    STATED = "stated in a visible filing"
    REVEALED = "revealed by the question"
    RESTATED = "restated or split"
    AMBIGUOUS = "ambiguous"
    NOT_FOUND = "not found in the hidden filing's tables"


class Rejection(msgspec.Struct, frozen=True):
    measure: str
    value: Decimal | None
    reason: Reason
    detail: str
    found: Row | None = None


class Candidate(msgspec.Struct, frozen=True):
    """A question and its truth. Values are unscaled, and a percentage is a fraction of one.

    `row` is the visible row that the question names, and `names` all that reports have called it.
    `found` is the hidden row, which prints the truth as `entry`. `scale` is that of the answer.
    """

    measure: str
    question: str
    kind: str
    scale: int
    truth: Decimal
    history: dict[date, Decimal]
    row: Row
    names: tuple[str, ...]
    found: Row
    entry: Entry
    origin: str = "table"

    @property
    def is_percentage(self) -> bool:
        return self.kind == PERCENTAGE

    @property
    def evidence(self) -> str:
        row, entry = self.found, self.entry
        period = f"{entry.months} months to {entry.end}" if entry.months else f"at {entry.end}"
        page = f"page {row.page}" if row.page else ""
        parts = (page, _short(row.title), row.parent, row.label, row.column, period, entry.text)
        return " | ".join(filter(None, parts))

    def rejection(self, reason: Reason, detail: str) -> Rejection:
        return Rejection(self.measure, self.truth, reason, detail)


def candidates(
    company: str, end: date, last: Report, visible: Sequence[Report], hidden: Report
) -> Iterator[Candidate | Rejection]:
    """A verdict on each row that has a quarter's value in `last`, one of the `visible` reports.

    The question's words and the history come from visible reports alone: a hidden label such as
    "Net loss" would be a hint.
    """
    for line in last.lines:
        example = line.entries.get((last.quarter, line.months))
        # A nil would show neither the sign nor the scale of the answer.
        if example and example.value:
            yield _verdict(company, end, Series(line, visible), example, hidden)


def _verdict(
    company: str, end: date, series: Series, example: Entry, hidden: Report
) -> Candidate | Rejection:
    row, now = series.anchor.row, (0, series.anchor.months)
    matches = [each for each in series.matches(hidden) if now in each.line.values]
    if not matches:
        return Rejection(_measure(row), None, Reason.NOT_FOUND, "no row continues it")
    best, history = matches[0], series.history()
    entry = best.line.entries[now]
    truth = (best.sign or 1) * entry.value
    if fault := _row_fault(row, example) or _match_fault(matches) or _history_fault(history, end):
        return Rejection(_measure(row), truth, *fault, best.line.row)
    kind = _kind(row)
    scale = -2 if kind == PERCENTAGE else example.scale if example.scale in SCALE_WORDS else 0
    question = _question(company, end, series.anchor, example, scale)
    title = row.title if len(row.title) <= _SHORT_TITLE else ""
    names = (*series.labels, row.parent, row.column, title)
    return Candidate(
        _measure(row), question, kind, scale, truth, history, row, names, best.line.row, entry
    )


def _row_fault(row: Row, example: Entry) -> tuple[Reason, str] | None:
    """Whether no question could name this row, or its unit."""
    if row.disputed:
        return Reason.AMBIGUOUS, "the last report gives two values under this name"
    if _VAGUE.search(row.label) or not any(
        map(words, (row.label, row.parent, row.column, row.title))
    ):
        return Reason.AMBIGUOUS, "its label does not say what it is"
    if row.unit == "per share":
        is_doubtful = "." not in example.text
    else:
        is_doubtful = is_money(row.unit) and _may_count_shares(row, example)
    return (Reason.AMBIGUOUS, "its label and its unit disagree") if is_doubtful else None


def _may_count_shares(row: Row, example: Entry) -> bool:
    """A table of earnings per share has dollars and shares under one caption."""
    has_sign = example.text.lstrip("(-")[:1] not in "0123456789."
    is_mixed = _ABOUT_STOCK.search(f"{row.title} {row.parent} {row.label}")
    return bool(_ABOUT_SHARES.search(row.label) or (is_mixed and not has_sign))


def _match_fault(matches: list[Match]) -> tuple[Reason, str] | None:
    """Whether the hidden figure may not be the one that the visible history leads to."""
    best, *others = matches
    now = (0, best.line.months)
    rivals = [each.line for each in others if each.rank == best.rank or not best.is_named]
    if best.line.row.disputed or any(
        not agree(abs(rival.values[now]), abs(best.line.values[now])) for rival in rivals
    ):
        return Reason.AMBIGUOUS, "the hidden filing gives it two values"
    if best.is_restated:
        return Reason.RESTATED, "the hidden filing gives other values for earlier periods"
    if not best.sign:
        return (
            Reason.AMBIGUOUS,
            "the hidden row repeats no earlier value, to show that it is the same",
        )
    if not best.line.values[now]:
        return Reason.AMBIGUOUS, "it is nil, which has no relative error"
    return None


def _history_fault(history: dict[date, Decimal], end: date) -> tuple[Reason, str] | None:
    if len(history) < FEWEST_EARLIER:
        return Reason.NO_HISTORY, f"{len(history)} earlier values are on its present basis"
    if (end - max(history)).days > _FORGOTTEN_DAYS:
        return Reason.NO_HISTORY, f"it was last reported for {max(history)}"
    if len(set(history.values())) == 1:
        return Reason.NEVER_MOVED, f"it was {history[max(history)]:f} each time"
    return None


def _kind(row: Row) -> str:
    if not is_amount(row.unit):
        kinds = {"percent": PERCENTAGE, "per share": "per share", "shares": "volume"}
        return kinds.get(row.unit, "other")
    if row.is_balance:
        return "balance" if row.unit else "volume"
    for name in (row.label, row.parent, row.column, row.title if row.unit else ""):
        for kind, pattern in _FLOWS:
            if pattern.search(name.lower()):
                return kind
    return "other" if row.unit else "volume"


def _measure(row: Row) -> str:
    """A name with no period in it, such as `Segment results: Revenue: Kettles`."""
    title = " ".join(_TITLE_PADDING.sub(" ", row.title).split()).strip(" ,.:")
    title = "" if (when := when_in(title)) and when.days else title
    title = shorten(title.capitalize() if title.isupper() else title, 80, placeholder="…")
    parts = (_short(part).rstrip(":") for part in (title, row.parent, row.label, row.column))
    name = ": ".join({part.lower(): part for part in parts if part}.values())
    return name[:1].upper() + name[1:] + " (%)" * (row.unit == "percent")


def _question(company: str, end: date, line: Line, example: Entry, scale: int) -> str:
    row = line.row
    places = {"table": row.title, "under": row.parent, "row": row.label, "column": row.column}
    place = [line.file, *([f"page {row.page}"] if row.page else [])]
    place += [f'{what} "{_short(name)}"' for what, name in places.items() if name]
    when = "as of" if row.is_balance else "for the quarter ended"
    return (
        f'What will {company} report as "{_measure(row)}" {when} {end}'
        f"{'' if row.is_balance else ' (not the year to date)'}? {_how_to_answer(row.unit, scale)} "
        f"The figure {when} {example.end} is printed as {example.text} in {', '.join(place)}; "
        f"for that date the answer was {example.value.scaleb(-scale):f}."
    )


def _how_to_answer(unit: str, scale: int) -> str:
    if unit in _WITHOUT_SCALE:
        return f"Answer {_WITHOUT_SCALE[unit]}."
    if not unit:
        return f"Answer {f'in {SCALE_WORDS[scale]}s, ' if scale else ''}as the table prints it."
    name = _UNIT_NAMES.get(unit, unit)
    return (
        f"Answer in {SCALE_WORDS[scale]}s of {name}." if scale else f"Answer in {name}, unscaled."
    )


def _short(name: str) -> str:
    return shorten(name, _LONGEST_NAME, placeholder="…")

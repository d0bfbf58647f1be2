"""Possible targets from a hidden filing's facts, and the rules that the facts alone decide."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import StrEnum

from filingmill_forecast_bench.figures import agree
from filingmill_forecast_bench.generate import measures, wording
from filingmill_forecast_bench.generate.facts import Fact, Period
from filingmill_forecast_bench.generate.ledger import Ledger, Series, Statement, slipped_scale

_STALE_DAYS = 200
_FORGOTTEN_DAYS = 400
_SHORT_HISTORY = 3
_TELLING_LEAD = 30


class Reason(StrEnum):
    NO_HISTORY = "no visible history"
    NEVER_MOVED = "never moved"
    STATED = "stated in a visible filing"
    REVEALED = "revealed by the question"
    RESTATED = "restated or split"
    AMBIGUOUS = "ambiguous"
    NOT_FOUND = "not found in the hidden filing's text"


Fault = tuple[Reason, str]


@dataclass(frozen=True, slots=True)
class Rejection:
    measure: str
    value: Decimal
    reason: Reason
    detail: str


@dataclass(frozen=True, slots=True)
class Candidate:
    """A question and its truth. Values are unscaled, and a percentage is a fraction of one.

    `scale` is that of the answer. `names` are what visible filings call the measure, and
    `hidden_names` what the hidden one does. A `weak` candidate is taken only for want of others,
    and one with a `thin` history only for want of others of its kind.
    """

    measure: str
    question: str
    kind: str
    unit: str
    scale: int
    period: Period
    truth: Decimal
    history: dict[date, Decimal]
    names: tuple[str, ...]
    hidden_names: tuple[str, ...]
    origin: str = "xbrl"
    weak: bool = False
    thin: bool = False
    evidence: str = ""

    @property
    def is_percentage(self) -> bool:
        return self.kind == measures.PERCENTAGE

    def rejection(self, reason: Reason, detail: str) -> Rejection:
        return Rejection(self.measure, self.truth, reason, detail)


def candidates(
    company: str, end: date, hidden: Statement, visible: Ledger
) -> Iterator[Candidate | Rejection]:
    """A verdict on each figure that `hidden` gives for the quarter, or the day, ending at `end`."""
    former = visible.former_names(hidden)
    split = visible.split_ratio(hidden)
    pasts = {m: visible.series.get(former.get(m, m), Series()) for m in hidden.facts}
    repeated = {measure: pasts[measure].compare(facts) for measure, facts in hidden.facts.items()}
    redrawn = {axis for m in repeated if not all(repeated[m]) for axis, _ in m.dimensions}
    for measure, facts in hidden.facts.items():
        series = pasts[measure]
        wanted = [f for p, f in facts.items() if p.end == end and (p.is_quarter or not p.start)]
        for fact in wanted:
            values = series.quarters() if fact.period.start else series.balances()
            history = {day: values[day] for day in sorted(values) if day < end}
            fault: Fault | None
            if len(wanted) > 1 or (measure, fact.period) in hidden.disputed:
                fault = Reason.AMBIGUOUS, "the hidden filing gives it two values"
            elif split != 1 and measure.unit.endswith("shares"):
                fault = Reason.RESTATED, f"the hidden filing counts {split} shares for each old one"
            else:
                fault = (
                    history_fault(fact.value, end, history)
                    or _stated_fault(fact, series)
                    or _meaning_fault(fact, series, repeated[measure], redrawn)
                    or _row_fault(fact, _example(fact, series, history).label, hidden)
                )
            if fault:
                yield Rejection(str(measure), fact.value, *fault)
            else:
                yield _candidate(company, fact, history, series, bool(repeated[measure]))


def history_fault(truth: Decimal, end: date, history: dict[date, Decimal]) -> Fault | None:
    if len(history) < 2:
        return Reason.NO_HISTORY, f"{len(history)} earlier values are visible"
    if (end - max(history)).days > _FORGOTTEN_DAYS:
        return Reason.NO_HISTORY, f"it was last reported for {max(history)}"
    if len(set(history.values())) == 1:
        return Reason.NEVER_MOVED, f"it was {history[max(history)]:f} each time"
    for day, value in history.items():
        if _repeats(value, truth):
            return Reason.STATED, f"it was {value:f} for {day}"
    return None


def _stated_fault(fact: Fact, series: Series) -> Fault | None:
    """Facts outside the history: totals, periods yet to come, values since restated."""
    for earlier in series.as_printed:
        if _repeats(earlier.value, fact.value):
            return Reason.STATED, f"it was {earlier.value:f} for {wording.dates(earlier.period)}"
    return None


def _repeats(earlier: Decimal, truth: Decimal) -> bool:
    return agree(abs(earlier), abs(truth)) if earlier and truth else earlier == truth


def _meaning_fault(
    fact: Fact, series: Series, repeated: list[bool], redrawn: set[str]
) -> Fault | None:
    """Whether the hidden figure may not be the one that the visible history leads to.

    `repeated` says which of its comparatives match that history. Along the axes `redrawn`, other
    measures were restated, as when regions are defined anew.
    """
    if not all(repeated):
        return Reason.RESTATED, "the hidden filing gives other values for earlier periods"
    if not repeated and any(axis in redrawn for axis, _ in fact.measure.dimensions):
        return Reason.RESTATED, "it has no comparative, and measures like it were restated"
    if vagueness := measures.vagueness(fact):
        return Reason.AMBIGUOUS, vagueness
    if slipped_scale(fact, series.as_printed[-1]):
        return Reason.AMBIGUOUS, "its scale is tagged otherwise than before, with like digits"
    labels = " ".join(earlier.label for earlier in series.as_printed)
    if not repeated and fact.label and labels.strip() and not wording.overlap(fact.label, labels):
        return Reason.AMBIGUOUS, f"its row is now named {fact.label}, with no comparative"
    return None


def _row_fault(fact: Fact, label: str, hidden: Statement) -> Fault | None:
    """Whether the row that the question names now holds another figure, as when a total grows."""
    now = (fact.period, fact.measure.unit)
    alike = [each for each in hidden.rows.get(label, ()) if (each.period, each.measure.unit) == now]
    if alike and not any(agree(abs(each.value), abs(fact.value)) for each in alike):
        return Reason.AMBIGUOUS, f"the row {label} now holds another figure"
    return None


def _example(fact: Fact, series: Series, history: dict[date, Decimal]) -> Fact:
    """The visible fact that gives the question its words: a hidden "Net loss" would be a hint."""
    return max(
        series.as_printed,
        key=lambda earlier: (
            bool(earlier.value),
            earlier.period.end in history and earlier.period.is_quarter == fact.period.is_quarter,
            bool(earlier.label),
            len(earlier.lead) >= _TELLING_LEAD,
            earlier.period.end,
            earlier.file,
        ),
    )


def _candidate(
    company: str, fact: Fact, history: dict[date, Decimal], series: Series, confirmed: bool
) -> Candidate:
    example = _example(fact, series, history)
    kind = measures.kind(fact)
    scale = -2 if kind == measures.PERCENTAGE else wording.usual_scale(example.scale)
    labels = dict.fromkeys(earlier.label for earlier in series.as_printed if earlier.label)
    return Candidate(
        measure=str(example.measure),
        question=wording.question(company, example, fact.period, scale),
        kind=kind,
        unit=fact.measure.unit,
        scale=scale,
        period=fact.period,
        truth=fact.value,
        history=history,
        names=(*labels, *measures.names(example.measure)),
        hidden_names=(fact.label,) if fact.label else (fact.lead, *measures.names(fact.measure)),
        thin=not confirmed or len(history) < _SHORT_HISTORY,
        weak=(fact.period.end - max(history)).days > _STALE_DAYS
        or not measures.is_plain(example.measure)
        or not (example.label or kind in (measures.PERCENTAGE, measures.PER_SHARE)),
    )

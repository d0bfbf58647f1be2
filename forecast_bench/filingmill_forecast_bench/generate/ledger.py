"""One issuer's facts across filings, carried through restatements, splits and renamed concepts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from statistics import median

from filingmill_forecast_bench.figures import agree, digits, exponent
from filingmill_forecast_bench.generate.facts import Fact, Measure, Period
from filingmill_forecast_bench.generate.measures import is_currency

_SHARE_COUNT = re.compile(r"WeightedAverageNumberOf|Shares(Outstanding|Issued)$")
_NOT_ADDITIVE = re.compile(r"Average|Price|Maximum|Minimum")
_SMALL_CHANGE = Decimal("0.01")
_TELLING_DIGITS = 3


@dataclass(slots=True)
class Statement:
    """What one filing says: the most precise fact of each measure and period.

    `disputed` holds those to which the filing gives two different values, and `rows` the facts
    that stand in rows of each label.
    """

    facts: dict[Measure, dict[Period, Fact]] = field(default_factory=dict)
    disputed: set[tuple[Measure, Period]] = field(default_factory=set)
    rows: dict[str, list[Fact]] = field(default_factory=dict)


def settle(facts: Iterable[Fact]) -> Statement:
    statement = Statement()
    for fact in sorted(facts, key=lambda fact: (exponent(fact.value), not fact.label)):
        kept = statement.facts.setdefault(fact.measure, {}).setdefault(fact.period, fact)
        if not agree(kept.value, fact.value):
            statement.disputed.add((fact.measure, fact.period))
        if fact.label:
            statement.rows.setdefault(fact.label, []).append(fact)
    return statement


@dataclass(slots=True)
class Series:
    """A measure as last reported for each period. Filings are numbered in the order added."""

    facts: dict[Period, Fact] = field(default_factory=dict)
    filing_of: dict[Period, int] = field(default_factory=dict)
    restated_in: list[int] = field(default_factory=list)
    as_printed: list[Fact] = field(default_factory=list)

    def compare(self, facts: dict[Period, Fact]) -> list[bool]:
        """For each period that both have, whether a later filing repeats our value."""
        pairs = [(self.facts[p].value, fact.value) for p, fact in facts.items() if p in self.facts]
        return [agree(old, new) or abs(new - old) <= abs(old) * _SMALL_CHANGE for old, new in pairs]

    def balances(self) -> dict[date, Decimal]:
        return {fact.period.end: fact.value for fact in self._sound() if not fact.period.start}

    def quarters(self) -> dict[date, Decimal]:
        """Each quarter's value by its last day, including those that only totals reveal."""
        stated = {fact.period.end: fact.value for fact in self._sound() if fact.period.is_quarter}
        return self._differences() | stated

    def _sound(self) -> list[Fact]:
        """The facts, but for any that was tagged in the wrong scale."""
        by_size = sorted(self.facts.values(), key=lambda fact: abs(fact.value))
        return [fact for fact in by_size if not slipped_scale(fact, by_size[len(by_size) // 2])]

    def _differences(self) -> dict[date, Decimal]:
        """A fourth quarter is the year less nine months, if no restatement came between them."""
        found = {}
        spans = [fact for fact in self._sound() if fact.period.start and _additive(fact)]
        for whole in spans:
            for part in spans:
                rest = Period(part.period.end + timedelta(1), whole.period.end)
                if part.period.start == whole.period.start and rest.is_quarter:
                    first, last = sorted(self.filing_of[each.period] for each in (whole, part))
                    if not any(first < filing <= last for filing in self.restated_in):
                        found[rest.end] = whole.value - part.value
        return found


class Ledger:
    """Every series of an issuer, under the names and the share count of its latest filing."""

    def __init__(self) -> None:
        self.series: dict[Measure, Series] = {}
        self.filings = 0

    def add(self, statement: Statement, file: str = "") -> None:
        """Take in the next filing, which an instance shows as `file`."""
        if (ratio := self.split_ratio(statement)) != 1:
            self._split(ratio)
        for new, old in self.former_names(statement).items():
            self.series[new] = self.series.pop(old)
        for measure, facts in statement.facts.items():
            series = self.series.setdefault(measure, Series())
            sound = {p: f for p, f in facts.items() if (measure, p) not in statement.disputed}
            if not all(series.compare(sound)):
                series.restated_in.append(self.filings)
            series.as_printed += [fact._replace(file=file) for fact in facts.values()]
            for period, fact in sound.items():
                if not _only_rounds(fact, series.facts.get(period)):
                    series.facts[period] = fact
                series.filing_of[period] = self.filings
        self.filings += 1

    def split_ratio(self, statement: Statement) -> Fraction:
        """New shares for each old one, from how a filing restates earlier share counts."""
        ratios = [
            fact.value / old.value
            for measure, facts in statement.facts.items()
            if measure.unit == "shares" and measure in self.series
            if _SHARE_COUNT.search(measure.concept) and "Preferred" not in str(measure)
            for period, fact in facts.items()
            if (old := self.series[measure].facts.get(period)) and old.value > 0 and fact.value > 0
        ]
        ratio = Fraction(median(ratios)) if ratios else Fraction(1)
        return ratio.limit_denominator(20) if ratio >= 1 else 1 / (1 / ratio).limit_denominator(20)

    def former_names(self, statement: Statement) -> dict[Measure, Measure]:
        """For each new measure, the one dropped measure whose past values it repeats."""
        dropped: dict[tuple[Period, Decimal], list[Measure]] = defaultdict(list)
        for measure, series in self.series.items():
            if measure not in statement.facts:
                for period, fact in series.facts.items():
                    if len(digits(fact.value)) >= _TELLING_DIGITS:
                        dropped[period, fact.value].append(measure)
        claims: dict[Measure, list[Measure]] = defaultdict(list)
        for new, facts in statement.facts.items():
            if new not in self.series:
                alike = {old for p, fact in facts.items() for old in dropped[p, fact.value]}
                same = [old for old in alike if self._continues(old, new, facts)]
                if len(same) == 1:
                    claims[same[0]].append(new)
        return {news[0]: old for old, news in claims.items() if len(news) == 1}

    def _continues(self, old: Measure, new: Measure, facts: dict[Period, Fact]) -> bool:
        related = old.concept == new.concept or old.dimensions == new.dimensions
        return related and old.unit == new.unit and all(self.series[old].compare(facts))

    def _split(self, ratio: Fraction) -> None:
        for measure, series in self.series.items():
            if measure.unit.endswith("shares") and "Preferred" not in str(measure):
                factor = ratio if measure.unit == "shares" else 1 / ratio
                for period, fact in series.facts.items():
                    value = fact.value * factor.numerator / factor.denominator
                    series.facts[period] = fact._replace(value=value)


def slipped_scale(fact: Fact, usual: Fact) -> bool:
    """Whether two facts print like digits, and their tags make one a thousand times the other."""
    if abs(fact.scale - usual.scale) < 3:
        return False
    own, other = (abs(each.value.scaleb(-each.scale)) for each in (fact, usual))
    return other / 3 < own < other * 3


def _additive(fact: Fact) -> bool:
    return is_currency(fact.measure.unit) and not _NOT_ADDITIVE.search(fact.measure.concept)


def _only_rounds(new: Fact, old: Fact | None) -> bool:
    """A sentence's `$1.2 million` does not replace a table's 1,234 thousand."""
    if old is None or new.label or not old.label:
        return False
    return exponent(new.value) > exponent(old.value) and agree(new.value, old.value)

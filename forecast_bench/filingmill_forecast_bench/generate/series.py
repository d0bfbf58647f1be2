"""Following a row through a company's reports, by its name and by the values that they repeat.

A report repeats the year before, and its year to date less its quarter is the last report's year to
date. Those values tie a row to its past through a new label, a new scale or a turned sign.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from filingmill_forecast_bench.generate.rows import QUARTER, Entry, Row, Words, words
from filingmill_forecast_bench.printed import agree, digits

type Period = tuple[int, int]
"""The quarters from the hidden one to its end, which is -4 a year before, and its months."""

_QUARTER_DAYS = 365.25 / 4
_SLACK_DAYS = 20
_YEAR = 12
# Companies often move small sums between rows. A change this small leaves the quantity the same.
_REVISION = Decimal("0.02")
_TELLING_DIGITS = 3
_LIKE_TITLES = 0.6
_WILDEST_QUARTER = 2
_GAIN = r"(?:income|gains?|profit|earnings|benefit|provided)"
_ONLY_LOSS = re.compile(rf"(?i)^(?!.*\b{_GAIN}).*\b(?:loss|losses|deficit|used)\b")
_GAIN_IN_BRACKETS = re.compile(rf"(?i)\({_GAIN}\b")


class Line:
    """A row in the `order`th report, with its values by period.

    `implied` has each year to date less its last quarter.
    """

    def __init__(self, row: Row, order: int, file: str, end: date) -> None:
        self.row, self.order, self.file = row, order, file
        self.name = (row.unit, row.is_balance, words(row.label), words(row.column))
        self.entries: dict[Period, Entry] = {}
        for entry in row.entries:
            days = (entry.end - end).days
            quarter = round(days / _QUARTER_DAYS)
            if abs(days - quarter * _QUARTER_DAYS) <= _SLACK_DAYS:
                self.entries.setdefault((quarter, entry.months), entry)
        self.values = {period: entry.value for period, entry in self.entries.items()}
        self.implied = {
            (quarter - 1, months - QUARTER): value - self.values[quarter, QUARTER]
            for (quarter, months), value in self.values.items()
            if months > QUARTER and (quarter, QUARTER) in self.values and is_amount(row.unit)
        }
        self.is_alone = False
        """Whether its label names nothing else in its report."""
        self.months = 0 if row.is_balance else QUARTER

    @property
    def counts_losses_up(self) -> bool:
        """As `Net loss 315` and `Other (income) expense` do."""
        label, newest = self.row.label, self.values[max(self.values)]
        return bool(_GAIN_IN_BRACKETS.search(label) or (newest > 0 and _ONLY_LOSS.search(label)))


class Report:
    """A report's rows, to be looked up by name and by value. `end` is the hidden quarter's."""

    def __init__(self, rows: Iterable[Row], order: int, file: str, end: date) -> None:
        self.order = order
        self.lines = [line for row in rows if (line := Line(row, order, file, end)).values]
        self.by_name: dict[object, list[Line]] = defaultdict(list)
        self.by_value: dict[tuple[Period, Decimal], list[Line]] = defaultdict(list)
        for line in self.lines:
            self.by_name[line.name].append(line)
            for period, value in (line.implied | line.values).items():
                if _is_telling(value):
                    self.by_value[period, abs(value)].append(line)
        for namesakes in self.by_name.values():
            if words(namesakes[0].row.label) and not any(
                _differ(namesakes[0], x) for x in namesakes
            ):
                for line in namesakes:
                    line.is_alone = True
        latest = Counter(max(line.values)[0] for line in self.lines)
        self.quarter = max(latest, key=latest.__getitem__, default=0)
        """The quarter that it reports on."""


class Match(NamedTuple):
    """How a line fits a series. `sign` is -1 if it prints the opposite, and 0 if nothing shows."""

    line: Line
    rank: tuple[bool, bool, bool, bool, float]
    sign: int
    is_named: bool
    is_restated: bool


@dataclass(frozen=True, slots=True)
class _Member:
    line: Line
    sign: int

    def values(self) -> dict[Period, Decimal]:
        return {period: self.sign * value for period, value in self.line.values.items()}


class Series:
    """The row `anchor` in each of `reports` that has it. Signs are those of the anchor."""

    def __init__(self, anchor: Line, reports: Sequence[Report]) -> None:
        self.anchor = anchor
        self._members: list[_Member] = []
        self._names: dict[tuple[object, str, str], Line] = {}
        self._known: dict[Period, Decimal] = {}
        self._implied: dict[Period, Decimal] = {}
        self._add(anchor, 1)
        others = [report for report in reports if report.order != anchor.order]
        others.sort(key=lambda report: (report.order < anchor.order, -report.order))
        # An older report may supply the value that ties in a newer one.
        for report in [report for report in others if not self._take(report)]:
            self._take(report)
        self._members.sort(key=lambda member: member.line.order)
        present = self._on_present_basis()
        self._members, self._known, self._implied = [], {}, {}
        for member in present:
            self._add(member.line, member.sign)

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(line.row.label for line in self._names.values()))

    def matches(self, report: Report) -> list[Match]:
        """The lines of `report` that may continue the series, the likeliest first."""
        lines = [line for name, _, _ in self._names for line in report.by_name.get(name, ())]
        for period, value in (self._implied | self._known).items():
            lines += report.by_value.get((period, abs(value)), ())
        found = filter(None, map(self._match, dict.fromkeys(lines)))
        return sorted(found, key=lambda match: match.rank, reverse=True)

    def history(self) -> dict[date, Decimal]:
        """The quarters before the hidden one, as last printed, back to the last restatement."""
        points: dict[int, tuple[date, Decimal]] = {}
        if self._adds_up():
            points |= _fourth_quarters(self._members)
        for member in self._members:
            for (quarter, months), entry in member.line.entries.items():
                if months == self.anchor.months:
                    points[quarter] = entry.end, member.sign * entry.value
        return dict(points[quarter] for quarter in sorted(points) if quarter < 0)

    def _add(self, line: Line, sign: int) -> None:
        member = _Member(line, sign)
        self._members.append(member)
        self._names.setdefault((line.name, line.row.parent, line.row.title), line)
        is_newer = all(line.order >= each.line.order for each in self._members)
        self._known = self._known | member.values() if is_newer else member.values() | self._known
        self._implied |= {period: sign * value for period, value in line.implied.items()}

    def _take(self, report: Report) -> bool:
        matches = self.matches(report)
        if not matches:
            return False
        best = matches[0]
        rivals = [each.line for each in matches[1:] if each.rank == best.rank]
        if best.line.row.disputed or any(_differ(best.line, rival) for rival in rivals):
            return False
        if not best.sign and best.line.counts_losses_up != self.anchor.counts_losses_up:
            return False
        self._add(best.line, best.sign or 1)
        return True

    def _match(self, line: Line) -> Match | None:
        if line.name[:2] != self.anchor.name[:2]:
            return None
        shared = [(v, self._known[p]) for p, v in line.values.items() if p in self._known]
        # A difference of two sums is only evidence for: an average does not add up.
        pairs = shared + [(v, self._known[p]) for p, v in line.implied.items() if p in self._known]
        pairs += [(v, self._implied[p]) for p, v in line.values.items() if p in self._implied]
        near = [(own, known) for own, known in pairs if own and known and _is_near(own, known)]
        signs = {1 if own * known > 0 else -1 for own, known in near}
        restated = len(signs) > 1 or not all(_is_near(*pair) for pair in shared)
        telling = {own for own, known in near if _is_telling(own) and agree(abs(own), abs(known))}
        namesakes = [each for each in self._names.values() if each.name == line.name]
        likeness = max((_likeness(line.row, each.row) for each in namesakes), default=0.0)
        is_named = likeness > _LIKE_TITLES or (
            line.is_alone and self.anchor.is_alone and line.name == self.anchor.name
        )
        needed = 1 if namesakes or _is_akin(line.row, self.anchor.row) else 2
        is_tied = not restated and (len(telling) >= needed or (is_named and bool(near)))
        concepts = {each.row.concept for each in namesakes}
        is_retagged = bool(line.row.concept) and concepts.isdisjoint({None, line.row.concept})
        if not is_tied and (not is_named or (is_retagged and not shared)):
            return None
        rank = (is_named and is_tied, is_named, bool(namesakes), line.name == self.anchor.name)
        sign = signs.pop() if len(signs) == 1 else 0
        return Match(line, (*rank, likeness), sign, is_named, restated)

    def _on_present_basis(self) -> list[_Member]:
        """After a split or new segments, each report restates the last year's until a year is up.

        So the present basis begins with the first of the last run of reports that restate.
        """
        printed: dict[Period, Decimal] = {}
        start, in_run = 0, False
        for at, member in enumerate(self._members):
            values = member.values()
            shared = [(value, printed[p]) for p, value in values.items() if p in printed]
            if not all(_is_near(new, old) and new * old >= 0 for new, old in shared):
                since = max(values)[0] - max(self._members[start].line.values)[0]
                start, in_run = start if in_run and since < 4 else at, True
            elif shared:
                in_run = False
            printed |= values
        return self._members[start:]

    def _adds_up(self) -> bool:
        shared = self._implied.keys() & self._known.keys()
        return any(self._known[p] and _is_near(self._implied[p], self._known[p]) for p in shared)


def is_money(unit: str) -> bool:
    return len(unit) == 3 and unit.isupper()


def is_amount(unit: str) -> bool:
    """Money, or what a table with no currency sign counts."""
    return not unit or is_money(unit)


def _fourth_quarters(members: list[_Member]) -> dict[int, tuple[date, Decimal]]:
    """Each year less its first nine months, unless the annual report revised anything."""
    printed: dict[Period, Decimal] = {}
    quarters = {}
    for member in members:
        values = member.values()
        years = {q: v for (q, months), v in values.items() if months == _YEAR}
        if years and all(agree(v, printed[p]) for p, v in values.items() if p in printed):
            for quarter, year in years.items():
                nine = printed.get((quarter - 1, _YEAR - QUARTER))
                parts = (abs(v) for (_, months), v in printed.items() if months < _YEAR)
                if nine is not None and abs(year - nine) <= _WILDEST_QUARTER * max(parts):
                    quarters[quarter] = member.line.entries[quarter, _YEAR].end, year - nine
        printed |= values
    return quarters


def _is_near(one: Decimal, other: Decimal) -> bool:
    """Whether two values are the same but for sign, rounding or a small revision."""
    one, other = abs(one), abs(other)
    return abs(one - other) <= _REVISION * other or agree(one, other)


def _is_telling(value: Decimal) -> bool:
    return len(digits(value)) >= _TELLING_DIGITS


def _differ(one: Line, other: Line) -> bool:
    shared = one.values.keys() & other.values.keys()
    return not all(agree(abs(one.values[p]), abs(other.values[p])) for p in shared)


def _is_akin(one: Row, other: Row) -> bool:
    if one.concept and other.concept:
        return one.concept == other.concept
    return not words(one.label).isdisjoint(words(other.label))


def _likeness(one: Row, other: Row) -> float:
    """From 0 to 1, how alike the places of two rows with one label are."""
    parents = words(one.parent), words(other.parent)
    titles = _overlap(words(one.title), words(other.title))
    return titles * (_overlap(*parents) if all(parents) or not any(parents) else 0.8)


def _overlap(one: Words, other: Words) -> float:
    if one == other:
        return 1.0
    share = len(one & other) / len(one | other)
    return max(share, 0.8) if share >= 0.5 and (one < other or other < one) else share

"""Choosing an instance's five targets. The order of choice never looks at a truth."""

import random
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from statistics import median

from filingmill_forecast_bench.baselines import past_misses
from filingmill_forecast_bench.generate.candidates import Candidate, Reason, Rejection
from filingmill_forecast_bench.generate.leaks import VisibleText
from filingmill_forecast_bench.generate.rows import Row, words
from filingmill_forecast_bench.generate.series import is_amount, is_money
from filingmill_forecast_bench.printed import reveals
from filingmill_forecast_bench.sets import Point

TARGETS = 5
MOST_HEADLINES = 2
_EASY, _ERRATIC = 0.05, 0.5
_MINOR_SHARE = Decimal("0.02")
_TWIN_GAP = Decimal("0.04")
_HEADLINE = re.compile(
    r"(?:(?:total|net|operating|consolidated) )*(?:revenues?|sales|gross (?:profit|margin)"
    r"|costs? of (?:\w+ )?(?:revenues?|sales|sold)|(?:costs and )?(?:operating )?expenses"
    r"|(?:(?:income|loss|earnings|profit) ?)+(?:(?:from|before|attributable|available) .*)?"
    r"|(?:provision|benefit) .*income taxes|income tax(?:es| expense| provision| benefit)+"
    r"|cash(?: and .*)?|(?:current )?(?:assets|liabilities)(?: and .*)?|\w+holders equity|equity)"
    r"(?: net)?"
)
_STATEMENT = re.compile(r"(?i)\bstatements?\b|balance sheets?")
_SMALL_PRINT = re.compile(
    r"(?i)reconcil|eliminat|unallocated|corporate.level|derivative|hedg|fair value"
    r"|unrealized|comprehensive|goodwill|intangible|dilutive|holders.? equity|cash flow|par value"
    r"|deferred (?:income )?tax|translation|amortiz|assumption|exercise|adjustment|accrued|prepaid"
    r"|level \d|value.at.risk|maturit|lease|allowance|accumulated|weighted.average|paid.in"
    r"|\bvar\b|other (?:income|assets|liabilities)"
)
_OPERATING = re.compile(
    r"(?i)backlog|bookings|orders|shipped|shipments|\bsold\b|subscribers|stores|margin|segment"
    r"|(?:unearned|deferred) revenue|(?:percent|%) of (?:net |total )?(?:revenue|sales)|production"
)


def select(
    verdicts: Iterable[Candidate | Rejection],
    rows: Sequence[Row],
    visible: VisibleText,
    seed: str,
) -> tuple[list[Candidate], list[Rejection]]:
    """The chosen and the rejected. `rows` are those of the last visible 10-Q, in its order."""
    verdicts = list(verdicts)
    rejected = [each for each in verdicts if isinstance(each, Rejection)]
    waiting = [each for each in verdicts if isinstance(each, Candidate)]
    totals, chance = _Totals(rows), random.Random(seed)
    dullness = {id(each): _dullness(each, totals) + chance.random() for each in waiting}
    chosen: list[Candidate] = []

    def rank(candidate: Candidate) -> tuple[bool, float]:
        alike = sum(
            1.5 * (each.kind == candidate.kind) + (each.row.title == candidate.row.title)
            for each in chosen
        )
        return candidate.origin != "model", dullness[id(candidate)] + alike

    while waiting and len(chosen) < TARGETS:
        best = min(waiting, key=rank)
        # Statements, notes and the discussion often print one quantity three times.
        waiting = [each for each in waiting if not _are_twins(each, best)]
        if reveals(best.question, best.truth, best.is_percentage):
            rejected.append(best.rejection(Reason.REVEALED, best.question))
        elif place := visible.statement(best):
            rejected.append(best.rejection(Reason.STATED, place))
        else:
            chosen.append(best)
        if sum(totals.is_headline(each.row) for each in chosen) >= MOST_HEADLINES:
            waiting = [each for each in waiting if not totals.is_headline(each.row)]
    return chosen, rejected


class _Totals:
    """The totals that every company reports. A segment's "Revenue" comes after the company's."""

    def __init__(self, rows: Sequence[Row]) -> None:
        first: dict[object, Row] = {}
        for row in rows:
            label = " ".join(re.findall(r"[a-z]+", row.label.lower()))
            if is_amount(row.unit) and not row.column and _HEADLINE.fullmatch(label):
                first.setdefault((words(row.label), "net" in label, row.is_balance), row)
                if _STATEMENT.search(row.title):
                    first[id(row)] = row
        self._values = {value for row in first.values() for value in _latest(row)}
        self.size = max((v for _, months, v in self._values if months == 3), default=Decimal(0))

    def is_headline(self, row: Row) -> bool:
        """Under whatever name: the "Total" of a table of segments is the company's revenue."""
        if row.unit == "per share":
            return "dividend" not in row.label.lower()
        return not self._values.isdisjoint(_latest(row))


def _latest(row: Row) -> set[tuple[object, int, Decimal]]:
    last = max(entry.end for entry in row.entries)
    return {(e.end, e.months, abs(e.value)) for e in row.entries if e.end == last and e.value}


def _dullness(candidate: Candidate, totals: _Totals) -> float:
    """Lowest for what is particular to the company, matters to it, and defeats the baselines."""
    row = candidate.row
    name = f"{row.title} {row.parent} {row.label} {row.column}"
    history = [Point(end, float(value)) for end, value in candidate.history.items()]
    size = candidate.history[max(candidate.history)]
    miss = median(past_misses(history, candidate.is_percentage)) / (abs(float(size)) or 1e-9)
    is_headline = totals.is_headline(row)
    is_count = candidate.kind == "volume" and not row.unit
    is_own = is_count or candidate.kind in ("revenue", "profit") or _OPERATING.search(name)
    return (
        5 * bool(_SMALL_PRINT.search(name) or "other" in words(f"{row.parent} {row.label}"))
        + 3 * (miss < _EASY)
        + 3 * (miss > _ERRATIC)
        + 3 * (is_money(row.unit) and abs(size) < _MINOR_SHARE * totals.size)
        + 2 * (len(size.as_tuple().digits) < 2)
        + (len(size.as_tuple().digits) < 3)
        + (not words(row.label))
        + (is_headline or bool(_STATEMENT.search(row.title)))
        + 2 * (is_headline or not is_own)
    )


def _are_twins(one: Candidate, other: Candidate) -> bool:
    """Whether one answer would do for both, as for basic and diluted earnings per share."""
    if one.found is other.found:
        return True
    shared = sorted(one.history.keys() & other.history.keys())[-2:]
    pairs = [(abs(one.history[day]), abs(other.history[day])) for day in shared]
    mine, theirs = (words(f"{r.parent} {r.label} {r.column}") for r in (one.row, other.row))
    gap = _TWIN_GAP if mine & theirs and one.origin == other.origin == "table" else 0
    return bool(pairs) and all(abs(a - b) <= gap * a for a, b in pairs)

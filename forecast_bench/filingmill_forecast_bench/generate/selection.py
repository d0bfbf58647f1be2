"""Choosing an instance's varied targets from its candidates, testing each against the texts."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import pairwise
from statistics import median

from filingmill_forecast_bench.figures import reveals
from filingmill_forecast_bench.generate import measures
from filingmill_forecast_bench.generate.candidates import Candidate, Reason, Rejection
from filingmill_forecast_bench.generate.concepts import EVERYDAY_NAMES
from filingmill_forecast_bench.generate.evidence import FilingText
from filingmill_forecast_bench.generate.leaks import VisibleText

TARGETS = 5
MOST_PROPOSED = 2
_MINOR_SHARE = Decimal("0.05")
_SLOW_CHANGE = Decimal("0.03")
_HEADLINE_PER_SHARE = re.compile(r"EarningsPerShare|IncomeLoss|Dividends|NetAssetValue")


@dataclass(slots=True)
class Selection:
    chosen: list[Candidate] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)


def select(
    verdicts: Iterable[Candidate | Rejection], visible: VisibleText, hidden: FilingText, seed: str
) -> Selection:
    """A model's proposals first, then one of each kind in turn. Ranks ignore the truths."""
    selection = Selection()
    waiting: list[Candidate] = []
    for verdict in verdicts:
        if isinstance(verdict, Rejection):
            selection.rejected.append(verdict)
        else:
            waiting.append(replace(verdict, weak=verdict.weak or _is_slow(verdict)))
    random.Random(seed).shuffle(waiting)
    waiting = _without_twins(waiting)
    dullness = _dullness(waiting)
    while len(selection.chosen) < TARGETS:
        if len(selection.chosen) >= MOST_PROPOSED:
            waiting = [each for each in waiting if each.origin == "xbrl"]
        if not waiting:
            break
        taken = Counter(each.kind for each in selection.chosen)
        best = min(waiting, key=lambda each: _rank(each, taken, dullness[each.measure]))
        waiting.remove(best)
        verdict = _examine(best, visible, hidden)
        if isinstance(verdict, Rejection):
            selection.rejected.append(verdict)
        else:
            selection.chosen.append(verdict)
            waiting = [each for each in waiting if abs(each.truth) != abs(verdict.truth)]
    return selection


def _rank(candidate: Candidate, taken: Counter[str], dullness: int) -> tuple[int, ...]:
    order = measures.KINDS.index(candidate.kind)
    return candidate.origin == "xbrl", candidate.weak, taken[candidate.kind], order, dullness


def _without_twins(candidates: list[Candidate]) -> list[Candidate]:
    """One figure is often tagged twice, as a total and as a lone segment's. The plainer is kept."""
    plainest: dict[Decimal, Candidate] = {}
    for each in sorted(candidates, key=lambda each: (each.weak, each.measure.count("="))):
        if each.origin == "xbrl":
            plainest.setdefault(abs(each.truth), each)
    return [c for c in candidates if c.origin != "xbrl" or c is plainest[abs(c.truth)]]


def _dullness(candidates: list[Candidate]) -> dict[str, int]:
    """By measure, a point each for being minor in its kind, little known, and of thin history."""
    largest: dict[str, Decimal] = {}
    for each in candidates:
        largest[each.kind] = max(largest.get(each.kind, Decimal(0)), _size(each))
    return {
        each.measure: _is_minor(each, largest[each.kind]) + _is_obscure(each) + each.thin
        for each in candidates
    }


def _size(candidate: Candidate) -> Decimal:
    return abs(candidate.history[max(candidate.history)])


def _is_minor(candidate: Candidate, largest: Decimal) -> bool:
    if candidate.kind == measures.PER_SHARE:
        return not _HEADLINE_PER_SHARE.search(candidate.measure)
    if candidate.kind == measures.VOLUME:
        return candidate.unit == "shares"
    return measures.is_currency(candidate.unit) and _size(candidate) < _MINOR_SHARE * largest


def _is_obscure(candidate: Candidate) -> bool:
    """An issuer's own count, of stores or of tons shipped, is never so."""
    own_count = candidate.kind == measures.VOLUME and candidate.unit != "shares"
    return not own_count and candidate.measure.partition(" ")[0] not in EVERYDAY_NAMES


def _is_slow(candidate: Candidate) -> bool:
    """Repeating the last value would score on it, so it tells no models apart."""
    steps = pairwise(candidate.history.values())
    return median(abs(new - old) for old, new in steps) < _SLOW_CHANGE * _size(candidate)


def _examine(
    candidate: Candidate, visible: VisibleText, hidden: FilingText
) -> Candidate | Rejection:
    if reveals(candidate.question, candidate.truth, candidate.is_percentage):
        return candidate.rejection(Reason.REVEALED, candidate.question)
    if place := visible.statement(candidate):
        return candidate.rejection(Reason.STATED, place)
    if evidence := hidden.evidence(candidate):
        return replace(candidate, evidence=evidence)
    return candidate.rejection(Reason.NOT_FOUND, "no row or sentence prints it for this period")

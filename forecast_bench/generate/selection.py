"""Choosing an instance's varied targets from its candidates, testing each against the texts."""

import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal

from forecast_bench.generate import measures
from forecast_bench.generate.candidates import Candidate, Reason, Rejection
from forecast_bench.generate.evidence import HiddenText
from forecast_bench.generate.leaks import VisibleText, reveals

TARGETS = 5
MOST_PROPOSED = 2
_MINOR_SHARE = Decimal("0.05")
_HEADLINE_PER_SHARE = re.compile(r"EarningsPerShare|IncomeLoss|Dividends|NetAssetValue")


@dataclass(slots=True)
class Selection:
    chosen: list[Candidate] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)


def select(
    verdicts: Iterable[Candidate | Rejection], visible: VisibleText, hidden: HiddenText, seed: str
) -> Selection:
    """A model's proposals first, then one of each kind in turn. Ranks ignore the truths."""
    selection = Selection()
    waiting: list[Candidate] = []
    for verdict in verdicts:
        if isinstance(verdict, Rejection):
            selection.rejected.append(verdict)
        else:
            waiting.append(verdict)
    random.Random(seed).shuffle(waiting)
    minor = _minor(waiting)
    while len(selection.chosen) < TARGETS:
        waiting = [each for each in waiting if _adds_variety(each, selection.chosen)]
        if not waiting:
            break
        taken = Counter(each.kind for each in selection.chosen)
        best = min(waiting, key=lambda each: _rank(each, taken, each.measure in minor))
        waiting.remove(best)
        verdict = _examine(best, visible, hidden)
        if isinstance(verdict, Rejection):
            selection.rejected.append(verdict)
        else:
            selection.chosen.append(verdict)
    return selection


def _rank(candidate: Candidate, taken: Counter[str], minor: bool) -> tuple[int, ...]:
    order = measures.KINDS.index(candidate.kind)
    return candidate.origin == "xbrl", candidate.weak, taken[candidate.kind], order, minor


def _minor(candidates: list[Candidate]) -> set[str]:
    """The measures that a reader would pass over for another of their kind."""
    size = {each.measure: abs(each.history[max(each.history)]) for each in candidates}
    largest: dict[str, Decimal] = {}
    for each in candidates:
        largest[each.kind] = max(largest.get(each.kind, Decimal(0)), size[each.measure])

    def is_minor(each: Candidate) -> bool:
        if each.kind == measures.PER_SHARE:
            return not _HEADLINE_PER_SHARE.search(each.concept)
        if each.kind == measures.VOLUME:
            return each.unit == "shares"
        small = size[each.measure] < _MINOR_SHARE * largest[each.kind]
        return small and measures.is_currency(each.unit)

    return {each.measure for each in candidates if is_minor(each)}


def _adds_variety(candidate: Candidate, chosen: list[Candidate]) -> bool:
    """One figure is often tagged twice, as basic and diluted losses per share are."""
    if candidate.origin != "xbrl" and len(chosen) >= MOST_PROPOSED:
        return False
    return all(abs(candidate.truth) != abs(each.truth) for each in chosen)


def _examine(
    candidate: Candidate, visible: VisibleText, hidden: HiddenText
) -> Candidate | Rejection:
    truth, percentage = candidate.truth, candidate.is_percentage
    if reveals(candidate.question, truth, percentage):
        return candidate.rejection(Reason.REVEALED, candidate.question)
    if place := visible.statement(truth, percentage, candidate.names):
        return candidate.rejection(Reason.STATED, place)
    if evidence := hidden.evidence(candidate):
        return replace(candidate, evidence=evidence)
    return candidate.rejection(Reason.NOT_FOUND, "no row or sentence prints it for this period")

"""Finding percentages, changes and per-share figures, down and across."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import permutations, product

from filingmill_builder.figures.arithmetic.evidence import Pattern, View
from filingmill_builder.figures.arithmetic.relations import (
    Amount,
    Amounts,
    Place,
    Ratio,
    holds,
    is_exact,
)

type Triple = tuple[Place, Place, Place]
"""A result, a top and a base."""

_SCALES = (1, 100, 1e3, 1e6, 1e-3)
# A growth rate compares with the next period, or with the same quarter of another year.
_PERIODS_APART = (-4, -1, 1, 4)


def ratio_patterns(view: View) -> Iterator[Pattern]:
    for line in view.lines:
        crossings = [c for c in view.crossings if _may_be_ratio(view.at(line, c))]
        if crossings:
            for triples, change, cost in _guesses(view, line, crossings):
                yield from _patterns(triples, change, cost, view.figures)


def possible_ratios(results: set[Place], figures: Amounts) -> Iterator[Ratio]:
    """For each of `results`, the likeliest ratio in its row or column that gives it, if any does.

    This asks for no proof against coincidence. It is for those who must not break a true one.
    """
    found: dict[Place, list[tuple[tuple[object, ...], float, Ratio]]] = {}
    for across in (False, True):
        view = View(figures, across)
        for line in {place[across] for place in results}:
            crossings = [c for c in view.crossings if view.place(line, c) in results]
            for number, (triples, change, cost) in enumerate(_guesses(view, line, crossings)):
                for triple in triples:
                    ratio = ratio_of(triple, change, figures)
                    if ratio and is_exact(ratio, figures):
                        found.setdefault(ratio.result, []).append(
                            ((across, line, number), cost, ratio)
                        )
    support = Counter(guess for options in found.values() for guess, _, _ in options)
    for _, options in sorted(found.items()):
        yield max(options, key=lambda option: (support[option[0]], -option[1]))[2]


def ratio_of(triple: Triple, change: bool, figures: Amounts) -> Ratio | None:
    """The relation between these figures, at whichever usual scale and sign makes it hold."""
    if not _applies(triple, figures):
        return None
    result, top, base = figures[triple[0]], figures[triple[1]], figures[triple[2]]
    quotient = top.value / base.value - change
    if not quotient:
        return None
    wanted = result.value / quotient
    for scale in (100,) if change or result.percent else _SCALES:
        if 0.5 * scale <= abs(wanted) <= 2 * scale:
            ratio = Ratio(*triple, math.copysign(scale, wanted), change)
            return ratio if holds(ratio, figures) else None
    return None


def _applies(triple: Triple, figures: Amounts) -> bool:
    result, top, base = map(figures.get, triple)
    if result is None or top is None or base is None:
        return False
    return base.units != 0 and not (top.percent or base.percent) and len(set(triple)) == 3


def _may_be_ratio(figure: Amount) -> bool:
    whole = figure.percent and figure.value == 100
    return bool(figure.units and (figure.percent or figure.decimals)) and not whole


def _guesses(
    view: View, line: int, crossings: list[int]
) -> Iterator[tuple[list[Triple], bool, float]]:
    place = view.place
    others = [other for other in view.lines if other != line]
    index = view.lines.index

    def cost(*lines: int) -> float:
        """Operands stand near their result, or first, as revenue does."""
        return sum(math.log10(min(abs(index(n) - index(line)), 2 + index(n)) + 0.5) for n in lines)

    for top, base in permutations(others, 2):
        triples = [(place(line, c), place(top, c), place(base, c)) for c in crossings]
        yield triples, False, 0.8 + cost(top, base)
        yield triples, True, 0.8 + cost(top, base)
    for top, total in product(others, view.crossings):
        if view.at(top, total).units:
            shares = [(place(line, c), place(top, c), place(top, total)) for c in crossings]
            yield shares, False, 1.5 + cost(top)
    for top, apart in product(others, _PERIODS_APART):
        growth = [(place(line, c), place(top, c), place(top, c + apart)) for c in crossings]
        yield growth, True, 1.5 + cost(top)


def _patterns(
    triples: list[Triple], change: bool, cost: float, figures: Amounts
) -> Iterator[Pattern]:
    triples = [triple for triple in triples if _applies(triple, figures)]
    # Most guesses are wrong at every crossing, and three of them show that.
    probes = {0, len(triples) // 2, len(triples) - 1} if triples else ()
    if not any(ratio_of(triples[index], change, figures) for index in probes):
        return
    found = [ratio_of(triple, change, figures) for triple in triples]
    for scale in sorted({abs(ratio.scale) for ratio in found if ratio}):
        relations = [
            ratio if ratio and abs(ratio.scale) == scale else Ratio(*triple, scale, change)
            for triple, ratio in zip(triples, found, strict=True)
        ]
        yield Pattern(relations, cost if figures[triples[0][0]].percent else cost + 1)

"""Finding totals, subtotals and differences, down and across, and figures that are repeated."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from filingmill_ocr_bench.sheet import Place
from filingmill_ocr_bench.synthesis.evidence import Pattern, View, convincing
from filingmill_ocr_bench.synthesis.figures import Figures
from filingmill_ocr_bench.synthesis.relations import Relation, Sum, Whole

Terms = tuple[tuple[int, int], ...]
"""Lines, each with its sign."""

_MOST_FREE_SIGNS = 6
_MOST_WITH_A_GAP = 10


def find_sums(view: View) -> Iterator[Relation]:
    """Read the lines in order, as a person adds up: a subtotal takes the place of its terms."""
    unsummed: list[int] = []
    for index, line in enumerate(view.lines):
        probes = _probes(view, line)
        patterns = {
            terms: Pattern(_relations(view, line, terms), cost)
            for terms, cost in reversed(list(_guesses(view, index, unsummed)))
            if any(_nearly_adds_up(values, line, terms) for values in probes)
        }
        summed: dict[int, int] = {}
        for pattern, relations in convincing(patterns.values(), view.figures):
            yield from relations
            terms = next(terms for terms in patterns if patterns[terms] is pattern)
            if not summed and terms[-1][0] in unsummed[-2:]:
                summed = dict(terms)
        unsummed = [*(other for other in unsummed if other not in summed), line]


def find_wholes(view: View) -> Iterator[Relation]:
    """Unbroken runs of percentages that share out a whole."""
    runs: defaultdict[tuple[int, int], list[Relation]] = defaultdict(list)
    for crossing in view.crossings:
        shares: list[int] = []
        for line in [*view.lines, -1]:
            figure = view.figures.get(view.place(line, crossing))
            is_share = figure and (not figure.units or (figure.percent and 0 < figure.value < 100))
            if shares and not (is_share and line == shares[-1] + 1):
                shown = [view.place(n, crossing) for n in shares if view.at(n, crossing).units]
                if len(shown) > 1 and view.at(line, crossing).value != 100:
                    runs[shares[0], shares[-1]].append(Whole(tuple(shown)))
                shares = []
            if is_share:
                shares.append(line)
    for _, wholes in convincing((Pattern(run, 0.3) for run in runs.values()), view.figures):
        yield from wholes


def find_repeats(figures: Figures) -> Iterator[Relation]:
    """A long figure that is shown twice, as a closing balance is, must stay one figure."""
    first: dict[tuple[int, int], Place] = {}
    for place, figure in figures.items():
        if len(figure.significant) >= (4 if figure.decimals else 3) and not figure.percent:
            other = first.setdefault((abs(figure.units), figure.decimals), place)
            if other != place:
                yield Sum(place, ((other, figure.units // figures[other].units),))


def _guesses(view: View, index: int, unsummed: list[int]) -> Iterator[tuple[Terms, float]]:
    """What the line at `index` may be the total of, each with its cost, the likeliest first."""
    earlier, later = view.lines[:index], view.lines[index + 1 :]
    for count in range(1, len(unsummed) + 1):
        yield _plus(unsummed[-count:]), 0.3 if count > 1 else 1.0
    for count in range(2, len(unsummed) + 1):
        first, *rest = unsummed[-count:]
        yield ((first, 1), *((line, -1) for line in rest)), 0.7
    for count in range(2, len(later) + 1):
        yield _plus(later[:count]), 1.5
    for count in range(2, len(earlier) + 1):
        yield _plus(earlier[-count:]), 1.5
    for count in range(2, min(len(unsummed), _MOST_FREE_SIGNS) + 1):
        for signs in product((1, -1), repeat=count):
            yield tuple(zip(unsummed[-count:], signs, strict=True)), 1 + 0.3 * count
    for count in range(3, min(len(unsummed), _MOST_WITH_A_GAP) + 1):
        for gap in unsummed[1 - count :]:
            yield _plus([line for line in unsummed[-count:] if line != gap]), 2.2
    for stride in (2, 3, 4):
        spaced = earlier[-stride::-stride][::-1]
        for count in range(2, len(spaced) + 1):
            yield _plus(spaced[-count:]), 2.0
    cost = 1.5 + 2 * math.log10(index + 1)
    for number, second in enumerate(earlier):
        for first, signs in product(earlier[:number], ((1, 1), (1, -1), (-1, 1))):
            yield ((first, signs[0]), (second, signs[1])), cost


def _plus(lines: list[int]) -> Terms:
    return tuple((line, 1) for line in lines)


def _probes(view: View, line: int) -> list[dict[int, float]]:
    """At each crossing with a figure in `line`, the figures like it, counted in its last digit."""
    results = [(view.at(line, crossing), crossing) for crossing in view.crossings]
    return [
        {
            other: figure.value / result.step if figure.percent == result.percent else 0.0
            for other in view.lines
            for figure in [view.at(other, crossing)]
        }
        for result, crossing in results
        if result.units
    ]


def _nearly_adds_up(values: dict[int, float], line: int, terms: Terms) -> bool:
    total = -values[line]
    for other, sign in terms:
        total += sign * values[other]
    return 2 * abs(total) <= len(terms) + 2


def _relations(view: View, line: int, terms: Terms) -> list[Relation]:
    relations: list[Relation] = []
    for crossing in view.crossings:
        place = view.place(line, crossing)
        result = view.figures.get(place)
        if result is None:
            continue
        shown = tuple(
            (view.place(other, crossing), sign)
            for other, sign in terms
            if (figure := view.at(other, crossing)).units and figure.percent == result.percent
        )
        if shown:
            relations.append(Sum(place, shown))
    return relations

"""Finding totals, subtotals and differences, down and across, and figures that are repeated."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator
from itertools import product

from filingmill_builder.figures.arithmetic.evidence import Pattern, View, convincing
from filingmill_builder.figures.arithmetic.relations import Amounts, Place, Relation, Sum, Whole

type Terms = tuple[tuple[int, int], ...]
"""Lines, each with its sign."""

_MOST_FREE_SIGNS = 6
_MOST_WITH_A_GAP = 10
_MOST_LINES_SEARCHED = 100
_MOST_PROBES = 8


def find_sums(view: View, totals: Container[int] = ()) -> Iterator[tuple[Pattern, list[Relation]]]:
    """Each pattern of sums that is no coincidence, with those of its relations that hold.

    Lines are read in order, as a person adds up: a subtotal takes the place of its terms. In a
    very long table, only the lines in `totals` are tried, and only as the sum of those before.
    """
    is_long = len(view.lines) > _MOST_LINES_SEARCHED
    unsummed: list[int] = []
    for index, line in enumerate(view.lines):
        guesses: list[tuple[Terms, float]] = []
        if not is_long:
            guesses += _guesses(_Probes(view, line, view.lines), view.lines, index, unsummed)
        elif line in totals:
            runs = _Probes(view, line, unsummed).runs(unsummed[::-1])
            guesses += [(_plus(run[::-1]), 0.3) for run in runs][:_MOST_PROBES]
        patterns = {
            terms: Pattern(sums_at(view, line, terms), cost) for terms, cost in reversed(guesses)
        }
        summed: dict[int, int] = {}
        for pattern, relations in convincing(patterns.values(), view.figures):
            yield pattern, relations
            terms = next(terms for terms in patterns if patterns[terms] is pattern)
            if not summed and terms[-1][0] in unsummed[-2:]:
                summed = dict(terms)
        if summed:
            unsummed = [other for other in unsummed if other not in summed]
        elif is_long and line in totals:
            unsummed = []
        unsummed.append(line)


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


def find_repeats(figures: Amounts) -> Iterator[Relation]:
    """A long figure that is shown twice, as a closing balance is, must stay one figure."""
    first: dict[tuple[int, int], Place] = {}
    for place, figure in figures.items():
        if len(figure.significant) >= (4 if figure.decimals else 3) and not figure.percent:
            other = first.setdefault((abs(figure.units), figure.decimals), place)
            if other != place:
                yield Sum(place, ((other, figure.units // figures[other].units),))


class _Probes:
    """A quick test of what one line may be the total of, at some crossings where it has a figure.

    The figures of the `others` are counted in the last digit of that line's.
    """

    def __init__(self, view: View, line: int, others: list[int]) -> None:
        results = [(r, c) for c in view.crossings if (r := view.at(line, c)).units]
        self._probes = [
            (
                result.units,
                {
                    other: figure.value / result.step if figure.percent == result.percent else 0.0
                    for other in others
                    for figure in [view.at(other, crossing)]
                },
            )
            for result, crossing in results[:: 1 + len(results) // _MOST_PROBES]
        ]

    def fit(self, terms: Terms) -> bool:
        return any(
            _is_near(sum([sign * values[line] for line, sign in terms]) - total, len(terms))
            for total, values in self._probes
        )

    def runs(self, lines: list[int], sign: int = 1) -> list[list[int]]:
        """Each start of `lines` that fits: its last line, plus or less all the others."""
        counts = set()
        for total, values in self._probes:
            others = 0.0
            for count, line in enumerate(lines, 1):
                if _is_near(values[line] + sign * others - total, count):
                    counts.add(count)
                others += values[line]
        return [lines[:count] for count in sorted(counts)]

    def pairs(self, lines: list[int]) -> list[Terms]:
        """Any two of `lines` whose sum or difference fits."""
        found: set[Terms] = set()
        for total, values in self._probes:
            seen: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
            for second, second_sign in product(lines, (1, -1)):
                rest = round(total - second_sign * values[second])
                for near in range(rest - 2, rest + 3):
                    for first, sign in seen.get(near, ()):
                        if first != second and max(sign, second_sign) > 0:
                            found.add(((first, sign), (second, second_sign)))
                seen[round(second_sign * values[second])].append((second, second_sign))
        return sorted(found)


def _is_near(error: float, terms: int) -> bool:
    return 2 * abs(error) <= terms + 2


def _guesses(
    probes: _Probes, lines: list[int], index: int, unsummed: list[int]
) -> Iterator[tuple[Terms, float]]:
    """What the line at `index` may be the total of, each with its cost, the likeliest first."""
    earlier, later = lines[:index], lines[index + 1 :]
    for run in probes.runs(unsummed[::-1]):
        yield _plus(run[::-1]), 0.3 if len(run) > 1 else 1.0
    for *rest, first in probes.runs(unsummed[::-1], -1):
        if rest:
            yield ((first, 1), *((line, -1) for line in reversed(rest))), 0.7
    spaced = [(earlier[-stride::-stride], 2.0) for stride in (2, 3, 4)]
    for order, cost in [(later, 1.5), (earlier[::-1], 1.5), *spaced]:
        yield from ((_plus(sorted(run)), cost) for run in probes.runs(order) if len(run) > 1)
    for count in range(2, min(len(unsummed), _MOST_FREE_SIGNS) + 1):
        for signs in product((1, -1), repeat=count):
            if probes.fit(terms := tuple(zip(unsummed[-count:], signs, strict=True))):
                yield terms, 1 + 0.3 * count
    for count in range(3, min(len(unsummed), _MOST_WITH_A_GAP) + 1):
        for gap in unsummed[1 - count :]:
            if probes.fit(terms := _plus([line for line in unsummed[-count:] if line != gap])):
                yield terms, 2.2
    cost = 1.5 + 2 * math.log10(index + 1)
    yield from ((terms, cost) for terms in probes.pairs(earlier))


def _plus(lines: list[int]) -> Terms:
    return tuple((line, 1) for line in lines)


def sums_at(view: View, line: int, terms: Terms) -> list[Sum]:
    """`line` as the sum of `terms` at each crossing, whether or not that holds there."""
    relations = []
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

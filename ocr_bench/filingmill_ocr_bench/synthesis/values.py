"""New values for a table's figures, under which all of its arithmetic is still true."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

from filingmill_builder.figures.arithmetic.relations import (
    Amount,
    Amounts,
    Place,
    Ratio,
    Relation,
    Sum,
    Whole,
    holds,
    is_exact,
)

DISTINCTIVE_DIGITS = 4
"""A figure with so many significant digits may stand nowhere in the new table."""

_ATTEMPTS = 60
_MAX_FACTOR = 3
_ROUNDS = 4
_NUDGES = 8


class Warp:
    """A random rising curve from old values to new.

    Equal values stay equal and a high stays above its low, while ratios between values change.
    """

    def __init__(self, random: Random, taken: frozenset[str], strength: float = 1.0) -> None:
        self._taken = taken
        self._shift = random.choice((-1, 1)) * random.uniform(0.2, 0.5)
        # The waves' slopes add up to less than 1, so the curve never falls.
        self._waves = [
            (0.28 * strength / pace, pace * random.uniform(0.8, 1.15), random.uniform(0, math.tau))
            for pace in (1.5, 4, 11)
        ]

    def __call__(self, figure: Amount) -> Amount:
        size = abs(figure.value)
        if _is_fixed(figure):
            return figure
        if not figure.percent:
            size *= self._factor(size)
        elif 50 < size < 100:
            size = 100 - (100 - size) * self._factor(100 - size) ** 0.4
        else:
            size *= self._factor(size) ** 0.4
        grain = _grain(figure)
        units = max(1, round(size / figure.step / grain)) * grain
        while not self.is_fresh(figure, replace(figure, units=units)):
            units += grain
        return replace(figure, units=units if figure.units > 0 else -units)

    def is_fresh(self, old: Amount, new: Amount) -> bool:
        return new.significant not in self._taken and abs(new.units) != abs(old.units)

    def _factor(self, size: float) -> float:
        at = math.log(size)
        waves = sum(height * math.sin(pace * at + phase) for height, pace, phase in self._waves)
        return math.exp(self._shift + waves)


def renew(
    figures: Amounts, relations: Sequence[Relation], taken: frozenset[str], random: Random
) -> tuple[Amounts, Warp] | None:
    """New figures, or None if no attempt keeps everything.

    None is what it was, but for a nil, 1% or 100%, and none has the digits of one in `taken`.
    """
    system = _System(figures, relations)
    exact = [relation for relation in relations if is_exact(relation, figures)]
    for attempt in range(_ATTEMPTS):
        warp = Warp(random, taken, strength=1 - 0.8 * attempt / _ATTEMPTS)
        new = system.solve(warp, random)
        if (
            all(_is_like(old, new[place], warp) for place, old in figures.items())
            and all(holds(relation, new) for relation in relations)
            # Rounded percentages seldom all add up by luck, so that is asked only at first.
            and (attempt > _ATTEMPTS / 3 or all(is_exact(relation, new) for relation in exact))
        ):
            return {place: new[place] for place in figures}, warp
    return None


class _System:
    """Each figure is free, a ratio of others, or moved by the sums when those move.

    The largest figure of a sum follows the smaller ones, so a small difference keeps its sign.
    """

    def __init__(self, figures: Amounts, relations: Sequence[Relation]) -> None:
        self._old = dict(figures)
        self._ratios = {r.result: r for r in reversed(relations) if isinstance(r, Ratio)}
        self._follows: dict[Place, dict[Place, Fraction]] = {}
        for relation in relations:
            if isinstance(relation, Sum):
                self._add([*relation.terms, (relation.result, -1)])
            elif isinstance(relation, Whole):
                self._add([(place, 1) for place in relation.shares])
        for ratio in self._ratios.values():
            if ratio.change:
                self._add(self._unshown_difference(ratio))
        self._weights = {
            place: [(other, float(weight)) for other, weight in terms.items()]
            for place, terms in self._follows.items()
        }

    def solve(self, warp: Warp, random: Random) -> Amounts:
        """A short figure that follows others often comes out as it was, and then one is nudged."""
        old = self._old
        new = {place: warp(figure) for place, figure in old.items()}
        for _ in range(_NUDGES):
            self._work_out(new)
            stale = [
                place
                for place in (*self._weights, *self._ratios)
                if not _is_fixed(old[place]) and not warp.is_fresh(old[place], new[place])
            ]
            if not stale:
                break
            for place in stale:
                self._nudge(place, new, warp, random)
        self._work_out(new)
        return new

    def _work_out(self, new: Amounts) -> None:
        old = self._old
        for _ in range(_ROUNDS if self._ratios else 1):
            for place, terms in self._weights.items():
                moved = sum(
                    weight * (new[other].value - old[other].value) for other, weight in terms
                )
                new[place] = _at(old[place], old[place].value + moved)
            for place, ratio in self._ratios.items():
                new[place] = _at(old[place], ratio.value(new))

    def _nudge(self, place: Place, new: Amounts, warp: Warp, random: Random) -> None:
        """Move a free figure behind `place` far enough to change its last digit."""
        distance = new[place].step
        for _ in range(_ROUNDS):
            if ratio := self._ratios.get(place):
                place, distance = ratio.top, distance * abs(new[ratio.base].value / ratio.scale)
            elif terms := self._weights.get(place):
                place = random.choice(terms)[0]
        step = max(distance, new[place].step) * random.choice((-2, -1, 1, 2))
        moved = _at(new[place], new[place].value + step)
        if _is_like(self._old[place], moved, warp):
            new[place] = moved

    def _unshown_difference(self, ratio: Ratio) -> list[tuple[Place, int]]:
        """A change keeps its sign and size if the difference behind it is a figure too."""
        top, base = self._old[ratio.top], self._old[ratio.base]
        place = (-len(self._old), 0)
        finer = Amount(0, max(top.decimals, base.decimals))
        self._old[place] = _at(finer, top.value - base.value)
        return [(ratio.top, 1), (ratio.base, -1), (place, -1)]

    def _add(self, zero_sum: list[tuple[Place, int]]) -> None:
        """One step of Gauss-Jordan elimination, on the amounts by which figures move."""
        row: dict[Place, Fraction] = {}
        for place, sign in zero_sum:
            if not _is_fixed(self._old[place]):
                _accumulate(row, self._follows.get(place, {place: Fraction(1)}), Fraction(sign))
        movable = [place for place in row if place not in self._ratios]
        if not movable:
            return
        pivot = max(movable, key=lambda place: abs(self._old[place].value))
        weight = row.pop(pivot)
        solved = {place: -other / weight for place, other in row.items()}
        for terms in self._follows.values():
            if pivot in terms:
                _accumulate(terms, solved, terms.pop(pivot))
        self._follows[pivot] = solved


def _accumulate(row: dict[Place, Fraction], terms: dict[Place, Fraction], times: Fraction) -> None:
    for place, weight in terms.items():
        row[place] = row.get(place, 0) + times * weight
        if not row[place]:
            del row[place]


def _at(figure: Amount, value: float) -> Amount:
    units = round(value / figure.step) if math.isfinite(value) else 0
    return Amount(units, figure.decimals, figure.percent)


def _is_fixed(figure: Amount) -> bool:
    """A nil, or the whole of which others are shares: 100% or 100.0."""
    is_hundred = abs(figure.units) == 100 * 10**figure.decimals
    return not figure.units or (is_hundred and (figure.percent or figure.decimals > 0))


def _grain(figure: Amount) -> int:
    """A round number, such as 500,000, stays round."""
    length = len(str(abs(figure.units)))
    zeros = length - len(figure.significant)
    return int(10 ** min(zeros, length - 2)) if zeros >= 2 else 1


def _is_like(old: Amount, new: Amount, warp: Warp) -> bool:
    """Whether `new` has the sign and magnitude of `old`, and gives nothing of the source away."""
    if _is_fixed(old):
        return new == old
    if new == old and old.percent and abs(old.value) == 1:
        return True  # It has no room to fall, and says nothing.
    factor = new.units / old.units
    near = 1 / _MAX_FACTOR <= factor <= _MAX_FACTOR or abs(new.units - old.units) <= 2
    still_a_share = not old.percent or not 50 < old.value < 100 or new.value < 100
    return factor > 0 and near and still_a_share and warp.is_fresh(old, new)

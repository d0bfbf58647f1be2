"""Telling a table's arithmetic from coincidence.

A pattern, such as "this row is the sum of those", is tried in every column. Its evidence is the
number of digits that agree, and it must outweigh the cost: the digits of the number of patterns
that were tried. Rows and columns change parts to find the arithmetic across.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from filingmill_builder.figures.arithmetic.relations import (
    Amount,
    Amounts,
    Place,
    Relation,
    Sum,
    Whole,
    holds,
    is_exact,
)

_MARGIN = 0.9
_COST_OF_A_MISS = 0.5
_ZERO = Amount(0)


class View:
    """The figures as lines that combine, and the crossings at which each pattern is tried."""

    def __init__(self, figures: Amounts, across: bool) -> None:
        self.figures = figures
        self._across = across
        self.lines = sorted({place[across] for place in figures})
        self.crossings = sorted({place[not across] for place in figures})

    def place(self, line: int, crossing: int) -> Place:
        return (crossing, line) if self._across else (line, crossing)

    def at(self, line: int, crossing: int) -> Amount:
        return self.figures.get(self.place(line, crossing), _ZERO)


@dataclass(frozen=True, slots=True)
class Pattern:
    """A relation for each crossing where the pattern applies, whether or not it holds there."""

    relations: Sequence[Relation]
    cost: float


def convincing(
    patterns: Iterable[Pattern], figures: Amounts
) -> Iterator[tuple[Pattern, list[Relation]]]:
    """The patterns that are no coincidence, best first, with the relations that each adds.

    A further pattern must convince on the figures that are left. Only a total is explained twice,
    and then by other terms, as a balance is by assets and again by liabilities and equity.
    """
    explained: dict[Place, set[Place]] = {}
    # Exactness goes first, or a term of 1 would be passed over as rounding.
    ranked = [
        (sum(is_exact(relation, figures) for relation in true), weight, pattern)
        for pattern in patterns
        for weight, true in [_weigh(pattern, figures, explained)]
        if weight >= _MARGIN
    ]
    for _, _, pattern in sorted(ranked, key=lambda entry: entry[:2], reverse=True):
        weight, true = _weigh(pattern, figures, explained)
        if weight >= _MARGIN + bool(explained):
            for relation in true:
                explained.setdefault(relation.result, set()).update(relation.places)
            yield pattern, true


def _weigh(
    pattern: Pattern, figures: Amounts, explained: dict[Place, set[Place]]
) -> tuple[float, list[Relation]]:
    true = []
    weight = -pattern.cost
    seen: set[int] = set()
    for relation in pattern.relations:
        used = explained.get(relation.result)
        if used and not (isinstance(relation, Sum) and len(used & relation.places) == 1):
            continue
        digits = _agreeing_digits(relation, figures)
        if digits is None:
            weight -= _COST_OF_A_MISS * (1 if pattern.cost < 1 else 2)
            continue
        true.append(relation)
        # The same figure again proves nothing more.
        units = figures[relation.result].units
        weight += 0 if units in seen else digits
        seen.add(units)
    return weight, true


def _agreeing_digits(relation: Relation, figures: Amounts) -> float | None:
    if not holds(relation, figures):
        return None
    size = abs(figures[relation.result].units)
    if isinstance(relation, Sum):
        # A term that is far smaller than the total is all that a match has to explain.
        sizes = sorted(abs(figures[place].units) for place in relation.places)
        size = math.isqrt(sizes[-1] * (sizes[0] or sizes[1]))
    elif isinstance(relation, Whole):
        size = 100 * 10 ** figures[relation.result].decimals
    else:
        size += 4  # Even a rate of 1% is one of several that were likely.
    if is_exact(relation, figures):
        return math.log10(size + 1)
    window = 2 * relation.tolerance(figures) + 1
    return math.log10(size / window) if size > 2 * window else None

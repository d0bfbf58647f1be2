"""The kinds of arithmetic that tie a table's figures together, and whether each holds."""

import math
from dataclasses import dataclass

from filingmill_builder.model.numbers import NIL, kind_of, parse_number

type Place = tuple[int, int]
"""A row and a column, from 0."""
type Amounts = dict[Place, Amount]

_EPSILON = 1e-6


@dataclass(frozen=True, slots=True)
class Amount:
    """A figure as it is printed, with no scale, counted in `units` of its last digit.

    `(12.5)` has -125 units and 1 decimal. A dash is zero.
    """

    units: int
    decimals: int = 0
    percent: bool = False

    @property
    def step(self) -> float:
        return 10.0**-self.decimals

    @property
    def value(self) -> float:
        return self.units * self.step

    @property
    def significant(self) -> str:
        return str(abs(self.units)).strip("0")


def amount_of(text: str, percent: bool = False) -> Amount | None:
    """The amount that `text` prints, or None if it is no number or leaves its value open."""
    number = parse_number(text)
    if number is None:
        return Amount(0) if kind_of(text) == NIL else None
    if number.digits is None:
        return None
    whole, _, fraction = number.digits.partition(".")
    return Amount(int(whole + fraction), len(fraction), percent)


@dataclass(frozen=True, slots=True)
class Sum:
    """`result` is the sum of `terms`, each a place and a sign."""

    result: Place
    terms: tuple[tuple[Place, int], ...]

    @property
    def kind(self) -> str:
        if len(self.terms) == 1:
            return "repeat"
        return "sum" if all(sign > 0 for _, sign in self.terms) else "difference"

    @property
    def places(self) -> frozenset[Place]:
        return frozenset([self.result, *(place for place, _ in self.terms)])

    def error(self, figures: Amounts) -> float:
        total = sum(sign * figures[place].value for place, sign in self.terms)
        return abs(total - figures[self.result].value) / self._step(figures)

    def tolerance(self, figures: Amounts) -> float:
        """Each figure may have been rounded by half of its last digit."""
        return (len(self.terms) + 1) // 2 if len(self.terms) > 1 else 0

    def _step(self, figures: Amounts) -> float:
        shown = [figures[place] for place in self.places if figures[place].units]
        return max([figure.step for figure in shown], default=1.0)

    def __str__(self) -> str:
        terms = " ".join(f"{'+' if sign > 0 else '-'} {name(place)}" for place, sign in self.terms)
        return f"{name(self.result)} = {terms.removeprefix('+ ')}"


@dataclass(frozen=True, slots=True)
class Ratio:
    """`result` is `scale` times `top` over `base` or, for a `change`, top less base over base."""

    result: Place
    top: Place
    base: Place
    scale: float
    change: bool = False

    @property
    def kind(self) -> str:
        return "change" if self.change else "ratio"

    @property
    def places(self) -> frozenset[Place]:
        return frozenset([self.result, self.top, self.base])

    def value(self, figures: Amounts) -> float:
        base = figures[self.base].value
        return self.scale * (figures[self.top].value / base - self.change) if base else math.inf

    def error(self, figures: Amounts) -> float:
        result = figures[self.result]
        return abs(self.value(figures) - result.value) / result.step

    def tolerance(self, figures: Amounts) -> float:
        """The result was rounded, and may come from a top and a base with more digits."""
        top, base = figures[self.top], figures[self.base]
        if not top.units or not base.units:
            return 0.5
        spread = abs(self.scale * top.value / base.value) * (
            0.5 / abs(top.units) + 0.5 / abs(base.units)
        )
        return 0.5 + spread / figures[self.result].step

    def __str__(self) -> str:
        top, base = name(self.top), name(self.base)
        top = f"({top} - {base})" if self.change else top
        scale = "" if self.scale == 1 else f"{self.scale:.10g} * "
        return f"{name(self.result)} = {scale}{top} / {base}"


@dataclass(frozen=True, slots=True)
class Whole:
    """Percentages that add up to 100, with no total shown. `result` is the last of them."""

    shares: tuple[Place, ...]
    kind = "whole"

    @property
    def result(self) -> Place:
        return self.shares[-1]

    @property
    def places(self) -> frozenset[Place]:
        return frozenset(self.shares)

    def error(self, figures: Amounts) -> float:
        return (
            abs(sum(figures[place].value for place in self.shares) - 100)
            / figures[self.result].step
        )

    def tolerance(self, figures: Amounts) -> float:
        return len(self.shares) // 2

    def __str__(self) -> str:
        return f"100 = {' + '.join(map(name, self.shares))}"


type Relation = Sum | Ratio | Whole


def holds(relation: Relation, figures: Amounts) -> bool:
    """Whether it is true to the shown rounding. Errors are counted in the last shown digit."""
    return all(place in figures for place in relation.places) and (
        relation.error(figures) <= relation.tolerance(figures) + _EPSILON
    )


def is_exact(relation: Relation, figures: Amounts) -> bool:
    """Whether it is true of the figures just as they are shown."""
    return relation.error(figures) <= (0.5 if isinstance(relation, Ratio) else 0) + 1e-2


def name(place: Place) -> str:
    return f"r{place[0] + 1}c{place[1] + 1}"

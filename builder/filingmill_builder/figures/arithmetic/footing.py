"""The sums that a table states, and the totals in it that plainly do not add up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from filingmill_builder.figures.arithmetic import amounts_of
from filingmill_builder.figures.arithmetic.evidence import View
from filingmill_builder.figures.arithmetic.relations import Place, Sum, holds, is_exact
from filingmill_builder.figures.arithmetic.sums import find_sums, sums_at
from filingmill_builder.model.figure import Figure

_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?totals?\b|(?:.*\s)?(?:합|총|소) ?계$|계$|.{1,6}총계$")
_DOES_NOT_ADD = re.compile(
    r"(?i)\b(?:average|avg|weighted|per|price|rates?|yield|ratio|margin|days|life|term|returns?)\b"
    r"|%|평균|단가|[율률]"
)
_MARKED = re.compile(r"(?:\(\w{1,2}\)|[*†‡])\s*$")
_UNITS_THAT_DO_NOT_ADD = ("percent", "per share", "ratio", "years")
_FEWEST_UNITS = 100


@dataclass(frozen=True, slots=True)
class StatedSum:
    """`total` should be the figures in `added` less those in `subtracted`.

    It `holds` if that is so to the printed rounding. `difference` is the total less what its terms
    come to, as printed and with no scale.
    """

    total: Figure
    added: tuple[Figure, ...]
    subtracted: tuple[Figure, ...]
    holds: bool
    difference: Decimal


def stated_sums(figures: Sequence[Figure], grid: list[list[str]]) -> list[StatedSum]:
    """The sums down and across one table, whose texts are `grid`, in the order of their totals."""
    by_place = {(figure.row, figure.column): figure for figure in figures}
    amounts = amounts_of(figures)
    found = [
        one
        for across in (False, True)
        for one in _Footing(View(amounts, across), across, by_place, grid).sums()
    ]

    def printed(place: Place) -> Decimal:
        return Decimal(amounts[place].units).scaleb(-amounts[place].decimals)

    return [
        StatedSum(
            by_place[one.result],
            tuple(by_place[place] for place, sign in one.terms if sign > 0),
            tuple(by_place[place] for place, sign in one.terms if sign < 0),
            holds(one, amounts),
            printed(one.result) - sum(sign * printed(place) for place, sign in one.terms),
        )
        for one in sorted(found, key=lambda one: one.result)
    ]


class _Footing:
    """The sums in one direction. A line is a row, or a column if they go `across`."""

    def __init__(
        self, view: View, across: bool, figures: dict[Place, Figure], grid: list[list[str]]
    ) -> None:
        self._view = view
        self._across = across
        self._figures = figures
        self._grid = grid
        self._totals = {
            place[across]
            for place, figure in figures.items()
            if _TOTAL.match(_name(figure, across))
        }

    def sums(self) -> Iterator[Sum]:
        found = list(find_sums(self._view, self._totals))
        true = self._each_once([x for _, holding in found for x in holding if isinstance(x, Sum)])
        yield from (one for one in true if len(one.terms) > 1)
        explained = {one.result for one in true}
        doubted = [
            one
            for pattern, holding in found
            if any(self._is_proof(other) for other in holding)
            for one in pattern.relations
            if isinstance(one, Sum)
        ]
        doubted += self._slips({place[self._across] for place in explained})
        for one in doubted:
            if one.result not in explained and self._plainly_fails(one):
                explained.add(one.result)
                yield one

    def _each_once(self, sums: list[Sum]) -> list[Sum]:
        """`a = b + c` is also `c = a - b`. The last figure is the result, unless a total leads."""
        closing = {one.result[self._across] for one in sums if one.result == max(one.places)}
        leading = self._totals - closing
        sums.sort(key=lambda one: (one.result[self._across] in leading, one.result))
        return list({one.places: one for one in sums}.values())

    def _is_proof(self, relation: object) -> bool:
        """Whether a sum that holds shows that its line is meant to add up at other crossings."""
        amounts = self._view.figures
        return (
            isinstance(relation, Sum)
            and len(relation.terms) > 1
            and abs(amounts[relation.result].units) >= _FEWEST_UNITS
            and is_exact(relation, amounts)
        )

    def _slips(self, adding_up: set[int]) -> Iterator[Sum]:
        """Totals with no other crossing to vouch for their terms, which miss by one slip of a pen.

        That is one wrong digit or two swapped. A wider miss may be a line that is not shown.
        """
        view = self._view
        run: list[int] = []
        for line in view.lines:
            if line in self._totals and line not in adding_up:
                sums = sums_at(view, line, tuple((other, 1) for other in run))
                if all(self._is_slip(one) for one in sums):
                    yield from sums
            run = [] if line in self._totals or line in adding_up else run
            run += [] if line in self._totals else [line]

    def _is_slip(self, one: Sum) -> bool:
        """Whether it misses by one digit, or by two that are swapped, and has digits to spare."""
        amounts = self._view.figures
        digits = int(str(round(one.error(amounts))).rstrip("0") or 0)
        is_small = digits < 10 or (digits < 100 and digits % 9 == 0)
        return is_small and abs(amounts[one.result].units) >= _FEWEST_UNITS * max(digits, 10)

    def _plainly_fails(self, one: Sum) -> bool:
        amounts, total = self._view.figures, self._figures[one.result]
        terms = [self._figures[place] for place, _ in one.terms]
        return (
            one.result[self._across] in self._totals
            and len(terms) > 1
            and amounts[one.result].units != 0
            # A wide miss says that other lines were meant, such as those on the page before.
            and (2 * one.error(amounts) < abs(amounts[one.result].units) or self._is_slip(one))
            and one.error(amounts) > one.tolerance(amounts) + 1
            and total.unit not in _UNITS_THAT_DO_NOT_ADD
            and all(term.unit == total.unit for term in terms)
            and not any(_DOES_NOT_ADD.search(_words(each)) for each in (total, *terms))
            and not self._has_footnote(total)
            and self._is_all_shown(one)
            and not self._has_other_reading(one)
        )

    def _has_footnote(self, total: Figure) -> bool:
        """A note on a total, or on its label, often says why it is not the sum."""
        return bool(total.marks) or bool(_MARKED.search(self._grid[total.row][0]))

    def _is_all_shown(self, one: Sum) -> bool:
        """No cell among the terms has words, such as `*`, in the place of a figure."""
        lines = [place[self._across] for place in one.places]
        crossing = one.result[not self._across]
        places = (self._view.place(line, crossing) for line in range(min(lines), max(lines)))
        return all(p in self._view.figures or not self._grid[p[0]][p[1]].strip() for p in places)

    def _has_other_reading(self, one: Sum) -> bool:
        """Whether it would add up with one figure left out, taken in or of the other sign."""
        view = self._view
        total = view.figures[one.result]
        miss = one.error(view.figures) * total.step
        slack = (one.tolerance(view.figures) + 1) * total.step
        sizes = (abs(view.at(line, one.result[not self._across]).value) for line in view.lines)
        return any(abs(miss - times * size) <= slack for size in sizes if size for times in (1, 2))


def _name(figure: Figure, of_column: bool) -> str:
    return (figure.headers[-1] if figure.headers else "") if of_column else figure.label or ""


def _words(figure: Figure) -> str:
    return " ".join([*figure.parents[-1:], *figure.headers[-1:], figure.label or ""])

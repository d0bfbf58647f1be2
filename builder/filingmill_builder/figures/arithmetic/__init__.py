"""The arithmetic of a table: its sums, differences, ratios and changes, found from its figures."""

from collections.abc import Iterable
from itertools import chain

from filingmill_builder.figures.arithmetic.evidence import View, convincing
from filingmill_builder.figures.arithmetic.ratios import ratio_patterns
from filingmill_builder.figures.arithmetic.relations import (
    Amounts,
    Place,
    Relation,
    amount_of,
    is_exact,
)
from filingmill_builder.figures.arithmetic.sums import find_repeats, find_sums, find_wholes
from filingmill_builder.model.figure import Figure

_MOST_DIGITS = 15


def amounts_of(figures: Iterable[Figure]) -> Amounts:
    """One table's figures as they are printed, by place. A float must hold each exactly."""
    return {
        (figure.row, figure.column): amount
        for figure in figures
        if (amount := amount_of(figure.text, figure.unit == "percent" and "bp" not in figure.text))
        if abs(amount.units) < 10**_MOST_DIGITS
    }


def discover(figures: Amounts, known: Iterable[Relation] = ()) -> list[Relation]:
    """The relations among `figures`, and those in `known`, each set of figures once."""
    views = [View(figures, across) for across in (False, True)]
    patterns = chain.from_iterable(map(ratio_patterns, views))
    ratios = [ratio for _, found in convincing(patterns, figures) for ratio in found]
    worked_out = {ratio.result for ratio in ratios}
    sums = [one for view in views for _, found in find_sums(view) for one in found]
    wholes = chain.from_iterable(map(find_wholes, views))
    readings: dict[frozenset[Place], list[Relation]] = {}
    for relation in chain(sums, wholes, ratios, known, find_repeats(figures)):
        # Two ratios that come out equal do so by chance.
        if relation.kind != "repeat" or not relation.places <= worked_out:
            readings.setdefault(relation.places, []).append(relation)
    return [
        max(same, key=lambda one: (is_exact(one, figures), one.result))
        for same in readings.values()
    ]

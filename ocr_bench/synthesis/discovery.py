"""All the arithmetic that can be found in a table."""

from collections.abc import Iterable
from itertools import chain

from ocr_bench.sheet import Place
from ocr_bench.synthesis.evidence import View, convincing
from ocr_bench.synthesis.figures import Figures
from ocr_bench.synthesis.ratios import ratio_patterns
from ocr_bench.synthesis.relations import Relation
from ocr_bench.synthesis.sums import find_repeats, find_sums


def discover(figures: Figures, known: Iterable[Relation] = ()) -> list[Relation]:
    """The relations among `figures`, and those in `known`, each set of figures once."""
    views = [View(figures, across) for across in (False, True)]
    sums = chain.from_iterable(map(find_sums, views))
    patterns = chain.from_iterable(map(ratio_patterns, views))
    ratios = chain.from_iterable(found for _, found in convincing(patterns, figures))
    unique: dict[frozenset[Place], Relation] = {}
    for relation in chain(sums, ratios, known, find_repeats(figures)):
        unique.setdefault(relation.places, relation)
    return list(unique.values())

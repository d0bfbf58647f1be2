"""All the arithmetic that can be found in a table."""

from collections.abc import Iterable
from itertools import chain

from filingmill_ocr_bench.sheet import Place
from filingmill_ocr_bench.synthesis.evidence import View, convincing
from filingmill_ocr_bench.synthesis.figures import Figures
from filingmill_ocr_bench.synthesis.ratios import ratio_patterns
from filingmill_ocr_bench.synthesis.relations import Relation, is_exact
from filingmill_ocr_bench.synthesis.sums import find_repeats, find_sums, find_wholes


def discover(figures: Figures, known: Iterable[Relation] = ()) -> list[Relation]:
    """The relations among `figures`, and those in `known`, each set of figures once."""
    views = [View(figures, across) for across in (False, True)]
    patterns = chain.from_iterable(map(ratio_patterns, views))
    ratios = [ratio for _, found in convincing(patterns, figures) for ratio in found]
    worked_out = {ratio.result for ratio in ratios}
    sums = [found for view in views for found in chain(find_sums(view), find_wholes(view))]
    readings: dict[frozenset[Place], list[Relation]] = {}
    for relation in chain(sums, ratios, known, find_repeats(figures)):
        # Two ratios that come out equal do so by chance.
        if relation.kind != "repeat" or not relation.places <= worked_out:
            readings.setdefault(relation.places, []).append(relation)
    return [
        max(same, key=lambda one: (is_exact(one, figures), one.result))
        for same in readings.values()
    ]

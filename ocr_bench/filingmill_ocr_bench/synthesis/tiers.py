"""The tiers of a set, and the order in which each takes real tables: hard, varied and no copies."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from filingmill_ocr_bench.sets import DENSE, FIXED_WIDTH, KOREAN
from filingmill_ocr_bench.synthesis.candidates import Candidate, tags_of
from filingmill_ocr_bench.synthesis.drawing import can_be_typed
from filingmill_ocr_bench.tables import (
    cells_of,
)

_POOL_FOR_EACH = 12
_SMALLEST_POOL = 1000
_NEAR_COPY = 0.6
_MOST_PLAIN_CELLS = 160
_FEWEST_DENSE_CELLS = 140


@dataclass(frozen=True, slots=True)
class _Entry:
    candidate: Candidate
    merit: float
    key: str
    tags: list[str]


def queues(
    candidates: Iterable[Candidate], tiers: Sequence[str], count: int, seed: int
) -> dict[str, Iterator[Candidate]]:
    """Each tier's tables from the best on. No table is like one that any tier has given before.

    The order in which the candidates come makes no difference.
    """
    # However many filings there are, only so many tables are held.
    most = max(_SMALLEST_POOL, _POOL_FOR_EACH * count // len(tiers))
    pools: dict[str, list[_Entry]] = {tier: [] for tier in tiers}
    for candidate in candidates:
        key, tags = candidate.key, tags_of(candidate.table, candidate.amounts)
        luck = Random(f"{seed} {key}").uniform(0.5, 1.5)
        for tier, pool in pools.items():
            if fitness := _fitness(candidate, tier):
                pool.append(_Entry(candidate, luck * fitness * (len(tags) + 1), key, tags))
            if len(pool) > 2 * most:
                pool[:] = _best(pool, most)
    taken: list[frozenset[str]] = []
    return {tier: _in_order(_best(pool, most), taken) for tier, pool in pools.items()}


def _fitness(candidate: Candidate, tier: str) -> float:
    """How well a table suits a tier, which is 0 if it cannot be in it."""
    size = len(cells_of(candidate.table))
    if candidate.is_korean != (tier == KOREAN):
        return 0
    if tier == DENSE:
        return size / 100 if size >= _FEWEST_DENSE_CELLS else 0
    if tier == FIXED_WIDTH:
        return can_be_typed(candidate.table) * (10 if candidate.was_typed else 1)
    # The large ones are left for the dense tier, while there are others.
    return 1 + size / _MOST_PLAIN_CELLS if size <= _MOST_PLAIN_CELLS else 0.3


def _best(pool: list[_Entry], count: int) -> list[_Entry]:
    return heapq.nlargest(count, pool, key=lambda e: (e.merit, e.key, e.candidate.filer))


def _in_order(pool: list[_Entry], taken: list[frozenset[str]]) -> Iterator[Candidate]:
    tags: Counter[str] = Counter()
    filers: Counter[str] = Counter()

    def worth(index: int) -> float:
        """Less for each table taken that has the same filer, or is hard in the same ways."""
        entry = pool[index]
        novelty = sum(1 / (1 + tags[tag] / 10) for tag in entry.tags)
        return entry.merit * (0.2 + novelty) / (1 + filers[entry.candidate.filer] / 5)

    # Worth only falls, so a table that is still the best when weighed again is the best.
    queue = [(-worth(index), index) for index in range(len(pool))]
    heapq.heapify(queue)
    while queue:
        _, index = heapq.heappop(queue)
        if queue and (-worth(index), index) > queue[0]:
            heapq.heappush(queue, (-worth(index), index))
            continue
        labels = _labels(pool[index].candidate)
        if not any(len(labels & other) >= _NEAR_COPY * len(labels | other) for other in taken):
            taken.append(labels)
            tags.update(pool[index].tags)
            filers[pool[index].candidate.filer] += 1
            yield pool[index].candidate


def _labels(candidate: Candidate) -> frozenset[str]:
    """A table's wording, which the same table of another quarter shares."""
    cells = candidate.text.lower().split("|")
    return frozenset(filter(None, ("".join(re.findall("[a-z]{3,}|[가-힣]", c)) for c in cells)))

"""The order in which real tables are taken: hard, varied, and no near-copy of an earlier one."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random

from filingmill_ocr_bench.synthesis.candidates import Candidate

_POOL_FOR_EACH = 12
_SMALLEST_POOL = 1000
_NEAR_COPY = 0.6


def in_order(candidates: Iterable[Candidate], count: int, seed: int) -> Iterator[Candidate]:
    """Tables from the best on. The order in which the candidates come makes no difference."""

    def merit(candidate: Candidate) -> tuple[float, str, str]:
        luck = Random(f"{seed} {candidate.key}").uniform(0.5, 1.5)
        size = min(len(candidate.sheet.boxes), 150) / 75
        return luck * (len(candidate.tags) + size), candidate.key, candidate.filer

    # However many filings there are, only so many tables are held.
    pool = heapq.nlargest(max(_SMALLEST_POOL, _POOL_FOR_EACH * count), candidates, key=merit)
    merits = [merit(candidate)[0] for candidate in pool]
    tags: Counter[str] = Counter()
    filers: Counter[str] = Counter()
    taken: list[frozenset[str]] = []

    def worth(index: int) -> float:
        """Less for each table taken that has the same filer, or is hard in the same ways."""
        candidate = pool[index]
        novelty = sum(1 / (1 + tags[tag] / 10) for tag in candidate.tags)
        return merits[index] * (0.2 + novelty) / (1 + filers[candidate.filer] / 5)

    # Worth only falls, so a table that is still the best when weighed again is the best.
    queue = [(-worth(index), index) for index in range(len(pool))]
    heapq.heapify(queue)
    while queue:
        _, index = heapq.heappop(queue)
        if queue and (-worth(index), index) > queue[0]:
            heapq.heappush(queue, (-worth(index), index))
            continue
        labels = pool[index].labels
        if not any(len(labels & other) >= _NEAR_COPY * len(labels | other) for other in taken):
            taken.append(labels)
            tags.update(pool[index].tags)
            filers[pool[index].filer] += 1
            yield pool[index]

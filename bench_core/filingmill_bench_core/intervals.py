"""Bootstrap intervals for a mean."""

import random
import statistics
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

_RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class Interval:
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float

    def percent(self) -> str:
        return f"{self.mean:.1%} ({self.low * 100:.1f} to {self.high * 100:.1f})"


def bootstrap(values: Sequence[float], clusters: Sequence[Hashable] | None = None) -> Interval:
    """The percentile interval, the same at every call. Values of one cluster are drawn together."""
    if not values:
        return Interval(0.0, 0.0, 0.0)
    sums: dict[Hashable, float] = {}
    sizes: dict[Hashable, int] = {}
    for cluster, value in zip(clusters or range(len(values)), values, strict=True):
        sums[cluster] = sums.get(cluster, 0.0) + value
        sizes[cluster] = sizes.get(cluster, 0) + 1
    names = list(sums)
    chance = random.Random(0)
    draws = (chance.choices(names, k=len(names)) for _ in range(_RESAMPLES))
    means = [sum(map(sums.__getitem__, draw)) / sum(map(sizes.__getitem__, draw)) for draw in draws]
    low, *_, high = statistics.quantiles(means, n=40, method="inclusive")
    return Interval(statistics.fmean(values), low, high)

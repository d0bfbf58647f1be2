"""Bootstrap intervals for a mean."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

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
    numbers: dict[Hashable, int] = {}
    members = [numbers.setdefault(name, len(numbers)) for name in clusters or range(len(values))]
    sums = np.bincount(members, weights=values)
    sizes = np.bincount(members)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(_RESAMPLES))
    means = [sums[drawn].sum() / sizes[drawn].sum() for drawn in draws]
    low, high = np.quantile(means, [0.025, 0.975])
    return Interval(float(sums.sum() / sizes.sum()), float(low), float(high))

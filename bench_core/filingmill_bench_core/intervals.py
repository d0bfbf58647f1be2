"""Bootstrap intervals for a mean, and for the difference between two runs on the same tasks."""

import random
import statistics
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

_RESAMPLES = 2000
_TIE = 1e-9
# Five tasks all fall one way by chance once in sixteen times.
_FEWEST_TO_TELL = 6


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


@dataclass(frozen=True, slots=True)
class Comparison:
    """`first` less `second`, over the `tasks` that both were scored on.

    `better` and `worse` count the tasks on which `first` scored more, and less.
    """

    first: str
    second: str
    difference: Interval
    tasks: int
    better: int
    worse: int

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero, on enough tasks for that to mean something."""
        apart = self.difference.low > 0 or self.difference.high < 0
        return apart and self.better + self.worse >= _FEWEST_TO_TELL

    def points(self) -> str:
        gap = self.difference
        return f"{gap.mean * 100:+.1f} ({gap.low * 100:+.1f} to {gap.high * 100:+.1f})"

    def verdict(self) -> str:
        if not self.is_clear:
            return "no clear difference"
        return f"{self.first if self.difference.mean > 0 else self.second} is better"

    def summary(self) -> str:
        return (
            f"{self.first} less {self.second}: {self.points()} points; higher on {self.better} "
            f"and lower on {self.worse} of {self.tasks}: {self.verdict()}"
        )


def compare(
    first: tuple[str, Mapping[str, float]],
    second: tuple[str, Mapping[str, float]],
    clusters: Mapping[str, Hashable] | None = None,
) -> Comparison:
    """Compare two runs, each a name and its scores by task. `clusters` is by task too.

    Pairing takes out how hard each task is, so it tells apart runs whose own intervals overlap.
    """
    (name, own), (other_name, other) = first, second
    shared = sorted(own.keys() & other.keys())
    gaps = [own[task] - other[task] for task in shared]
    interval = bootstrap(gaps, [clusters[task] for task in shared] if clusters else None)
    better, worse = sum(gap > _TIE for gap in gaps), sum(gap < -_TIE for gap in gaps)
    return Comparison(name, other_name, interval, len(shared), better, worse)


def mean_by_task(repeats: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Each task's mean over the repeats that have it. Repeats are not further tasks.

    >>> mean_by_task([{"a": 1.0, "b": 0.0}, {"a": 0.0}])
    {'a': 0.5, 'b': 0.0}
    """
    tasks = dict.fromkeys(task for repeat in repeats for task in repeat)
    return {task: statistics.fmean(r[task] for r in repeats if task in r) for task in tasks}


def mean_by_repeat(repeats: Sequence[Mapping[str, float]]) -> list[float]:
    """Each repeat's mean over the tasks that all have, which shows how much a rerun moves."""
    shared = [task for task in repeats[0] if all(task in repeat for repeat in repeats)]
    return [statistics.fmean(r[task] for task in shared) for r in repeats] if shared else []

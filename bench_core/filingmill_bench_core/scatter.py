"""Scores against a cost, such as latency or tokens, placed for the page to draw."""

import math
from dataclasses import dataclass

from filingmill_bench_core.intervals import Interval


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    cost: float
    score: Interval


@dataclass(frozen=True, slots=True)
class Scatter:
    """Scores from 0 to 1 up the side, and costs from 0 along the bottom."""

    cost_label: str
    score_label: str
    points: list[Point]

    @property
    def ticks(self) -> list[float]:
        """Round costs, from 0 to just past the largest."""
        largest = max((point.cost for point in self.points), default=0.0) or 1.0
        power = 10.0 ** math.floor(math.log10(largest / 5))
        step = next(power * size for size in (1, 2, 5, 10) if power * size * 6 > largest)
        return [round(step * n, 9) for n in range(math.floor(largest / step) + 2)]

"""How many targets each EDGAR-Forecast score needs to rank two simulated forecasters.

python -m benchmarks.forecast_scores SET...

Each forecaster misses by a normal error, in proportion to the three baselines' median miss on that
target. The better one's errors are a fifth smaller.
"""

import random
import sys
from pathlib import Path
from statistics import fmean, median, variance

from filingmill_forecast_bench.baselines import BASELINES, predict
from filingmill_forecast_bench.scoring import Tolerance, relative_error, scaled_error, smooth_credit
from filingmill_forecast_bench.sets import open_set

TRIALS = 300
SKILLS = (0.8, 1.0)


def targets_needed(folder: Path) -> dict[str, int]:
    """By score, the targets at which the difference's expected 95% interval leaves out zero."""
    forecast_set, chance, tolerance = open_set(folder), random.Random(0), Tolerance()
    answers = forecast_set.answers()
    gaps: dict[str, list[float]] = {"score": [], "smooth": []}
    for target in forecast_set.standing:
        truth = answers[target.id]
        spread = median(abs(predict(name, target) - truth) for name in BASELINES)
        for _ in range(TRIALS):
            pair = [chance.gauss(truth, skill * spread) for skill in SKILLS]
            better, worse = (tolerance.credit(relative_error(each, truth)) for each in pair)
            gaps["score"].append(better - worse)
            better, worse = (smooth_credit(scaled_error(each, truth, target)) for each in pair)
            gaps["smooth"].append(better - worse)
    return {name: round(1.96**2 * variance(each) / fmean(each) ** 2) for name, each in gaps.items()}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, targets_needed(Path(name)))

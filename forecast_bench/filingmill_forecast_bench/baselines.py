"""Forecasts that need no model: arithmetic on a target's visible history."""

from collections.abc import Callable, Sequence
from datetime import date

from filingmill_forecast_bench.sets import PERCENTAGE, Point, Target

type Baseline = Callable[[Sequence[Point], date, bool], float]
"""From a history, the day to forecast and whether it is a percentage."""

# A fiscal year has 52 or 53 weeks, or a calendar year's days.
_YEAR_DAYS = range(357, 379)
_TRIALS = 4


def last(history: Sequence[Point], end: date, percentage: bool) -> float:
    return history[-1].value


def year_ago(history: Sequence[Point], end: date, percentage: bool) -> float:
    """The same quarter a year ago, or the last value if that one is not visible."""
    value = _year_before(end, history)
    return history[-1].value if value is None else value


def seasonal(history: Sequence[Point], end: date, percentage: bool) -> float:
    """The same quarter a year ago, moved as much as the last one moved over its own year.

    The move is a ratio, but a difference for a percentage or across zero.
    """
    latest = history[-1].value
    season, earlier = _year_before(end, history), _year_before(history[-1].end, history)
    if season is None or earlier is None:
        return year_ago(history, end, percentage)
    if not percentage and latest * earlier > 0 and season * earlier > 0:
        return season * latest / earlier
    return season + latest - earlier


BASELINES: frozendict[str, Baseline] = frozendict(
    {"baseline:last": last, "baseline:year-ago": year_ago, "baseline:seasonal": seasonal}
)


def predict(name: str, target: Target) -> float:
    return BASELINES[name](target.history, target.period_end, target.kind == PERCENTAGE)


def past_misses(history: Sequence[Point], percentage: bool) -> list[float]:
    """By how much the best baseline missed each of the last four values, given those before it."""
    trials = range(max(len(history) - _TRIALS, 1), len(history))
    misses = [
        [abs(each(history[:at], history[at].end, percentage) - history[at].value) for at in trials]
        for each in BASELINES.values()
    ]
    return min(misses, key=sum)


def _year_before(day: date, history: Sequence[Point]) -> float | None:
    return next((each.value for each in history if (day - each.end).days in _YEAR_DAYS), None)

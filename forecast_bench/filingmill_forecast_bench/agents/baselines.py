"""Forecasts that need no model: arithmetic on a target's visible history."""

from collections.abc import Callable
from datetime import date

from filingmill_forecast_bench.generate.measures import PERCENTAGE
from filingmill_forecast_bench.sets import History, Target

# A fiscal year has 52 or 53 weeks, or a calendar year's days.
_YEAR_DAYS = range(357, 379)


def last(target: Target) -> float:
    return target.history[-1][1]


def year_ago(target: Target) -> float:
    """The same quarter a year ago, or the last value if that one is not visible."""
    value = _year_before(target.period_end, target.history)
    return last(target) if value is None else value


def seasonal(target: Target) -> float:
    """The same quarter a year ago, moved as much as the last one moved over its own year.

    The move is a ratio, but a difference for a percentage or across zero.
    """
    end, latest = target.history[-1]
    season = _year_before(target.period_end, target.history)
    earlier = _year_before(end, target.history)
    if season is None or earlier is None:
        return year_ago(target)
    if target.kind != PERCENTAGE and latest * earlier > 0 and season * earlier > 0:
        return season * latest / earlier
    return season + latest - earlier


BASELINES: dict[str, Callable[[Target], float]] = {
    "baseline:last": last,
    "baseline:year-ago": year_ago,
    "baseline:seasonal": seasonal,
}


def _year_before(day: date, history: History) -> float | None:
    return next((value for end, value in history if (day - end).days in _YEAR_DAYS), None)

"""The last day on which the SEC's rules let a report be filed."""

from datetime import date, timedelta

# Days after the period, for large accelerated, accelerated and all other filers.
_DAYS = {"10-Q": (40, 40, 45), "10-QT": (40, 40, 45), "10-K": (60, 75, 90), "10-KT": (60, 75, 90)}
PERIODIC = tuple(_DAYS)
_BUSINESS_DAYS_FOR_8K = 4

_MONDAY, _THURSDAY, _FRIDAY = 0, 3, 4
_FIXED_HOLIDAYS = {(1, 1), (6, 19), (7, 4), (11, 11), (12, 25)}
# A month, a weekday, and the first date on which the holiday can fall.
_MOVING_HOLIDAYS = [
    *((month, _MONDAY, first) for month, first in ((1, 15), (2, 15), (5, 25), (9, 1), (10, 8))),
    (11, _THURSDAY, 22),
]


def deadline(form: str, period: date, filer_category: str) -> date | None:
    """None for a form that has no deadline, such as an amendment.

    A filer of unknown category gets the longest time, so that nothing becomes visible too early.
    """
    if form == "8-K":
        for _ in range(_BUSINESS_DAYS_FOR_8K):
            period = _business_day(period + timedelta(1))
        return period
    if form not in _DAYS:
        return None
    large, accelerated, other = _DAYS[form]
    category = filer_category.lower().lstrip()
    days = large if "large" in category else accelerated if category.startswith("acc") else other
    return _business_day(period + timedelta(days))


def _business_day(day: date) -> date:
    while day.weekday() > _FRIDAY or _is_holiday(day):
        day += timedelta(1)
    return day


def _is_holiday(day: date) -> bool:
    """A federal holiday on a weekend is kept on the nearest weekday."""
    beside = {_MONDAY: -1, _FRIDAY: 1}.get(day.weekday(), 0)
    if any((each.month, each.day) in _FIXED_HOLIDAYS for each in (day, day + timedelta(beside))):
        return True
    return any(
        (day.month, day.weekday()) == (month, weekday) and first <= day.day < first + 7
        for month, weekday, first in _MOVING_HOLIDAYS
    )

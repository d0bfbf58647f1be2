"""A figure's period, from what its row, its column, its table and its filing say of time."""

from calendar import monthrange
from datetime import date, timedelta
from typing import Final

from filingmill_builder.figures.dates import Day, When

_A_WEEK: Final = 7
_DAYS_A_MONTH: Final = 30.44


class Period:
    """The `months` up to `end` or, with no months, that day. `words` are where it was read."""

    def __init__(self, end: date, months: int | None, words: str) -> None:
        self.end = end
        self.months = months
        self.words = words


class Calendar:
    """A filing's own reckoning of time.

    `report_end` is the last day that it reports on, and `year_end` the last of any of its fiscal
    years. A retailer's fiscal 2024 may end in 2025, so `year_offset` is added to a year's name.
    `days` are those that its tables spell out: years of 52 and 53 weeks end on no fixed date.
    """

    def __init__(self) -> None:
        self.report_end: date | None = None
        self.year_end: date | None = None
        self.year_offset = 0
        self.days: set[date] = set()
        self.term = 0

    def is_annual(self) -> bool:
        return self.report_end is not None and self.months_into_year(self.report_end) == 12

    def months_into_year(self, day: date) -> int | None:
        if self.year_end is None:
            return None
        return (months_between(self.year_end, day) - 1) % 12 + 1

    def moved(self, day: date, months: int) -> date:
        """The end of the period that ends so many months later."""
        year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
        is_last = day.day == monthrange(day.year, day.month)[1]
        near = as_date(Day(year, month + 1, 31 if is_last else day.day))
        for distance in range(_A_WEEK + 1):
            for other in (near - timedelta(distance), near + timedelta(distance)):
                if other in self.days:
                    return other
        return near

    def end_of_year(self, name: int) -> date | None:
        end = self.year_end
        return None if end is None else self.moved(end, 12 * (name + self.year_offset - end.year))


def as_date(day: Day) -> date:
    year = max(day.year, 2)
    return date(
        year, max(day.month, 1), max(min(day.day, monthrange(year, max(day.month, 1))[1]), 1)
    )


def months_between(start: date, end: date) -> int:
    return round((end - start).days / _DAYS_A_MONTH)


def period_from(
    own: list[When], around: list[When], calendar: Calendar, is_flow: int
) -> Period | None:
    """The period that the clues agree on, or None.

    `own` clues stand in the table and `around` it stand the others, each list the nearest first.
    `is_flow` is 1 if the table's labels are of things that add up over time, and -1 for balances.
    """
    clues = own + around
    dated = next((clue for clue in clues if clue.is_dated()), None)
    if dated is None:
        return None
    if dated.is_range and dated in own:
        return _range(dated)
    day = _day(dated, clues, calendar)
    if day is None:
        return None
    shape = _shape(dated, day, own, around)
    quarter = next((clue for clue in own if clue.quarter), dated)
    words = "; ".join(dict.fromkeys([clue.words for clue in (shape or dated, quarter, dated)]))
    if day.month:
        end = as_date(day)
        if (
            shape is not None
            and shape.is_prose
            and shape.during
            and shape not in own
            and is_flow <= 0
        ):
            # A sentence about a year may lead to a table of the balances at its end.
            return Period(end, None, dated.words) if is_flow < 0 and dated in own else None
        if shape is None and not quarter.quarter:
            return Period(end, None, words) if dated in own or dated.at else None
        return _shaped(end, shape or quarter, quarter.quarter > 0, calendar, words)
    return _in_year(day.year, shape, quarter.quarter, calendar, is_flow, words)


def _range(clue: When) -> Period | None:
    first, last = clue.days
    if not first.month or not last.year:
        return None
    start, end = as_date(Day(first.year or last.year, first.month, first.day)), as_date(last)
    return Period(end, months_between(start, end), clue.words) if start < end else None


def _day(dated: When, clues: list[When], calendar: Calendar) -> Day | None:
    """The one day or year that `dated` names, filled in from the other clues."""
    if not dated.days:
        return _korean_day(dated, clues, calendar)
    days = [dated.days[1]] if dated.is_range else _distinct(dated.days)
    if len(days) > 1:
        return None
    day = days[0]
    others = [other for clue in clues if clue is not dated for other in _ends(clue)]
    if not day.year:
        years = _distinct([x for x in others if x.year and x.month in (0, day.month)])
        return Day(years[0].year, day.month, day.day) if len(years) == 1 else None
    if day.month:
        return day
    for clue in clues:
        if (clue.is_prose and not (clue.at or clue.during)) or (
            dated.quarter and clue.lengths != [3]
        ):
            continue
        fitting = _distinct([x for x in _ends(clue) if x.month and x.year in (0, day.year)])
        if len(fitting) == 1:
            return Day(day.year, fitting[0].month, fitting[0].day)
    return day


def _ends(clue: When) -> list[Day]:
    return clue.days[1:] if clue.is_range else clue.days


def _distinct(days: list[Day]) -> list[Day]:
    """Without repeats, and without a bare year that a fuller date has too."""
    full = {day.year for day in days if day.month}
    found = {(x.year, x.month, x.day): x for x in days if x.month or x.year not in full}
    return list(found.values())


def _korean_day(dated: When, clues: list[When], calendar: Calendar) -> Day | None:
    """`제 55 기` is dated by a line over the table, or counted back from the report's own."""
    for clue in clues:
        if dated.term and clue.term == dated.term and clue.days and clue.days[-1].month:
            return clue.days[-1]
    back = dated.years_back
    if back < 0 and calendar.term:
        back = calendar.term - dated.term
    end = calendar.report_end
    if end is None or not 0 <= back < 10:
        return None
    is_part = "분기" in dated.words or "반기" in dated.words
    if back and not is_part and calendar.year_end is not None and not calendar.is_annual():
        end = calendar.moved(end, 12 - (calendar.months_into_year(end) or 12))
    elif back and not is_part and calendar.year_end is None:
        return None
    end = calendar.moved(end, -12 * back)
    return Day(end.year, end.month, end.day)


def _shape(dated: When, day: Day, own: list[When], around: list[When]) -> When | None:
    """The nearest clue that says whether the figure is at a date or over a period."""
    for clue in [dated, *own] if dated in own else own:
        if clue.lengths or clue.to_date or clue.at:
            return clue
    for clue in around:
        is_about_it = not clue.days or any(_is_same(other, day) for other in clue.days)
        is_other_term = clue.term and dated.term and clue.term != dated.term
        if is_about_it and not is_other_term and (clue.during or clue.at or clue.to_date):
            return clue
    is_korean = dated.term > 0 or dated.years_back >= 0
    return dated if is_korean else next((clue for clue in own if clue.during), None)


def _is_same(other: Day, day: Day) -> bool:
    return other.year in (0, day.year) and (
        not other.month or not day.month or other.month == day.month
    )


def _shaped(
    end: date, shape: When, is_quarter: bool, calendar: Calendar, words: str
) -> Period | None:
    if shape.at and not shape.lengths:
        return Period(end, None, words)
    if len(shape.lengths) > 1 or (shape.at and shape.days):
        return None
    months: int | None
    if shape.lengths:
        months = shape.lengths[0]
    elif shape.is_range:
        months = months_between(as_date(shape.days[0]), end) if shape.days[0].year else None
    elif is_quarter and not shape.to_date:
        months = 3
    else:
        months = calendar.months_into_year(end)
        is_sure = shape.to_date or shape.term or shape.years_back >= 0
        months = months if is_sure or (months == 12 and calendar.is_annual()) else None
    return Period(end, months, words) if months else None


def _in_year(
    year: int, shape: When | None, quarter: int, calendar: Calendar, is_flow: int, words: str
) -> Period | None:
    """Where only a year is named, the filing's own year end gives the day."""
    end, report_end = calendar.end_of_year(year), calendar.report_end
    if end is None or report_end is None:
        return None
    months: int | None = 12
    lengths = shape.lengths if shape is not None else []
    if quarter:
        end, months = calendar.moved(end, 3 * quarter - 12), 3
        if shape is not None and (shape.to_date or lengths):
            months = 3 * quarter if shape.to_date else lengths[0]
    elif len(lengths) == 1 and lengths[0] < 12 and not calendar.is_annual():
        end = calendar.moved(end, (calendar.months_into_year(report_end) or 12) - 12)
        months = lengths[0]
    elif lengths != [12] and (lengths or not calendar.is_annual()):
        return None
    if shape is not None and shape.at != shape.during:
        months = None if shape.at else months
    elif not lengths and not quarter:
        if not is_flow:
            return None
        months = months if is_flow > 0 else None
    return Period(end, months, words) if (end - report_end).days <= _A_WEEK else None

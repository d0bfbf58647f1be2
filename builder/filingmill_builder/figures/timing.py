"""The period of each number in a table. Rows of balances break out of their column's period."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import Final

from filingmill_builder.figures.dates import When, when_in
from filingmill_builder.figures.periods import (
    Calendar,
    Period,
    as_date,
    months_between,
    period_from,
)
from filingmill_builder.figures.sheet import Row, Sheet
from filingmill_builder.model.wording import is_period

_PLAIN: Final = 0
_OPENING: Final = 1
_CLOSING: Final = 2
_BALANCE: Final = 3
_DATED: Final = 4
_PERIOD: Final = 5

_YEAR: Final = re.compile(r"\b(?:19|20)\d\d\b")
_OPENS: Final = re.compile(r"\b(?:beginning|opening|start of)\b|기 ?초")
_CLOSES: Final = re.compile(r"\b(?:ending|closing|end of|(?:year|period).end)\b|기 ?말")
_STANDS: Final = re.compile(
    r"^(?:total )?(?:cash(?:,| and) (?:cash )?equivalents|restricted cash"
    r"|cash$)(?!.*\b(?:acquired|paid|used|change|increase))"
    r"|^(?:total|identifiable|segment|long-lived) (?:segment )?assets\b|^balances?\W*$"
    r"|^(?:options |shares |awards )?(?:exercisable|vested and (?:expected|exercisable)"
    r"|expected to vest)"
)
_UNDER_A_BALANCE: Final = re.compile(
    r"^(?:total|identifiable|segment|long-lived) (?:segment )?assets\W*$|carrying (?:value|amount)"
    r"|^amounts recognized in .{0,30}(?:accumulated|balance sheet)"
)
_DATES_A_BALANCE: Final = re.compile(
    r"\b(?:balances?|outstanding|(?:un|non-?)vested|exercisable|reserves?|as of|as at"
    r"|at)\b\D{0,40}\d"
)
_NOT_ITS_DATE: Final = re.compile(
    r"\b(?:due|matur|expir|issued|dated|respectively|payable|granted)|net of\D*\d"
)
_FLOWS: Final = re.compile(
    r"\b(?:revenues?|sales|income|expenses?|costs? of|earnings|provision|amortization of|paid"
    r"|granted"
    r"|purchases|gains?|margin|interest cost|service cost|statutory|charges|expenditures)\b"
)
_STOCKS: Final = re.compile(
    r"\b(?:assets?|liabilit\w+|payables?|receivables?|accrued|inventor\w+|debt|land|buildings?"
    r"|equipment"
    r"|accumulated|goodwill|prepaid|notes|materials|goods|carryforwards?|allowance|obligations?)\b"
)


@lru_cache(maxsize=8192)
def _role(label: str) -> int:
    lower = label.lower()
    when = (
        when_in(label)
        if any(character.isdigit() for character in label) or "uarter" in label
        else None
    )
    if when is not None and is_period(label):
        is_a_day = len(when.days) == 1 and when.days[0].month > 0 and not when.during
        return _DATED if is_a_day else _PERIOD
    if when is not None and len(when.days) == 1 and not _NOT_ITS_DATE.search(lower):
        if when.lengths:
            return _PERIOD
        if when.days[0].month and (_DATES_A_BALANCE.search(lower) or not label.isascii()):
            return _DATED
    if _OPENS.search(lower):
        return _OPENING
    if _CLOSES.search(lower):
        return _CLOSING
    return _BALANCE if _STANDS.search(lower) else _PLAIN


@lru_cache(maxsize=8192)
def _role_under(headers: tuple[str, ...]) -> int:
    for header in headers:
        lower = header.lower()
        if "balance" in lower and _OPENS.search(lower):
            return _OPENING
        if ("balance" in lower and _CLOSES.search(lower)) or _UNDER_A_BALANCE.search(lower):
            return _BALANCE
    return _PLAIN


class Timing:
    def __init__(self, sheet: Sheet, above: Sheet | None, calendar: Calendar) -> None:
        self._sheet = sheet
        self._calendar = calendar
        self._around = sheet.around + (above.around if above is not None else [])
        self._known: dict[tuple[int, int], Period | None] = {}
        self._roles = [_role(row.label.text) if row.label.text else _PLAIN for row in sheet.rows]
        self._column_roles = [_role_under(column.headers) for column in sheet.columns]
        for at, row in enumerate(sheet.rows):
            if (
                row.parents
                and self._roles[at] == _PLAIN
                and _role_under((row.parents[-1].text,)) == _BALANCE
            ):
                self._roles[at] = _BALANCE
        self._is_flow = 1 if _OPENING in self._column_roles else _is_flow(sheet)
        self._rolls = _rolls(sheet.rows, self._roles, calendar) if _DATED in self._roles else {}
        self._moves = _OPENING in self._roles and _CLOSING in self._roles
        self._months = [_month_alone(column.when) for column in sheet.columns]
        self._last_month = _last_of_quarters(self._months)

    def period(self, at: int, column: int) -> Period | None:
        """The period of row `at` of the sheet, in a column. What lies ahead is no period yet."""
        period, end = self._period(at, column), self._calendar.report_end
        is_ahead = (
            period is not None and end is not None and period.months and (period.end - end).days > 7
        )
        return None if is_ahead else period

    def _period(self, at: int, column: int) -> Period | None:
        row, role = self._sheet.rows[at], self._roles[at]
        if role == _DATED or role == _PERIOD:
            return self._as_role(self._of_dated_row(row, role, column), self._column_roles[column])
        if self._rolls and at in self._rolls and role == _PLAIN:
            return self._rolls[at]
        key = (id(row.bands), column)
        if key not in self._known:
            self._known[key] = self._in_fiscal_year(self._from(self._clues(row, column)), column)
        return self._as_role(self._known[key], role or self._column_roles[column])

    def _in_fiscal_year(self, period: Period | None, column: int) -> Period | None:
        """Under `1999`, the quarters `Sept. 30, Dec. 31, Mar. 31, June 30` begin in 1998.

        A year that ends in January or February may be named for either of its calendar years.
        """
        month = self._months[column]
        if period is None or not month or self._last_month in (0, 12):
            return period
        if self._last_month < 3:
            return None
        named = _YEAR.search(period.words)
        if month <= self._last_month or named is None or int(named.group()) != period.end.year:
            return period
        return Period(self._calendar.moved(period.end, -12), period.months, period.words)

    def _as_role(self, period: Period | None, role: int) -> Period | None:
        if role == _PLAIN or period is None:
            return period
        if role != _OPENING:
            return Period(period.end, None, period.words)
        if period.months is None:
            return None
        return Period(self._calendar.moved(period.end, -period.months), None, period.words)

    def _clues(self, row: Row, column: int) -> list[When]:
        clues = [band.when for band in row.bands if band.start <= column < band.end]
        when = self._sheet.columns[column].when
        return clues + ([] if when is None else [when]) + self._sheet.corner_whens

    def _from(self, clues: list[When]) -> Period | None:
        period = period_from(clues, self._around, self._calendar, self._is_flow)
        if period is not None and period.months is None and (self._moves or self._rolls):
            # Between an opening and a closing balance stands what happened since the year's start.
            months = self._calendar.months_into_year(period.end) if self._moves else None
            return Period(period.end, months, period.words) if months else None
        return period

    def _of_dated_row(self, row: Row, role: int, column: int) -> Period | None:
        when = when_in(row.label.text)
        assert when is not None
        day = when.days[0] if when.days else None
        if role == _DATED and day is not None and day.year:
            return Period(_close_of(as_date(day), self._calendar), None, when.words)
        clues = self._clues(row, column)
        if role == _DATED and day is not None:
            period = self._from(clues)
            return None if period is None else _on_day(period, day.month, day.day, self._calendar)
        period = period_from([when, *clues], self._around, self._calendar, self._is_flow)
        end = self._calendar.report_end
        is_ahead = day is not None and end is not None and day.year >= end.year
        return self._from(clues) if period is None and is_ahead else period


def _month_alone(when: When | None) -> int:
    """The month of a header such as `Sept. 30`, which gives no year. Otherwise 0."""
    if when is None or len(when.days) != 1 or when.days[0].year:
        return 0
    return when.days[0].month


def _last_of_quarters(column_months: list[int]) -> int:
    """The month in which the latest of four quarters side by side ends, or 0 if there are none."""
    months = list(dict.fromkeys([month for month in column_months if month]))
    if len(months) != 4:
        return 0
    steps = {(months[at + 1] - months[at]) % 12 for at in range(3)}
    return months[3] if steps <= {2, 3, 4} else months[0] if steps <= {8, 9, 10} else 0


def _close_of(day: date, calendar: Calendar) -> date:
    """A balance on 1 January is that at the close of 31 December."""
    before = day - timedelta(1)
    return before if before in calendar.days and day not in calendar.days else day


def _on_day(period: Period, month: int, day: int, calendar: Calendar) -> Period | None:
    """`Balance at January 1` under `2024` is the start or the end of that column's period."""
    start = calendar.moved(period.end, -(period.months or 0))
    for edge in (start, period.end) if day < 15 else (period.end, start):
        if min([abs((edge + timedelta(x)).month - month) for x in (0, 1)]) == 0:
            return Period(edge, None, period.words)
    return None


def _rolls(rows: list[Row], roles: list[int], calendar: Calendar) -> dict[int, Period | None]:
    """Rows between two dated balances cover the time between those dates."""
    periods: dict[int, Period | None] = {}
    last = -1
    last_day: date | None = None
    for at, row in enumerate(rows):
        when = when_in(row.label.text) if roles[at] == _DATED else None
        if when is None or not when.days[0].year:
            continue
        day = _close_of(as_date(when.days[0]), calendar)
        months = 0 if last_day is None else months_between(last_day, day)
        if months > 0:
            words = f"{rows[last].label.text}; {row.label.text}"
            period = Period(day, months, words) if months <= 12 else None
            periods.update(dict.fromkeys(range(last + 1, at), period))
        last, last_day = at, day
    return periods


def _is_flow(sheet: Sheet) -> int:
    """1 for a table of what adds up over time, -1 for one of balances, and 0 in doubt."""
    whens = [column.when for column in sheet.columns if column.when is not None]
    years = {when.days[0].year for when in whens if when.days and not when.days[0].month}
    labels = [row.label.text.lower() for row in sheet.rows[:40]]
    if any(_OPENS.search(label) for label in labels):
        return 1
    stocks = sum([_STOCKS.search(label) is not None for label in labels])
    flows = sum([_FLOWS.search(label) is not None for label in labels]) + 2 * (len(years) > 2)
    return 1 if flows > 1.5 * stocks else -1 if stocks > 1.5 * flows else 0

"""Moving all the dates of a table together, so that its periods stay in step."""

import calendar
import re
from random import Random

YEAR = r"(?:19[5-9]|20[0-7])\d"
# Not calendar.month_name, which follows the locale.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_SPELLINGS = "|".join([*_MONTHS, "Sept", *(month[:3] for month in _MONTHS)])
_MONTH = f"{_SPELLINGS}|{_SPELLINGS.upper()}"
DATE = rf"""(?<![A-Za-z\d])(?:
    (?P<iso_year>{YEAR})-(?P<iso_month>\d\d)-(?P<iso_day>\d\d)
  | (?P<korean_year>{YEAR})(?:년\s*|[./]\s?)(?P<korean_month>1[0-2]|0?[1-9])(?!\s*(?:분기|개월|차))
      (?:(?:월\s*|[./]\s?)(?P<korean_day>[0-3]?\d))?
  | (?P<yearless_month>1[0-2]|0?[1-9])월\s*(?P<yearless_day>[0-3]?\d)
  | (?P<us_month>1[0-2]|0?[1-9])(?P<mark>[-/])(?:(?P<us_day>\d\d?)(?P=mark)(?P<us_year>{YEAR}|\d\d)
      |(?P<month_year>{YEAR}))
  | (?:(?P<day_first>\d\d?)[-\s])?(?P<month>{_MONTH})\b
      (?:[.,]?\s+(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b)?
      (?:\.?,?\s*(?P<year>{YEAR})|(?:-|\s?['’])(?P<short_year>{YEAR}|\d\d))?
  | (?:[1-4]Q|Q[1-4]|[12]H|H[12]|[FC]Y)\s?(?:FY)?['’]?(?P<period_year>{YEAR}|\d\d)
  | (?P<bare_year>{YEAR})(?![.,]\d)(?:[-/–](?P<next_year>\d\d))?
)(?![A-Za-z\d])"""
_DATE = re.compile(DATE, re.VERBOSE)
_FIELDS = [name for name in _DATE.groupindex if name != "mark"]


class Calendar:
    """A shift by some years, some quarters and, inside a month, some days."""

    def __init__(self, random: Random) -> None:
        self._years = random.choice((-9, -8, -7, -6, -5, -4, 4, 5, 6))
        self._months = random.choice((3, 6, 9))
        self._days = random.randrange(1, 4)

    def moved(self, date: re.Match[str]) -> str:
        """A match of DATE, moved, and spelled as it was."""
        fields = sorted((name for name in _FIELDS if date[name]), key=date.start)
        old_month = next((_month_number(date[name]) for name in fields if _is(name, "month")), 0)
        carry, month = divmod(old_month - 1 + self._months, 12) if old_month else (0, 0)
        years = [int(date[name]) + self._years + carry for name in fields if _is(name, "year")]
        pieces = []
        position = date.start()
        for name in fields:
            old, end = date[name], date.end(name)
            if _is(name, "year"):
                new = f"{(int(old) + self._years + carry) % 10 ** len(old):02}"
            elif _is(name, "month"):
                new = _spell_month(month + 1, old)
            else:
                day = self._day(int(old), old_month, month + 1, years[0] if years else 2001)
                new = f"{day:02}" if old[0] == "0" else str(day)
                end += 2 * (date.string[end : end + 2] in ("st", "nd", "rd", "th"))
            pieces += [date.string[position : date.start(name)], new]
            position = end
        return "".join(pieces) + date.string[position : date.end()]

    def _day(self, day: int, old_month: int, month: int, year: int) -> int:
        if day >= calendar.monthrange(2001, min(max(old_month, 1), 12))[1]:
            return calendar.monthrange(2000 + year % 400, month)[1]
        return day if day == 1 else min(28, max(2, day - self._days))


def _is(field: str, part: str) -> bool:
    return field.endswith(part)


def _month_number(text: str) -> int:
    return int(text) if text.isdigit() else [m[:3] for m in _MONTHS].index(text[:3].title()) + 1


def _spell_month(month: int, like: str) -> str:
    if like.isdigit():
        return f"{month:02}" if like[0] == "0" else str(month)
    name = _MONTHS[month - 1] if like.title() in _MONTHS else _MONTHS[month - 1][:3]
    return name.upper() if like.isupper() else name

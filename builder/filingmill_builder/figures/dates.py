"""What words say of time: their dates, years and lengths of period, each as far as it goes."""

import re
from functools import lru_cache
from typing import Final

_MONTHS: Final = [
    "jan",
    "feb",
    "mar",
    "apr",
    "may",
    "jun",
    "jul",
    "aug",
    "sep",
    "oct",
    "nov",
    "dec",
]
_MONTH: Final = (
    r"\b(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_YEAR: Final = r"((?:19|20)\d\d)"
_DATE: Final = re.compile(
    rf"{_MONTH} ?(\d\d?)(?!\d)(?:st|nd|rd|th)?(?:[ ,]*{_YEAR})?"
    rf"|(?:\b(\d\d?)[ -])?{_MONTH}[ ,-]*{_YEAR}"
    r"|\b(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)\b"
    rf"|{_YEAR} ?[.년-] ?(\d\d?) ?[.월-] ?(\d\d?)(?!\d)"
    rf"|(?<![\d,.$]){_YEAR}(?![\d%]|[,.]\d)(?! (?:plan|notes?|senior|act|program|credit|term loan))"
    r"|(?:\bfy ?|\bq[1-4] ?|\b[1-4]q ?)['’]?(\d\d)\b"
)
_NUMBERS: Final = {
    word: at + 1
    for at, word in enumerate(
        [
            "one",
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
            "twelve",
            "thirteen",
            "fourteen",
            "fifteen",
            "sixteen",
            "seventeen",
        ]
    )
} | {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_NUMBER: Final = (
    rf"(?:\d\d?|(?:{'|'.join(_NUMBERS)})(?:[- ](?:two|three|four|six|seven|eight|nine))?)"
)
_LENGTH: Final = re.compile(
    rf"\b({_NUMBER})(?:[- ]*(?:and|or|,|/) (?:the )?({_NUMBER}))?[- ]*(?:fiscal )?(month|week"
    rf"|개월)s?+(?! or (?:more|less|longer|greater))"
)
_BOUND: Final = re.compile(r"(?:than|over|within|after|next|under|to|[<>-]|due in) ?$")
_QUARTER: Final = re.compile(
    r"\b(?:(first|second|third|fourth)|([1-4])(?:st|nd|rd|th))(?: fiscal)? (?:quarter|qtr)"
    r"|\bq([1-4])(?!\d{3}\b)|\b([1-4]) ?(?:q|분기)|^(first|second|third|fourth)$"
)
_ORDINALS: Final = ["first", "second", "third", "fourth"]
_A_QUARTER: Final = re.compile(
    r"\b(?:quarter(?:s|ly periods?)?|qtr\.?) end|\bfor the quarter|^quarter\b"
)
_A_YEAR: Final = re.compile(
    r"\byears?[- ]end(?:ed|ing)|\bfull.year|\bfor the (?:\w+ )?years?\b|\byears in the period"
)
_TO_DATE: Final = re.compile(r"year.to.date|\bytd\b|누 ?적")
_AT: Final = re.compile(
    rf"\bas (?:of|at)\b|\bat (?:the )?(?:(?:fiscal )?(?:year|period|quarter).end|end of|{_MONTH}"
    rf"|\d+/)"
    r"|^at\b|balance sheets?|financial (?:position|condition)\W*$|현재|말(?![가-힣])|재무상태표"
)
_DURING: Final = re.compile(
    r"\b(?:during|for|in) (?:the )?(?:fiscal )?(?:years? )?(?:19|20)\d\d|\bend(?:ed|ing)\b|부터"
    r"|statements? of (?:\w+ )?(?:operations|income|earnings|cash flows?|comprehensive)"
    r"|(?:income|cash flows?) statements?"
    r"|손익계산서|현금흐름표"
)
_RANGE: Final = re.compile(r"\d\.?\s*(?:to|through|[-–—~∼]|부터)\s*[a-z\d]")
_TERM: Final = re.compile(r"제 ?(\d{1,3}) ?(?:\([당전]+\) ?)?기")
_RELATIVE: Final = re.compile(r"(?<![가-힣])(당|전전|전) ?(?:[분반] ?)?기 ?[말초]?(?![가-힣])")
_ANY: Final = re.compile(
    r"\d|end|month|week|quarter|year|ytd|as of|as at|\bat |sheet|statement|first|second|third"
    r"|fourth|[가-힣]"
)
_LONGEST_TITLE: Final = 110
_AT_AN_END: Final = re.compile(r"\b(?:as of|at) the (?:fiscal )?(?:year|quarter|period)s? end")


class Day:
    """A date of which any part may be unsaid, and is then 0."""

    def __init__(self, year: int, month: int = 0, day: int = 0) -> None:
        self.year = year
        self.month = month
        self.day = day


class When:
    """All that one text says of time. `lengths` are in months."""

    def __init__(self, words: str) -> None:
        self.words = words
        self.days: list[Day] = []
        self.lengths: list[int] = []
        self.quarter = 0
        self.to_date = False
        self.at = False
        self.during = False
        self.is_range = False
        self.is_prose = len(words) > _LONGEST_TITLE or words.endswith((":", "."))
        self.term = 0
        """A Korean company's number for its business year, as in `제 55 기`."""
        self.years_back = -1
        """0 for `당기`, this period, and 1 for `전기`, the one before."""

    def is_dated(self) -> bool:
        return len(self.days) > 0 or self.term > 0 or self.years_back >= 0


@lru_cache(maxsize=8192)
def when_in(text: str) -> When | None:
    """None for text that says nothing of time.

    >>> when = when_in("Thirteen Weeks Ended May 3, 2025")
    >>> when.lengths, when.days[0].month
    ([3], 5)
    """
    lower = " ".join(text.lower().split())
    if _ANY.search(lower) is None:
        return None
    when = When(text)
    when.days = _days(lower)
    is_at_an_end = _AT_AN_END.search(lower) is not None
    when.lengths = [] if is_at_an_end else _lengths(lower)
    quarters = list(_QUARTER.finditer(lower))
    if len(quarters) == 1:
        word: str = quarters[0].group(quarters[0].lastindex or 0)
        when.quarter = int(word) if word.isdigit() else _ORDINALS.index(word) + 1
    when.to_date = _TO_DATE.search(lower) is not None
    when.at = _AT.search(lower) is not None
    when.during = len(when.lengths) > 0 or (not is_at_an_end and _DURING.search(lower) is not None)
    when.is_range = (
        len(when.days) == 2 and when.days[1].day > 0 and _RANGE.search(lower) is not None
    )
    if not lower.isascii():
        if (term := _TERM.search(lower)) is not None:
            when.term = int(term.group(1))
        if (relative := _RELATIVE.search(lower)) is not None:
            when.years_back = ["당", "전", "전전"].index(relative.group(1))
    says = when.is_dated() or when.during or when.at or when.quarter or when.to_date
    return when if says else None


def _days(text: str) -> list[Day]:
    days: list[Day] = []
    end = -9
    for found in _DATE.finditer(text):
        day = _day(found)
        last = days[-1] if days else None
        # In `June 30, 2025 and 2024`, the second year has the first's day.
        if (
            last is not None
            and not day.month
            and text[end : found.start()].strip(", ") in ("and", "", "or")
        ):
            if last.year:
                day.month, day.day = last.month, last.day
            else:
                last.year = day.year
                continue
        if day.month <= 12 and day.day <= 31:
            days.append(day)
        end = found.end()
    if len(days) == 2 and not days[0].year and not days[1].month:
        return [Day(days[1].year, days[0].month, days[0].day)]
    return days


def _day(found: re.Match[str]) -> Day:
    part: list[str] = [group or "" for group in found.groups()]
    if part[0]:
        return Day(int(part[2] or 0), _MONTHS.index(part[0][:3]) + 1, int(part[1]))
    if part[4]:
        return Day(int(part[5]), _MONTHS.index(part[4][:3]) + 1, int(part[3] or 31))
    if part[6]:
        return Day(_whole_year(part[8]), int(part[6]), int(part[7]))
    if part[9]:
        return Day(int(part[9]), int(part[10]), int(part[11]))
    return Day(_whole_year(part[12] or part[13]))


def _whole_year(digits: str) -> int:
    year = int(digits)
    return year if year > 99 else year + (1900 if year > 69 else 2000)


def _lengths(text: str) -> list[int]:
    lengths: list[int] = []
    for found in _LENGTH.finditer(text):
        if _BOUND.search(text, max(found.start() - 8, 0), found.start()) is None:
            for number in (found.group(1), found.group(2)):
                if number:
                    count = _count(number)
                    lengths.append(round(count * 7 / 30.4) if found.group(3) == "week" else count)
    if _A_QUARTER.search(text):
        lengths.append(3)
    if _A_YEAR.search(text):
        lengths.append(12)
    return sorted(set(lengths))


def _count(number: str) -> int:
    if number.isdigit():
        return int(number)
    return sum([_NUMBERS[word] for word in number.replace("-", " ").split()])

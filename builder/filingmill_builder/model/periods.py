"""Telling the words that name a period or a date, as column heads and row labels have them."""

import re
from typing import Final

_MONTH: Final = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
YEAR_IN_TEXT: Final = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?![\d%]|[,.]\d)")
_MENTION: Final = re.compile(
    rf"{YEAR_IN_TEXT.pattern}|\b(?:ended|ending|quarters?|fiscal|months|{_MONTH}[.,]? +\d\d?)\b"
    r"|\b\d\d?/\d\d?/\d\d|제 ?\d+ ?기|[당전](?:반|분)?기(?:말|\b)",
    re.IGNORECASE,
)
_ONLY_PERIOD_WORDS: Final = re.compile(
    r"(?:[\W_]++|\d++(?:st|nd|rd|th)?|[제기년월일당전반분말초현재부터까지]"
    rf"|(?:{_MONTH}|years?|quarters?|months?|weeks?|periods?|half|fiscal|calendar|end(?:ed|ing)?"
    r"|first|second|third|fourth|one|three|six|nine|twelve|thirteen|twenty|thirty|fifty|two|date"
    r"|as|of|at|for|the|to|from|through|and|unaudited|restated|continued|fy|q|[a-d])(?![a-z]))++",
    re.IGNORECASE,
)


def names_period(text: str) -> bool:
    """Return True for text with a year, a date or a word such as `ended`.

    >>> names_period("Notes due 2028"), names_period("1,998 units")
    (True, False)
    """
    return _MENTION.search(text) is not None


def is_period(text: str) -> bool:
    """Return True for text that names a period and nothing else.

    >>> is_period("Six Months Ended June 30, 2025:"), is_period("Notes due 2028")
    (True, False)
    """
    return _ONLY_PERIOD_WORDS.fullmatch(text) is not None and names_period(text)

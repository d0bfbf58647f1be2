"""What words say about their place: they name a period, state a unit, or break off."""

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
_UNIT: Final = re.compile(
    r"단\s*위\s*[:：]|[(\[]\s*단\s*위"
    r"|\([^()\d]{0,20}(?:[천만억조] ?[원불명]|달러|%)[^()\d]{0,20}\)"
    r"|\bin\s+(?:thousands|millions|billions)\b|\(\s*[$]?\s*000['’]?s?\b"
    r"|\((?:[$] ?|dollars,? )?(?:thousands|millions|billions)\b",
    re.IGNORECASE,
)
_UNFINISHED: Final = re.compile(
    r"(?i:[,&/]|\w-|\b(?:and|or|of|to|for|in|on|from|by|with|at|the|an|(?-i:a)|per|before|under"
    r"|about))$"
)


def states_unit(text: str) -> bool:
    """Return True for text such as `(In thousands)` or `(단위: 백만원)`."""
    return _UNIT.search(text) is not None


def is_unfinished(text: str) -> bool:
    """Return True for text that cannot be a whole label or title: `Proceeds from sales of`."""
    return _UNFINISHED.search(text[-8:]) is not None or text.count("(") > text.count(")")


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

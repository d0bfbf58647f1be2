"""What a row's label or a column's header says its numbers count: money, shares, a rate."""

import re
from functools import lru_cache
from typing import Final

UNSAID: Final = 0
MONEY: Final = 1
SHARES: Final = 2
PER_SHARE: Final = 3
PERCENT: Final = 4
RATIO: Final = 5
YEARS: Final = 6
COUNT: Final = 7
"""Things that a caption's scale may or may not cover, such as employees or tons."""
PRICE: Final = 8
"""Money for each of something, which no caption scales."""

# `Dividends ($0.25 per share)` and `Common stock, $1 par value; 300 shares` are sums of money.
_ASIDE: Final = re.compile(
    r"\([^()]*\d[^()]*\)|(?:\b(?:at|of) |[,:–—-] ?)?[a-z]{0,3}\$ ?[\d.,]+(?: and \$ ?[\d.]+)*"
    r"(?: par| per| stated| a share).*|[,;:–—-] ?(?:no )?par value.*"
    r"|[,;:(]? ?(?:of )?\d[\d,.]* (?:[\w-]+ ){0,3}shares.*"
)
_SHARE_WORD: Final = r"(?:shares?|units?|ads|stock)"
_PATTERNS: Final = (
    (
        SHARES,
        r"(?:^|\bof |average |common |diluted |basic |^total )shares\b.*\b(?:used|outstanding)"
        r"|^(?:\w+ )?weighted.average.{0,50}\b(?:shares|units|stock outstanding)\b"
        r"|\b(?:number|no\.|#) of .{0,40}\b(?:shares|options|units|warrants|securities|awards"
        r"|[rp]sus)\b"
        r"|^denominator|anti.?dilutive|\bdilutive (?:effect|securities|impact|potential|shares"
        r"|common)"
        r"|effect of dilut|^(?:\w+ ){0,3}shares(?: \w+ed)?\W*$"
        r"|\bshares (?:issued|authorized|available|reserved)\W*$"
        r"|\b(?:shares|awards|options|warrants) excluded from|\bstock equivalents\W*$"
        r"|^shares of (?:\w+ ){1,3}stock \w+ed(?: \(in \w+\))?\W*$"
        r"|주식 ?수|\(주\)$|^수량",
    ),
    (
        MONEY,
        r"^numerator|\bused (?:in|for|to) .{0,40}per\b"
        r"|\bfor (?:\w+ ){0,3}(?:eps|(?:\w+ ){0,2}per share)",
    ),
    (
        PER_SHARE,
        rf"\bper[ -](?:[\w-]+ ){{0,4}}{_SHARE_WORD}\b|\beps\b|(?:exercise|share|stock|strike"
        r"|market|closing|conversion|grant) price|price (?:paid|per)"
        r"|average.{0,30}(?:fair value|price)"
        r"|^grant.date fair value\W*$|주당",
    ),
    (
        PERCENT,
        r"^%|\(%\)|\bin %|% ?$(?<!\d%)(?<!\d %)|(?<![\d.] )(?<!\d)% (?:of|change|chg|inc)"
        r"|^percent|\bpercent(?:age)? (?:of|change)|\(in percent",
    ),
    (
        YEARS,
        r"\((?:in )?years\)|\bin years\b|(?:life|lives|term|period) \(?years"
        r"|(?:average|expected).{0,30}\b(?:life|term)\b",
    ),
    (RATIO, r"\bratios?\b|\(times\)|\(배\)"),
    (PRICE, r"\bper (?!cent|annum|year)[a-z]+|\$ ?/ ?[a-z]|(?:exchange|conversion) rate\W*$|단가"),
    (
        COUNT,
        r"\b(?:number|no\.|#) of\b|^(?:total )?(?:employees|headcount|stores|locations"
        r"|branches)\W*$"
        r"|\bcount\b|square f[eo]+t|\(?\b(?:tons|barrels|gallons|mwh|bitcoins)\)"
        r"|인원|건수|\([명건개]\)",
    ),
    (MONEY, r"\b(?:amounts?|value|cost|dollars)\b|\$|금액"),
)
_COMPILED: Final = [(kind, re.compile(pattern)) for kind, pattern in _PATTERNS]
_ANY: Final = re.compile(
    r"share|unit|per|eps|%|price|average|expected|number|no\.|#|year|ratio|times|dilut|nominator"
    r"|numerator|rate|excluded|equivalents"
    r"|employees|count|stores|locations|branches"
    r"|square|tons|barrels|gallons|mwh|bitcoins|amount"
    r"|value|cost|dollars|\$|[가-힣]"
)
_AWARDS: Final = re.compile(
    r"^(?:\w+ ){0,3}(?:options|[rp]sus|warrants|awards|units|restricted stock|sars)(?: \w+ing)?\W*$"
)


@lru_cache(maxsize=8192)
def kind_in(text: str) -> int:
    """The kind that a label or a header names, or UNSAID.

    >>> kind_in("Diluted earnings per share") == PER_SHARE, kind_in("Net sales") == UNSAID
    (True, True)
    """
    lower = text.lower()
    if _ANY.search(lower) is None:
        return UNSAID
    lower = _ASIDE.sub("", lower).strip()
    for kind, pattern in _COMPILED:
        if pattern.search(lower):
            return kind
    return UNSAID


def names_awards(header: str) -> bool:
    """Over a column, `Options` or `RSUs` are so many shares."""
    return _AWARDS.match(_ASIDE.sub("", header.lower()).strip()) is not None

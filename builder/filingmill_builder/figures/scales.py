"""What captions say of scale and currency: `(In millions, except per share)`, `(단위: 천원)`."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Final

_POWERS: Final = {"th": 3, "mi": 6, "bi": 9, "tr": 12}
_SHORT_POWERS: Final = {"k": 3, "000": 3, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9}
_KOREAN_POWERS: Final = {
    "": 0,
    "천": 3,
    "만": 4,
    "백만": 6,
    "천만": 7,
    "억": 8,
    "십억": 9,
    "조": 12,
}
_WORD: Final = r"(thousand|million|billion|trillion)"
_SCALE: Final = re.compile(
    rf"(?<![\d.] )(?<!\d)(?:\bin (?:\W?[a-z$€£¥.]{{1,7}} )?{_WORD}s?\b"
    rf"|\b{_WORD}s\b(?= of |\W*$|[,;)]| except)"
    rf"|[$€£¥(] ?{_WORD}\b)"
    r"|(?:[$€£¥(]|\bin |\b[a-z]{3}(?=['’]))\$? ?['’]?(000)(?:['’]?s)?\b(?!,\d)"
    r"|[$€£¥] ?(?:in )?(mm?|mn|bn?|k)\b(?![&-])"
)
_FIGURE_OF_SPEECH: Final = re.compile(
    r"\b(?:tens|hundreds|many|several|the|to|for|with|by) (?:of )?$"
)
_KOREAN_UNIT: Final = re.compile(
    r"단\s*위\s*[:：]?\s*([^)\]]{1,40})|\(((?:[십백천]?[천만억조])? ?(?:원|달러|주))\)"
)
_KOREAN_MEASURE: Final = re.compile(
    r"(?<![가-힣])([십백천]?[천만억조]?) ?(원|달러|불|USD|US\$|주|%)(?![가-힣])"
)
_SHARES: Final = re.compile(
    r"(?<!per )(?<!per-)(?<!common )\b(?:shares?|units?|options)\b(?! (?:price|and per unit))"
)
_MONEY: Final = re.compile(r"[$€£¥]|dollar|euro|pound|yen|usd|rmb|yuan|franc")
_EXCEPT: Final = re.compile(r"\b(?:except|other than|excluding)\b")
_CLAUSES: Final = re.compile(r"[;,]| and |\bexcept\b")
_NO_NOUN: Final = re.compile(
    r"\b(?:and|for|per|data|amounts?|information|shares?|where|otherwise|noted|indicated|stated|the"
    r"|specified|number|which|are|reflected|unaudited|common|thousands|millions|values?|figures)\b"
)
_NOUN: Final = re.compile(r"[a-z]{4,}")
_CURRENCIES: Final = {
    code: re.compile(pattern)
    for code, pattern in (
        ("CAD", r"canadian|\b(?:c|ca|cad|cdn) ?\$|\bcad\b"),
        ("AUD", r"australian|\ba(?:ud?)? ?\$|\baud\b"),
        ("HKD", r"hong kong d|\bhk ?\$|\bhkd\b"),
        ("TWD", r"taiwan d|\bnt ?\$"),
        ("SGD", r"singapore d|\bs\$|\bsgd\b"),
        ("BRL", r"\br\$|\breais\b"),
        ("CNY", r"\brmb|renminbi|\bcny\b|\byuan\b"),
        ("EUR", r"€|\beuros?\b|\beur\b"),
        ("GBP", r"£|sterling|\bgbp\b"),
        ("JPY", r"\byen\b|\bjpy\b"),
        ("KRW", r"₩|korean won|\bkrw\b"),
        ("INR", r"₹|\brupees\b|\binr\b"),
        ("CHF", r"\bchf\b|swiss francs"),
        ("USD", r"\bu\.?s\.? ?(?:\$|dollar)|\busd\b|united states dollar"),
        ("$", r"\$|\bdollars?\b"),
    )
}

OPEN: Final = -99
"""In the place of a power of ten, where the page does not give one."""


class Scale:
    """Powers of ten for `amounts` and for `shares`, as `words` state them.

    `exceptions` are the nouns that the words set aside, such as `employee`.
    """

    def __init__(self, words: str) -> None:
        self.words = words
        self.amounts = OPEN
        self.shares = OPEN
        self.only_money = False
        self.all_percent = False
        self.exceptions: list[str] = []
        self.currency: str | None = None


@lru_cache(maxsize=4096)
def scale_in(text: str) -> Scale | None:
    """What `text` says of scale, or None.

    >>> scale = scale_in("(Dollars in millions, shares in thousands)")
    >>> scale.amounts, scale.shares
    (6, 3)
    """
    if not text.isascii() and (korean := _KOREAN_UNIT.search(text)) is not None:
        return _korean_scale(korean)
    lower = text.lower()
    if "ousand" not in lower and "llion" not in lower and "000" not in lower and "$" not in lower:
        return None
    found = [x for x in _SCALE.finditer(lower) if not _FIGURE_OF_SPEECH.search(lower, 0, x.start())]
    if not found:
        return None
    start, end = _statement_around(lower, found[0].start(), found[-1].end())
    scale = Scale(" ".join(text[start:end].split()))
    _read_clauses(scale, lower[start:end])
    scale.currency = currency_in(lower[start:end])
    return scale


def _statement_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The brackets around a stretch of text, or else its sentence."""
    opening = text.rfind("(", 0, start + 1)
    if opening >= 0 and ")" not in text[opening:start]:
        closing = text.find(")", end)
        return opening, len(text) if closing < 0 else closing + 1
    stop = text.find(". ", end)
    return max(text.rfind(". ", 0, max(start - 30, 0)) + 1, 0), len(text) if stop < 0 else stop + 1


def _read_clauses(scale: Scale, text: str) -> None:
    """Each scale belongs to what is named since the scale before it, or else right after it."""
    excepted = _EXCEPT.search(text)
    limit = len(text) if excepted is None else excepted.start()
    done = 0
    for found in _SCALE.finditer(text):
        word: str = found.group(found.lastindex or 0)
        power = _SHORT_POWERS.get(word) or _POWERS[word[:2]]
        after = _CLAUSES.split(text[found.end() :], 1)[0]
        subject = text[limit if done <= limit < found.start() else done : found.end()][-70:]
        subject += after if after.startswith(" of ") else ""
        done = found.end() + len(after)
        names_shares, names_money = _SHARES.search(subject), _MONEY.search(subject)
        if names_shares:
            scale.shares = power
        if (
            found.start() < limit
            and scale.amounts == OPEN
            and (names_money or not names_shares or "amounts and" in subject)
        ):
            scale.amounts = power
            scale.only_money = names_money is not None and not names_shares
    exceptions = text[limit:]
    if scale.shares == OPEN and scale.amounts != OPEN:
        if _SHARES.search(exceptions):
            scale.shares = 0
        elif not scale.only_money or "per share" in exceptions.replace("-", " "):
            scale.shares = scale.amounts
    nouns: list[str] = _NOUN.findall(_NO_NOUN.sub("", _EXCEPT.sub("", exceptions)))
    scale.exceptions = [noun.removesuffix("s") for noun in nouns]


def _korean_scale(found: re.Match[str]) -> Scale | None:
    scale = Scale(" ".join(found.group().split()).strip("()"))
    measures: list[tuple[str, str]] = _KOREAN_MEASURE.findall(found.group(1) or found.group(2))
    money = [each for each in measures if each[1] not in ("주", "%")]
    for size, noun in measures:
        power = _KOREAN_POWERS.get(size, OPEN)
        if noun == "주":
            scale.shares = power
        elif noun != "%" and len(money) == 1:
            scale.amounts, scale.currency = power, "KRW" if noun == "원" else "USD"
    scale.only_money = "," in scale.words
    scale.all_percent = measures == [("", "%")] and not scale.only_money
    return scale


@lru_cache(maxsize=4096)
def currency_in(text: str) -> str | None:
    """The ISO code of the currency that `text` names, or `$` for dollars of no stated country."""
    lower = text.lower()
    found = [code for code, pattern in _CURRENCIES.items() if pattern.search(lower)]
    named = [code for code in found if code != "$"] or found
    return named[0] if len(named) == 1 else None


def scaled(digits: str, power: int) -> Decimal:
    """Times ten to the `power`, written in full, since `1.2E+9` is no way to show a sum."""
    if power <= 0:
        return Decimal(digits).scaleb(power) if power else Decimal(digits)
    whole, _, decimals = digits.partition(".")
    decimals = decimals.ljust(power, "0")
    return Decimal(f"{whole}{decimals[:power]}.{decimals[power:]}")

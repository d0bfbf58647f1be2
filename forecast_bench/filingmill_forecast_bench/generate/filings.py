"""Who filed each input and when, which 10-Qs are hidden, and what each leaves visible."""

import hashlib
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from selectolax.lexbor import LexborHTMLParser

from filingmill_builder.base import limits
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.convert import NotAFilingError
from filingmill_builder.figures.dates import when_in
from filingmill_builder.inputs import Input
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.parse.html import parse_html
from filingmill_builder.readers.ixbrl import cover_metadata
from filingmill_builder.readers.submission import header_metadata
from filingmill_builder.sniff import document_format, start_of
from filingmill_builder.sniff.saved import as_filed
from filingmill_builder.sniff.strays import refuse_strays

QUARTERLY = ("10-Q", "10-QSB", "10QSB")
_ANNUAL = ("10-K", "10-KT", "10-K405", "10-KSB", "10KSB", "10KSB40")
# Days after the period, for large accelerated, accelerated and all other filers.
_DAYS = dict.fromkeys((*QUARTERLY, "10-QT"), (40, 40, 45)) | dict.fromkeys(_ANNUAL, (60, 75, 90))
_OWN_ROLES = ("filer", "issuer", "subject company")
_YEARS = range(1900, 2200)
_COVER_CHARACTERS = 8000
_FORM = re.compile(r"(?i)\bform\s+(10-[QK](?:SB|405|T)?(?:/A)?)(?!\w)")
_PERIOD = re.compile(r"(?i)\bfor the (?:\w+ ){1,2}ended:? (.{8,30})")
_REGISTRANT = re.compile(r"(?i)([^\n]+)\n[\s_-]*\(\s*exact\s+name\s+of")
_EMPLOYER_NUMBER = re.compile(r"(?<![\d-])(\d\d)-(\d{7})(?![\d-])")
_COUNTED_ON = re.compile(r"(?i).{0,150}\boutstanding\b.{0,150}")
_UNKNOWN = "has no SEC header, and no cover that gives its issuer, form and period"
_LINE_END = "\ue000"
_BLOCKS = "p, div, br, tr, td, h1, h2, h3, h4, center"
_BUSINESS_DAYS_FOR_8K = 4

_MONDAY, _THURSDAY, _FRIDAY = 0, 3, 4
_FIXED_HOLIDAYS = {(1, 1), (6, 19), (7, 4), (11, 11), (12, 25)}
# A month, a weekday, and the first date on which the holiday can fall.
_MOVING_HOLIDAYS = [
    *((month, _MONDAY, first) for month, first in ((1, 15), (2, 15), (5, 25), (9, 1), (10, 8))),
    (11, _THURSDAY, 22),
]
YEARS = 5


@dataclass(frozen=True, slots=True)
class Filing:
    """The input numbered `number`. `key` is the same for copies, and `ciks` are all its issuers.

    Where nothing gives a CIK, `cik` is `ein` and the employer number on the cover.
    """

    number: int
    origin: str
    key: str
    cik: str
    ciks: tuple[str, ...]
    company: str
    form: str
    period: date | None
    filed: date
    estimated: bool

    @property
    def is_periodic(self) -> bool:
        return self.form.removesuffix("/A") in _DAYS


def describe(task: tuple[int, Input]) -> Filing | str:
    """The filing, or why this input can have no place in a company's history."""
    number, found = task
    try:
        with found.open() as saved:
            if not len(saved):
                raise InputError("is empty")
            body = as_filed(saved)
            if metadata := header_metadata(body):
                return _filing(number, found.origin, metadata)
            refuse_strays(start_of(body))
            kind = document_format(body)
            if kind not in ("html", "text"):
                return _UNKNOWN
            limits.check_size(len(body), limits.DOCUMENT_BYTES)
            return _bare(number, found.origin, decode(body.read()), kind == "html")
    except NotAFilingError as error:
        return str(error)


def _filing(number: int, origin: str, metadata: Metadata) -> Filing | str:
    cik, filed = metadata.cik, metadata.filing_date
    if not (cik and filed and metadata.form_type):
        return "does not give its CIK, form and filing date"
    issuers = [filer.cik for filer in metadata.filers if filer.cik and filer.role in _OWN_ROLES]
    return Filing(
        number=number,
        origin=origin,
        key=metadata.id or origin,
        cik=cik,
        ciks=tuple(dict.fromkeys([cik, *issuers])),
        company=metadata.company or f"issuer {cik}",
        form=metadata.form_type,
        period=metadata.period if metadata.period and metadata.period.year in _YEARS else None,
        filed=filed,
        estimated=False,
    )


def _bare(number: int, origin: str, text: str, is_html: bool) -> Filing | str:
    """A document with no header counts as filed on its deadline, unless its cover is later."""
    tree = LexborHTMLParser(text if is_html else "")
    metadata = cover_metadata(parse_html(tree.raw_html))
    category = tree.css_first('[name="dei:EntityFilerCategory"]')
    size = category.text() if category else ""
    is_amendment, counted = _is_flagged_amendment(tree), _tagged_count_days(tree)
    if not metadata.cik:
        cover = (_lines_of(tree) if is_html else text).lstrip()[:_COVER_CHARACTERS]
        metadata, flat = _printed_cover(cover), " ".join(cover.split())
        is_amendment = "amendment no" in flat.lower()
        counted = [day for each in _COUNTED_ON.findall(flat) for day in _days_in(each)]
    form, period = metadata.form_type, metadata.period
    if not (metadata.cik and form and period and period.year in _YEARS):
        return _UNKNOWN
    if form.endswith("/A") or is_amendment:
        return "is an amendment with no SEC header, so nothing bounds its date"
    due = deadline(form, period, size)
    if due is None:
        return f"is a {form} with no SEC header, so nothing bounds its date"
    filed = max([due, *(day for day in counted if day.year in _YEARS)])
    sha256 = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
    key = f"{metadata.cik} {form} {period}" if form in _DAYS else sha256
    filing = _filing(number, origin, replace(metadata, id=key, filing_date=filed))
    return filing if isinstance(filing, str) else replace(filing, estimated=True)


def _lines_of(tree: LexborHTMLParser) -> str:
    for hidden in reversed(tree.css('head, [style*="display:none"], [style*="display: none"]')):
        hidden.decompose()
    for block in tree.css(_BLOCKS):
        block.insert_before(_LINE_END)
    lines = (" ".join(line.split()) for line in tree.text().split(_LINE_END))
    return "\n".join(filter(None, lines))


def _printed_cover(cover: str) -> Metadata:
    flat = " ".join(cover.split())
    form, period = _FORM.search(flat), _PERIOD.search(flat)
    name, employer = _REGISTRANT.search(cover), _EMPLOYER_NUMBER.search(flat)
    if not (form and period and employer):
        return Metadata()
    return Metadata(
        form_type=form[1].upper(),
        company=name[1].strip(" _-\r") or None if name else None,
        cik=f"ein{employer[1]}{employer[2]}",
        period=next(iter(_days_in(period[1])), None),
    )


def _days_in(text: str) -> list[date]:
    when = when_in(text)
    days = [day for day in when.days if day.year and day.month and day.day] if when else []
    return [date(day.year, day.month, 1) + timedelta(day.day - 1) for day in days]


def _tagged_count_days(tree: LexborHTMLParser) -> list[date]:
    """The days on which the cover counts the shares, which are shortly before it was filed."""
    facts = tree.css('[name="dei:EntityCommonStockSharesOutstanding"]')
    wanted = {fact.attrs.get("contextref") for fact in facts}
    contexts = [each for each in tree.css(r"ix\:resources [id]") if each.id in wanted]
    return [day for each in contexts for day in _days_in(each.text(separator=" "))]


def _is_flagged_amendment(tree: LexborHTMLParser) -> bool:
    flag = tree.css_first('[name="dei:AmendmentFlag"]')
    return flag is not None and "true" in f"{flag.attrs.get('format')} {flag.text()}".lower()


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


@dataclass(frozen=True, slots=True)
class Plan:
    """A hidden 10-Q for the quarter to `end`, and all its issuer's filings, oldest first."""

    hidden: Filing
    end: date
    filings: tuple[Filing, ...]

    @property
    def id(self) -> str:
        return f"{self.hidden.cik.lstrip('0') or '0'}-{self.end}"

    @property
    def visible(self) -> list[Filing]:
        """Nothing dated after the quarter's end: an earnings 8-K gives the answers away."""
        first = self.end - timedelta(round(YEARS * 365.25))
        return [
            filing
            for filing in self.filings
            if first <= filing.filed <= self.end
            # Whatever a header says, a report on this quarter or a later one came after it.
            if not (filing.is_periodic and filing.period and (self.end - filing.period).days < 30)
        ]

    def file_names(self) -> dict[str, Filing]:
        """The visible filings by their paths in the instance, which sort by date."""
        names = {}
        uses: Counter[str] = Counter()
        for filing in self.visible:
            stem = f"{filing.filed}_{re.sub(r'[^A-Z0-9]+', '-', filing.form.upper())[:20]}"
            uses[stem] += 1
            names[f"filings/{stem}{f'_{uses[stem]}' if uses[stem] > 1 else ''}.md"] = filing
        return names


def plans(filings: Iterable[Filing], after: date | None, seed: int) -> list[list[Plan]]:
    """Each issuer's possible instances, latest first. The seed orders the issuers."""
    by_cik: dict[str, list[Filing]] = defaultdict(list)
    for filing in sorted(_distinct(_with_ciks(list(filings))), key=_in_time):
        for cik in filing.ciks:
            by_cik[cik].append(filing)
    ciks = sorted(by_cik, key=lambda cik: random.Random(f"{seed} {cik}").random())
    issuers = (_issuer_plans(cik, tuple(by_cik[cik]), after) for cik in ciks)
    return [issuer for issuer in issuers if issuer]


def _issuer_plans(cik: str, filings: tuple[Filing, ...], after: date | None) -> list[Plan]:
    first_of: dict[date, Filing] = {}
    for filing in filings:
        if filing.cik == cik and filing.form in QUARTERLY and filing.period:
            first_of.setdefault(filing.period, filing)
    possible = [Plan(first_of[end], end, filings) for end in sorted(first_of, reverse=True)]
    return [
        plan
        for plan in possible
        if after is None or plan.hidden.filed > after
        if any(filing.is_periodic for filing in plan.visible)
    ]


def _with_ciks(filings: list[Filing]) -> list[Filing]:
    """A cover with no CIK takes that of the one issuer among the others that has its name."""
    by_name: dict[str, set[str]] = defaultdict(set)
    for filing in filings:
        if filing.cik.isdecimal():
            by_name[_letters(filing.company)].add(filing.cik)
    known = {}
    for filing in filings:
        ciks = by_name[_letters(filing.company)]
        if not filing.cik.isdecimal() and len(ciks) == 1:
            known[filing.cik] = min(ciks)
    return [
        replace(each, cik=cik, ciks=(cik,), key=each.key.replace(each.cik, cik))
        if (cik := known.get(each.cik))
        else each
        for each in filings
    ]


def _distinct(filings: Iterable[Filing]) -> list[Filing]:
    """One of each filing. A whole submission has its true date, so it wins over a bare copy."""
    unique = list({filing.key: filing for filing in filings}.values())
    dated = {(filing.cik, filing.form, filing.period) for filing in unique if not filing.estimated}
    return [
        filing
        for filing in unique
        if not filing.estimated or (filing.cik, filing.form, filing.period) not in dated
    ]


def _in_time(filing: Filing) -> tuple[date, date, str]:
    return filing.filed, filing.period or filing.filed, filing.key


def _letters(name: str) -> str:
    """The header's `KETTLE CORP` is the cover's `Kettle Corporation`."""
    return re.sub(
        r"\b(?:corp|inc|co|company|ltd|limited)(?:oration|orporated)?\b|\W", "", name.lower()
    )

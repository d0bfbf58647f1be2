"""Which 10-Qs are hidden, and which filings each of them leaves visible."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from filingmill_forecast_bench.generate.filings import QUARTERLY, Filing

YEARS = 5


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

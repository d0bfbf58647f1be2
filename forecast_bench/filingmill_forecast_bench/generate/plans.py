"""Which 10-Qs are hidden, and which filings each of them leaves visible."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from filingmill_forecast_bench.generate.filings import Filing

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
    for filing in sorted(_distinct(filings), key=_in_time):
        for cik in filing.ciks:
            by_cik[cik].append(filing)
    ciks = sorted(by_cik, key=lambda cik: random.Random(f"{seed} {cik}").random())
    issuers = (_issuer_plans(cik, tuple(by_cik[cik]), after) for cik in ciks)
    return [issuer for issuer in issuers if issuer]


def _issuer_plans(cik: str, filings: tuple[Filing, ...], after: date | None) -> list[Plan]:
    first_of: dict[date, Filing] = {}
    for filing in filings:
        if filing.cik == cik and filing.form == "10-Q" and filing.inline and filing.period:
            first_of.setdefault(filing.period, filing)
    possible = [Plan(first_of[end], end, filings) for end in sorted(first_of, reverse=True)]
    return [
        plan
        for plan in possible
        if after is None or plan.hidden.filed > after
        if any(filing.is_periodic for filing in plan.visible)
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

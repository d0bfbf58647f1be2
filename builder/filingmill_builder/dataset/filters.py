"""Choosing filings by form type and filing date, and sorting forms into families."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from filingmill_builder.base.errors import SetupError
from filingmill_builder.dataset.manifest import Settings

OTHER = "other"
FAMILIES = frozendict(
    {
        "10-K": "10-K*,10K*",
        "10-Q": "10-Q*,10Q*",
        "8-K": "8-K*",
        "20-F": "20-F,20-F/A,40-F,40-F/A",
        "6-K": "6-K,6-K/A",
        "proxy": "DEF*,PRE*,DFAN*,DFRN*,PRRN*,PX14*",
        "prospectus": "S-*,F-*,SB-*,424*,425,FWP,POS AM,POSASR",
        "ownership": "3,3/A,4,4/A,5,5/A,144,144/A,SC 13D*,SC 13G*,SCHEDULE 13*",
        "13F": "13F*",
        "fund": "N-*,NPORT*,NSAR*,485*,486*,497*,24F*",
    }
)
"""The form types of each family, as `--form` takes them. Any other form is in `other`."""


def filters_of(
    forms: str | Iterable[str],
    since: date | str | None,
    until: date | str | None,
    dated_only: bool = False,
) -> Settings:
    """Settings that hold only the filters, in one spelling, so that equal filters compare equal."""
    listed = ",".join([forms] if isinstance(forms, str) else forms).split(",")
    names = sorted({_plain(name) for name in listed} - {""})
    first, last = iso_day(since), iso_day(until)
    if first and last and first > last:
        raise SetupError(f"no day is both since {first} and until {last}")
    return Settings(forms=tuple(names), since=first, until=last, dated_only=dated_only)


def has_filters(settings: Settings) -> bool:
    return bool(settings.forms or settings.since or settings.until or settings.dated_only)


def excludes(settings: Settings, form: str | None, day: str | None, partial: bool = False) -> bool:
    """Whether the filters leave out a filing of this form type, filed on this ISO day.

    A filing with no date is kept, unless the settings are `dated_only`. Where the facts are
    `partial`, what is missing may yet be found, and leaves nothing out.
    """
    if settings.forms and (form or not partial) and not is_among(form or "", settings.forms):
        return True
    if not day:
        return settings.dated_only and not partial
    return not (settings.since or day) <= day <= (settings.until or day)


def is_among(form: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches the form type. In a pattern, `*` stands for anything.

    >>> is_among("10-k/a", ["10-K*"]), is_among("10-K/A", ["10-K"])
    (True, False)
    """
    either = "|".join(re.escape(_plain(pattern)).replace(r"\*", ".*") for pattern in patterns)
    return re.fullmatch(either, _plain(form)) is not None


@lru_cache(maxsize=1024)
def family_of(form: str | None) -> str:
    """The key of FAMILIES that a form type belongs to, or `other`."""
    fitting = (name for name, forms in FAMILIES.items() if is_among(form or "", forms.split(",")))
    return next(fitting, OTHER)


def iso_day(day: date | str | None) -> str | None:
    try:
        return None if day is None else date.fromisoformat(str(day)[:10]).isoformat()
    except ValueError:
        raise SetupError(f"a date is written as 2025-12-31, not as {day}") from None


def ciks_of(ciks: str | int | Iterable[str | int]) -> frozenset[str]:
    """CIKs as they are typed or pasted from a saved list, each padded to ten digits.

    >>> sorted(ciks_of("CIK320193; 0009900001"))
    ['0000320193', '0009900001']
    """
    given = " ".join(map(str, [ciks] if isinstance(ciks, str | int) else ciks))
    listed = re.sub('CIK|[,;"\ufeff]', " ", given.upper()).split()
    for cik in listed:
        if not re.fullmatch("[0-9]{1,10}", cik):
            raise SetupError(f"a CIK is a number of up to ten digits, not {cik}")
    return frozenset(cik.zfill(10) for cik in listed)


def _plain(form: str) -> str:
    return " ".join(form.upper().split())

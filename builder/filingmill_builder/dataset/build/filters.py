"""Which filings a dataset takes: by form type and by filing date."""

import re
from collections.abc import Iterable
from datetime import date

from filingmill_builder.base.errors import SetupError
from filingmill_builder.dataset.manifest import Settings
from filingmill_builder.model.metadata import Metadata


def filters_of(
    forms: str | Iterable[str], since: date | str | None, until: date | str | None
) -> Settings:
    """Settings that hold only the filters, in one spelling, so that equal filters compare equal."""
    listed = ",".join([forms] if isinstance(forms, str) else forms).split(",")
    names = sorted({_plain(name) for name in listed} - {""})
    first, last = _day(since), _day(until)
    if first and last and first > last:
        raise SetupError(f"no day is both since {first} and until {last}")
    return Settings(forms=tuple(names), since=first, until=last)


def has_filters(settings: Settings) -> bool:
    return bool(settings.forms or settings.since or settings.until)


def excluded(settings: Settings, metadata: Metadata, partial: bool = False) -> bool:
    """A filing that does not state what a filter asks about is left out.

    Where the metadata is `partial`, what it lacks may yet be found, and counts for nothing.
    """
    form, day = metadata.form_type, metadata.filing_date
    if settings.forms and (form or not partial) and not _is_among(form or "", settings.forms):
        return True
    if day is None:
        return bool(settings.since or settings.until) and not partial
    return not (settings.since or "0") <= day.isoformat() <= (settings.until or "a")


def _is_among(form: str, patterns: tuple[str, ...]) -> bool:
    either = "|".join(re.escape(pattern).replace(r"\*", ".*") for pattern in patterns)
    return re.fullmatch(either, _plain(form)) is not None


def _plain(form: str) -> str:
    return " ".join(form.upper().split())


def _day(day: date | str | None) -> str | None:
    try:
        return None if day is None else date.fromisoformat(str(day)[:10]).isoformat()
    except ValueError:
        raise SetupError(f"a date is written as 2025-12-31, not as {day}") from None

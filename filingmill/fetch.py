"""Downloading filings from EDGAR and DART."""

import os
from collections.abc import Iterable
lazy from datetime import date
lazy from pathlib import Path

from filingmill_builder.base.errors import require
lazy from filingmill_builder.base.outputs import output_folder
lazy from filingmill_builder.fetch import Fetched
lazy from filingmill_builder.fetch.dart import Dart
lazy from filingmill_builder.fetch.edgar import Edgar, checked_query
lazy from filingmill_builder.fetch.job import day_range, fetch_all

__all__ = ["Day", "Fetched", "dart", "edgar"]

type Day = date | str | None

RATE = 8.0


def edgar(
    output: str | os.PathLike[str],
    *,
    start: Day = None,
    end: Day = None,
    ciks: int | str | Iterable[int | str] = (),
    forms: str | Iterable[str] = (),
    identity: str | None = None,
    limit: int | None = None,
    rate: float = RATE,
    server: str | None = None,
    progress: bool = False,
) -> Fetched:
    """Save the daily archives from `start` to `end` or, given `ciks` or `forms`, single filings.

    `forms` are patterns as in `build`: `10-K*` takes amendments too. `identity` is your name and
    e-mail address, by default EDGAR_IDENTITY. Files that are there already are not fetched again.
    """
    folder = _prepared(output)
    query = checked_query(_listed(ciks), _listed(forms), *day_range(start, end))
    service = Edgar(identity or os.environ.get("EDGAR_IDENTITY"), rate, server, folder)
    with service.client as client:
        return fetch_all(client, service.wanted(query), limit, progress, list_first=True)


def dart(
    output: str | os.PathLike[str],
    *,
    start: Day = None,
    end: Day = None,
    companies: str | Iterable[str] = (),
    kinds: str | Iterable[str] = (),
    key: str | None = None,
    limit: int | None = None,
    rate: float = RATE,
    server: str | None = None,
    progress: bool = False,
) -> Fetched:
    """Save the filings of `companies` (names, stock codes or DART's codes), or of a range of days.

    `kinds` are OpenDART's codes, such as `A001` for annual reports. `key` is by default
    DART_API_KEY. When the key's daily quota ends, this raises `ServiceError`; call it again the
    next day, and it goes on from there.
    """
    folder = _prepared(output)
    service = Dart(key or os.environ.get("DART_API_KEY"), rate, server, folder)
    with service.key_hidden(), service.client as client:
        wanted = service.wanted(_listed(companies), _listed(kinds), *day_range(start, end))
        return fetch_all(client, wanted, limit, progress, list_first=False)


def _prepared(output: str | os.PathLike[str]) -> Path:
    require("fetch", "httpx2", "tenacity", "filelock")
    return Path(output_folder(output))


def _listed(values: int | str | Iterable[int | str]) -> list[str]:
    return [str(values)] if isinstance(values, int | str) else [str(value) for value in values]

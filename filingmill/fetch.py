"""Downloading filings from EDGAR and DART."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from filingmill_builder.base.errors import require

if TYPE_CHECKING:
    from filingmill_builder.fetch.job import Day, Fetched

__all__ = ["dart", "edgar"]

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

    `identity` is your name and e-mail address, by default EDGAR_IDENTITY. Files that are there
    already are not fetched again. The result has `.paths`, `.absent` and `.failed`.
    """
    _require()
    from filingmill_builder.fetch.edgar import Edgar, checked_query
    from filingmill_builder.fetch.job import day_range, fetch_all

    query = checked_query(_listed(ciks), _listed(forms), *day_range(start, end))
    service = Edgar(identity or os.environ.get("EDGAR_IDENTITY"), rate, server)
    with service.client as client:
        return fetch_all(client, service.wanted(query), output, limit, progress)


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
    DART_API_KEY. The result has `.paths`, `.absent` and `.failed`.
    """
    _require()
    from filingmill_builder.fetch.dart import Dart
    from filingmill_builder.fetch.job import day_range, fetch_all

    service = Dart(key or os.environ.get("DART_API_KEY"), rate, server)
    with service.key_hidden(), service.client as client:
        wanted = service.wanted(_listed(companies), _listed(kinds), *day_range(start, end))
        return fetch_all(client, wanted, output, limit, progress)


def _require() -> None:
    require("fetch", "httpx2", "tenacity", "filelock")


def _listed(values: int | str | Iterable[int | str]) -> list[str]:
    return [str(values)] if isinstance(values, int | str) else [str(value) for value in values]

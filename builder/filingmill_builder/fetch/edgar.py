"""EDGAR: the daily feed's archives, or single submissions by company and form."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path
from typing import Annotated

import msgspec

from filingmill_builder.base.body import CHUNK, Body
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.dataset.filters import ciks_of, filters_of, is_among
from filingmill_builder.fetch.client import AbsentError, BannedError, Client, ReplyError
from filingmill_builder.fetch.job import Wanted
from filingmill_builder.inputs.input import is_tar
from filingmill_builder.parse.submission.envelope import is_submission
from filingmill_builder.readers.submission import header_metadata
from filingmill_builder.sniff.strays import (
    RATE_LIMIT_PAGE,
    STORAGE_ERROR,
    UNDECLARED_PAGE,
    error_page,
)

_MOST_REQUESTS = 10.0
_BAN_SECONDS = 630.0  # ten minutes, and a margin
# A page's stated days are not exact: it can hold filings from the day after its `filingTo`.
_PAGE_MARGIN = timedelta(days=7)
_ARCHIVES = "https://www.sec.gov"
_DATA = "https://data.sec.gov"
_FIRST_DAY = date(1993, 1, 1)
_IDENTITY = re.compile(r"[^\r\n\0]*\w[^\r\n\0]* <?[^@\s]+@[^@\s]+\.\w[^\r\n\0]*")
# Names from the server go into paths, so they must have the form that is expected.
_ACCESSION = re.compile(r"\A[0-9]{10}-[0-9]{2}-[0-9]{6}\Z")
_PAGE_NAME = r"\ACIK[0-9]{10}-submissions-[0-9]+\.json\Z"
_LAST_LINE = re.compile(rb"</(?:SEC|IMS)-DOCUMENT>|-----END PRIVACY-ENHANCED|</SUBMISSION>")


class _Entry(msgspec.Struct):
    cik: int
    accession: str
    form: str
    filed: date


class _Columns(msgspec.Struct, rename="camel"):
    """A page of a company's filings, as data.sec.gov sends it."""

    accession_number: list[Annotated[str, msgspec.Meta(pattern=_ACCESSION.pattern)]]
    form: list[str]
    filing_date: list[date]

    def entries(self, cik: int) -> list[_Entry]:
        rows = zip(self.accession_number, self.form, self.filing_date, strict=True)
        return [_Entry(cik, *row) for row in rows]


class _OlderPage(msgspec.Struct, rename="camel"):
    name: Annotated[str, msgspec.Meta(pattern=_PAGE_NAME)]
    filing_from: date
    filing_to: date


class _Filings(msgspec.Struct):
    recent: _Columns
    files: tuple[_OlderPage, ...] = ()


class _Company(msgspec.Struct):
    filings: _Filings


@dataclass(frozen=True, slots=True)
class Query:
    """What to fetch. With neither companies nor forms, it is the daily archives."""

    ciks: tuple[int, ...]
    forms: tuple[str, ...]
    first: date
    last: date


def checked_query(
    ciks: list[str], forms: list[str], first: date | None, last: date | None
) -> Query:
    """Read CIKs and form patterns as `build` reads them, and keep the days within EDGAR's."""
    numbers = [int(cik) for given in ciks for cik in sorted(ciks_of(given))]
    patterns = filters_of(forms, None, None).forms
    # An empty shell variable must not start a download of everything.
    if (ciks and not numbers) or (forms and not patterns):
        raise SetupError("a CIK or a form is empty: give its value, or leave out the option")
    if not numbers and first is None:
        raise SetupError("say what to fetch: a first day (--from), or a company (--cik)")
    today = date.today()
    days = max(first or _FIRST_DAY, _FIRST_DAY), min(last or today, today)
    return Query(tuple(dict.fromkeys(numbers)), patterns, *days)


class Edgar:
    """Lists what a query asks of the SEC. `server` stands in for both of its hosts."""

    def __init__(self, identity: str | None, rate: float, server: str | None, folder: Path) -> None:
        if not identity or not _IDENTITY.fullmatch(identity.strip()):
            raise SetupError(
                "the SEC asks who is fetching: give your name and e-mail address, as in "
                '--identity "Your Name you@example.com", or set EDGAR_IDENTITY'
            )
        if not 0 < rate <= _MOST_REQUESTS:
            raise SetupError(
                f"the SEC allows up to {_MOST_REQUESTS:g} requests a second, not {rate:g}"
            )
        www, self._data = (server.rstrip("/"),) * 2 if server else (_ARCHIVES, _DATA)
        self._archives = f"{www}/Archives/edgar"
        self._was_served = False
        self.client = Client(
            "the SEC",
            [www, self._data],
            folder,
            rate=rate,
            agent=identity.strip(),
            judge=self._judge,
        )

    def wanted(self, query: Query) -> Iterator[Wanted]:
        if not query.ciks and not query.forms:
            yield from self._daily_archives(query)
            return
        seen = set()
        is_chosen = cache(lambda form: not query.forms or is_among(form, query.forms))
        for entry in self._of_companies(query) if query.ciks else self._of_quarters(query):
            in_time = query.first <= entry.filed <= query.last
            if in_time and is_chosen(entry.form) and entry.accession not in seen:
                seen.add(entry.accession)
                yield Wanted(
                    f"{entry.cik:010}/{entry.accession}.txt",
                    f"{self._archives}/data/{entry.cik}/{entry.accession}.txt",
                    partial(_is_whole_submission, entry.accession),
                    listed=True,
                )

    def _judge(self, status: int, head: bytes) -> None:
        page = None if is_submission(Body.of(head)) else error_page(head)
        if page == UNDECLARED_PAGE and not self._was_served:
            raise SetupError(
                "the SEC takes these requests for an undeclared tool's: check the identity"
            )
        # The SEC's storage answers 403 for a file that does not exist.
        if status == HTTPStatus.FORBIDDEN and page == STORAGE_ERROR:
            raise AbsentError
        is_refusal = status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)
        if is_refusal or page in (RATE_LIMIT_PAGE, UNDECLARED_PAGE):
            raise BannedError(
                "the SEC is still blocking this address after ten minutes with no request from"
                " here: stop other programs that ask it, or lower --rate",
                _BAN_SECONDS,
            )
        self._was_served |= status == HTTPStatus.OK

    def _daily_archives(self, query: Query) -> Iterator[Wanted]:
        for day in map(
            date.fromordinal, range(query.first.toordinal(), query.last.toordinal() + 1)
        ):
            name = f"{day:%Y%m%d}.nc.tar.gz"
            url = f"{self._archives}/Feed/{day.year}/QTR{_quarter(day) % 4 + 1}/{name}"
            yield Wanted(f"{day.year}/{name}", url, _is_whole_archive)

    def _of_companies(self, query: Query) -> Iterator[_Entry]:
        """Each company's filings, newest first. Older pages are read only if they are in range."""
        for cik in query.ciks:
            url = f"{self._data}/submissions/CIK{cik:010}.json"
            try:
                entries, pages = self.client.get(url, partial(_first_page, cik, query))
            except AbsentError:
                raise SetupError(f"the SEC knows no company with CIK {cik}") from None
            yield from entries
            for page in pages:
                try:
                    yield from self.client.get(
                        f"{self._data}/submissions/{page}", partial(_older_page, cik)
                    )
                except AbsentError:
                    raise ReplyError(
                        f"the SEC lists the page {page}, but does not have it"
                    ) from None

    def _of_quarters(self, query: Query) -> Iterator[_Entry]:
        for quarter in range(_quarter(query.first), _quarter(query.last) + 1):
            name = f"{quarter // 4}/QTR{quarter % 4 + 1}"
            try:
                yield from self.client.get(f"{self._archives}/full-index/{name}/master.idx", _index)
            except AbsentError:
                if quarter < _quarter(date.today()):  # a quarter's first days have no index yet
                    raise ReplyError(f"the SEC has no index for {name}") from None


def _quarter(day: date) -> int:
    return day.year * 4 + (day.month - 1) // 3


def _first_page(cik: int, query: Query, reply: bytes) -> tuple[list[_Entry], list[str]]:
    """Return the recent filings, and the names of the older pages that may be in range."""
    filings = msgspec.json.decode(reply, type=_Company).filings
    first, last = query.first - _PAGE_MARGIN, query.last + _PAGE_MARGIN
    pages = [page for page in filings.files if page.filing_from <= last and page.filing_to >= first]
    return filings.recent.entries(cik), [page.name for page in pages]


def _older_page(cik: int, reply: bytes) -> list[_Entry]:
    return msgspec.json.decode(reply, type=_Columns).entries(cik)


def _index(reply: bytes) -> list[_Entry]:
    """A master index: `CIK|Company Name|Form Type|Date Filed|File Name`, under a rule."""
    entries = []
    for line in re.split(r"(?m)^-{20,}\s*", reply.decode("latin-1"), maxsplit=1)[1].split("\n"):
        if line.strip():
            cik, *_, form, filed, path = line.strip().split("|")  # a name may hold a bar
            accession = path.rpartition("/")[2].removesuffix(".txt")
            if not _ACCESSION.match(accession):
                raise ValueError(accession)
            entries.append(_Entry(int(cik), accession, form, date.fromisoformat(filed)))
    return entries


def _is_whole_submission(accession: str, path: Path) -> bool:
    body = Body.of(str(path))
    try:
        metadata = header_metadata(body)
    except InputError:
        return False
    is_that_one = metadata is not None and metadata.id in (accession, None)
    return is_that_one and _LAST_LINE.search(body.tail(1024)) is not None


def _is_whole_archive(path: Path) -> bool:
    try:
        with gzip.open(path) as archive:
            first = archive.read(512)
            while archive.read(CHUNK):  # the sum is checked at the end
                pass
    except gzip.BadGzipFile, EOFError, zlib.error:
        return False
    return is_tar(first) or first == bytes(512)

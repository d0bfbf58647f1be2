"""EDGAR: the daily feed's archives, or single submissions by company and form."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

from filingmill_builder.base.body import CHUNK, Body
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.fetch.client import AbsentError, BlockedError, Client, ReplyError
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

MOST_REQUESTS = 10.0
_ARCHIVES = "https://www.sec.gov"
_DATA = "https://data.sec.gov"
_FIRST_DAY = date(1993, 1, 1)
_IDENTITY = re.compile(r"[^\r\n\0]*\w[^\r\n\0]* <?[^@\s]+@[^@\s]+\.\w[^\r\n\0]*")
_ACCESSION = re.compile(r"\d{10}-\d\d-\d{6}", re.A)
_PAGE_NAME = re.compile(r"CIK\d{10}-submissions-\d+\.json", re.A)
_LAST_LINE = re.compile(rb"</(?:SEC|IMS)-DOCUMENT>|-----END PRIVACY-ENHANCED|</SUBMISSION>")


@dataclass(frozen=True, slots=True)
class _Entry:
    cik: int
    accession: str
    form: str
    filed: date


@dataclass(frozen=True, slots=True)
class Query:
    """What to fetch. With neither companies nor forms, it is the daily archives."""

    ciks: tuple[int, ...]
    forms: frozenset[str]
    first: date
    last: date

    def admits(self, entry: _Entry) -> bool:
        in_time = self.first <= entry.filed <= self.last
        return in_time and (not self.forms or entry.form.upper() in self.forms)


def checked_query(
    ciks: Iterable[int | str], forms: Iterable[str], first: date | None, last: date | None
) -> Query:
    numbers = []
    for cik in ciks:
        found = re.fullmatch(r"(?:CIK)?(\d{1,10})", str(cik).strip(), re.A | re.I)
        if not found:
            raise SetupError(f"{cik!r} is not a CIK, which is a number of up to ten digits")
        numbers.append(int(found[1]))
    if not numbers and first is None:
        raise SetupError("say what to fetch: a first day (--from), or a company (--cik)")
    names = frozenset(form.strip().upper() for form in forms)
    today = date.today()
    return Query(
        tuple(dict.fromkeys(numbers)),
        names,
        max(first or _FIRST_DAY, _FIRST_DAY),
        min(last or today, today),
    )


class Edgar:
    """`server` stands in for both of the SEC's hosts."""

    def __init__(self, identity: str | None, rate: float, server: str | None) -> None:
        if not identity or not _IDENTITY.fullmatch(identity.strip()):
            raise SetupError(
                "the SEC asks who is fetching: give your name and e-mail address, as in "
                '--identity "Your Name you@example.com", or set EDGAR_IDENTITY'
            )
        if not 0 < rate <= MOST_REQUESTS:
            raise SetupError(
                f"the SEC allows up to {MOST_REQUESTS:g} requests a second, not {rate:g}"
            )
        www, self._data = (server.rstrip("/"),) * 2 if server else (_ARCHIVES, _DATA)
        self._archives = f"{www}/Archives/edgar"
        self.client = Client("the SEC", [www, self._data], rate, identity.strip(), _judge)

    def wanted(self, query: Query) -> Iterator[Wanted]:
        if not query.ciks and not query.forms:
            yield from self._daily_archives(query)
            return
        seen = set()
        for entry in self._of_companies(query) if query.ciks else self._of_quarters(query):
            if query.admits(entry) and entry.accession not in seen:
                seen.add(entry.accession)
                yield Wanted(
                    f"{entry.cik:010}/{entry.accession}.txt",
                    f"{self._archives}/data/{entry.cik}/{entry.accession}.txt",
                    partial(_is_whole_submission, entry.accession),
                    listed=True,
                )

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


def _judge(status: int, head: bytes) -> None:
    if is_submission(Body.of(head)):
        return
    page = error_page(head)
    if page == UNDECLARED_PAGE:
        raise SetupError(
            "the SEC takes these requests for an undeclared tool's: check the identity"
        )
    # The SEC's storage answers 403 for a file that does not exist.
    if status == HTTPStatus.FORBIDDEN and page == STORAGE_ERROR:
        raise AbsentError
    if page == RATE_LIMIT_PAGE or status == HTTPStatus.FORBIDDEN:
        raise BlockedError("the SEC is blocking this address; that usually ends after ten minutes")


def _first_page(cik: int, query: Query, reply: bytes) -> tuple[list[_Entry], list[str]]:
    filings = json.loads(reply)["filings"]
    pages = [
        _matching(_PAGE_NAME, page["name"])
        for page in filings.get("files", [])
        if page["filingFrom"] <= query.last.isoformat()
        and page["filingTo"] >= query.first.isoformat()
    ]
    return _entries(cik, filings["recent"]), pages


def _older_page(cik: int, reply: bytes) -> list[_Entry]:
    return _entries(cik, json.loads(reply))


def _entries(cik: int, columns: dict[str, Any]) -> list[_Entry]:
    rows = zip(columns["accessionNumber"], columns["form"], columns["filingDate"], strict=True)
    return [
        _Entry(cik, _matching(_ACCESSION, accession), str(form), date.fromisoformat(filed))
        for accession, form, filed in rows
    ]


def _index(reply: bytes) -> list[_Entry]:
    """A master index: `CIK|Company Name|Form Type|Date Filed|File Name`, under a rule."""
    entries = []
    for line in re.split(r"(?m)^-{20,}\s*", reply.decode("latin-1"), maxsplit=1)[1].split("\n"):
        if line.strip():
            cik, *_, form, filed, path = line.strip().split("|")  # a name may hold a bar
            accession = _matching(_ACCESSION, path.rpartition("/")[2].removesuffix(".txt"))
            entries.append(_Entry(int(cik), accession, form, date.fromisoformat(filed)))
    return entries


def _matching(pattern: re.Pattern[str], name: str) -> str:
    """Names from the server go into paths, so they must have the form that is expected."""
    if not pattern.fullmatch(name):
        raise ValueError(name)
    return name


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

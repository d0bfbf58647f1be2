"""OpenDART: the original documents of filings, by company or by dates."""

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Annotated
from unicodedata import normalize

import msgspec
from lxml import etree

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.files import write_bytes
from filingmill_builder.base.version import VERSION
from filingmill_builder.fetch.client import AbsentError, BlockedError, Client, ReplyError
from filingmill_builder.fetch.job import Wanted

_SERVER = "https://opendart.fss.or.kr"
_FIRST_DAY = date(1999, 1, 1)
_KOREA = timezone(timedelta(hours=9))
_ONE_DAY = timedelta(days=1)
_SETTLED_AFTER = timedelta(days=7)  # what OpenDART says of older days is kept, to save quota
# OpenDART speaks TLS 1.2 without ECDHE, and Python may offer nothing else by default.
_CIPHERS = (
    "DHE-RSA-AES256-GCM-SHA384",
    "DHE-RSA-AES128-GCM-SHA256",
    "DHE-RSA-AES128-SHA256",
    "AES256-GCM-SHA384",
    "AES128-GCM-SHA256",
)
_PAGE = 100
_MOST_REQUESTS = 15.0
_STATUS = re.compile(
    rb'\s*(?:(?:<\?xml[^>]*>\s*)?<result>\s*<status>|\{[^\[]*?"status"\s*:\s*")(\d{3})'
)
_WRONG_SETUP = {
    "010": "does not know the key",
    "011": "has suspended the key",
    "012": "does not take the key from this address",
    "100": "finds a value in the request invalid",
    "101": "finds the request improper",
    "901": "says that the key's account has expired",
}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


# A receipt number goes into a path, so it must have the form that is expected.
_Receipt = Annotated[str, msgspec.Meta(pattern=r"\A[0-9]{14}\Z")]


class _Listed(msgspec.Struct):
    rcept_no: _Receipt


class _Page(msgspec.Struct):
    """A page of a search's results."""

    total_count: int
    total_page: int
    filings: list[_Listed] = msgspec.field(name="list")


@dataclass(frozen=True, slots=True)
class _Company:
    code: str
    name: str
    stock_code: str


class Dart:
    """Lists the filings to download from OpenDART, with as few calls as it can."""

    def __init__(self, key: str | None, rate: float, server: str | None, folder: Path) -> None:
        self._key = (key or "").strip()
        if not re.fullmatch(r"[\w-]+", self._key, re.A):
            raise SetupError("OpenDART needs a key, which it gives for free: set DART_API_KEY")
        if not 0 < rate <= _MOST_REQUESTS:
            raise SetupError(
                f"the rate is up to {_MOST_REQUESTS:g} requests a second, not {rate:g}"
            )
        self._api = f"{(server or _SERVER).rstrip('/')}/api"
        self._today = datetime.now(_KOREA).date()
        self._settled = f"{self._today - _SETTLED_AFTER:%Y%m%d}"
        agent = f"filingmill/{VERSION}"
        self.client = Client(
            "OpenDART", [self._api], folder, rate=rate, agent=agent, judge=_judge, ciphers=_CIPHERS
        )

    @contextmanager
    def key_hidden(self) -> Iterator[None]:
        """The key goes in each URL, and the HTTP library logs URLs."""

        def hide(record: logging.LogRecord) -> bool:
            record.msg, record.args = record.getMessage().replace(self._key, "[key]"), None
            return True

        loggers = [logging.getLogger(name) for name in ("httpx2", "httpcore2.http11")]
        for logger in loggers:
            logger.addFilter(hide)
        try:
            yield
        finally:
            for logger in loggers:
                logger.removeFilter(hide)

    def wanted(
        self, companies: list[str], kinds: Iterable[str], first: date | None, last: date | None
    ) -> Iterator[Wanted]:
        """Check the arguments now, and read each page of results only when its turn comes."""
        if not companies and first is None:
            raise SetupError("say what to fetch: a first day (--from), or a company (--company)")
        filters = [_kind_filter(kind) for kind in kinds] or [{}]
        span = max(first or _FIRST_DAY, _FIRST_DAY), min(last or self._today, self._today)
        return self._documents(companies, filters, *span)

    def _documents(
        self, companies: list[str], filters: list[dict[str, str]], first: date, last: date
    ) -> Iterator[Wanted]:
        if companies:
            # Earlier years are a search of their own, whose result can be kept.
            new_year = date(int(self._settled[:4]), 1, 1)
            spans = list(_spans(first, last, [new_year]))
            codes = self._codes(companies)
            scopes = [{"corp_code": code, **span} for code in codes for span in spans]
        else:
            # A search with no company may span three months at most.
            years = range(first.year, last.year + 1)
            months = [date(year, month, 1) for year in years for month in range(1, 13)]
            scopes = list(_spans(first, last, months))
        seen = set()
        for search in (scope | kind for scope in scopes for kind in filters):
            for receipt in self._receipts(search):
                if receipt not in seen:
                    seen.add(receipt)
                    yield Wanted(
                        f"{receipt[:8]}/{receipt}.zip",
                        f"{self._api}/document.xml",
                        _is_whole_zip,
                        settled=receipt[:8] < self._settled,
                        query={"crtfc_key": self._key, "rcept_no": receipt},
                    )

    def _receipts(self, search: dict[str, str]) -> Iterator[str]:
        """A search's receipt numbers. Those of settled days are asked for once, and then kept."""
        kept = self.client.notes / "searches" / f"{'-'.join(search.values())}.json"
        receipts: list[str] = []
        with suppress(FileNotFoundError, msgspec.DecodeError):
            yield from msgspec.json.decode(kept.read_bytes(), type=list[_Receipt])
            return
        for receipt in self._search(search):
            receipts.append(receipt)
            yield receipt
        if search["end_de"] < self._settled:
            write_bytes(kept, msgspec.json.encode(receipts), durable=False)

    def _search(self, search: dict[str, str]) -> Iterator[str]:
        # Oldest first, so that a filing which arrives meanwhile shifts no page.
        query = {**search, "crtfc_key": self._key, "sort": "date", "sort_mth": "asc"}
        parse = partial(msgspec.json.decode, type=_Page, strict=False)
        number, pages, count = 1, 1, 0
        while number <= pages:
            paging = {"page_no": str(number), "page_count": str(_PAGE)}
            try:
                page = self.client.get(f"{self._api}/list.json", parse, query | paging)
            except AbsentError:
                if number == 1:
                    return
                raise ReplyError("OpenDART's list of filings ended before its last page") from None
            yield from (filing.rcept_no for filing in page.filings)
            # A filing that is taken off the list pulls another onto a page that was read.
            number = 1 if page.total_count < count else number + 1
            pages, count = page.total_page, page.total_count

    def _codes(self, companies: list[str]) -> list[str]:
        """OpenDART's own eight digits, for each of its codes, stock codes or names."""
        if all(re.fullmatch(r"[0-9]{8}", company) for company in companies):
            return companies
        try:
            known = self.client.get(
                f"{self._api}/corpCode.xml", _companies, {"crtfc_key": self._key}
            )
        except AbsentError:
            raise ReplyError("OpenDART did not send its list of companies") from None
        return [_code_of(company, known) for company in companies]


def _judge(status: int, head: bytes) -> None:
    found = _STATUS.match(head)
    code = found[1].decode() if found else "000"
    if code in ("013", "014"):
        raise AbsentError
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):  # OpenDART says "no file" by a code
        raise SetupError(f"the server has no OpenDART API (status {status}): check its address")
    if code in _WRONG_SETUP:
        raise SetupError(f"OpenDART {_WRONG_SETUP[code]} (status {code})")
    if code == "020":
        raise ServiceError("the key's quota at OpenDART is used up until tomorrow (status 020)")
    if code == "800":
        raise BlockedError("OpenDART is closed for maintenance (status 800)")
    if code != "000":
        raise ReplyError(f"OpenDART answered with status {code}")


def _kind_filter(kind: str) -> dict[str, str]:
    code = kind.strip().upper()
    if not re.fullmatch(r"[A-J](?:[0-9]{3})?", code):
        raise SetupError(f"{kind!r} is not a kind of report such as A (periodic) or A001 (annual)")
    return {"pblntf_ty" if len(code) == 1 else "pblntf_detail_ty": code}


def _spans(first: date, last: date, cuts: list[date]) -> Iterator[dict[str, str]]:
    """The days from `first` to `last` as searches. A new one starts on each day of `cuts`."""
    starts = [first, *(cut for cut in cuts if first < cut <= last)]
    ends = [*(start - _ONE_DAY for start in starts[1:]), last]
    for start, end in zip(starts, ends, strict=True):
        if start <= end:
            yield {"bgn_de": f"{start:%Y%m%d}", "end_de": f"{end:%Y%m%d}"}


def _companies(reply: bytes) -> list[_Company]:
    try:
        with zipfile.ZipFile(io.BytesIO(reply)) as archive:
            root = etree.fromstring(archive.read(archive.infolist()[0]))
    except (*_DAMAGE, etree.XMLSyntaxError) as error:
        raise ValueError("not the list of companies") from error
    tags = ("corp_code", "corp_name", "stock_code")
    return [_Company(*[(entry.findtext(tag) or "").strip() for tag in tags]) for entry in root]


def _code_of(company: str, known: list[_Company]) -> str:
    given = normalize("NFC", company.strip())
    matches = [each for each in known if given and given in (each.code, each.name, each.stock_code)]
    if not matches:
        raise SetupError(f"OpenDART knows no company with the name or code {company!r}")
    if len(matches) > 1:
        choices = [f"{each.code} (stock {each.stock_code or 'unlisted'})" for each in matches]
        raise SetupError(f"{company!r} names several companies; give one of {', '.join(choices)}")
    return matches[0].code


def _is_whole_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(archive.namelist()) and archive.testzip() is None
    except _DAMAGE:
        return False

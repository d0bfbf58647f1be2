"""OpenDART: the original documents of filings, by company or by dates."""

import io
import json
import logging
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from unicodedata import normalize

from lxml import etree

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.version import VERSION
from filingmill_builder.fetch.client import AbsentError, BlockedError, Client, ReplyError
from filingmill_builder.fetch.job import Wanted

_SERVER = "https://opendart.fss.or.kr"
_FIRST_DAY = date(1999, 1, 1)
_KOREA = timezone(timedelta(hours=9))
_WINDOW = timedelta(days=85)  # a search with no company may span three months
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


class _NothingFoundError(AbsentError):
    """Status 013 or 014, as against a server that has no such address."""


@dataclass(frozen=True, slots=True)
class _Company:
    code: str
    name: str
    stock_code: str


class Dart:
    def __init__(self, key: str | None, rate: float, server: str | None) -> None:
        self._key = (key or "").strip()
        if not re.fullmatch(r"[\w-]+", self._key, re.A):
            raise SetupError("OpenDART needs a key, which it gives for free: set DART_API_KEY")
        if not 0 < rate <= _MOST_REQUESTS:
            raise SetupError(
                f"the rate is up to {_MOST_REQUESTS:g} requests a second, not {rate:g}"
            )
        self._api = f"{(server or _SERVER).rstrip('/')}/api"
        self.client = Client("OpenDART", [self._api], rate, f"filingmill/{VERSION}", _judge)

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
        """The arguments are checked now, and the listings read as the result is."""
        if not companies and first is None:
            raise SetupError("say what to fetch: a first day (--from), or a company (--company)")
        filters = [_kind_filter(kind) for kind in kinds] or [{}]
        today = datetime.now(_KOREA).date()
        span = max(first or _FIRST_DAY, _FIRST_DAY), min(last or today, today)
        return self._documents(companies, filters, *span)

    def _documents(
        self, companies: list[str], filters: list[dict[str, str]], first: date, last: date
    ) -> Iterator[Wanted]:
        if companies:
            scopes = [{"corp_code": code, **_days(first, last)} for code in self._codes(companies)]
        else:
            scopes = list(_windows(first, last))
        seen = set()
        for search in ({**scope, **kind} for scope in scopes for kind in filters):
            for receipt in self._receipts(search):
                if receipt not in seen:
                    seen.add(receipt)
                    query = {"crtfc_key": self._key, "rcept_no": receipt}
                    url = f"{self._api}/document.xml"
                    yield Wanted(f"{receipt[:8]}/{receipt}.zip", url, _is_whole_zip, query=query)

    def _receipts(self, search: dict[str, str]) -> Iterator[str]:
        # Oldest first, so that a filing which arrives meanwhile shifts no page.
        query = {**search, "crtfc_key": self._key, "sort": "date", "sort_mth": "asc"}
        page = pages = 1
        while page <= pages:
            paging = {"page_no": str(page), "page_count": str(_PAGE)}
            try:
                receipts, pages = self.client.get(f"{self._api}/list.json", _page, query | paging)
            except _NothingFoundError:
                return
            except AbsentError:
                raise SetupError("the server has no OpenDART search: check its address") from None
            yield from receipts
            page += 1

    def _codes(self, companies: list[str]) -> list[str]:
        """OpenDART's own eight digits, for each of its codes, stock codes or names."""
        if all(re.fullmatch(r"\d{8}", company) for company in companies):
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
        raise _NothingFoundError
    if code in _WRONG_SETUP:
        raise SetupError(f"OpenDART {_WRONG_SETUP[code]} (status {code})")
    if code == "020":
        raise ServiceError("the key's daily quota at OpenDART is used up (status 020)")
    if code == "800":
        raise BlockedError("OpenDART is closed for maintenance (status 800)")
    if code != "000":
        raise ReplyError(f"OpenDART answered with status {code}")


def _kind_filter(kind: str) -> dict[str, str]:
    code = kind.strip().upper()
    if not re.fullmatch(r"[A-J](?:\d{3})?", code):
        raise SetupError(f"{kind!r} is not a kind of report such as A (periodic) or A001 (annual)")
    return {"pblntf_ty" if len(code) == 1 else "pblntf_detail_ty": code}


def _days(first: date, last: date) -> dict[str, str]:
    return {"bgn_de": f"{first:%Y%m%d}", "end_de": f"{last:%Y%m%d}"}


def _windows(first: date, last: date) -> Iterator[dict[str, str]]:
    while first <= last:
        yield _days(first, min(first + _WINDOW, last))
        first += _WINDOW + timedelta(days=1)


def _page(reply: bytes) -> tuple[list[str], int]:
    listing = json.loads(reply)
    receipts = [entry["rcept_no"] for entry in listing["list"]]
    if not all(re.fullmatch(r"\d{14}", receipt, re.A) for receipt in receipts):
        raise ValueError("a receipt number, which goes into a path, is not 14 digits")
    return receipts, int(listing["total_page"])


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

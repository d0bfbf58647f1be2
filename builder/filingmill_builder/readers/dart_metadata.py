"""Whose filing it is, from a DART document's header, title, cover and receipt number."""

import re
from dataclasses import replace
from datetime import date

from filingmill_builder.model.blocks import Block, Heading, Paragraph, Table, block_text
from filingmill_builder.model.metadata import Filer, Metadata

_VIEWER = "https://dart.fss.or.kr/dsaf001/main.do?rcpNo="
_RECEIPT = re.compile(r"(?<!\d)((?:19|20)\d\d)(\d\d)(\d\d)\d{6}(?!\d)")
_DATE = r"(\d{4})[년.-](\d\d?)[월.-](\d\d?)[일.]?"
_PERIOD_END = re.compile(_DATE + "까지")
_ADDRESSED = re.compile(r"(?:금융위원회|금융감독원장?|거래소)귀[중하]" + _DATE)
_NAMED = re.compile(r"회\s*사\s*명\s*[:：]\s*(\S[^\n]*)")
_COMPANY = re.compile(
    r"(.{0,40}(?:주식회사|유한회사|\(주\)|㈜).{0,40}?)(?:\s*[와과]\s*그\s*종속.*)?"
)
_NOTICE_TITLE = re.compile(rf"([^/]+)/(.+?)/\({_DATE}\)")
_COVER_BLOCKS = 40
_LINES_OVER_TITLE = 6


def cover_metadata(blocks: list[Block], company: str = "", form_type: str = "") -> Metadata:
    """What the cover says, except where the file's header gave `company` and `form_type`."""
    cover = _cover(blocks)
    text = "\n".join(block_text(block) for block in cover)
    closed_up = "".join(text.split())
    titles = [block.text for block in cover if isinstance(block, Heading)]
    return _metadata(
        company or _company(cover, text),
        form_type or ("".join(titles[0].split()) if titles else ""),
        _date(_ADDRESSED.search(closed_up)),
        _date(_PERIOD_END.search(closed_up)),
    )


def notice_metadata(title: str) -> Metadata | None:
    """From a page title such as `회사/보고서/(2024.04.24)보고서`, which exchange notices have."""
    found = _NOTICE_TITLE.match(title.strip()[:300])
    return _metadata(found[1], found[2], _date(found), None) if found else None


def with_receipt(metadata: Metadata, name: str) -> Metadata:
    """Add the receipt number in `name`, by which DART names its files. It starts with the date."""
    found = _RECEIPT.search(name)
    received = _date(found)
    if found is None or received is None:
        return metadata
    return replace(metadata, id=found[0], url=_VIEWER + found[0], filing_date=received)


def _metadata(company: str, form_type: str, filed: date | None, period: date | None) -> Metadata:
    company = " ".join(company.split())
    return Metadata(
        source="dart",
        form_type=" ".join(form_type.split()) or None,
        company=company or None,
        filers=(Filer("filer", company),) if company else (),
        filing_date=filed,
        period=period,
    )


def _cover(blocks: list[Block]) -> list[Block]:
    """From the cover's title to the first section, with the few lines over that title.

    A correction stands before the cover, and a report of a material event has no cover title.
    """
    levels = [block.level if isinstance(block, Heading) else 0 for block in blocks]
    if 1 not in levels:
        tables: list[Block] = [one for one in blocks[:_COVER_BLOCKS] if isinstance(one, Table)]
        return tables[:3]
    title = levels.index(1)
    start, end = title, title + 1
    while start > max(title - _LINES_OVER_TITLE, 0) and not levels[start - 1]:
        start -= 1
    while end < min(title + _COVER_BLOCKS, len(blocks)) and not levels[end]:
        end += 1
    return blocks[start:end]


def _company(cover: list[Block], text: str) -> str:
    if named := _NAMED.search(text):
        return named[1]
    lines = [block.text.strip() for block in cover if isinstance(block, Paragraph)]
    return next((found[1] for line in lines if (found := _COMPANY.fullmatch(line))), "")


def _date(found: re.Match[str] | None) -> date | None:
    """The date in a match's last three groups."""
    try:
        return date(*map(int, found.groups()[-3:])) if found else None
    except ValueError:
        return None

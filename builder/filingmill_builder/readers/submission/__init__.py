"""A submission's header as typed metadata, from the `.txt` form or the daily feed's `.nc` form."""

import re
from datetime import date, datetime
lazy from zoneinfo import ZoneInfo

from filingmill_builder.base.body import Body
from filingmill_builder.model.metadata import Filer, Metadata
from filingmill_builder.parse.submission.envelope import header_bytes, is_submission
from filingmill_builder.parse.submission.header import Section, header_text, parse_header

_ACCESSION = re.compile(r"\d{10}-\d\d-\d{6}", re.A)
# Whom a filing is about, where it has several parties.
_MAIN_ROLES = ("issuer", "subject company", "filer", "filed for")


def header_metadata(body: Body) -> Metadata | None:
    """What a submission's header says, without reading its documents. None if it has no header."""
    header = header_bytes(body) if is_submission(body) else b""
    return metadata_of(parse_header(header_text(header))) if header.strip() else None


def metadata_of(sections: list[Section]) -> Metadata:
    own = sections[0]
    parties = dict.fromkeys([_party(section) for section in sections if section.is_party])
    filers = tuple([Filer(*party) for party in parties])
    ranked = [filer for role in _MAIN_ROLES for filer in filers if filer.role == role]
    main = ranked[0] if ranked else filers[0] if filers else Filer("")
    found = _ACCESSION.fullmatch(own.first("ACCESSION NUMBER"))
    accession = found[0] if found else None
    return Metadata(
        id=accession,
        source="edgar",
        form_type=own.first("TYPE") or None,
        company=main.name,
        cik=main.cik,
        sic=main.sic,
        filers=filers,
        filing_date=date_of(own.first("FILING DATE")),
        accepted=moment_of(own.first("ACCEPTANCE DATETIME")),
        period=date_of(own.first("PERIOD")),
        url=f"https://www.sec.gov/Archives/edgar/data/{int(main.cik)}/{accession}.txt"
        if accession and main.cik
        else None,
    )


def date_of(value: str) -> date | None:
    """The day that `YYYYMMDD` names. The earliest filings have `YYMMDD`."""
    try:
        return date.fromisoformat(f"19{value}" if len(value) == 6 and value[0] == "9" else value)
    except ValueError:
        return None


def ten_digit_cik(value: str) -> str | None:
    return value.zfill(10) if value.isascii() and value.isdigit() and len(value) <= 10 else None


def moment_of(value: str) -> datetime | None:
    """The time that `YYYYMMDDHHMMSS` names on EDGAR's clock."""
    if len(value) != 14:
        return None
    try:
        moment = datetime.fromisoformat(f"{value[:8]}T{value[8:]}")
    except ValueError:
        return None
    return moment.replace(tzinfo=new_york())


def new_york() -> ZoneInfo:
    return ZoneInfo("America/New_York")


def _party(section: Section) -> tuple[str, str | None, str | None, str | None]:
    """The fields of a Filer. An industry is `2298` or `CORDAGE & TWINE [2298]`."""
    sic = section.first("SIC").rpartition("[")[2].removesuffix("]")
    known = len(sic) in (3, 4) and sic.isascii() and sic.isdigit() and int(sic) > 0
    name = section.first("CONFORMED NAME") or None
    return section.title, name, ten_digit_cik(section.first("CIK")), sic.zfill(4) if known else None

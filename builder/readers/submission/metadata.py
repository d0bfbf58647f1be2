"""A header's sections as typed metadata."""

import re
from datetime import date, datetime

from builder.metadata import Filer, Metadata
from builder.readers.submission.header import Section

_ACCESSION = re.compile(r"\d{10}-\d\d-\d{6}", re.A)
_SIC = re.compile(r"(?:^|\[)(\d{3,4})\]?$", re.A)
# Whom a filing is about, where it has several parties.
_MAIN_ROLES = ("issuer", "subject company", "filer", "filed for")


def metadata_of(sections: list[Section]) -> Metadata:
    fields = dict(reversed(sections[0].fields))
    parties = [_filer(section) for section in sections if section.is_party]
    filers = tuple(dict.fromkeys(parties))
    ranked = (filer for role in _MAIN_ROLES for filer in filers if filer.role == role)
    main = next(ranked, filers[0] if filers else Filer(""))
    found = _ACCESSION.fullmatch(fields.get("ACCESSION NUMBER", ""))
    accession = found[0] if found else None
    return Metadata(
        id=accession,
        source="edgar",
        form_type=fields.get("TYPE") or None,
        company=main.name,
        cik=main.cik,
        sic=main.sic,
        filers=filers,
        filing_date=date_of(fields.get("FILING DATE", "")),
        accepted=_moment(fields.get("ACCEPTANCE DATETIME", "")),
        period=date_of(fields.get("PERIOD", "")),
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


def _moment(value: str) -> datetime | None:
    if len(value) != 14:
        return None
    from zoneinfo import ZoneInfo

    try:
        moment = datetime.fromisoformat(f"{value[:8]}T{value[8:]}")
    except ValueError:
        return None
    return moment.replace(tzinfo=ZoneInfo("America/New_York"))


def _filer(section: Section) -> Filer:
    fields = dict(reversed(section.fields))
    sic = _SIC.search(fields.get("SIC", ""))
    return Filer(
        section.title,
        fields.get("CONFORMED NAME"),
        ten_digit_cik(fields.get("CIK", "")),
        sic[1].zfill(4) if sic and int(sic[1]) else None,
    )

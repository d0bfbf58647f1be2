"""A submission's header, with colons or with tags, as the same few sections of fields."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from builder.decoding import decode

_LINE = re.compile(r"^(\]?[ \t]*)(?:<([^<>\n]+)>|([A-Z][A-Z0-9 _/&().-]*):)?(.*)", re.M)
_STAMPS = {"SEC DOCUMENT", "SEC HEADER", "IMS DOCUMENT", "IMS HEADER", "SUBMISSION"}
_ACCESS_CODES = {"CCC", "PASSWORD"}  # in a filer's own copy, never in what the SEC publishes
_PARTY_DATA = {"COMPANY DATA", "OWNER DATA"}
_GROUPS = {"BUSINESS ADDRESS", "MAIL ADDRESS", "FORMER COMPANY", "FILING VALUES", "CLASS CONTRACT"}
_SERIES = {"SERIES", "NEW SERIES"}
_SERIES_KINDS = {
    "EXISTING SERIES AND CLASSES CONTRACTS": "",
    "NEW SERIES AND CLASSES CONTRACTS": "new",
    "NEW CLASSES CONTRACTS": "new classes of",
    "ACQUIRING DATA": "acquiring",
    "TARGET DATA": "target",
}
_WRAPPERS = {"SERIES AND CLASSES CONTRACTS DATA", "MERGER SERIES AND CLASSES CONTRACTS", "MERGER"}
_SYNONYMS = {
    "CONFORMED SUBMISSION TYPE": "TYPE",
    "CONFORMED PERIOD OF REPORT": "PERIOD",
    "FILED AS OF DATE": "FILING DATE",
    "DATE OF FILING DATE CHANGE": "DATE AS OF CHANGE",
    "ITEM INFORMATION": "ITEMS",
    "COMPANY CONFORMED NAME": "CONFORMED NAME",
    "CENTRAL INDEX KEY": "CIK",
    "STANDARD INDUSTRIAL CLASSIFICATION": "SIC",
    "ASSIGNED SIC": "SIC",
    "EIN": "IRS NUMBER",
    "SEC ACT": "ACT",
    "SEC FILE NUMBER": "FILE NUMBER",
    "STREET1": "STREET 1",
    "STREET2": "STREET 2",
    "BUSINESS PHONE": "PHONE",
    "FORMER NAME": "FORMER COMPANY",
    "DATE OF NAME CHANGE": "DATE CHANGED",
}


@dataclass(slots=True)
class Section:
    """The filing's own fields, a party's or a series'. A field with no value opens a group."""

    title: str
    is_party: bool = False
    fields: list[tuple[str, str]] = field(default_factory=list)


def header_text(header: bytes) -> str:
    return decode(header).replace("\r\n", "\n").replace("\r", "\n")


def parse_header(text: str) -> list[Section]:
    """The sections of a header, the filing's own first. A doubled header gives each once."""
    filing = current = Section("")
    sections = [filing]
    series_kind = ""
    lines = _lines(text)
    for index, (key, value, outermost) in enumerate(lines):
        if value:
            (filing if outermost else current).fields.append((key, value))
        elif key in _GROUPS:
            current.fields.append((key, ""))
        elif key in _PARTY_DATA:
            if not current.is_party or current.fields:  # early headers may name no role
                current = Section(current.title if current.is_party else "filer", True)
                sections.append(current)
        elif key.startswith("/"):
            if key[1:].lower() == current.title or key[1:] in _SERIES:
                current = filing
        elif key in _SERIES or key in _SERIES_KINDS:
            series_kind = _SERIES_KINDS.get(key, series_kind)
            current = Section(f"{series_kind} series".lstrip())
            sections.append(current)
        elif index + 1 < len(lines) and lines[index + 1][0] in _PARTY_DATA:
            current = Section(key.lower(), True)
            sections.append(current)
        elif current is filing and key not in _WRAPPERS:
            filing.fields.append((key, ""))
    filing.fields = list(dict.fromkeys(filing.fields))
    distinct = {
        (section.title, *section.fields): section for section in sections[1:] if section.fields
    }
    return [filing, *distinct.values()]


def _lines(text: str) -> list[tuple[str, str, bool]]:
    """Each line's key and value, and whether it is a line with a colon at the margin."""
    lines = []
    for indent, tag, label, value in _LINE.findall(text):
        key = _key(tag or label)
        value = value.strip()
        if (key or value) and key not in _STAMPS and key not in _ACCESS_CODES:
            lines.append((key, value, not indent and not tag and bool(label)))
    return lines


@lru_cache(maxsize=1024)
def _key(written: str) -> str:
    key = written.replace("-", " ").replace("_", " ").strip()
    return _SYNONYMS.get(key, key)

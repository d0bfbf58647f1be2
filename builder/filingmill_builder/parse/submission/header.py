"""A submission's header, with colons or with tags, as the same few sections of fields."""

import re
from typing import Final

from filingmill_builder.base.decoding import decode

_LINE: Final = re.compile(r"^(\]?[ \t]*)(<[^<>\n]+>|[A-Z][A-Z0-9 _/&().-]*:|)[ \t]*(.*)\n*", re.M)
_STAMPS: Final = {"<SEC-DOCUMENT>", "<SEC-HEADER>", "<IMS-DOCUMENT>", "<IMS-HEADER>"}
# In a filer's own copy, never in what the SEC publishes.
_ACCESS_CODES: Final = {"<CCC>", "<PASSWORD>"}
_OF_FILING: Final = {"ACCESSION NUMBER", "ACCEPTANCE DATETIME", "TYPE", "PERIOD", "FILING DATE"}
_FLAGS: Final = {"PAPER", "CONFIRMING COPY", "PRIVATE TO PUBLIC", "CORRECTION", "DELETION"}
_PARTY_DATA: Final = {"COMPANY DATA", "OWNER DATA"}
_GROUPS: Final = {
    "BUSINESS ADDRESS",
    "MAIL ADDRESS",
    "FORMER COMPANY",
    "FILING VALUES",
    "CLASS CONTRACT",
}
_SERIES: Final = {"SERIES", "NEW SERIES"}
_SERIES_KINDS: Final = {
    "EXISTING SERIES AND CLASSES CONTRACTS": "",
    "NEW SERIES AND CLASSES CONTRACTS": "new",
    "NEW CLASSES CONTRACTS": "new classes of",
    "ACQUIRING DATA": "acquiring",
    "TARGET DATA": "target",
}
_SYNONYMS: Final = {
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
_MOST_KEYS: Final = 2000
_keys: Final[dict[str, str]] = {}


class Section:
    """The filing's own fields, a party's or a series'.

    A field with no value is a flag of the filing or, in any other section, opens a group. With
    no key either, it closes one.
    """

    __slots__ = ("fields", "is_party", "title")

    def __init__(self, title: str, is_party: bool = False) -> None:
        self.title = title
        self.is_party = is_party
        self.fields: list[tuple[str, str]] = []

    def first(self, key: str) -> str:
        for known, value in self.fields:
            if known == key:
                return value
        return ""


def header_text(header: bytes) -> str:
    text = decode(header).replace("\xa0", " ")  # as when it is copied from a web page
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def parse_header(text: str) -> list[Section]:
    """The sections of a header, the filing's own first. A doubled header gives each once."""
    filing = current = Section("")
    sections: list[Section] = []
    role = series_kind = ""
    indented = False
    lines: list[tuple[str, str, str]] = _LINE.findall(text)
    for margin, written, padded in lines:
        key = _keys.get(written) or _key(written)
        value = padded.strip()
        if written in _STAMPS or written in _ACCESS_CODES:
            continue
        if key in _OF_FILING:
            current = filing
        elif margin:
            indented = indented or bool(written and value)
        elif indented and value and written.endswith(":"):
            current = filing  # a party's fields are indented, unless a copy lost all its tabs
        if value:
            current.fields.append((key, value))
        elif key in _GROUPS:
            if current is not filing:
                current.fields.append((key, ""))
        elif key in _PARTY_DATA:
            # Early headers name a role once for several parties, or not at all.
            role = role.lower() or (current.title if current.is_party else "filer")
            current = Section(role, True)
            sections.append(current)
        elif key.startswith("/"):
            if key[1:] in _GROUPS and current is not filing:
                current.fields.append(("", ""))
            elif key[1:] in _SERIES or key[1:].lower() == current.title:
                current = filing
        elif key in _SERIES or key in _SERIES_KINDS:
            series_kind = _SERIES_KINDS.get(key, series_kind)
            current = Section(f"{series_kind} series".lstrip())
            sections.append(current)
        elif key in _FLAGS:
            filing.fields.append((key, ""))
        else:
            role = key or role
            continue
        role = ""
    if [key for key, _ in filing.fields].count("ACCESSION NUMBER") > 1:
        filing.fields = list(dict.fromkeys(filing.fields))
    distinct = {(each.title, tuple(each.fields)): each for each in sections if each.fields}
    return [filing, *distinct.values()]


def _key(written: str) -> str:
    """One name for `FILED AS OF DATE:` and `<FILING-DATE>`."""
    key = written.strip("<>:").replace("-", " ").replace("_", " ").strip()
    key = _SYNONYMS.get(key, key)
    if len(_keys) < _MOST_KEYS:
        _keys[written] = key
    return key

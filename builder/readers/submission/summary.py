"""A header as a title and a few compact lines, and a document's heading."""

from functools import lru_cache

from builder.metadata import Metadata
from builder.model import Block, Heading, Paragraph, Run
from builder.readers.submission.envelope import Part
from builder.readers.submission.header import Section

# These follow what is before them after a comma, with no label.
_UNLABELLED = {
    *(
        "",
        "CONFORMED NAME",
        "FORMER CONFORMED NAME",
        "STREET 1",
        "STREET 2",
        "CITY",
        "STATE",
        "ZIP",
    ),
    *("SERIES ID", "SERIES NAME", "CLASS CONTRACT ID", "CLASS CONTRACT NAME"),
}
_LABELS = {
    "FILING DATE": "filed",
    "ACCEPTANCE DATETIME": "accepted",
    "DATE AS OF CHANGE": "changed",
    "EFFECTIVENESS DATE": "effective",
    "PUBLIC DOCUMENT COUNT": "documents",
    "ITEMS": "item",
    "GROUP MEMBERS": "group member",
    "ORGANIZATION NAME": "SEC office",
    "STATE OF INCORPORATION": "incorporated in",
    "FORM TYPE": "form",
    "FORMER COMPANY": "formerly",
    "DATE CHANGED": "until",
    "CLASS CONTRACT": "class",
    "CLASS CONTRACT TICKER SYMBOL": "ticker",
}
_WITHIN_GROUP = {"PHONE", "DATE CHANGED", "CLASS CONTRACT TICKER SYMBOL"}
_CAPITALS = {"CIK", "SIC", "IRS", "ABS", "SEC", "SROS", "ID"}


def header_blocks(sections: list[Section], metadata: Metadata) -> list[Block]:
    title = ": ".join(filter(None, [metadata.company, metadata.form_type]))
    blocks: list[Block] = [Heading(1, [Run(title)])] if title else []
    for section in sections:
        line = "; ".join(_phrases(section, metadata.form_type))
        if line:
            line = f"{section.title}: {line}" if section.title else line
            blocks.append(Paragraph([Run(line[0].upper() + line[1:])]))
    return blocks


def document_heading(part: Part) -> Heading:
    """The type, and the description or else the file name: `EX-21: Subsidiaries`."""
    detail = part.description
    if detail.casefold() == part.type.casefold():
        detail = ""
    title = ": ".join(filter(None, [part.type, detail])) or part.file_name or "Document"
    return Heading(1, [Run(title)])


def _phrases(section: Section, form_type: str | None) -> list[str]:
    """`CIK 0000000001`, `business address 1 MILL RD, DOVER, DE`..."""
    phrases: list[str] = []
    group = ""
    for key, value in section.fields:
        if not value:
            if section.title:
                group = "" if key == "FILING VALUES" else _label(key) + " "
            else:
                phrases.append(_label(key))
        elif key in _UNLABELLED or key in _WITHIN_GROUP:
            text = value if key in _UNLABELLED else f"{_label(key)} {_shown(key, value)}"
            if group or not phrases:
                phrases.append(group + text)
                group = ""
            else:
                phrases[-1] += ", " + text
        elif value != form_type or key not in ("TYPE", "FORM TYPE"):
            phrases.append(f"{group}{_label(key)} {_shown(key, value)}")
            group = ""
    return _with_one_address(phrases)


def _with_one_address(phrases: list[str]) -> list[str]:
    """Most parties give the same address twice."""
    for index in range(1, len(phrases)):
        if phrases[index].startswith("mail address "):
            mail = phrases[index].removeprefix("mail")
            business = phrases[index - 1].removeprefix("business")
            if business.partition(", phone ")[0] == mail:
                phrases[index - 1 : index + 1] = ["business and mail" + business]
                break
    return phrases


@lru_cache(maxsize=1024)
def _label(key: str) -> str:
    words = [word if word in _CAPITALS else word.lower() for word in key.split()]
    return _LABELS.get(key) or " ".join(words)


def _shown(key: str, value: str) -> str:
    if len(value) in (8, 14) and ("DATE" in key or key == "PERIOD") and value.isdigit():
        day = f"{value[:4]}-{value[4:6]}-{value[6:8]}"
        return f"{day} {value[8:10]}:{value[10:12]}:{value[12:]}" if value[8:] else day
    return value

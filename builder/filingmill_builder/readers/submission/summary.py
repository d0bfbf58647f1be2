"""A header as a title and a few compact lines, and a document's heading."""

from functools import lru_cache
from typing import Final

from filingmill_builder.model.blocks import Block, Heading, Paragraph, Run
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.parse.submission.envelope import Part
from filingmill_builder.parse.submission.header import Section

# An empty label is for a value that explains itself.
_LABELS: Final = {
    "ACCEPTANCE DATETIME": "accepted",
    "ADDRESS IS A NON US LOCATION": "abroad",
    "CITY": "",
    "CLASS CONTRACT": "class",
    "CLASS CONTRACT ID": "",
    "CLASS CONTRACT NAME": "",
    "CLASS CONTRACT TICKER SYMBOL": "ticker",
    "CONFORMED NAME": "",
    "DATE AS OF CHANGE": "changed",
    "DATE CHANGED": "until",
    "EFFECTIVENESS DATE": "effective",
    "FILING DATE": "filed",
    "FILING VALUES": "",
    "FORM TYPE": "form",
    "FORMER COMPANY": "formerly",
    "FORMER CONFORMED NAME": "",
    "GROUP MEMBERS": "group member",
    "ITEMS": "item",
    "ORGANIZATION NAME": "SEC office",
    "PROVINCE COUNTRY": "",
    "PUBLIC DOCUMENT COUNT": "documents",
    "SERIES ID": "",
    "SERIES NAME": "",
    "STATE": "",
    "STATE OF INCORPORATION": "incorporated in",
    "STREET 1": "",
    "STREET 2": "",
    "ZIP": "",
}
_CAPITALS: Final = {"CIK", "SIC", "IRS", "ABS", "SEC", "SROS", "ID", "LEI"}
_UNKNOWN_INDUSTRY: Final = "[]"


def header_blocks(sections: list[Section], metadata: Metadata) -> list[Block]:
    form = metadata.form_type or ""
    title = ": ".join([name for name in (metadata.company, _form_name(form)) if name])
    blocks: list[Block] = [Heading(1, [Run(title)])] if title else []
    for section in sections:
        line = "; ".join(_phrases(section, form))
        if line:
            line = f"{section.title}: {line}" if section.title else line
            if section.title or all(_label(key) for key, _ in section.fields):
                line = line[0].upper() + line[1:]  # our word, and no value
            blocks.append(Paragraph([Run(line)]))
    return blocks


def document_heading(part: Part) -> Heading:
    """The type and the description, as in `EX-21: Subsidiaries`, or else the file's name."""
    kind = _form_name(part.type)
    detail = "" if _gist(part.description) == _gist(part.type) else part.description
    title = f"{kind}: {detail}" if kind and detail else kind or detail
    return Heading(1, [Run(title or part.file_name or "Document")])


def _gist(name: str) -> str:
    """What `EX-99.1` and `Exhibit 99.1`, or `8-K` and `FORM 8-K`, have in common."""
    return name.upper().removeprefix("FORM ").replace("EXHIBIT ", "EX-", 1)


def _form_name(form: str) -> str:
    """A bare `4` or `D` would say nothing."""
    return f"Form {form}" if 0 < len(form.removesuffix("/A")) <= 3 and "-" not in form else form


def _phrases(section: Section, form: str) -> list[str]:
    """`CIK 0000000001`, `business address 1 MILL RD, DOVER, DE`..."""
    phrases: list[str] = []
    group = ""
    opens = False
    for key, value in section.fields:
        if not value:
            if section.title:
                group, opens = _label(key), True
            else:
                phrases.append(_label(key))
        elif value != _UNKNOWN_INDUSTRY and (value != form or key not in ("TYPE", "FORM TYPE")):
            text = _phrase(key, value)
            if group and opens:
                phrases.append(f"{group} {text}")
            elif group or (key == "SERIES NAME" and phrases):
                phrases[-1] += ", " + text
            else:
                phrases.append(text)
            opens = False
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


def _phrase(key: str, value: str) -> str:
    if not key:
        return " ".join(value.split())
    if len(value) in (8, 14) and value.isdigit() and ("DATE" in key or key.endswith("PERIOD")):
        day = f"{value[:4]}-{value[4:6]}-{value[6:8]}"
        value = f"{day} {value[8:10]}:{value[10:12]}:{value[12:]}" if value[8:] else day
    label = _label(key)
    return f"{label} {value}" if label else value


def _label(key: str) -> str:
    label = _LABELS.get(key)
    return _spelled(key) if label is None else label


@lru_cache(maxsize=1024)
def _spelled(key: str) -> str:
    return " ".join([word if word in _CAPITALS else word.lower() for word in key.split()])

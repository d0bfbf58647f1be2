"""Form N-SAR's answer files: a keyed line for each answer, here beside its question."""

import re
from collections.abc import Iterator

from filingmill_builder.model.blocks import Block, Heading, Paragraph, Records, Run
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Reading
from filingmill_builder.parse.xml.description import read_description

# `074 T000100` is item 74, letter T, part 00, series 01, and occurrence 00.
_ANSWER = re.compile(r"((\d{3})([ A-Z]{2})(\d\d)(\w\w)(\d\d))(?:\s(.*))?")
_PAGE_TAG = re.compile(r"(?im)^[ \t]*<PAGE>(?:\s*(?:PAGE[ \t]+)?\d+)?[ \t]*$")
_SCOPES = {"00": "Registrant", "AA": "All series"}
_SERIES_NAME = "7C2"


def read_answers(text: str) -> Reading:
    text = "\n".join(text.splitlines())
    pages = [Omission(Reason.FURNITURE, tag.strip()) for tag in _PAGE_TAG.findall(text)]
    lines = [line.strip() for line in _PAGE_TAG.sub("", text).split("\n")]
    return Reading(list(_blocks([line for line in lines if line])), pages, laid_out=True)


def _blocks(lines: list[str]) -> Iterator[Block]:
    questions = read_description("n-sar")["items"]
    tables: dict[str, list[list[str]]] = {}
    names: dict[str, str] = {}
    others = []
    for line in lines:
        match = _ANSWER.fullmatch(line)
        if match is None:
            others.append(" ".join(line.split()))
            continue
        key, number, letter, part, series, occurrence, answer = match.groups("")
        lettered = f"{int(number)}{letter.strip()}"
        item = lettered + (str(int(part)) if int(part) else "")
        question = questions.get(item) or questions.get(lettered) or questions.get(str(int(number)))
        question = f"{item}. {question}" if question else item
        if int(occurrence):
            question += f" #{int(occurrence)}"
        answer = " ".join(answer.split())
        if item == _SERIES_NAME:
            names[series] = f": {answer}"
        tables.setdefault(series, []).append([" ".join(key.split()), question, answer])
    yield Heading(1, [Run(read_description("n-sar")["titles"]["*"])])
    for series, rows in tables.items():
        title = _SCOPES.get(series) or f"Series {series.lstrip('0')}{names.get(series, '')}"
        yield Heading(2, [Run(title)])
        yield Records(["Key", "Item", "Answer"], rows)
    for line in others:
        yield Paragraph([Run(line)])

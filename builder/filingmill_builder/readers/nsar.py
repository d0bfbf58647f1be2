"""Form N-SAR's answer files: a keyed line for each answer, here beside its question."""

import re
from collections.abc import Iterator

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.model.blocks import Block, Heading, Paragraph, Records, Run
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Options, Reading
from filingmill_builder.parse.xml.description import read_description

# `074 T000100` is item 74, letter T, part 00, series 01, and occurrence 00.
_ANSWER = re.compile(r"((\d{3})([ A-Z]{2})(\d\d)(\w\w)(\d\d))(?:\s(.*))?")
_PAGE = re.compile(r"(?:<PAGE>\s*(?:PAGE\s+)?\d*|PAGE\s+\d+)", re.IGNORECASE)
_SCOPES = {"00": "Registrant", "AA": "All series"}
_SERIES_NAME = "7C2"


class AnswerFile:
    def __init__(self, text: str) -> None:
        self.text = text

    def read(self) -> Reading:
        lines = [line.strip() for line in self.text.splitlines()]
        pages = [Omission(Reason.FURNITURE, line) for line in lines if _PAGE.fullmatch(line)]
        blocks = _blocks([x for x in lines if x and not _PAGE.fullmatch(x)])
        return Reading(list(blocks), pages, laid_out=True)


def open_source(body: Body, options: Options) -> AnswerFile:
    return AnswerFile(decode(body.read()))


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
    yield Heading(1, [Run("Form N-SAR: Semi-annual report for registered investment companies")])
    for series, rows in tables.items():
        title = _SCOPES.get(series) or f"Series {series.lstrip('0')}{names.get(series, '')}"
        yield Heading(2, [Run(title)])
        yield Records(["Key", "Item", "Answer"], rows)
    for line in others:
        yield Paragraph([Run(line)])

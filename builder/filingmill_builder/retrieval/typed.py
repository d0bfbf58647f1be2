"""The parts of fixed-width text, which has no markup: paragraphs, tables and items' titles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from filingmill_builder.retrieval.captions import is_unit_caption, unit_within

_LINE = re.compile(r"[^\n]*\n+|[^\n]+")
_AMOUNT = re.compile(
    r"(?:  |\.\.|\$|\.\d\d+ ) ?[$(-]*(?:\.?\d[\d,.]*|--)[%)*]*(?: ?\(\w\)|<F\d+>)?\Z"
)
_COUNT = re.compile(r"(?<![\d,.])(?!(?:19|20)\d\d\b(?![,.]\d))\d")
_DATE = re.compile(r"[A-Za-z]{3}\.? +\d\d?,|\d\d?/\d\d?/\d+")
_PAGE_NUMBER = re.compile(r" {20,45}(?:[A-Z]?-|- )?\d{1,3}(?: ?-)?")
_RULE = re.compile(r"[-=_ ]*")
_COLUMNS = re.compile(r"\S {3,}\S|\A {30}")
_ITEM = re.compile(
    r"(?<=\n\n) *(?:(PART +[IV]+\b(?![,.]? [a-z(]))|ITEM +\d\d?[AB]?\b *[.:-])[^\n]{0,100}(?=\n)",
    re.I,
)
_IN_CONTENTS = re.compile(r"(?:  |\.\.) ?\d[\d-]*\Z")
_PROSE_WIDTH = 55
_LONGEST_TITLE = 80
_LONGEST_ROW = 300
_MOST_HEADER_LINES = 12
_LONGEST_GAP = 8


class Passage(NamedTuple):
    """Text up to `end`. A table's rows are from `body` on, and `header` is what they stand under.

    A title `leads`, and so does a paragraph that ends with a colon.
    """

    start: int
    body: int
    end: int
    header: str = ""
    is_table: bool = False
    leads: bool = False


class _Line(NamedTuple):
    start: int
    end: int
    text: str
    is_last: bool
    """Of its paragraph."""


def item_titles(markdown: str, start: int, end: int) -> Iterator[tuple[int, int, int, str]]:
    """The span, level and text of each `PART II` (level 1) and `Item 7.` (level 2)."""
    for found in _ITEM.finditer(markdown, start, end):
        if not _IN_CONTENTS.search(found[0]):
            yield *found.span(), 1 if found[1] else 2, " ".join(found[0].split())


def passages(markdown: str, start: int, end: int) -> Iterator[Passage]:
    """`markdown[start:end]` as consecutive paragraphs and tables."""
    gap: list[_Line] = []
    table = None
    for found in _LINE.finditer(markdown, start, end):
        line = _Line(*found.span(), found[0].rstrip(), found[0].endswith("\n\n"))
        if not is_row(line.text):
            gap.append(line)
        elif table and len(gap) <= _LONGEST_GAP and not any(map(_ends_table, gap)):
            table, gap = table._replace(end=line.end), []
        else:
            yield from _after_table(table, gap)
            top = _header_start(gap)
            yield from _paragraphs(gap[:top])
            header = _header(gap[top:], gap[max(top - 3, 0) : top])
            begin = gap[top].start if top < len(gap) else line.start
            table, gap = Passage(begin, line.start, line.end, header, True), []
    yield from _after_table(table, gap)
    yield from _paragraphs(gap)


def is_row(text: str) -> bool:
    """A line that ends with a figure in a column. Years and dates head columns instead."""
    if len(text) > _LONGEST_ROW or not _AMOUNT.search(text[-40:]) or _PAGE_NUMBER.fullmatch(text):
        return False
    return "--" in text.replace("---", "")[-3:] or bool(_COUNT.search(_DATE.sub("", text[-25:])))


def _is_prose(line: _Line) -> bool:
    words = line.text.strip()
    is_centred = line.text.startswith(" " * 12) or words[:30].isupper()
    return len(words) > _PROSE_WIDTH and not is_centred and not _COLUMNS.search(words)


def _is_title(words: str) -> bool:
    return words[:1].isupper() and not words.endswith(".") and len(words) <= _LONGEST_TITLE


def _names_columns(line: _Line) -> bool:
    if _RULE.fullmatch(line.text) or _PAGE_NUMBER.fullmatch(line.text):
        return False
    return _COLUMNS.search(line.text) is not None or is_unit_caption(line.text)


def _ends_table(line: _Line) -> bool:
    """A label may be as wide as prose, but then it has its figures beside it or under it."""
    if _is_prose(line):
        return line.is_last and not line.text.endswith(":")
    return _COLUMNS.search(line.text) is not None and _names_columns(line)


def _after_table(table: Passage | None, gap: list[_Line]) -> Iterator[Passage]:
    """The table, with the rule under its total, which is taken from `gap`."""
    if table:
        yield table._replace(end=gap.pop(0).end) if gap and _RULE.fullmatch(gap[0].text) else table


def _header_start(gap: list[_Line]) -> int:
    top = len(gap)
    while top > max(len(gap) - _MOST_HEADER_LINES, 0):
        line = gap[top - 1]
        is_sentence = line.is_last and line.text.endswith(".") and not line.text.isupper()
        if _is_prose(line) or is_sentence or _PAGE_NUMBER.fullmatch(line.text):
            break
        top -= 1
    return top


def _header(lines: list[_Line], sentence: list[_Line]) -> str:
    """The titles and column heads, without the label of the first group of rows."""
    while lines and not _names_columns(lines[-1]):
        lines = lines[:-1]
    header = "".join(line.text + "\n" for line in lines if not _RULE.fullmatch(line.text))
    unit = "" if is_unit_caption(header) else unit_within(" ".join(line.text for line in sentence))
    return f"{unit}\n{header}" if unit else header


def _paragraphs(lines: list[_Line]) -> Iterator[Passage]:
    start = None
    for line in lines:
        start = line.start if start is None else start
        if line.is_last or line is lines[-1]:
            is_title = start == line.start and _is_title(line.text.strip())
            yield Passage(start, start, line.end, leads=is_title or line.text.endswith(":"))
            start = None

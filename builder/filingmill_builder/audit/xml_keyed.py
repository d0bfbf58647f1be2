"""Audit the forms that came before XML: N-SAR's answer files and financial data schedules."""

import re
from collections import Counter
from itertools import zip_longest

from filingmill_builder.model.audit import MOST_MISSING, Audit
from filingmill_builder.model.omissions import Omission
from filingmill_builder.readback.plain import plain_lines

_PAGE_MARK = re.compile(r"(?:<PAGE>)?\s*(?:PAGE)?\s*\d*", re.IGNORECASE)
_KEY_WIDTH = 11
_LAYOUT_TAG = re.compile(r"</?(?:TABLE|CAPTION|S|C|FN|SERIES|PAGE|LEGEND)>", re.IGNORECASE)
_NOTE_TAG = re.compile(r"<(F\d+)>", re.IGNORECASE)
_LINE_TAG = re.compile(r"^\s*<([^<>\s]+)>")
_NOTE = re.compile(r"\(F\d+\)", re.IGNORECASE)


def _written(markdown: str) -> list[list[str]]:
    """Each paragraph, and each table row without the item's name, which the source lacks."""
    written: list[list[str]] = []
    for raw, line in zip(markdown.split("\n"), plain_lines(markdown), strict=True):
        if line == "\t":
            written.pop()  # It was a header.
        elif "\t" in line:
            key, _, *values = line.split("\t")[:-1]
            written.append([key, *values])
        elif line and not raw.startswith("#"):
            written.append([line])
    return written


def audit_answers(source: str, markdown: str, omissions: list[Omission]) -> Audit:
    """Each line must be a row of its key and its answer, a paragraph, or a page's number."""
    lines = Counter(" ".join(line.split()) for line in source.splitlines() if line.strip())
    pages = [" ".join(x.text.split()) for x in omissions if _PAGE_MARK.fullmatch(x.text)]
    owed = lines - Counter(pages)
    rows = [row for row in _written(markdown) if len(row) == 1 or len(row[0]) <= _KEY_WIDTH]
    found = Counter(" ".join(" ".join(row).split()) for row in rows)
    lost = owed - found
    words, words_lost = (sum(len(x.split()) for x in some.elements()) for some in (owed, lost))
    faults = [*lost, *[f"the source has no line {line}" for line in found - owed]]
    kept = owed.total() - lost.total()
    missing = tuple(faults[:MOST_MISSING])
    return Audit(words, words - words_lost, owed.total(), kept, missing, tuple(omissions))


def audit_schedule(source: str, markdown: str) -> Audit:
    """Tags and words must come in the source's order, and a row of figures must have no gap."""
    lines = _NOTE_TAG.sub(r" (\1) ", _LAYOUT_TAG.sub(" ", source)).splitlines()
    owed = [word for line in lines for word in _LINE_TAG.sub(r"\1 ", line).split()]
    rows = _written(markdown)
    found = [word for row in rows for cell in row for word in cell.split()]
    faults = [f"{row[0]}: a figure is out of its column" for row in rows if _has_gap(row[1:])]
    if found != owed:
        at = next(i for i, (a, b) in enumerate(zip_longest(owed, found)) if a != b)
        faults.append(" ".join(owed[max(at - 2, 0) : at + 3]))
    lost = Counter(owed) - Counter(found)
    figures = [word for word in owed if word[-1] in "0123456789)" and not _NOTE.fullmatch(word)]
    figures_kept = (Counter(figures) - lost).total()
    words_kept = len(owed) - lost.total()
    return Audit(len(owed), words_kept, len(figures), figures_kept, tuple(faults[:MOST_MISSING]))


def _has_gap(cells: list[str]) -> bool:
    return len({cell.isspace() for cell in cells}) > 1

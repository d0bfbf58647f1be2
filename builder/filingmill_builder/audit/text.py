"""The audit of fixed-width text: every line is in a fence, in order and in the same columns.

A title may be a heading instead. Page numbers and running heads may be gone from a page's edges.
"""

import re
from collections import Counter
from typing import NamedTuple

from filingmill_builder.model.audit import MOST_MISSING, Audit
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.readback.plain import plain_text

_LAYOUT_TAGS = {"table", "caption", "s", "c", "fn", "page", "r"}
_ANY_TAG = re.compile(r"</?([A-Za-z]{1,7})>")
_FOOTNOTE_TAG = re.compile(r"<(F\d+)>")
_FENCE = re.compile(r"(`{3,}|~{3,})[\w-]*")
_FOLIO = r"(?:[a-z]{1,3} ?- ?)?(?:\d{1,3}|[ivx]{1,6})"
_PAGE_NUMBER = re.compile(rf"[-\[( ]*(?:page )?\(?{_FOLIO}\)?(?: ?(?:of|/) ?\d+)?[-\]). ]*")
_VARIES = re.compile(rf"page {_FOLIO}\b(?: of \d+)?|^{_FOLIO} | {_FOLIO}$|\W*cont(?:inued|'d)\W*")
_EDGE_LINES = 16


class _Line(NamedTuple):
    text: str
    is_heading: bool = False


def audit_text(source: str, markdown: str, omissions: list[Omission]) -> Audit:
    pages, sheet_numbers = _source_pages(source)
    wanted = [line for page in pages for line in page]
    may_go = _furniture(pages)
    lost, gone, added = _compare(wanted, _written_lines(markdown), may_go)
    missing = [f"line lost, changed or moved: {line.strip()[:200]}" for line in lost]
    missing += [f"line not in the source: {line.strip()[:200]}" for line in added]
    claimed = Counter(
        line for each in omissions for line in each.text.split("\n") if not _is_rule(line)
    )
    is_furniture = all(each.reason is Reason.FURNITURE for each in omissions)
    if not missing and not (is_furniture and claimed == sheet_numbers + Counter(gone)):
        missing.append("what is recorded as left out is not what is gone from the pages' edges")
    words = sum([len(line.split()) for line in wanted])
    kept = words - sum([len(line.split()) for line in lost])
    return Audit(words, kept, missing=tuple(missing[:MOST_MISSING]), omissions=tuple(omissions))


def _source_pages(source: str) -> tuple[list[list[str]], Counter[str]]:
    """Each page's visible lines, with spaces for tags, and the numbers after `<PAGE>`."""
    pages: list[list[str]] = [[]]
    sheet_numbers: Counter[str] = Counter()
    for line in _FOOTNOTE_TAG.sub(r"(\1)", source).split("\n"):
        edge = -1
        if "<" in line or "\f" in line:
            edge = max(line.lower().find("<page>"), line.find("\f"))
            before, _, after = line.replace("\f", "").rpartition(">")
            number = after.strip(" ")
            if before[-5:].lower() == "<page" and number.isdecimal() and len(number) <= 4:
                sheet_numbers[number] += 1
                line = before + ">"
            line = _ANY_TAG.sub(_masked, line.replace("\f", ""))
        if edge >= 0 and not line[:edge].strip():
            pages.append([])
        if line := line.rstrip():
            pages[-1].append(line)
        if edge >= 0 and line[:edge].strip():
            pages.append([])
    return pages, sheet_numbers


def _masked(tag: re.Match[str]) -> str:
    return " " * len(tag[0]) if tag[1].lower() in _LAYOUT_TAGS else tag[0]


def _furniture(pages: list[list[str]]) -> set[int]:
    """The lines, counted through all pages, that have only furniture between them and an edge.

    Furniture is a page number, a rule, or a line that stands at the edge of another page too.
    """
    shapes = [{at: _shape(page[at]) for at in _edges(page, 0) + _edges(page, 1)} for page in pages]
    times = Counter(shape for page in shapes for shape in set(page.values()))
    found: set[int] = set()
    before = 0
    for page, shape_of in zip(pages, shapes, strict=True):
        for side in (0, 1):
            for at in _edges(page, side):
                if shape_of[at] and times[shape_of[at]] < 2:
                    break
                found.add(before + at)
        before += len(page)
    return found if len(pages) > 1 else set()


def _edges(page: list[str], is_foot: int) -> list[int]:
    lines = range(len(page))
    return list((lines[::-1] if is_foot else lines)[:_EDGE_LINES])


def _shape(line: str) -> str:
    """A line without what changes from page to page."""
    text = " ".join(line.lower().split())
    if len(text) < 30 and _PAGE_NUMBER.fullmatch(text):
        return ""
    return _VARIES.sub("", text).strip(" -=_")


def _written_lines(markdown: str) -> list[_Line]:
    """The lines as a Markdown reader takes them: a fence in the text would end the code."""
    lines = []
    fence = ""
    for line in _FOOTNOTE_TAG.sub(r"(\1)", markdown).split("\n"):
        if not line:
            continue
        if fence and fence in line[: len(fence) + 3] and not line.strip(" ").strip(fence[0]):
            fence = ""
        elif fence:
            lines.append(_Line(line))
        elif opening := _FENCE.fullmatch(line):
            fence = opening[1]
        elif line.startswith("#"):
            lines.append(_Line(plain_text(line), True))
        else:
            lines.append(_Line(f"outside a fence: {line}"))
    return lines


def _compare(
    wanted: list[str], written: list[_Line], may_go: set[int]
) -> tuple[list[str], list[str], list[str]]:
    """The source's lines that are lost, those that are rightly gone, and the lines that are new."""
    wanted = wanted.copy()
    gone: list[str] = []
    at = 0
    for number, line in enumerate(written):
        while (after := _after(line, wanted, at)) < 0 and at in may_go:
            gone.append(wanted[at])
            at += 1
        if after < 0:
            rest = list(enumerate(wanted[at:], at))
            return _unmatched(rest, written[number:], may_go), [], [line.text] * (not rest)
        at = after
        if line.is_heading and at < len(wanted) and _is_rule(wanted[at]):
            may_go.add(at)  # its underlining
    lost = [wanted[n] for n in range(at, len(wanted)) if n not in may_go]
    return lost, [" ".join(text.split()) for text in gone + wanted[at:] if not _is_rule(text)], []


def _after(line: _Line, wanted: list[str], at: int) -> int:
    """Where the source goes on if `line` is what it has `at` this place, or else -1.

    A heading takes the words of one or more lines, and their underlining. What it leaves of a
    line must follow in the same columns.
    """
    if not line.is_heading:
        return at + 1 if at < len(wanted) and wanted[at] == line.text else -1
    left = " ".join(line.text.split())
    while left and at < len(wanted):
        text = " ".join(wanted[at].split())
        if text.startswith(left + " "):
            rest = wanted[at].split(maxsplit=len(left.split()))[-1]
            wanted[at] = rest.rjust(len(wanted[at]))
            return at
        if not (left + " ").startswith(text + " "):
            return -1
        left, at = left[len(text) + 1 :], at + 1
        if left and at < len(wanted) and _is_rule(wanted[at]):
            at += 1
    return -1 if left else at


def _is_rule(line: str) -> bool:
    return not line.strip(" -=_")


def _unmatched(rest: list[tuple[int, str]], written: list[_Line], may_go: set[int]) -> list[str]:
    """Of the `rest` of the source, the lines that are nowhere or, if none is, the first."""
    fenced = Counter(line.text for line in written if not line.is_heading)
    titles = "\n".join(line.text for line in written if line.is_heading)
    absent = Counter(text for at, text in rest if at not in may_go and not _is_rule(text)) - fenced
    lost = [text for text in absent.elements() if " ".join(text.split()) not in titles]
    return lost or [text for _, text in rest[:1]]

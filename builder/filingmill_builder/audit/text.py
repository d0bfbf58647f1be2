"""The audit of fixed-width text: every line is in the fence, in order, in the same columns."""

import re
from collections import Counter

from filingmill_builder.model.audit import MOST_MISSING, Audit
from filingmill_builder.model.omissions import Omission, Reason

_LAYOUT_TAGS = {"table", "caption", "s", "c", "fn", "page", "r"}
_ANY_TAG = re.compile(r"</?([A-Za-z]{1,7})>")
_FENCE = re.compile(r"(`{3,}|~{3,})[\w-]*")


def audit_text(source: str, markdown: str, omissions: list[Omission]) -> Audit:
    wanted, page_numbers = _source_lines(source)
    written = _fenced_lines(markdown)
    lost = [] if wanted == written else _not_in_order(wanted, written)
    missing = [f"line lost, changed or moved: {line.strip()[:200]}" for line in lost[:MOST_MISSING]]
    claimed = Counter(each.text if each.reason is Reason.FURNITURE else "" for each in omissions)
    if claimed != page_numbers:
        missing.append("what is recorded as left out is not the numbers of the pages")
    words = sum([len(line.split()) for line in wanted])
    kept = words - sum([len(line.split()) for line in lost])
    return Audit(words, kept, missing=tuple(missing), omissions=tuple(omissions))


def _source_lines(source: str) -> tuple[list[str], Counter[str]]:
    """The lines that show anything, with spaces where tags were, and the pages' numbers."""
    lines = []
    page_numbers: Counter[str] = Counter()
    for line in source.split("\n"):
        if "<" in line:
            before, _, after = line.rpartition(">")
            number = after.strip(" ")
            if before[-5:].lower() == "<page" and number.isdecimal() and len(number) <= 4:
                page_numbers[number] += 1
                line = before + ">"
            line = _ANY_TAG.sub(_masked, line)
        if line := line.rstrip():
            lines.append(line)
    return lines, page_numbers


def _masked(tag: re.Match[str]) -> str:
    return " " * len(tag[0]) if tag[1].lower() in _LAYOUT_TAGS else tag[0]


def _fenced_lines(markdown: str) -> list[str]:
    """The lines that a Markdown reader takes for code: a fence in the text would end them."""
    lines = []
    fence = ""
    for line in markdown.split("\n"):
        if not fence:
            opening = _FENCE.fullmatch(line)
            fence = opening[1] if opening else ""
        elif fence in line[: len(fence) + 3] and not line.strip(" ").strip(fence[0]):
            fence = ""
        elif line:
            lines.append(line)
    return lines


def _not_in_order(wanted: list[str], written: list[str]) -> list[str]:
    """The lines that are gone or, if none is, the first that is out of its place."""
    gone = list((Counter(wanted) - Counter(written)).elements())
    moved = (line for line, other in zip(wanted, written, strict=False) if line != other)
    return gone or [next(moved, written[-1])]

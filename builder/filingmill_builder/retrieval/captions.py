"""The lines over a written table that say what its numbers are: its titles and its unit."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from filingmill_builder.retrieval.blocks import Kind, Span

_UNIT = re.compile(
    r"단\s*위\s*[:：]|[(\[]\s*단\s*위"
    r"|\([^()\d]{0,20}(?:[천만억조] ?[원불명]|달러|%)[^()\d]{0,20}\)"
    r"|\bin\s+(?:thousands|millions|billions)\b|\(\s*[$]?\s*000'?s?\b"
    r"|\((?:[$] ?|dollars,? )?(?:thousands|millions|billions)\b",
    re.I,
)
_BRACKETED = re.compile(r"\([^()]{1,120}\)")
_NOTE = re.compile(r"(?:&emsp;|\*\*|<b>)*(?:\(?\\\*|※|\^|<sup>|\(?주\d*[):]|자료 ?:|Source:|!\[)")
_ENDING = re.compile(r"(?:(:|같(?:습니다|다|음)\.?)|[.!?])(?:[*\s]|</\w+>)*\Z")
_LONGEST_LINE = 300
_LONGEST_TITLE = 120
_REACH = 5


class Caption(NamedTuple):
    """What a table is read with. The lines from `start` on stand over it in the Markdown.

    `carried` comes from further up, and `unit` is the one line that must never be left out.
    """

    start: int
    carried: str = ""
    unit: str = ""


def is_unit_caption(text: str) -> bool:
    """Whether `text` states a table's unit, as `(단위: 백만원)` and `(In thousands)` do."""
    return _UNIT.search(text) is not None


def unit_within(sentence: str) -> str:
    """The `(in millions)` of a sentence that leads to a table."""
    units = [*filter(is_unit_caption, _BRACKETED.findall(sentence[-_LONGEST_LINE:]))]
    return " ".join(units[-1].split()) if units else ""


def captioned(
    markdown: str, blocks: Iterator[Span], fits: Callable[[str, Span], bool]
) -> Iterator[tuple[Span, Caption]]:
    """Each block but those that a caption takes in: as many as `fits` allows over its table."""
    above: list[Span] = []
    last = None
    for block in blocks:
        if block.kind is Kind.PROSE or _is_unit_in_a_row(markdown, block):
            above.append(block)
            if len(above) > _REACH:
                yield above[0], Caption(above.pop(0).start)
            continue
        caption = Caption(block.start)
        if block.kind is Kind.TABLE:
            caption = _caption(markdown, above, block, last, fits)
        yield from ((each, Caption(each.start)) for each in above if each.start < caption.start)
        yield block, caption
        titles = caption.carried + markdown[caption.start : block.start]
        last = (titles, caption.unit) if block.kind is Kind.TABLE else None
        above.clear()
    yield from ((each, Caption(each.start)) for each in above)


def _is_unit_in_a_row(markdown: str, block: Span) -> bool:
    if block.kind is not Kind.TABLE or block.end - block.start > _LONGEST_LINE:
        return False
    lines = markdown[block.start : block.end].strip().split("\n")
    return len(lines) == 2 and is_unit_caption(lines[1]) and not re.search(r"\|\W*\d", lines[1])


def _caption(
    markdown: str,
    above: list[Span],
    table: Span,
    last: tuple[str, str] | None,
    fits: Callable[[str, Span], bool],
) -> Caption:
    lines = [markdown[block.start : block.end] for block in above]
    own = _unit(lines)
    first = len(lines) - _count_titles(lines)
    inherited = ""
    if last and lines in ([], [own]):
        # One title stands over both halves of a table, and so does a unit that is not said again.
        inherited, own = last[0].replace(last[1], "") if lines else last[0], own or last[1]
    for count in range(first, len(lines) + 1):
        taken = "".join(lines[count:])
        for titles in (inherited, ""):
            carried = titles if own.strip() in titles + taken else titles + own
            if carried + taken == own or fits(carried + taken, table):
                return Caption(above[count].start if taken else table.start, carried, own)
    return Caption(table.start, own, own)


def _unit(lines: list[str]) -> str:
    """The nearest unit caption. Of a sentence that has it in brackets, only they count."""
    for line in reversed(lines):
        if _NOTE.match(line) and not re.search(r"단\s*위", line):
            continue
        if len(line) <= _LONGEST_TITLE and not _ENDING.search(line):
            if is_unit_caption(line):
                return line
        elif unit := unit_within(line):
            return unit + "\n\n"
        elif len(line) <= _LONGEST_LINE and line is lines[-1] and is_unit_caption(line):
            return line
        elif len(line) > _LONGEST_LINE:
            break
    return ""


def _count_titles(lines: list[str]) -> int:
    """How many of the last lines are titles, up to a sentence that leads to the table."""
    for count, line in enumerate(reversed(lines)):
        if len(line) > _LONGEST_LINE or (_NOTE.match(line) and not is_unit_caption(line)):
            return count
        if ending := _ENDING.search(line):
            return count + bool(ending[1])
        if len(line) > _LONGEST_TITLE:
            return count
    return len(lines)

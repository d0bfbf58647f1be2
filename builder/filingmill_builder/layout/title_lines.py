"""Titles that are not one paragraph each: cut over two lines, or run into their text."""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.numbering import numbering_of
from filingmill_builder.model.blocks import BOLD, ITALIC, UNDERLINE, Block, Paragraph, Run
from filingmill_builder.model.runs import joined, shared_style, split_lines, text_lines
from filingmill_builder.model.wording import is_unfinished

_LONGEST_TITLE: Final = 160
_SENTENCE: Final = re.compile(r"\b[a-z]{2,}\.$|[:,;]$|^(?i:none|not applicable|n/a|omitted)\b")
_EMPHASIS: Final = BOLD | ITALIC | UNDERLINE


def join_cut_titles(draft: Draft) -> None:
    """`NOTE 2` goes on in `INVENTORIES`, and `Discussion of` in `Results`."""
    flow: list[Block] = []
    for block in draft.blocks:
        last = flow[-1] if flow else None
        if isinstance(last, Paragraph) and isinstance(block, Paragraph) and _goes_on(last, block):
            if last.runs[0].style & BOLD == shared_style(block.runs) & BOLD:
                last.runs = [Run(run.text, block.runs[0].style, run.link) for run in last.runs]
            last.runs = joined(last.runs, " ", block.runs)
            last.size = max(last.size, block.size)
            last.anchors += block.anchors
            last.reach_to(block)
        else:
            flow.append(block)
    draft.blocks = flow


def _goes_on(first: Paragraph, second: Paragraph) -> bool:
    if len(first.runs) != 1 or len(first.runs[0].text) > _LONGEST_TITLE or not second.runs:
        return False
    if second.marker or first.repeats or second.repeats or first.page_index != second.page_index:
        return False
    text, style = first.text, first.runs[0].style
    if len(second.runs[-1].text) > _LONGEST_TITLE or not text:
        return False
    is_alike = (first.size, first.align, style) == (
        second.size,
        second.align,
        shared_style(second.runs),
    )
    if text[0] == "(" and ")" not in text:
        return is_alike and second.text.endswith(")") and "(" not in second.text
    if len(text) < 14:
        numbering = numbering_of(text)
        if numbering is not None and numbering.end == len(text):
            is_part = numbering.part is not None and not numbering.items
            return _is_name_of_section(second, is_alike) and (
                not is_part or "information" in second.text.lower()
            )
    if not style & BOLD or text[-1] in ",/-" or "(" in text or not is_unfinished(text):
        return False
    is_like_enough = is_alike or (
        text.isupper() and second.text.isupper() and first.size == second.size
    )
    return is_like_enough and numbering_of(second.text) is None


def _is_name_of_section(line: Paragraph, is_alike: bool) -> bool:
    text = line.text
    if not 2 < len(text) <= _LONGEST_TITLE or not text[0].isupper() or "\n" in text:
        return False
    stands_out = shared_style(line.runs) & _EMPHASIS != 0 or text.isupper()
    return (stands_out or is_alike) and numbering_of(text) is None and not _SENTENCE.search(text)


def split_run_in_titles(draft: Draft) -> None:
    """`**Item 4. Safety.** Not applicable.` is a title and its text. `PART I<br>Item 1` is two."""
    flow: list[Block] = []
    for block in draft.blocks:
        flow.append(block)
        while isinstance(block, Paragraph) and block.runs and block.runs[0].text[:1] in "PIN":
            rest = _cut_after_title(block)
            if rest is None:
                break
            flow.append(rest)
            block = rest
    draft.blocks = flow


def _cut_after_title(paragraph: Paragraph) -> Paragraph | None:
    runs = paragraph.runs
    start = "".join([run.text for run in runs[:3]])[:_LONGEST_TITLE]
    numbering = numbering_of(start.partition("\n")[0])
    if numbering is None or paragraph.marker:
        return None
    lines = split_lines(runs)
    count = 0
    while count < len(runs) and runs[count].style & (BOLD | UNDERLINE):
        count += 1
    lead = "".join([run.text for run in runs[:count]]).rstrip(" ")
    if len(lines) > 1 and (
        _starts_section(lines[1]) or lead.find("\n") == len(lead) - 1 > numbering.end
    ):
        title, rest = lines[0], text_lines(lines[1:])
    elif count < len(runs) and len(lead) > numbering.end + 3 and _is_text(runs[count:], lead):
        title, rest = runs[:count], runs[count:]
    else:
        return None
    if not rest:
        return None
    paragraph.runs = [*title[:-1], Run(title[-1].text.rstrip(), title[-1].style, title[-1].link)]
    rest[0] = Run(rest[0].text.lstrip(), rest[0].style, rest[0].link)
    text = Paragraph(rest, paragraph.offset, paragraph.align, paragraph.size)
    text.take_place_of(paragraph)
    text.anchors = ()
    return text


def _starts_section(line: list[Run]) -> bool:
    return numbering_of("".join([run.text for run in line])) is not None


def _is_text(runs: list[Run], lead: str) -> bool:
    text = "".join([run.text for run in runs]).strip()
    return text[:1].isupper() and (lead[-1] in ".:\n" or len(text) > _LONGEST_TITLE)

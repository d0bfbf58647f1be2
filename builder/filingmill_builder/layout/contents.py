"""What a report's own table of contents says its titles are."""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.edges import shape_of
from filingmill_builder.model.blocks import Block, Paragraph, Table
from filingmill_builder.model.runs import split_lines, text_lines

_PAGE: Final = re.compile(r"(?:[A-Z]{1,2} ?[-–] ?)?\d{1,3}|[ivx]{1,5}")
_PAGE_AT_END: Final = re.compile(rf"[ .]+(?:{_PAGE.pattern})$")
_WIDEST: Final = 4
_SHORTEST_TITLE: Final = 5
_LONGEST_TITLE: Final = 260
_BLOCKS_AFTER_ANCHOR: Final = 6


def mark_listed_titles(draft: Draft) -> None:
    """A line that the contents name, where their link or page number leads, is a title."""
    entries = _entries(draft.blocks)
    if not entries:
        return
    pages = {page for pages in entries.values() for page in pages}
    found: set[tuple[str, str]] = set()
    flow: list[Block] = []
    since_anchor = _BLOCKS_AFTER_ANCHOR
    for block in draft.blocks:
        since_anchor = 0 if block.anchors else since_anchor + 1
        is_linked = since_anchor < _BLOCKS_AFTER_ANCHOR
        if isinstance(block, Paragraph) and (is_linked or block.page in pages) and _is_short(block):
            for first, last, shape in _stretches(block):
                place = (shape, block.page or str(block.page_index))
                named = entries.get(shape)
                if named is not None and place not in found and (is_linked or block.page in named):
                    found.add(place)
                    flow.extend(_set_apart(block, first, last))
                    break
            else:
                flow.append(block)
        else:
            flow.append(block)
    draft.blocks = flow


def _entries(blocks: list[Block]) -> dict[str, list[str]]:
    """The shape of each listed title, with the pages that it is listed for."""
    entries: dict[str, list[str]] = {}
    for block in blocks:
        if isinstance(block, Table) and block.width <= _WIDEST:
            rows = [row for row in block.rows if len(row) > 1 and len(row[-1].blocks) == 1]
            listed = [row for row in rows if _PAGE.fullmatch(row[-1].text)]
            for row in listed if 2 * len(listed) > len(rows) else []:
                texts = [cell.text for cell in row[:-1]]
                for title in {" ".join(texts), texts[-1]}:
                    entries.setdefault(shape_of(title), []).append(row[-1].text.replace(" ", ""))
        elif isinstance(block, Paragraph) and block.targets and len(block.text) < _LONGEST_TITLE:
            entries.setdefault(shape_of(_PAGE_AT_END.sub("", block.text)), [])
    return {shape: pages for shape, pages in entries.items() if len(shape) >= _SHORTEST_TITLE}


def _is_short(paragraph: Paragraph) -> bool:
    if not paragraph.runs or paragraph.marker or len(paragraph.runs[-1].text) > _LONGEST_TITLE:
        return False
    return not paragraph.targets or len(paragraph.anchors) > 0


def _stretches(paragraph: Paragraph) -> list[tuple[int, int, str]]:
    """The whole paragraph and each of its lines: the first line, the last, and their shape."""
    lines = paragraph.text.split("\n")
    whole = (0, len(lines) - 1, shape_of(paragraph.text))
    if not 1 < len(lines) <= _BLOCKS_AFTER_ANCHOR:
        return [whole]
    return [whole, *[(at, at, shape_of(line)) for at, line in enumerate(lines)]]


def _set_apart(paragraph: Paragraph, first: int, last: int) -> list[Block]:
    lines = split_lines(paragraph.runs)
    parts: list[Block] = []
    for at, own in enumerate([lines[:first], lines[first : last + 1], lines[last + 1 :]]):
        if any(own):
            part = Paragraph(text_lines(own), paragraph.offset, paragraph.align, paragraph.size)
            part.take_place_of(paragraph)
            part.is_listed = at == 1
            parts.append(part)
    return parts

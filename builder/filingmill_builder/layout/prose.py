"""Lists and levels of indent, from the markers and offsets of paragraphs."""

import re
from typing import Final

from filingmill_builder.model.blocks import BULLET, IMAGE, LEFT, Block, Heading, Paragraph
from filingmill_builder.model.runs import joined, without_start

BULLETS: Final = "•·●○◦▪▫■◆◇♦⬧⧫❖➢►▶▸‣∙⚫✦➤→➔"
NUMBERING: Final = (
    r"(?:\((?:\d{1,3}|[a-zA-Z]{1,2}|[ivxIVX]{1,6})\)\.?"
    r"|(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,6})[.)]|\[\d{1,2}\])"
)
_BULLET_START: Final = re.compile(rf"[{BULLETS}]\s*(?=[^\s{BULLETS}])|[-–] (?=[^\W\d])")
_NUMBER_START: Final = re.compile(r"([1-9]\d{0,2}\.) (?=\S)")
_LONE_MARKER: Final = re.compile(rf"[{BULLETS}]|{NUMBERING}")
_SMALLEST_STEP: Final = 5.0
_DEEPEST: Final = 6
_BODY_LENGTH: Final = 200


def attach_lone_markers(blocks: list[Block]) -> list[Block]:
    """A bullet or a number that floats beside its text belongs before it."""
    flow: list[Block] = []
    marker: Paragraph | None = None
    for block in blocks:
        if marker is not None and isinstance(block, Paragraph) and _takes_marker(block):
            marker.runs = joined(marker.runs, " ", block.runs)
            marker = None
            continue
        flow.append(block)
        marker = block if isinstance(block, Paragraph) and _is_lone_marker(block) else None
    return flow


def _is_lone_marker(paragraph: Paragraph) -> bool:
    if len(paragraph.runs) != 1 or paragraph.align != LEFT or paragraph.marker:
        return False
    return len(paragraph.runs[0].text) < 8 and _LONE_MARKER.fullmatch(paragraph.text) is not None


def _takes_marker(paragraph: Paragraph) -> bool:
    return not paragraph.marker and len(paragraph.text) > 8 and paragraph.align == LEFT


def find_list_item(paragraph: Paragraph) -> None:
    if paragraph.marker or not paragraph.runs:
        return
    first = paragraph.runs[0]
    if first.style & IMAGE or not first.text or first.text[0].isalpha():
        return
    text = paragraph.text
    match = _BULLET_START.match(text)
    if match is not None:
        paragraph.marker = BULLET
    else:
        match = None if first.style else _NUMBER_START.match(text)
        if match is None:
            return
        paragraph.marker = match.group(1)
    paragraph.runs = without_start(paragraph.runs, match.end())


def set_indents(blocks: list[Block]) -> None:
    """A paragraph is one level deeper than the last one that starts further left."""
    margin = _body_offset(blocks)
    offsets = [margin]
    items: list[float] = []
    for block in blocks:
        if not isinstance(block, Paragraph):
            items = []
            if isinstance(block, Heading):
                offsets = [margin]
        elif block.marker:
            block.indent = block.indent or _level(items, block.offset)
        else:
            items = []
            if block.align == LEFT and not block.indent:
                block.indent = _level(offsets, max(block.offset, margin))


def _level(offsets: list[float], offset: float) -> int:
    while offsets and offsets[-1] > offset - _SMALLEST_STEP:
        offsets.pop()
    offsets.append(offset)
    return min(len(offsets) - 1, _DEEPEST)


def _body_offset(blocks: list[Block]) -> float:
    """Where ordinary paragraphs start: a first-line indent that most have is no level."""
    counts: dict[float, int] = {}
    least = 1e9
    for block in blocks:
        if isinstance(block, Paragraph) and block.align == LEFT and not block.marker:
            least = min(least, block.offset)
            if block.runs and len(block.runs[-1].text) > _BODY_LENGTH:
                counts[block.offset] = counts.get(block.offset, 0) + 1
    total = sum(counts.values())
    seen = 0
    for offset in sorted(counts):
        seen += counts[offset]
        if 2 * seen >= total >= 3:
            return offset
    return max(least, 0.0) if least < 1e9 else 0.0

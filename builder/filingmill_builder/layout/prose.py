"""Lists and levels of indent, from the markers and offsets of paragraphs."""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.model.blocks import BULLET, IMAGE, LEFT, Block, Heading, Paragraph
from filingmill_builder.model.runs import joined, on_one_line, without_start

BULLETS: Final = "•·●○◦▪▫■◆◇♦⬧⧫❖➢►▶▸‣∙⚫✦➤→➔"
NUMBERING: Final = (
    r"(?:\((?:\d{1,3}|[a-zA-Z]{1,2}|[ivxIVX]{1,6})\)\.?"
    r"|(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,6})[.)]|\[\d{1,2}\])"
)
_BULLET_START: Final = re.compile(rf"[{BULLETS}]\s*(?=[^\s{BULLETS}])|[-–] (?=[^\W\d])")
_NUMBER_START: Final = re.compile(r"([1-9]\d{0,2}\.) (?=\S)")
_LONE_MARKER: Final = re.compile(rf"[{BULLETS}]|{NUMBERING}")
_BOX: Final = r"(?:[☐☑☒]|\[ ?[xX]? ?\])"
_BOXES: Final = re.compile(
    rf"(?i:yes\W?\s*{_BOX}\s*no\W?\s*{_BOX}|{_BOX}\s*yes\s*{_BOX}\s*no)\.?|{_BOX}"
)
_SMALLEST_STEP: Final = 5.0
_DEEPEST: Final = 6
_BODY_LENGTH: Final = 200


def attach_lone_markers(draft: Draft) -> None:
    """A bullet or a number that floats beside its text belongs before it."""
    flow: list[Block] = []
    marker: Paragraph | None = None
    for block in draft.blocks:
        if marker is not None and isinstance(block, Paragraph) and _takes_marker(block):
            marker.runs = joined(marker.runs, " ", block.runs)
            marker.reach_to(block)
            marker = None
            continue
        flow.append(block)
        marker = block if isinstance(block, Paragraph) and _is_lone_marker(block) else None
    draft.blocks = flow


def _is_lone_marker(paragraph: Paragraph) -> bool:
    if len(paragraph.runs) != 1 or paragraph.align != LEFT or paragraph.marker:
        return False
    return len(paragraph.runs[0].text) < 8 and _LONE_MARKER.fullmatch(paragraph.text) is not None


def _takes_marker(paragraph: Paragraph) -> bool:
    return not paragraph.marker and len(paragraph.text) > 8 and paragraph.align == LEFT


def attach_boxes(draft: Draft) -> None:
    """`Yes ☒ No ☐` on a line of its own answers the question above it, and is nothing alone."""
    flow: list[Block] = []
    for block in draft.blocks:
        above = flow[-1] if flow else None
        if isinstance(block, Paragraph) and isinstance(above, Paragraph) and _answers(block, above):
            above.runs = joined(above.runs, " ", on_one_line(block.runs))
            above.reach_to(block)
        else:
            flow.append(block)
    draft.blocks = flow


def _answers(boxes: Paragraph, question: Paragraph) -> bool:
    if not boxes.runs or len(boxes.runs[-1].text) > 24 or _BOXES.fullmatch(boxes.text) is None:
        return False
    asked = question.text
    # A lone box may belong to the line after it, unless the one before asked for it.
    return len(asked) > 40 and asked[-1] in ".?:)" and (len(boxes.text) > 3 or "check" in asked)


def find_list_items(draft: Draft) -> None:
    """A typed bullet or `3.` at the start of a paragraph makes it an item of a list."""
    for block in draft.blocks:
        if isinstance(block, Paragraph):
            _find_list_item(block)


def _find_list_item(paragraph: Paragraph) -> None:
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


def set_indents(draft: Draft) -> None:
    """A paragraph is one level deeper than the last one that starts further left."""
    blocks = draft.blocks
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

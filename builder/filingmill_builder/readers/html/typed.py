"""Text whose columns are made of spaces: that of a `<pre>`, and tables typed line by line."""

import re
from typing import Final

from filingmill_builder.model.blocks import LEFT, LOWERED, RAISED, STRUCK, Block, Fixed, Paragraph

_BLANK_LINES: Final = re.compile(r"\n{3,}")
_LINE_OF_TEXT: Final = re.compile(r"\S(?:[^\n]*\S)?")
_WIDE_GAP: Final = re.compile(r"[ \xa0]{3,}|\n")
_COLLAPSING: Final = re.compile(r"[ \n\f]+")
_NOT_TEXT: Final = re.compile(r"[\s~^]+")

_FIGURE: Final = r"[$(]* *-?\.?\d[\d,.]*[%)]*|[-=_—]{2,}"
_LEADING_MARKER: Final = re.compile(
    r" *(?:(?i:item|note|section|article) +[\w.()]+|\(?\w{1,4}[.)]|[\d.]+(?= +[A-Za-z])|[-•·*o]) +"
)
_COLUMNS: Final = re.compile(
    rf"\S {{6,}}\S|(?:\S {{3}}|\.{{4}} ?|[\d)%-] {{2}}) *(?:{_FIGURE})(?: {{2}}|$)"
)
_LONE_FIGURE: Final = re.compile(rf" {{12,}}(?:{_FIGURE})")
_LONGEST_LINE: Final = 200
_MOST_BETWEEN: Final = 8
_HEADER_INDENT: Final = " " * 20


class TypedText:
    """Gathers text to the column.

    A fence has no styles, so `~~12~~` is a struck figure and `20^1^` a raised one. The next wide
    gap in the line gives up the room that those marks take.
    """

    def __init__(self) -> None:
        self.parts: list[str] = []
        self._owed = 0

    def add(self, text: str, flags: int) -> None:
        mark = "~~" if flags & STRUCK else ""
        if not mark and flags & (RAISED | LOWERED):
            core = text.strip()
            if core[:1].isdigit() or (len(core) == 1 and core.isalpha()):
                mark = "^" if flags & RAISED else "~"
        if mark:
            marked = _LINE_OF_TEXT.sub(rf"{mark}\g<0>{mark}", text)
            self._owed += len(marked) - len(text)
            text = marked
        elif self._owed and (gap := _WIDE_GAP.search(text)):
            spare = max(min(self._owed, len(gap.group()) - 2), 0)
            text = text[: gap.start()] + text[gap.start() + spare :]
            self._owed = 0
        self.parts.append(text)

    def take(self) -> str:
        text = "".join(self.parts)
        self.parts, self._owed = [], 0
        return text.replace("\u200b", "")


def typed_line(text: str) -> str:
    """Return a line as it is drawn: plain spaces collapse, and non-breaking ones stay."""
    return _COLLAPSING.sub(" ", text).strip(" ").replace("\xa0", " ").expandtabs().rstrip()


def fixed_block(text: str, origin: int, origin_end: int) -> Fixed | None:
    lines = text.replace("\xa0", " ").expandtabs().splitlines()
    text = "\n".join([line.rstrip() for line in lines]).strip("\n")
    if not text:
        return None
    block = Fixed(_BLANK_LINES.sub("\n\n", text))
    block.origin, block.origin_end = origin, origin_end
    return block


def fence_typed_tables(blocks: list[Block], typed: dict[Block, list[str]]) -> list[Block]:
    """Replace each run of typed paragraphs that has two or more lines in columns by a Fixed.

    `typed` has the lines, with their spaces, of the paragraphs that are in a monospace font.
    """
    lines = [_lines_of(block, typed.get(block, [])) for block in blocks]
    counts = [sum([_has_columns(line) for line in own]) for own in lines]
    result: list[Block] = []
    done = at = 0
    while at < len(blocks):
        start, end = at, at + 1
        if counts[at]:
            while at < len(blocks) and lines[at] and at - end <= _MOST_BETWEEN:
                end = at + 1 if counts[at] else end
                at += 1
            if sum(counts[start:end]) > 1 and _has_labels(lines[start:end]):
                while start > done and _is_header_over(lines[start - 1], blocks[start]):
                    start -= 1
                result.extend(blocks[done:start])
                result.extend(_fenced(blocks[start:end], lines[start:end]))
                done = end
        at = end
    return result + blocks[done:]


def _lines_of(block: Block, lines: list[str]) -> list[str]:
    """Return the typed `lines` if they are all that `block` holds, and none of them would wrap."""
    if not lines or not isinstance(block, Paragraph) or block.marker or block.align != LEFT:
        return []
    if any(run.link for run in block.runs) or any(len(line) > _LONGEST_LINE for line in lines):
        return []
    return lines if _NOT_TEXT.sub("", "".join(lines)) == _NOT_TEXT.sub("", block.text) else []


def _has_columns(line: str) -> bool:
    marker = _LEADING_MARKER.match(line)
    start = 0 if marker is None else marker.end()
    return _COLUMNS.search(line, start) is not None or _LONE_FIGURE.fullmatch(line) is not None


def _has_labels(lines: list[list[str]]) -> bool:
    """Return False for figures that are only stacked, as in one cell of a real table."""
    return any(_COLUMNS.search(line.lstrip("$( ")) for own in lines for line in own)


def _is_header_over(lines: list[str], below: Block) -> bool:
    touches = isinstance(below, Paragraph) and not below.blank_before
    return touches and bool(lines) and all(line.startswith(_HEADER_INDENT) for line in lines)


def _fenced(blocks: list[Block], lines: list[list[str]]) -> list[Block]:
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    text: list[str] = []
    for paragraph, own in zip(paragraphs, lines, strict=True):
        text.extend([""] * paragraph.blank_before + own)
    fixed = fixed_block("\n".join(text), blocks[0].origin, blocks[-1].origin_end)
    assert fixed is not None
    fixed.anchors = tuple([anchor for block in blocks for anchor in block.anchors])
    return [fixed]

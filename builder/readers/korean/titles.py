"""Headings in Korean documents, which are known by their numbering more than by their look."""

import re
from typing import Final

from builder.layout.runs import baseline_text, on_one_line, shared_style
from builder.model import BOLD, CENTER, RIGHT, Block, Heading, Paragraph, Run, Table

_SYLLABLES: Final = "가나다라마바사아자차카타파하"
# Outermost first. A group holds the number, where titles of that kind count up.
_NUMBERINGS: Final = [
    r"[\[<〈【(]? ?(?:붙 ?임|별 ?첨|별 ?표|별 ?지|참 ?고|부 ?록)(?: ?제? ?\d|[\]>〉】 ])()",
    r"제 ?(\d+) ?편",
    r"제 ?(\d+) ?장",
    r"제 ?(\d+) ?절",
    r"(?:([Ⅰ-Ⅻ])[. ]|[IVX]{1,4}\.)",
    r"제 ?(\d+) ?조(?:의 ?\d+)? ?\(",
    r"(\d{1,2})(?:\.(?!\d| \d)| (?=[가-힣]))",
    r"\d{1,2}[.-](\d{1,2})\.? (?!\d)",
    r"\d{1,2}[.-]\d{1,2}[.-](\d{1,2})\.? (?!\d)",
    rf"([{_SYLLABLES}])\.",
    r"(\d{1,2})\)",
    r"[□■◈◆]()",
    r"\((\d{1,2})\)",
]
_NUMBERED: Final = re.compile("|".join(_NUMBERINGS))
_TITLE: Final = 0
_ANNEX: Final = 1
_STATEMENT: Final = 5
_OUTLINE: Final = 7
_LAST_UNSTYLED: Final = 10
"""The deepest kind that may be a title by its sequence alone."""
_STATEMENT_TITLE: Final = re.compile(
    "(?:요약|연결|별도|반기|분기|중간)*"
    "(?:재무상태표|대차대조표|(?:포괄)?손익계산서|자본변동표|현금흐름표|이익잉여금처분계산서|결손금처리계산서)"
)
_NO_TITLE: Final = re.compile(
    r"[다음함임됨요오]\.$|니다$|,$|[:：] ?\S|[.·…]{4}|[가-힣)] \d{1,3}$|[□■].*[□■]|^[\d\W년월일]*$|귀하$"
)
_LONGEST: Final = 50
_LARGER: Final = 1.1
_MUCH_LARGER: Final = 1.25
_MOST_OPEN: Final = 6


class _Line:
    """A paragraph that starts with a number of some `kind`."""

    def __init__(self, index: int, kind: int, number: int, may_be_title: bool) -> None:
        self.index = index
        self.kind = kind
        self.number = number
        self.may_be_title = may_be_title


def find_titles(blocks: list[Block], has_sections: bool) -> None:
    """Replace, in place, the paragraphs that are titles."""
    body_size = _body_size(blocks)
    kinds: dict[int, int] = {}
    lines: list[_Line] = []
    for index, block in enumerate(blocks):
        if isinstance(block, Heading) and not has_sections:
            numbered = _NUMBERED.match(block.text)
            kinds[index] = (
                (numbered.lastindex or _STATEMENT) if numbered else _OUTLINE + block.level - 1
            )
        elif isinstance(block, Paragraph) and block.align != RIGHT:
            line = _line(index, block)
            if line.number:
                lines.append(line)
            if line.may_be_title:
                kind = _kind_by_look(line, block, blocks, body_size, has_sections)
                if kind >= 0:
                    kinds[index] = kind
    for sequence in _sequences(lines):
        if _is_outline(sequence):
            kinds.update({line.index: line.kind for line in sequence if line.may_be_title})
    _set_levels(blocks, kinds)


def _body_size(blocks: list[Block]) -> float:
    lengths: dict[float, int] = {0.0: 0}
    for block in blocks:
        if isinstance(block, Paragraph):
            lengths[block.size] = lengths.get(block.size, 0) + min(len(block.text), 200)
    return max(lengths, key=lengths.__getitem__)


def _line(index: int, paragraph: Paragraph) -> _Line:
    text = f"{paragraph.marker} {baseline_text(paragraph.runs)}".strip()
    may_be_title = 1 < len(text) <= _LONGEST and _NO_TITLE.search(text) is None
    found = _NUMBERED.match(text)
    if found is None:
        return _Line(index, _TITLE, 0, may_be_title)
    kind = found.lastindex or _STATEMENT
    number = _number(found[kind] or "") if not found[0].endswith(" ") or kind != _OUTLINE else 0
    return _Line(index, kind, number, may_be_title)


def _number(sign: str) -> int:
    if sign.isdecimal():
        return int(sign[:6])
    return ("ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ".find(sign) + 1 or _SYLLABLES.find(sign) + 1) if sign else 0


def _kind_by_look(
    line: _Line, paragraph: Paragraph, blocks: list[Block], body_size: float, has_sections: bool
) -> int:
    """The kind of a title that stands out by itself, or -1."""
    is_bold = shared_style(paragraph.runs) & BOLD != 0
    if line.kind != _TITLE:
        return line.kind if is_bold or paragraph.size >= _LARGER * body_size else -1
    if _STATEMENT_TITLE.fullmatch("".join(paragraph.text.split())):
        below = blocks[line.index + 1 : line.index + 8]
        return _STATEMENT if any(isinstance(block, Table) for block in below) else -1
    if has_sections or paragraph.align != CENTER or paragraph.size < _MUCH_LARGER * body_size:
        return -1
    # Of a cover's lines, only the largest is the title.
    for near in blocks[max(line.index - 3, 0) : line.index + 3]:
        if isinstance(near, Paragraph) and near.align == CENTER and near.size > paragraph.size:
            return -1
    return _TITLE


def _sequences(lines: list[_Line]) -> list[list[_Line]]:
    """Lines that count up from one. A list within a section does not end the sections' count."""
    sequences: list[list[_Line]] = []
    open_by_kind: dict[int, list[list[_Line]]] = {}
    for line in lines:
        opened = open_by_kind.setdefault(line.kind, [])
        fitting = [at for at, each in enumerate(opened) if each[-1].number + 1 == line.number]
        if fitting:
            del opened[fitting[-1] + 1 :]
            opened[-1].append(line)
        elif line.number == 1:
            sequences.append([line])
            opened.append(sequences[-1])
            if len(opened) > _MOST_OPEN:
                del opened[1]
    return sequences


def _is_outline(sequence: list[_Line]) -> bool:
    """Titles are short and have something under them, unlike the items of a list."""
    if len(sequence) < 2 or sequence[0].kind > _LAST_UNSTYLED:
        return False
    titles = sum([line.may_be_title for line in sequence])
    steps = range(1, len(sequence))
    filled = sum([sequence[at].index > sequence[at - 1].index + 1 for at in steps])
    return 5 * titles >= 4 * len(sequence) and 5 * filled >= 4 * len(steps)


def _set_levels(blocks: list[Block], kinds: dict[int, int]) -> None:
    section_level = 0
    path: list[int] = []
    for index, block in enumerate(blocks):
        kind = kinds.get(index)
        if kind is None:
            if isinstance(block, Heading):
                section_level, path = block.level, []
            continue
        # An annex is no part of the text before it.
        path = [] if kind == _ANNEX else [outer for outer in path if outer < kind]
        path.append(kind)
        level = min(section_level + len(path), 6)
        if isinstance(block, Paragraph):
            runs = [Run(run.text, run.style & ~BOLD, run.link) for run in on_one_line(block.runs)]
            blocks[index] = Heading(
                level, [Run(block.marker + " "), *runs] if block.marker else runs
            )
        elif isinstance(block, Heading):
            block.level = level

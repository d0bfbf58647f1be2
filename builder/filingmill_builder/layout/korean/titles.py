"""Headings in Korean documents, which are known by their numbering more than by their look."""

import re
from typing import Final
from unicodedata import numeric

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.korean.tables import TITLE_NUMBER
from filingmill_builder.model.blocks import (
    BOLD,
    CENTER,
    RIGHT,
    Block,
    Heading,
    Paragraph,
    Table,
)
from filingmill_builder.model.runs import baseline_text, joined, shared_style

_SYLLABLES: Final = "가나다라마바사아자차카타파하"
# Outermost first. A group holds the number, where titles of that kind count up.
_NUMBERINGS: Final = [
    r"[\[<〈【(]? ?(?:붙 ?임|별 ?첨|별 ?표|별 ?지|참 ?고|부 ?록)(?: ?제? ?\d|[\]>〉】 ])()",
    r"제 ?(\d+) ?편",
    r"제 ?(\d+) ?장",
    r"제 ?(\d+) ?절",
    r"(?:([Ⅰ-Ⅻ])[. ]|[IVX]{1,4}\.)",
    r"제 ?(\d+) ?조(?:의 ?\d+)? ?\(",
    r"(\d{1,2}) (?=[가-힣])",
    r"(\d{1,2})\.(?!\d| \d)",
    r"\d{1,2}[.-](\d{1,2})\.? (?!\d)",
    r"\d{1,2}[.-]\d{1,2}[.-](\d{1,2})\.? (?!\d)",
    rf"([{_SYLLABLES}])\.",
    r"(\d{1,2})\)",
    r"[□■◈◆]()",
    r"\((\d{1,2})\)",
    r"([①-⑳❶-❿])",
]
_NUMBERED: Final = re.compile("|".join(_NUMBERINGS))
_TITLE: Final = 0
_ANNEX: Final = 1
_ROMAN: Final = 5
_ARABIC: Final = 8
_BOLD_LINE: Final = len(_NUMBERINGS) + 1
_SYLLABLE: Final = 11
"""The last kind that has a fixed rank, and that may be a title by its sequence alone."""
_STATEMENT: Final = re.compile(
    "(?:요약|연결|별도|반기|분기|중간)*"
    "(?:재무상태표|대차대조표|(?:포괄)?손익계산서|자본변동표|현금흐름표"
    "|이익잉여금처분계산서|결손금처리계산서)"
)
_NO_TITLE: Final = re.compile(
    r"[다음함임됨요오]\.$|니다$|귀하$|,$|[:：] ?\S"  # a sentence, or a label with its answer
    r"|[.·…]{4}|[가-힣)] \d{1,3}$"  # an entry in the contents
    r"|[□■].*[□■]|^[\d\W년월일]*$"  # boxes to tick, or a date
)
_ASIDE: Final = re.compile(r"(?<=..) ?\([^()]*\)$")
_CONTENTS: Final = re.compile(r"\W*(?:목 ?차|차 ?례|순 ?서)\W*")
_LONGEST: Final = 50
_LONGEST_UNNUMBERED: Final = 80
_LONGEST_CONTENTS: Final = 200
_LARGER: Final = 1.1
_MUCH_LARGER: Final = 1.25
_MOST_OPEN: Final = 6
_TITLE_SIZE: Final = 14.0
_DISPLAY_SIZE: Final = 18.0


class _Line:
    """A paragraph, with the `kind` and value of its number, and the line that it counts on from."""

    def __init__(self, index: int, paragraph: Paragraph) -> None:
        text = f"{paragraph.marker} {baseline_text(paragraph.runs)}".strip()
        found = _NUMBERED.match(text)
        self.index = index
        self.paragraph = paragraph
        self.kind = _kind(found)
        self.number = _number(found[self.kind] or "") if found else 0
        self.core = _ASIDE.sub("", text) if len(text) <= 2 * _LONGEST else text
        longest = _LONGEST if found else _LONGEST_UNNUMBERED
        self.may_be_title = 1 < len(self.core) <= longest and not _NO_TITLE.search(self.core)
        self.follows = -1


def _kind(found: re.Match[str] | None) -> int:
    return _TITLE if found is None else found.lastindex or _ROMAN


def _number(sign: str) -> int:
    if sign.isdecimal():
        return int(sign[:6])
    return int(numeric(sign, _SYLLABLES.find(sign) + 1)) if sign else 0


def join_title_lines(draft: Draft) -> None:
    flow: list[Block] = []
    for block in draft.blocks:
        if not flow or not _joins_title(flow[-1], block):
            flow.append(block)
    draft.blocks = flow


def _joins_title(above: Block, below: Block) -> bool:
    """Make one line of a title that is set as two, or whose number has a box of its own."""
    if not isinstance(above, Paragraph) or not isinstance(below, Paragraph) or below.marker:
        return False
    if above.size < _TITLE_SIZE or below.size < _TITLE_SIZE:
        return False
    first, second = above.text, below.text
    if not first or not second or len(first) + len(second) > _LONGEST_UNNUMBERED:
        return False
    is_wrapped = above.align == below.align == CENTER and above.size == below.size >= _DISPLAY_SIZE
    if not is_wrapped and (first.isdigit() or not TITLE_NUMBER.fullmatch(first)):
        return False
    above.runs = joined(above.runs, " ", below.runs)
    above.reach_to(below)
    return True


def korean_titles(draft: Draft) -> dict[int, int]:
    """The level of each block that is a title, by its index."""
    blocks, has_sections = draft.blocks, draft.declares_sections
    lines = [
        _Line(index, block)
        for index, block in enumerate(blocks)
        if isinstance(block, Paragraph) and block.align != RIGHT and not block.repeats
    ]
    body_size = _body_size(lines)
    kinds = {} if has_sections else _outline_kinds(blocks)
    for line in lines:
        if line.may_be_title and _stands_out(line, blocks, body_size, has_sections):
            kinds[line.index] = line.kind
    for sequence in _sequences(lines):
        if _is_outline(sequence, kinds):
            kinds.update({line.index: line.kind for line in sequence if line.may_be_title})
    for index in _contents(lines, kinds):
        del kinds[index]
    return _levels(blocks, kinds, {line.index: line.follows for line in lines if line.follows >= 0})


def _body_size(lines: list[_Line]) -> float:
    lengths: dict[float, int] = {0.0: 0}
    for line in lines:
        size = line.paragraph.size
        lengths[size] = lengths.get(size, 0) + min(len(line.core), 200)
    return max(lengths, key=lengths.__getitem__)


def _outline_kinds(blocks: list[Block]) -> dict[int, int]:
    """Writers mix the word processor's outline with titles that they number by hand."""
    return {
        index: _kind(_NUMBERED.match(block.text)) or _ARABIC + block.level - 1
        for index, block in enumerate(blocks)
        if isinstance(block, Heading)
    }


def _stands_out(line: _Line, blocks: list[Block], body_size: float, has_sections: bool) -> bool:
    paragraph = line.paragraph
    if line.kind != _TITLE:
        bold = sum([len(run.text) for run in paragraph.runs if run.style & BOLD])
        return 3 * bold >= 2 * len(line.core) or paragraph.size >= _LARGER * body_size
    if _STATEMENT.fullmatch(line.core.replace(" ", "")):
        line.kind = _ROMAN
        return any(isinstance(block, Table) for block in blocks[line.index : line.index + 8])
    if has_sections:
        line.kind = _BOLD_LINE
        return _opens_prose(line, blocks[line.index + 1 : line.index + 2])
    if paragraph.align != CENTER or paragraph.size < _MUCH_LARGER * body_size:
        return False
    # Of a cover's lines, only the largest is the title.
    return not any(
        isinstance(near, Paragraph) and near.align == CENTER and near.size > paragraph.size
        for near in blocks[max(line.index - 3, 0) : line.index + 3]
    )


def _opens_prose(line: _Line, following: list[Block]) -> bool:
    """An auditor's report has titles with no number, such as `감사의견`: bold, over a sentence."""
    if not shared_style(line.paragraph.runs) & BOLD or line.paragraph.align == CENTER:
        return False
    return any(isinstance(block, Paragraph) and "다." in block.text for block in following)


def _sequences(lines: list[_Line]) -> list[list[_Line]]:
    """Lines that count up from one. A list within a section does not end the sections' count."""
    sequences: list[list[_Line]] = []
    open_by_kind: dict[int, list[list[_Line]]] = {}
    for line in lines:
        if not line.number:
            continue
        opened = open_by_kind.setdefault(line.kind, [])
        fitting = [at for at, each in enumerate(opened) if each[-1].number + 1 == line.number]
        if fitting:
            del opened[fitting[-1] + 1 :]
            line.follows = opened[-1][-1].index
            opened[-1].append(line)
        elif line.number == 1:
            sequences.append([line])
            opened.append(sequences[-1])
            if len(opened) > _MOST_OPEN:
                del opened[1]
    return sequences


def _is_outline(sequence: list[_Line], kinds: dict[int, int]) -> bool:
    """Titles are short and have something under them, unlike the items of a list."""
    if 2 * sum([line.index in kinds for line in sequence]) > len(sequence):
        return True
    if len(sequence) < 2 or sequence[0].kind > _SYLLABLE:
        return False
    titles = sum([line.may_be_title for line in sequence])
    filled = sum([line.index > line.follows + 1 for line in sequence[1:]])
    return 5 * titles >= 4 * len(sequence) and 5 * filled >= 4 * (len(sequence) - 1)


def _contents(lines: list[_Line], kinds: dict[int, int]) -> list[int]:
    """The titles under `목차` that come again, up to the first that has come before."""
    start = next((line.index for line in lines if _CONTENTS.fullmatch(line.core[:20])), None)
    keys = [
        (line.index, "".join(filter(str.isalnum, line.core)))
        for line in lines
        if start is not None and line.index > start and line.may_be_title
    ]
    seen: set[str] = set()
    for at, (index, key) in enumerate(keys[:_LONGEST_CONTENTS]):
        if key in seen and index in kinds:
            later = {key for _, key in keys[at:]}
            return [index for index, key in keys[:at] if index in kinds and key in later]
        seen.add(key)
    return []


def _levels(blocks: list[Block], kinds: dict[int, int], follows: dict[int, int]) -> dict[int, int]:
    levels: dict[int, int] = {}
    section_level = 0
    path: list[int] = []
    paths: dict[int, list[int]] = {}
    for index, block in enumerate(blocks):
        kind = kinds.get(index)
        if kind is None:
            if isinstance(block, Heading):
                section_level, path, paths = block.level, [], {}
            continue
        # An annex is no part of the text before it, and it ends where the count goes on.
        outer = [] if kind == _ANNEX else _outer(path, kind)
        path = paths[index] = paths.get(follows.get(index, -1)) or [*outer, kind]
        levels[index] = section_level + len(path)
    return levels


def _outer(path: list[int], kind: int) -> list[int]:
    """The lesser kinds nest in whatever order a writer brings them in."""
    if kind <= _SYLLABLE:
        return [each for each in path if each < kind]
    return path[: path.index(kind)] if kind in path else path

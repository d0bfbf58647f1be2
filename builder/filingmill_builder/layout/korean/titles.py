"""Headings in Korean documents, which are known by their numbering more than by their look."""

import re
from typing import Final
from unicodedata import numeric

from filingmill_builder.layout.draft import Draft
from filingmill_builder.model.blocks import (
    BOLD,
    CENTER,
    LEFT,
    RAISED,
    RIGHT,
    Block,
    Heading,
    Paragraph,
    Table,
)
from filingmill_builder.model.runs import baseline_text, shared_style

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
    rf"([{_SYLLABLES}])\)",
    rf"\(([{_SYLLABLES}])\)",
    r"([①-⑳❶-❿])",
]
NUMBERED: Final = re.compile("|".join(_NUMBERINGS))
_TITLE: Final = 0
_ANNEX: Final = 1
_ROMAN: Final = 5
_ARABIC: Final = 8
_BOLD_LINE: Final = len(_NUMBERINGS) + 1
_SYLLABLE: Final = 11
"""The last kind that has a fixed rank."""
_BRACKETED: Final = 14
_STATEMENT: Final = re.compile(
    "(?:요약|연결|별도|반기|분기|중간)*"
    "(?:재무상태표|대차대조표|(?:포괄)?손익계산서|자본변동표|현금흐름표"
    "|이익잉여금처분계산서|결손금처리계산서)"
)
_NO_TITLE: Final = re.compile(
    r"[다음함임됨요오]\.$|[은는]\? |니다$|귀하$|[,(] ?계속\W*$|,$"  # a sentence
    r"|[.·…]{4}|[가-힣)] \d{1,3}$"  # an entry in the contents
    r"|[□■].*[□■]|^[\d\W년월일]*$|[→➔⇒⇨].*[→➔⇒⇨]"  # boxes to tick, a date or steps
)
_ANSWERED: Final = re.compile(r"[:：] ?\S")
_ASIDE: Final = re.compile(r"(?<=..) ?\([^()]*\)$")
_CONTENTS: Final = re.compile(r"\W*(?:목 ?차|차 ?례|순 ?서)\W*")
_LONGEST: Final = 50
LONGEST_TITLE: Final = 80
_LONGEST_CONTENTS: Final = 200
_LARGER: Final = 1.1
_MUCH_LARGER: Final = 1.25
_MOST_OPEN: Final = 6
_SMALLER: Final = 0.9
_FAR_LARGER: Final = 1.6
_LONGEST_PLAIN: Final = 30
_COVER_BLOCKS: Final = 10
_SHORTEST_LIST: Final = 3
_DEEPEST: Final = 6


class _Line:
    """A paragraph, with the `kind` and value of its number, and the line that it counts on from."""

    def __init__(self, index: int, paragraph: Paragraph) -> None:
        text = f"{paragraph.marker} {baseline_text(paragraph.runs)}".strip()
        found = NUMBERED.match(text)
        self.index = index
        self.paragraph = paragraph
        self.kind = _kind(found)
        self.number = _number(found[self.kind] or "") if found else 0
        self.core = _ASIDE.sub("", text) if len(text) <= 2 * _LONGEST else text
        self.is_phrase = 1 < len(self.core) <= LONGEST_TITLE and not _NO_TITLE.search(self.core)
        """It may be a title if its siblings are. If `may_be_title`, it may be one by itself."""
        self.may_be_title = (
            self.is_phrase
            and (len(self.core) <= _LONGEST or not found)
            and (_TITLE < self.kind <= _ROMAN or not _ANSWERED.search(self.core))
        )
        self.follows = -1


def _kind(found: re.Match[str] | None) -> int:
    return _TITLE if found is None else found.lastindex or _ROMAN


def _number(sign: str) -> int:
    if sign.isdecimal():
        return int(sign[:6])
    return int(numeric(sign, _SYLLABLES.find(sign) + 1)) if sign else 0


def korean_titles(draft: Draft) -> dict[int, int]:
    """The level of each block that is a title, by its index."""
    blocks, has_sections = draft.blocks, draft.declares_sections
    lines = [
        _Line(index, block)
        for index, block in enumerate(blocks)
        if isinstance(block, Paragraph) and _is_in_the_text(block)
    ]
    body_size = _body_size(lines)
    kinds = {} if has_sections else _outline_kinds(blocks)
    for line in lines:
        if line.may_be_title and _stands_out(line, blocks, body_size, has_sections):
            kinds[line.index] = line.kind
    sequences = _sequences(lines)
    for at, line in enumerate(lines):
        if line.may_be_title and _opens_section(line, lines[at + 1 : at + 2], has_sections):
            kinds[line.index] = line.kind
    for sequence in sequences:
        if _is_outline(sequence, kinds):
            kinds.update({line.index: line.kind for line in sequence if line.is_phrase})
        elif _is_of_sentences(sequence, has_sections):
            for line in sequence:
                kinds.pop(line.index, None)
    for index in _contents(lines, kinds) + _listed(lines, kinds):
        kinds.pop(index, None)
    return _levels(blocks, kinds, {line.index: line.follows for line in lines if line.follows >= 0})


def _is_in_the_text(paragraph: Paragraph) -> bool:
    """A signature at the right, a running head and a footnote under its raised mark are not."""
    is_note = len(paragraph.runs) > 1 and paragraph.runs[0].style & RAISED != 0
    return paragraph.align != RIGHT and not paragraph.repeats and not is_note


def number_notes(blocks: list[Block]) -> None:
    """Give each numbered heading directly under `주석` its number, as a note to the statements."""
    notes_level = 0
    for block in blocks:
        if not isinstance(block, Heading):
            continue
        found = NUMBERED.match(block.text)
        if notes_level and block.level == notes_level + 1 and found and _kind(found) == _ARABIC:
            block.note = found[_ARABIC]
        elif block.text.replace(" ", "").endswith("주석"):
            notes_level = block.level
        elif block.level <= notes_level:
            notes_level = 0


def _body_size(lines: list[_Line]) -> float:
    lengths: dict[float, int] = {0.0: 0}
    for line in lines:
        size = line.paragraph.size
        lengths[size] = lengths.get(size, 0) + min(len(line.core), 200)
    return max(lengths, key=lengths.__getitem__)


def _outline_kinds(blocks: list[Block]) -> dict[int, int]:
    """Writers mix the word processor's outline with titles that they number by hand."""
    return {
        index: _kind(NUMBERED.match(block.text)) or _ARABIC + block.level - 1
        for index, block in enumerate(blocks)
        if isinstance(block, Heading)
    }


def _stands_out(line: _Line, blocks: list[Block], body_size: float, has_sections: bool) -> bool:
    paragraph = line.paragraph
    if line.kind > _SYLLABLE and 0 < paragraph.size < _SMALLER * body_size:
        return False  # a footnote or a legend
    if line.kind != _TITLE:
        bold = sum([len(run.text) for run in paragraph.runs if run.style & BOLD])
        return 3 * bold >= 2 * len(line.core) or paragraph.size >= _LARGER * body_size
    if _STATEMENT.fullmatch(line.core.replace(" ", "")):
        line.kind = _ROMAN
        return any(isinstance(block, Table) for block in blocks[line.index : line.index + 8])
    if has_sections:
        line.kind = _BOLD_LINE
        return _opens_prose(line, blocks[line.index + 1 : line.index + 2])
    if line.index < _COVER_BLOCKS and paragraph.align == LEFT:
        first = [block.size for block in blocks[:_COVER_BLOCKS] if isinstance(block, Paragraph)]
        return paragraph.size == max(first) >= _FAR_LARGER * body_size > 0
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


def _opens_section(line: _Line, following: list[_Line], has_sections: bool) -> bool:
    """Whether a numbered line is a title though it looks like text and may have no sibling.

    A chapter is, and in DART, where all type is alike, so is a short line over what it names.
    """
    if following and following[0].index == line.index + 1 and following[0].kind == line.kind:
        return False
    if _ANNEX < line.kind <= _ROMAN:
        return line.number > 0 and len(line.core) <= _LONGEST_PLAIN and "참조" not in line.core
    if not has_sections or not line.number or line.kind > _BRACKETED or not following:
        return False
    below = following[0]
    is_text = below.index > line.index + 1 or below.number == 1 or "다." in below.paragraph.text
    return is_text and line.kind >= _ARABIC and len(line.core) <= _LONGEST_PLAIN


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
    known = sum([line.index in kinds for line in sequence])
    filled = sum([line.index > line.follows + 1 for line in sequence[1:]])
    is_half = 2 * known == len(sequence) == filled + 1 and sequence[0].kind <= _SYLLABLE
    if 2 * known > len(sequence) or is_half:
        return True
    if len(sequence) < 2 or (sequence[0].kind > _SYLLABLE and sequence[0].kind != _BRACKETED):
        return False
    titles = sum([line.may_be_title for line in sequence])
    return 5 * titles >= 4 * len(sequence) and 5 * filled >= 4 * (len(sequence) - 1)


def _is_of_sentences(sequence: list[_Line], has_sections: bool) -> bool:
    """Among clauses, one that is short is no title: those after it would lie in its section."""
    phrases = sum([line.is_phrase for line in sequence])
    if has_sections:
        return sequence[0].kind > _SYLLABLE and 2 * phrases < len(sequence)
    return len(sequence) > 2 and 3 * phrases < len(sequence)


def _listed(lines: list[_Line], kinds: dict[int, int]) -> list[int]:
    """Titles of one kind with nothing between them are a list, as on a chapter's title page."""
    listed: list[int] = []
    start = 0
    for at in range(1, len(lines) + 1):
        above = lines[at - 1]
        if at < len(lines) and lines[at].follows == above.index == lines[at].index - 1:
            continue
        if at - start >= _SHORTEST_LIST:
            listed += [line.index for line in lines[start:at]]
            over = lines[max(start - 1, 0)]
            again = next((line for line in lines[at : at + 3] if line.index in kinds), None)
            if again is not None and again.kind == over.kind and _key(again) == _key(over):
                listed.append(over.index)
        start = at
    return listed


def _key(line: _Line) -> str:
    return "".join(filter(str.isalnum, line.core))


def _contents(lines: list[_Line], kinds: dict[int, int]) -> list[int]:
    """The titles under `목차`, up to the first that has come before.

    If that is the first of them, all are entries. Otherwise those are that come again.
    """
    start = next((line.index for line in lines if _CONTENTS.fullmatch(line.core[:20])), None)
    if start is None:
        return []
    after = [line for line in lines if line.index > start]
    keys = [(line.index, _key(line)) for line in after if line.may_be_title]
    prose = next((line.index for line in after if len(line.core) > LONGEST_TITLE), 1 << 60)
    seen: set[str] = set()
    for at, (index, key) in enumerate(keys[:_LONGEST_CONTENTS]):
        if key in seen and index in kinds:
            later = {key for _, key in keys[at:]}
            is_whole = index < prose and key == keys[0][1]
            return [
                index for index, key in keys[:at] if is_whole or (key in later and index < prose)
            ]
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
        levels[index] = min(section_level + len(path), _DEEPEST)
    return levels


def _outer(path: list[int], kind: int) -> list[int]:
    """The lesser kinds nest in whatever order a writer brings them in."""
    if kind <= _SYLLABLE:
        return [each for each in path if each < kind]
    return path[: path.index(kind)] if kind in path else path

"""Korean titles that are not one paragraph each: set on two lines, or run into their text."""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.korean.tables import TITLE_NUMBER
from filingmill_builder.layout.korean.titles import LONGEST_TITLE, NUMBERED
from filingmill_builder.model.blocks import CENTER, IMAGE, Block, Paragraph, Run
from filingmill_builder.model.runs import joined, without_start

_TITLE_SIZE: Final = 14.0
_DISPLAY_SIZE: Final = 18.0
_NUMBER: Final = r"(?:\d{1,2}(?:[.-]\d{1,2})*\.?|\(?(?:\d{1,2}|[가-하])[.)]) ?"
# A title is known to end where a note's usual first words start, or where its own words come again.
_RUN_IN: Final = re.compile(
    rf"""(?:^|(?<=니다\.\ )) {_NUMBER.replace(" ", "[ ]")} (?=(?P<first>[가-힣]{{2}}))
    (?: [가-힣ㆍ·,\ ]{{2,28}}? (?<=[가-힣]) (?=
        (?<!해)당사[는의가]\  | 연결(?:회사|실체|기업|그룹)[는은의가이]\  | \(1\)\  | 가\.\ [가-힣]
        | (?<!해)당[반분]?기(?:말|\ 및|\ 중|와)\  | 보고기간\ ?(?:종료일|말)\ )
    | (?:[가-힣ㆍ·,\ ]{{0,24}}\ )? (?P<last>[가-힣]{{2,12}})
        (?=(?P=last)(?:[은는의을를이가]|이?란|에는?)\ )
    | [가-힣ㆍ·,\ ]{{2,28}}? (?:상품|투자|손상|제거|부채|인식|측정|평가|분류|확실성) (?=(?P=first))
    )""",
    re.VERBOSE,
)
_PARTICLE: Final = re.compile(r"(?<!하)[은는] |[은는을를에의와로및중된한]$")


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
    if not first or not second or len(first) + len(second) > LONGEST_TITLE:
        return False
    is_wrapped = above.align == below.align == CENTER and above.size == below.size >= _DISPLAY_SIZE
    if not is_wrapped and (first.isdigit() or not TITLE_NUMBER.fullmatch(first)):
        return False
    above.runs = joined(above.runs, " ", below.runs)
    above.reach_to(below)
    return True


def part_titles_from_text(draft: Draft) -> None:
    """Cut a numbered title from the text that shares its paragraph.

    A line break may part them. OpenDART's later files have lost even that, as in
    `(5) 재고자산당사는 ...` and `(14) 충당부채충당부채는 ...`.
    """
    flow: list[Block] = []
    for block in draft.blocks:
        if isinstance(block, Paragraph) and (cuts := _cuts(block, draft.declares_sections)):
            flow += _cut(block, cuts)
        else:
            flow.append(block)
    draft.blocks = flow


def _cuts(paragraph: Paragraph, may_be_glued: bool) -> list[int]:
    text = paragraph.text
    if paragraph.turns or any(run.style & IMAGE for run in paragraph.runs):
        return []
    end = text.find("\n", 0, LONGEST_TITLE)
    if end > 0 and _is_set_apart(paragraph, end):
        return [end] if NUMBERED.match(f"{paragraph.marker} {text[:end]}".lstrip()) else []
    cuts: list[int] = []
    for found in _RUN_IN.finditer(text) if may_be_glued and "다." in text else []:
        if not _PARTICLE.search(found[0]):
            cuts += found.span()
    return [at for at in cuts if at]


def _is_set_apart(paragraph: Paragraph, end: int) -> bool:
    """Whether the first line, up to `end`, has a style that the next lacks, or that is an item."""
    rest = without_start(paragraph.runs, end + 1)
    if not rest:
        return False
    return bool(paragraph.runs[0].style & ~rest[0].style or NUMBERED.match(rest[0].text))


def _cut(paragraph: Paragraph, cuts: list[int]) -> list[Block]:
    parts: list[Block] = []
    for start, stop in zip([0, *cuts], [*cuts, len(paragraph.text)], strict=True):
        runs = _between(paragraph.runs, start, stop)
        if runs:
            marker = "" if parts else paragraph.marker
            part = Paragraph(runs, paragraph.offset, paragraph.align, paragraph.size, 0, marker)
            part.take_place_of(paragraph)
            parts.append(part)
    return parts


def _between(runs: list[Run], start: int, stop: int) -> list[Run]:
    kept: list[Run] = []
    for run in runs:
        text = run.text[max(start, 0) : max(stop, 0)]
        start, stop = start - len(run.text), stop - len(run.text)
        if text := text if kept else text.lstrip():
            kept.append(Run(text, run.style, run.link))
    return kept

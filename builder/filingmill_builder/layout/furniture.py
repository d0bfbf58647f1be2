"""Page furniture: what a page carries only because it is a page. It goes, and is recorded.

Only three things are furniture: a number in the document's own sequence of pages, a navigation
link, and a running title where the page before had it too. That a line repeats near an edge is no
proof, since answers, footnotes and units do so as well. In doubt, a line stays.
"""

import re
from collections import Counter
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.layout.edges import Line, Page, pages_in, shape_of, without_lines
from filingmill_builder.model.blocks import (
    BOLD,
    LEFT,
    Block,
    Fixed,
    Heading,
    PageBreak,
    Paragraph,
    block_text,
)
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.runs import shared_style

_FEWEST_PAGES: Final = 3
_NEIGHBOURS: Final = 6
_SURE: Final = 4
"""The support that a page number has from two neighbours in step with it."""
_LONG_RUN: Final = 12

_NAVIGATION: Final = re.compile(
    r"(?:(?:(?:back|return|link|go)to(?:the)?)?"
    r"(?:(?:financial)?tableofcontents?|contents|top|(?:main|10k|10q|financial)?index"
    r"(?:to(?:consolidated)?financialstatements|tofinancials)?))+"
)
_TURN_OVER: Final = re.compile(r"(?:table)?(?:(?:on|from|to)(?:the)?[a-z]{4,9}page)?")
_TITLE_WORDS: Final = re.compile(
    r"\b(?:form (?:\d+-[a-z]+|[a-z]-\w+)|10-[kq]|20-f|(?:annual|quarterly|interim) report"
    r"|proxy statement|prospectus|notes to\b.*\bstatements|discussion and analysis)\b"
    r"|^(?:part [ivx]+\b|items? \d)|보고서|주석|전자공시",
    re.IGNORECASE,
)
_LOCATOR: Final = re.compile(
    r"(?=part|item)(?:(?:(?:part )?[ivx]{1,4}|(?:items? )?\d{1,2}[a-d]?)(?:[, ]+|$))++",
    re.IGNORECASE,
)
_COMPANY: Final = re.compile(
    r"\b(?:inc|incorporated|corp|corporation|company|co|ltd|limited|llc|plc|l\.?p|n\.v|s\.a|ag|se"
    r"|bancorp|holdings|group|subsidiaries|companies)\b\W*$|주식회사|\(주\)|㈜",
    re.IGNORECASE,
)
_SIGNS: Final = re.compile(r"by[: ]*(?:/s/|_)|by:|/s/|\(registrant\)", re.IGNORECASE)
_NOTICE: Final = re.compile(r"confidential|redacted|omitted|\*\*\*", re.IGNORECASE)
_SAYS_SOMETHING: Final = re.compile(
    r"[:：] ?\S|:$|^\W*\(?(?:\w|\d\d)\) |^[*†‡※]|\d[,.]\d\d\d|[$%]|[다음함임됨]\.$|단위"
    rf"|{_NOTICE.pattern}"
    r"|\b(?:is|are|was|were|has|have|may|will|see|includes?|thousands|millions|billions)\b(?! \d)",
    re.IGNORECASE,
)
_SENTENCE_WORD: Final = re.compile(r"\b(?!and|for|the|with|von|van|plc)[a-z]{3,}")


def remove_furniture(draft: Draft) -> None:
    """Take out the furniture, give every block its page, and mark what repeats and stays."""
    blocks = draft.blocks
    pages = pages_in(blocks)
    locators = _locators(pages)
    if len(pages) > 1:
        for is_foot in (False, True):
            _keep_to_what_recurs(pages, is_foot)
        for is_foot in (False, True):
            _mark_page_numbers(pages, is_foot)
        for is_foot in (False, True):
            _mark_running_titles(blocks, pages, is_foot)
    _number_pages(blocks, pages)
    if len(pages) > 1:
        draft.blocks = _without_marked(blocks, pages, draft.omissions)
    for line in locators:
        line.block.repeats = True  # so that none that stays is taken for a title


def _locators(pages: list[Page]) -> list[Line]:
    """Heads such as `Part II, Item 7, 7A` say which Items are on a page, if most pages have one."""
    found: list[list[Line]] = []
    for page in pages:
        lines: list[Line] = []
        for line in page.head:
            if _LOCATOR.fullmatch(line.text):
                lines.append(line)
                if "item" in line.text.lower():
                    found.append(lines)
                    break
            elif not _is_navigation(line):
                break
    if len(found) < _FEWEST_PAGES or len({lines[-1].text for lines in found}) == len(found):
        return []
    return [line for lines in found for line in lines] if 2 * len(found) > len(pages) else []


def _key(line: Line) -> str:
    return line.shape or line.picture


def _is_navigation(line: Line) -> bool:
    """`Table of Contents`, or `(Continued on next page)`."""
    pattern = _TURN_OVER if line.continued else _NAVIGATION
    return pattern.fullmatch(line.shape) is not None and not line.picture


def _keep_to_what_recurs(pages: list[Page], is_foot: bool) -> None:
    """End each side at the first line that is plainly the page's own text."""
    keys = [{_key(line) for line in page.side(is_foot)} for page in pages]
    for number, page in enumerate(pages):
        near = keys[max(number - 2, 0) : number] + keys[number + 1 : number + 3]
        side = page.side(is_foot)
        for at, line in enumerate(side):
            key = _key(line)
            recurs = key != "" and any(key in other for other in near)
            line.recurs = line.recurs or recurs
            may_be = line.continued or line.block.in_margin or not line.shape
            if not (recurs or may_be or _is_navigation(line) or _is_numbered_title(line)):
                del side[at:]
                break


def _is_numbered_title(line: Line) -> bool:
    """`Acme Inc. | 2025 Form 10-K | 23`, as against `Vans in service 12`."""
    if line.folio is None or line.folio.alone:
        return False
    is_page = "page " in line.text.lower() and _NOTICE.search(line.text) is None
    return is_page or _names_document(line.rest) or _names_company(line.rest)


def _names_document(text: str) -> bool:
    return _TITLE_WORDS.search(text) is not None and _SAYS_SOMETHING.search(text) is None


def _names_company(text: str) -> bool:
    if text.startswith("(") or _COMPANY.search(text) is None:
        return False
    return " | " not in text.strip("| ") and _is_name(text.replace("subsidiaries", ""))


def _mark_page_numbers(pages: list[Page], is_foot: bool) -> None:
    """Of the numbers at one edge of a page, the one that counts on best is the page's."""
    found = [
        (number, line)
        for number, page in enumerate(pages)
        for at, line in enumerate(page.side(is_foot))
        if _may_be_page_number(line, page.side(is_foot)[at + 1 :])
    ]
    runs: dict[str, int] = {}
    for _, line in found:
        runs[line.shape] = runs.get(line.shape, 0) + 1
    best: dict[int, tuple[int, Line]] = {}
    for at, (number, line) in enumerate(found):
        near = found[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
        support = sum([_in_step(line, other, page - number) for page, other in near])
        is_number = _is_page_number(line, number, support, runs[line.shape])
        if is_number and (number not in best or support > best[number][0]):
            best[number] = (support, line)
    said: set[str] = set()
    for number, (_, line) in best.items():
        assert line.folio is not None
        page = pages[number]
        if page.label is None or line.folio.alone:
            page.label = line.folio.label
            page.numbered_at_head = not is_foot and line not in page.foot
        # A title beside the number stays once, so that nothing that it says is lost.
        line.runs_on = line.repeats = True
        is_spare = line.shape in said and _is_title_beside_number(line, runs[line.shape])
        line.goes = line.goes or line.folio.alone or is_spare
        said.add(line.shape)


def _may_be_page_number(line: Line, inside: list[Line]) -> bool:
    if line.folio is None:
        return False
    if not line.folio.alone or _is_set_apart(line):
        return True
    # Flush left, `(6)` and `6.` open a note, and a number under a label that recurs is its value.
    return line.text[-1] not in ")." and not (len(inside) > 0 and _is_label(inside[0]))


def _is_set_apart(line: Line) -> bool:
    return line.align != LEFT or line.block.in_margin or line.text[0] in "-–—Pp"


def _in_step(line: Line, other: Line, pages_on: int) -> int:
    """2 if `other` counts on from `line` by the pages between them, and 1 if it nearly does."""
    if line.folio is None or other.folio is None or line.folio.series != other.folio.series:
        return 0
    if pages_on == 0 or (line.text[0] == "(") != (other.text[0] == "("):
        return 0
    step = other.folio.value - line.folio.value
    if step == pages_on:
        return 2
    # A break may be missing, and a rule across the page may have been taken for one.
    return int(step * pages_on > 0 and abs(step) <= 2 and abs(pages_on) <= 8)


def _is_page_number(line: Line, page: int, support: int, run: int) -> bool:
    folio = line.folio
    assert folio is not None
    if not folio.alone:
        is_long_run = run >= _LONG_RUN and support >= 2 * _SURE and line.align != LEFT
        return is_long_run or (support >= 2 and _is_title_beside_number(line, run))
    if support >= _SURE:
        return True
    if _is_set_apart(line) or folio.series not in ("", "i"):
        may_be_first = folio.value <= min(page + 2, 3) and line.text[0] != "("
        return support > 0 or may_be_first or line.text[0] in "Pp"
    return support > 0 and abs(folio.value - page) <= 3


def _is_title_beside_number(line: Line, run: int) -> bool:
    if _is_numbered_title(line):
        return True
    if line.block.in_margin:
        return _SAYS_SOMETHING.search(line.rest) is None
    return _is_name(line.rest) and run >= _LONG_RUN and line.align != LEFT


def _is_running_title(line: Line) -> bool:
    if line.picture and not line.shape:
        return True
    if line.block.in_margin and _SAYS_SOMETHING.search(line.text) is None:
        return True
    return _names_document(line.text) or _names_company(line.text)


def _mark_running_titles(blocks: list[Block], pages: list[Page], is_foot: bool) -> None:
    """A title goes where the page before had it too: there it tells nothing new."""
    runs: dict[str, list[tuple[int, Line]]] = {}
    ended: list[list[tuple[int, Line]]] = []
    links: list[Line] = []
    for number, page in enumerate(pages):
        side = page.side(is_foot)
        for line in side:
            if _is_party(blocks, line, side, is_foot):
                continue
            if _is_navigation(line):
                # Further in than a link to the contents, the same words are the contents' title.
                if not any(other.shape == line.shape and other in side for other in links[-3:]):
                    links.append(line)
            elif line.continued and number and not (line.picture or is_foot):
                line.goes = line.goes or _stands_on(blocks, pages[number - 1], line.shape)
            key = line.text.lower() + line.picture if line.folio is not None else _key(line)
            run = runs.get(key)
            if run is None or not _follows(run[-1][0], number, line):
                runs[key] = [(number, line)]
                ended.append(runs[key])
            elif run[-1][0] < number:
                run.append((number, line))
    _mark_links(links)
    for run in ended:
        if len(run) >= _FEWEST_PAGES and _key(run[0][1]):
            is_title = _heads_every_page(run, pages) and not is_foot
            for at, (_, line) in enumerate(run):
                line.runs_on = True
                line.repeats = line.repeats or at > 0 or is_foot
                line.goes = line.goes or (at > 0 and (is_title or _is_running_title(line)))


def _is_party(blocks: list[Block], line: Line, side: list[Line], is_foot: bool) -> bool:
    """A company's name that answers the label over it, or signs, is the page's own text."""
    if line.block.in_margin or _COMPANY.search(line.text) is None:
        return False
    below = block_text(line.block).partition(line.text)[2].lstrip()
    if not below and line.index + 1 < len(blocks):
        below = block_text(blocks[line.index + 1]).lstrip()
    above = side.index(line) + (1 if is_foot else -1)
    return _SIGNS.match(below) is not None or (0 <= above < len(side) and _is_label(side[above]))


def _is_label(line: Line) -> bool:
    is_words = line.recurs and line.shape != "" and line.text[-1:] != "."
    return is_words and not (_is_running_title(line) or _is_navigation(line))


def _heads_every_page(run: list[tuple[int, Line]], pages: list[Page]) -> bool:
    """A name that opens the document and each of its numbered pages, in no heading's type."""
    first = run[0][1]
    if first.index > 0 or len(run) < len(pages) or pages[1].label is None or " " not in first.text:
        return False
    block = first.block
    is_heading = isinstance(block, Paragraph) and shared_style(block.runs) & BOLD != 0
    return (
        _is_name(first.text)
        and " | " not in first.text
        and not (is_heading and first.align == LEFT)
    )


def _is_name(text: str) -> bool:
    return _SAYS_SOMETHING.search(text) is None and _SENTENCE_WORD.search(text) is None


def _mark_links(lines: list[Line]) -> None:
    """Where the source does not say what is a link, the same words on several pages do."""
    uses = Counter([(line.text, line.align) for line in lines])
    for line in lines:
        is_link = isinstance(line.block, Paragraph) and len(line.block.targets) > 0
        is_frequent = uses[line.text, line.align] >= _FEWEST_PAGES
        line.goes = line.goes or line.continued or is_link or is_frequent


def _follows(last: int, number: int, line: Line) -> bool:
    """Facing pages take turns, but two companies that do so are no running title."""
    if number - last <= 1:
        return True
    return number - last == 2 and (not line.shape or _names_document(line.text))


def _stands_on(blocks: list[Block], page: Page, shape: str) -> bool:
    """Whether the title that a line says it continues is on `page`."""
    if any(line.shape == shape for line in page.head):
        return True
    for block in blocks[page.start : page.stop]:
        if isinstance(block, Paragraph | Heading | Fixed) and len(block.text) < 400:
            lines = [block.text, *block.text.split("\n")]
            if any(shape_of(text) == shape for text in lines):
                return True
    return False


def _number_pages(blocks: list[Block], pages: list[Page]) -> None:
    """A rule across the page ends it only beside a page number."""
    index = 1
    first = 0
    for number, page in enumerate(pages):
        breaks = blocks[pages[number - 1].stop if number else 0 : page.start]
        known = max([edge.page_index for edge in breaks], default=0)
        if number and (known > index or (not known and _turns(breaks, pages[number - 1], page))):
            _set_page(blocks, pages[first:number], index)
            first = number
            index += 1
        index = known or index
    _set_page(blocks, pages[first:], index)


def _turns(breaks: list[Block], before: Page, after: Page) -> bool:
    if any(isinstance(edge, PageBreak) and not edge.is_rule for edge in breaks):
        return True
    return after.numbered_at_head or (before.label is not None and not before.numbered_at_head)


def _set_page(blocks: list[Block], parts: list[Page], index: int) -> None:
    label = next((part.label for part in parts if part.label is not None), None)
    if parts and parts[0].start:
        blocks[parts[0].start - 1].page = label  # its break, for a page that has no blocks left
    for part in parts:
        for block in blocks[part.start : part.stop]:
            block.page_index = index
            block.page = label


def _is_whole_block(line: Line, page: Page) -> bool:
    """Whether all the lines of its block run on, as against a paragraph that only starts alike."""
    others = [other for other in page.head + page.foot if other.index == line.index]
    numbers = {other.number for other in others if other.runs_on or other.goes}
    return len(numbers) >= line.count


def _without_marked(
    blocks: list[Block], pages: list[Page], omissions: list[Omission]
) -> list[Block]:
    marked: dict[int, dict[int, Line]] = {}
    for page in pages:
        for line in page.head + page.foot:
            if line.goes:
                marked.setdefault(line.index, {})[line.number] = line
            elif line.runs_on and _is_whole_block(line, page):
                line.block.in_margin = True
                line.block.repeats = line.repeats
    flow: list[Block] = []
    anchors: tuple[str, ...] = ()
    for index, block in enumerate(blocks):
        if anchors and not isinstance(block, PageBreak):
            block.anchors, anchors = anchors + block.anchors, ()
        if index not in marked:
            flow.append(block)
            continue
        for number in sorted(marked[index]):
            line = marked[index][number]
            if line.text:
                omissions.append(Omission(Reason.FURNITURE, line.text.replace(" | ", " ")))
            if line.picture:
                omissions.append(Omission(Reason.GRAPHIC, line.picture))
        rest = without_lines(block, set(marked[index]))
        if rest is None:
            anchors = block.anchors
        else:
            flow.append(rest)
    return flow

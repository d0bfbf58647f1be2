"""Page numbers and running heads and feet, which go and are recorded.

A running head stays where it first appears, so that nothing it says is lost.
"""

import re
from typing import Final

from filingmill_builder.model.blocks import (
    IMAGE,
    Block,
    Fixed,
    Heading,
    PageBreak,
    Paragraph,
    Table,
)
from filingmill_builder.model.omissions import Omission, Reason

_HEAD_BLOCKS: Final = 7
_FOOT_BLOCKS: Final = 4
_LONGEST_LINE: Final = 150
_MOST_LINES: Final = 5
_FEWEST_PAGES: Final = 3
# Rules and facing pages come between two pages with the same head.
_WIDEST_GAP: Final = 4

_FOLIO: Final = r"(?:[a-z]{1,3} ?[-–] ?)?(\d{1,3}|[ivx]{1,6})"
_PAGE_NUMBER: Final = re.compile(
    rf"[-–—\[ ]*(?:page )?\(?{_FOLIO}\)?(?: ?(?:of|/) ?\d+)?[-–—\]. ]*"
)
_FOLIO_IN_LINE: Final = re.compile(rf"page {_FOLIO}\b(?: of \d+)?|^{_FOLIO} |(?<= ){_FOLIO}$")
_CONTINUED: Final = re.compile(r"\W*(?:continued|cont['’]d)\W*")
_COUNTED_THING: Final = re.compile(
    r"\b(?:exhibit|note|item|schedule|annex|appendix|article|section|part|table|figure|example"
    r"|proposal|class|series|no\.|attachment|rider|level|tier|phase|group|loan|fund|year) $"
)
_NAVIGATION: Final = re.compile(
    r"\W*(?:(?:back|return|link|go) to (?:the )?)?(?:table of contents|contents|index|top)\W*"
)
_SENTENCE: Final = re.compile(r"^\W*\(?[*†\d]\)|:|\b[a-z]+\.$|^\w+\.$")
_ROMAN: Final = {"i": 1, "v": 5, "x": 10}


class _Edge:
    """A short block near the edge of a page."""

    def __init__(self, index: int, page: int, lines: list[str], picture: str) -> None:
        self.index = index
        self.page = page
        self.lines = lines
        self.picture = picture
        self.text = " ".join(lines)
        self.folio = -1
        self.is_page_number = False
        self.runs_on = False
        self.goes = False
        lower = self.text.lower()
        number = _PAGE_NUMBER.fullmatch(lower)
        if number is not None:
            self.is_page_number = True
            self.shape = ""
        else:
            number = _FOLIO_IN_LINE.search(lower)
            if number is not None and _COUNTED_THING.search(lower, 0, number.start()) is None:
                lower = lower[: number.start()] + lower[number.end() :]
            else:
                number = None
            lower = _CONTINUED.sub("", lower) if "cont" in lower else lower
            self.shape = lower.strip() or picture
        if number is not None:
            self.folio = _value(number.group(number.lastindex or 0))


def _value(folio: str) -> int:
    if folio.isdecimal():
        return int(folio)
    worths = [_ROMAN.get(letter, 0) for letter in folio] + [0]
    return sum([-w if w < worths[at + 1] else w for at, w in enumerate(worths[:-1])])


def remove_furniture(blocks: list[Block], omissions: list[Omission]) -> list[Block]:
    pages = _pages(blocks)
    if len(pages) < 2:
        return blocks
    edges: dict[int, _Edge] = {}
    sides: list[list[_Edge]] = []
    for page, (start, stop) in enumerate(pages):
        head = range(start, min(start + _HEAD_BLOCKS, stop))
        foot = range(stop - 1, max(stop - 1 - _FOOT_BLOCKS, start - 1), -1)
        sides += [_side(blocks, head, page, edges), _side(blocks, foot, page, edges)]
    ordered = [edges[index] for index in sorted(edges)]
    _mark_page_numbers([edge for edge in ordered if edge.is_page_number], len(pages))
    _mark_running(ordered)
    gone: set[int] = set()
    for number, side in enumerate(sides):
        gone.update(_peel(side, number % 2 == 1))
    for index in sorted(gone):
        edge = edges[index]
        if edge.text:
            omissions.append(Omission(Reason.FURNITURE, "\n".join(edge.lines)))
        if edge.picture:
            omissions.append(Omission(Reason.GRAPHIC, edge.picture))
    return [block for index, block in enumerate(blocks) if index not in gone]


def _pages(blocks: list[Block]) -> list[tuple[int, int]]:
    breaks = [at for at, block in enumerate(blocks) if isinstance(block, PageBreak)]
    spans = zip([0] + [at + 1 for at in breaks], [*breaks, len(blocks)], strict=True)
    return [(start, stop) for start, stop in spans if start < stop]


def _side(blocks: list[Block], indices: range, page: int, edges: dict[int, _Edge]) -> list[_Edge]:
    """The short blocks from one edge of a page inward."""
    side: list[_Edge] = []
    for index in indices:
        if index not in edges:
            edge = _edge(blocks[index], index, page)
            if edge is None:
                break
            edges[index] = edge
        side.append(edges[index])
    return side


def _edge(block: Block, index: int, page: int) -> _Edge | None:
    picture = ""
    if isinstance(block, Paragraph) and not block.marker:
        lines = block.text.split("\n")
        picture = " ".join([run.link for run in block.runs if run.style & IMAGE])
    elif isinstance(block, Heading):
        lines = [block.text]
    elif isinstance(block, Fixed) and block.table is None:
        lines = block.text.split("\n")
    elif isinstance(block, Table) and len(block.rows) <= 2 * _MOST_LINES:
        rows = [row for row in block.rows if row]
        # More cells than a left, a middle and a right are a table's header or its data.
        if len(rows) > 3 or any(len(row) > 3 for row in rows):
            return None
        lines = [" ".join([cell.text for cell in row]) for row in rows]
    else:
        return None
    if len(lines) > _MOST_LINES or any(len(line) > _LONGEST_LINE for line in lines):
        return None
    return _Edge(index, page, [" ".join(line.split()) for line in lines], picture)


def _mark_page_numbers(numbers: list[_Edge], pages: int) -> None:
    """A lone number at a page's edge is its number if it counts on, or could be the first."""
    for at, edge in enumerate(numbers):
        counts_on = any(0 < edge.folio - other.folio <= 2 for other in numbers[max(at - 2, 0) : at])
        leads = any(0 < other.folio - edge.folio <= 2 for other in numbers[at + 1 : at + 3])
        lone = edge.folio <= min(pages + 1, 3) and not edge.text.startswith("(")
        edge.runs_on = edge.goes = counts_on or leads or lone


def _mark_running(edges: list[_Edge]) -> None:
    chains: dict[str, list[_Edge]] = {}
    finished: list[list[_Edge]] = []
    for edge in edges:
        if edge.is_page_number or not edge.shape:
            continue
        chain = chains.get(edge.shape)
        if chain is None or not _follows(edge, chain[-1]):
            finished.append([edge])
            chains[edge.shape] = finished[-1]
        elif edge.page > chain[-1].page:
            chain.append(edge)
    for chain in finished:
        if len(chain) >= _FEWEST_PAGES:
            counts = chain[0].folio != chain[1].folio
            if counts and not any(character.isalpha() for character in chain[0].shape):
                continue
            says_nothing = _NAVIGATION.fullmatch(chain[0].shape) is not None
            for edge in chain:
                edge.runs_on = True
                edge.goes = says_nothing or counts or edge is not chain[0]


def _follows(edge: _Edge, last: _Edge) -> bool:
    if _NAVIGATION.fullmatch(edge.shape):
        return True
    return edge.page - last.page <= _WIDEST_GAP and 0 <= edge.folio - last.folio <= 2


def _peel(side: list[_Edge], is_foot: bool) -> list[int]:
    """What goes from one edge: only furniture may stand between it and the edge."""
    gone: list[int] = []
    numbered = False
    for edge in side:
        if edge.picture and not edge.text and not edge.runs_on:
            continue
        if not edge.runs_on or (numbered and edge.is_page_number):
            break
        # A note or a signature line at the foot of several pages belongs to each.
        if is_foot and edge.folio < 0 and _SENTENCE.search(edge.text):
            break
        numbered = numbered or edge.is_page_number
        if edge.goes:
            gone.append(edge.index)
    return gone

"""Headings and their hierarchy: Parts, Items, Notes, and titles known by their look."""

import re
from typing import Final

from filingmill_builder.layout.draft import Draft
from filingmill_builder.model.blocks import (
    BOLD,
    CENTER,
    ITALIC,
    RIGHT,
    UNDERLINE,
    Block,
    Paragraph,
)
from filingmill_builder.model.runs import baseline_text, joined, shared_style

_LONGEST_TITLE: Final = 160
_LONGEST_ITEM: Final = 260
_PART: Final = 3000.0
_ITEM: Final = 2000.0
_NUMBERED: Final = re.compile(
    r"(?:(part) (?:[ivx]{1,4}|[a-d1-4])|(item) ?\d{1,2}(?:\.\d\d|\.?[a-k]\b)?(?:\([a-z]\))?"
    r"|(note) \d{1,2}[a-z]?)"
    r"(?:\s*[.:–—-]+\s*|\s+|$)(\w*)",
    re.IGNORECASE,
)
_REFERS: Final = re.compile(r"(?:of|to|in|is|and|or|for|on|has|was|above|below)\b|[a-z]")
_CLOSES_ITEMS: Final = re.compile(r"signatures?|exhibit index|index to exhibits", re.IGNORECASE)
_NOTES: Final = re.compile(r"notes to (?:\w+ ){0,5}financial statements", re.IGNORECASE)
_CONTENTS_ENTRY: Final = re.compile(r"(?:\.{3}|[a-z)] )\s*(?:[A-Z]-)?\d{1,3}$")
_NO_TITLE: Final = re.compile(
    r"""[(\[*_$☐☑☒•"“] | /s/
    | (?i:by|name|title|dated?|attn|attention|tel|telephone|fax|e-?mail)\ ?:
    | (?i:(?:for\ the\ [\w\ ]*(?:ended|ending|from)|as\ (?:of|at)|dated
    |(?:\w+\ ){1,4}(?:ended|ending))\b)
    | (?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z.]*\ \d
    | (?i:(?:(?:united\ states|u\.s\.)\ ?)?(?:securities\ (?:and|&)\ exchange\ commission.*)?)$
    | (?i:washington,?\ d\.?\ ?c.*|commission\ file.*)$
    | (?i:or|and|none|n/a|not\ applicable|unaudited|table\ of\ contents?\ \d.*)\.?$
    | .*(?:,\ [A-Z][\w.\ ]+\ \d{5}(?:-\d{4})?$|\d{3}-\d{4}|[☐☑☒]|___)""",
    re.VERBOSE,
)
_FIELD_CAPTION: Final = re.compile(
    r"\((?:state|jurisdiction|address|translation|title of|name(?: of|,| and)|former|registrant.s"
    r"|i\.?r\.?s|commission file|zip|cusip|date of)",
    re.IGNORECASE,
)
_LETTERS: Final = re.compile(r"[^\W\d_]{2}")
_FULL_STOP: Final = re.compile(r"\b[a-z]{3,}\.$")
_CONNECTIVES: Final = (" of", " and", " for", " to", " the", " on", " &")
_COVER_LINES: Final = 4


class _Title:
    """A paragraph that may be a heading. The greater its `rank`, the more it stands out."""

    def __init__(self, index: int, paragraph: Paragraph, rank: float, key: str) -> None:
        self.index = index
        self.paragraph = paragraph
        self.rank = rank
        self.key = key


def english_titles(draft: Draft) -> dict[int, int]:
    blocks = draft.blocks = _with_titles_unwrapped(draft.blocks)
    body_size = _body_size(blocks)
    levels: dict[int, int] = {}
    titles: list[_Title] = []
    for index, block in enumerate(blocks):
        if (
            isinstance(block, Paragraph)
            and not block.marker
            and block.align != RIGHT
            and not block.repeats
        ):
            title = _title(index, block, body_size)
            if title is not None and not _is_field(blocks, index):
                titles.append(title)
    ranks: list[float] = []
    for title in _without_cover_lines(_without_contents(titles)):
        if _CLOSES_ITEMS.fullmatch(title.paragraph.text):
            ranks = []
        rank = title.rank
        if _NOTES.match(title.paragraph.text):
            # The notes stand beside the statements, in whatever type they are set.
            rank = max(rank, next((outer for outer in ranks if outer < _ITEM), rank))
        while ranks and ranks[-1] <= rank:
            ranks.pop()
        ranks.append(rank)
        levels[title.index] = len(ranks)
    return levels


def _with_titles_unwrapped(blocks: list[Block]) -> list[Block]:
    """A bold line that ends in such a word as `of` goes on in the next, if that looks the same."""
    flow: list[Block] = []
    for block in blocks:
        last = flow[-1] if flow else None
        if isinstance(last, Paragraph) and isinstance(block, Paragraph) and _wraps(last, block):
            last.runs = joined(last.runs, " ", block.runs)
        else:
            flow.append(block)
    return flow


def _wraps(first: Paragraph, second: Paragraph) -> bool:
    if len(first.runs) != 1 or not first.runs[0].style & BOLD or second.marker:
        return False
    text = first.runs[0].text
    return (
        len(text) < _LONGEST_TITLE
        and text[-5:].lower().endswith(_CONNECTIVES)
        and (first.size, first.align) == (second.size, second.align)
        and shared_style(second.runs) == first.runs[0].style
        and _NUMBERED.match(second.text) is None
    )


def _body_size(blocks: list[Block]) -> float:
    lengths: dict[float, int] = {0.0: 0}
    for block in blocks:
        if isinstance(block, Paragraph) and block.runs:
            lengths[block.size] = lengths.get(block.size, 0) + len(block.runs[-1].text)
    return max(lengths, key=lengths.__getitem__)


def _title(index: int, paragraph: Paragraph, body_size: float) -> _Title | None:
    runs = paragraph.runs
    if not runs or len(runs[0].text) > _LONGEST_ITEM or len(runs[-1].text) > _LONGEST_ITEM:
        return None
    text = baseline_text(runs)
    if not 2 < len(text) <= _LONGEST_ITEM or text.count("\n") > 2:
        return None
    text = text.replace("\n", " ")
    style = shared_style(runs)
    larger = body_size > 0.0 and paragraph.size >= 1.15 * body_size
    centred_capitals = paragraph.align == CENTER and text.isupper()
    stands_out = style & (BOLD | ITALIC | UNDERLINE) != 0 or larger or centred_capitals
    numbered = _NUMBERED.match(text) if text[0] in "PINpin" else None
    if numbered is not None and not _REFERS.match(numbered.group(4)):
        if _CONTENTS_ENTRY.search(text, numbered.end(numbered.lastindex or 0)):
            return None
        if stands_out or runs[0].style & (BOLD | UNDERLINE) or _is_plain_title(text):
            if not stands_out and len(text) > _LONGEST_TITLE:
                return None
            rank = _PART if numbered.group(1) else _ITEM
            if numbered.group(3):
                rank = _rank(paragraph, style, text.isupper()) + 0.1
            return _Title(
                index, paragraph, rank, "".join(filter(str.isalnum, numbered.group().lower()))
            )
    if not stands_out or not _reads_as_title(text, style):
        return None
    return _Title(index, paragraph, _rank(paragraph, style, text.isupper()), "")


def _is_field(blocks: list[Block], index: int) -> bool:
    """On a cover, a bold line over `(Address of principal executive offices)` is its answer."""
    below = blocks[index + 1] if index + 1 < len(blocks) else None
    return isinstance(below, Paragraph) and _FIELD_CAPTION.match(below.text[:40]) is not None


def _is_plain_title(text: str) -> bool:
    words = [word for word in text.split() if len(word) > 4]
    return len(text) <= 120 and 2 * sum([word[0].islower() for word in words]) <= len(words)


def _reads_as_title(text: str, style: int) -> bool:
    if len(text) > _LONGEST_TITLE or text[-1] in ",;" or text[:2].islower():
        return False
    if _LETTERS.search(text) is None or _NO_TITLE.match(text):
        return False
    if text[-1] == ".":
        return len(text) <= 60 and style & BOLD != 0 and _FULL_STOP.search(text) is None
    return style & BOLD != 0 or (len(text) <= 100 and text[-1] != ":")


def _rank(paragraph: Paragraph, style: int, capitals: bool) -> float:
    """Size counts most, then weight, centring, capitals, underlining; italics rank lower."""
    rank = 40.0 * round(min(paragraph.size, 40.0))
    rank += 16.0 if style & BOLD else 0.0
    rank += 8.0 if paragraph.align == CENTER else 0.0
    rank += 4.0 if capitals else 0.0
    rank += 1.0 if style & UNDERLINE else 0.0
    return rank - (2.0 if style & ITALIC else 0.0)


def _without_contents(titles: list[_Title]) -> list[_Title]:
    """Drop runs of titles, a Part, Item or Note among them, that all come again later."""
    names = [title.key or title.paragraph.text.lower() for title in titles]
    last_seen = {name: at for at, name in enumerate(names)}
    twins = [title for at, title in enumerate(titles) if last_seen[names[at]] > at]
    listed: set[int] = set()
    start = 0
    for at in range(1, len(twins) + 1):
        if at == len(twins) or twins[at].index - twins[at - 1].index > 3:
            if at - start >= 3 and any(title.key for title in twins[start:at]):
                listed.update(range(twins[start].index, twins[at - 1].index + 1))
            start = at
    return [title for title in titles if title.index not in listed]


def _without_cover_lines(titles: list[_Title]) -> list[_Title]:
    """Many titles in a row, with nothing under them, are a cover, an address or a list."""
    kept: list[_Title] = []
    start = 0
    for at in range(1, len(titles) + 1):
        if at < len(titles) and _is_next_line(titles[at], titles[at - 1]):
            continue
        if at - start < _COVER_LINES:
            kept.extend(titles[start:at])
        start = at
    return kept


def _is_next_line(title: _Title, above: _Title) -> bool:
    if title.index != above.index + 1 or title.key or above.key:
        return False
    both_centred = title.paragraph.align == CENTER and above.paragraph.align == CENTER
    return both_centred or title.rank == above.rank

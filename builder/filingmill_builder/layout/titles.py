"""Which paragraphs of an English document are titles, by their number, look and words."""

import re
from typing import Final

from filingmill_builder.layout.draft import body_size
from filingmill_builder.layout.numbering import Numbering, bare_note, numbering_of, place_in_count
from filingmill_builder.model.blocks import BOLD, CENTER, ITALIC, RIGHT, UNDERLINE, Block, Paragraph
from filingmill_builder.model.runs import baseline_text, shared_style

_LONGEST_TITLE: Final = 160
_LONGEST_ITEM: Final = 260
_OPENS_NOTES: Final = re.compile(
    r"(?:[\w.,&'’ ]{0,60} )?notes to (?:[\w(),-]+ ){0,6}(?:statements|accounts)\b(?!,)",
    re.IGNORECASE,
)
_CONTENTS_ENTRY: Final = re.compile(r"(?:\.{3}|[a-z)] )\s*(?:[A-Z]-)?\d{1,3}$")
_NO_TITLE: Final = re.compile(
    r"""[(\[*_$☐☑☒•"“] | /s/
    | (?i:by|name|title|dated?|attn|attention|tel|telephone|fax|e-?mail)\ ?:
    | (?i:(?:for\ the\ [\w\ ]*(?:ended|ending|from)|as\ (?:of|at)|dated
    |(?:\w+\ ){1,4}(?:ended|ending))\b)
    | (?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z.]*\ \d
    | (?i:(?:(?:united\ states|u\.s\.)\ ?)?(?:securities\ (?:and|&)\ exchange\ commission.*)?)$
    | (?i:washington,?\ d\.?\ ?c.*|commission\ file.*|date\ of\ report.*)$
    | (?i:or|and|none|n/a|not\ applicable|unaudited|table\ of\ contents?\ \d.*)\.?$
    | .*(?:,\ [A-Z][\w.\ ]+\ \d{5}(?:-\d{4})?$|\d{3}-\d{4}|[☐☑☒]|___)""",
    re.VERBOSE,
)
_FIELD_CAPTION: Final = re.compile(
    r"\((?:state|jurisdiction|address|translation|title of|name(?: of|,| and)|former"
    r"|registrant.s|i\.?r\.?s|commission file|zip|cusip|date of)",
    re.IGNORECASE,
)
_LETTERS: Final = re.compile(r"[^\W\d_]{2}")
_FULL_STOP: Final = re.compile(r"\b[a-z]{3,}\.$")
_COVER_LINES: Final = 4
_MASTHEAD: Final = re.compile(r"(?im)^(?:united states )?securities and exchange commission$")
_MASTHEAD_REACH: Final = 8


class Title:
    """The paragraph at `index`, which may be a heading. A greater `rank` stands out more."""

    def __init__(self, index: int, paragraph: Paragraph, text: str, style: int) -> None:
        self.index = index
        self.paragraph = paragraph
        self.text = text
        self.rank = _rank(paragraph, style, text.isupper())
        self.numbering: Numbering | None = None
        self.opens_notes = False
        self.level = 0


def english_titles(blocks: list[Block]) -> list[Title]:
    size = body_size(blocks)
    titles: list[Title] = []
    last_note = -1
    """The last Note's place in its count: 0 under the notes' own title, and -1 outside them."""
    anchors: set[str] = set()
    cover_end = _end_of_masthead(blocks)
    for index, block in enumerate(blocks):
        if block.anchors:
            anchors.update(block.anchors)
        if not isinstance(block, Paragraph) or block.marker:
            continue
        if block.targets and block.targets[0] not in anchors and not block.anchors:
            continue  # it links to a place further on, as an entry of the contents does
        title = _title(index, block, size, last_note)
        if title is None or _is_field(blocks, index) or (index < cover_end and not _is_sure(title)):
            continue
        titles.append(title)
        numbering = title.numbering
        if numbering is not None:
            last_note = -1 if numbering.note is None else place_in_count(numbering.note)
        elif "otes" in title.text or "OTES" in title.text:
            title.opens_notes = _OPENS_NOTES.match(title.text) is not None
            last_note = max(last_note, 0) if title.opens_notes else last_note
    return _without_cover_lines(_without_contents(titles))


def _end_of_masthead(blocks: list[Block]) -> int:
    """The centred lines under the Commission's name give the form and the filer: no titles."""
    end = 0
    for index, block in enumerate(blocks):
        is_centred = isinstance(block, Paragraph) and block.align == CENTER
        if end and not (is_centred and block.page_index == blocks[end - 1].page_index):
            break
        if end or (isinstance(block, Paragraph) and _MASTHEAD.search(block.text[:80])):
            end = index + 1
        elif index > _MASTHEAD_REACH:
            break
    return end


def _title(index: int, paragraph: Paragraph, body: float, last_note: int) -> Title | None:
    runs = paragraph.runs
    if not runs or len(runs[0].text) > _LONGEST_ITEM or len(runs[-1].text) > _LONGEST_ITEM:
        return None
    if not paragraph.is_listed and (paragraph.repeats or paragraph.align == RIGHT):
        return None
    text = baseline_text(runs)
    if not 2 < len(text) <= _LONGEST_ITEM or text.count("\n") > 2:
        return None
    if "\n(" in text and (_FIELD_CAPTION.search(text) or "\n(exact name" in text.lower()):
        return None
    text = text.replace("\n", " ")
    style = shared_style(runs)
    larger = body > 0.0 and paragraph.size >= 1.15 * body
    centred_capitals = paragraph.align == CENTER and text.isupper()
    stands_out = style & (BOLD | ITALIC | UNDERLINE) != 0 or larger or centred_capitals
    stands_out = stands_out or paragraph.is_listed
    numbering = numbering_of(text)
    if numbering is not None:
        if not paragraph.is_listed and _CONTENTS_ENTRY.search(text, numbering.end):
            return None
        is_marked = runs[0].style & (BOLD | UNDERLINE) != 0 or _is_plain_title(text)
        is_title = stands_out or (is_marked and len(text) <= _LONGEST_TITLE)
    elif last_note >= 0 and (numbering := _next_note(text, last_note)) is not None:
        is_title = stands_out or text.isupper() or runs[-1].style & BOLD != 0
    else:
        is_title = paragraph.is_listed or (stands_out and _reads_as_title(text, style))
    if not is_title:
        return None
    title = Title(index, paragraph, text, style)
    title.numbering = numbering
    return title


def _next_note(text: str, last_note: int) -> Numbering | None:
    """`(3) Debt` is a Note's title if it counts on from the last, unlike a table's footnote."""
    number = bare_note(text) if len(text) <= _LONGEST_TITLE else None
    if number is None or _FULL_STOP.search(text) or not 0 < place_in_count(number) - last_note <= 2:
        return None
    if number.isalpha() and last_note > 0 and place_in_count(number) != last_note + 1:
        return None
    numbering = Numbering()
    numbering.note = number
    return numbering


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
    if (
        _LETTERS.search(text) is None
        or _NO_TITLE.match(text)
        or (text[-1] == ")" and "(" not in text)
    ):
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


def _without_contents(titles: list[Title]) -> list[Title]:
    """Drop runs of titles, a Part, Item or Note among them, that all come again later."""
    names = [_name(title) for title in titles]
    last_seen = {name: at for at, name in enumerate(names)}
    twins = [title for at, title in enumerate(titles) if last_seen[names[at]] > at]
    listed: set[int] = set()
    start = 0
    for at in range(1, len(twins) + 1):
        if at == len(twins) or twins[at].index - twins[at - 1].index > 3:
            if at - start >= 3 and any(title.numbering is not None for title in twins[start:at]):
                listed.update(range(twins[start].index, twins[at - 1].index + 1))
            start = at
    return [title for title in titles if title.index not in listed or title.paragraph.is_listed]


def _without_cover_lines(titles: list[Title]) -> list[Title]:
    """Many titles in a row, with nothing under them, are a cover, an address or a list."""
    kept: list[Title] = []
    start = 0
    for at in range(1, len(titles) + 1):
        if at < len(titles) and _is_next_line(titles[at], titles[at - 1]):
            continue
        if at - start < _COVER_LINES:
            kept.extend(titles[start:at])
        start = at
    return kept


def _is_next_line(title: Title, above: Title) -> bool:
    if title.index != above.index + 1 or _is_sure(title) or _is_sure(above):
        return False
    both_centred = title.paragraph.align == CENTER and above.paragraph.align == CENTER
    return both_centred or title.rank == above.rank


def _is_sure(title: Title) -> bool:
    return title.numbering is not None or title.opens_notes or title.paragraph.is_listed


def _name(title: Title) -> str:
    numbering = title.numbering
    if numbering is None:
        return title.text.lower()
    words = title.text[numbering.end :].lower().split()[:1]
    return f"{numbering.part} {numbering.items} {numbering.note} {words}"

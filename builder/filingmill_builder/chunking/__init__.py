"""Chunks for retrieval: pieces of a filing that each say where they come from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from filingmill_builder.base.errors import SetupError
from filingmill_builder.chunking.cutting import Piece, cut
from filingmill_builder.chunking.passages import (
    EMPHASIS,
    LONGEST_EMPHASISED_TITLE,
    Passage,
    is_emphasised,
    passages_of,
)
from filingmill_builder.chunking.units import Size
from filingmill_builder.model.blocks import Block, Heading, Paragraph
from filingmill_builder.model.document import Document
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.model.sections import Page, Section

FEWEST_TOKENS = 16

_RISK_FACTORS = re.compile(r"risk factors|factors (?:that|which) (?:may|could|might)", re.I)
_RISK_TITLE_LEVEL = 99
_SHORTEST_RISK_TITLE = 25


@dataclass(frozen=True, slots=True)
class Chunk:
    """`markdown[start:end]` of a filing, with the table header and caption that it needs.

    `headings` is the path of titles over it, outermost first. A chunk is `oversized` if one row
    with its header is over the limit. `document` is the type of the filing's document that has it.
    It starts on page `page_index` of that document, which bears the number `page`, and `pages`
    has the printed numbers of all the pages that it lies on.
    """

    input: str
    index: int
    text: str
    tokens: int
    oversized: bool
    headings: tuple[str, ...]
    item: str | None
    part: str | None
    page: str | None
    page_index: int | None
    pages: tuple[str, ...]
    start: int
    end: int
    document: str
    file_name: str
    metadata: Metadata

    def as_json(self) -> dict[str, Any]:
        """The chunk and its filing's identity as one flat record."""
        filing = self.metadata
        return {
            "id": filing.id,
            "source": filing.source,
            "company": filing.company,
            "cik": filing.cik,
            "form_type": filing.form_type,
            "filing_date": filing.filing_date and filing.filing_date.isoformat(),
            "period": filing.period and filing.period.isoformat(),
            "url": filing.url,
            **{name: getattr(self, name) for name in self.__slots__ if name != "metadata"},
        }


class Text(Protocol):
    """What is chunked: a converted filing, or a row of a dataset."""

    @property
    def markdown(self) -> str: ...
    @property
    def metadata(self) -> Metadata: ...
    @property
    def header(self) -> Sequence[Block]: ...
    @property
    def documents(self) -> Sequence[Document]: ...
    @property
    def all_sections(self) -> Sequence[Section]: ...
    @property
    def pages(self) -> Sequence[Page]: ...


def check_max_tokens(max_tokens: int) -> None:
    if max_tokens < FEWEST_TOKENS:
        raise SetupError(f"a chunk needs room for {FEWEST_TOKENS} tokens, not {max_tokens}")


def chunks_of(text: Text, max_tokens: int, count: Size, name: str = "") -> list[Chunk]:
    """Chunks of at most `max_tokens`, as `count` counts them.

    Each lies within one section of one document, and together they hold all of the text.
    """
    check_max_tokens(max_tokens)
    found: list[Chunk] = []
    markdown = text.markdown
    places = _Places(text.all_sections, text.pages)
    header_end = text.documents[0].start if text.documents else len(markdown)
    for document in [Document("", "", "", 0, header_end, text.header), *text.documents]:
        passages = list(passages_of(markdown, document.blocks, document.end))
        paths = _heading_paths(passages, document.start)
        starts = list(paths)
        for piece in cut(markdown, passages, max_tokens, count, starts):
            item, part = places.item_and_part(piece)
            pages = places.pages_of(piece)
            chunk = Chunk(
                input=name,
                index=len(found),
                text=piece.text,
                tokens=piece.size,
                oversized=piece.size > max_tokens,
                headings=paths[starts[bisect_left(starts, piece.end) - 1]],
                item=item,
                part=part,
                page=pages[0].page if pages else None,
                page_index=pages[0].page_index if pages else None,
                pages=tuple(page.page for page in pages if page.page),
                start=piece.start,
                end=piece.end,
                document=document.type,
                file_name=document.file_name,
                metadata=text.metadata,
            )
            found.append(chunk)
    return found


class _Places:
    """Looks up the Item and the pages of a piece, in sections and pages that are in order."""

    def __init__(self, sections: Sequence[Section], pages: Sequence[Page]) -> None:
        self._sections = sections
        self._items = [section for section in sections if section.items]
        self._pages = pages

    def item_and_part(self, piece: Piece) -> tuple[str | None, str | None]:
        item, section = _last_in(piece, self._items), _last_in(piece, self._sections)
        return item.item if item else None, section.part if section else None

    def pages_of(self, piece: Piece) -> Sequence[Page]:
        # A piece may start with the space that ends the page before.
        first = bisect_right(self._pages, piece.start + 1, key=lambda page: page.end)
        return self._pages[first : bisect_left(self._pages, piece.end, key=lambda page: page.start)]


def _last_in(piece: Piece, sections: Sequence[Section]) -> Section | None:
    """The last section to start before the piece ends, unless it is over before the piece."""
    count = bisect_left(sections, piece.end, key=lambda section: section.start)
    return sections[count - 1] if count and sections[count - 1].end > piece.start else None


def _heading_paths(passages: list[Passage], start: int) -> dict[int, tuple[str, ...]]:
    """The titles over the text from each place on. One with no text of its own opens the next."""
    path: dict[int, str] = {}
    paths: dict[int, tuple[str, ...]] = {start: ()}
    has_text = in_risks = False
    item_level = 0
    for at, passage in enumerate(passages):
        block = passage.block
        if isinstance(block, Heading):
            level, title = block.level, passage.words()
        elif in_risks and (title := _risk_title(passage, passages[at + 1 : at + 2])):
            level = _RISK_TITLE_LEVEL
        else:
            has_text = True
            continue
        if has_text or level <= item_level:  # an empty Item is no title of the next
            start = passage.start
        path = {above: text for above, text in path.items() if above < level} | {level: title}
        paths[start] = tuple(path.values())
        has_text = not passage.leads
        item_level = level if isinstance(block, Heading) and block.items else 0
        in_risks = any(_RISK_FACTORS.search(path[n]) for n in path if n < _RISK_TITLE_LEVEL)
    return paths


def _risk_title(passage: Passage, following: list[Passage]) -> str:
    """A risk factor's title is a sentence in bold or italics, over its text or run into it."""
    block = passage.block
    if not isinstance(block, Paragraph) or not block.runs or not block.runs[0].style & EMPHASIS:
        return ""
    if is_emphasised(block):
        below = following[0].block if following else None
        title = "" if below is None or isinstance(below, Heading) else passage.words()
    else:
        title = " ".join(block.runs[0].text.split())
        title = title if title.endswith(".") or block.runs[1].text.startswith((".", "\n")) else ""
    return title if _SHORTEST_RISK_TITLE <= len(title) <= LONGEST_EMPHASISED_TITLE else ""

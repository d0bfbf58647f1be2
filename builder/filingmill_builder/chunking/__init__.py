"""Chunks for retrieval: pieces of a filing that each say where they come from."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from filingmill_builder.base.errors import SetupError
from filingmill_builder.chunking.cutting import cut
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

FEWEST_TOKENS = 16

_RISK_FACTORS = re.compile(r"risk factors|factors (?:that|which) (?:may|could|might)", re.I)
_RISK_TITLE_LEVEL = 7
_SHORTEST_RISK_TITLE = 25


@dataclass(frozen=True, slots=True)
class Chunk:
    """`markdown[start:end]` of a filing, with the table header and caption that it needs.

    `headings` is the path of titles over it, outermost first. A chunk is `oversized` if one row
    with its header is over the limit. `document` is the type of the filing's document that has it.
    """

    input: str
    index: int
    text: str
    tokens: int
    oversized: bool
    headings: tuple[str, ...]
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
    header_end = text.documents[0].start if text.documents else len(markdown)
    for document in [Document("", "", "", 0, header_end, text.header), *text.documents]:
        passages = list(passages_of(markdown, document.blocks, document.end))
        paths = _heading_paths(markdown, passages, document.start)
        starts = list(paths)
        for piece in cut(markdown, passages, max_tokens, count, starts):
            chunk = Chunk(
                input=name,
                index=len(found),
                text=piece.text,
                tokens=piece.size,
                oversized=piece.size > max_tokens,
                headings=paths[starts[bisect_left(starts, piece.end) - 1]],
                start=piece.start,
                end=piece.end,
                document=document.type,
                file_name=document.file_name,
                metadata=text.metadata,
            )
            found.append(chunk)
    return found


def _heading_paths(
    markdown: str, passages: list[Passage], start: int
) -> dict[int, tuple[str, ...]]:
    """The titles over the text from each place on. One with no text of its own opens the next."""
    path: dict[int, str] = {}
    paths: dict[int, tuple[str, ...]] = {start: ()}
    has_text = in_risks = False
    for at, passage in enumerate(passages):
        block = passage.block
        if isinstance(block, Heading):
            # As written: a document's headings stand a level deeper within a submission.
            level, title = markdown.index(" ", block.start) - block.start, passage.words()
        elif in_risks and (title := _risk_title(passage, passages[at + 1 : at + 2])):
            level = _RISK_TITLE_LEVEL
        else:
            has_text = True
            continue
        if has_text:
            start = passage.start
        path = {above: text for above, text in path.items() if above < level} | {level: title}
        paths[start] = tuple(path.values())
        has_text = not passage.leads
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

"""Chunks for retrieval: pieces of a conversion that each say where they come from."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from filingmill_builder.base.errors import SetupError
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.readback.plain import plain_text
from filingmill_builder.retrieval.blocks import Kind, find_blocks
from filingmill_builder.retrieval.cutting import cut
from filingmill_builder.retrieval.typed import item_titles
from filingmill_builder.retrieval.units import Size

if TYPE_CHECKING:
    from filingmill_builder.convert.batch import Outcome
    from filingmill_builder.convert.result import Filing
    from filingmill_builder.inputs import Input
    from filingmill_builder.model.document import Document
    from filingmill_builder.model.reading import Options

FEWEST_TOKENS = 16

_DEEPEST_HEADING = 6
_TEXT = re.compile(r"[^\s`-]")


@dataclass(frozen=True, slots=True)
class Chunk:
    """`markdown[start:end]` of a conversion, with the table header and caption that it needs.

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


def _check_max_tokens(max_tokens: int) -> None:
    if max_tokens < FEWEST_TOKENS:
        raise SetupError(f"a chunk needs room for {FEWEST_TOKENS} tokens, not {max_tokens}")


def chunks(
    conversion: Filing, max_tokens: int, count: Size | None = None, name: str = ""
) -> list[Chunk]:
    """Chunks of at most `max_tokens`, as `count` or else cl100k_base counts them.

    Each lies within one section of one document, and together they hold all of the text.
    """
    _check_max_tokens(max_tokens)
    if count is None:
        from filingmill_builder.base.tokens import load_tokenizer

        count = load_tokenizer().count
    found: list[Chunk] = []
    markdown = conversion.markdown
    for start, end, document in _documents(conversion):
        sections = _sections(markdown, start, end)
        starts = list(sections)
        for piece in cut(markdown, max_tokens, count, start, end, starts):
            chunk = Chunk(
                input=name,
                index=len(found),
                text=piece.text,
                tokens=piece.size,
                oversized=piece.size > max_tokens,
                headings=sections[starts[bisect_left(starts, piece.end) - 1]],
                start=piece.start,
                end=piece.end,
                document=document.type if document else "",
                file_name=document.file_name if document else "",
                metadata=conversion.metadata,
            )
            found.append(chunk)
    return found


def chunk_many(
    inputs: Iterator[Input],
    max_tokens: int,
    tokenizer: str | None,
    options: Options,
    workers: int | None,
) -> Iterator[tuple[Outcome, list[Chunk]]]:
    """Each input's outcome and chunks, in order. The settings are checked at once."""
    from filingmill_builder.base.tokens import DEFAULT, load_tokenizer
    from filingmill_builder.convert.batch import convert_many

    _check_max_tokens(max_tokens)
    count = load_tokenizer(tokenizer or DEFAULT).count
    return (
        (done, chunks(done.conversion, max_tokens, count, done.input) if done.conversion else [])
        for done in convert_many(inputs, None, options, workers)
    )


def _documents(conversion: Filing) -> Iterator[tuple[int, int, Document | None]]:
    """The documents' spans, and those of whatever stands between them, such as the header."""
    done = 0
    for document in conversion.documents:
        yield done, document.start, None
        yield document.start, document.end, document
        done = document.end
    yield done, len(conversion.markdown), None


def _sections(markdown: str, start: int, end: int) -> dict[int, tuple[str, ...]]:
    """The heading path from each place on. A title with no text of its own opens the next span."""
    path: dict[int, str] = {}
    sections: dict[int, tuple[str, ...]] = {start: ()}
    done = start
    for first, last, level, title in _titles(markdown, start, end):
        if _TEXT.search(markdown, done, first):
            start = first
        path = {above: text for above, text in path.items() if above < level} | {level: title}
        sections[start], done = tuple(path.values()), last
    return sections


def _titles(markdown: str, start: int, end: int) -> Iterator[tuple[int, int, int, str]]:
    """Where each title starts and ends, its level and its text."""
    for block in find_blocks(markdown, start, end):
        if block.kind is Kind.HEADING:
            line = markdown[block.start : block.end]
            yield block.start, block.end, line.index(" "), " ".join(plain_text(line).split())
        elif block.kind is Kind.FENCE:
            for first, last, level, title in item_titles(markdown, block.start, block.end):
                yield first, last, _DEEPEST_HEADING + level, title

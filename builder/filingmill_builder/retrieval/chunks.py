"""Chunking many inputs on all cores: raw filings, and the rows of datasets."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.base.tokens import DEFAULT, load_tokenizer
from filingmill_builder.chunking import Chunk, check_max_tokens, chunks_of
from filingmill_builder.convert.batch import Outcome
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Paths
from filingmill_builder.model.reading import Options
from filingmill_builder.model.references import ItemElsewhereError
from filingmill_builder.model.sections import Section
from filingmill_builder.retrieval.filings import map_filings

_ITEM = re.compile(r"(?:ITEM *)?(\d{1,2}(?:\.\d\d|[A-Z])?)\.?")
_PARTS = ("I", "II", "III", "IV")
_NO_SECTIONS = "its row was written without sections, so its Items are unknown: chunk its source"


class Settings(NamedTuple):
    """With `items`, only the chunks of those Items are wanted: of one `part`, if that is given."""

    max_tokens: int
    tokenizer: str | None
    options: Options
    items: tuple[str, ...] = ()
    part: str | None = None


def checked_items(items: str | int | Iterable[str | int] | None) -> tuple[str, ...]:
    """Items' numbers as sections have them.

    >>> checked_items(["1a, Item 7", "2.02"])
    ('1A', '7', '2.02')
    """
    given = [items] if isinstance(items, str | int) else items or ()
    numbers = []
    for name in (name for names in given for name in str(names).split(",")):
        if not (found := _ITEM.fullmatch(name.strip().upper())):
            raise SetupError(f"{name!r} is not the number of an Item, such as 1A, 7 or 2.02")
        numbers.append(found[1])
    return tuple(dict.fromkeys(numbers))


def chunk_many(
    inputs: Paths, settings: Settings, workers: int | None
) -> Iterator[tuple[Outcome, list[Chunk]]]:
    """Each filing's outcome and chunks, in order. The settings and paths are checked at once."""
    check_max_tokens(settings.max_tokens)
    if settings.part is not None and (settings.part.upper() not in _PARTS or not settings.items):
        raise SetupError(f"a Part is one of {', '.join(_PARTS)}, and is named along with an Item")
    load_tokenizer(settings.tokenizer or DEFAULT)
    results = map_filings(inputs, partial(_chunk, settings), settings.options, workers)
    return ((outcome, chunks or []) for outcome, chunks in results)


def _chunk(settings: Settings, filing: Filing, name: str) -> tuple[list[Chunk], list[str]]:
    if settings.items and not filing.knows_items:
        raise InputError(_NO_SECTIONS)
    sections, elsewhere = _wanted_sections(filing, settings)
    if settings.items and not sections:
        return [], elsewhere
    count = load_tokenizer(settings.tokenizer or DEFAULT).count
    chunks = chunks_of(filing, settings.max_tokens, count, name)
    if settings.items:
        chunks = [c for c in chunks if any(c.start < s.end and s.start < c.end for s in sections)]
    return chunks, elsewhere


def _wanted_sections(filing: Filing, settings: Settings) -> tuple[list[Section], list[str]]:
    """The wanted Items that the filing has, and a cause for each that only points elsewhere."""
    sections, elsewhere = [], []
    for item in settings.items:
        try:
            if section := filing.item(item, settings.part):
                sections.append(section)
        except ItemElsewhereError as error:
            elsewhere.append(str(error))
    return sections, elsewhere

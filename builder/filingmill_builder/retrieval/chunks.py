"""Chunking many inputs on all cores: raw filings, and the rows of datasets."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.tokens import DEFAULT, load_tokenizer
from filingmill_builder.chunking import Chunk, check_max_tokens, chunks_of
from filingmill_builder.convert.batch import Outcome, convert_one
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs import Input, Paths, find_inputs
from filingmill_builder.model.reading import Options
from filingmill_builder.model.references import ItemElsewhereError
from filingmill_builder.model.sections import Section
from filingmill_builder.workers import Failure, spread
lazy from filingmill_builder.dataset.folder import open_dataset
lazy from filingmill_builder.dataset.store import STATE, Store
lazy from filingmill_builder.retrieval.stored import COLUMNS, stored_filing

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


class _Row(NamedTuple):
    dataset: str
    columns: dict[str, Any]


def chunk_many(
    inputs: Paths, settings: Settings, workers: int | None
) -> Iterator[tuple[Outcome, list[Chunk]]]:
    """Each filing's outcome and chunks, in order. The settings and paths are checked at once."""
    check_max_tokens(settings.max_tokens)
    if settings.part is not None and (settings.part.upper() not in _PARTS or not settings.items):
        raise SetupError(f"a Part is one of {', '.join(_PARTS)}, and is named along with an Item")
    load_tokenizer(settings.tokenizer or DEFAULT)
    listed = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    tasks = chain.from_iterable([_tasks_in(os.fspath(place), settings) for place in listed])
    return (_result(*done) for done in spread(partial(_chunk, settings), tasks, workers, _size))


def _tasks_in(place: str, settings: Settings) -> Iterator[Input | _Row]:
    if not _is_dataset(place):
        return find_inputs(place)
    dataset = open_dataset(place)
    if settings.options.dialect == "gfm" and dataset.manifest.settings.dialect != "gfm":
        raise SetupError(f"{place} was not built as GFM, and its text is chunked as it is stored")
    return (_Row(place, columns) for columns in dataset.rows(COLUMNS))


def _is_dataset(place: str) -> bool:
    """A folder of filings may have a `manifest.json` of some other tool's."""
    is_remote = "://" in place and not place.startswith(("http://", "https://"))
    if not is_remote and not os.path.isfile(os.path.join(place, "manifest.json")):
        return False
    store = Store(place)
    manifest = store.read("manifest.json") or b""
    return (b'"dataset"' in manifest and b'"shards"' in manifest) or bool(store.entries(STATE))


def _size(task: Input | _Row) -> int:
    if isinstance(task, _Row):
        return len(task.columns["text"])
    return task.weight


def _result(
    task: Input | _Row, result: tuple[Outcome, list[Chunk]] | Failure
) -> tuple[Outcome, list[Chunk]]:
    if isinstance(task, Input):
        task.discard()
    if isinstance(result, Failure):
        return Outcome(_name(task), "failed", (result.cause,)), []
    return result


def _name(task: Input | _Row) -> str:
    return task.origin if isinstance(task, Input) else f"{task.dataset}: {task.columns['id']}"


def _chunk(settings: Settings, task: Input | _Row) -> tuple[Outcome, list[Chunk]]:
    if isinstance(task, _Row):
        if settings.items and task.columns["sections"] is None:
            return Outcome(_name(task), "failed", (_NO_SECTIONS,)), []
        unread = tuple(task.columns["unread"]) if task.columns["part"] == 1 else ()
        outcome = Outcome(_name(task), "incomplete" if unread else "converted", unread)
        filing, name = stored_filing(task.columns), task.dataset
    else:
        outcome = convert_one(settings.options, (task, None))
        if outcome.conversion is None:
            return outcome, []
        filing, name = outcome.conversion, outcome.input
    sections, elsewhere = _wanted_sections(filing, settings)
    if elsewhere:
        status = "incomplete" if outcome.status == "converted" else outcome.status
        outcome = replace(outcome, status=status, causes=(*outcome.causes, *elsewhere))
    if outcome.status == "converted":  # nobody looks at the filing, and it is slow to send
        outcome = replace(outcome, conversion=None)
    if settings.items and not sections:
        return outcome, []
    count = load_tokenizer(settings.tokenizer or DEFAULT).count
    chunks = chunks_of(filing, settings.max_tokens, count, name)
    if settings.items:
        chunks = [c for c in chunks if any(c.start < s.end and s.start < c.end for s in sections)]
    return outcome, chunks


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

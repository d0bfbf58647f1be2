"""Chunking many inputs on all cores: raw filings, and the rows of datasets."""

import os
from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.tokens import DEFAULT, load_tokenizer
from filingmill_builder.chunking import Chunk, Text, check_max_tokens, chunks_of
from filingmill_builder.convert.batch import Outcome, convert_one
from filingmill_builder.inputs import Input, Paths, find_inputs
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.document import Document
from filingmill_builder.model.metadata import Filer, Metadata
from filingmill_builder.model.reading import Options
from filingmill_builder.workers import Failure, spread
lazy from filingmill_builder.dataset.folder import open_dataset
lazy from filingmill_builder.dataset.store import STATE, Store
lazy from filingmill_builder.retrieval.cutting import stored_blocks

_IDENTITY = tuple(field.name for field in fields(Metadata))
_COLUMNS = (*_IDENTITY, "text", "documents", "unread", "part")
_BULK = 4_000_000
"""The tables of a longer XML form are only rows under a header, so their cells are not read."""


class Settings(NamedTuple):
    max_tokens: int
    tokenizer: str | None
    options: Options


class _Row(NamedTuple):
    dataset: str
    columns: dict[str, Any]


class _StoredText(NamedTuple):
    markdown: str
    metadata: Metadata
    header: list[Block]
    documents: list[Document]


def chunk_many(
    inputs: Paths, settings: Settings, workers: int | None
) -> Iterator[tuple[Outcome, list[Chunk]]]:
    """Each filing's outcome and chunks, in order. The settings and paths are checked at once."""
    check_max_tokens(settings.max_tokens)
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
    return (_Row(place, columns) for columns in dataset.rows(_COLUMNS))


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
    text: Text
    if isinstance(task, _Row):
        unread = tuple(task.columns["unread"]) if task.columns["part"] == 1 else ()
        outcome = Outcome(_name(task), "incomplete" if unread else "converted", unread)
        text, name = _stored_text(task.columns), task.dataset
    else:
        outcome = convert_one(settings.options, (task, None))
        if outcome.conversion is None:
            return outcome, []
        text, name = outcome.conversion, outcome.input
        if outcome.status == "converted":  # nobody looks at it, and it is slow to send
            outcome = replace(outcome, conversion=None)
    count = load_tokenizer(settings.tokenizer or DEFAULT).count
    return outcome, chunks_of(text, settings.max_tokens, count, name)


def _stored_text(row: dict[str, Any]) -> _StoredText:
    text = row["text"]
    documents = []
    for listed in row["documents"]:
        start, end, source_format = listed["start"], listed["end"], listed["source_format"]
        blocks = stored_blocks(text, start, end, source_format == "xml" and end - start > _BULK)
        names = listed["type"] or "", listed["file_name"] or "", source_format
        documents.append(Document(*names, start, end, list(blocks)))
    header = stored_blocks(text, 0, documents[0].start if documents else len(text), False)
    filers = tuple(Filer(**filer) for filer in row["filers"])
    metadata = replace(Metadata(**{name: row[name] for name in _IDENTITY}), filers=filers)
    return _StoredText(text, metadata, list(header), documents)

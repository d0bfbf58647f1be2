"""Bringing the index up to what is stored, and finding the inputs that are left to do."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.build.converting import Work
from filingmill_builder.dataset.build.entries import RowKey, Verdict, hashed, rank_of, release
from filingmill_builder.dataset.build.index import Index
from filingmill_builder.dataset.build.ledger import list_ledger, read_entries
from filingmill_builder.dataset.build.request import Request
from filingmill_builder.dataset.build.runners import Backlog
from filingmill_builder.dataset.manifest import Manifest
from filingmill_builder.dataset.shards import list_shards, read_groups
from filingmill_builder.dataset.store import Store
from filingmill_builder.inputs import Input

_KEY_COLUMNS = [
    *("id", "text_bytes", "converter_version", "complete", "accepted", "source_sha256"),
    *("audit.words", "documents.list.element.file_name"),
]


def catch_up(store: Store, index: Index, progress: bool = False) -> None:
    """Read whatever is stored that the index has not been told of."""
    known = index.ledgers | {held.path for held in index.shards.values()}
    with progress_bar(None, "records read", progress) as bar:
        for path in list_ledger(store):
            if path not in known:
                for entries in read_entries(store, path):
                    index.record(path, entries)
                    bar.update(len(entries))
        for path in list_shards(store):
            if path not in known:
                keys = list(_keys(store, path))
                index.add_shard(path, keys)
                bar.update(len(keys))


def refuse_missing_shards(store: Store, manifest: Manifest) -> None:
    """With no ledger, as in a download, nothing could tell which filings are gone."""
    if manifest.finished and not list_ledger(store):
        present = list_shards(store)
        for shard in manifest.shards:
            if shard.path not in present:
                raise SetupError(
                    f"{store.name}: {shard.path} is missing: put it back, or build in a new folder"
                )


def plan(request: Request, store: Store, files: Iterable[Input], index: Index) -> Backlog:
    """Queue the files that have work left in them."""
    count = size = 0
    with progress_bar(None, "files found", request.progress) as bar:
        for file in files:
            bar.update()
            if not store.holds(file.location) and (work := _work_in(file, request, index)):
                index.enqueue(work)
                count, size = count + 1, size + file.size
    return Backlog(index.queued(), count, size)


def _work_in(file: Input, request: Request, index: Index) -> Work | None:
    key = hashed(file.location)
    if not index.name(key):
        return None
    if not file.stamp and file.size:  # a pipe, whose bytes are new each time
        file = replace(file, stamp=os.urandom(8).hex())
    entries = list(index.entries("(file, stamp) = (?, ?)", key, file.stamp, order="member"))
    done = frozenset(place.member for place, verdict in entries if _stands(request, verdict))
    if entries and entries[-1].place.last and len(done) == entries[-1].place.member + 1:
        return None
    return Work(file, key, done)


def _stands(request: Request, verdict: Verdict) -> bool:
    if verdict.passing or (request.redo and release(verdict.version) < release(VERSION)):
        return False
    if request.retry and verdict.outcome in ("incomplete", "no text"):
        # An engine may have failed, or run out of budget.
        return request.recipe.options.ocr is None
    return not (request.retry and verdict.outcome in ("failed", "quarantined"))


def _keys(store: Store, path: str) -> Iterator[RowKey]:
    rows = (row for group in read_groups(store, path, _KEY_COLUMNS) for row in _plain_rows(group))
    for id_, group in groupby(rows, itemgetter("id")):
        parts = list(group)
        yield RowKey(id_, rank_of(parts[0]), sum(part["text_bytes"] for part in parts), len(parts))


def _plain_rows(group: pa.Table) -> list[dict[str, Any]]:
    """The rows, with times as numbers: to make datetimes, Arrow would import pandas."""
    at = group.column_names.index("accepted")
    rows: list[dict[str, Any]] = group.set_column(
        at, "accepted", group[at].cast(pa.int64())
    ).to_pylist()
    return rows

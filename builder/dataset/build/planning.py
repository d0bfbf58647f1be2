"""Bringing the index up to what is stored, and finding the inputs that are left to do."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from builder.dataset.build.converting import Work
from builder.dataset.build.entries import RowKey, Verdict, hashed, rank_of, release
from builder.dataset.build.index import Index
from builder.dataset.build.ledger import list_ledger, read_entries
from builder.dataset.build.request import Request
from builder.dataset.shards import list_shards, read_groups
from builder.dataset.store import Store
from builder.inputs import Input
from builder.version import VERSION

_KEY_COLUMNS = [
    *("id", "text_bytes", "converter_version", "complete", "accepted", "source_sha256"),
    *("audit.words", "documents.list.element.file_name"),
]


def catch_up(store: Store, index: Index) -> None:
    """Read whatever is stored that the index has not been told of."""
    for path in list_ledger(store):
        if path not in index.ledgers:
            for entries in read_entries(store, path):
                index.record(path, entries)
    known = {held.path for held in index.shards.values()}
    for path in list_shards(store):
        if path not in known:
            index.add_shard(path, _keys(store, path))


def plan(request: Request, store: Store, files: Iterable[Input], index: Index) -> int:
    """Queue the files with work left in them, and give their size."""
    size = 0
    for file in files:
        key = hashed(file.location)
        if store.holds(file.location) or not index.name(key):
            continue
        if not file.stamp and file.size:  # a pipe, whose bytes are new each time
            file = replace(file, stamp=os.urandom(8).hex())
        entries = list(index.entries("(file, stamp) = (?, ?)", key, file.stamp, order="member"))
        done = frozenset(place.member for place, verdict in entries if _stands(request, verdict))
        if not (entries and entries[-1].place.last and len(done) == entries[-1].place.member + 1):
            index.enqueue(Work(file, key, done))
            size += file.size
    return size


def _stands(request: Request, verdict: Verdict) -> bool:
    if verdict.passing or (request.redo and release(verdict.version) < release(VERSION)):
        return False
    if request.retry and verdict.outcome in ("incomplete", "no text"):
        return (
            request.recipe.options.ocr is None
        )  # An engine may have failed, or run out of budget.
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

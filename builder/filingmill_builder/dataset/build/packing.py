"""Packing pending and small shards into final ones, less the rows that are no longer wanted."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from operator import itemgetter
from typing import Protocol

import pyarrow as pa

from filingmill_builder.dataset.build.index import Held, Index
from filingmill_builder.dataset.build.rows import RowKey
from filingmill_builder.dataset.schema import SCHEMA, column_of
from filingmill_builder.dataset.shards import (
    GROUP_BYTES,
    parse_path,
    read_groups,
    write_shard,
)
from filingmill_builder.dataset.store import Claim

SHARD_BYTES = 512_000_000
SHARD_FILINGS = 100_000
_GROUP_FILINGS = 5_000
_MOST_PENDING = 64
_ALWAYS_MERGED = 8_000_000

type Sources = dict[str, list[RowKey]]
"""The filings to take from each shard, by its path."""


class Packing(Protocol):
    """A call of `pack` that runs elsewhere."""

    def done(self) -> bool: ...

    def result(self) -> str | None: ...


class Packer:
    """Decides what to pack and when. `submit` runs `pack` on some thread or machine."""

    def __init__(
        self, claim: Claim, index: Index, submit: Callable[[Sources], Packing], most_running: int
    ) -> None:
        self._store = claim.store
        self._index = index
        self._submit = submit
        self._most_running = most_running
        self._running: list[tuple[Packing, list[Held], int]] = []
        self._taken: set[int] = set()

    def pack_full(self) -> None:
        """Start on each shard that has enough pending rows. Only wait if packing falls behind."""
        while self._running and self._running[0][0].done():
            self._collect()
        self._start([held for held in self._index.shards.values() if held.pending], rest=False)

    def pack_all(self) -> None:
        self.wait()
        shelves = _by_shelf(self._index.shards.values())
        self._start([held for shelf in shelves for held in _to_pack(shelf)], rest=True)
        self.wait()

    def wait(self) -> None:
        while self._running:
            self._collect()

    def _start(self, shards: list[Held], rest: bool) -> None:
        # Those that hold nothing go first, for a new shard may get the very name of one.
        for held in [held for held in self._index.shards.values() if not held.kept]:
            if held.number not in self._taken:
                self._store.remove(held.path)
                del self._index.shards[held.number]
        for members in _by_shelf(held for held in shards if held.number not in self._taken):
            lots = _lots(members)
            # The last lot waits for more rows, unless a rare family has filled it with scraps.
            for lot in lots if rest or len(lots[-1]) >= _MOST_PENDING else lots[:-1]:
                sources = {held.path: self._index.kept_in(held) for held in lot}
                self._running.append((self._submit(sources), lot, sum(h.kept for h in lot)))
                self._taken.update(held.number for held in lot)
                while len(self._running) > self._most_running:
                    self._collect()

    def _collect(self) -> None:
        packing, lot, filings = self._running.pop(0)
        path = packing.result()
        assert path
        self._index.merge_shards(lot, path, filings)
        self._store.remove(*(held.path for held in lot if held.path != path))
        self._taken.difference_update(held.number for held in lot)


def _by_shelf(shards: Iterable[Held]) -> list[list[Held]]:
    """The shards that still hold a row. Those of format 1 wait to be revised."""
    shelves: dict[str, list[Held]] = defaultdict(list)
    for held in shards:
        if held.kept and not held.is_format_1:
            shelves[held.shelf].append(held)
    return list(shelves.values())


def _to_pack(shelf: list[Held]) -> list[Held]:
    """The shards that have changed, and each other that is no larger than all those together.

    So a shelf keeps few shards, and a row is packed and uploaded again only a few times: its shard
    doubles each time.
    """
    chosen = [held for held in shelf if held.pending or held.kept < held.filings]
    size, filings = sum(held.text_bytes for held in chosen), sum(held.kept for held in chosen)
    settled = [held for held in shelf if not held.pending and held.kept == held.filings]
    for held in sorted(settled if chosen else (), key=lambda held: held.text_bytes):
        fits = size + held.text_bytes <= SHARD_BYTES and filings + held.kept <= SHARD_FILINGS
        if fits and held.text_bytes <= max(size, _ALWAYS_MERGED):
            chosen.append(held)
            size, filings = size + held.text_bytes, filings + held.kept
    return chosen


def _lots(shards: list[Held]) -> list[list[Held]]:
    lots: list[list[Held]] = [[]]
    size = filings = 0
    for held in shards:
        size, filings = size + held.text_bytes, filings + held.kept
        if lots[-1] and (size > SHARD_BYTES or filings > SHARD_FILINGS):
            lots.append([])
            size, filings = held.text_bytes, held.kept
        lots[-1].append(held)
    return lots


def pack(claim: Claim, sources: Sources) -> str | None:
    """Write the filings in `sources` as one shard, by id, with a row group in memory at a time."""
    first_groups = _plan_groups(
        sorted((key for keys in sources.values() for key in keys), key=itemgetter(0))
    )
    with claim.store.scratch() as scratch:
        numbers = _deal_rows(claim, sources, first_groups, scratch)
        groups = _sorted_groups(claim, [os.path.join(scratch, str(number)) for number in numbers])
        return write_shard(claim.store, parse_path(next(iter(sources)))[0], groups)


def _plan_groups(keys: list[RowKey]) -> dict[str, int]:
    """The row group of each filing's first part. Each further part has the next to itself."""
    groups = {}
    number = size = filings = 0
    for key in keys:
        size, filings = size + key.text_bytes, filings + 1
        if size > GROUP_BYTES or filings > _GROUP_FILINGS or key.parts > 1:
            number, size, filings = number + 1, key.text_bytes, 1
        groups[key.id] = number
        if key.parts > 1:
            number, size, filings = number + key.parts, 0, 0
    return groups


def _deal_rows(claim: Claim, sources: Sources, first: dict[str, int], scratch: str) -> list[int]:
    """Deal the rows out to a file for each row group, and give the groups' numbers."""
    writers: dict[int, pa.RecordBatchStreamWriter] = {}
    with ExitStack() as stack:
        for path, keys in sources.items():
            wanted = {key.id for key in keys}
            for table in read_groups(claim.store, path):
                claim.check()
                piles: dict[int, list[int]] = defaultdict(list)
                for at, (id_, part) in enumerate(_ids_and_parts(table)):
                    if id_ in wanted:
                        piles[first[id_] + part - 1].append(at)
                for number, pile in piles.items():
                    if number not in writers:
                        file = stack.enter_context(open(os.path.join(scratch, str(number)), "wb"))
                        writers[number] = stack.enter_context(pa.ipc.new_stream(file, SCHEMA))
                    writers[number].write_table(_take(table, pile))
    return sorted(writers)


def _sorted_groups(claim: Claim, paths: list[str]) -> Iterator[pa.Table]:
    for path in paths:
        claim.check()
        with open(path, "rb") as file:
            table = pa.ipc.open_stream(file).read_all()
        os.remove(path)
        keys = _ids_and_parts(table)
        table = _take(table, sorted(range(len(keys)), key=keys.__getitem__))
        yield table.combine_chunks()  # Pages, and so the shard's hash, would follow the chunks.


def _ids_and_parts(table: pa.Table) -> list[tuple[str, int]]:
    return list(zip(table["id"].to_pylist(), table["part"].to_pylist(), strict=True))


def _take(table: pa.Table, rows: list[int]) -> pa.Table:
    return table if rows == list(range(len(table))) else table.take(column_of(rows, pa.int64()))

"""Files through a pool of workers into pending shards and the ledger, on any machine."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import pyarrow as pa

from filingmill_builder.dataset.build.ledger import (
    Entry,
    Place,
    Verdict,
    quarantine_stem,
    write_entries,
)
from filingmill_builder.dataset.build.rows import (
    Made,
    Recipe,
    RowKey,
    key_of,
    make_rows,
    shown_name,
)
from filingmill_builder.dataset.editing import Row, day_of
from filingmill_builder.dataset.schema import table_of
from filingmill_builder.dataset.shards import GROUP_BYTES, shelf_of, write_shard
from filingmill_builder.dataset.store import Claim, Store
from filingmill_builder.inputs import Input, inputs_in
from filingmill_builder.inputs.input import is_url
from filingmill_builder.workers import Failure, Limits, Pool

_FIRST_SAVE_SECONDS = 0.5
_SAVE_SECONDS = 5.0
_SAVE_ENTRIES = 5_000
_LOOKS_AT_ONCE = 32
_USUAL_PACKING = 5
_PATH = re.compile(r"(?<![\w:/])(?:[A-Za-z]:)?(?:[\\/]+[^\\/'\"\n]+)+[\\/]")


@dataclass(frozen=True, slots=True)
class Job:
    """All that a task needs, besides its files."""

    claim: Claim
    recipe: Recipe
    limits: Limits
    round: int
    withdrawn: frozenset[str]


class Work(NamedTuple):
    """A file to convert, but for the members that are `done`. `key` is its hash in the ledger."""

    file: Input
    key: str
    done: frozenset[int] = frozenset()


@dataclass(slots=True)
class Saved:
    """What has been stored: entries in the file `ledger`, and pending shards with their rows."""

    ledger: str = ""
    entries: list[Entry] = field(default_factory=list)
    shards: dict[str, list[RowKey]] = field(default_factory=dict)


class Advance(NamedTuple):
    """One more input is converted, for about `size` bytes of its file."""

    size: int


def convert_files(job: Job, works: Iterable[Work], pool: Pool) -> Iterator[Saved | Advance]:
    """Convert, and store the results every few seconds, so that a kill wastes little."""
    with job.claim.store.scratch() as scratch:
        places: dict[int, tuple[Place, int]] = {}

        def inputs() -> Iterator[Input]:
            for found, place, share in _members(works, scratch):
                places[id(found)] = place, share
                yield found

        work = partial(make_rows, job.recipe, scratch)
        basket, wait = _Basket(job), _FIRST_SAVE_SECONDS
        for found, result in pool.map(work, inputs(), attrgetter("weight")):
            place, share = places.pop(id(found))
            found.discard()
            made = _failed(result) if isinstance(result, Failure) else result
            if basket.clashes(made):
                yield basket.save()
                basket = _Basket(job)
            basket.add(place, made)
            yield Advance(share)
            if basket.full or time.monotonic() > basket.since + wait:
                yield basket.save()
                basket, wait = _Basket(job), min(2 * wait, _SAVE_SECONDS)
        if basket.saved.entries:
            yield basket.save()


def store_pending(store: Store, filings: Iterable[list[Row]]) -> dict[str, list[RowKey]]:
    """Write filings, each given as its rows, to a pending shard on each of their shelves."""
    shelves: dict[str, list[list[Row]]] = defaultdict(list)
    for parts in filings:
        row, day = parts[0], day_of(parts[0]["filing_date"])
        shelves[shelf_of(row["source"], int(day[:4]) if day else None, row["form_type"])].append(
            parts
        )
    return {
        path: [key_of(parts) for parts in members]
        for shelf, members in shelves.items()
        if (path := write_shard(store, shelf, _tables(members), pending=True))
    }


def _failed(failure: Failure) -> Made:
    """A library's message may quote a path, and a dataset holds none."""
    cause = _PATH.sub("", failure.cause).encode("utf-8", "replace").decode()
    return Made(Verdict("failed", cause, failure.passing))


class _Basket:
    """Results that wait to be stored."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._store = job.claim.store
        self._filings: dict[str, list[Row]] = {}
        self._bytes = 0
        self.saved = Saved()
        self.since = time.monotonic()

    @property
    def full(self) -> bool:
        return len(self.saved.entries) >= _SAVE_ENTRIES or self._bytes >= GROUP_BYTES

    def clashes(self, made: Made) -> bool:
        """Whether it has another row of this filing. A shard has one, and the index chooses."""
        held = self._filings.get(made.verdict.id)
        return bool(held and made.parts and key_of(held) != key_of(made.parts))

    def add(self, place: Place, made: Made) -> None:
        verdict, parts, quarantined = made
        self.saved.entries.append(Entry(place, verdict))
        if verdict.id in self._job.withdrawn:
            return
        if quarantined:
            for ending, data in zip((".md", ".json"), quarantined, strict=True):
                self._store.write(quarantine_stem(verdict) + ending, data)
        if parts:
            self._filings[verdict.id] = parts
            self._bytes += sum([part["text_bytes"] for part in parts])

    def save(self) -> Saved:
        self._job.claim.check()
        self.saved.shards = store_pending(self._store, self._filings.values())
        self.saved.ledger = write_entries(self._store, self._job.round, self.saved.entries)
        return self.saved


def _tables(filings: list[list[Row]]) -> Iterator[pa.Table]:
    yield table_of([parts[0] for parts in filings if len(parts) == 1])
    for part in [part for parts in filings if len(parts) > 1 for part in parts]:
        yield table_of([part | {"text": part["text"].read_bytes()}])
        part["text"].unlink()


def _members(works: Iterable[Work], scratch: str) -> Iterator[tuple[Input, Place, int]]:
    """Each input that is not done, with its place and its rough share of its file's bytes."""
    for work, inputs in _opened(iter(works), scratch):
        left = work.file.size
        following = next(inputs, None)
        number = 0
        while following is not None:
            found, following = following, next(inputs, None)
            if number in work.done:
                found.discard()
            else:
                last = following is None
                share = left if last else min(left, found.size // _USUAL_PACKING)
                left -= share
                yield (
                    found,
                    Place(work.key, work.file.stamp, number, last, shown_name(found)),
                    share,
                )
            number += 1


def _opened(works: Iterator[Work], scratch: str) -> Iterator[tuple[Work, Iterator[Input]]]:
    """Telling an archive from a filing takes a read, so remote files are looked at together."""
    with ThreadPoolExecutor(_LOOKS_AT_ONCE) as threads:
        while batch := list(islice(works, _LOOKS_AT_ONCE)):
            each = threads.map if is_url(batch[0].file.location) else map
            yield from zip(
                batch, each(lambda work: inputs_in(work.file, scratch), batch), strict=True
            )

"""Opening a dataset, starting and finishing one, and copying one without some of its filings."""

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath, json_bytes
from filingmill_builder.dataset.lock import locked
from filingmill_builder.dataset.manifest import MANIFEST, Manifest
from filingmill_builder.dataset.reading import STATS, read_manifest, read_stats
from filingmill_builder.dataset.shards import (
    list_shards,
    parse_path,
    read_groups,
    read_rows,
    write_shard,
)
from filingmill_builder.dataset.statistics import take_stock
from filingmill_builder.dataset.store import LEDGER, STATE, Store

README = "README.md"
FIRST_README = """\
---
configs:
- config_name: default
  data_files:
  - split: train
    path: data/**/*.parquet
---
"""
"""What lets `datasets` open a dataset that has no card yet."""

_HARMLESS = (STATE, ".DS_Store", "lost+found", f".{MANIFEST}.")


@dataclass(frozen=True, slots=True)
class Dataset:
    """A finished dataset. It can be sent to another process."""

    store: Store
    manifest: Manifest
    manifest_sha256: str

    def stats(self) -> dict[str, Any]:
        return read_stats(self.store)

    def rows(
        self, columns: Sequence[str] | None = None, shard: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """The rows of every shard, or of the one at the path `shard`, a row group at a time."""
        for path in [shard] if shard else [listed.path for listed in self.manifest.shards]:
            yield from read_rows(self.store, path, columns)


def open_dataset(location: StrPath) -> Dataset:
    store = Store(location)
    manifest, data = read_manifest(store)
    if not manifest.finished:
        raise SetupError(f"{store.name}: its build has not finished: wait for it, or run it again")
    return Dataset(store, manifest, hashlib.sha256(data).hexdigest())


def existing_manifest(store: Store) -> Manifest | None:
    """The manifest of a dataset to add to, or None for a free folder. Others are refused."""
    if store.local and os.path.isfile(store.path().rstrip("/")):
        raise SetupError(f"{store.name} is a file: name a new or empty folder")
    entries = store.entries()
    if MANIFEST in entries:
        return read_manifest(store)[0]
    if all(name.startswith(_HARMLESS) for name in entries):
        return None
    raise SetupError(f"{store.name} holds files and is not a dataset: name a new or empty folder")


def start(store: Store, manifest: Manifest) -> None:
    """Mark the folder as a dataset whose shards are about to change."""
    store.write(MANIFEST, replace(manifest, finished=False).to_bytes())
    if store.read(README) is None:
        store.write(README, FIRST_README.encode())


def finish(
    store: Store, manifest: Manifest, inputs: Mapping[str, int], quarantined: Sequence[str] = ()
) -> dict[str, Any]:
    """Write the statistics of the shards that are there and, last of all, the manifest."""
    tally = take_stock(store)
    stats = tally.stats(manifest.settings.tokenizer, inputs, quarantined)
    store.write(STATS, json_bytes(stats, indent=1))
    store.write(MANIFEST, replace(manifest, shards=tuple(tally.shards), finished=True).to_bytes())
    return stats


def copy_without(dataset: Dataset, destination: StrPath, duplicates: Collection[str]) -> Dataset:
    """A new dataset less the filings with these ids. A copy that was cut short is made again."""
    store = Store(destination)
    _refuse_unless_free(store)
    with locked(store):
        _refuse_unless_free(store)
        start(store, replace(dataset.manifest, shards=()))
        written = set()
        for shard in dataset.manifest.shards:
            groups = (
                group.filter([id_ not in duplicates for id_ in group["id"].to_pylist()])
                for group in read_groups(dataset.store, shard.path)
            )
            written.add(write_shard(store, parse_path(shard.path)[0], groups))
        for path in list_shards(store).keys() - written:
            store.remove(path)
        before = dataset.stats()
        keys = dataset.rows(["id", "part"])
        dropped = sum(row["part"] == 1 and row["id"] in duplicates for row in keys)
        inputs = before["inputs"] | {"duplicate": before["inputs"]["duplicate"] + dropped}
        finish(store, dataset.manifest, inputs, before["quarantined_ids"])
    return open_dataset(destination)


def _refuse_unless_free(store: Store) -> None:
    manifest = existing_manifest(store)
    # Only a build keeps a ledger, and a finished dataset lists its shards.
    if manifest and (manifest.finished or manifest.shards or store.entries(LEDGER)):
        raise SetupError(f"{store.name} already holds a dataset: name a new or empty folder")

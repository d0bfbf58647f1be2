"""Opening a dataset, and starting and finishing a change to one."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath, json_bytes
from filingmill_builder.base.outputs import output_folder
from filingmill_builder.dataset.manifest import MANIFEST, STATS, Manifest, parse_manifest
from filingmill_builder.dataset.store import HISTORY, STATE, Store

# A finished dataset's manifest and statistics are read with no need of Arrow.
lazy from filingmill_builder.dataset.shards import (
    read_rows,
)
lazy from filingmill_builder.dataset.statistics import Stock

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

_HARMLESS = (STATE, ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", f".{MANIFEST}.")


@dataclass(frozen=True, slots=True)
class Dataset:
    """A finished dataset. It can be sent to another process."""

    store: Store
    manifest: Manifest
    manifest_sha256: str

    def stats(self) -> dict[str, Any]:
        try:
            stats: dict[str, Any] = json.loads(self.store.read(STATS) or b"")
        except ValueError:
            name = self.store.name
            raise SetupError(f"{name}: its {STATS} is missing or damaged: build again") from None
        return stats

    def rows(
        self, columns: Sequence[str] | None = None, shard: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """The rows of every shard, or of the one at the path `shard`, a row group at a time."""
        for path in [shard] if shard else [listed.path for listed in self.manifest.shards]:
            yield from read_rows(self.store, path, columns)

    def continues(self, manifest_sha256: str) -> bool:
        """Whether this folder has the manifest with that hash, or has grown from it."""
        return manifest_sha256 in (self.manifest_sha256, *_history(self.store))

    def flagged_ids(self) -> list[str]:
        """The filings that hold personal numbers, and that the user has not accepted.

        A dataset of format 1 has no flags, so all of its text is read.
        """
        if self.stats().get("personal_data", {}).get("flagged") == 0:
            return []
        return sorted(Stock(self.store).flagged().difference(self.manifest.accepted))


def open_dataset(location: StrPath) -> Dataset:
    store = Store(location)
    manifest, sha256 = read_manifest(store)
    if not manifest.finished:
        raise SetupError(f"{store.name}: its build has not finished: wait for it, or run it again")
    return Dataset(store, manifest, sha256)


def current_stats(location: StrPath) -> dict[str, Any]:
    """The statistics, and whether the build has `finished`. If not, the shards are counted now."""
    store = Store(location)
    manifest, sha256 = read_manifest(store)
    if manifest.finished:
        return Dataset(store, manifest, sha256).stats() | {"finished": True}
    return Stock(store).stats(manifest, {}) | {"finished": False}


def read_manifest(store: Store) -> tuple[Manifest, str]:
    """The manifest, and the SHA-256 of its file."""
    data = store.read(MANIFEST)
    if data is None:
        raise SetupError(f"{store.name} is not a dataset: it has no {MANIFEST}")
    return parse_manifest(data, store.name), hashlib.sha256(data).hexdigest()


def existing_manifest(store: Store) -> Manifest | None:
    """The manifest of a dataset to add to, or None for a free folder. Others are refused."""
    output_folder(store.name)
    entries = store.entries()
    if MANIFEST in entries:
        return read_manifest(store)[0]
    if all(name.startswith(_HARMLESS) for name in entries):
        return None
    raise SetupError(f"{store.name} holds files and is not a dataset: name a new or empty folder")


def start(store: Store, manifest: Manifest) -> None:
    """Mark the folder as a dataset whose shards are about to change."""
    if store.read(MANIFEST) is None:
        store.remove(HISTORY)  # What was here before has been deleted, and this is another dataset.
    else:
        before, sha256 = read_manifest(store)
        if before.finished and sha256 not in (history := _history(store)):
            store.write(HISTORY, "".join(f"{line}\n" for line in (*history, sha256)).encode())
    store.write(MANIFEST, replace(manifest, finished=False).to_bytes())
    if store.read(README) is None:
        store.write(README, FIRST_README.encode())


def finish(
    store: Store, manifest: Manifest, inputs: Mapping[str, int], quarantined: Sequence[str] = ()
) -> dict[str, Any]:
    """Write the statistics of the shards that are there and, last of all, the manifest."""
    stock = Stock(store)
    stock.save()
    stats = stock.stats(manifest, inputs, quarantined)
    store.write(STATS, json_bytes(stats, indent=1))
    store.write(MANIFEST, replace(manifest, shards=stock.shards(), finished=True).to_bytes())
    return stats


def _history(store: Store) -> list[str]:
    return (store.read(HISTORY) or b"").decode("ascii", "replace").split()

"""Clusters of exact and near duplicates in a dataset.

Filings are known by their number in the dataset's order. Memory holds a few numbers for each, and
all else lies in the working folder.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.dataset.folder import Dataset
from filingmill_builder.dataset.manifest import MANIFEST
from filingmill_builder.dataset.store import Store
from filingmill_dedup import arrays
from filingmill_dedup.boilerplate import boilerplate_by_form
from filingmill_dedup.jobs import Crew, scratch
from filingmill_dedup.reports import (
    CLUSTERS,
    DUPLICATES,
    FACT_COLUMNS,
    Record,
    facts_of,
    stamped,
    write_report,
)
from filingmill_dedup.signatures import sign_shard, signatures_path
from filingmill_dedup.similar import Search, near_duplicates
from filingmill_dedup.words import Flags

_LEAST_THRESHOLD = 0.5
_COPY = np.dtype([("key", "<u8"), ("rest", "<u8"), ("day", "<i4"), ("filing", "<i4")])
_LINK = np.dtype([("kept", "<i4"), ("near", "?"), ("similarity", "<f4")])
"""From a duplicate to the filing that stands for it. `kept` is -1 for any other filing."""


@dataclass(frozen=True)
class Duplicates:
    """What a search found. `flags` marks the filings to drop, and `clusters` is a working file."""

    summary: Record
    flags: Flags
    clusters: Path

    def keep_in(self, dataset: Dataset, removed: bool) -> Record:
        """Write the report and the clusters into a dataset, and return the report."""
        with dataset.store.scratch() as folder:
            dataset.store.put(shutil.copy(self.clusters, folder), CLUSTERS)
        report = stamped(dataset, "duplicates", self.summary | {"removed": removed})
        write_report(dataset, DUPLICATES, report)
        return report


def check_threshold(threshold: float) -> None:
    if not _LEAST_THRESHOLD <= threshold <= 1:
        raise SetupError(f"the threshold must be from {_LEAST_THRESHOLD} to 1, not {threshold}")


@contextmanager
def find_duplicates(
    dataset: Dataset, threshold: float, work_dir: StrPath | None, crew: Crew
) -> Iterator[Duplicates]:
    """Search a dataset. The result holds until the block ends."""
    check_threshold(threshold)
    shards = dataset.manifest.shards
    with scratch(dataset, work_dir) as folder:
        crew.check_shared(dataset.store, MANIFEST, "move it to a shared disk or to S3")
        (folder / "clusters").touch()
        crew.check_shared(Store(folder), "clusters", "name a shared folder with --work-dir")
        paragraphs = crew.over_shards(partial(sign_shard, dataset, folder), dataset)
        search = Search(folder, np.cumsum([shard.filings for shard in shards]), threshold)
        _join_signatures(search)
        links = _link(search, crew) if shards else np.empty(0, _LINK)
        flags = links["kept"] >= 0
        summary = {
            "threshold": threshold,
            "filings": len(links),
            "tokens": sum(shard.tokens for shard in shards),
            "exact": int((flags & ~links["near"]).sum()),
            "near": int(links["near"].sum()),
            "duplicate_tokens": _write_clusters(dataset, search, links) if flags.any() else 0,
            "boilerplate": boilerplate_by_form(folder, paragraphs, crew),
        }
        yield Duplicates(summary, flags, folder / "clusters")


def _join_signatures(search: Search) -> None:
    with search.signatures.open("wb") as whole:
        for shard in range(len(search.ends)):
            with signatures_path(search.folder, shard).open("rb") as file:
                shutil.copyfileobj(file, whole)
            signatures_path(search.folder, shard).unlink()


def _link(search: Search, crew: Crew) -> arrays.Records:
    links = np.zeros(search.ends[-1], _LINK)
    links["kept"], links["similarity"] = -1, 1
    for copies, originals in _exact_copies(search):
        links["kept"][copies] = originals
    copies = np.flatnonzero(links["kept"] >= 0)
    for filing, kept, similarity in near_duplicates(search, _ranked(search, links), crew):
        links[filing] = kept, True, similarity
    # A copy of a near duplicate goes with it.
    followers = copies[links["near"][links["kept"][copies]]]
    links[followers] = links[links["kept"][followers]]
    return links


def _exact_copies(search: Search) -> Iterator[tuple[arrays.Records, arrays.Records]]:
    """Yield filings, and for each the earliest one that has the same text."""

    def digests() -> Iterator[arrays.Records]:
        for filings, signed in search.pieces():
            yield np.rec.fromarrays([*signed["digest"].T, signed["day"], filings], dtype=_COPY)

    for table in arrays.partitions(digests(), int(search.ends[-1]), search.folder):
        table = table[np.lexsort([table[name] for name in ("filing", "day", "rest", "key")])]
        is_first = np.r_[True, (np.diff(table["key"]) != 0) | (np.diff(table["rest"]) != 0)]
        original = table["filing"][is_first][np.cumsum(is_first) - 1]
        yield table["filing"][~is_first], original[~is_first]


def _ranked(search: Search, links: arrays.Records) -> NDArray[np.int32]:
    """Return the filings that may be compared: the fullest first, and of equals the earliest."""
    pieces = []
    for filings, signed in search.pieces():
        columns = np.array([filings, signed["day"], -signed["words"], -signed["figures"]], np.int32)
        pieces.append(columns[:, signed["comparable"] & (links["kept"][filings] < 0)])
    columns = np.concatenate(pieces, axis=1)
    del pieces
    return np.asarray(columns[0, np.lexsort(columns[1:])])


def _write_clusters(dataset: Dataset, search: Search, links: arrays.Records) -> int:
    """Write a line for each cluster, the most tokens to lose first. Returns their sum."""
    tokens = np.concatenate([signed["tokens"].copy() for _, signed in search.pieces()])
    duplicates = np.flatnonzero(links["kept"] >= 0)
    duplicates = duplicates[np.argsort(links["kept"][duplicates], kind="stable")]
    kept, firsts = np.unique(links["kept"][duplicates], return_index=True)
    ends = np.r_[firsts[1:], len(duplicates)]
    lost = np.add.reduceat(tokens[duplicates], firsts)
    with (
        (search.folder / "facts").open("w+b") as facts,
        (search.folder / "clusters").open("wb") as file,
    ):
        offsets = _write_facts(dataset, facts, np.r_[kept, duplicates], tokens, links)

        def described(filing: int) -> bytes:
            facts.seek(offsets[filing])
            return facts.readline().rstrip()

        # A cluster may have millions of members, so its line is never built whole.
        for cluster in np.argsort(-lost, kind="stable"):
            members = duplicates[firsts[cluster] : ends[cluster]]
            file.write(b'{"kept":%s,"duplicates":[' % described(kept[cluster]))
            file.write(described(members[0]))
            file.writelines(b"," + described(filing) for filing in members[1:])
            file.write(b"]}\n")
    return int(lost.sum())


def _write_facts(
    dataset: Dataset,
    file: BinaryIO,
    filings: arrays.Records,
    tokens: arrays.Records,
    links: arrays.Records,
) -> NDArray[np.int64]:
    """Write a line that names each of `filings`, reading only their shards. Returns the offsets."""
    wanted, offsets = np.zeros(len(links), bool), np.zeros(len(links), np.int64)
    wanted[filings] = True
    first = 0
    for shard in dataset.manifest.shards:
        numbers = range(first, first := first + shard.filings)
        if not wanted[numbers.start : numbers.stop].any():
            continue
        rows = (
            row for row in dataset.rows([*FACT_COLUMNS, "part"], shard.path) if row["part"] == 1
        )
        for number, row in zip(numbers, rows, strict=True):
            if wanted[number]:
                facts = facts_of(row) | {"tokens": int(tokens[number])}
                kept, near, similarity = links[number].item()
                if kept >= 0:
                    facts |= {
                        "kind": "near" if near else "exact",
                        "similarity": round(similarity, 3),
                    }
                offsets[number] = file.tell()
                file.write(msgspec.json.encode(facts) + b"\n")
    return offsets

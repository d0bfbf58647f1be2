"""Clusters of exact and near duplicates in a dataset, and a copy of it without them."""

import shutil
from collections import defaultdict
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath, json_bytes
from filingmill_builder.dataset.folder import Dataset, copy_without, existing_manifest
from filingmill_builder.dataset.store import Store
from filingmill_dedup.crew import Crew
from filingmill_dedup.facts import FACT_COLUMNS, facts_of
from filingmill_dedup.reports import CLUSTERS, DUPLICATES, Record, stamped, write_report
from filingmill_dedup.signatures import (
    SIGNATURE,
    Signatures,
    figures_path,
    sign_shard,
    signatures_path,
)
from filingmill_dedup.similar import Comparer
from filingmill_dedup.words import Positions
from filingmill_dedup.workspace import scratch

_LEAST_THRESHOLD = 0.5


class _Link(NamedTuple):
    """From a duplicate to the filing that stands for it."""

    kept: int
    kind: str
    similarity: float


def find_duplicates(
    dataset: Dataset, threshold: float, output: StrPath | None, work_dir: StrPath | None, crew: Crew
) -> Record:
    """The report with its `clusters`. It is kept in the dataset, and in any `output`."""
    if not _LEAST_THRESHOLD <= threshold <= 1:
        raise SetupError(f"the threshold must be from {_LEAST_THRESHOLD} to 1, not {threshold}")
    if output is not None:
        _check_output(dataset, Store(output))
    clusters = _clusters(dataset, threshold, work_dir, crew) if dataset.manifest.shards else []
    duplicates = [duplicate for cluster in clusters for duplicate in cluster["duplicates"]]
    summary = {
        "threshold": threshold,
        "filings": sum(shard.filings for shard in dataset.manifest.shards),
        "tokens": sum(shard.tokens for shard in dataset.manifest.shards),
        **{kind: sum(one["kind"] == kind for one in duplicates) for kind in ("exact", "near")},
        "duplicate_tokens": sum(duplicate["tokens"] for duplicate in duplicates),
    }
    report = _keep(dataset, summary | {"removed": False}, clusters)
    if output is not None:
        copy = copy_without(dataset, output, {duplicate["id"] for duplicate in duplicates})
        report = _keep(copy, summary | {"removed": True}, clusters)
    return report | {"clusters": clusters}


def _check_output(dataset: Dataset, output: Store) -> None:
    """Before the search, which may take hours."""
    manifest = existing_manifest(output)
    if manifest and manifest.finished:
        raise SetupError(f"{output.name} already holds a dataset: name a new or empty folder")
    if output.path().startswith(dataset.store.path()):
        raise SetupError(f"{output.name} is inside {dataset.store.name}: name a folder outside it")


def _keep(dataset: Dataset, summary: Record, clusters: list[Record]) -> Record:
    report = stamped(dataset, "duplicates", summary)
    dataset.store.write(CLUSTERS, b"".join(map(json_bytes, clusters)))
    write_report(dataset, DUPLICATES, report)
    return report


def _clusters(
    dataset: Dataset, threshold: float, work_dir: StrPath | None, crew: Crew
) -> list[Record]:
    with scratch(dataset, work_dir) as folder:
        crew.over_shards(partial(sign_shard, dataset, folder), dataset)
        signed = _Signed(dataset, folder)
        links = _link(signed.signatures, Comparer(signed.signatures, signed.figures_of, threshold))
        involved = {*links, *(link.kept for link in links.values())}
        return _describe(links, _facts(dataset, involved, signed.signatures["tokens"]))


def _facts(dataset: Dataset, wanted: set[int], tokens: Positions) -> dict[int, Record]:
    """Of the filings with these numbers. Only their shards are read."""
    facts, first = {}, 0
    for shard in dataset.manifest.shards:
        numbers = range(first, first := first + shard.filings)
        if not wanted.isdisjoint(numbers):
            rows = dataset.rows([*FACT_COLUMNS, "part"], shard.path)
            for number, row in zip(numbers, (r for r in rows if r["part"] == 1), strict=True):
                if number in wanted:
                    facts[number] = facts_of(row) | {"tokens": int(tokens[number])}
    return facts


class _Signed:
    """The signatures and figures of all shards, mapped from the disk."""

    def __init__(self, dataset: Dataset, folder: Path) -> None:
        shards = dataset.manifest.shards
        with (folder / "all").open("wb") as whole:
            for shard in range(len(shards)):
                with signatures_path(folder, shard).open("rb") as file:
                    shutil.copyfileobj(file, whole)
                signatures_path(folder, shard).unlink()
        self.signatures: Signatures = np.asarray(np.memmap(folder / "all", SIGNATURE, "r"))
        self._ends = np.cumsum([shard.filings for shard in shards])
        self._folder = folder
        self.figures_of = lru_cache(maxsize=16)(self._read_figures)

    def _read_figures(self, filing: int) -> NDArray[np.uint32]:
        path = figures_path(self._folder, int(np.searchsorted(self._ends, filing, "right")))
        signature = self.signatures[filing]
        return np.fromfile(path, "<u4", signature["figures"], offset=4 * signature["first_figure"])


def _link(signatures: Signatures, comparer: Comparer) -> dict[int, _Link]:
    by_age = np.argsort(signatures["day"], kind="stable")
    digests = np.ascontiguousarray(signatures["digest"][by_age]).view("V16").ravel()
    _, firsts, groups = np.unique(digests, return_index=True, return_inverse=True)
    originals = by_age[np.sort(firsts)]
    originals = originals[signatures["comparable"][originals]]
    # The fullest is kept, and of equals the earliest.
    fullness = (-signatures["words"][originals], -signatures["figures"][originals])
    near = comparer.link(originals[np.lexsort(fullness)])
    links = {filing: _Link(kept, "near", round(share, 3)) for filing, (kept, share) in near.items()}
    original = by_age[firsts[groups]]
    copied = original != by_age
    for filing, kept in zip(by_age[copied].tolist(), original[copied].tolist(), strict=True):
        links[filing] = links.get(kept) or _Link(kept, "exact", 1.0)
    return links


def _describe(links: dict[int, _Link], described: dict[int, Record]) -> list[Record]:
    """The clusters, those with the most tokens to lose first."""
    members: dict[int, list[Record]] = defaultdict(list)
    for filing, (kept, kind, similarity) in sorted(links.items()):
        members[kept].append(described[filing] | {"kind": kind, "similarity": similarity})
    clusters = [{"kept": described[kept], "duplicates": found} for kept, found in members.items()]
    return sorted(clusters, key=_lost_tokens, reverse=True)


def _lost_tokens(cluster: Record) -> int:
    return sum(duplicate["tokens"] for duplicate in cluster["duplicates"])

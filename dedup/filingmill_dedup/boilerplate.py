"""How many filings have each matched n-gram. A sample cannot tell, so the whole dataset is read."""

from functools import partial
from pathlib import Path

import numpy as np

from filingmill_builder.dataset.folder import Dataset
from filingmill_dedup import arrays
from filingmill_dedup.crew import Crew
from filingmill_dedup.index import Index, distinct
from filingmill_dedup.words import Positions, batches, words_of


def count_filings(dataset: Dataset, matched: Index, folder: Path, crew: Crew) -> Positions:
    """For each key of `matched`. What an earlier run left in `folder` is used."""
    filings = np.zeros(len(matched.keys), np.intp)
    if len(filings):
        matched.save(folder / "matched")
        crew.over_shards(partial(_count_in_shard, dataset, folder), dataset)
        for shard in range(len(dataset.manifest.shards)):
            counted = arrays.load(_path(folder, shard))[1]
            filings[counted["keys"]] += counted["filings"]
    return filings


def _count_in_shard(dataset: Dataset, folder: Path, shard: int) -> None:
    if _path(folder, shard).exists():
        return
    matched = Index.load(folder / "matched")
    size = len(matched.keys)
    # Filings are numbered from 1. Remembering the last keeps one in several parts counted once.
    filings, last_filing, seen = np.zeros(size, np.intp), np.zeros(size, np.intp), 0
    rows = dataset.rows(["text", "part"], dataset.manifest.shards[shard].path)
    for batch in batches(rows, lambda row: len(row["text"])):
        filing_of_row = seen + np.cumsum([row["part"] == 1 for row in batch])
        seen = filing_of_row[-1]
        words = words_of(row["text"] for row in batch)
        starts, keys = matched.search(words)
        filing, keys = np.divmod(distinct(filing_of_row[words.owners(starts)] * size + keys), size)
        np.add.at(filings, keys[last_filing[keys] != filing], 1)
        np.maximum.at(last_filing, keys, filing)
    found = np.flatnonzero(filings)
    arrays.save(_path(folder, shard), {}, keys=found, filings=filings[found])


def _path(folder: Path, shard: int) -> Path:
    return folder / f"filings-{shard}.npz"

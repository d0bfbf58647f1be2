"""Our side of an overlap: the dataset's passages, or a sample of them that is chosen by hash.

A sample of whole filings would hang on whether it caught the few huge ones. So filings are cut into
passages of about equal size, and each has the same chance.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from filingmill_builder.dataset.folder import Dataset
from filingmill_builder.dataset.shards import read_groups
from filingmill_dedup import arrays
from filingmill_dedup.facts import FACT_COLUMNS, facts_of
from filingmill_dedup.index import GRAM_WORDS
from filingmill_dedup.reports import Record
from filingmill_dedup.words import Positions, Words, batches, mix, words_of

PASSAGE_TOKENS = 1024


@dataclass(frozen=True)
class Plan:
    """Each passage has the chance `share`. Working files lie in `folder`."""

    dataset: Dataset
    share: float
    seed: int
    folder: Path

    def passages(self) -> Iterator[Passages]:
        return (Passages.load(self.path(n)) for n in range(len(self.dataset.manifest.shards)))

    def path(self, shard: int) -> Path:
        return self.folder / f"passages-{shard}.npz"


@dataclass(frozen=True)
class Passages:
    """Those of one shard, with the number in `filings` of each.

    The text of each in `words` has a margin, so that every n-gram that reaches into it is there.
    Its own words are those from `first` and before `last`.
    """

    filings: list[Record]
    words: Words
    filing: Positions
    first: Positions
    last: Positions
    tokens: NDArray[np.float64]

    @classmethod
    def load(cls, path: Path) -> Passages:
        record, stored = arrays.load(path)
        return cls(record["filings"], Words(stored.pop("hashes"), stored.pop("bounds")), **stored)


class _Row(NamedTuple):
    """A row cut into `passages`, of which some are `chosen`."""

    facts: Record
    text: str
    tokens: int
    passages: int
    chosen: list[int]


def draw(plan: Plan, shard: int) -> None:
    """Store the passages of one shard, unless an earlier run has."""
    if plan.path(shard).exists():
        return
    filings: list[Record] = []
    hashes, bounds, places, tokens = [np.empty(0, np.uint64)], [0], [], []
    for batch in batches(_chosen_rows(plan, shard), lambda row: len(row.text)):
        words = words_of(row.text for row in batch)
        for number, row in enumerate(batch):
            if not filings or filings[-1]["id"] != row.facts["id"]:
                filings.append(row.facts)
            own = words[number]
            for passage in row.chosen:
                first, last = (len(own) * edge // row.passages for edge in (passage, passage + 1))
                start = max(first - GRAM_WORDS + 1, 0)
                hashes.append(own[start : last + GRAM_WORDS - 1].copy())
                offset = bounds[-1] - start
                places.append((len(filings) - 1, first + offset, last + offset))
                bounds.append(bounds[-1] + len(hashes[-1]))
                tokens.append(row.tokens / row.passages)
    columns = dict(zip(("filing", "first", "last"), np.reshape(places, (-1, 3)).T, strict=True))
    arrays.save(
        plan.path(shard),
        {"filings": filings},
        hashes=np.concatenate(hashes),
        bounds=bounds,
        tokens=tokens,
        **{name: column.astype(np.intp) for name, column in columns.items()},
    )


def _chosen_rows(plan: Plan, shard: int) -> Iterator[_Row]:
    path = plan.dataset.manifest.shards[shard].path
    for group in read_groups(plan.dataset.store, path, [*FACT_COLUMNS, "part", "tokens", "text"]):
        rows = group.drop_columns("text").to_pylist()
        for number, (count, chosen) in _choose(plan, rows).items():
            row, text = rows[number], group["text"][number].as_py()
            yield _Row(facts_of(row), text, row["tokens"], count, chosen)


def _choose(plan: Plan, rows: list[Record]) -> dict[int, tuple[int, list[int]]]:
    """For each row that has any, its number of passages and those that are in the sample."""
    if plan.share >= 1:
        return {number: (1, [0]) for number in range(len(rows))}
    counts = np.array([max(1, round(row["tokens"] / PASSAGE_TOKENS)) for row in rows], np.intp)
    names = (f"{plan.seed} {row['part']} {row['id']}".encode() for row in rows)
    keys = np.frombuffer(b"".join(hashlib.sha256(name).digest()[:8] for name in names), "<u8")
    owners = np.repeat(np.arange(len(rows)), counts)
    passages = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    drawn = mix(keys[owners] + passages.astype(np.uint64)) < plan.share * 2.0**64
    chosen: dict[int, tuple[int, list[int]]] = {}
    for owner, passage in zip(owners[drawn].tolist(), passages[drawn].tolist(), strict=True):
        chosen.setdefault(owner, (int(counts[owner]), []))[1].append(passage)
    return chosen

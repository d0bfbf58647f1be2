"""Our side of an overlap: a sample of passages, chosen by hash, and how much of it is covered.

A sample of whole filings would hang on whether it caught the few huge ones. So filings are cut into
passages of about equal size, and each has the same chance.
"""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from filingmill_builder.dataset.folder import Dataset
from filingmill_builder.dataset.shards import read_groups
from filingmill_dedup import arrays
from filingmill_dedup.reports import FACT_COLUMNS, Record, facts_of
from filingmill_dedup.words import (
    GRAM_WORDS,
    Hashes,
    Index,
    Positions,
    Words,
    batches,
    excerpt,
    mix,
    ngrams,
    runs,
    words_of,
)

type Tokens = NDArray[np.float64]

_Z = 1.96
_SHOWN = 10
_WORDS_QUOTED = 120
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
    tokens: Tokens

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


def covered_tokens(passages: Passages, starts: Positions) -> Tokens:
    """For each passage, its tokens times the share of its words that n-grams at `starts` cover."""
    # Each n-gram adds the words up to where the next begins.
    added = np.minimum(np.diff(starts, append=starts[-1:] + GRAM_WORDS), GRAM_WORDS)
    totals = np.concatenate([[0], np.cumsum(added)])
    ends = np.concatenate([[0], starts + added])

    def covered_before(positions: Positions) -> Positions:
        begun = np.searchsorted(starts, positions)
        covered: Positions = totals[begun] - np.maximum(ends[begun] - positions, 0)
        return covered

    words = covered_before(passages.last) - covered_before(passages.first)
    return np.asarray(passages.tokens * (words / np.maximum(passages.last - passages.first, 1)))


def interval(covered: Tokens, tokens: Tokens, sampled: float) -> list[float]:
    """The 95% interval of the covered share, where each passage had the chance `sampled`.

    It is Wilson's, on the effective number of passages (Korn and Graubard). That number is at most
    the real one, so that a sample with no match does not claim that there is none.
    """
    total = float(tokens.sum())
    share = float(covered.sum()) / total if total else 0.0
    if sampled >= 1 or not total:
        return [share, share] if sampled >= 1 else [0.0, 1.0]
    variance = float(((covered - share * tokens) ** 2).sum()) / total**2
    effective = total**2 / float((tokens**2).sum())
    if variance and 0 < share < 1:
        effective = min(effective, share * (1 - share) / variance)
    spread = _Z**2 * (1 - sampled) / effective
    middle = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return [max(min(middle - half, share), 0.0), min(max(middle + half, share), 1.0)]


def by_filing(passages: Passages, covered: Tokens) -> list[Record]:
    checked, found = (
        np.bincount(passages.filing, weights, len(passages.filings)).tolist()
        for weights in (passages.tokens, covered)
    )
    return [
        facts | {"tokens": tokens, "covered": part}
        for facts, tokens, part in zip(passages.filings, checked, found, strict=True)
    ]


def by_group(filings: list[Record], name_of: Callable[[Record], str]) -> dict[str, Record]:
    """The groups with the most covered tokens come first."""
    groups: dict[str, list[Record]] = defaultdict(list)
    for filing in filings:
        groups[name_of(filing)].append(filing)
    summed = {
        name: {"filings": len(members)}
        | {key: sum(member[key] for member in members) for key in ("tokens", "covered")}
        for name, members in groups.items()
    }
    ranked = sorted(summed, key=lambda name: (-summed[name]["covered"], name))
    return {name: with_share(summed[name]) for name in ranked}


def with_share(counted: Record) -> Record:
    tokens, covered = counted["tokens"], counted["covered"]
    share = min(covered / tokens, 1.0) if tokens else 0.0
    return counted | {"tokens": round(tokens), "covered": round(covered), "overlap": share}


@dataclass
class _Match:
    """A run of n-grams in a page. The most of it in one filing is `length` from `offset`."""

    page: Record
    grams: Hashes
    index: Index
    offset: int = 0
    length: int = 0
    filing: Record | None = None


class Evidence:
    """The longest passages that one filing and one page both have, word for word.

    A run in a page may be pieced together from several filings, so each is sought in ours.
    """

    def __init__(self, candidates: list[Record]) -> None:
        grams = [ngrams(words_of([page["text"]]).hashes, GRAM_WORDS) for page in candidates]
        self._matches = [_Match(c, g, Index.of(g)) for c, g in zip(candidates, grams, strict=True)]
        self._any = Index.of(np.concatenate([np.empty(0, np.uint64), *grams]))

    def seek(self, passages: Passages, starts: Positions, grams: Hashes) -> None:
        """Look among the matched `grams` of some passages, which begin at `starts`."""
        relevant = self._any.find(grams)[0]
        starts, grams = starts[relevant], grams[relevant]
        for match in self._matches:
            shared = match.index.find(grams)[0]
            firsts, lengths = runs(starts[shared])
            if lengths.max(initial=0) <= match.length:
                continue
            ours = shared[firsts[lengths.argmax()] :][: lengths.max()]
            offset, length = _common_start(grams[ours], match.grams)
            if length > match.length:
                match.offset, match.length = offset, length
                passage = passages.words.owners(starts[ours[0]])
                match.filing = passages.filings[passages.filing[passage]]

    def longest(self) -> list[Record]:
        """Without those that mostly repeat a longer one."""
        shown: list[Record] = []
        seen: set[int] = set()
        for match in sorted(self._matches, key=lambda match: -match.length):
            grams = set(match.grams[match.offset :][: match.length].tolist())
            if match.filing and 2 * len(grams - seen) > len(grams):
                seen |= grams
                words = match.length + GRAM_WORDS - 1
                quote = excerpt(match.page["text"], match.offset, min(words, _WORDS_QUOTED))
                source = {key: match.page[key] for key in ("reference", "url")}
                shown.append({"words": words, **match.filing, **source, "text": quote})
        return shown[:_SHOWN]


def _common_start(ours: Hashes, theirs: Hashes) -> tuple[int, int]:
    """Where `ours` begins in `theirs`, and for how long the two then agree."""
    offset = int(np.argmax(theirs == ours[0]))
    length = min(len(ours), len(theirs) - offset)
    differing = np.flatnonzero(ours[:length] != theirs[offset : offset + length])
    return offset, int(differing[0]) if len(differing) else length

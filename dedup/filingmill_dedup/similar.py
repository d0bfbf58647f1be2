"""Which filings are near duplicates: nearly the same words, and no figures of their own.

Filings are ranked, the fullest first. Each band of the MinHash puts them in buckets and writes the
pairs that meet there. The pairs are scored a range of ranks at a time, and then linked in rank
order. Only a bounded piece of any of this is in memory at once.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from filingmill_dedup import arrays
from filingmill_dedup.arrays import Records
from filingmill_dedup.jobs import Crew
from filingmill_dedup.signatures import BINS, EMPTY, SIGNATURE, Signatures, figures_path
from filingmill_dedup.words import Positions, distinct, mix

_BANDS = 32
# That two filings at the threshold agree on a band. Of 32 bands, one then does 99 times in 100.
_BAND_CHANCE = 0.14
# Thousands of forms fill one template, so a filing meets only its nearest in each bucket.
_NEIGHBOURS = 8
_PAIRS_AT_ONCE = 1 << 15
RANKS_AT_ONCE = 50_000
_MEMBER = np.dtype([("key", "<u8"), ("rank", "<u4"), ("leeway", "<u4"), ("bits", "<u8", 4)])
_PAIR = np.dtype([("filing", "<i4"), ("other", "<i4"), ("similarity", "<f8")])


@dataclass(frozen=True)
class Search:
    """A search's working folder. `ends` has the number of filings up to the end of each shard."""

    folder: Path
    ends: Positions
    threshold: float

    @property
    def signatures(self) -> Path:
        """The file of every filing's signature, in the dataset's order."""
        return self.folder / "signatures"

    def pieces(self) -> Iterator[tuple[Positions, Signatures]]:
        """Yield all signatures, some at a time, with the numbers of their filings."""
        first = 0
        for piece in arrays.pieces(self.signatures, SIGNATURE):
            yield np.arange(first, first := first + len(piece)), piece


def near_duplicates(
    search: Search, ranked: NDArray[np.int32], crew: Crew
) -> Iterator[tuple[int, int, float]]:
    """Yield each near duplicate, the filing earlier in `ranked` to keep, and their similarity.

    It is compared with that very filing, so a chain of small changes cannot drift.
    """
    if not len(ranked):
        return
    _write_bands(search, ranked)
    size = len(ranked) * SIGNATURE.itemsize
    list(crew.run(partial(_pair_band, search, len(ranked)), range(_BANDS), "bands", size))
    ranges = range(math.ceil(len(ranked) / RANKS_AT_ONCE))
    list(crew.run(partial(_score_range, search), ranges, "ranges", size))
    kept_for = np.full(search.ends[-1], -1, np.int32)
    for number in ranges:
        for pairs in arrays.pieces(search.folder / f"scored-{number}", _PAIR):
            for filing, other, similarity in pairs.tolist():
                if kept_for[filing] >= 0:
                    continue
                kept = int(kept_for[other]) if kept_for[other] >= 0 else other
                both = arrays.pick(search.signatures, SIGNATURE, [kept, filing])
                if kept != other:
                    similarity = float(_similarity(both[:1], both[1:])[0])
                if similarity >= search.threshold and _holds_figures(search, kept, filing, both):
                    kept_for[filing] = kept
                    yield filing, kept, similarity


def _write_bands(search: Search, ranked: NDArray[np.int32]) -> None:
    """Write what buckets need of each ranked filing, and a file of keys for each band."""
    rows = math.log(_BAND_CHANCE) / math.log(min(search.threshold, 0.99))
    width = min(int(rows), BINS // _BANDS)
    ranked.tofile(search.folder / "ranked")
    rank_of = np.full(search.ends[-1], -1, np.int32)
    rank_of[ranked] = np.arange(len(ranked), dtype=np.int32)
    for filings, signed in search.pieces():
        ranks = rank_of[filings]
        signed = signed[ranks >= 0]
        members = np.zeros(len(signed), _MEMBER)
        members["rank"] = ranks[ranks >= 0]
        members["leeway"], members["bits"] = signed["leeway"], signed["figure_bits"]
        arrays.append(search.folder / "members", members)
        bands = signed["minhash"][:, : _BANDS * width].reshape(-1, _BANDS, width)
        keys = np.zeros((len(signed), _BANDS), np.uint64)
        for column in range(width):
            keys = mix(keys + bands[:, :, column])
        for band in range(_BANDS):
            arrays.append(search.folder / f"keys-{band}", keys[:, band])


def _pair_band(search: Search, count: int, band: int) -> None:
    """Write the pairs that share a bucket of this band, to a file for each range of ranks."""

    def keyed() -> Iterator[Records]:
        with (search.folder / f"keys-{band}").open("rb") as keys:
            for members in arrays.pieces(search.folder / "members", _MEMBER):
                members["key"] = np.fromfile(keys, "<u8", len(members))
                yield members

    for members in arrays.partitions(keyed(), count, search.folder):
        pairs = distinct(np.concatenate(list(_pairs_in_buckets(members))))
        for number, some in arrays.split(pairs, (pairs >> 32) // RANKS_AT_ONCE):
            arrays.append(search.folder / f"pairs-{number}-{band}", some)


def _pairs_in_buckets(members: Records) -> Iterator[Positions]:
    """Yield the ranks, as `later << 32 | earlier`, of filings whose figures could agree."""
    members = members[np.argsort(members["key"])]
    same = members["key"][1:] == members["key"][:-1]
    members = members[np.r_[same, False] | np.r_[False, same]]
    # Within a bucket, filings with the same figures stand together and in rank.
    order = np.lexsort((members["rank"], mix(members["bits"].sum(axis=1)), members["key"]))
    keys, ranks, leeway, bits = (members[name][order] for name in _MEMBER.names or ())
    places = np.arange(len(order))
    firsts = np.maximum.accumulate(np.where(keys != np.roll(keys, 1), places, 0))
    differing = np.any(bits != np.roll(bits, 1, axis=0), axis=1)
    leaders = np.maximum(firsts, np.maximum.accumulate(np.where(differing, places, 0)))
    for others in (leaders, *(places - step for step in range(1, _NEIGHBOURS + 1))):
        one = np.flatnonzero((others >= firsts) & (others != places))
        later = np.where(ranks[one] > ranks[others[one]], one, others[one])
        earlier = one + others[one] - later
        possible = np.bitwise_count(bits[later] & ~bits[earlier]).sum(axis=1) <= leeway[later]
        yield ranks[later[possible]].astype(np.intp) << 32 | ranks[earlier[possible]]


def _score_range(search: Search, number: int) -> None:
    """Write a range's pairs that are similar enough: in rank, each filing's most similar first."""
    pairs = np.empty(0, np.intp)
    for band in range(_BANDS):
        if (path := search.folder / f"pairs-{number}-{band}").exists():
            pairs = distinct(np.concatenate([pairs, np.fromfile(path, np.intp)]))
    ranked = np.memmap(search.folder / "ranked", np.int32, "r")
    scored = np.zeros(len(pairs), _PAIR)
    scored["filing"], scored["other"] = ranked[pairs >> 32], ranked[pairs & 0xFFFFFFFF]
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = scored[start : start + _PAIRS_AT_ONCE]
        filings, places = np.unique([some["filing"], some["other"]], return_inverse=True)
        signed = arrays.pick(search.signatures, SIGNATURE, filings.tolist())
        some["similarity"] = _similarity(signed[places[0]], signed[places[1]])
    scored = scored[np.lexsort((-scored["similarity"], pairs >> 32))]
    scored[scored["similarity"] >= search.threshold].tofile(search.folder / f"scored-{number}")


def _similarity(one: Signatures, another: Signatures) -> NDArray[np.float64]:
    """Estimate the Jaccard similarity of their shingles."""
    first, second = one["minhash"], another["minhash"]
    used = (first != EMPTY) | (second != EMPTY)
    agreeing = ((first == second) & used).sum(axis=1)
    return np.asarray(agreeing / np.maximum(used.sum(axis=1), 1))


def _holds_figures(search: Search, kept: int, other: int, both: Signatures) -> bool:
    """Whether `kept` has the figures of `other`: all and in order, unless it has leeway."""
    ours, theirs = _figures(search, kept, both[0]), _figures(search, other, both[1])
    leeway = both[1]["leeway"]
    if not leeway:
        remaining = iter(ours.tolist())
        return all(figure in remaining for figure in theirs.tolist())
    values, counts = np.unique(theirs, return_counts=True)
    ours = np.sort(ours)
    held = np.searchsorted(ours, values, "right") - np.searchsorted(ours, values, "left")
    return bool(np.maximum(counts - held, 0).sum() <= leeway)


def _figures(search: Search, filing: int, signature: np.void) -> NDArray[np.uint32]:
    path = figures_path(search.folder, int(np.searchsorted(search.ends, filing, "right")))
    return np.fromfile(path, "<u4", signature["figures"], offset=4 * signature["first_figure"])

"""Which filings are near duplicates: nearly the same words, and no figures of their own."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from filingmill_dedup.index import distinct
from filingmill_dedup.signatures import BINS, EMPTY, Signatures
from filingmill_dedup.words import Hashes, Positions, mix

_BANDS = 32
# That two filings at the threshold agree on a band. Of 32 bands, one then does 99 times in 100.
_BAND_CHANCE = 0.14
# Thousands of forms fill one template, so a filing meets only its nearest in each bucket.
_NEIGHBOURS = 8
_PAIRS_AT_ONCE = 1 << 15


class Comparer:
    """`figures_of` gives a filing's figures in order, by its number in `signatures`."""

    def __init__(
        self,
        signatures: Signatures,
        figures_of: Callable[[int], NDArray[np.uint32]],
        threshold: float,
    ) -> None:
        self._signatures, self._figures_of, self._threshold = signatures, figures_of, threshold
        self._bits = np.array(signatures["figure_bits"])
        self._allowed = np.array(signatures["leeway"])

    def link(self, ranked: Positions) -> dict[int, tuple[int, float]]:
        """For each near duplicate, the filing earlier in `ranked` to keep, and their similarity.

        It is compared with that very filing, so a chain of small changes cannot drift.
        """
        links: dict[int, tuple[int, float]] = {}
        for filing, other, similarity in self._candidates(ranked):
            if filing in links:
                continue
            if other in links:
                other = links[other][0]
                similarity = float(self._similarity(np.array([filing]), np.array([other]))[0])
            if similarity >= self._threshold and self._holds_figures(other, filing):
                links[filing] = other, similarity
        return links

    def _candidates(self, ranked: Positions) -> Iterator[tuple[int, int, float]]:
        """Filings, each with one that comes before it in `ranked` and may stand for it.

        They come in the order of `ranked`, each with its most similar first, and the similarity.
        """
        count = len(ranked)
        pairs = np.empty(0, np.intp)
        for keys in self._band_keys(ranked):
            pairs = distinct(np.concatenate([pairs, *self._pairs_in_buckets(keys, ranked)]))
        later, earlier = np.divmod(pairs, max(count, 1))
        similarity = np.zeros(len(pairs))
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            similarity[some] = self._similarity(ranked[later[some]], ranked[earlier[some]])
        order = np.lexsort((-similarity, later))
        order = order[similarity[order] >= self._threshold]
        columns = (ranked[later[order]], ranked[earlier[order]], similarity[order])
        return zip(*(column.tolist() for column in columns), strict=True)

    def _holds_figures(self, kept: int, other: int) -> bool:
        """Whether `kept` has the figures of `other`: all and in order, unless it has leeway."""
        ours, theirs = self._figures_of(kept), self._figures_of(other)
        if not self._allowed[other]:
            remaining = iter(ours.tolist())
            return all(figure in remaining for figure in theirs.tolist())
        values, counts = np.unique(theirs, return_counts=True)
        ours = np.sort(ours)
        held = np.searchsorted(ours, values, "right") - np.searchsorted(ours, values, "left")
        return bool(np.maximum(counts - held, 0).sum() <= self._allowed[other])

    def _band_keys(self, ranked: Positions) -> Iterator[Hashes]:
        rows = math.log(_BAND_CHANCE) / math.log(min(self._threshold, 0.99))
        width = min(int(rows), BINS // _BANDS)
        for band in range(_BANDS):
            keys = np.zeros(len(ranked), np.uint64)
            for column in self._signatures["minhash"][ranked, band * width : (band + 1) * width].T:
                keys = mix(keys + column)
            yield keys

    def _pairs_in_buckets(self, keys: Hashes, ranked: Positions) -> Iterator[Positions]:
        """Places in `ranked`, as `later * count + earlier`, of those whose figures could agree."""
        # Within a bucket, filings with the same figures stand together and in rank.
        bits = self._bits[ranked]
        order = np.lexsort((mix(bits.sum(axis=1)), keys))
        keys = keys[order]
        places = np.arange(len(order))
        firsts = np.maximum.accumulate(np.where(keys != np.roll(keys, 1), places, 0))
        alike = np.any(bits[order] != np.roll(bits[order], 1, axis=0), axis=1)
        leaders = np.maximum(firsts, np.maximum.accumulate(np.where(alike, places, 0)))
        for others in (leaders, *(places - step for step in range(1, _NEIGHBOURS + 1))):
            met = np.flatnonzero((others >= firsts) & (others != places))
            one, another = order[met], order[others[met]]
            later, earlier = np.maximum(one, another), np.minimum(one, another)
            lacking = np.bitwise_count(bits[later] & ~bits[earlier]).sum(axis=1)
            yield (later * len(order) + earlier)[lacking <= self._allowed[ranked[later]]]

    def _similarity(self, one: Positions, another: Positions) -> NDArray[np.float64]:
        """The estimated Jaccard similarity of their shingles."""
        first, second = self._signatures["minhash"][one], self._signatures["minhash"][another]
        used = (first != EMPTY) | (second != EMPTY)
        agreeing = ((first == second) & used).sum(axis=1)
        return np.asarray(agreeing / np.maximum(used.sum(axis=1), 1))

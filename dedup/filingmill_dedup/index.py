"""A set of n-gram hashes that is quick to ask, and that processes share through mapped files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from filingmill_builder.base.files import replacing
from filingmill_dedup.words import Hashes, Positions, Words, ngrams

GRAM_WORDS = 13
_KEYS_A_SLOT = 4
_KEYS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Index:
    """Sorted, distinct `keys` behind a Bloom filter, which turns most others away in one read."""

    keys: Hashes
    slots: Hashes

    @classmethod
    def of(cls, hashes: Hashes) -> Index:
        keys = distinct(hashes)
        slots = np.zeros(1 << max(12, (len(keys) // _KEYS_A_SLOT).bit_length()), np.uint64)
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            some = keys[start : start + _KEYS_AT_ONCE]
            np.bitwise_or.at(slots, _slot_of(some, len(slots)), _bits_of(some))
        return cls(keys, slots)

    @classmethod
    def load(cls, stem: Path) -> Index:
        keys, slots = (np.asarray(np.load(path, mmap_mode="r")) for path in cls.files(stem))
        return cls(keys, slots)

    @staticmethod
    def files(stem: Path) -> tuple[Path, Path]:
        return stem.with_suffix(".keys.npy"), stem.with_suffix(".slots.npy")

    def save(self, stem: Path) -> None:
        for path, array in zip(self.files(stem), (self.keys, self.slots), strict=True):
            with replacing(path) as file:
                np.save(file, array)

    def find(self, hashes: Hashes) -> tuple[Positions, Positions]:
        """The positions of the hashes that are in the set, and the number of each in `keys`."""
        bits = _bits_of(hashes)
        likely = np.flatnonzero(self.slots.take(_slot_of(hashes, len(self.slots))) & bits == bits)
        # In order, each search finds the path of the one before it in the cache.
        order = np.argsort(hashes[likely])
        numbers = np.empty_like(likely)
        numbers[order] = np.searchsorted(self.keys, hashes[likely[order]])
        found = self.keys.take(numbers, mode="clip") == hashes[likely]
        return likely[found], numbers[found]

    def search(self, words: Words) -> tuple[Positions, Positions]:
        """Where the n-grams of `words` that are in the set start, and their numbers."""
        starts, numbers = self.find(ngrams(words.hashes, GRAM_WORDS))
        whole = words.within_one_text(starts, GRAM_WORDS)
        return starts[whole], numbers[whole]


def distinct[Integer: (np.uint64, np.intp)](values: NDArray[Integer]) -> NDArray[Integer]:
    """Sorted and without repeats: on hashes, `np.unique` takes many times as long."""
    ordered = np.sort(values)
    first = np.ones(len(ordered), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def runs(positions: Positions) -> tuple[Positions, Positions]:
    """The stretches of consecutive values in `positions`: the index of each, and its length."""
    firsts = np.flatnonzero(np.diff(positions, prepend=-2) != 1)
    return firsts, np.diff(firsts, append=len(positions))


def _slot_of(hashes: Hashes, slots: int) -> Positions:
    return (hashes >> np.uint64(65 - slots.bit_length())).view(np.intp)


def _bits_of(hashes: Hashes) -> Hashes:
    one, place = np.uint64(1), np.uint64(63)
    bits: Hashes = one << (hashes & place)
    bits |= one << ((hashes >> np.uint64(6)) & place)
    return bits

"""Texts as arrays of hashed, normalised words, the hashes of their n-grams, and sets of those.

Filings and reference pages go through the same steps, so that Markdown matches plain text.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from filingmill_builder.base.files import replacing

type Hashes = NDArray[np.uint64]
type Positions = NDArray[np.intp]
type Flags = NDArray[np.bool_]

GRAM_WORDS = 13
_KEYS_A_SLOT = 4
_KEYS_AT_ONCE = 1 << 20

# Enough to hide the cost of a call into numpy, and few enough to stay in the processor's cache.
_BATCH_CHARACTERS = 500_000
_HASHED_BYTES = 64
_ODD = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)

_TAG = re.compile(r"</?(?:[biusa]|br|em|strong|su[bp])(?: href=[^<>]*| ?/)?>")
_ENTITY = re.compile(r"&#?\w{2,8};")
_LINK_TARGET = re.compile(r"\]\([^()\s]{0,2000}\)")
# Written with "*" and not "+", it is searched for twice as fast.
_TO_FOLD = re.compile(r"[^\x00-\x7f가-힣][^\x00-\x7f가-힣]*")

# In folded text a word is a run of bytes from "0" up. The marks below it say what stood there.
_MINUS, _POINT, _COMMA = 1, 2, 3
_MARKS = {b"(": _MINUS, b"-": _MINUS, b".": _POINT, b",": _COMMA}
_DELETED = b"*^~\\'`$"


def _fold_byte(byte: int) -> int:
    character = bytes([byte])
    if byte > 127 or character.isalnum():
        return character.lower()[0]
    return _MARKS.get(character, 0)


_FOLDED_BYTES = bytes(map(_fold_byte, range(256)))


@dataclass(frozen=True)
class Words:
    """The words of several texts, end to end. Text `i` is `hashes[bounds[i] : bounds[i + 1]]`."""

    hashes: Hashes
    bounds: Positions

    def __getitem__(self, text: int) -> Hashes:
        return self.hashes[self.bounds[text] : self.bounds[text + 1]]

    def owners(self, positions: Positions) -> Positions:
        """The text that holds each of these words."""
        return np.searchsorted(self.bounds, positions, side="right") - 1

    def within_one_text(self, starts: Positions, n: int) -> Flags:
        """Which of the n-grams at `starts` end in the text where they begin."""
        return starts + n <= self.bounds[self.owners(starts) + 1]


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


def words_of(texts: Iterable[str]) -> Words:
    return _read(texts)[0]


def words_and_figures(texts: Iterable[str]) -> tuple[Words, Words]:
    """The words, and those that begin with a digit, hashed so that `(5)` and `-5` are not `5`."""
    words, folded, starts = _read(texts)
    positions = np.flatnonzero(folded[starts] <= ord("9"))
    figures = words.hashes[positions]
    figures[folded[starts[positions] - 1] == _MINUS] ^= _ODD
    return words, Words(figures, np.searchsorted(positions, words.bounds))


def ngrams(hashes: Hashes, n: int) -> Hashes:
    """The hash of the `n` words from each position on, in about 2 log n passes."""
    if n == 1 or len(hashes) < n:
        return hashes[: len(hashes) if n == 1 else 0]
    half = n // 2
    halves = ngrams(hashes, half)
    joined = _join(halves[:-half], halves[half:])
    return _join(joined[:-1], hashes[n - 1 :]) if n % 2 else joined


def mix(values: Hashes) -> Hashes:
    """Spread each value's bits over all 64, one to one."""
    mixed: Hashes = values * _ODD
    mixed ^= mixed >> np.uint64(32)
    mixed *= _ODD
    mixed ^= mixed >> np.uint64(29)
    return mixed


def batches[T](items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """`items` in groups whose text is worth one call of `words_of`."""
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item) + 1
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def excerpt(text: str, start: int, count: int) -> str:
    """`count` words of `text` from its word `start`, as they were written."""
    pieces = text.split()
    words = words_of(pieces)
    ends = np.minimum([start, start + count - 1], len(words.hashes) - 1)
    first, last = words.owners(ends)
    return " ".join(pieces[first : last + 1])


def _read(texts: Iterable[str]) -> tuple[Words, NDArray[np.uint8], Positions]:
    """The words, the folded text, and where each word starts in it."""
    pieces = [_fold(text) for text in texts]
    # The padding lets eight bytes be read from the start of any word.
    folded = np.frombuffer(b"\0".join([b"", *pieces, bytes(8)]), np.uint8)
    starts, lengths = _find_words(folded)
    bounds = np.searchsorted(starts, np.cumsum([0, *(len(piece) + 1 for piece in pieces)]))
    return Words(_hash_words(folded, starts, lengths), bounds), folded, starts


def _fold(text: str) -> bytes:
    if "<" in text:
        text = _TAG.sub(lambda tag: " " if tag[0].startswith("<br") else "", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text.replace("&emsp;", " "))
    if "]" in text:
        text = _LINK_TARGET.sub("", text)
    if not text.isascii():
        text = _TO_FOLD.sub(lambda run: _fold_unicode(run[0]), text)
    return text.encode("utf-8").translate(_FOLDED_BYTES, _DELETED)


@lru_cache(maxsize=1 << 14)
def _fold_unicode(run: str) -> str:
    """Without case, accents, ligatures, invisible characters or curly apostrophes."""
    decomposed = unicodedata.normalize("NFKD", run.replace("™", " ").replace("´", "")).casefold()
    return unicodedata.normalize("NFC", "".join(map(_fold_character, decomposed)))


def _fold_character(character: str) -> str:
    if character in "‘’ʼ" or unicodedata.category(character) in ("Mn", "Cf"):
        return ""
    if character in "−△":  # Korean statements mark a negative with a triangle
        return "-"
    return character if character.isalnum() or character.isascii() else " "


def _find_words(folded: NDArray[np.uint8]) -> tuple[Positions, Positions]:
    """Where each word starts, and its length. `1,204.50` is one word."""
    in_word = folded >= ord("0")
    points = np.flatnonzero((folded == _POINT) | (folded == _COMMA))
    before, after = folded[points - 1] - ord("0"), folded[points + 1] - ord("0")
    in_word[points[(before < 10) & (after < 10)]] = True
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    return edges[::2] + 1, edges[1::2] - edges[::2]


def _hash_words(folded: NDArray[np.uint8], starts: Positions, lengths: Positions) -> Hashes:
    eight_at = np.ndarray(len(folded) - 7, "<u8", folded, strides=(1,))
    hashes: Hashes = eight_at[starts] & _LOW_BYTES.take(lengths, mode="clip")
    longer = np.flatnonzero(lengths > 8)
    for done in range(8, _HASHED_BYTES, 8):
        left = lengths[longer] - done
        more = eight_at[starts[longer] + done] & _LOW_BYTES.take(left, mode="clip")
        hashes[longer] = mix(hashes[longer] + left.astype(np.uint64)) ^ more
        longer = longer[left > 8]
    return mix(hashes)


def _join(first: Hashes, second: Hashes) -> Hashes:
    # Not linear: in a polynomial, words that trade places between two halves would collide.
    joined: Hashes = first * _ODD
    joined ^= joined >> np.uint64(29)
    joined += second
    return joined

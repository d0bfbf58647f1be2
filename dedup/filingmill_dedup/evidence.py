"""The longest passages that one filing and one reference page both have, word for word."""

from dataclasses import dataclass

import numpy as np

from filingmill_dedup.index import GRAM_WORDS, Index, runs
from filingmill_dedup.reports import Record
from filingmill_dedup.sample import Passages
from filingmill_dedup.words import Hashes, Positions, excerpt, ngrams, words_of

_SHOWN = 10
_WORDS_QUOTED = 120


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
    """A run in a page may be pieced together from several filings, so each is sought in ours."""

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

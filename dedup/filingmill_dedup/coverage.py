"""From matched n-grams to the share of tokens that they cover, with its interval."""

import math
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from filingmill_dedup.index import GRAM_WORDS
from filingmill_dedup.reports import Record
from filingmill_dedup.sample import Passages
from filingmill_dedup.words import Positions

Tokens = NDArray[np.float64]

_Z = 1.96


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

"""What a whole archive would hold, judged from a dataset that is a random sample of it."""

import math
import re
from dataclasses import dataclass

from filingmill_builder.base.errors import SetupError
from filingmill_cards.draft import Record

_SIZE = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?(?:([kmgtp])(b)?)?")
# Student's t for a 95% interval, by the least degrees of freedom that each value serves.
_T = {1: 12.71, 2: 4.31, 3: 3.19, 4: 2.78, 5: 2.58, 7: 2.37, 10: 2.23, 20: 2.09, 60: 2.0}


@dataclass(frozen=True)
class Archive:
    size: int
    in_bytes: bool

    @classmethod
    def parse(cls, stated: str) -> Archive:
        match = _SIZE.fullmatch(stated.strip().lower())
        if not match or ("." in match[1] and not match[2]):
            raise SetupError(
                f"the archive's size is a number of filings, such as 18.5M, or of raw bytes,"
                f" such as 20TB, and not {stated!r}"
            )
        scale = 1000 ** ("kmgtp".index(match[2]) + 1) if match[2] else 1
        return cls(round(float(match[1].replace(",", "")) * scale), bool(match[3]))

    def sampled(self, stats: Record) -> int:
        """How much of the archive the dataset is, in the archive's unit."""
        return int(stats["source_bytes" if self.in_bytes else "filings"])


def extrapolate(group: Record, stats: Record, archive: Archive) -> tuple[float, float, float]:
    """The archive's tokens in filings like those of `group`, and their 95% interval.

    This is the ratio estimator. Its interval is taken on a log scale, as lengths have a long tail.
    """
    filings, tokens, sampled = stats["filings"], group["tokens"], archive.sampled(stats)
    if not tokens:
        return 0, 0, 0
    rate = tokens / sampled
    squares = stats["source_bytes_squared"] if archive.in_bytes else filings
    products = group["tokens_times_source_bytes"] if archive.in_bytes else tokens
    residuals = max(group["tokens_squared"] - 2 * rate * products + rate**2 * squares, 0)
    variance = residuals * filings / (filings - 1) * (1 - sampled / archive.size)
    t = next(_T[least] for least in reversed(_T) if least < filings)
    factor = math.exp(t * math.sqrt(variance) / tokens)
    estimate = rate * archive.size
    return estimate, max(estimate / factor, tokens), estimate * factor

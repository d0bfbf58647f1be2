"""The name of the statistics' file, for the cards."""

from filingmill_builder.dataset.manifest import STATS

__all__ = ["STATS"]

"""Worker processes in which a task that hangs, crashes or exhausts memory fails alone."""

from filingmill_builder.workers.pool import Limits, Pool, core_count, spread
from filingmill_builder.workers.serving import Failure

__all__ = ["Failure", "Limits", "Pool", "core_count", "spread"]

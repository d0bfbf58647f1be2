"""Worker processes in which a task that hangs, crashes or exhausts memory fails alone."""

from builder.workers.pool import Pool, core_count
from builder.workers.process import Limits
from builder.workers.serving import Failure

__all__ = ["Failure", "Limits", "Pool", "core_count"]

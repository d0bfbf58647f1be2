"""Lots of files that another process converts and stores on its own, with workers under it."""

import threading
from collections.abc import Iterable, Iterator

from filingmill_builder.dataset.build.converting import Job, Saved, Work, convert_files
from filingmill_builder.workers import Limits, Pool

TASKS_AHEAD = 4
"""For each runner of tasks, so that they end at about the same time."""

_TASK_BYTES = 64_000_000
_TASK_FILES = 2_000

_thread = threading.local()

Task = list[Work]


def tasks_of(works: Iterable[Work], size: int, runners: int, workers: int = 1) -> Iterator[Task]:
    """Share out files of `size` bytes in all among `runners` that have `workers` each."""
    most_bytes = min(_TASK_BYTES * workers, size // (TASKS_AHEAD * runners))
    task: Task = []
    size = 0
    for work in works:
        task.append(work)
        size += work.file.size
        if size >= most_bytes or len(task) >= _TASK_FILES * workers:
            yield task
            task, size = [], 0
    if task:
        yield task


def size_of(task: Task) -> int:
    return sum(work.file.size for work in task)


def run_task(job: Job, workers: int, task: Task) -> list[Saved]:
    """Child processes convert, so that no filing can bring down the one that runs the task."""
    try:
        events = convert_files(job, task, _pool(workers, job.limits))
        return [event for event in events if isinstance(event, Saved)]
    except BaseException:
        vars(_thread).pop("pool")[1].close()  # It may still be busy with the rest of the task.
        raise


def _pool(workers: int, limits: Limits) -> Pool:
    """The calling thread's workers, kept from task to task."""
    held: tuple[tuple[int, Limits], Pool] | None = getattr(_thread, "pool", None)
    if held is None or held[0] != (workers, limits):
        if held:
            held[1].close()
        held = _thread.pool = (workers, limits), Pool(workers, limits)
    return held[1]

"""Where a build's tasks run: on this machine's cores, or on a Dask cluster.

A task is a lot of files that one process converts and stores on its own, with workers under it.
"""

import math
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

lazy import distributed

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.build.converting import Advance, Job, Saved, Work, convert_files
from filingmill_builder.dataset.build.ledger import Entry, Place, Verdict, write_entries
from filingmill_builder.dataset.build.packing import Packing, Sources, pack
from filingmill_builder.dataset.build.rows import shown_name
from filingmill_builder.dataset.store import Claim
from filingmill_builder.workers import Failure, Limits, Pool
from filingmill_builder.workers.cluster import Parcel, cluster_errors, connect

_CREW = 4
"""About as many workers as one process keeps busy, when it must unpack archives for them."""
_CREW_BYTES = 64_000_000
_WORKERS_FOR_A_PACKER = 8
_TASKS_AHEAD = 4
"""For each runner of tasks, so that they end at about the same time."""
_TASK_BYTES = 64_000_000
_TASK_FILES = 2_000

_thread = threading.local()

type Task = list[Work]
type Runner = LocalRunner | ClusterRunner


class Backlog(NamedTuple):
    """The files that are left to convert, their number, and their size in all."""

    works: Iterable[Work]
    files: int
    size: int


class LocalRunner:
    """`packers` is the number of shards that may be packed at once."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        # Arrow works without the GIL, and one thread keeps up with several workers.
        self.packers = math.ceil(pool.workers / _WORKERS_FOR_A_PACKER)
        self._threads = ThreadPoolExecutor(self.packers)

    def convert(self, job: Job, backlog: Backlog) -> Generator[Saved | Advance]:
        workers = self._pool.workers
        crews = min(workers // _CREW, backlog.files, backlog.size // _CREW_BYTES)
        try:
            if crews < 2:
                yield from convert_files(job, backlog.works, self._pool)
                return
        finally:
            self._pool.close()  # Packing needs the memory.
            self._pool = Pool(workers, job.limits)
        yield from _in_crews(job, backlog, crews, workers // crews)

    def pack(self, claim: Claim, sources: Sources) -> Packing:
        return self._threads.submit(pack, claim, sources)

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)


class ClusterRunner:
    """Dask's workers read the inputs and write the shards themselves."""

    def __init__(self, address: str) -> None:
        self._client = connect(address)
        self.packers = self._threads()

    def convert(self, job: Job, backlog: Backlog) -> Generator[Saved | Advance]:
        tasks = _tasks_of(backlog.works, backlog.size, self._threads())
        running: dict[Any, Task] = {}
        dask: Any = distributed  # Its calls have no types.
        finished = dask.as_completed(loop=self._client.loop)
        while True:
            room = _TASKS_AHEAD * self._threads()  # Workers may join at any time.
            while len(running) < room and (task := next(tasks, None)):
                future = self._client.submit(_convert, VERSION, Parcel(job, task), pure=False)
                running[future] = task
                finished.add(future)
            if not running:
                return
            future = next(finished)
            task = running.pop(future)
            yield from self._result(future, job, task)
            yield Advance(_size_of(task))

    def pack(self, claim: Claim, sources: Sources) -> Packing:
        return _Packing(self._client.submit(_pack, Parcel(claim, sources), pure=False))

    def close(self) -> None:
        self._client.close()

    def _threads(self) -> int:
        with cluster_errors():
            return max(1, sum(self._client.nthreads().values()))

    def _result(self, future: Any, job: Job, task: Task) -> list[Saved]:
        with cluster_errors():
            try:
                saved: list[Saved] = future.result()
            except distributed.KilledWorker:
                lost = Verdict(
                    "failed", "its task lost one Dask worker after another", passing=True
                )
                entries = [Entry(_first_place(work), lost) for work in task]
                return [Saved(write_entries(job.claim.store, job.round, entries), entries)]
            return saved


class _Packing:
    def __init__(self, future: Any) -> None:
        self._future = future

    def done(self) -> bool:
        return bool(self._future.done())

    def result(self) -> str | None:
        with cluster_errors():
            path: str | None = self._future.result()
            return path


def _first_place(work: Work) -> Place:
    member = next(number for number in range(len(work.done) + 1) if number not in work.done)
    return Place(work.key, work.file.stamp, member, False, shown_name(work.file))


def _convert(version: str, parcel: Parcel) -> list[Saved]:
    job, task = parcel.values
    if version != VERSION:
        raise SetupError(f"a Dask worker has filingmill {VERSION}, and this is {version}")
    try:
        job.claim.check()
    except ServiceError:
        raise SetupError(f"{job.claim.store.name} is not shared with every Dask worker") from None
    return _run_task(job, 1, task)


def _pack(parcel: Parcel) -> str | None:
    return pack(*parcel.values)


def _in_crews(job: Job, backlog: Backlog, crews: int, workers: int) -> Iterator[Saved | Advance]:
    """On many cores, each few workers have a process of their own to read and store for them."""
    tasks = _tasks_of(backlog.works, backlog.size, crews, workers)
    with Pool(crews, Limits(seconds=math.inf)) as leaders:
        for task, saved in leaders.map(partial(_run_task, job, workers), tasks):
            if isinstance(saved, Failure):
                raise ServiceError(
                    f"{job.claim.store.name}: {saved.cause}. What was stored is kept:"
                    " mend that, and run the same command again"
                )
            yield from saved
            yield Advance(_size_of(task))


def _tasks_of(works: Iterable[Work], size: int, runners: int, workers: int = 1) -> Iterator[Task]:
    """Share out files of `size` bytes in all among `runners` that have `workers` each."""
    most_bytes = min(_TASK_BYTES * workers, size // (_TASKS_AHEAD * runners))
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


def _size_of(task: Task) -> int:
    return sum(work.file.size for work in task)


def _run_task(job: Job, workers: int, task: Task) -> list[Saved]:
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

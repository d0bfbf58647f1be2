"""Where a build's tasks run. This module has the local cores, and `cluster` has Dask."""

import math
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, Protocol

from filingmill_builder.base.errors import ServiceError
from filingmill_builder.dataset.build.converting import Advance, Job, Saved, Work, convert_files
from filingmill_builder.dataset.build.packing import Packing, Sources, pack
from filingmill_builder.dataset.build.tasks import run_task, size_of, tasks_of
from filingmill_builder.dataset.lock import Claim
from filingmill_builder.workers import Failure, Limits, Pool

_CREW = 4
"""About as many workers as one process keeps busy, when it must unpack archives for them."""
_CREW_BYTES = 64_000_000
_WORKERS_FOR_A_PACKER = 8


class Backlog(NamedTuple):
    """The files that are left to convert, their number, and their size in all."""

    works: Iterable[Work]
    files: int
    size: int


class Runner(Protocol):
    packers: int
    """How many shards may be packed at once."""

    def convert(self, job: Job, backlog: Backlog) -> Generator[Saved | Advance]: ...

    def pack(self, claim: Claim, sources: Sources) -> Packing: ...

    def close(self) -> None: ...


class LocalRunner:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        # Arrow works without the GIL, and one thread keeps up with several workers.
        self.packers = math.ceil(pool.workers / _WORKERS_FOR_A_PACKER)
        self._threads = ThreadPoolExecutor(self.packers)

    def convert(self, job: Job, backlog: Backlog) -> Generator[Saved | Advance]:
        workers = self._pool.workers
        crews = min(workers // _CREW, backlog.files, backlog.size // _CREW_BYTES)
        with self._pool:
            if crews < 2:
                yield from convert_files(job, backlog.works, self._pool)
                return
        yield from _in_crews(job, backlog, crews, workers // crews)

    def pack(self, claim: Claim, sources: Sources) -> Packing:
        return self._threads.submit(pack, claim, sources)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


def _in_crews(job: Job, backlog: Backlog, crews: int, workers: int) -> Iterator[Saved | Advance]:
    """On many cores, each few workers have a process of their own to read and store for them."""
    tasks = tasks_of(backlog.works, backlog.size, crews, workers)
    with Pool(crews, Limits(seconds=math.inf)) as leaders:
        for task, saved in leaders.map(partial(run_task, job, workers), tasks):
            if isinstance(saved, Failure):
                raise ServiceError(
                    f"{job.claim.store.name}: {saved.cause}. What was stored is kept:"
                    " mend that, and run the same command again"
                )
            yield from saved
            yield Advance(size_of(task))

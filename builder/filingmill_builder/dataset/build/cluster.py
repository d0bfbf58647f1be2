"""A build's tasks on a Dask cluster. Its workers read inputs and write shards themselves."""

import sys
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import distributed

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.build.converting import Advance, Job, Saved, Work
from filingmill_builder.dataset.build.entries import Entry, Place, Verdict
from filingmill_builder.dataset.build.ledger import write_entries
from filingmill_builder.dataset.build.packing import Packing, Sources, pack
from filingmill_builder.dataset.build.rows import shown_name
from filingmill_builder.dataset.build.runners import Backlog
from filingmill_builder.dataset.build.tasks import TASKS_AHEAD, Task, run_task, size_of, tasks_of
from filingmill_builder.dataset.lock import Claim

_CONNECT_SECONDS = 10

_dask: Any = distributed  # Its calls have no types.


class ClusterRunner:
    def __init__(self, address: str) -> None:
        self._address = address
        try:
            self._client = _dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SetupError(f"no Dask scheduler answers at {address}: {error}") from None
        self.packers = self._threads()
        if not self._client.nthreads():
            print(f"filingmill: waiting for a worker to join {address}", file=sys.stderr)

    def convert(self, job: Job, backlog: Backlog) -> Generator[Saved | Advance]:
        tasks = tasks_of(backlog.works, backlog.size, self._threads())
        running: dict[Any, Task] = {}
        finished = _dask.as_completed(loop=self._client.loop)
        while True:
            room = TASKS_AHEAD * self._threads()  # Workers may join at any time.
            while len(running) < room and (task := next(tasks, None)):
                future = self._client.submit(_convert, VERSION, _Parcel(job, task), pure=False)
                running[future] = task
                finished.add(future)
            if not running:
                return
            future = next(finished)
            task = running.pop(future)
            yield from self._result(future, job, task)
            yield Advance(size_of(task))

    def pack(self, claim: Claim, sources: Sources) -> Packing:
        return _Packing(self._client.submit(_pack, _Parcel(claim, sources), pure=False))

    def close(self) -> None:
        self._client.close()

    def _threads(self) -> int:
        with _on_cluster():
            return max(1, sum(self._client.nthreads().values()))

    def _result(self, future: Any, job: Job, task: Task) -> list[Saved]:
        with _on_cluster():
            try:
                saved: list[Saved] = future.result()
            except distributed.KilledWorker:
                lost = Verdict(
                    "failed", "its task lost one Dask worker after another", passing=True
                )
                entries = [Entry(_first_place(work), lost) for work in task]
                return [Saved(write_entries(job.claim.store, job.round, entries), entries)]
            return saved


class _Parcel:
    """Arguments that Dask passes on whole. It would search lists and tuples for tasks."""

    def __init__(self, *values: Any) -> None:
        self.values = values


class _Packing:
    def __init__(self, future: Any) -> None:
        self._future = future

    def done(self) -> bool:
        return bool(self._future.done())

    def result(self) -> str | None:
        with _on_cluster():
            path: str | None = self._future.result()
            return path


@contextmanager
def _on_cluster() -> Iterator[None]:
    try:
        yield
    except (CancelledError, distributed.KilledWorker, OSError) as error:
        raise ServiceError(f"the cluster failed: {error}. Run the same command again") from error


def _first_place(work: Work) -> Place:
    member = next(number for number in range(len(work.done) + 1) if number not in work.done)
    return Place(work.key, work.file.stamp, member, False, shown_name(work.file))


def _convert(version: str, parcel: _Parcel) -> list[Saved]:
    job, task = parcel.values
    if version != VERSION:
        raise SetupError(f"a Dask worker has filingmill {VERSION}, and this is {version}")
    try:
        job.claim.check()
    except ServiceError:
        raise SetupError(f"{job.claim.store.name} is not shared with every Dask worker") from None
    return run_task(job, 1, task)


def _pack(parcel: _Parcel) -> str | None:
    return pack(*parcel.values)

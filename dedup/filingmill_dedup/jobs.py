"""Where a job's tasks run (here, in worker processes or on Dask), and its working folder."""

import hashlib
import math
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

lazy import distributed
lazy from filelock import FileLock, Timeout

from filingmill_builder.base.errors import InputError, ServiceError, SetupError
from filingmill_builder.base.files import StrPath
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.folder import Dataset
from filingmill_builder.dataset.store import STATE, Store
from filingmill_builder.workers import Failure, Limits, Pool
lazy from filingmill_builder.workers.cluster import Parcel, cluster_errors, connect

_BYTES_WORTH_WORKERS = 40_000_000
_BYTES_A_TOKEN = 4
_METHOD = 1
"""Raised whenever words or their hashes change, which makes older checkpoints useless."""


class Crew:
    """Runs tasks, with no time limit: each takes as long as its file does. Use it in `with`."""

    def __init__(self, workers: int | None, progress: bool, scheduler: str | None = None) -> None:
        self._client = connect(scheduler) if scheduler else None
        self._pool = Pool(workers, Limits(seconds=math.inf))
        self._progress = progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()
        if self._client:
            self._client.close()

    def attempt[Item, Result](
        self, task: Callable[[Item], Result], items: Sequence[Item], unit: str, size: float
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Yield each item with its result as it finishes. `size` is roughly their bytes in all."""
        outcomes: Iterator[tuple[Item, Result | Failure]]
        if self._client:
            outcomes = self._on_cluster(task, items)
        elif min(len(items), self._pool.workers) == 1 or size < _BYTES_WORTH_WORKERS:
            outcomes = ((item, _attempt(task, item)) for item in items)
        else:
            outcomes = self._pool.map(task, items)
        with progress_bar(len(items), unit, self._progress) as bar:
            for outcome in outcomes:
                bar.update()
                yield outcome

    def run[Item, Result](
        self, task: Callable[[Item], Result], items: Sequence[Item], unit: str, size: float
    ) -> Iterator[tuple[Item, Result]]:
        """As `attempt`, but every task must succeed."""
        for item, outcome in self.attempt(task, items, unit, size):
            if isinstance(outcome, Failure):
                raise InputError(f"one of the {unit} failed: {outcome.cause}")
            yield item, outcome

    def over_shards[Result](self, task: Callable[[int], Result], dataset: Dataset) -> list[Result]:
        """Return the result of `task` for the number of each shard, in order."""
        numbers = range(len(dataset.manifest.shards))
        results = dict(self.run(task, numbers, "shards", text_size(dataset)))
        return [results[number] for number in numbers]

    def check_shared(self, store: Store, path: str, advice: str) -> None:
        """Refuse a cluster whose workers do not see this file."""
        if self._client:
            with cluster_errors():
                seen = self._client.run(_is_there, Parcel(store, path))
            if not all(seen.values()):
                raise SetupError(f"{store.name} is not shared with every Dask worker: {advice}")

    def _on_cluster[Item](
        self, task: Callable[[Item], Any], items: Sequence[Item]
    ) -> Iterator[tuple[Item, Any]]:
        dask: Any = distributed  # Its calls have no types.
        client: Any = self._client
        with cluster_errors():
            # The task holds the whole manifest, so it is sent once.
            shared = client.submit(_same, Parcel(task), pure=False)
            running = {
                client.submit(_on_worker, VERSION, shared, Parcel(item), pure=False): item
                for item in items
            }
            for future in dask.as_completed(list(running), loop=client.loop):
                yield running.pop(future), future.result()


def text_size(dataset: Dataset) -> int:
    """Return roughly how many bytes of text a dataset has."""
    return _BYTES_A_TOKEN * sum(shard.tokens for shard in dataset.manifest.shards)


def _attempt[Item, Result](task: Callable[[Item], Result], item: Item) -> Result | Failure:
    try:
        return task(item)
    except (InputError, ServiceError) as error:
        return Failure(str(error))


def _same(task: Parcel) -> Parcel:
    return task


def _on_worker(version: str, task: Parcel, item: Parcel) -> Any:
    if version != VERSION:
        raise SetupError(f"a Dask worker has filingmill {VERSION}, and this is {version}")
    return _attempt(*task.values, *item.values)


def _is_there(file: Parcel) -> bool:
    store, path = file.values
    return store.read(path) is not None


@contextmanager
def resumable(dataset: Dataset, parent: StrPath | None, *settings: object) -> Iterator[Path]:
    """A folder for an overlap with these settings. Those for an older snapshot are removed."""
    with _claimed(dataset, parent, "overlap") as home:
        snapshot = _name(_METHOD, dataset.manifest_sha256)
        for old in home.glob("run-*"):
            if not old.name.startswith(f"run-{snapshot}-"):
                shutil.rmtree(old)
        yield home / f"run-{snapshot}-{_name(*settings)}"


@contextmanager
def scratch(dataset: Dataset, parent: StrPath | None) -> Iterator[Path]:
    """A folder for a search for duplicates, which takes the place of any that a kill has left."""
    with _claimed(dataset, parent, "dedup") as home:
        shutil.rmtree(home / "run", ignore_errors=True)
        (home / "run").mkdir()
        try:
            yield home / "run"
        finally:
            shutil.rmtree(home / "run", ignore_errors=True)


@contextmanager
def _claimed(dataset: Dataset, parent: StrPath | None, job: str) -> Iterator[Path]:
    """By default on the dataset's own disk, as the system's temporary folder may be memory."""
    if parent is None and dataset.store.local:
        home = Path(dataset.store.path(STATE), job)
    else:
        parent = parent or Path.home() / ".cache" / "filingmill"
        home = Path(parent, f"dataset-{_name(dataset.store.path())}", job).absolute()
    home.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(home / "lock").acquire(blocking=False)
    except Timeout:
        raise SetupError(f"{dataset.store.name}: another {job} is in progress there") from None
    with held:
        yield home


def _name(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]

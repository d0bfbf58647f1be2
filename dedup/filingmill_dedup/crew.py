"""Running a job's long tasks in worker processes, or here if it is too small to pay for them."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from filingmill_builder.base.errors import InputError, ServiceError
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.dataset.folder import Dataset
from filingmill_builder.workers import Failure, Limits, Pool

Item = TypeVar("Item")
Result = TypeVar("Result")

_BYTES_WORTH_WORKERS = 40_000_000
_BYTES_A_TOKEN = 4


class Crew:
    """Use it in `with`. A task takes as long as its file does, so there is no limit on time."""

    def __init__(self, workers: int | None, progress: bool) -> None:
        self._pool = Pool(workers, Limits(seconds=math.inf))
        self._progress = progress

    def __enter__(self) -> Crew:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def attempt(
        self, task: Callable[[Item], Result], items: Sequence[Item], unit: str, size: float
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Each item with its result, as they finish. `size` is roughly the bytes of them all."""
        alone = min(len(items), self._pool.workers) == 1 or size < _BYTES_WORTH_WORKERS
        with progress_bar(len(items), unit, self._progress) as bar:
            for outcome in _in_turn(task, items) if alone else self._pool.map(task, items):
                bar.update()
                yield outcome

    def over_shards(self, task: Callable[[int], object], dataset: Dataset) -> None:
        """Run `task` on the number of each shard. All must succeed."""
        shards = dataset.manifest.shards
        size = _BYTES_A_TOKEN * sum(shard.tokens for shard in shards)
        for number, outcome in self.attempt(task, range(len(shards)), "shards", size):
            if isinstance(outcome, Failure):
                raise InputError(f"{dataset.store.name}: {shards[number].path}: {outcome.cause}")


def _in_turn[Item, Result](
    task: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[tuple[Item, Result | Failure]]:
    for item in items:
        try:
            yield item, task(item)
        except (InputError, ServiceError) as error:
            yield item, Failure(str(error))

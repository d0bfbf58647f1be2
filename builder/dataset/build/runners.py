"""Where a build's tasks run. This module has the local cores, and `cluster` has Dask."""

from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from builder.dataset.build.converting import Advance, Job, Saved, Work, convert_files
from builder.dataset.build.packing import Packing, Sources, pack
from builder.dataset.lock import Claim
from builder.workers import Pool

_MOST_PACKERS = 4


class Runner(Protocol):
    packers: int
    """How many shards may be packed at once."""

    def convert(
        self, job: Job, works: Iterable[Work], size: int
    ) -> Generator[Saved | Advance, None, None]:
        """Convert files that are `size` bytes in all."""

    def pack(self, claim: Claim, sources: Sources) -> Packing: ...

    def close(self) -> None: ...


class LocalRunner:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        # Arrow works without the GIL, and one thread keeps up with several workers.
        self.packers = min(_MOST_PACKERS, 1 + pool.workers // 4)
        self._threads = ThreadPoolExecutor(self.packers)

    def convert(
        self, job: Job, works: Iterable[Work], size: int
    ) -> Generator[Saved | Advance, None, None]:
        with self._pool:
            yield from convert_files(job, works, self._pool)

    def pack(self, claim: Claim, sources: Sources) -> Packing:
        return self._threads.submit(pack, claim, sources)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

"""Spreading tasks over worker processes, in batches, each held to limits of time and memory."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Self
lazy import pickle
lazy import subprocess
lazy import threading
lazy from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

lazy import psutil

from filingmill_builder.base.errors import SetupError
from filingmill_builder.workers.serving import Failure, attempt

_TICK = 0.1
_BATCH_BYTES = 1 << 20
_BATCH_ITEMS = 256
_BATCHES_AHEAD = 4
_ORDERED_SLACK = 4
_WARMED = 4
# A fresh interpreter that never imports the caller's script, which so needs no `__main__` guard.
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {Failure.__module__} as s; s.serve()"
_BYTES_PER_PERIOD = 100_000_000
_KILLED = -9
_ENDING_SECONDS = 5


def core_count() -> int:
    """The cores that this process may use."""
    return os.process_cpu_count() or 1


def spread[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None = None,
    size: Callable[[Item], int] | None = None,
    fewest: int = 2,
) -> Iterator[tuple[Item, Result | Failure]]:
    """Each item with its result or Failure, in order, as `Pool.map` gives them.

    Fewer than `fewest` items are done in this process, because a worker takes longer to start.
    """
    _checked(workers)
    rest = iter(items)
    first = list(islice(rest, fewest))
    if len(first) < fewest:
        yield from ((item, attempt(function, item)) for item in first)
        return
    with Pool(workers) as pool:
        yield from pool.map(function, chain(first, rest), size, ordered=True)


def _checked(workers: int | None) -> int | None:
    if workers is not None and workers < 1:
        raise SetupError(f"the number of workers must be 1 or more, not {workers}")
    return workers


class Pool:
    """Up to `workers` processes, started as they are needed and ended when `with` ends.

    >>> with Pool(2) as pool:
    ...     list(pool.map(int, ["1"]))
    [('1', 1)]
    """

    def __init__(self, workers: int | None = None, limits: Limits | None = None) -> None:
        self.workers = _checked(workers) or core_count()
        self._limits = limits or Limits()
        self._threads = ThreadPoolExecutor(self.workers)
        self._processes: dict[int, Process] = {}
        self._starting = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._starting:
            self._closed.set()
        for process in self._processes.values():
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            process.close()

    def warm_up[Item](self, function: Callable[[Item], object], item: Item) -> None:
        """Start the first workers now, each with a call that loads what its tasks will need."""
        for _ in range(min(self.workers, _WARMED)):
            self._threads.submit(self._run, function, [item], 0)

    def map[Item, Result](
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        size: Callable[[Item], int] | None = None,
        ordered: bool = False,
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Each item with `function(item)`, or with the Failure that says why there is none.

        `function` is a module's function or a `partial` of one. Items are drawn only a little ahead
        of the results. Given each item's `size` in bytes, small ones travel in batches, and one may
        run twice if its batch is lost. A SetupError in a worker is raised here.
        """
        running: dict[Future[list[Any]], list[Item]] = {}
        batches = _batches(items, size, self.workers)
        # In order, one long task holds back the results, and the other workers need more to do.
        ahead = _BATCHES_AHEAD * self.workers * (_ORDERED_SLACK if ordered and size else 1)
        while True:
            for batch, batch_size in islice(batches, ahead - len(running)):
                running[self._threads.submit(self._run, function, batch, batch_size)] = batch
            if not running:
                return
            awaited = [next(iter(running))] if ordered else list(running)
            for future in _first_done(awaited):
                yield from zip(running.pop(future), future.result(), strict=True)

    def _run(self, work: object, batch: list[Any], size: int, again: bool = False) -> list[Any]:
        request = pickle.dumps((work, batch), pickle.HIGHEST_PROTOCOL)
        try:
            answer: list[Any] | SetupError = self._process().ask(request, size)
        except WorkerLostError as lost:
            if len(batch) > 1:
                return [self._run(work, [item], size)[0] for item in batch]
            # A worker may be killed through no fault of its task, so a crash is tried twice.
            return [lost.failure] if lost.stopped or again else self._run(work, batch, size, True)
        if isinstance(answer, SetupError):
            raise answer
        return answer

    def _process(self) -> Process:
        """The calling thread's worker."""
        thread = threading.get_ident()
        with self._starting:
            if self._closed.is_set():
                raise RuntimeError("the pool is closed")
            process = self._processes.get(thread)
            if process is None or not process.alive:
                if process:
                    process.close()
                process = self._processes[thread] = Process(self._limits)
            return process

    def _watch(self) -> None:
        while not self._closed.wait(_TICK):
            for process in list(self._processes.values()):
                process.watch(_TICK)


def _first_done[Result](futures: list[Future[Result]]) -> set[Future[Result]]:
    # Without a timeout, Windows would hold Ctrl-C back until a task ends.
    while not (done := wait(futures, 0.5, FIRST_COMPLETED).done):
        pass
    return done


def _batches[Item](
    items: Iterable[Item], size: Callable[[Item], int] | None, workers: int
) -> Iterator[tuple[list[Item], int]]:
    """Batches with their sizes. The first are short, so that a small job uses every worker."""
    batch: list[Item] = []
    total = 0
    for seen, item in enumerate(items):
        item_size = size(item) if size else 0
        if batch and total + item_size > _BATCH_BYTES:
            yield batch, total
            batch, total = [], 0
        batch.append(item)
        total += item_size
        most = min(_BATCH_ITEMS, seen // (_BATCHES_AHEAD * workers))
        if not size or total >= _BATCH_BYTES or len(batch) >= most:
            yield batch, total
            batch, total = [], 0
    if batch:
        yield batch, total


@dataclass(frozen=True, slots=True)
class Limits:
    """What one task may take: `seconds` for each 100 MB of its size or less, and `memory` bytes.

    The default for memory is half of the machine's.
    """

    seconds: float = 300.0
    memory: int | None = None


class WorkerLostError(Exception):
    """A worker ended before it answered. `stopped` tells that we ended it, for passing a limit."""

    def __init__(self, failure: Failure, stopped: bool) -> None:
        self.failure = failure
        self.stopped = stopped


def _crash(status: int) -> str:
    if status == _KILLED:
        return "had its worker killed, most likely by the system for want of memory"
    return f"crashed its worker (exit status {status})"


class Process:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C is for the parent alone. Each system has its own way to say so.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._allowed = 0.0
        self._spent: float | None = None
        self._verdict: str | None = None

    def ask(self, request: bytes, size: int) -> Any:
        """The answer to a pickled request, which has `size` bytes to work through."""
        assert self._child.stdin and self._child.stdout
        self._allowed = self._limits.seconds * max(1.0, size / _BYTES_PER_PERIOD)
        self._spent = 0.0
        try:
            pickle.dump(request, self._child.stdin, pickle.HIGHEST_PROTOCOL)
            self._child.stdin.flush()
            return pickle.load(self._child.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            # Its pipe closes a moment before it ends, and our own kill would hide its status.
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_ENDING_SECONDS)
            self.close()
            cause = self._verdict or _crash(self._child.returncode)
            raise WorkerLostError(Failure(cause), stopped=self._verdict is not None) from None
        finally:
            self._spent = None

    def watch(self, seconds: float) -> None:
        """Count `seconds` against the task in hand, and end the process if it is past a limit.

        Counting ticks, and not reading a clock, spares a task while the machine sleeps.
        """
        spent = self._spent
        if spent is None:
            return
        self._spent = spent + seconds
        if spent >= self._allowed:
            self._stop(f"took longer than the limit of {self._allowed:g} seconds")
        elif spent and (limit := self._memory_passed()):
            self._stop(f"needed more memory than the limit of {limit / 1e6:,.0f} MB")

    @property
    def alive(self) -> bool:
        return self._verdict is None and self._child.poll() is None

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        for pipe in (self._child.stdin, self._child.stdout):
            if pipe:
                with suppress(OSError):
                    pipe.close()

    def _stop(self, verdict: str) -> None:
        self._verdict = verdict
        self._child.kill()

    def _memory_passed(self) -> int | None:
        # Watched from outside: a parser that is refused memory may return half a tree in silence.
        limit: int = self._limits.memory or psutil.virtual_memory().total // 2
        try:
            process = psutil.Process(self._child.pid)
            # On Windows a virtual environment's interpreter is a launcher with one child.
            family = [process, *process.children()] if sys.platform == "win32" else [process]
            return limit if sum(member.memory_info().rss for member in family) > limit else None
        except psutil.Error:
            return None

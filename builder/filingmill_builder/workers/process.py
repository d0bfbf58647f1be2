"""One worker process, seen from its parent, and the limits that it is held to."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
lazy import pickle
lazy import subprocess

lazy import psutil

from filingmill_builder.workers.serving import Failure

# A fresh interpreter that never imports the caller's script, which so needs no `__main__` guard.
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {Failure.__module__} as s; s.serve()"
_BYTES_PER_PERIOD = 100_000_000
_KILLED = -9
_ENDING_SECONDS = 5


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

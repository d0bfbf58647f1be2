"""The worker's side: run the batches that come on standard input, and answer on standard output."""

import gc
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO
lazy import pickle
lazy import signal
lazy import threading
lazy from queue import SimpleQueue

from filingmill_builder.base.errors import InputError, ServiceError, SetupError

GC_THRESHOLD = 20_000
"""Tasks make objects by the million and few cycles, so collecting often is wasted."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a task gave no result. A `passing` cause lies outside the task, and may be gone later."""

    cause: str
    passing: bool = False


def failure_of(error: Exception) -> Failure:
    if isinstance(error, InputError | ServiceError):
        return Failure(str(error), passing=isinstance(error, ServiceError))
    if isinstance(error, OSError):
        return Failure(error.strerror or str(error), passing=True)
    if isinstance(error, MemoryError):
        return Failure("ran out of memory")
    return Failure(f"met a fault in filingmill: {type(error).__name__}: {error}")


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(GC_THRESHOLD)
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    # Whatever a library prints or reads must not touch the two pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    try:
        while True:
            pickle.dump(run_batch(*pickle.loads(inbox.get())), replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
    except BrokenPipeError:
        os._exit(0)


def _listen(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """Pass requests on. The pipe closes when the parent ends, and a worker must not outlive it."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def run_batch(function: Callable[[Any], Any], items: list[Any]) -> list[Any] | SetupError:
    try:
        return [attempt(function, item) for item in items]
    except SetupError as error:
        return error


def attempt[Item, Result](function: Callable[[Item], Result], item: Item) -> Result | Failure:
    try:
        return function(item)
    except SetupError:
        raise
    except Exception as error:
        return failure_of(error)

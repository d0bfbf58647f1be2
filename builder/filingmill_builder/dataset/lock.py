"""One writer at a time in a dataset, with no lock to clear by hand after a kill."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

lazy from filelock import FileLock, Timeout

from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_builder.dataset.store import STATE, Store

_LOCK = f"{STATE}/lock"
_OWNER = f"{STATE}/owner"
BEAT_SECONDS = 1.0
_BEATS_MISSED = 10


@dataclass(frozen=True, slots=True)
class Claim:
    """The right to write to `store`. Tasks on other machines may outlive it, and so they check."""

    store: Store
    token: bytes

    def check(self) -> None:
        if not (self.store.read(_OWNER) or b"").startswith(self.token):
            raise ServiceError(f"{self.store.name}: another build has taken over")


@contextmanager
def locked(store: Store) -> Iterator[Claim]:
    claim = Claim(store, os.urandom(8).hex().encode())
    with _file_lock(claim) if store.local else _lease(claim):
        store.clear_scratch()
        try:
            yield claim
        finally:
            store.clear_scratch()


def _busy(store: Store) -> SetupError:
    return SetupError(f"{store.name}: another build is in progress there")


@contextmanager
def _file_lock(claim: Claim) -> Iterator[None]:
    """A lock that the system frees when its process ends."""
    store = claim.store
    os.makedirs(store.path(STATE), exist_ok=True)
    try:
        held = FileLock(store.path(_LOCK)).acquire(blocking=False)
    except Timeout:
        raise _busy(store) from None
    with held:
        store.write(_OWNER, claim.token)
        try:
            yield
        finally:
            store.remove(_OWNER)


@contextmanager
def _lease(claim: Claim) -> Iterator[None]:
    """Object stores have no locks: the owner keeps changing a file, and silence frees it."""
    store = claim.store
    if (seen := store.read(_OWNER)) is not None:
        for _ in range(_BEATS_MISSED):
            time.sleep(BEAT_SECONDS)
            if store.read(_OWNER) not in (seen, None):
                raise _busy(store)
    store.write(_OWNER, claim.token)
    # Of two builds that start together, the one that wrote first gives way.
    time.sleep(BEAT_SECONDS / 2)
    if store.read(_OWNER) != claim.token:
        raise _busy(store)
    done = threading.Event()
    beating = threading.Thread(target=_beat, args=(claim, done), daemon=True)
    beating.start()
    try:
        yield
    finally:
        done.set()
        beating.join()
        with suppress(ServiceError):
            claim.check()
            store.remove(_OWNER)


def _beat(claim: Claim, done: threading.Event) -> None:
    while not done.wait(BEAT_SECONDS):
        with suppress(ServiceError):
            claim.check()
            claim.store.write(_OWNER, b"%s %d" % (claim.token, time.time_ns()))

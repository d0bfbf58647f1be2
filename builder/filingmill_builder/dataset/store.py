"""A dataset's folder, on a disk or at an fsspec URL.

A file appears in it whole or not at all. It has one writer at a time, and no lock to clear by hand
after a kill.
"""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import fsspec
lazy from filelock import FileLock, Timeout

from filingmill_builder.base.errors import FilingmillError, ServiceError, SetupError, require
from filingmill_builder.base.files import StrPath, json_bytes, write_bytes

STATE = ".filingmill"
"""The folder of what only a build needs."""
LEDGER = f"{STATE}/ledger"
HISTORY = f"{STATE}/history"
"""The SHA-256 of each manifest that the dataset has had before, one a line."""
_SCRATCH = f"{STATE}/scratch"
_LOCK = f"{STATE}/lock"
_OWNER = f"{STATE}/owner"
BEAT_SECONDS = 1.0
_BEATS_MISSED = 10


class Store:
    """Paths are relative to the folder and use `/`. A Store can be sent to another process."""

    def __init__(self, location: StrPath) -> None:
        self.name = os.fspath(location)
        if self.name.startswith("s3://"):
            require("s3", "s3fs")
        try:
            # A local name is not for fsspec to parse: it may hold `::`.
            url = self.name if "://" in self.name else "file://"
            self._fs, self._root = fsspec.url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise SetupError(f"{self.name}: {error}") from None
        self.local = "file" in self._fs.protocol
        if url != self.name:
            self._root = os.path.abspath(self.name).replace(os.sep, "/")

    def path(self, path: str = "") -> str:
        """The full path, which on a disk is one that `open` takes."""
        return f"{self._root.rstrip('/')}/{path}"

    def holds(self, location: str) -> bool:
        """Whether an absolute path or a URL lies in the folder."""
        place = location.rpartition("://")[2].replace(os.sep, "/")
        return os.path.normcase(place).startswith(os.path.normcase(self.path()))

    def entries(self, folder: str = "") -> list[str]:
        """The names in `folder`, if it exists."""
        self._fs.invalidate_cache()
        with self._service(), suppress(FileNotFoundError):
            found = self._fs.ls(self.path(folder).rstrip("/") or "/", detail=False)
            return sorted(name for path in found if (name := path.rpartition("/")[2]))
        return []

    def files(self, folder: str) -> dict[str, int]:
        """The size of every file under `folder`, by path, in order."""
        self._fs.invalidate_cache()
        with self._service():
            found = self._fs.find(self.path(folder), detail=True)
        skipped = len(self.path())
        return {path[skipped:]: found[path]["size"] for path in sorted(found) if path[-1] != "/"}

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if there is no such file."""
        with self._service(), suppress(FileNotFoundError, NotADirectoryError):
            data: bytes = self._fs.cat_file(self.path(path))
            return data
        return None

    @contextmanager
    def open(self, path: str, sequential: bool = False) -> Iterator[BinaryIO]:
        # Parquet asks for exact ranges, and reading ahead would fetch the text with every column.
        cache = "readahead" if sequential else "none"
        with self._service():
            file = self._fs.open(self.path(path), "rb", cache_type=cache)
        with file:
            yield file

    def write(self, path: str, data: bytes) -> None:
        if self.local:
            write_bytes(self.path(path), data)
        else:
            with self._service():
                self._make_parent(path)
                self._fs.pipe_file(self.path(path), data)

    def put(self, file: str, path: str) -> None:
        """Move `file`, which lies in a `scratch` folder, to `path`."""
        if self.local:
            with open(file, "r+b") as written:
                os.fsync(written.fileno())
            self._make_parent(path)
            os.replace(file, self.path(path))
        else:
            with self._service():
                self._make_parent(path)
                self._fs.put_file(file, self.path(path))
            os.remove(file)

    def write_lines(self, path: str, records: Iterable[dict[str, Any]]) -> int:
        """Write JSON Lines, and return their number."""
        count = 0
        with self.scratch() as scratch:
            with open(os.path.join(scratch, "lines"), "wb") as file:
                for record in records:
                    file.write(json_bytes(record))
                    count += 1
            self.put(file.name, path)
        return count

    def remove(self, *paths: str) -> None:
        for path in paths:
            with self._service(), suppress(FileNotFoundError):
                self._fs.rm_file(self.path(path))

    @contextmanager
    def scratch(self) -> Iterator[str]:
        """A local folder for temporary files: within the dataset, so on its disk, if it has one."""
        parent = self.path(_SCRATCH) if self.local else None
        if parent:
            os.makedirs(parent, exist_ok=True)
        with tempfile.TemporaryDirectory(None, "filingmill-", parent, True) as folder:
            yield folder

    def clear_scratch(self) -> None:
        if self.local:
            shutil.rmtree(self.path(_SCRATCH), ignore_errors=True)

    def _make_parent(self, path: str) -> None:
        # S3 has no folders, and would take this as the order to make a bucket.
        if "s3" not in self._fs.protocol:
            self._fs.makedirs(self.path(path).rpartition("/")[0], exist_ok=True)

    @contextmanager
    def _service(self) -> Iterator[None]:
        """Each remote file system has errors of its own, and they all mean the same to a build."""
        try:
            yield
        except Exception as error:
            if self.local or isinstance(error, FilingmillError):
                raise
            raise ServiceError(f"{self.name}: {error}") from error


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

"""One file that may be a filing, wherever it lies, in a form that can be sent to a worker."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import IO
lazy import lzma
lazy import tarfile
lazy import tempfile
lazy import zipfile
lazy import zlib
lazy from compression.zstd import ZstdError

lazy from fsspec.core import url_to_fs

from filingmill_builder.base import limits
from filingmill_builder.base.body import CHUNK, Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.sniff import NotAFilingError

HEAD = 4096
IN_MEMORY = 32 * limits.MB
ZIP = (b"PK\x03\x04", b"PK\x05\x06")

_COMPRESSIONS = frozendict(
    {
        b"\x1f\x8b\x08": "gzip",
        b"\x28\xb5\x2f\xfd": "zstd",
        b"\xfd7zXZ": "lzma",
        **{b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)},
    }
)
"""The module of `compression` that reads each kind of file, by its first bytes."""
COMPRESSED = tuple(_COMPRESSIONS)
_USUAL_PACKING = 8


def is_url(place: str) -> bool:
    return "://" in place


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def is_packed(head: bytes) -> bool:
    return head.startswith((*COMPRESSED, *ZIP)) or is_tar(head)


@dataclass(frozen=True, slots=True)
class Input:
    """A file, or a member of an archive.

    `name` is relative to what the user named and says nothing of the machine; two inputs may share
    it. `origin` is for messages. `store` is the bytes, a path or a URL, and `size` is its length.
    A file's `stamp` changes when the file does. `named` says that the user gave this very file.
    `error` and `skip` say why it is not read.
    """

    name: str
    origin: str
    store: bytes | str = b""
    size: int = 0
    stamp: str = ""
    named: bool = False
    compressed: bool = False
    spooled: bool = False
    error: str = ""
    skip: str = ""

    @property
    def location(self) -> str:
        """The absolute path or the URL of a file."""
        return self.store if isinstance(self.store, str) else self.origin

    @property
    def weight(self) -> int:
        """About how many bytes there are to convert."""
        return self.size * (_USUAL_PACKING if self.compressed else 1)

    @contextmanager
    def open(self) -> Iterator[Body]:
        """The unpacked bytes, good until the block ends. An InputError gives the cause alone."""
        if self.skip:
            raise NotAFilingError(self.skip)
        if self.error:
            raise InputError(self.error)
        limits.check_size(self.size)
        if self.compressed or (isinstance(self.store, str) and is_url(self.store)):
            with _fetched(self) as body:
                yield body
        else:
            yield self._local()

    def _local(self) -> Body:
        try:
            if isinstance(self.store, bytes) or self.size > IN_MEMORY:
                return Body.of(self.store)
            with open(self.store, "rb", buffering=0) as file:
                return Body.of(file.readall())
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}") from error

    def stream(self) -> IO[bytes]:
        """The bytes as they are stored."""
        if isinstance(self.store, bytes):
            return io.BytesIO(self.store)
        return _open_url(self.store) if is_url(self.store) else open(self.store, "rb")

    def head(self) -> bytes:
        with self.stream() as stream:
            return stream.read(HEAD)

    def discard(self) -> None:
        """Free the disk that a huge member of an archive takes. Call it when the input is done."""
        if self.spooled:
            with suppress(OSError):
                os.remove(self.store)


def decompressed(raw: IO[bytes]) -> IO[bytes]:
    """What a stream of gzip, Zstandard, xz or bzip2 holds. Any other stream is itself."""
    head = raw.read(16)
    raw.seek(0)
    for start, name in _COMPRESSIONS.items():
        if head.startswith(start):
            stream: IO[bytes] = import_module(f"compression.{name}").open(raw)
            return stream
    return raw


def damage() -> tuple[type[Exception], ...]:
    """The errors that a damaged archive raises."""
    packers = (zlib.error, ZstdError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
    return (InputError, OSError, EOFError, ValueError, NotImplementedError, *packers)


def stored(
    stream: IO[bytes], spool: str | None, check: Callable[[int], None]
) -> tuple[bytes | str, int]:
    """All of `stream` and its size: the bytes, or the path of a new file if they are too many."""
    chunks, size = [], 0
    while size <= IN_MEMORY and (chunk := stream.read(CHUNK)):
        chunks.append(chunk)
        size += len(chunk)
    if size <= IN_MEMORY:
        return b"".join(chunks), size
    if spool:
        os.makedirs(spool, exist_ok=True)
    handle, path = tempfile.mkstemp(dir=spool or _temporary_folder().name)
    try:
        with open(handle, "wb") as file:
            file.writelines(chunks)
            while chunk := stream.read(CHUNK):
                size += file.write(chunk)
                limits.check_size(size)
                check(size)
    except BaseException:
        os.remove(path)
        raise
    return path, size


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    """Removed when the process ends."""
    return tempfile.TemporaryDirectory(prefix="filingmill-", ignore_cleanup_errors=True)


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.errno:
        return f"cannot be read: {error.strerror}"
    return f"is a damaged or incomplete archive: {error}"


@contextmanager
def _fetched(found: Input) -> Iterator[Body]:
    """The bytes of a remote or compressed file."""
    try:
        with found.stream() as raw:
            store, _ = stored(
                decompressed(raw) if found.compressed else raw,
                None,
                lambda size: limits.check_expansion(size, raw.tell()),
            )
    except damage() as error:
        raise InputError(cause_of(error)) from error
    try:
        yield Body.of(store)
    finally:
        if isinstance(store, str):
            os.remove(store)


def _open_url(url: str) -> IO[bytes]:
    try:
        system, path = url_to_fs(url)
        stream: IO[bytes] = system.open(path, "rb")
    except Exception as error:
        raise InputError(f"cannot be read: {type(error).__name__}") from error
    return stream

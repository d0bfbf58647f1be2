"""One file that may be a filing, wherever it lies, in a form that can be sent to a worker."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.sniff import NotAFilingError

HEAD = 4096
IN_MEMORY = 32 * limits.MB
GZIP = b"\x1f\x8b\x08"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")


def is_url(place: str) -> bool:
    return "://" in place


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def is_packed(head: bytes) -> bool:
    return head.startswith((GZIP, *ZIP)) or is_tar(head)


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
    gzipped: bool = False
    spooled: bool = False
    error: str = ""
    skip: str = ""

    @property
    def location(self) -> str:
        """The absolute path or the URL of a file."""
        return self.store if isinstance(self.store, str) else self.origin

    @contextmanager
    def open(self) -> Iterator[Body]:
        """The unpacked bytes, good until the block ends. An InputError gives the cause alone."""
        if self.skip:
            raise NotAFilingError(self.skip)
        if self.error:
            raise InputError(self.error)
        limits.check_size(self.size)
        if self.gzipped or (isinstance(self.store, str) and is_url(self.store)):
            from filingmill_builder.inputs.archives import fetched

            with fetched(self) as body:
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
        if is_url(self.store):
            from filingmill_builder.inputs.remote import open_url

            return open_url(self.store)
        return open(self.store, "rb")

    def head(self) -> bytes:
        with self.stream() as stream:
            return stream.read(HEAD)

    def discard(self) -> None:
        """Free the disk that a huge member of an archive takes. Call it when the input is done."""
        if self.spooled:
            with suppress(OSError):
                os.remove(self.store)

"""A stretch of bytes, in memory or on disk, so that a huge filing need not be loaded whole."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

CHUNK = 1 << 20


@dataclass(slots=True, repr=False)
class Body:
    """Bytes `start` to `end` of `store`, which is the bytes themselves or a file's path."""

    store: bytes | str
    start: int
    end: int

    @staticmethod
    def of(store: bytes | str) -> Body:
        return Body(store, 0, len(store) if isinstance(store, bytes) else os.path.getsize(store))

    def __len__(self) -> int:
        return self.end - self.start

    def part(self, start: int, end: int | None = None) -> Body:
        """A narrower body, by offsets from this one's start. Nothing is read."""
        stop = self.end if end is None else min(self.start + end, self.end)
        return Body(self.store, min(self.start + start, stop), stop)

    def read(self, start: int = 0, end: int | None = None) -> bytes:
        first = self.start + start
        stop = self.end if end is None else min(self.start + end, self.end)
        if isinstance(self.store, bytes):
            return self.store[first:stop]
        with open(self.store, "rb") as file:
            file.seek(first)
            return file.read(max(stop - first, 0))

    def head(self, size: int) -> bytes:
        return self.read(0, size)

    def tail(self, size: int) -> bytes:
        return self.read(max(self.end - self.start - size, 0))

    def find(self, needle: bytes, start: int = 0) -> int:
        """The offset of the first `needle` from `start` on, or -1."""
        if isinstance(self.store, bytes):
            found = self.store.find(needle, self.start + start, self.end)
            return found - self.start if found >= 0 else -1
        size = 1 << 12  # doubles, so that a near match costs little
        while start < len(self):
            found = self.read(start, start + size + len(needle)).find(needle)
            if found >= 0:
                return start + found
            start += size
            size = min(2 * size, CHUNK)
        return -1

    def chunks(self, size: int = CHUNK) -> Iterator[bytes]:
        for start in range(0, len(self), size):
            yield self.read(start, start + size)

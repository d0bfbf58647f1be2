"""Batches of plain data that wait, in memory or in a temporary file, to be read again."""

import marshal
import weakref
from collections.abc import Iterator
from typing import Any


class Spool[Batch: list[Any]]:
    """Lists of strings, numbers and tuples on disk. The file has no name and goes with this."""

    def __init__(self) -> None:
        import tempfile

        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._sizes: list[int] = []
        weakref.finalize(self, self._file.close)

    def append(self, batch: Batch) -> None:
        self._sizes.append(self._file.write(marshal.dumps(batch)))

    def __iter__(self) -> Iterator[Batch]:
        start = 0
        for size in self._sizes:
            self._file.seek(start)
            yield marshal.loads(self._file.read(size))
            start += size

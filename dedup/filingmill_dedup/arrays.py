"""Arrays in working files: saved whole with a record, or too large to hold and read in pieces."""

import json
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from filingmill_builder.base.files import json_bytes, replacing
from filingmill_dedup.reports import Record

type Records = NDArray[Any]

ROWS_AT_ONCE = 500_000
_PIECE_BYTES = 16_000_000


def save(path: Path, record: Record, **arrays: Any) -> None:
    """Write named arrays and a record, whole or not at all."""
    with replacing(path) as file:
        np.savez(file, record=np.frombuffer(json_bytes(record), np.uint8), **arrays)


def load(path: Path) -> tuple[Record, dict[str, Records]]:
    with np.load(path) as stored:
        arrays = dict(stored)
    return json.loads(arrays.pop("record").tobytes()), arrays


def append(path: Path, records: Records) -> None:
    with path.open("ab") as file:
        file.write(records.tobytes())


def pieces(path: Path, kind: np.dtype[Any]) -> Iterator[Records]:
    """Yield a file's records, some at a time. A mapped file would count as memory in use."""
    with path.open("rb") as file:
        left = path.stat().st_size // kind.itemsize
        while left:
            piece = np.fromfile(file, kind, min(left, _PIECE_BYTES // kind.itemsize))
            left -= len(piece)
            yield piece


def pick(path: Path, kind: np.dtype[Any], numbers: Sequence[int]) -> Records:
    """Return the records with these numbers."""
    found = bytearray()
    with path.open("rb", buffering=0) as file:
        for number in numbers:
            file.seek(number * kind.itemsize)
            found += file.read(kind.itemsize)
    return np.frombuffer(found, kind)


def split(records: Records, labels: Records) -> Iterator[tuple[int, Records]]:
    """Yield each label with its records, which keep their order."""
    order = np.argsort(labels, kind="stable")
    names, firsts = np.unique(labels[order], return_index=True)
    return zip(names.tolist(), np.split(records[order], firsts[1:]), strict=False)


def partitions(chunks: Iterable[Records], count: int, folder: Path) -> Iterator[Records]:
    """Regroup about `count` records so that those with one `key`, a hash, are in one array.

    If they are more than `ROWS_AT_ONCE`, they go through files in `folder`.
    """
    parts = math.ceil(count / ROWS_AT_ONCE)
    if parts <= 1:
        if filled := [chunk for chunk in chunks if len(chunk)]:
            yield np.concatenate(filled)
        return
    with tempfile.TemporaryDirectory(dir=folder) as spill:
        for chunk in chunks:
            for part, some in split(chunk, (chunk["key"] % parts).astype(np.uint16)):
                append(Path(spill, str(part)), some)
        for path in Path(spill).iterdir():
            yield np.fromfile(path, chunk.dtype)

"""The share of paragraphs that another filing has too, word for word, by form type."""

import hashlib
import math
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from filingmill_dedup import arrays
from filingmill_dedup.arrays import Records
from filingmill_dedup.jobs import Crew
from filingmill_dedup.reports import Record

LEAST_CHARACTERS = 50
_MOST_LANES = 32
_COUNTED = np.dtype([("key", "<u8"), ("form", "<u4"), ("filings", "<u4")])


class Paragraphs:
    """Hashes of one shard's paragraphs. Tables, headings and short lines are left out."""

    def __init__(self) -> None:
        self._by_form: dict[str, bytearray] = {}
        self._in_filing: set[bytes] = set()

    def add(self, text: str, form: str, new_filing: bool) -> None:
        if new_filing:
            self._in_filing = set()
        found = {
            hashlib.sha256(block.strip().encode()).digest()[:8]
            for block in text.split("\n\n")
            if len(block) >= LEAST_CHARACTERS and block.lstrip("\n")[:1] not in "|#"
        }
        self._by_form.setdefault(form, bytearray()).extend(b"".join(found - self._in_filing))
        self._in_filing |= found

    def save(self, folder: Path, shard: int) -> Counter[str]:
        """Write the filings of each form that have each paragraph. Returns paragraphs by form."""
        tables = [np.empty(0, _COUNTED)]
        for form, hashes in self._by_form.items():
            keys, filings = np.unique(np.frombuffer(hashes, "<u8"), return_counts=True)
            table = np.empty(len(keys), _COUNTED)
            table["key"], table["form"], table["filings"] = keys, _number_of(form), filings
            tables.append(table)
        whole = np.concatenate(tables)
        whole[np.argsort(whole["key"])].tofile(_path(folder, shard))
        return Counter({form: len(hashes) // 8 for form, hashes in self._by_form.items()})


def boilerplate_by_form(folder: Path, by_shard: list[Counter[str]], crew: Crew) -> Record:
    """Return each form type's `paragraphs`, and how many are `repeated`. The largest come first."""
    totals = sum(by_shard, Counter[str]())
    lanes = min(math.ceil(totals.total() / arrays.ROWS_AT_ONCE), _MOST_LANES)
    task = partial(_repeated_in_lane, folder, len(by_shard), lanes, totals.total())
    counted = crew.run(task, range(lanes), "ranges", totals.total() * _COUNTED.itemsize)
    repeated = sum((counts for _, counts in counted), Counter[int]())
    return {
        form: {"paragraphs": count, "repeated": repeated[_number_of(form)]}
        for form, count in totals.most_common()
    }


def _repeated_in_lane(folder: Path, shards: int, lanes: int, total: int, lane: int) -> Counter[int]:
    """A lane is a range of hashes, and so one stretch of each shard's sorted file."""
    edges = np.array([(2**64 - 1) * edge // lanes for edge in (lane, lane + 1)], np.uint64)

    def stretches() -> Iterator[Records]:
        for shard in range(shards):
            if _path(folder, shard).stat().st_size:
                table = np.memmap(_path(folder, shard), _COUNTED, "r")
                first, last = (bisect_left(table["key"], edge) for edge in edges)
                yield np.array(table[first:last])

    repeated: Counter[int] = Counter()
    for table in arrays.partitions(stretches(), total // lanes, folder):
        _, paragraph = np.unique(table["key"], return_inverse=True)
        table = table[np.bincount(paragraph, table["filings"])[paragraph] > 1]
        for form, filings in arrays.split(table["filings"], table["form"]):
            repeated[form] += int(filings.sum())
    return repeated


def _number_of(form: str) -> int:
    return zlib.crc32(form.encode())


def _path(folder: Path, shard: int) -> Path:
    return folder / f"{shard}.paragraphs"

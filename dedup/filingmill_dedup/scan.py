"""Streaming one part of a reference past the index, with checkpoints to resume from."""

import hashlib
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from filingmill_builder.base.errors import InputError, ServiceError
from filingmill_dedup import arrays
from filingmill_dedup.reference import Page, Part
from filingmill_dedup.reports import Record
from filingmill_dedup.words import (
    GRAM_WORDS,
    Index,
    Positions,
    Words,
    batches,
    excerpt,
    runs,
    words_of,
)

CANDIDATES = 30
CHECKPOINT_SECONDS = 20.0
_FAULTS_BEFORE_ANY_PAGE = 100


@dataclass
class Scan:
    """How far a part has been read. `longest` has its longest runs of n-grams that we have too."""

    records: int = 0
    pages: int = 0
    characters: int = 0
    finished: bool = False
    first_fault: str = ""
    stopped_by: str = ""
    longest: list[Record] = field(default_factory=list)

    def problems(self) -> list[str]:
        others = self.records - self.pages - 1
        fault = self.first_fault + (f" (and {others:,} more lines)" if others > 0 else "")
        return [problem for problem in (fault, self.stopped_by) if problem]


def index_stem(folder: Path) -> Path:
    return folder / "index"


def checkpoint_path(folder: Path, part: Part) -> Path:
    return folder / "scans" / f"{hashlib.sha256(repr(part).encode()).hexdigest()[:32]}.npz"


def load_scan(folder: Path, part: Part) -> tuple[Scan, Positions]:
    """The last checkpoint, and the numbers of the index's keys that were met up to it."""
    path = checkpoint_path(folder, part)
    if not path.exists():
        return Scan(), np.empty(0, np.intp)
    record, stored = arrays.load(path)
    return Scan(**record), stored["met"]


def scan_part(folder: Path, part: Part, limit: int | None = None) -> int:
    """Go on from the part's checkpoint to its end, or to `limit` records. Gives their number."""
    scan, met_before = load_scan(folder, part)
    if scan.finished or (limit is not None and scan.records >= limit):
        return scan.records
    index = Index.load(index_stem(folder))
    met = np.zeros(len(index.keys), bool)
    met[met_before] = True

    def save() -> float:
        arrays.save(checkpoint_path(folder, part), asdict(scan), met=np.flatnonzero(met))
        return time.monotonic()

    saved = time.monotonic()
    for batch in batches(_pages(part, scan, limit), lambda page: len(page.text)):
        words = words_of(page.text for page in batch)
        starts, numbers = index.search(words)
        met[numbers] = True
        _keep_longest(scan, part, batch, words, starts, numbers)
        if time.monotonic() - saved >= CHECKPOINT_SECONDS:
            save()
    save()
    return scan.records


def longest_of(candidates: list[Record]) -> list[Record]:
    """The longest, and of those that begin alike only one."""
    kept: dict[int, Record] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate["grams"]):
        kept.setdefault(candidate["key"], candidate)
    return list(kept.values())[:CANDIDATES]


def _pages(part: Part, scan: Scan, limit: int | None) -> Iterator[Page]:
    """Counted into `scan` as they go. What was read before a fault still counts."""
    scan.stopped_by = ""
    try:
        pages = part.pages(scan.records)
        for page in islice(pages, None if limit is None else limit - scan.records):
            scan.records += 1
            scan.pages += not page.fault
            scan.characters += len(page.text)
            scan.first_fault = scan.first_fault or page.fault
            if not scan.pages and scan.records >= _FAULTS_BEFORE_ANY_PAGE:
                scan.stopped_by = "was given up"
                return
            yield page
        scan.finished = next(pages, None) is None
    except (InputError, ServiceError) as error:
        scan.stopped_by = str(error)


def _keep_longest(
    scan: Scan, part: Part, batch: list[Page], words: Words, starts: Positions, numbers: Positions
) -> None:
    firsts, lengths = runs(starts)
    for run in np.argsort(-lengths, kind="stable")[:CANDIDATES]:
        grams, key = int(lengths[run]), int(numbers[firsts[run]])
        if len(scan.longest) == CANDIDATES and grams <= scan.longest[-1]["grams"]:
            return
        if any(known["key"] == key and known["grams"] >= grams for known in scan.longest):
            continue
        start = starts[firsts[run]]
        owner = words.owners(start)
        page = batch[owner]
        candidate = {
            "grams": grams,
            "key": key,
            "text": excerpt(page.text, start - words.bounds[owner], grams + GRAM_WORDS - 1),
            "reference": part.name,
            "url": page.url if isinstance(page.url, str) else None,
        }
        scan.longest = longest_of([*scan.longest, candidate])

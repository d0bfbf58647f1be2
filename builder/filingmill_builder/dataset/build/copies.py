"""The original wins: a PDF gives way to the HWP or HWPX beside it that has the same text."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path, PurePosixPath

from filingmill_builder.dataset.build.index import Index
from filingmill_builder.dataset.build.ledger import Entry, Place, Verdict, hashed
from filingmill_builder.dataset.build.rows import ORIGINAL, PDF
from filingmill_builder.dataset.shards import read_rows
from filingmill_builder.dataset.store import Store
from filingmill_builder.workers import Pool
lazy from filingmill_builder.convert.same_text import same_document

_CANDIDATES = 8
_LEAST_SHARED = 0.2
_TOO_COMMON = 200


def find_copies(store: Store, index: Index, workers: int | None) -> list[Entry]:
    """New entries for the PDFs that are copies. In doubt, a PDF is none."""
    pairs = [
        pair
        for folder in _folders(index)
        for pair in _likely_pairs(folder)
        if next(index.query("SELECT 1 FROM fresh WHERE id IN (?, ?)", *_ids(pair)), None)
    ]
    if not pairs:
        return []
    copies: dict[Place, Verdict] = {}
    with store.scratch() as scratch, Pool(workers) as pool:
        _spool_texts(store, index, {id_ for pair in pairs for id_ in _ids(pair)}, scratch)
        files = [[Path(scratch, hashed(id_)) for id_ in _ids(pair)] for pair in pairs]
        answers = pool.map(_have_same_text, files, ordered=True)
        for ((place, pdf), (_, original)), (_, same) in zip(pairs, answers, strict=True):
            if same is True:
                copies.setdefault(place, Verdict("copy", id=original.id, digest=pdf.digest))
    return [Entry(*copy) for copy in copies.items()]


def _have_same_text(files: list[Path]) -> bool:
    """Whether the Markdown in the first file, a PDF's, repeats that in the second."""
    return same_document(*(file.read_bytes().decode() for file in files))


def _ids(pair: tuple[Entry, Entry]) -> list[str]:
    return [entry.verdict.id for entry in pair]


def _folders(index: Index) -> Iterator[list[Entry]]:
    found = index.entries("likeness != '' AND id IN (SELECT id FROM rows)", order="likeness")
    return (list(group) for _, group in groupby(found, lambda e: e.verdict.likeness.split()[0]))


def _likely_pairs(folder: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Each PDF with the originals of its own name, and those that share most of its sketch."""
    holders: dict[str, list[Entry]] = defaultdict(list)
    for original in _with_role(folder, ORIGINAL):
        for mark in [_stem(original), *_sketch(original)]:
            holders[mark].append(original)
    for pdf in _with_role(folder, PDF):
        sketch = _sketch(pdf)
        telling = [found for mark in sketch if len(found := holders.get(mark, [])) <= _TOO_COMMON]
        shared = Counter(original for found in telling for original in found)
        least = _LEAST_SHARED * len(telling)
        alike = [original for original, count in shared.most_common(_CANDIDATES) if count >= least]
        for original in dict.fromkeys([*holders.get(_stem(pdf), []), *alike]):
            yield pdf, original


def _with_role(folder: list[Entry], role: str) -> list[Entry]:
    return [entry for entry in folder if entry.verdict.likeness.split()[1] == role]


def _sketch(entry: Entry) -> list[str]:
    return entry.verdict.likeness.split()[2:]


def _stem(entry: Entry) -> str:
    return PurePosixPath(entry.place.name).stem + "."  # No hash ends so.


def _spool_texts(store: Store, index: Index, ids: Iterable[str], scratch: str) -> None:
    for held, wanted in index.by_shard(ids):
        for row in read_rows(store, held.path, ["id", "text"]):
            if row["id"] in wanted:
                with open(os.path.join(scratch, hashed(row["id"])), "ab") as file:
                    file.write(row["text"].encode())

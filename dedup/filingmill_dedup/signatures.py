"""What is kept of each filing to find its duplicates: a digest, a MinHash and its figures.

The same pass over the text collects its paragraphs, for the share of boilerplate.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from filingmill_builder.dataset.folder import Dataset
from filingmill_dedup.boilerplate import Paragraphs
from filingmill_dedup.reports import Record
from filingmill_dedup.words import Words, batches, distinct, ngrams, words_and_figures

SHINGLE_WORDS = 5
BINS = 256
EMPTY = 0xFFFF
"""The value of a bin that no shingle fell in."""

SIGNATURE = np.dtype(
    [
        ("digest", "<u8", 2),
        ("tokens", "<i8"),
        ("day", "<i8"),
        ("words", "<i8"),
        ("comparable", "?"),
        ("first_figure", "<i8"),
        ("figures", "<i8"),
        ("leeway", "<i8"),
        ("figure_bits", "<u8", 4),
        ("minhash", "<u2", BINS),
    ]
)
"""`leeway` is the number of a filing's figures that one which stands for it may lack."""
type Signatures = NDArray[np.void]

_LEAST_WORDS = 50
_FIGURES_PER_DIFFERENCE = 200
_COLUMNS = [
    *("text", "tokens", "part", "parts", "complete"),
    *("filing_date", "source_format", "source_sha256", "documents", "form_type"),
]
_NO_SHINGLE = np.iinfo(np.uint64).max


def signatures_path(folder: Path, shard: int) -> Path:
    return folder / f"{shard}.signatures"


def figures_path(folder: Path, shard: int) -> Path:
    return folder / f"{shard}.figures"


def sign_shard(dataset: Dataset, folder: Path, shard: int) -> Counter[str]:
    """Write a signature for each filing of a shard, in order, and all their figures end to end.

    Returns the number of paragraphs by form type.
    """
    paragraphs = Paragraphs()
    rows = dataset.rows(_COLUMNS, dataset.manifest.shards[shard].path)
    with (
        signatures_path(folder, shard).open("wb") as signatures,
        figures_path(folder, shard).open("wb") as figures_file,
    ):
        written, parts = 0, []
        for batch in batches(rows, lambda row: len(row["text"])):
            bodies = ["".join(_documents(row)) for row in batch]
            signed, figures = _sign_rows(batch, bodies)
            signed["first_figure"] = written + figures.bounds[:-1]
            figures_file.write(figures.hashes.astype("<u4").data)
            written += len(figures.hashes)
            for number, row in enumerate(batch):
                paragraphs.add(bodies[number], row["form_type"] or "unknown", row["part"] == 1)
                parts.append(signed[number : number + 1])
                if row["part"] == row["parts"]:
                    signatures.write((parts[0] if len(parts) == 1 else _joined(parts)).tobytes())
                    parts = []
    return paragraphs.save(folder, shard)


def _sign_rows(rows: list[Record], bodies: list[str]) -> tuple[Signatures, Words]:
    words, figures = words_and_figures(bodies)
    signed = np.zeros(len(rows), SIGNATURE)
    signed["tokens"] = [row["tokens"] for row in rows]
    signed["day"] = [(row["filing_date"] or date.max).toordinal() for row in rows]
    signed["words"], signed["figures"] = np.diff(words.bounds), np.diff(figures.bounds)
    # Placeholders and a few stock words look alike, whatever the filings say.
    long_enough = (signed["words"] >= _LEAST_WORDS) | [row["parts"] > 1 for row in rows]
    signed["comparable"] = long_enough & [row["complete"] for row in rows]
    digests = map(_digest, rows, bodies, signed["comparable"], strict=True)
    signed["digest"] = np.frombuffer(b"".join(digests), "<u8").reshape(-1, 2)
    signed["minhash"] = _minhashes(words)
    kinds, signed["figure_bits"] = _summarise(figures)
    # A long report may be filed again under a new date. A form says nothing but its figures.
    is_report = [row["source_format"] != "xml" for row in rows]
    signed["leeway"] = kinds // _FIGURES_PER_DIFFERENCE * is_report
    return signed, figures


def _documents(row: Record) -> Iterator[str]:
    """Without the header and the documents' headings, whose numbers and names always differ."""
    text = row["text"]
    for document in row["documents"] or [{"start": 0, "end": len(text)}]:
        start, end = document["start"], document["end"]
        if start and text.startswith("# ", start):
            start = text.find("\n", start, end) + 1 or end
        yield text[start:end]
        yield "\n\n"


def _digest(row: Record, body: str, comparable: bool) -> bytes:
    same = body if comparable else row["text"] if row["complete"] else row["source_sha256"]
    return hashlib.sha256(same.encode()).digest()[:16]


def _minhashes(words: Words) -> NDArray[np.uint16]:
    """One-permutation MinHash: a shingle's hash picks a bin, and each bin keeps its least."""
    texts = len(words.bounds) - 1
    shingles = ngrams(words.hashes, SHINGLE_WORDS)
    bins = np.repeat(np.arange(texts) * BINS, np.diff(words.bounds))[: len(shingles)]
    bins += (shingles >> np.uint64(56)).view(np.intp)
    # Shingles that run on into the next text go to a bin of no text's.
    crossing = (words.bounds[1:, None] - np.arange(1, SHINGLE_WORDS)).ravel()
    bins[crossing[(crossing >= 0) & (crossing < len(bins))]] = texts * BINS
    least = np.full(texts * BINS + 1, _NO_SHINGLE)
    np.minimum.at(least, bins, shingles)
    # The low bits of the least hash are as random as any, and a quarter of the size.
    return least[:-1].astype(np.uint16).reshape(texts, BINS)


def _summarise(figures: Words) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """For each text, its number of distinct figures, and 256 bits of which each figure sets one."""
    texts = len(figures.bounds) - 1
    owners = np.repeat(np.arange(texts), np.diff(figures.bounds))
    owners, values = np.divmod(distinct(owners << 32 | figures.hashes.astype(np.uint32)), 1 << 32)
    bits = np.zeros((texts, 256), bool)
    bits[owners, values & 255] = True
    return np.bincount(owners, minlength=texts), np.packbits(bits, axis=1).view("<u8")


def _joined(parts: list[Signatures]) -> Signatures:
    """The signature of a filing from those of its rows. Its MinHash compares part with part."""
    rows, whole = np.concatenate(parts), parts[0].copy()
    for name in ("tokens", "words", "figures"):
        whole[name] = rows[name].sum()
    whole["leeway"] = rows["leeway"].max()
    whole["digest"] = np.frombuffer(hashlib.sha256(rows["digest"].tobytes()).digest()[:16], "<u8")
    whole["figure_bits"] = np.bitwise_or.reduce(rows["figure_bits"])
    whole["minhash"] = rows["minhash"].min(axis=0)
    return whole

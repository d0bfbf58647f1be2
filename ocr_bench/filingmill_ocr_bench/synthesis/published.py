"""Recognising the tables that the paper has published, by fingerprints that hold none of them."""

import json
import re
import zlib
from functools import cache
from importlib.resources import files

from filingmill_ocr_bench.sheet import Sheet

_PIECES = {
    "figures": re.compile(r"\d+(?:[,.]\d+)+|\b\d{3}\b|\d{5,}"),
    "words": re.compile(r"[^\W\d_]+"),
}
_KEPT = 48
_ENOUGH_WITH_FIGURES = 3


def fingerprint(sheet: Sheet) -> dict[str, list[int]]:
    """A sample of the hashes of each three figures in a row, and of each three words."""
    return {kind: sorted(hashes)[:_KEPT] for kind, hashes in _shingles(sheet).items()}


def is_published(sheet: Sheet) -> bool:
    """Whether `sheet` shares figures with a published table, or most of its wording."""
    shingles = _shingles(sheet)
    return any(
        len(shingles["figures"].intersection(known["figures"])) >= _ENOUGH_WITH_FIGURES
        or len(shingles["words"].intersection(known["words"])) > 0.8 * len(known["words"])
        for known in _fingerprints()
    )


def _shingles(sheet: Sheet) -> dict[str, set[int]]:
    """Neither kind depends on how signs, spacers and header rows were laid out."""
    text = " ".join(box.unmarked for box in sheet.boxes).lower()
    return {kind: _hashed_threes(pattern.findall(text)) for kind, pattern in _PIECES.items()}


def _hashed_threes(pieces: list[str]) -> set[int]:
    threes = zip(pieces, pieces[1:], pieces[2:], strict=False)
    return {zlib.crc32(" ".join(three).encode("utf-8")) for three in threes}


@cache
def _fingerprints() -> list[dict[str, list[int]]]:
    lines = (files(__package__) / "data" / "published.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]

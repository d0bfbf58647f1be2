"""Recognising the tables that the paper has published, by fingerprints that hold none of them."""

import json
import re
import zlib
from functools import cache
from importlib.resources import files

from ocr_bench.sheet import Sheet

_WORD = re.compile(r"[^\W\d_]+|\d[\d,.]*\d|\d")
_FIGURE = re.compile(r"\d[,.]\d|\d{5}|^\d{3}$")
_KEPT = 48
_ENOUGH_WITH_FIGURES = 3


def fingerprint(sheet: Sheet) -> dict[str, list[int]]:
    """A sample of the hashes of each three words in a row, with figures in them and without."""
    return {kind: sorted(hashes)[:_KEPT] for kind, hashes in _shingles(sheet).items()}


def is_published(sheet: Sheet) -> bool:
    """Whether `sheet` shares figures with a published table, or most of its wording."""
    shingles = _shingles(sheet)
    return any(
        len(shingles["figures"].intersection(known["figures"])) >= _ENOUGH_WITH_FIGURES
        or len(shingles["words"].intersection(known["words"])) > 0.7 * len(known["words"])
        for known in _fingerprints()
    )


def _shingles(sheet: Sheet) -> dict[str, set[int]]:
    words = [word for box in sheet.boxes for word in _WORD.findall(box.unmarked.lower())]
    shingles: dict[str, set[int]] = {"figures": set(), "words": set()}
    for three in zip(words, words[1:], words[2:], strict=False):
        kind = "figures" if any(map(_FIGURE.search, three)) else "words"
        shingles[kind].add(zlib.crc32(" ".join(three).encode("utf-8")))
    return shingles


@cache
def _fingerprints() -> list[dict[str, list[int]]]:
    lines = (files(__package__) / "data" / "published.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]

"""A short sketch of a PDF's or an HWP's text, so that only likely pairs are compared in full."""

import heapq
import os
import re
import zlib
from pathlib import Path

from filingmill_builder.convert.result import Filing
from filingmill_builder.dataset.build.entries import hashed
from filingmill_builder.inputs import Input

PDF, ORIGINAL = "pdf", "original"

_ROLES = {"pdf": PDF, "hwp": ORIGINAL, "hwpx": ORIGINAL, "hwpml": ORIGINAL}
_WORD = re.compile(r"[^\W_]{2,}")
_SKETCH = 32


def likeness_of(conversion: Filing, found: Input) -> str:
    """The input's folder, its role and the least hashes of its words, with spaces between."""
    role = _ROLES.get(conversion.documents[0].source_format) if conversion.documents else None
    if role is None or conversion.metadata.source == "edgar" or not conversion.has_text:
        return ""
    words = set(_WORD.findall(conversion.markdown))
    least = heapq.nsmallest(_SKETCH, {zlib.crc32(word.encode()) for word in words})
    return " ".join([hashed(_folder_of(found)), role, *(f"{value:x}" for value in least)])


def have_same_text(files: list[Path]) -> bool:
    """Whether the Markdown in the first file, a PDF's, repeats that in the second."""
    from filingmill_builder.convert.same_text import same_document

    return same_document(*(file.read_bytes().decode() for file in files))


def _folder_of(found: Input) -> str:
    place = found.origin if "://" in found.origin else os.path.abspath(found.origin)
    return os.path.dirname(place)

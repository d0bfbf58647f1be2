"""The files of `measure`: golden sets, saved reports, and finding an extractor's outputs."""

import json
import re
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import write_json
from filingmill_builder.retrieval.measure.scoring import Score
from filingmill_builder.retrieval.measure.truth import Row, Text, Truth

FORMAT_VERSION = 1
GOLDEN_SET = "golden-set"
REPORT = "measure-report"
# Our kind or, where a tool has sorted the keys, any key at the very start.
_SAVED_KEY = re.compile(rb'"(?:golden-set|measure-report)"|\A[^\w{]*\{\s*"\w+"\s*:')
_SUFFIXES = (".md", ".txt", ".html", ".mmd", ".markdown")


def write_golden_set(path: Path, documents: dict[str, Truth]) -> None:
    rows = {name: [asdict(row) for row in truth.rows] for name, truth in documents.items()}
    texts = {name: truth.texts for name, truth in documents.items()}
    head = {"kind": GOLDEN_SET, "format_version": FORMAT_VERSION}
    write_json(path, head | {"documents": rows, "texts": texts})


def read_golden_set(path: Path) -> dict[str, Truth] | None:
    """The frozen originals, or None if `path` is no golden set. One may have rows and no texts."""
    saved = _saved(path, GOLDEN_SET)
    if saved is None:
        return None
    try:
        rows = msgspec.convert(saved["documents"], dict[str, list[Row]], strict=False)
        texts = msgspec.convert(saved.get("texts", {}), dict[str, list[Text]], strict=False)
    except msgspec.ValidationError as error:
        raise SetupError(f"{path}: each row needs its cells and room ({error})") from error
    return {name: Truth(rows[name], texts.get(name, [])) for name in rows}


def read_report(path: Path) -> dict[str, Score] | None:
    """Each document's score, or None if `path` is no saved report."""
    saved = _saved(path, REPORT)
    if saved is None:
        return None
    try:
        return msgspec.convert(saved["documents"], dict[str, Score], strict=False)
    except msgspec.ValidationError as error:
        raise SetupError(f"{path}: is a damaged report ({error})") from error


def _saved(path: Path, kind: str) -> dict[str, Any] | None:
    """The JSON in `path`, or None if it is an original or an output. Keys may be in any order."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(256).replace(b"\0", b"")
    if not _SAVED_KEY.search(head):
        return None
    try:
        saved = json.loads(path.read_bytes())
        if saved["kind"] != kind:
            raise SetupError(f"{path}: is a {saved['kind']}, where a {kind} is needed")
        if msgspec.convert(saved["format_version"], int, strict=False) > FORMAT_VERSION:
            raise SetupError(f"{path}: was written by a newer filingmill; upgrade to read it")
        return dict(saved, documents=saved["documents"])
    except (KeyError, TypeError, ValueError) as error:
        raise SetupError(f"{path}: is a damaged {kind} ({error})") from error


def find_output(outputs: Path, name: str) -> Path | None:
    """The output for `a.hwp`: `a.hwp.md`, else `a.md`, else `a.pdf.md`, or as text or HTML."""
    if outputs.is_file():
        return outputs
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.name:
        return None
    for stem in (path, path.with_suffix(""), path.with_suffix(".pdf")):
        for suffix in _SUFFIXES:
            if (found := outputs / f"{stem}{suffix}").is_file():
                return found
    return None

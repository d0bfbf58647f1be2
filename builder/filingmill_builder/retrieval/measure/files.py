"""The files of `measure`: golden sets, saved reports, and finding an extractor's outputs."""

import json
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import write_json
from filingmill_builder.retrieval.measure.scoring import MEASURES, Score, Share
from filingmill_builder.retrieval.measure.truth import Row

FORMAT_VERSION = 1
GOLDEN_SET = "golden-set"
REPORT = "measure-report"
_SUFFIXES = (".md", ".txt", ".html", ".mmd", ".markdown")


def write_golden_set(path: Path, documents: dict[str, list[Row]]) -> None:
    rows = {name: [asdict(row) for row in rows] for name, rows in documents.items()}
    write_json(path, {"kind": GOLDEN_SET, "format_version": FORMAT_VERSION, "documents": rows})


def read_golden_set(path: Path) -> dict[str, list[Row]] | None:
    """The frozen rows, or None if `path` is no golden set."""
    documents = _documents(path, GOLDEN_SET)
    if documents is None:
        return None
    try:
        return {
            name: [Row(tuple(map(str, row["cells"])), int(row["room"])) for row in rows]
            for name, rows in documents.items()
        }
    except (KeyError, TypeError, ValueError) as error:
        raise SetupError(f"{path}: each row needs its cells and room ({error!r})") from error


def read_report(path: Path) -> dict[str, Score] | None:
    """Each document's score, or None if `path` is no saved report."""
    documents = _documents(path, REPORT)
    if documents is None:
        return None
    try:
        return {name: _score(saved) for name, saved in documents.items()}
    except (KeyError, TypeError, ValueError) as error:
        raise SetupError(f"{path}: is a damaged report ({error!r})") from error


def _score(saved: dict[str, Any]) -> Score:
    kept, whole, paired = (Share(int(saved[m]["hits"]), int(saved[m]["total"])) for m in MEASURES)
    return Score(kept, whole, paired)


def _documents(path: Path, kind: str) -> dict[str, Any] | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        if kind.encode() not in file.read(256).replace(b"\0", b""):
            return None
    try:
        saved = json.loads(path.read_bytes())
        if saved["format_version"] > FORMAT_VERSION:
            raise SetupError(f"{path}: was written by a newer filingmill; upgrade to read it")
        return dict(saved["documents"])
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

"""Reading the JSON that sets and runs are stored as, with errors that name the file."""

import hashlib
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filingmill_builder.base.errors import SetupError

Record = dict[str, Any]


def read_manifest(path: Path, kind: str, version: int) -> Record:
    """The file that describes a folder of this `kind`, in format `version` or an earlier one."""
    if not path.parent.is_dir():
        raise SetupError(f"{path.parent}: no such folder")
    if not path.is_file():
        raise SetupError(f"{path.parent}: is not an {kind} folder: it has no {path.name}")
    manifest = read_record(path)
    if manifest.get("kind") != kind:
        raise SetupError(f"{path.parent}: is of kind {manifest.get('kind')}, not {kind}")
    found = manifest.get("format_version")
    if not isinstance(found, int):
        raise SetupError(f"{path}: has no format_version")
    if found > version:
        raise SetupError(
            f"{path.parent}: has format {found}, and this version reads up to {version}: "
            "upgrade filingmill"
        )
    return manifest


def read_record(path: Path) -> Record:
    return _parse(_text(path), str(path))


def read_lines(path: Path) -> Iterator[tuple[str, Record]]:
    """Each object of a JSON Lines file, after the words that say where it stands."""
    for number, line in enumerate(io.StringIO(_text(path), newline=None), 1):
        if line.strip():
            place = f"{path}, line {number}"
            yield place, _parse(line, place)


def digest(value: Any) -> str:
    """The SHA-256 of anything that JSON can hold, such as a prompt or a set's contents."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode("ascii")).hexdigest()


def _text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise SetupError(f"{path}: is not in UTF-8, as JSON must be: {error}") from None


def _parse(text: str, place: str) -> Record:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{place}: is not JSON: {error}") from None
    if not isinstance(record, dict):
        raise SetupError(f"{place}: is not a JSON object")
    return record

"""Reading the JSON that sets and runs are stored as, with errors that name the file."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import SetupError

Record = dict[str, Any]

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_LINE_END = re.compile(r"\r\n?")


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
    records = [record for _, record in read_lines(path)]
    if len(records) != 1:
        raise SetupError(f"{path}: is not one JSON object")
    return records[0]


def read_lines(path: Path) -> Iterator[tuple[str, Record]]:
    """Each object of a JSON Lines file, after the words that say where it stands.

    The objects may also be indented over several lines, or be those of one JSON array.
    """
    text = _LINE_END.sub("\n", _text(path.read_bytes()))
    # Not msgspec: a model's reply may hold half of a surrogate pair, which it rejects.
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start, place = gap.end(), f"{path}, line {line}"
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise SetupError(f"{place}: is not JSON: {error}") from None
        if not isinstance(record, dict):
            raise SetupError(f"{place}: is not a JSON object")
        yield place, record


def _text(data: bytes) -> str:
    # `decode` alone would obey a <meta charset> that stands in a model's reply.
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return decode(data)


def typed[T](record: Record, kind: type[T], place: object) -> T:
    """`record` as a msgspec Struct or a dataclass, or an error that names the place and field."""
    try:
        return msgspec.convert(record, kind)
    except msgspec.ValidationError as error:
        raise SetupError(f"{place}: {error}") from None


def digest(value: Any) -> str:
    """The SHA-256 of anything that JSON can hold, such as a prompt or a set's contents."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode("ascii")).hexdigest()

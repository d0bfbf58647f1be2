"""A set's folder: pictures, their answers in metadata.jsonl, and a manifest."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from filingmill_bench_core.records import Record, digest, read_lines, read_manifest
from filingmill_builder.base.errors import SetupError

KIND = "edgar-ocr"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
METADATA = "metadata.jsonl"


@dataclass(frozen=True, slots=True)
class Item:
    """A picture and its answers, the main one first."""

    id: str
    file_name: str
    answers: list[str]
    tags: list[str]
    sha256: str


@dataclass(frozen=True, slots=True)
class TableSet:
    folder: Path
    items: list[Item]

    @property
    def hash(self) -> str:
        return digest([(item.id, item.sha256, item.answers) for item in self.items])

    def image(self, item: Item) -> bytes:
        path = self.folder / item.file_name
        # A set may come from anywhere, and its pictures are sent to a service.
        if Path(item.file_name).is_absolute() or ".." in Path(item.file_name).parts:
            raise SetupError(f"{self.folder}: the picture {item.file_name} is outside the set")
        data = path.read_bytes()
        if hashlib.sha256(data).hexdigest() != item.sha256:
            raise SetupError(f"{path}: is not the picture that {METADATA} describes")
        return data


def open_set(folder: Path) -> TableSet:
    read_manifest(folder / MANIFEST, KIND, FORMAT_VERSION)
    items: dict[str, Item] = {}
    for place, record in read_lines(folder / METADATA):
        item = _item(place, record)
        if items.setdefault(item.id, item) is not item:
            raise SetupError(f"{place}: repeats the id {item.id}")
    if not items:
        raise SetupError(f"{folder / METADATA}: is empty")
    return TableSet(folder, list(items.values()))


def _item(place: str, record: Record) -> Item:
    for key in ("id", "file_name", "sha256"):
        if not isinstance(record.get(key), str):
            raise SetupError(f"{place}: needs {key}, as text")
    answers, tags = record.get("answers"), record.get("tags")
    if not answers or not _texts(answers) or not _texts(tags):
        raise SetupError(f"{place}: needs answers and tags, as lists of text")
    return Item(record["id"], record["file_name"], answers, record["tags"], record["sha256"])


def _texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(text, str) for text in value)

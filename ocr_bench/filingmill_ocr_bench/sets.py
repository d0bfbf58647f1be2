"""A set's folder: pictures, their answers in metadata.jsonl, and a manifest."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from filingmill_bench_core.records import digest, read_lines, read_manifest, typed
from filingmill_builder.base.errors import SetupError

KIND = "edgar-ocr"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
METADATA = "metadata.jsonl"
TIERS = CLEAN, SCANNED, DENSE, FIXED_WIDTH, KOREAN = (
    "clean",
    "scanned",
    "dense",
    "fixed-width",
    "korean",
)


class Item(msgspec.Struct, frozen=True):
    """A picture and its answers, the main one first."""

    id: str
    file_name: str
    answers: Annotated[list[str], msgspec.Meta(min_length=1)]
    tags: list[str]
    sha256: str
    tier: str = CLEAN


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
        item = typed(record, Item, place)
        if items.setdefault(item.id, item) is not item:
            raise SetupError(f"{place}: repeats the id {item.id}")
    if not items:
        raise SetupError(f"{folder / METADATA}: is empty")
    return TableSet(folder, list(items.values()))

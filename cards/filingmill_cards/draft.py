"""What a card is made from, and the generated part of it."""

import json
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any, Protocol

from filingmill_builder.base.errors import SetupError

Record = dict[str, Any]

_SIZE_NAMES = ("1K", "10K", "100K", "1M", "10M", "100M", "1B")


class Folder(Protocol):
    """A dataset or a benchmark set: on a disk, at a URL or on the Hub."""

    name: str

    def read(self, path: str) -> bytes | None: ...

    def files(self, folder: str) -> dict[str, int]: ...


@dataclass
class Draft:
    """Front matter, named sections as lists of Markdown blocks, and charts by path.

    A block is a heading, a paragraph, a table, a fence or an item of a list. It has no blank line.
    """

    front: Record
    sections: dict[str, list[str]]
    charts: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def titled(cls, front: Record) -> Draft:
        return cls(front, {"title": [f"# {front['pretty_name']}"]})

    def chart(self, name: str, title: str, svg: bytes) -> str:
        """Keep a chart, and give the block that shows it."""
        self.charts[f"charts/{name}.svg"] = svg
        return f"![{title}](charts/{name}.svg)"


def config(name: str, split: str, path: str | list[str]) -> Record:
    return {"config_name": name, "data_files": [{"split": split, "path": path}]}


def size_category(rows: int) -> str:
    """The Hub's name for a dataset's size."""
    passed = bisect_right([10**power for power in range(3, 9)], rows)
    return f"{_SIZE_NAMES[passed - 1]}<n<{_SIZE_NAMES[passed]}" if passed else "n<1K"


def read_json(folder: Folder, path: str, newest: int = 1) -> Record:
    """A JSON file of ours, whose format is version `newest` at most."""
    try:
        record: Record = json.loads(folder.read(path) or b"")
        refuse_newer(f"{folder.name}: its {path}", record["format_version"], newest)
    except ValueError, KeyError, TypeError:
        raise SetupError(f"{folder.name}: its {path} is missing, damaged or not ours") from None
    return record


def read_lines(folder: Folder, path: str) -> list[Record]:
    data = folder.read(path)
    if data is None:
        raise SetupError(f"{folder.name}: its {path} is missing")
    try:
        return [json.loads(line) for line in data.splitlines() if line.strip()]
    except ValueError as error:
        raise SetupError(f"{folder.name}: its {path} is not JSON Lines: {error}") from None


def refuse_newer(what: str, version: int, newest: int) -> None:
    if version > newest:
        raise SetupError(
            f"{what} has format version {version}, and this filingmill reads up to {newest}:"
            " install a newer filingmill"
        )

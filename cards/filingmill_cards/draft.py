"""The generated part of a card, the files it is made from, and sections that cards share."""

import json
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any, Protocol

import msgspec

from filingmill_builder.base.errors import SetupError
from filingmill_builder.dataset.manifest import FORMAT_VERSION, STATS
from filingmill_cards.markup import text

type Record = dict[str, Any]

README = "README.md"
PERSONAL_DATA = [
    "## Personal data and takedowns",
    "Filings are public records. They name officers,"
    " directors, shareholders and signers, with their pay, holdings, trades, ages, addresses and"
    " telephone numbers. Some, mostly older ones, give tax, account or identity numbers. Data"
    " protection law may apply to your use of them.",
    "To ask for a filing or a document to be taken down, open a discussion on this dataset's page"
    " and give the filing's `id`. Do not repeat the personal data there.",
]
_SIZE_NAMES = ("1K", "10K", "100K", "1M", "10M", "100M", "1B")


class Folder(Protocol):
    """A dataset or a benchmark set: on a disk, at a URL or on the Hub."""

    name: str

    def read(self, path: str) -> bytes | None: ...

    def files(self, folder: str) -> dict[str, int]: ...


@dataclass
class Draft:
    """Front matter, named sections as lists of Markdown blocks, and other files by path.

    A block is a heading, a paragraph, a table, a fence or an item of a list. It has no blank line.
    """

    front: Record
    sections: dict[str, list[str]]
    files: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def titled(cls, front: Record) -> Draft:
        return cls(front, {"title": [f"# {front['pretty_name']}"]})

    def chart(self, name: str, title: str, svg: bytes) -> str:
        """Keep a chart, and give the block that shows it."""
        self.files[f"charts/{name}.svg"] = svg
        return f"![{title}](charts/{name}.svg)"


def config(name: str, split: str, path: str | list[str]) -> Record:
    return {"config_name": name, "data_files": [{"split": split, "path": path}]}


def address(repository: str | None) -> str:
    """What a reader of the card gives to `load_dataset`, as a literal."""
    return json.dumps(repository or "path/to/this/folder")


def licence(front: Record) -> list[str]:
    chosen = front.get("license_name") or front.get("license")
    names = ", ".join(map(text, chosen if isinstance(chosen, list) else [chosen]))
    terms = (
        f"The publisher offers this dataset under the licence **{names}**."
        if chosen
        else "The publisher has not chosen a licence."
    )
    return ["## Licence", f"{terms} Filers and others may hold rights in the filings themselves."]


def size_category(rows: int) -> str:
    """The Hub's name for a dataset's size."""
    passed = bisect_right([10**power for power in range(3, 9)], rows)
    return f"{_SIZE_NAMES[passed - 1]}<n<{_SIZE_NAMES[passed]}" if passed else "n<1K"


def read_json(folder: Folder, path: str, newest: int = 1) -> Record:
    """A JSON file of ours, whose format is version `newest` at most, or else the dataset's."""
    newest = FORMAT_VERSION if path == STATS else newest
    try:
        record: Record = msgspec.json.decode(folder.read(path) or b"", type=dict)
        refuse_newer(f"{folder.name}: its {path}", record["format_version"], newest)
    except msgspec.DecodeError, KeyError, TypeError:
        raise SetupError(f"{folder.name}: its {path} is missing, damaged or not ours") from None
    return record


def read_lines(folder: Folder, path: str) -> list[Record]:
    data = folder.read(path)
    if data is None:
        raise SetupError(f"{folder.name}: its {path} is missing")
    try:
        return msgspec.json.Decoder(dict).decode_lines(data)
    except msgspec.DecodeError as error:
        raise SetupError(f"{folder.name}: its {path} is not JSON Lines: {error}") from None


def refuse_newer(what: str, version: int, newest: int) -> None:
    if version > newest:
        raise SetupError(
            f"{what} has format version {version}, and this filingmill reads up to {newest}:"
            " install a newer filingmill"
        )

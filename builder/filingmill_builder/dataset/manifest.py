"""`manifest.json`: a dataset's settings, its shards, and what is kept out of it."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from filingmill_builder.base.errors import SetupError

MANIFEST = "manifest.json"
STATS = "stats.json"
KIND = "dataset"
SHARD_PATH = r"data/\w+/\w+/(?:[\w-]+-)?[0-9a-f]{64}\.parquet"
FORMAT_VERSION = 2
DELETED = "deleted by the SEC"
"""The reason of a withdrawal that the daily feed ordered."""


class Settings(Struct, frozen=True):
    """All that decides the rows, besides the inputs. Dates are written as `2025-12-31`."""

    dialect: str = "mmd"
    tokenizer: str = "cl100k_base"
    tokenizer_sha256: str | None = None
    ocr: str | None = None
    ocr_all: bool = False
    forms: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    dated_only: bool = False


class Shard(Struct, frozen=True):
    """`family` is that of its forms. A shard of format 1 has none, and holds every form."""

    path: str
    sha256: str
    bytes: int
    rows: int
    filings: int
    tokens: int
    family: str | None = None


class Withdrawal(Struct, frozen=True, omit_defaults=True):
    """The filing `id`, or one `document` of it, is kept out of the dataset.

    With a `cik` and no `id`, it is the order to keep out every filing of that party. What such an
    order took has the `cik` too. Text with the same `digest` is kept out as well, and what went
    for that reason is the `duplicate_of` what was named.
    """

    id: str | None = None
    document: str | None = None
    cik: str | None = None
    duplicate_of: str | None = None
    digest: str | None = None
    reason: str | None = None
    date: str | None = None

    @property
    def name(self) -> str:
        """What a user types for it: `ID`, `ID/DOCUMENT` or the CIK."""
        return f"{self.id}/{self.document}" if self.document else self.id or self.cik or ""


class Manifest(Struct, frozen=True):
    """Until a build has `finished`, the shards under `data/` may differ from those listed.

    `masked` and `accepted` are the filings whose personal numbers the user has decided on.
    `parent` says what a derived dataset was made from, and how.
    """

    settings: Settings
    shards: tuple[Shard, ...] = ()
    withdrawals: tuple[Withdrawal, ...] = ()
    masked: tuple[str, ...] = ()
    accepted: tuple[str, ...] = ()
    parent: dict[str, Any] | None = None
    finished: bool = False
    format_version: int = FORMAT_VERSION

    @property
    def withdrawn(self) -> tuple[str, ...]:
        """The ids of the filings that are kept out whole."""
        return tuple(
            sorted({each.id for each in self.withdrawals if each.id and not each.document})
        )

    def to_bytes(self) -> bytes:
        """The file, which is always written in the current format."""
        head = {"kind": KIND, "format_version": FORMAT_VERSION}
        stored = head | msgspec.structs.asdict(self) | head | {"withdrawn": self.withdrawn}
        return msgspec.json.format(msgspec.json.encode(stored), indent=1) + b"\n"


class _Label(Struct):
    kind: str
    format_version: int
    withdrawn: tuple[str, ...] = ()


def parse_manifest(data: bytes, name: str) -> Manifest:
    """The manifest of the dataset called `name`. Keys added by later versions are passed over."""
    foreign = SetupError(f"{name}: its {MANIFEST} is not that of a filingmill dataset")
    try:
        label = msgspec.json.decode(data, type=_Label)
        if label.kind != KIND:
            raise foreign
        if label.format_version > FORMAT_VERSION:
            raise SetupError(
                f"{name} has format version {label.format_version}, and this filingmill reads"
                f" up to {FORMAT_VERSION}: install a newer filingmill"
            )
        manifest = msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError, UnicodeError:
        raise foreign from None
    # Format 1 lists only the ids, and a list that 0.1 misread has left garbage among them.
    legible = {id_ for id_ in label.withdrawn if id_.isascii() and id_.isprintable()}
    bare = sorted(legible.difference(manifest.withdrawn))
    return replace(manifest, withdrawals=(*manifest.withdrawals, *map(Withdrawal, bare)))

"""`manifest.json`: the format's version, the settings and each shard's hash."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import json_bytes

MANIFEST = "manifest.json"
KIND = "dataset"
SHARD_PATH = r"data/\w+/\w+/[0-9a-f]{64}\.parquet"
FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Settings:
    """All that decides the rows, besides the inputs. Dates are written as `2025-12-31`."""

    dialect: str = "mmd"
    tokenizer: str = "cl100k_base"
    tokenizer_sha256: str | None = None
    ocr: str | None = None
    ocr_all: bool = False
    forms: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None


@dataclass(frozen=True, slots=True)
class Shard:
    path: str
    sha256: str
    bytes: int
    rows: int
    filings: int
    tokens: int


@dataclass(frozen=True, slots=True)
class Manifest:
    """Until a build has `finished`, the shards under `data/` may differ from those listed."""

    settings: Settings
    shards: tuple[Shard, ...] = ()
    withdrawn: tuple[str, ...] = ()
    finished: bool = False

    def to_bytes(self) -> bytes:
        return json_bytes(
            {"kind": KIND, "format_version": FORMAT_VERSION, **asdict(self)}, indent=1
        )


def parse_manifest(data: bytes, name: str) -> Manifest:
    """The manifest of the dataset called `name`. Keys added by later versions are passed over."""
    try:
        stored = json.loads(data)
        if stored["kind"] != KIND:
            raise KeyError("kind")
        if stored["format_version"] > FORMAT_VERSION:
            raise SetupError(
                f"{name} has format version {stored['format_version']}, and this filingmill reads"
                f" up to {FORMAT_VERSION}: install a newer filingmill"
            )
        settings = {**stored["settings"], "forms": tuple(stored["settings"]["forms"])}
        return Manifest(
            _known(Settings, settings),
            tuple(_known(Shard, shard) for shard in stored["shards"]),
            tuple(stored["withdrawn"]),
            stored["finished"],
        )
    except ValueError, KeyError, TypeError:
        raise SetupError(f"{name}: its {MANIFEST} is not that of a filingmill dataset") from None


def _known[Record: (Settings, Shard)](record: type[Record], stored: dict[str, Any]) -> Record:
    return record(**{f.name: stored[f.name] for f in fields(record) if f.name in stored})

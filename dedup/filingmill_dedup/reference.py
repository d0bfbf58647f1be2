"""A reference corpus as parts that can be scanned apart, whether it is files or on the Hub."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

lazy import datasets
lazy from huggingface_hub import HfApi

from filingmill_builder.base.errors import FilingmillError, ServiceError, SetupError, require
from filingmill_builder.base.hub_names import hub_name
from filingmill_dedup.reference_files import (
    Page,
    Part,
    file_parts,
    is_data_file,
    pages_of_tables,
    reference_files,
)

_DEFAULT_CONFIGS = frozendict({"allenai/c4": "en"})
_WITH_CONFIG = re.compile(r"(.+):([\w.-]+)")
_NUMBERED = re.compile(r"(.*?)[-._]?(\d{3,})-of-(\d{3,})(.*)")


@dataclass(frozen=True)
class Reference:
    """`name` holds no path of this machine. `gaps` tells of files that are known to be absent.

    `revisions` has the commit of each dataset that is on the Hub.
    """

    name: str
    parts: list[Part]
    gaps: list[str]
    revisions: dict[str, str]


def find_reference(inputs: Sequence[str], config: str | None, column: str) -> Reference:
    if not inputs:
        raise SetupError("name a reference: files, folders, or a Hub dataset such as allenai/c4")
    names: list[str] = []
    files: list[Path] = []
    parts: list[Part] = []
    revisions: dict[str, str] = {}
    for given in dict.fromkeys(inputs):
        named = _WITH_CONFIG.fullmatch(given)
        repository, own_config = named.groups() if named else (given, None)
        if (hub := hub_name(repository)) and not (hub == given and is_data_file(given)):
            name, revisions[hub], found = _hub_parts(hub, own_config or config, column)
            names.append(name)
            parts += found
        else:
            names.append(_NUMBERED.sub(r"\1", Path(given).resolve().name) or "numbered files")
            files += reference_files(Path(given))
    if config and not parts:
        raise SetupError("a config belongs to a Hub dataset, and the reference is files")
    files = list(dict.fromkeys(files))
    parts += [part for file in files for part in file_parts(file, column)]
    first, *others = sorted(set(names))
    name = f"{first} and {len(others)} more" if others else first
    return Reference(name, parts, _gaps(files), revisions)


def _gaps(files: list[Path]) -> list[str]:
    """Names such as `c4-train.00007-of-01024.json.gz` say how many files there should be."""
    seen: dict[tuple[str, int], set[int]] = defaultdict(set)
    for file in files:
        if match := _NUMBERED.fullmatch(file.name):
            seen[match[1], int(match[3])].add(int(match[2]))
    return [
        f"{stem or 'the reference'}: only {len(numbers):,} of its {total:,} files were given"
        for (stem, total), numbers in seen.items()
        if len(numbers) < total
    ]


def _hub_parts(repository: str, config: str | None, column: str) -> tuple[str, str, list[Part]]:
    """The reference's name, its present revision, and every file of every split at that."""
    require("hub", "datasets", "huggingface_hub")
    config = config or _DEFAULT_CONFIGS.get(repository)
    try:
        revision = HfApi().dataset_info(repository).sha or "main"
        splits = _splits(repository, config, revision)
    except Exception as error:  # `datasets` and each file system under it raise kinds of their own
        cause = " ".join(str(error).split())
        raise SetupError(
            f"{repository} is not a file here, and cannot be read from the Hub: {cause}"
        ) from error
    parts: list[Part] = [
        _HubPart(repository, config, revision, str(split), index, column)
        for split, stream in splits.items()
        for index in range(stream.num_shards)
    ]
    return f"{repository}:{config}" if config else repository, revision, parts


@dataclass(frozen=True)
class _HubPart:
    """One file of a Hub dataset, streamed through `datasets`."""

    repository: str
    config: str | None
    revision: str
    split: str
    index: int
    column: str

    @property
    def name(self) -> str:
        return f"{self.repository}, {self.split} file {self.index + 1}"

    @property
    def size(self) -> float:
        return math.inf

    def pages(self, skip: int) -> Iterator[Page]:
        try:
            stream = _splits(self.repository, self.config, self.revision)[self.split]
            tables = stream.shard(stream.num_shards, self.index).with_format("arrow").iter(1000)
            yield from islice(pages_of_tables(tables, self.column), skip, None)
        except FilingmillError:
            raise
        except Exception as error:
            raise ServiceError(f"could not be streamed: {error}") from error


@cache
def _splits(repository: str, config: str | None, revision: str) -> Any:
    with _hub_only(datasets.config):
        return datasets.load_dataset(repository, config, revision=revision, streaming=True)


@contextmanager
def _hub_only(settings: Any) -> Iterator[None]:
    """Left alone, `datasets` also calls a download counter and the viewer, on other hosts."""
    before = settings.HF_UPDATE_DOWNLOAD_COUNTS, settings.USE_PARQUET_EXPORT
    settings.HF_UPDATE_DOWNLOAD_COUNTS = settings.USE_PARQUET_EXPORT = False
    try:
        yield
    finally:
        settings.HF_UPDATE_DOWNLOAD_COUNTS, settings.USE_PARQUET_EXPORT = before

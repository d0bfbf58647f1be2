"""A reference on the Hugging Face Hub, streamed through `datasets` a file at a time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from filingmill_builder.base.errors import FilingmillError, ServiceError, SetupError, require
from filingmill_dedup.pages import Page, Part, pages_of_tables

_DEFAULT_CONFIGS = {"allenai/c4": "en"}


def hub_parts(repository: str, config: str | None, column: str) -> tuple[str, str, list[Part]]:
    """The reference's name, its present revision, and every file of every split at that."""
    require("hub", "datasets", "huggingface_hub")
    from huggingface_hub import HfApi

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
    import datasets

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

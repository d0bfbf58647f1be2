"""Shard files: their names, and reading and writing them a row group at a time."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import file_sha256
from filingmill_builder.dataset.manifest import FORMAT_VERSION
from filingmill_builder.dataset.schema import SCHEMA
from filingmill_builder.dataset.store import Store

GROUP_BYTES = 16_000_000

# A shard is named by its hash, so no crash can leave a name that stands for other bytes.
_SHARD = re.compile(r"(data/[^/]+/[^/]+)/(pending-)?([0-9a-f]{64})\.parquet")
_LOOKED_UP = ["id", "tokens", "form_type", "company", "cik", "sic", "filing_date", "period"]
_REPEATING = ["source", "form_type", "sic", "source_format", "converter_version"]


def folder_of(source: str, year: int | None) -> str:
    return f"data/{source}/{year or 'undated'}"


def shard_path(folder: str, sha256: str, pending: bool = False) -> str:
    return f"{folder}/{'pending-' if pending else ''}{sha256}.parquet"


def parse_path(path: str) -> tuple[str, str, bool]:
    """The arguments of `shard_path` that give `path`."""
    match = _SHARD.fullmatch(path)
    assert match, path
    return match[1], match[3], bool(match[2])


def list_shards(store: Store) -> dict[str, int]:
    """The size of each shard that lies in the dataset, by path."""
    files = {path: size for path, size in store.files("data").items() if path.endswith(".parquet")}
    for path in files:
        if not _SHARD.fullmatch(path):
            raise SetupError(f"{store.name}: {path} is not a shard of ours: move it elsewhere")
    return files


def read_groups(
    store: Store, path: str, columns: Sequence[str] | None = None
) -> Iterator[pa.Table]:
    with _opened(store, path) as file:
        for index in range(file.num_row_groups):
            yield file.read_row_group(index, columns, use_threads=False)


def read_rows(
    store: Store, path: str, columns: Sequence[str] | None = None
) -> Iterator[dict[str, Any]]:
    for group in read_groups(store, path, columns):
        for batch in group.to_batches(max_chunksize=1024):
            yield from batch.to_pylist()


def write_shard(
    store: Store, folder: str, groups: Iterable[pa.Table], pending: bool = False
) -> str | None:
    """Write each table as a row group. Gives the shard's path, or None if there was no row."""
    with store.scratch() as scratch:
        file = os.path.join(scratch, "shard")
        rows = 0
        # Arrow cannot open a path that the locale's encoding does not cover.
        with (
            open(file, "wb") as stream,
            pq.ParquetWriter(
                stream,
                SCHEMA,
                compression="lz4" if pending else "zstd",
                compression_level=None if pending else 3,
                use_dictionary=_REPEATING,
                write_statistics=_LOOKED_UP,
                write_page_index=True,
                write_page_checksum=True,
                write_batch_size=64,  # A page can end only between batches, and texts are long.
            ) as writer,
        ):
            writer.add_key_value_metadata({"filingmill.format_version": str(FORMAT_VERSION)})
            for group in groups:
                if len(group):
                    writer.write_table(group, len(group))
                    rows += len(group)
        if not rows:
            return None
        path = shard_path(folder, file_sha256(file), pending)
        store.put(file, path)
        return path


@contextmanager
def _opened(store: Store, path: str) -> Iterator[pq.ParquetFile]:
    with store.open(path) as file:
        try:
            yield pq.ParquetFile(file, pre_buffer=not store.local, page_checksum_verification=True)
        except (pa.ArrowInvalid, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise SetupError(
                f"{store.name}: {path} is damaged ({error}): delete it and build again"
            ) from None

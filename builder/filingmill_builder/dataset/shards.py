"""Shard files: their names, and reading and writing them a row group at a time."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
import pyarrow.parquet as pq

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import file_sha256
from filingmill_builder.dataset.editing import Row, upgrade
from filingmill_builder.dataset.filters import family_of
from filingmill_builder.dataset.manifest import FORMAT_VERSION
from filingmill_builder.dataset.schema import SCHEMA, plain_rows, table_of
from filingmill_builder.dataset.store import Store

GROUP_BYTES = 16_000_000
_AT_ONCE = 1024

# A shard is named by its hash, so no crash can leave a name that stands for other bytes.
_SHARD = re.compile(r"(data/[^/]+/[^/]+/(?:[\w-]+?-)??)(pending-)?([0-9a-f]{64})\.parquet")
_LOOKED_UP = ["id", "tokens", "form_type", "company", "cik", "sic", "filing_date", "period"]
_REPEATING = ["source", "form_type", "sic", "source_format", "converter_version", "language"]
_NOT_IN_FORMAT_1 = {"documents", "audit", *SCHEMA.names[SCHEMA.names.index("sections") :]}


def shelf_of(source: str, year: int | None, form_type: str | None) -> str:
    """How the path of a filing's shard starts. Only filings of one shelf share a shard.

    >>> shelf_of("edgar", 2024, "10-K/A")
    'data/edgar/2024/10-K-'
    """
    return f"data/{source}/{year or 'undated'}/{family_of(form_type)}-"


def family_on(shelf: str) -> str | None:
    """The family of forms on a shelf. Format 1 has none."""
    return shelf.rpartition("/")[2].removesuffix("-") or None


def parse_path(path: str) -> tuple[str, str, bool]:
    """A shard's shelf and hash, and whether it is pending."""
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
    """A shard's row groups in the current schema. What format 1 lacks is worked out on the way."""
    with _opened(store, path) as file:
        lacking = "sections" not in file.schema_arrow.names
        upgrading = lacking and (columns is None or not _NOT_IN_FORMAT_1.isdisjoint(columns))
        before = None
        for index in range(file.num_row_groups):
            group = file.read_row_group(index, None if upgrading else columns, use_threads=False)
            if upgrading:
                rows = [before := upgrade(row, before) for row in plain_rows(group)]
                names = dict.fromkeys(name.partition(".")[0] for name in columns or SCHEMA.names)
                group = table_of(rows).select(list(names))
            yield group


def read_rows(store: Store, path: str, columns: Sequence[str] | None = None) -> Iterator[Row]:
    for group in read_groups(store, path, columns):
        for batch in group.to_batches(max_chunksize=_AT_ONCE):
            yield from batch.to_pylist()


def read_filings(
    store: Store, path: str, columns: Sequence[str] | None = None
) -> Iterator[list[Row]]:
    """The rows of each filing together, with dates and times as integers. It needs `id`."""
    groups = read_groups(store, path, columns)
    slices = (
        group.slice(at, _AT_ONCE) for group in groups for at in range(0, len(group), _AT_ONCE)
    )
    rows = (row for table in slices for row in plain_rows(table))
    return (list(parts) for _, parts in groupby(rows, itemgetter("id")))


def write_shard(
    store: Store, shelf: str, groups: Iterable[pa.Table], pending: bool = False, level: int = 3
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
                compression_level=None if pending else level,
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
        path = f"{shelf}{'pending-' if pending else ''}{file_sha256(file)}.parquet"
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

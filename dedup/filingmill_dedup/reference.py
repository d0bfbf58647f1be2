"""A reference corpus as parts that can be scanned apart, from Parquet, JSON Lines or the Hub."""

import io
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

import pyarrow as pa
import pyarrow.parquet as pq
lazy import datasets
lazy from huggingface_hub import HfApi

from filingmill_builder.base.errors import (
    FilingmillError,
    InputError,
    ServiceError,
    SetupError,
    require,
)
from filingmill_builder.base.hub_names import hub_name

_SUFFIXES = (".json", ".jsonl", ".ndjson", ".gz", ".zst", ".bz2", ".parquet")
_PACKINGS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"BZh": "bz2",
    b"\xff\xfe": "utf-16",
    b"\xfe\xff": "utf-16",
}
# What `datasets` keeps beside its data.
_NO_PAGES = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json")
_LFS_POINTER = b"version https://git-lfs"
_TEXT_TO_PACKED = 3
PART_BYTES = 128_000_000
LINE_BYTES = 256_000_000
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


class Page(NamedTuple):
    """One record of a reference. If it could not be read, it has a `fault` and no text."""

    text: str
    url: object = None
    fault: str = ""


class Part(Protocol):
    """A stretch of a reference. Its `repr` changes when its pages do, and names its checkpoint."""

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> float:
        """Roughly how many bytes of text it has."""

    def pages(self, skip: int) -> Iterator[Page]:
        """The pages after the first `skip`. Raises InputError or ServiceError if it must stop."""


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
        if (hub := hub_name(repository)) and not (hub == given and _is_data_file(given)):
            name, revisions[hub], found = _hub_parts(hub, own_config or config, column)
            names.append(name)
            parts += found
        else:
            names.append(_NUMBERED.sub(r"\1", Path(given).resolve().name) or "numbered files")
            files += _reference_files(Path(given))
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


def _pages_of_tables(tables: Iterable[Any], column: str) -> Iterator[Page]:
    """The pages in Arrow tables or record batches."""
    for table in tables:
        if column not in table.schema.names:
            raise InputError(_no_text(column, table.schema.names))
        texts = table[column].to_pylist()
        urls = table["url"].to_pylist() if "url" in table.schema.names else [None] * len(texts)
        for text, url in zip(texts, urls, strict=True):
            if isinstance(text, str | None):
                yield Page(text or "", url)
            else:
                raise InputError(f'its "{column}" is {type(text).__name__}, and not text')


def _no_text(column: str, others: Iterable[str]) -> str:
    return f'has no "{column}": choose among {", ".join(list(others)[:20])} with --text-field'


def _is_data_file(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def _reference_files(path: Path) -> list[Path]:
    """The file itself, or the data files below a folder."""
    if not path.is_dir():
        if not path.is_file():
            raise SetupError(f"{path}: no such file or folder")
        return [path.resolve()]
    if (path / "manifest.json").is_file() and (path / "data").is_dir():
        path /= "data"
    found = [
        file.resolve()
        for file in sorted(path.rglob("*"))
        if _is_data_file(file.name)
        and file.name not in _NO_PAGES
        and file.is_file()
        and not any(name.startswith(".") for name in file.relative_to(path).parts)
    ]
    if not found:
        raise SetupError(f"{path} has no file that ends in {', '.join(_SUFFIXES)}")
    return found


def file_parts(path: Path, column: str) -> list[Part]:
    """A large file is shared among workers, unless it cannot be read from its middle."""
    status = path.stat()
    with path.open("rb") as file:
        head = file.read(4)
    packing = next((name for mark, name in _PACKINGS.items() if head.startswith(mark)), None)
    kind = _Parquet if head == b"PAR1" else _Lines
    step = status.st_size + 1 if packing else PART_BYTES
    return [
        kind(path, status.st_mtime_ns, column, packing, start, min(start + step, status.st_size))
        for start in range(0, status.st_size or 1, step)
    ]


@dataclass(frozen=True)
class _FilePart:
    """The lines that begin from byte `start` and before `end`, or that share of the row groups."""

    path: Path
    modified: int
    column: str
    packing: str | None
    start: int
    end: int

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def size(self) -> float:
        return (self.end - self.start) * (_TEXT_TO_PACKED if self.packing else 1)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowException, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            cause = cause.replace(str(self.path), self.name)
            raise InputError(f"is cut off, damaged or unreadable: {cause}") from None


class _Parquet(_FilePart):
    def pages(self, skip: int) -> Iterator[Page]:
        with self._reading(), self.path.open("rb") as raw:
            file = pq.ParquetFile(raw)
            names = file.schema_arrow.names
            if self.column not in names:
                raise InputError(_no_text(self.column, names))
            count, size = file.num_row_groups, self.path.stat().st_size
            groups = [n for n in range(count) if self.start <= n * size // count < self.end]
            wanted = [name for name in names if name in (self.column, "url")]
            tables = file.iter_batches(256, groups, wanted, use_threads=False)
            yield from islice(_pages_of_tables(tables, self.column), skip, None)


class _Lines(_FilePart):
    def pages(self, skip: int) -> Iterator[Page]:
        with self._reading():
            for number, line in islice(self._lines(), skip, None):
                yield self._page(number, line)

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        with self.path.open("rb") as raw:
            if self.start:
                raw.seek(self.start - 1)
                raw.readline(LINE_BYTES)
            position, number = raw.tell(), 0
            file = _unpacked(raw, self.packing) if self.packing else raw
            while (self.packing or position < self.end) and (line := file.readline(LINE_BYTES)):
                if len(line) == LINE_BYTES:
                    raise InputError(f"has a line of over {LINE_BYTES // 1_000_000} MB")
                if not position and line.startswith(_LFS_POINTER):
                    raise InputError("is a Git LFS pointer: fetch the file with `git lfs pull`")
                position, number = position + len(line), number + 1
                if not line.isspace():
                    yield number, line

    def _page(self, number: int, line: bytes) -> Page:
        try:
            record = json.loads(line)
            text = record[self.column]
            if isinstance(text, str | None):
                return Page(text or "", record.get("url"))
            fault = f'has a "{self.column}" that is not text'
        except KeyError:
            fault = _no_text(self.column, record)
        except UnicodeError:
            fault = "is not UTF-8"
        except ValueError, TypeError, RecursionError:
            fault = "is not a JSON object: a reference is JSON Lines or Parquet"
        counted_from = f" after byte {self.start:,}" if self.start else ""
        return Page("", fault=f"line {number:,}{counted_from} {fault}")


def _unpacked(raw: BinaryIO, packing: str) -> BinaryIO:
    if packing == "utf-16":
        stream = pa.transcoding_input_stream(pa.PythonFile(raw, "r"), packing, "utf-8")
    else:
        stream = pa.CompressedInputStream(raw, packing)
    return io.BufferedReader(stream, 1 << 20)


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
            yield from islice(_pages_of_tables(tables, self.column), skip, None)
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

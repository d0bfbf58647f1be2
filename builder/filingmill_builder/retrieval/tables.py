"""The figures of many filings as one long table, in Parquet or CSV."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.files import StrPath, replacing
from filingmill_builder.base.outputs import output_file
from filingmill_builder.convert.batch import Outcome
from filingmill_builder.convert.result import Filing
from filingmill_builder.figures.frames import FIGURE_COLUMNS, long_columns
from filingmill_builder.inputs import Paths
from filingmill_builder.model.reading import Options
from filingmill_builder.retrieval.filings import map_filings

FORMAT_VERSION = 1

_IDENTITY = pa.schema(
    [
        *((name, pa.string()) for name in ("id", "source", "company", "cik", "form_type")),
        *((name, pa.date32()) for name in ("filing_date", "period")),
    ]
)
_PLACE = [(name, pa.string()) for name in ("input", "document", "item", "title")]
SCHEMA = pa.schema([*_IDENTITY, *_PLACE, *FIGURE_COLUMNS], {"format_version": str(FORMAT_VERSION)})
_ROWS_A_GROUP = 100_000
_CSV_START = "\ufeffid,source,company,".encode()
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True, slots=True)
class TablesSummary:
    """The file that was written, its rows, and each input that was not converted in full."""

    path: str
    figures: int
    statuses: dict[str, int]
    problems: tuple[Outcome, ...]


def write_figures(
    inputs: Paths,
    output: StrPath,
    options: Options,
    workers: int | None,
    on_problem: Callable[[Outcome], object] | None = None,
) -> TablesSummary:
    path = output_file(output, inputs, "figures.parquet", (b"PAR1", _CSV_START))
    if not path.lower().endswith((".parquet", ".csv")):
        raise SetupError(f"{path}: the file's name must end in .parquet or .csv")
    _refuse_other_parquet(path)
    results = map_filings(inputs, _figures_of, options, workers)
    statuses: Counter[str] = Counter()
    problems = []

    def batches() -> Iterator[pa.RecordBatch]:
        for outcome, batch in results:
            statuses[outcome.status] += 1
            if outcome.status not in ("converted", "skipped"):
                problems.append(Outcome(outcome.input, outcome.status, outcome.causes))
                if on_problem:
                    on_problem(outcome)
            if batch is not None:
                yield batch

    with replacing(path) as file:
        count = (_write_csv if path.lower().endswith(".csv") else _write_parquet)(file, batches())
    return TablesSummary(path, count, dict(statuses), tuple(problems))


def _refuse_other_parquet(path: str) -> None:
    try:
        names = pq.read_schema(path).names
    except OSError, pa.ArrowInvalid:
        return
    if "period_from" not in names:
        raise SetupError(f"{path} is no earlier result of this command: delete it, or name another")


def _figures_of(filing: Filing, name: str) -> tuple[pa.RecordBatch, list[str]]:
    figures = filing.figures
    items = [each for each in filing.all_sections if each.item]
    places = [
        (
            next(
                (x.type or None for x in filing.documents if x.start <= table.start < x.end), None
            ),
            next((x.item for x in items if x.start <= table.start < x.end), None),
            table.title,
        )
        for table in filing.tables
    ]
    columns = [
        pa.repeat(pa.scalar(getattr(filing.metadata, x.name), x.type), len(figures))
        for x in _IDENTITY
    ]
    # A name that is no UTF-8 comes with surrogates, which Arrow refuses.
    columns.append(pa.repeat(name.encode("utf-8", "replace").decode(), len(figures)))
    columns += [pa.array([places[x.table][at] for x in figures], pa.string()) for at in range(3)]
    return pa.record_batch([*columns, *long_columns(figures).values()], schema=SCHEMA), []


def _write_parquet(file: BinaryIO, batches: Iterable[pa.RecordBatch]) -> int:
    count = written = 0
    group = []
    with pq.ParquetWriter(file, SCHEMA, compression="zstd") as writer:
        for batch in batches:
            group.append(batch)
            count += len(batch)
            if count - written >= _ROWS_A_GROUP:
                writer.write_table(pa.Table.from_batches(group))
                group, written = [], count
        writer.write_table(pa.Table.from_batches(group, SCHEMA))
    return count


def _write_csv(file: BinaryIO, batches: Iterable[pa.RecordBatch]) -> int:
    """With a byte-order mark, by which a spreadsheet knows UTF-8."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text)
    writer.writerow(SCHEMA.names)
    count = 0
    for batch in batches:
        columns = [map(_for_a_spreadsheet, column.to_pylist()) for column in batch.columns]
        writer.writerows(zip(*columns, strict=True))
        count += len(batch)
    text.detach()
    return count


def _for_a_spreadsheet(value: object) -> object:
    """A filing's text must not run as a formula, so such text gains an apostrophe."""
    if isinstance(value, list):
        value = " > ".join(value)
    if isinstance(value, Decimal):
        return f"{value:f}".rstrip("0").removesuffix(".")
    return (
        f"'{value}"
        if isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA)
        else value
    )

"""Figures as Arrow tables: one table of a filing in its own shape, or many as one long table."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import pyarrow as pa

from filingmill_builder.model.blocks import Table
from filingmill_builder.model.figure import Figure

_TEXTS = pa.list_(pa.string())
FIGURE_COLUMNS = pa.schema(
    [
        ("table", pa.int32()),
        ("row", pa.int32()),
        ("column", pa.int32()),
        ("page", pa.string()),
        ("page_index", pa.int32()),
        ("label", pa.string()),
        ("parents", _TEXTS),
        ("headers", _TEXTS),
        ("text", pa.string()),
        ("value", pa.decimal128(38, 12)),
        ("unit", pa.string()),
        ("period_end", pa.date32()),
        ("months", pa.int32()),
        ("marks", _TEXTS),
        ("concept", pa.string()),
        ("scale_from", pa.string()),
        ("period_from", pa.string()),
    ]
)


def long_columns(figures: Sequence[Figure]) -> dict[str, pa.Array]:
    """A column for each of `FIGURE_COLUMNS`. A value too long for its type is null."""
    columns = {name: [getattr(x, name) for x in figures] for name in FIGURE_COLUMNS.names}
    columns["value"] = [value if _fits(value) else None for value in columns["value"]]
    return {field.name: pa.array(columns[field.name], field.type) for field in FIGURE_COLUMNS}


def _fits(value: Decimal | None) -> bool:
    return value is not None and value.adjusted() < 26 and int(value.as_tuple().exponent) >= -12


def wide_table(table: Table, figures: Sequence[Figure]) -> pa.Table:
    """The rows under the header. A column of figures holds their values, and any other its text.

    Where a column of figures also has words, or numbers whose scale is unknown, a second column
    named `... (as filed)` keeps its text.
    """
    grid = table.grid()
    body = grid[table.header_rows :]
    values = {(x.row - table.header_rows, x.column): x.value for x in figures}
    numeric = {column for _, column in values}
    columns: dict[str, pa.Array] = {}
    for column, name in enumerate(_names(grid[: table.header_rows], table.width)):
        texts = [" ".join(row[column].split()) or None for row in body]
        if column not in numeric:
            columns[name] = pa.array(texts, pa.string())
            continue
        numbers = [values.get((row, column)) for row in range(len(body))]
        columns[name] = pa.array([None if x is None else float(x) for x in numbers], pa.float64())
        own = [
            text if text != " ".join(row[0].split()) else None
            for text, row in zip(texts, body, strict=True)
        ]
        if any(text and number is None for text, number in zip(own, numbers, strict=True)):
            columns[f"{name} (as filed)"] = pa.array(own, pa.string())
    return pa.table(columns)


def _names(header: list[list[str]], width: int) -> list[str]:
    """Each column's headers joined, and made distinct."""
    names = []
    uses: Counter[str] = Counter()
    for column in range(width):
        texts = dict.fromkeys(" ".join(row[column].split()) for row in header)
        name = " ".join(filter(None, texts)) or (f"column {column + 1}" if column else "label")
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names

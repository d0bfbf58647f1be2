"""The columns of a shard, and Python rows to and from Arrow tables.

A released column never changes its name, type or meaning. `pyarrow.array` could make the tables,
but first imports pandas wherever that is installed, which takes longer than a small build.
"""

from array import array
from collections.abc import Iterable
from itertools import accumulate, chain
from typing import Any

import pyarrow as pa

from filingmill_builder.dataset.editing import Row


def _struct(**fields: pa.DataType) -> pa.DataType:
    return pa.struct(list(fields.items()))


_TEXT, _COUNT, _MOMENT = pa.string(), pa.int64(), pa.timestamp("ms", tz="UTC")
_FILER = _struct(role=_TEXT, name=_TEXT, cik=_TEXT, sic=_TEXT)
_DOCUMENT = _struct(
    type=_TEXT,
    file_name=_TEXT,
    source_format=_TEXT,
    start=_COUNT,
    end=_COUNT,
    tokens=_COUNT,
    number=_COUNT,
    digest=_TEXT,
)
_SECTION = _struct(
    title=_TEXT, level=_COUNT, item=_TEXT, part=_TEXT, start=_COUNT, end=_COUNT, page=_TEXT
)
_PAGE = _struct(page_index=_COUNT, page=_TEXT, start=_COUNT, end=_COUNT)
_AUDIT = _struct(
    coverage=pa.float64(),
    words=_COUNT,
    words_kept=_COUNT,
    cells=_COUNT,
    cells_kept=_COUNT,
    omissions=_COUNT,
    plain=_COUNT,
    ocr_pages=_COUNT,
    blocks_plain=_COUNT,
    layout_faults=pa.list_(_TEXT),
)

COLUMNS: list[tuple[str, Any, str]] = [
    ("id", pa.string(), "Accession or receipt number, else the SHA-256 of the source"),
    ("text", pa.string(), "The filing as Markdown"),
    ("tokens", pa.int64(), "Exact number of tokens in text"),
    ("source", pa.string(), "edgar, dart or other"),
    ("form_type", pa.string(), "Form or report type, such as 10-K"),
    ("company", pa.string(), "Name of the main filer"),
    ("cik", pa.string(), "The main filer's Central Index Key, of ten digits"),
    ("sic", pa.string(), "The main filer's industry code"),
    ("filers", pa.list_(_FILER), "Every party to the filing, with its role"),
    ("filing_date", pa.date32(), "Day of filing"),
    ("accepted", _MOMENT, "Time of acceptance"),
    ("period", pa.date32(), "End of the period reported on"),
    ("url", pa.string(), "Where the filing is published"),
    ("has_ocr", pa.bool_(), "Some pages were read by OCR, which the audit cannot check"),
    ("complete", pa.bool_(), "No part of the filing is only a placeholder"),
    ("unread", pa.list_(pa.string()), "Why each placeholder is there"),
    ("audit", _AUDIT, "What the source shows and how much of it the text has"),
    ("documents", pa.list_(_DOCUMENT), "Each document, which is text[start:end]"),
    ("source_format", pa.string(), "Format of the first document, such as html, xml or text"),
    ("source_sha256", pa.string(), "SHA-256 of the source"),
    ("source_bytes", pa.int64(), "Size of the source"),
    ("text_bytes", pa.int64(), "Size of text in UTF-8"),
    ("converter_version", pa.string(), "Version of filingmill that wrote the row"),
    ("part", pa.int32(), "Place of this row among its filing's rows, from 1"),
    ("parts", pa.int32(), "Number of the filing's rows, which is 1 unless its text is over 32 MB"),
    ("sections", pa.list_(_SECTION), "Each Part, Item, Note or other heading, with its text"),
    ("pages", pa.list_(_PAGE), "Each page, with its printed number"),
    ("language", pa.string(), "Main language of text, such as en or ko"),
    ("table_share", pa.float64(), "Share of text that is in tables, from 0 to 1"),
    ("digit_share", pa.float64(), "Share of text that is digits"),
    ("repeated_line_share", pa.float64(), "Share of text in lines that repeat an earlier line"),
    ("has_personal_data", pa.bool_(), "Text seems to hold a personal or bank account number"),
    ("corrected", _MOMENT, "Time of the SEC's latest correction"),
]
"""Each column's name, type and meaning."""

SCHEMA = pa.schema([(name, type_) for name, type_, _ in COLUMNS])


def table_of(rows: list[Row]) -> pa.Table:
    """Rows that have every column. Text may be in UTF-8; dates and times are Arrow's integers."""
    return pa.Table.from_arrays(_children(rows, SCHEMA), schema=SCHEMA)


def plain_rows(table: pa.Table) -> list[Row]:
    """The rows as `table_of` takes them, with dates and times as integers."""
    for at, field in enumerate(table.schema):
        if pa.types.is_temporal(field.type):
            whole = pa.int64() if field.type.bit_width == 64 else pa.int32()
            views = pa.chunked_array([chunk.view(whole) for chunk in table[at].chunks], whole)
            table = table.set_column(at, field.name, views)
    rows: list[Row] = table.to_pylist()
    return rows


def column_of(values: list[Any], type_: pa.DataType) -> pa.Array:
    if pa.types.is_struct(type_):
        return pa.StructArray.from_arrays(_children(values, type_), fields=list(type_))
    children, present = None, None
    if None in values:
        present = _bits([value is not None for value in values])
        blank: Any = b"" if pa.types.is_string(type_) or pa.types.is_list(type_) else 0
        values = [blank if value is None else value for value in values]
    data: list[Any]
    if pa.types.is_list(type_):
        data, children = (
            [_offsets(values)],
            [column_of(list(chain.from_iterable(values)), type_.value_type)],
        )
    elif pa.types.is_string(type_):
        texts = [value.encode() if isinstance(value, str) else value for value in values]
        data = [_offsets(texts), b"".join(texts)]
    elif pa.types.is_boolean(type_):
        data = [_bits(values)]
    else:
        code = "d" if pa.types.is_floating(type_) else "q" if type_.bit_width == 64 else "i"
        data = [array(code, values)]
    buffers = [present and pa.py_buffer(present), *map(pa.py_buffer, data)]
    return pa.Array.from_buffers(type_, len(values), buffers, children=children)


def _children(records: list[Row], fields: Iterable[pa.Field]) -> list[pa.Array]:
    named = [(field.name, field.type) for field in fields]
    return [column_of([record[name] for record in records], type_) for name, type_ in named]


def _offsets(values: list[Any]) -> array[int]:
    return array("i", accumulate(map(len, values), initial=0))


def _bits(flags: list[bool]) -> bytes:
    digits = "".join(["1" if flag else "0" for flag in reversed(flags)])
    return int(digits or "0", 2).to_bytes(len(flags) // 8 + 1, "little")

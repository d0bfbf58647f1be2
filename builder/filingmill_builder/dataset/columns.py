"""Python values as Arrow columns.

`pyarrow.array` does this too, but first imports pandas wherever that is installed, which takes
longer than the rest of a small build and doubles its memory.
"""

from array import array
from collections.abc import Iterable
from itertools import accumulate, chain
from typing import Any

import pyarrow as pa

from filingmill_builder.dataset.schema import SCHEMA


def table_of(rows: list[dict[str, Any]]) -> pa.Table:
    """Rows that have every column. Text may be in UTF-8; dates and times are Arrow's integers."""
    return pa.Table.from_arrays(_children(rows, SCHEMA), schema=SCHEMA)


def column_of(values: list[Any], type_: pa.DataType) -> pa.Array:
    if pa.types.is_struct(type_):
        return pa.StructArray.from_arrays(_children(values, type_), fields=list(type_))
    children, present = None, None
    if None in values:
        present = _bits([value is not None for value in values])
        blank = b"" if pa.types.is_string(type_) else 0
        values = [blank if value is None else value for value in values]
    data: list[Any]
    if pa.types.is_list(type_):
        data, children = [_offsets(values)], [column_of(list(chain(*values)), type_.value_type)]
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


def _children(records: list[dict[str, Any]], fields: Iterable[pa.Field]) -> list[pa.Array]:
    named = [(field.name, field.type) for field in fields]
    return [column_of([record[name] for record in records], type_) for name, type_ in named]


def _offsets(values: list[Any]) -> array[int]:
    return array("i", accumulate(map(len, values), initial=0))


def _bits(flags: list[bool]) -> bytes:
    digits = "".join(["1" if flag else "0" for flag in reversed(flags)])
    return int(digits or "0", 2).to_bytes(len(flags) // 8 + 1, "little")

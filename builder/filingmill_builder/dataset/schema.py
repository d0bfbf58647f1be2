"""The columns of a shard. A released column never changes its name, type or meaning."""

from typing import Any

import pyarrow as pa

_FILER = pa.struct([(name, pa.string()) for name in ("role", "name", "cik", "sic")])
_DOCUMENT = pa.struct(
    [(name, pa.string()) for name in ("type", "file_name", "source_format")]
    + [(name, pa.int64()) for name in ("start", "end", "tokens")]
)
_AUDIT = pa.struct(
    [("coverage", pa.float64())]
    + [
        (name, pa.int64())
        for name in (
            "words",
            "words_kept",
            "cells",
            "cells_kept",
            "omissions",
            "plain",
            "ocr_pages",
        )
    ]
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
    ("accepted", pa.timestamp("ms", tz="UTC"), "Time of acceptance"),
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
]
"""Each column's name, type and meaning."""

SCHEMA = pa.schema([(name, type_) for name, type_, _ in COLUMNS])

"""The parts of a filing as JSON. docs/sections.md specifies them."""

from typing import Any

import msgspec

from filingmill_builder.figures import FilingTable
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.document import Document
from filingmill_builder.model.sections import Section

FORMAT_VERSION = 1

type Record = dict[str, Any]


_ENCODER = msgspec.json.Encoder(decimal_format="number")


def encode(record: Record) -> str:
    return _ENCODER.encode(record).decode() + "\n"


def audit_record(audit: Audit) -> Record:
    return {"passed": audit.passed, "coverage": audit.coverage, **msgspec.to_builtins(audit)}


def document_record(document: Document) -> Record:
    return _fields(document, "type file_name source_format start end")


def section_record(section: Section) -> Record:
    names = "title level item part note name reference start end page page_index document"
    return {**_fields(section, names), "items": list(section.items)}


def table_record(table: FilingTable) -> Record:
    rows = [
        [
            {"text": x.text, "column": x.column, "colspan": x.colspan, "rowspan": x.rowspan}
            for x in row
        ]
        for row in table.rows
    ]
    return {
        **_fields(table, "title start end page page_index header_rows footnotes"),
        "plain": table.block.plain,
        "rows": rows,
    }


def _fields(thing: object, names: str) -> Record:
    return {name: getattr(thing, name) for name in names.split()}

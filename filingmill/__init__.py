"""Corporate filings as layout-faithful, audited MultiMarkdown datasets.

Names load on first use, so that converting one filing never pays for Parquet or an SDK.
"""

from filingmill_builder.base.errors import FilingmillError, InputError, ServiceError, SetupError
from filingmill_builder.base.version import VERSION as __version__  # noqa: N811
lazy import filingmill.fetch as fetch
lazy import filingmill.forecast as forecast
lazy import filingmill.ocr as ocr
lazy from filingmill._build import build, stats
lazy from filingmill._cards import card, publish
lazy from filingmill._convert import audit, convert, convert_all, view
lazy from filingmill._dedup import dedup, derive, overlap
lazy from filingmill._retrieval import chunk, measure, tables
lazy from filingmill_builder.chunking import Chunk
lazy from filingmill_builder.convert.batch import Outcome
lazy from filingmill_builder.convert.result import Filing
lazy from filingmill_builder.dataset.build.request import Problem, Summary
lazy from filingmill_builder.figures import FilingTable as Table
lazy from filingmill_builder.figures.arithmetic.footing import StatedSum
lazy from filingmill_builder.model.audit import Audit, Finding
lazy from filingmill_builder.model.blocks import Block, Cell, Heading, Paragraph
lazy from filingmill_builder.model.document import Document
lazy from filingmill_builder.model.figure import Figure
lazy from filingmill_builder.model.metadata import Filer, Metadata
lazy from filingmill_builder.model.omissions import Omission
lazy from filingmill_builder.model.references import ItemElsewhereError
lazy from filingmill_builder.model.sections import Page, Section
lazy from filingmill_builder.retrieval.measure.report import Report as Measurement
lazy from filingmill_builder.retrieval.tables import TablesSummary
lazy from filingmill_builder.view import View
lazy from filingmill_cards.publishing import Publication
lazy from filingmill_dedup.derive import Derivation

__all__ = [
    "Audit",
    "Block",
    "Cell",
    "Chunk",
    "Derivation",
    "Document",
    "Figure",
    "Filer",
    "Filing",
    "FilingmillError",
    "Finding",
    "Heading",
    "InputError",
    "ItemElsewhereError",
    "Measurement",
    "Metadata",
    "Omission",
    "Outcome",
    "Page",
    "Paragraph",
    "Problem",
    "Publication",
    "Section",
    "ServiceError",
    "SetupError",
    "StatedSum",
    "Summary",
    "Table",
    "TablesSummary",
    "View",
    "__version__",
    "audit",
    "build",
    "card",
    "chunk",
    "convert",
    "convert_all",
    "dedup",
    "derive",
    "fetch",
    "forecast",
    "measure",
    "ocr",
    "overlap",
    "publish",
    "stats",
    "tables",
    "view",
]

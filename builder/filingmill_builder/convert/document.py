"""One document through its reader, the writer and the audit, and plainly again if that fails."""

import gc
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import FilingmillError, InputError
from filingmill_builder.convert.formats import KEYED_TEXT, Source
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.reading import Options, Reading
from filingmill_builder.sniff import document_format, is_picture, start_of
from filingmill_builder.writers.markdown import write
lazy from filingmill_builder.layout import lay_out, lay_out_plainly
lazy from filingmill_builder.readers.pdf import read_pdf

_MANY_OBJECTS = ("html", "dart", "hwp", "hwpx", "hwpml")
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Written(NamedTuple):
    """A document's Markdown, with what its reader and the audit say of it."""

    body: Body
    source_format: str
    markdown: str
    blocks: list[Block]
    reading: Reading
    audit: Audit


def format_of(body: Body, korean: bool = True) -> str | None:
    """A key of the readers. EDGAR's documents need not be tried as Korean ones."""
    if korean:
        from filingmill_builder.sniff.korean import korean_format

        if found := korean_format(body):
            return found
    return document_format(body)


def write_document(body: Body, kind: str | None, options: Options, heading_shift: int) -> Written:
    if kind is None:
        raise InputError(_why_unknown(start_of(body)))
    if kind != "xml":
        limits.check_size(len(body), limits.DOCUMENT_BYTES)
    # The model has no cycles, and looking for them among its objects takes a tenth of the time.
    collecting = kind in _MANY_OBJECTS and gc.isenabled()
    if collecting:
        gc.disable()
    try:
        return _write(body, kind, options, heading_shift)
    finally:
        if collecting:
            gc.enable()


def _write(body: Body, kind: str, options: Options, heading_shift: int) -> Written:
    source = Source(body, kind, options)

    def attempt(plain: bool) -> Written:
        reading, blocks = _laid_out(source, kind, plain)
        kept: list[Block] = []
        markdown = write(blocks, options.dialect, heading_shift, kept)
        audit = source.audit(markdown, reading.omissions)
        return Written(body, "text" if kind in KEYED_TEXT else kind, markdown, kept, reading, audit)

    try:
        written = attempt(plain=False)
        if written.audit.passed:
            return written
        del written  # it may be huge
    except FilingmillError, MemoryError, OSError:
        raise
    except Exception:  # a fault in layout need not lose the document, and `plain` counts it
        pass
    written = attempt(plain=True)
    return written._replace(audit=replace(written.audit, plain=1))


def _laid_out(source: Source, kind: str, plain: bool) -> tuple[Reading, Iterable[Block]]:
    reading = source.read()
    if plain and kind == "pdf":
        reading = read_pdf(source.tree, plain=True)
    blocks = reading.blocks
    if not reading.laid_out:
        reading.declares_sections = kind == "dart"
        blocks = lay_out_plainly(list(blocks)) if plain else lay_out(reading)
    reading.blocks = ()
    return reading, blocks


def _why_unknown(head: bytes) -> str:
    if head.startswith(_OFFICE):
        return "is an office or zip file, which filingmill does not read"
    if is_picture(head):
        return "is a picture"
    return "is not text, HTML, XML, PDF or HWP"

"""One document through its reader, the writer and the audit, and plainly again if that fails."""

import gc
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import NamedTuple

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import FilingmillError, InputError
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.reading import Document, Options, Source
from filingmill_builder.sniff import document_format, is_picture, start_of
from filingmill_builder.writers.markdown import write

_READERS = {
    "html": "filingmill_builder.readers.html",
    "xml": "filingmill_builder.readers.xml",
    "pdf": "filingmill_builder.readers.pdf",
    "text": "filingmill_builder.readers.text",
    "ex27": "filingmill_builder.readers.ex27",
    "nsar": "filingmill_builder.readers.nsar",
}
# Text with a reader of its own. What that reader does not take is kept to the column.
_KEYED_TEXT = {"ex27": "text", "nsar": "text"}
_MANY_OBJECTS = ("html", "dart", "hwp", "hwpx", "hwpml")
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Written(NamedTuple):
    """A document's Markdown, with what its reader and the audit say of it."""

    body: Body
    source_format: str
    markdown: str
    document: Document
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
    source = open_source(body, kind, options)

    def attempt(plain: bool) -> Written:
        document = source.read(plain)
        markdown = write(document.blocks, options.dialect, heading_shift)
        document.blocks = ()  # written, and by far the largest part
        audit = source.audit(markdown, document.omissions)
        return Written(body, _KEYED_TEXT.get(kind, kind), markdown, document, audit)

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


def open_source(body: Body, kind: str, options: Options) -> Source:
    try:
        return _opener(kind)(body, options)
    except InputError:
        if kind not in _KEYED_TEXT:
            raise
        return _opener(_KEYED_TEXT[kind])(body, options)


@cache
def _opener(kind: str) -> Callable[[Body, Options], Source]:
    module = _READERS.get(kind)
    if module is None:
        from filingmill_builder.sniff.korean import READERS

        module = READERS[kind]
    opener: Callable[[Body, Options], Source] = import_module(module).open_source
    return opener


def _why_unknown(head: bytes) -> str:
    if head.startswith(_OFFICE):
        return "is an office or zip file, which filingmill does not read"
    if is_picture(head):
        return "is a picture"
    return "is not text, HTML, XML, PDF or HWP"

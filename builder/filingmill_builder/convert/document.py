"""One document through its reader, the writer and the audit, with a fallback for what fails."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
lazy import traceback

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.collector import CollectorScope, pause_collector
from filingmill_builder.base.errors import FilingmillError, InputError
from filingmill_builder.convert.formats import KEYED_TEXT, Source
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.omissions import Reason
from filingmill_builder.model.reading import Options, Reading
from filingmill_builder.sniff import document_format, is_picture, start_of
from filingmill_builder.writers.markdown import write
lazy from filingmill_builder.convert.fallback import (
    Span,
    culprits,
    span_of,
    spans_of,
    with_plain_blocks,
)
lazy from filingmill_builder.layout import lay_out, lay_out_plainly
lazy from filingmill_builder.readers.pdf import read_pdf
lazy from filingmill_builder.sniff.korean import korean_format

_MANY_OBJECTS = ("html", "dart", "hwp", "hwpx", "hwpml")
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A form has no layout to guess, and so none to fall back from.
_FORMS = ("xml", *KEYED_TEXT)
_NOT_OUR_FAULT = (FilingmillError, MemoryError, OSError)
_NOT_YET = Audit()
_ROUNDS = 3


class LayoutWarning(RuntimeWarning):
    """Our layout code raised an exception. The blocks that caused it were written plainly."""


class Written(NamedTuple):
    """A document's Markdown, with what its reader and the audit say of it."""

    body: Body
    kind: str
    markdown: str
    blocks: list[Block]
    reading: Reading
    audit: Audit

    @property
    def source_format(self) -> str:
        return "text" if self.kind in KEYED_TEXT else self.kind


def format_of(body: Body, korean: bool = True) -> str | None:
    """A key of the readers. EDGAR's documents need not be tried as Korean ones."""
    return (korean and korean_format(body)) or document_format(body)


def write_document(body: Body, kind: str | None, options: Options, heading_shift: int) -> Written:
    if kind is None:
        raise InputError(_why_unknown(start_of(body)))
    if kind != "xml":
        limits.check_size(len(body), limits.DOCUMENT_BYTES)
    with CollectorScope():
        pause_collector(kind in _MANY_OBJECTS)
        return _Conversion(body, kind, options, heading_shift).run()


class _Conversion:
    """One parsed document on its way to audited Markdown."""

    def __init__(self, body: Body, kind: str, options: Options, heading_shift: int) -> None:
        self._source = Source(body, kind, options)
        self._body = body
        self._kind = kind
        self._dialect = options.dialect
        self._heading_shift = heading_shift
        self._faults: list[str] = []
        self._has_fallen_back = False

    def run(self) -> Written:
        if self._source.kind in _FORMS:
            reading = self._source.read()
            return self._audited(reading, reading.blocks)
        try:
            reading = self._source.read()
            written = self._written(reading, _laid_out(reading))
        except _NOT_OUR_FAULT:
            raise
        except Exception as error:
            written = self._around_fault(error)
        written = self._with_audit(written)
        return written if written.audit.passed else self._mended(written)

    def _written(self, reading: Reading, blocks: Iterable[Block]) -> Written:
        kept: list[Block] = []
        markdown = write(blocks, self._dialect, self._heading_shift, kept)
        reading.blocks = ()
        return Written(self._body, self._kind, markdown, kept, reading, _NOT_YET)

    def _with_audit(self, written: Written) -> Written:
        audit = self._source.audit(written.markdown)
        # The audit sees only text, so it is told of pictures.
        pictures = [each for each in written.reading.omissions if each.reason is Reason.GRAPHIC]
        if pictures and pictures[0] not in audit.omissions:
            audit = replace(audit, omissions=(*audit.omissions, *pictures))
        count = sum([block.plain for block in written.blocks]) if self._has_fallen_back else 0
        if count or self._faults:
            audit = replace(audit, plain=1, blocks_plain=count, layout_faults=tuple(self._faults))
        return written._replace(audit=audit)

    def _audited(self, reading: Reading, blocks: Iterable[Block]) -> Written:
        return self._with_audit(self._written(reading, blocks))

    def _plain(self) -> tuple[Reading, list[Block]]:
        source = self._source
        reading = read_pdf(source.tree, plain=True) if self._kind == "pdf" else source.read()
        self._has_fallen_back = True
        return reading, lay_out_plainly(list(reading.blocks))

    def _mended(self, first: Written) -> Written:
        """Write plainly the blocks that failed. If that does not help, the first result stands."""
        written = first
        for _ in range(_ROUNDS):
            spans = spans_of(written.audit.findings, written.blocks, written.markdown)
            blocks = with_plain_blocks(written.blocks, self._plain()[1], spans)
            again = self._audited(first.reading, blocks)
            if again.audit.passed:
                return again
            if again.markdown == written.markdown:
                break
            written = again
        if not any(block.origin_end for block in first.blocks):
            whole = self._with_audit(self._wholly_plain())
            if whole.audit.passed:
                return whole
        # Writing gave the first blocks other places, so they are written once more.
        return self._written(first.reading, first.blocks)._replace(audit=first.audit)

    def _wholly_plain(self) -> Written:
        reading, blocks = self._plain()
        for block in blocks:
            block.plain = True
        return self._written(reading, blocks)

    def _around_fault(self, error: Exception) -> Written:
        """Lay out all but the blocks that make our code raise, and report the bug."""
        frame = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"{type(error).__name__}: {error} ({Path(frame.filename).name}, in {frame.name})"
        self._faults.append(fault)
        warnings.warn(f"a bug in filingmill's layout: {fault}", LayoutWarning, stacklevel=1)
        try:
            spans = [span_of(block) for block in self._source.read().blocks]
            left = list(range(len(spans)))
            failed: list[Span] = []
            for _ in range(_ROUNDS):
                start, stop = culprits(partial(self._raises, left), 0, len(left))
                failed += [spans[at] for at in left[start:stop]]
                del left[start:stop]
                if not self._raises(left, 0, len(left)) and any(end for _, end in failed):
                    reading = self._only(left)
                    blocks = with_plain_blocks(list(_laid_out(reading)), self._plain()[1], failed)
                    return self._written(reading, blocks)
        except _NOT_OUR_FAULT:
            raise
        except Exception:  # a PDF's lines are arranged while it is read
            pass
        return self._wholly_plain()

    def _only(self, indices: list[int]) -> Reading:
        """A new reading, since layout changes its blocks, with only some of them."""
        reading = self._source.read()
        blocks = list(reading.blocks)
        reading.blocks = [blocks[at] for at in indices]
        return reading

    def _raises(self, indices: list[int], start: int, stop: int) -> bool:
        try:
            write(_laid_out(self._only(indices[start:stop])), self._dialect)
        except _NOT_OUR_FAULT:
            raise
        except Exception:
            return True
        return False


def _laid_out(reading: Reading) -> Iterable[Block]:
    return reading.blocks if reading.laid_out else lay_out(reading)


def _why_unknown(head: bytes) -> str:
    if head.startswith(_OFFICE):
        return "is an office or zip file, which filingmill does not read"
    if is_picture(head):
        return "is a picture"
    return "is not text, HTML, XML, PDF or HWP"

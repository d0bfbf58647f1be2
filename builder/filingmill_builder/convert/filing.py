"""A filing's header and documents put together in order, with one audit for them all."""

from dataclasses import fields, replace
from typing import NamedTuple

from filingmill_builder.audit.envelope import audit_header, audit_left_out
from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.convert.copies import copies_among
from filingmill_builder.convert.document import Written, format_of, write_document
from filingmill_builder.convert.result import Filing
from filingmill_builder.model.audit import Audit, combine
from filingmill_builder.model.blocks import Block, Heading, Notice
from filingmill_builder.model.document import Document
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.submission.envelope import Envelope, Part
from filingmill_builder.parse.submission.header import Section, header_text, parse_header
from filingmill_builder.parse.submission.transport import as_submitted, is_uuencoded, uudecode
from filingmill_builder.readers.submission import metadata_of
from filingmill_builder.readers.submission.companions import reason_to_omit
from filingmill_builder.readers.submission.summary import document_heading, header_blocks
from filingmill_builder.sniff import NotAFilingError
from filingmill_builder.writers.markdown import write

_CUT = "is cut off: the file ends inside it"
_NO_METADATA = Metadata()


class Piece(NamedTuple):
    """A document in its place. One that could not be read has only `causes`."""

    part: Part
    written: Written | None
    headed: bool
    causes: list[str]


class FilingDraft:
    """A filing's documents, gathered in order. `conversion` puts them together, once."""

    def __init__(self, options: Options, envelope: Envelope | None = None) -> None:
        self.metadata = _NO_METADATA
        self.header_source = ""
        self.pictures: dict[str, Body] = {}
        self.pieces: list[Piece] = []
        self._options = options
        self._envelope = envelope
        self._header = ""
        self._header_blocks: list[Block] = []
        self._audits: list[Audit] = []
        self._unread: list[str] = []
        if envelope and envelope.header:
            self._add_header(envelope)

    def add_alone(self, part: Part, written: Written) -> None:
        """The one document of a file, which needs no heading."""
        self._place(Piece(part, written, False, []), 0)
        self.metadata = written.reading.metadata

    def add(self, part: Part, depth: int = 0) -> None:
        if reason := reason_to_omit(part):
            self._audits.append(audit_left_out(part.body, Omission(reason, _name(part))))
            if reason is Reason.GRAPHIC:
                self.pictures[part.file_name] = part.body
            if part.cut:
                self._unread.append(f"{_name(part)}: {_CUT}")
            return
        try:
            if depth > limits.NESTING or len(self.pieces) > limits.DOCUMENTS:
                raise InputError("is past the limit on attachments")
            written = self.write_part(part, 1, attached=depth > 0)
        except InputError as error:
            self._place(Piece(part, None, True, [str(error)]), depth)
            return
        if not self.pieces:
            self.fill_metadata(written.reading.metadata)
        self._place(Piece(part, written, True, []), depth)

    def write_part(self, part: Part, heading_shift: int, attached: bool = False) -> Written:
        body = part.body
        if is_uuencoded(body):
            body = uudecode(body)
        elif self._envelope and not attached:
            body = as_submitted(body, self._envelope.signed)
        return write_document(body, format_of(body, attached), self._options, heading_shift)

    def fill_metadata(self, further: Metadata) -> None:
        """Take from `further` what is not known yet."""
        known = self.metadata
        gaps = {
            name: value
            for name in _METADATA_FIELDS
            if not getattr(known, name) and (value := getattr(further, name))
        }
        if gaps:
            self.metadata = replace(known, **gaps)

    def conversion(self) -> Filing:
        texts = [self._header] if self._header else []
        documents, end = [], len(self._header)
        self._drop_copies()
        for piece in self.pieces:
            start = end + 1 if texts else 0
            blocks: list[Block] = []
            for text, written in self._texts(piece):
                end += bool(texts)
                blocks += _moved(written, end)
                end += len(text)
                texts.append(text)
            kind = piece.written.source_format if piece.written else "unread"
            part = piece.part
            resources = piece.written.reading.xbrl_resources if piece.written else ""
            documents.append(
                Document(part.type, part.file_name, kind, start, end, blocks, resources)
            )
            self._account_for(piece, texts)
        if not texts:
            raise InputError("has no text")
        audit, unread = combine(self._audits), tuple(self._unread)
        header = tuple(self._header_blocks)
        return Filing("\n".join(texts), self.metadata, tuple(documents), audit, unread, header)

    def _add_header(self, envelope: Envelope) -> None:
        self.header_source = text = header_text(envelope.header)
        sections = parse_header(text)
        self.metadata = metadata_of(sections)
        self._options = replace(self._options, filed=self.metadata.filing_date)
        blocks = header_blocks(sections, self.metadata)
        if cause := _missing_documents(envelope, sections[0]):
            self._unread.append(cause)
            blocks.append(_notice(cause))
        self._header = write(blocks, self._options.dialect, 0, self._header_blocks)
        self._audits.append(audit_header(text, self._header))

    def _place(self, piece: Piece, depth: int) -> None:
        if piece.part.cut:
            piece.causes.append(_CUT)
        self.pieces.append(piece)
        for file in piece.written.reading.attachments if piece.written else ():
            self.add(Part(file.body, file.type, file.name), depth + 1)

    def _texts(self, piece: Piece) -> list[tuple[str, list[Block]]]:
        """The Markdown and the blocks of what is said about the document, and of the document."""
        before: list[Block] = [document_heading(piece.part)] if piece.headed else []
        before += [_notice(f"{_name(piece.part)} {cause}") for cause in piece.causes]
        texts = [(write(before, self._options.dialect), before)] if before else []
        if piece.written and piece.written.markdown and not piece.written.markdown.isspace():
            for block in piece.written.blocks if piece.headed else ():
                if isinstance(block, Heading):
                    block.level += 1  # as it was written, under the document's own heading
            texts.append((piece.written.markdown, piece.written.blocks))
        return texts

    def _account_for(self, piece: Piece, texts: list[str]) -> None:
        """`texts` are the filing's so far, this document's the last."""
        label = f"{_name(piece.part)}: " if piece.headed else ""
        self._unread += [label + cause for cause in piece.causes]
        if written := piece.written:
            self._unread += [label + cause for cause in written.reading.unread]
            audit = written.audit
            if audit.missing or audit.layout_faults:
                lines = sum([text.count("\n") + 1 for text in texts])
                lines -= written.markdown.count("\n") + 1 if written.markdown.strip() else 0
                audit = audit.within(label.removesuffix(": "), lines)
            self._audits.append(audit)

    def _drop_copies(self) -> None:
        if len(self.pieces) < 2:
            return
        read = [
            (each.part.type, each.written)
            for each in self.pieces
            if each.written and not each.causes
        ]
        copies = {id(copy) for copy in copies_among(read)}
        names = [_name(piece.part) for piece in self.pieces if id(piece.written) in copies]
        self._audits += [Audit(omissions=(Omission(Reason.COMPANION, name),)) for name in names]
        self.pieces = [piece for piece in self.pieces if id(piece.written) not in copies]


_METADATA_FIELDS = [each.name for each in fields(Metadata)]


def _missing_documents(envelope: Envelope, own: Section) -> str | None:
    """EDGAR's count is often too high, so alone it tells of a loss only where nothing is left."""
    stated = own.first("PUBLIC DOCUMENT COUNT")
    count = int(stated) if stated.isdecimal() and len(stated) < 9 else 0
    if not envelope.parts:
        if ("DELETION", "") in own.fields or ("CORRECTION", "") in own.fields:
            raise NotAFilingError("the feed's notice of a correction or deletion")
        if not envelope.closed:
            return "the file is cut off before its first document"
        return "the file holds a header and none of its documents" if count else None
    if envelope.closed or envelope.parts[-1].cut:
        return None
    if count <= envelope.documents:
        must_close = envelope.header.startswith((b"<SEC-DOCUMENT>", b"<SUBMISSION>"))
        return "the file is cut off after a document" if must_close and not count else None
    return f"the file is cut off after {envelope.documents} of its {count} documents"


def _moved(blocks: list[Block], distance: int) -> list[Block]:
    for block in blocks if distance else ():
        block.start += distance
        block.end += distance
    return blocks


def _name(part: Part) -> str:
    return part.file_name or part.type or "a document"


def _notice(cause: str) -> Notice:
    return Notice(f"Not read: {cause}")

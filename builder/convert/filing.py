"""A filing's header and documents put together in order, with one audit for them all."""

from dataclasses import dataclass, field, fields, replace

from builder import limits
from builder.audit.envelope import audit_header, audit_left_out
from builder.audit.report import Audit, combine
from builder.body import Body
from builder.conversion import Conversion, DocumentSpan
from builder.convert.document import Written, format_of, write_document
from builder.errors import InputError
from builder.markdown.writer import write
from builder.metadata import Metadata
from builder.model import Block, Notice
from builder.omissions import Omission, Reason
from builder.readers.submission.companions import reason_to_omit
from builder.readers.submission.envelope import Envelope, Part, open_envelope, unstuffed
from builder.readers.submission.header import Section, header_text, parse_header
from builder.readers.submission.metadata import metadata_of
from builder.readers.submission.summary import document_heading, header_blocks
from builder.readers.submission.uuencoding import is_uuencoded, uudecode
from builder.sniff import start_of
from builder.sniff.strays import NotAFilingError, is_saved_page_part, refuse_strays
from builder.source import Options

_CUT = "is cut off: the file ends inside it"


@dataclass(slots=True)
class Piece:
    """A document in its place. One that could not be read has only `causes`."""

    part: Part
    written: Written | None
    headed: bool
    causes: list[str] = field(default_factory=list)


def read_file(body: Body, name: str, options: Options) -> "Filing":
    """A document with no envelope."""
    if is_uuencoded(body):
        body = uudecode(body)
    kind = format_of(body)
    if kind in (None, "text", "html", "xml"):
        refuse_strays(start_of(body))
    if is_saved_page_part(name, kind, len(body)):
        raise NotAFilingError("a part of a saved web page")
    filing = Filing(options)
    part = Part(body, file_name=name.rpartition("/")[2])
    filing.add_alone(part, write_document(body, kind, options, 0))
    if filing.metadata.source == "dart" and filing.metadata.id is None:
        from builder.readers.dart.metadata import with_receipt

        filing.metadata = with_receipt(filing.metadata, part.file_name)
    return filing


def read_submission(body: Body, options: Options) -> "Filing":
    envelope = open_envelope(body)
    filing = Filing(options, envelope.signed)
    if envelope.header.strip():
        filing.add_header(envelope)
    elif len(envelope.parts) == 1:
        part = envelope.parts[0]
        filing.add_alone(part, filing.write_part(part, 0))
        filing.fill_metadata(Metadata(source="edgar", form_type=part.type or None))
        return filing
    for part in envelope.parts:
        filing.add(part)
    return filing


class Filing:
    """A filing's documents, gathered in order. `conversion` puts them together, once."""

    def __init__(self, options: Options, signed: bool = False) -> None:
        self.metadata = Metadata()
        self.header_source = ""
        self.pictures: dict[str, Body] = {}
        self._options = options
        self._signed = signed
        self._header = ""
        self.pieces: list[Piece] = []
        self._audits: list[Audit] = []
        self._unread: list[str] = []

    def add_header(self, envelope: Envelope) -> None:
        self.header_source = text = header_text(envelope.header)
        sections = parse_header(text)
        self.metadata = metadata_of(sections)
        blocks = header_blocks(sections, self.metadata)
        if cause := _missing_end(envelope, sections[0]):
            self._unread.append(cause)
            blocks.append(_notice(cause))
        self._header = write(blocks, self._options.dialect)
        self._audits.append(audit_header(text, self._header))

    def add_alone(self, part: Part, written: Written) -> None:
        """The one document of a file, which needs no heading."""
        self._place(Piece(part, written, headed=False), 0)
        self.metadata = written.document.metadata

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
            self.fill_metadata(written.document.metadata)
        self._place(Piece(part, written, headed=True), depth)

    def write_part(self, part: Part, heading_shift: int, attached: bool = False) -> Written:
        body = part.body
        if is_uuencoded(body):
            body = uudecode(body)
        elif self._signed:
            body = unstuffed(body)
        return write_document(body, format_of(body, attached), self._options, heading_shift)

    def fill_metadata(self, further: Metadata) -> None:
        if further == _NO_METADATA:
            return
        known = self.metadata
        gaps = [each.name for each in fields(Metadata) if not getattr(known, each.name)]
        self.metadata = replace(known, **{name: getattr(further, name) for name in gaps})

    def _place(self, piece: Piece, depth: int) -> None:
        if piece.part.cut:
            piece.causes.append(_CUT)
        self.pieces.append(piece)
        for file in piece.written.document.attachments if piece.written else ():
            self.add(Part(file.body, file.type, file.name), depth + 1)

    def conversion(self) -> Conversion:
        texts = [self._header] if self._header else []
        spans, end = [], len(self._header)
        self.pieces = self._without_copies()
        for piece in self.pieces:
            start = end + 1 if texts else 0
            for text in self._texts(piece):
                end += len(text) + bool(texts)
                texts.append(text)
            kind = piece.written.source_format if piece.written else "unread"
            spans.append(DocumentSpan(piece.part.type, piece.part.file_name, kind, start, end))
            self._account_for(piece)
        if not texts:
            raise InputError("has no text")
        audit = combine(self._audits)
        return Conversion("\n".join(texts), self.metadata, tuple(spans), audit, tuple(self._unread))

    def _texts(self, piece: Piece) -> list[str]:
        before: list[Block] = [document_heading(piece.part)] if piece.headed else []
        before += [_notice(f"{_name(piece.part)} {cause}") for cause in piece.causes]
        texts = [write(before, self._options.dialect)] if before else []
        if piece.written and piece.written.markdown and not piece.written.markdown.isspace():
            texts.append(piece.written.markdown)
        return texts

    def _account_for(self, piece: Piece) -> None:
        label = f"{_name(piece.part)}: " if piece.headed else ""
        self._unread += [label + cause for cause in piece.causes]
        if written := piece.written:
            self._unread += [label + cause for cause in written.document.unread]
            audit = written.audit
            if audit.missing:
                audit = replace(audit, missing=tuple(label + loss for loss in audit.missing))
            self._audits.append(audit)

    def _without_copies(self) -> list[Piece]:
        """Filers add a PDF of what they filed as HTML or text, as a courtesy."""
        written = [piece.written for piece in self.pieces if piece.written]
        originals = [each.markdown for each in written if each.source_format in ("html", "text")]
        kept = []
        for piece in self.pieces:
            if originals and not piece.causes and _repeats(piece.written, originals):
                self._audits.append(
                    Audit(omissions=(Omission(Reason.COMPANION, _name(piece.part)),))
                )
            else:
                kept.append(piece)
        return kept


_NO_METADATA = Metadata()


def _repeats(pdf: Written | None, originals: list[str]) -> bool:
    if pdf is None or pdf.source_format != "pdf" or pdf.document.unread:
        return False
    from builder.same_text import same_document

    # A courtesy copy often holds the report and its exhibits in one.
    candidates = [*originals, "\n".join(originals)] if len(originals) > 1 else originals
    return any(same_document(pdf.markdown, original) for original in candidates)


def _missing_end(envelope: Envelope, own: Section) -> str | None:
    """EDGAR's count is often off, so it tells of a loss only where the last line is missing too."""
    if envelope.closed or (envelope.parts and envelope.parts[-1].cut):
        return None
    count = dict(own.fields).get("PUBLIC DOCUMENT COUNT", "")
    if not envelope.parts:
        return "the file is cut off before its first document"
    if count.isdecimal() and len(count) < 9 and int(count) > len(envelope.parts):
        return f"the file is cut off after {len(envelope.parts)} of its {count} documents"
    return None


def _name(part: Part) -> str:
    return part.file_name or part.type or "a document"


def _notice(cause: str) -> Notice:
    return Notice(f"Not read: {cause}")

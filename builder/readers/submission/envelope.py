"""Finding a submission's header and documents by their offsets, with no document loaded."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass, field

from builder import limits
from builder.body import Body
from builder.decoding import decode
from builder.errors import InputError

_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:-----BEGIN PRIVACY-ENHANCED|<(?:SEC|IMS)-(?:DOCUMENT|HEADER)>"
    rb"|<SUBMISSION>\s*<[A-Z-]+>[^<]*[\r\n]|<DOCUMENT>\s*<(?:TYPE|SEQUENCE)>|ACCESSION NUMBER:\s)"
)
_PEM = b"-----BEGIN PRIVACY-ENHANCED"
_AFTER_PEM = re.compile(rb"<(?:SEC|IMS)-|<SUBMISSION>|ACCESSION NUMBER:|\Z")
_ABOUT = re.compile(
    rb"\s*<(TYPE|SEQUENCE|FILENAME|DESCRIPTION|FLAWED|CONFIRMING-COPY)>([^\r\n]*?)(?=<(?:SEQUENCE|FILENAME|DESCRIPTION|TEXT)>|[\r\n]|\Z)"
)
_TEXT_OPENING = re.compile(rb"<TEXT>[ \t]*(?:\r\n?|\n)?")
_WRAPPER = re.compile(rb"\s*<(XML|XBRL|PDF|JSON)>\s*")
_AFTER_DOCUMENT = re.compile(
    rb"\s*(?:<DOCUMENT>|</(?:SEC|IMS)-DOCUMENT>|</SUBMISSION>|-----END|\Z)"
)
_CLOSING = re.compile(
    rb"</(?:SEC|IMS)-DOCUMENT>|</SUBMISSION>|-----END PRIVACY-ENHANCED MESSAGE-----"
)
_ANOTHER_HEADER = re.compile(rb"ACCESSION[ -]NUMBER[:>]")
_OPEN, _CLOSE, _TEXT_CLOSE = b"<DOCUMENT>", b"</DOCUMENT>", b"</TEXT>"
_NEAR = 1024


@dataclass(slots=True)
class Part:
    """A document as the envelope describes it. `cut` says that the file ends inside it."""

    body: Body
    type: str = ""
    file_name: str = ""
    description: str = ""
    cut: bool = False


@dataclass(slots=True)
class Envelope:
    """`signed` says that it has a PEM wrapper, and `closed` that its last line is there."""

    header: bytes
    signed: bool
    closed: bool = False
    parts: list[Part] = field(default_factory=list)


def is_submission(body: Body) -> bool:
    return _OPENING.match(body.head(_NEAR)) is not None


def header_bytes(body: Body) -> bytes:
    return _header(body)[0]


def open_envelope(body: Body) -> Envelope:
    header, position = _header(body)
    envelope = Envelope(header, _PEM in body.head(_NEAR))
    while position < len(body):
        start = body.find(_OPEN, position)
        _keep_stray_text(body.part(position, start if start >= 0 else None), envelope)
        if start < 0:
            break
        part, position = _document(body, start + len(_OPEN))
        envelope.parts.append(part)
        if len(envelope.parts) > limits.DOCUMENTS:
            raise InputError(f"has more than {limits.DOCUMENTS:,} documents, which is the limit")
    return envelope


def unstuffed(body: Body) -> Body:
    """PEM puts `- ` before each line that starts with a dash, which shifts the line."""
    limits.check_size(len(body), limits.DOCUMENT_BYTES)
    data = body.read().replace(b"\n- -", b"\n-").replace(b"\r- -", b"\r-")
    return Body.of(data[2:] if data.startswith(b"- -") else data)


def _header(body: Body) -> tuple[bytes, int]:
    """The header without a PEM wrapper, and where it ends."""
    front = body.part(0, limits.HEADER_BYTES)
    end = front.find(_OPEN)
    header = front.head(end if end >= 0 else len(front))
    last = max(header.rfind(b"</SEC-HEADER>"), header.rfind(b"</IMS-HEADER>"))
    if last >= 0:
        header = header[: last + len(b"</SEC-HEADER>")]
    elif end < 0:
        if len(body) > len(front):
            raise InputError(f"has a header over the limit of {len(front) // limits.MB} MB")
        if closing := _CLOSING.search(header):
            header = header[: closing.start()]
    end = len(header)
    header = header.removeprefix(BOM_UTF8).lstrip()
    if header.startswith(_PEM) and (opening := _AFTER_PEM.search(header)):
        header = header[opening.start() :]
    return header, end


def _document(body: Body, start: int) -> tuple[Part, int]:
    """The document whose lines begin at `start`, and the offset after it."""
    end = _document_end(body, start)
    whole = body.part(start, end if end >= 0 else None)
    head = whole.head(_NEAR)
    about, position = {}, 0
    while line := _ABOUT.match(head, position):
        about[line[1]], position = line[2].strip(), line.end()
    description = about.get(b"DESCRIPTION", b"")
    if opening := _TEXT_OPENING.search(head, position):
        description = b" ".join([*description.split(), *head[position : opening.start()].split()])
        position = opening.end()
    text, closed = _before(whole.part(position), _TEXT_CLOSE)
    if wrapper := _WRAPPER.match(head, position):
        text, _ = _before(text.part(wrapper.end() - position), b"</%b>" % wrapper[1])
    labels = b"\n".join([about.get(b"TYPE", b""), about.get(b"FILENAME", b""), description])
    kind, file_name, title = decode(labels + b"\n").split("\n")[:3]
    part = Part(text, kind, file_name, title, cut=end < 0 and not closed)
    return part, end + len(_CLOSE) if end >= 0 else len(body)


def _document_end(body: Body, start: int) -> int:
    """A document may quote the closing tag, so what stands around the tag must fit too."""
    end = body.find(_CLOSE, start)
    while end >= 0:
        before = body.part(max(end - 64, start), end).read()
        if before.rstrip().endswith(_TEXT_CLOSE):
            break
        if _AFTER_DOCUMENT.match(body.part(end + len(_CLOSE)).head(64)):
            break
        end = body.find(_CLOSE, end + 1)
    return end


def _before(body: Body, closing: bytes) -> tuple[Body, bool]:
    """`body` without the tag that closes it, and whether that was there."""
    tail = body.tail(_NEAR)
    kept = tail.rstrip()
    if not kept.endswith(closing):
        return body, False
    return body.part(0, len(body) - len(tail) + len(kept) - len(closing)), True


def _keep_stray_text(between: Body, envelope: Envelope) -> None:
    """Text outside every document is kept as a document with no type."""
    limits.check_size(len(between), limits.DOCUMENT_BYTES)
    text, closings = _CLOSING.subn(b"", between.read())
    envelope.closed = closings > 0
    if _ANOTHER_HEADER.search(text):
        raise InputError("holds more than one submission; save each in a file of its own")
    if text.strip(b" \t\r\n\f\0\x1a"):
        envelope.parts.append(Part(Body.of(text)))

"""Finding a submission's header and documents by their offsets, with no document loaded."""

import re
from codecs import BOM_UTF8
from typing import Final, NamedTuple

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError

_PEM: Final = b"-----BEGIN PRIVACY-ENHANCED"
_OPENINGS: Final = (_PEM, b"<SEC-DOCUMENT>", b"<SEC-HEADER>", b"<IMS-DOCUMENT>", b"<IMS-HEADER>")
_CLOSINGS: Final = (
    b"</SEC-DOCUMENT>",
    b"</IMS-DOCUMENT>",
    b"</SUBMISSION>",
    b"- -----END PRIVACY-ENHANCED MESSAGE-----",
    b"-----END PRIVACY-ENHANCED MESSAGE-----",
)
_WRAPPERS: Final = (b"<XML>", b"<XBRL>", b"<PDF>", b"<JSON>")
_OPEN: Final = b"<DOCUMENT>"
_TEXT_CLOSE: Final = b"</TEXT>"
_BLANKS: Final = b" \t\r\n\f\0\x1a"
_NEAR: Final = 2048

_ABOUT: Final = re.compile(rb"<(TYPE|SEQUENCE|FILENAME|DESCRIPTION|FLAWED|CONFIRMING-COPY)>")
# These are seldom needed, so they are compiled only then.
_TAGGED_OPENING: Final = rb"<SUBMISSION>\s*<[A-Z-]+>[^<]*[\r\n]|<DOCUMENT>\s*<(?:TYPE|SEQUENCE)>"
_SIGNATURE: Final = rb"(?s)(?:- )?-----BEGIN PRIVACY-ENH.*?(?=<[A-Z]|ACCESSION NUMBER:|\Z)"
_HALF_A_TAG: Final = rb"(?:<[A-Z/-]*|-----[A-Z -]*)\Z"


class Part(NamedTuple):
    """A document as the envelope describes it. `cut` says that the file ends inside it."""

    body: Body
    type: str = ""
    file_name: str = ""
    description: str = ""
    cut: bool = False


class Envelope(NamedTuple):
    """`signed` says that it has a PEM wrapper, and `closed` that its last line is there.

    Text outside every document is a part too, which `documents` does not count.
    """

    header: bytes
    parts: list[Part]
    documents: int
    signed: bool
    closed: bool


def is_submission(body: Body) -> bool:
    head = body.head(_NEAR).removeprefix(BOM_UTF8).lstrip()
    if head.startswith((b"<SUBMISSION>", _OPEN)):
        return re.match(_TAGGED_OPENING, head) is not None
    return head.startswith((*_OPENINGS, b"ACCESSION NUMBER:\t"))


def header_bytes(body: Body) -> bytes:
    return _header(body)[0]


def open_envelope(body: Body) -> Envelope:
    header, position = _header(body)
    parts: list[Part] = []
    documents = 0
    while True:
        start = body.find(_OPEN, position)
        between = body.part(position, start if start >= 0 else None)
        stray, closed = _stray_text(between)
        if stray:
            parts.append(Part(Body.of(stray)))
        if start < 0:
            return Envelope(header, parts, documents, _PEM in body.head(_NEAR), closed)
        documents += 1
        if documents > limits.DOCUMENTS:
            raise InputError(f"has more than {limits.DOCUMENTS:,} documents, which is the limit")
        start += len(_OPEN)
        end, position = _document_end(body, start)
        parts.append(_document(body.part(start, end), is_last=end == len(body)))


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
        for closing in _CLOSINGS:
            header = header.partition(closing)[0]
    end = len(header)
    header = header.removeprefix(BOM_UTF8)
    return (re.sub(_SIGNATURE, b"", header) if _PEM in header else header).strip(), end


def _document_end(body: Body, start: int) -> tuple[int, int]:
    """Where a document's content ends, and where the envelope goes on.

    A document may quote the closing tag, or lack it, so what stands around a tag must fit too.
    """
    name = b"DOCUMENT>"
    at = body.find(name, start)
    while at >= 0:
        before, _, mark = body.read(max(at - 64, start), at).rpartition(b"<")
        tag, after = at - len(mark) - 1, at + len(name)
        follows_text = before.rstrip().endswith(_TEXT_CLOSE)
        if follows_text and mark in (b"", b"/", b"/SEC-", b"/IMS-"):
            return tag, after if mark == b"/" else tag
        if mark == b"/" and tag >= start:
            following = body.read(after, after + 64).lstrip(_BLANKS)
            if not following or following.startswith((_OPEN, *_CLOSINGS)):
                return tag, after
        at = body.find(name, after)
    return len(body), len(body)


def _document(whole: Body, is_last: bool) -> Part:
    head = whole.head(_NEAR)
    lines, start = _about(head)
    pieces: list[bytes] = _ABOUT.split(lines)
    about: dict[bytes, bytes] = {}
    further = pieces[0].split()
    for index in range(1, len(pieces), 2):
        value, _, rest = pieces[index + 1].replace(b"\r", b"\n").partition(b"\n")
        about[pieces[index]] = value.strip()
        further += rest.split()
    description = b" ".join(about.get(b"DESCRIPTION", b"").split() + further)
    labels = [about.get(b"TYPE", b""), about.get(b"FILENAME", b""), description, b""]
    kind, file_name, title = decode(b"\n".join(labels)).split("\n")[:3]
    text, closed = _before(whole.part(start), _TEXT_CLOSE)
    opening = head[start:].lstrip()
    if opening.startswith(_WRAPPERS):
        tag, _, inside = opening.partition(b">")
        inner = text.part(len(head) - start - len(inside.lstrip()))
        text, _ = _before(inner, b"</" + tag[1:] + b">")
    return Part(text, kind, file_name, title, is_last and not closed)


def _about(head: bytes) -> tuple[bytes, int]:
    """The lines that describe a document, and where its text starts."""
    lines, opening, text = head.partition(b"<TEXT>")
    if opening:
        line, rest = text.lstrip(b" \t"), text
        if line.startswith((b"\r", b"\n")):
            rest = line[2:] if line.startswith(b"\r\n") else line[1:]
        return lines, len(head) - len(rest)
    end = 0
    for line in head.splitlines(keepends=True):
        if line.strip() and not _ABOUT.match(line):
            break
        end += len(line)
    return head[:end], end


def _before(body: Body, closing: bytes) -> tuple[Body, bool]:
    """`body` without the tag that closes it, and whether that was there."""
    tail = body.tail(_NEAR)
    kept = tail.rstrip()
    if not kept.endswith(closing):
        return body, False
    return body.part(0, len(body) - len(tail) + len(kept) - len(closing)), True


def _stray_text(between: Body) -> tuple[bytes, bool]:
    """The text in a stretch outside the documents, and whether the envelope closes there."""
    limits.check_size(len(between), limits.DOCUMENT_BYTES)
    whole = text = between.read()
    if not whole.strip(_BLANKS):
        return b"", False
    for closing in _CLOSINGS:
        text = text.replace(closing, b"")
    closed = len(text) < len(whole)
    if b"ACCESSION NUMBER:" in text or b"<ACCESSION-NUMBER>" in text:
        raise InputError("holds more than one submission; save each in a file of its own")
    if text.strip(_BLANKS):
        text = text[:-64] + re.sub(_HALF_A_TAG, b"", text[-64:])
    return text if text.strip(_BLANKS) else b"", closed

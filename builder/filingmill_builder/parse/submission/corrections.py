"""What the daily feed says of a filing after its acceptance: corrections and deletions.

A correction repeats the filing's header and lists its documents with no text. `<DELETION>` takes
out whatever it stands in: the filing, a party, a file number or a document.
"""

import re
from typing import NamedTuple

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.submission.envelope import header_bytes, is_submission, open_envelope
from filingmill_builder.parse.submission.header import header_text

_MARKS = (b"<CORRECTION>", b"<DELETION>", b"<TIMESTAMP>")
_OWN_LINES = ("CORRECTION", "DELETION", "TIMESTAMP")
_PARTY_DATA = ("COMPANY-DATA", "OWNER-DATA")
_TAG = r"\s*<(/?)([A-Z0-9-]+)>"
_NEAR = 2048


class Listed(NamedTuple):
    """A document as a correction lists it. `name` is its file name or, with none, its number."""

    name: str
    type: str
    deleted: bool


class Correction(NamedTuple):
    """`time` is `YYYYMMDDHHMMSS`, in New York. `header` is the header as it should now read.

    One that `has_text` carries the whole filing. If it only makes a private filing public, it
    corrects nothing, and its `header` is empty.
    """

    id: str
    time: str
    header: str
    deleted: bool
    has_text: bool
    documents: list[Listed]


def correction_in(body: Body) -> Correction | None:
    """The correction that a file of the feed makes, or None for an ordinary filing."""
    head = body.head(_NEAR).partition(b"<DOCUMENT>")[0]
    if b"<SUBMISSION>" not in head or not any(mark in head for mark in _MARKS):
        return None
    header = header_text(header_bytes(body)) if is_submission(body) else ""
    id_ = _value(header, "ACCESSION-NUMBER")
    if not id_:
        return None
    stamp = _value(header, "TIMESTAMP") or _value(header, "DATE-OF-FILING-DATE-CHANGE")
    time = re.sub(r"\D", "", stamp)[:14].ljust(14, "0")
    if "<CORRECTION>" not in header and "<DELETION>" not in header:
        return Correction(id_, time, "", False, True, [])
    kept = _without_deleted(header)
    if kept is not None and not open_envelope(body).closed:
        raise InputError("is a correction that is cut off; download it again")
    limits.check_size(len(body), limits.DOCUMENT_BYTES)
    documents, texts = [], []
    for number, document in enumerate(body.read().split(b"<DOCUMENT>")[1:], 1):
        about, _, text = document.partition(b"<TEXT>")
        lines = header_text(about[:_NEAR])
        name = _value(lines, "FILENAME") or str(number)
        documents.append(Listed(name, _value(lines, "TYPE"), "<DELETION>" in lines))
        if not documents[-1].deleted:
            texts.append(bool(text.partition(b"</TEXT>")[0].strip()))
    has_text = kept is not None and bool(texts) and all(texts)
    return Correction(id_, time, kept or "", kept is None, has_text, documents)


def _without_deleted(header: str) -> str | None:
    """The header less its deleted blocks, or None if the whole filing is deleted."""
    blocks = set(re.findall(r"</([A-Z0-9-]+)>", header)) - {"SUBMISSION"}
    kept: list[str] = []
    open_blocks: list[tuple[str, int]] = []
    doomed = None
    for line in header.split("\n"):
        tag = re.match(_TAG, line)
        closing, name = tag.groups() if tag else ("", "")
        if name not in _OWN_LINES:
            kept.append(line)
        if name == "DELETION":
            around = [block for block in open_blocks if block[0] not in _PARTY_DATA]
            if not around:
                return None
            doomed = doomed or around[-1]
        elif name in blocks and not closing:
            open_blocks.append((name, len(kept) - 1))
        elif closing and open_blocks and open_blocks[-1][0] == name:
            block = open_blocks.pop()
            if block == doomed:
                del kept[block[1] :]
                doomed = None
    return "\n".join(kept)


def _value(lines: str, tag: str) -> str:
    found = re.search(f"<{tag}>(.*)", lines)
    return found[1].strip() if found else ""

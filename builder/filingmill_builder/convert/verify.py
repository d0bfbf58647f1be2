"""Any converter's Markdown audited against its filing, document by document."""

import re
from unicodedata import is_normalized, normalize

from filingmill_builder.audit.envelope import audit_header
from filingmill_builder.base.body import Body
from filingmill_builder.convert import read_filing
from filingmill_builder.convert.filing import Piece
from filingmill_builder.convert.formats import Source
from filingmill_builder.model.audit import Audit, Finding, audit_with, combine
from filingmill_builder.model.omissions import Reason
from filingmill_builder.model.reading import Options
from filingmill_builder.readback.plain import plain_text

_OPENING_WORDS = 6
_BETWEEN_WORDS = r"(?:</?\w{1,6}>|&\w{1,6};|[\W_]){0,400}?"
_WORD = re.compile(r"[^\W_]+")
_TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]++$", re.MULTILINE)
_NOTICE = re.compile(r"^\*\[Not read: .*\]\*$", re.MULTILINE)


def audit_filing(body: Body, name: str, markdown: str) -> Audit:
    """Cut `markdown` where each document starts, and audit every part against its own source.

    Our own conversion only lists the documents and hints where to cut. A wrong cut can hide
    nothing, since all of the Markdown is compared with some part of the source.
    """
    draft = read_filing(body, name, Options())
    ours = draft.conversion()
    markdown = _as_written(markdown, ours.markdown)
    options = Options(filed=draft.metadata.filing_date if draft.header_source else None)
    headings = [
        ours.markdown[each.start : each.end].partition("\n")[0] if piece.headed else ""
        for piece, each in zip(draft.pieces, ours.documents, strict=True)
    ]
    starts = _starts(draft.pieces, headings, markdown, bool(draft.header_source))
    audits: list[Audit] = []
    if draft.header_source:
        audits.append(audit_header(draft.header_source, markdown[: starts[0]]))
    lines = markdown.count("\n", 0, starts[0])
    for at, piece in enumerate(draft.pieces):
        text = markdown[starts[at] : starts[at + 1]]
        label = (piece.part.file_name or piece.part.type) if piece.headed else ""
        audits += [each.within(label, lines) for each in _audit(piece, headings[at], text, options)]
        lines += text.count("\n")
    # The files that no converter need write were checked, by their bytes, when they were listed.
    files = [each for each in ours.audit.omissions if each.reason is Reason.COMPANION]
    files += [each for each in ours.audit.omissions if each.text in draft.pictures]
    return combine([*audits, Audit(omissions=tuple(files))])


def _as_written(markdown: str, ours: str) -> str:
    """Undo what saving a file changes: line ends, trailing space, and how accents are encoded.

    Accents and Hangul are composed or decomposed as in the filing, if it keeps to one of the two.
    """
    markdown = markdown.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    markdown = _TRAILING_SPACE.sub("", markdown).rstrip("\n") + "\n"
    if is_normalized("NFC", ours):
        return normalize("NFC", markdown)
    return normalize("NFD", markdown) if is_normalized("NFD", ours) else markdown


def _audit(piece: Piece, heading: str, text: str, options: Options) -> list[Audit]:
    audits: list[Audit] = []
    if heading:
        first, end, rest = text.partition("\n")
        if first == heading or _names(first, piece):
            text = end + rest
        else:
            audits.append(audit_with([Finding("lost", plain_text(heading), "", "its type", 1)]))
    text = _NOTICE.sub("", text, len(piece.causes)) if piece.causes else text
    if piece.written is not None:
        audits.append(Source(piece.written.body, piece.written.kind, options).audit(text))
    elif text.strip():
        cause = f"stands for a document that {piece.causes[0]}"
        audits.append(audit_with([Finding("added", " ".join(text.split())[:200], cause, line=1)]))
    return audits


def _names(line: str, piece: Piece) -> bool:
    """Whether a line is a heading of the document's type, with no words that it does not have."""
    part = piece.part
    known = _WORD.findall(f"{part.type} {part.description} {part.file_name} form exhibit".lower())
    words = _WORD.findall(line.lower())
    described = set(_WORD.findall(part.description.lower())) - set(_WORD.findall(part.type.lower()))
    is_whole = described <= set(words) or described.isdisjoint(words)
    is_typed = bool(part.type) and part.type.lower() in line.lower() and is_whole
    return line.startswith("#") and is_typed and set(words) <= set(known)


def _starts(pieces: list[Piece], headings: list[str], markdown: str, has_header: bool) -> list[int]:
    """Where each document starts, and the last ends. One that is not found is empty."""
    found: list[int | None] = []
    after = 0
    for piece, heading in zip(pieces, headings, strict=True):
        start = _start_of(piece, heading, markdown, after) if found or has_header else 0
        found.append(start)
        if start is not None:
            after = markdown.find("\n", start) + 1 or len(markdown)
    starts = [len(markdown)]
    for start in reversed(found):
        starts.append(starts[-1] if start is None else start)
    return starts[::-1]


def _start_of(piece: Piece, heading: str, markdown: str, after: int) -> int | None:
    """The start of our heading for the document, or else of the line with its first words."""
    if markdown.startswith(heading + "\n", after):
        return after
    if (start := markdown.find(f"\n{heading}\n", after)) >= 0:
        return start + 1
    opening = plain_text(piece.written.markdown[:4000]) if piece.written else ""
    words = _WORD.findall(opening)[:_OPENING_WORDS]
    match = re.compile(_BETWEEN_WORDS.join(words)).search(markdown, after) if words else None
    if match is None:
        return None
    start = markdown.rfind("\n", 0, match.start()) + 1
    # Pictures, fences, dividers and a heading may stand before the first word.
    while start > after:
        above = markdown.rfind("\n", 0, start - 1) + 1
        line = markdown[above : start - 1]
        if _names(line, piece):
            return above
        if _WORD.search(plain_text(line)):
            break
        start = above
    return max(start, after)

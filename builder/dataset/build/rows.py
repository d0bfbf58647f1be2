"""A worker's task: one input to its verdict and its rows."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from builder.body import Body
from builder.conversion import Conversion, DocumentSpan
from builder.convert import NotAFilingError, convert_body
from builder.dataset.build.entries import RowKey, Verdict, rank_of
from builder.dataset.build.filters import excluded, has_filters
from builder.dataset.build.likeness import likeness_of
from builder.dataset.manifest import Settings
from builder.errors import InputError
from builder.files import json_bytes
from builder.inputs import Input
from builder.metadata import Metadata
from builder.readers.submission import header_metadata
from builder.source import Options
from builder.tokens import Tokenizer, load_tokenizer
from builder.version import VERSION

_EPOCH = date(1970, 1, 1)
_SLICE = 1 << 22


@dataclass(frozen=True, slots=True)
class Recipe:
    """How inputs become rows. `tokenizer` is as the user named it, so it may be a path."""

    options: Options
    settings: Settings
    tokenizer: str
    part_bytes: int = 32_000_000


class Rows(NamedTuple):
    """A filing's rows. The text of a sole row is UTF-8, and that of a part is its file's Path."""

    key: RowKey
    year: int | None
    parts: list[dict[str, Any]]


class Made(NamedTuple):
    """`quarantined` is the text that failed its audit, and the report on it."""

    verdict: Verdict
    rows: Rows | None = None
    quarantined: tuple[bytes, bytes] | None = None


class Converted(NamedTuple):
    """A filing that is to be written, with the columns that describe the whole of it."""

    verdict: Verdict
    conversion: Conversion
    facts: dict[str, Any]


def load_converter(recipe: Recipe) -> None:
    """Called for what it loads: this module, the converter and the tokenizer."""
    load_tokenizer(recipe.tokenizer).count("")


def convert_filing(recipe: Recipe, found: Input) -> Made | Converted:
    """The first stage."""
    with ExitStack() as stack:
        body = None
        try:
            body = stack.enter_context(found.open())
            return _convert(recipe, found, body)
        except InputError as error:
            if isinstance(error, NotAFilingError) and not found.named:
                return Made(Verdict("skipped", error.kind))
            # Permissions and networks mend without a change to the file.
            return Made(Verdict("failed", str(error), passing=body is None))


def make_rows(recipe: Recipe, scratch: str, converted: Made | Converted) -> Made:
    """The second stage, which counts tokens."""
    if isinstance(converted, Made):
        return converted
    rows = _rows(recipe, scratch, converted.conversion, converted.facts)
    return Made(converted.verdict._replace(rank=rows.key.rank), rows)


def shown_name(found: Input) -> str:
    """The input's name, without the stray surrogates of a name that is not UTF-8."""
    return found.name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _convert(recipe: Recipe, found: Input, body: Body) -> Made | Converted:
    header = header_metadata(body) if has_filters(recipe.settings) else None
    if header and excluded(recipe.settings, header, partial=True):
        return Made(Verdict("filtered"))
    conversion = convert_body(body, shown_name(found), recipe.options)
    if excluded(recipe.settings, conversion.metadata):
        return Made(Verdict("filtered"))
    facts = _facts(conversion, body)
    verdict = Verdict("converted", id=facts["id"], digest=facts["source_sha256"][:16])
    if not conversion.audit.passed:
        missing = conversion.audit.missing
        report = {"input": shown_name(found), "id": verdict.id, "missing": missing}
        cause = f"failed its audit: {missing[0]}"
        files = conversion.markdown.encode(), json_bytes(report, indent=1)
        return Made(verdict._replace(outcome="quarantined", cause=cause), quarantined=files)
    if not conversion.markdown.strip():
        raise InputError("has no text")
    if not conversion.complete or not conversion.has_text:
        outcome: Any = "incomplete" if conversion.has_text else "no text"
        verdict = verdict._replace(outcome=outcome, cause="; ".join(conversion.unread[:3]))
    return Converted(verdict._replace(likeness=likeness_of(conversion, found)), conversion, facts)


def _rows(recipe: Recipe, scratch: str, conversion: Conversion, facts: dict[str, Any]) -> Rows:
    tokenizer, text = load_tokenizer(recipe.tokenizer), conversion.markdown
    if _utf8_size(text) <= recipe.part_bytes:
        parts = [_part(tokenizer, text, conversion.documents)]
    else:
        parts = [
            _spooled(part, scratch) for part in _parts(tokenizer, conversion, recipe.part_bytes)
        ]
    for number, part in enumerate(parts, 1):
        part.update(facts, part=number, parts=len(parts))
    size = sum([part["text_bytes"] for part in parts])
    day = conversion.metadata.filing_date
    return Rows(
        RowKey(facts["id"], rank_of(parts[0]), size, len(parts)), day.year if day else None, parts
    )


def _parts(tokenizer: Tokenizer, conversion: Conversion, limit: int) -> Iterator[dict[str, Any]]:
    from builder.markdown.cutting import cut

    for piece in cut(conversion.markdown, limit, _utf8_size):
        documents = [
            replace(document, start=piece.place(document.start), end=piece.place(document.end))
            for document in conversion.documents
            if document.start < piece.end and document.end > piece.start
        ]
        yield _part(tokenizer, piece.text, documents)


def _part(tokenizer: Tokenizer, text: str, documents: Sequence[DocumentSpan]) -> dict[str, Any]:
    """The columns that differ from part to part."""
    tokens, counts = tokenizer.count_spans(text, [(span.start, span.end) for span in documents])
    listed = [
        {
            "type": document.type,
            "file_name": document.file_name,
            "source_format": document.source_format,
            "start": document.start,
            "end": document.end,
            "tokens": count,
        }
        for document, count in zip(documents, counts, strict=True)
    ]
    data = text.encode()
    return {"text": data, "text_bytes": len(data), "tokens": tokens, "documents": listed}


def _spooled(part: dict[str, Any], scratch: str) -> dict[str, Any]:
    handle, path = tempfile.mkstemp(dir=scratch)
    with open(handle, "wb") as file:
        file.write(part["text"])
    return part | {"text": Path(path)}


def _facts(conversion: Conversion, body: Body) -> dict[str, Any]:
    digest = hashlib.sha256()
    for chunk in body.chunks():
        digest.update(chunk)
    audit, documents = conversion.audit, conversion.documents
    return {
        "id": conversion.metadata.id or digest.hexdigest(),
        **_stated(conversion.metadata),
        "has_ocr": conversion.has_ocr,
        "complete": conversion.complete,
        "unread": conversion.unread,
        "audit": {
            "coverage": audit.coverage,
            "words": audit.words,
            "words_kept": audit.words_kept,
            "cells": audit.cells,
            "cells_kept": audit.cells_kept,
            "omissions": len(audit.omissions),
            "plain": audit.plain,
            "ocr_pages": audit.ocr_pages,
        },
        "source_format": documents[0].source_format if documents else None,
        "source_sha256": digest.hexdigest(),
        "source_bytes": len(body),
        "converter_version": VERSION,
    }


def _stated(metadata: Metadata) -> dict[str, Any]:
    return {
        "source": metadata.source or "other",
        "form_type": metadata.form_type,
        "company": metadata.company,
        "cik": metadata.cik,
        "sic": metadata.sic,
        "filers": [
            {"role": filer.role, "name": filer.name, "cik": filer.cik, "sic": filer.sic}
            for filer in metadata.filers
        ],
        "filing_date": _days(metadata.filing_date),
        "accepted": metadata.accepted and int(metadata.accepted.timestamp() * 1000),
        "period": _days(metadata.period),
        "url": metadata.url,
    }


def _days(day: date | None) -> int | None:
    return None if day is None else (day - _EPOCH).days


def _utf8_size(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(len(text[at : at + _SLICE].encode()) for at in range(0, len(text), _SLICE))

"""A worker's task: one input to its verdict and its rows."""

import hashlib
import heapq
import json
import os
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.base.files import json_bytes
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.base.version import VERSION
from filingmill_builder.convert import NotAFilingError, convert_body, stray_in
from filingmill_builder.convert.result import Filing
from filingmill_builder.dataset.build.ledger import Outcome, Verdict, hashed
from filingmill_builder.dataset.editing import WITHDRAWN, Row, days_of, recount
from filingmill_builder.dataset.filters import excludes, has_filters
from filingmill_builder.dataset.manifest import Settings
from filingmill_builder.inputs import Input
from filingmill_builder.inputs.input import ZIP
from filingmill_builder.model.metadata import Metadata
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.submission.corrections import correction_in
from filingmill_builder.readers.submission import header_metadata
from filingmill_builder.sniff.saved import says_cut_off
lazy from filingmill_builder.dataset.cutting import cut

PDF, ORIGINAL = "pdf", "original"

_ROLES = frozendict({"pdf": PDF, "hwp": ORIGINAL, "hwpx": ORIGINAL, "hwpml": ORIGINAL})
_WORD = re.compile(r"[^\W_]{2,}")
_SKETCH = 32
_FIRST_PREFIX = 256
_SLICE = 1 << 22


@dataclass(frozen=True, slots=True)
class Recipe:
    """How inputs become rows. `tokenizer` is as the user named it, so it may be a path.

    The filters leave the `admitted` filings in, because a correction has changed their facts.
    """

    options: Options
    settings: Settings
    tokenizer: str
    part_bytes: int = 32_000_000
    admitted: frozenset[str] = frozenset()


class RowKey(NamedTuple):
    """A filing in a shard. The last three fields say how far it has been revised."""

    id: str
    rank: str
    text_bytes: int
    parts: int
    withdrawn_documents: int
    corrected: int | None
    flagged: bool


class Made(NamedTuple):
    """`quarantined` is the text that failed its audit, and the report on it."""

    verdict: Verdict
    parts: list[Row] | None = None
    quarantined: tuple[bytes, bytes] | None = None


def load_converter(recipe: Recipe) -> None:
    """Called for what it loads: this module, the converter and the tokenizer."""
    load_tokenizer(recipe.tokenizer).count("")


def make_rows(recipe: Recipe, scratch: str, found: Input) -> Made:
    with ExitStack() as stack:
        sha256 = ""
        try:
            body = stack.enter_context(found.open())
            sha256 = sha256_of(body)
            made = _made(recipe, scratch, found, body, sha256)
        except InputError as error:
            if isinstance(error, NotAFilingError) and not found.named:
                made = Made(Verdict("skipped", error.kind))
            else:  # Permissions and networks mend without a change to the file.
                made = Made(Verdict("failed", str(error), passing=not sha256))
        return made._replace(verdict=made.verdict._replace(digest=sha256[:16]))


def key_of(parts: list[Row]) -> RowKey:
    row = parts[0]
    documents = [document for part in parts for document in part["documents"]]
    return RowKey(
        row["id"],
        _rank(row),
        sum([part["text_bytes"] for part in parts]),
        len(parts),
        len({each["number"] for each in documents if each["source_format"] == WITHDRAWN}),
        row.get("corrected"),
        any(part.get("has_personal_data") for part in parts),
    )


def put_aside(row: Row, text: bytes, scratch: str | None) -> Row:
    """Keep the row's text as UTF-8 or, so that a huge filing is never held whole, in a file."""
    row["text"] = text
    if scratch:
        handle, path = tempfile.mkstemp(dir=scratch)
        with open(handle, "wb") as file:
            file.write(text)
        row["text"] = Path(path)
    return row


def header_columns(metadata: Metadata) -> Row:
    """The columns that a submission's header fills, and that a correction fills again."""
    return {
        "form_type": metadata.form_type,
        "company": metadata.company,
        "cik": metadata.cik,
        "sic": metadata.sic,
        "filers": [
            {"role": filer.role, "name": filer.name, "cik": filer.cik, "sic": filer.sic}
            for filer in metadata.filers
        ],
        "filing_date": days_of(metadata.filing_date),
        "period": days_of(metadata.period),
        "url": metadata.url,
    }


def filtered_on(metadata: Metadata) -> tuple[str, str]:
    """The form type and the ISO day, each empty if it is not stated."""
    return metadata.form_type or "", str(metadata.filing_date or "")


def sha256_of(body: Body) -> str:
    digest = hashlib.sha256()
    for chunk in body.chunks():
        digest.update(chunk)
    return digest.hexdigest()


def shown_name(found: Input) -> str:
    """The input's name, without the stray surrogates of a name that is not UTF-8."""
    return found.name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def release(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:3])


def _made(recipe: Recipe, scratch: str, found: Input, body: Body, sha256: str) -> Made:
    correction = correction_in(body)
    if correction is None or correction.has_text:
        made = _converted(recipe, scratch, found, body, sha256)
    else:
        made = Made(Verdict("correction", id=correction.id))
    if correction is None:
        return made
    return made._replace(verdict=made.verdict._replace(correction=json.dumps(correction)))


def _converted(recipe: Recipe, scratch: str, found: Input, body: Body, sha256: str) -> Made:
    header = header_metadata(body) if has_filters(recipe.settings) else None
    if header and (verdict := _left_out(recipe, header, partial=True)):
        return Made(verdict)
    name = shown_name(found)
    if not found.named and (stray := stray_in(body, name)):
        raise NotAFilingError(stray)
    filing = convert_body(body, name, recipe.options)
    if verdict := _left_out(recipe, filing.metadata, partial=False):
        return Made(verdict)
    id_ = _own_id(filing.metadata, body, name) or sha256
    if missing := filing.audit.missing:
        report = json_bytes({"input": name, "id": id_, "missing": missing}, indent=1)
        verdict = Verdict("quarantined", f"failed its audit: {missing[0]}", id=id_)
        return Made(verdict, quarantined=(filing.markdown.encode(), report))
    if not filing.markdown or filing.markdown.isspace():
        raise InputError("has no text")
    parts = _parts(recipe, scratch, filing)
    facts = _facts(filing) | {"id": id_, "source_sha256": sha256, "source_bytes": len(body)}
    for number, part in enumerate(parts, 1):
        part.update(facts, part=number, parts=len(parts))
    causes = sorted(filing.unread, key=lambda cause: not says_cut_off([cause]))
    verdict = Verdict(
        _outcome(filing),
        "; ".join(causes[:3]),
        id=id_,
        rank=_rank(parts[0]),
        likeness=_likeness(filing, found),
        prefixes=_prefixes(body) if id_ == sha256 else "",
    )
    return Made(verdict, parts)


def _left_out(recipe: Recipe, metadata: Metadata, partial: bool) -> Verdict | None:
    form, day = filtered_on(metadata)
    if metadata.id in recipe.admitted or not excludes(recipe.settings, form, day, partial):
        return None
    return Verdict("filtered", id=metadata.id or "", form=form, day=day)


def _outcome(filing: Filing) -> Outcome:
    if not filing.has_text:
        return "no text"
    return "converted" if filing.complete else "incomplete"


def _facts(filing: Filing) -> Row:
    """The columns that describe the whole filing, and are the same in each of its parts."""
    audit, metadata = filing.audit, filing.metadata
    return {
        **header_columns(metadata),
        "source": metadata.source or "other",
        "accepted": metadata.accepted and int(metadata.accepted.timestamp() * 1000),
        "corrected": None,
        "has_ocr": filing.has_ocr,
        "complete": filing.complete,
        "unread": filing.unread,
        "audit": {
            "coverage": audit.coverage,
            "words": audit.words,
            "words_kept": audit.words_kept,
            "cells": audit.cells,
            "cells_kept": audit.cells_kept,
            "omissions": len(audit.omissions),
            "plain": audit.plain,
            "ocr_pages": audit.ocr_pages,
            "blocks_plain": audit.blocks_plain,
            "layout_faults": audit.layout_faults,
        },
        "source_format": filing.documents[0].source_format if filing.documents else None,
        "converter_version": VERSION,
    }


def _parts(recipe: Recipe, scratch: str, filing: Filing) -> list[Row]:
    """The columns that hold the text: in one row or, if it is too long, in several."""
    tokenizer, spans = load_tokenizer(recipe.tokenizer), _spans(filing)
    if _utf8_size(filing.markdown) <= recipe.part_bytes:
        row = {"text": filing.markdown, **spans}
        return [put_aside(row, recount(row, tokenizer), None)]
    rows = (
        {"text": piece.text}
        | {name: _within(each, piece.start, piece.end, piece.place) for name, each in spans.items()}
        for piece in cut(filing.markdown, recipe.part_bytes, _utf8_size)
    )
    return [put_aside(row, recount(row, tokenizer), scratch) for row in rows]


def _spans(filing: Filing) -> dict[str, Any]:
    documents = [
        {"number": number, **_fields(each, "type", "file_name", "source_format")}
        for number, each in enumerate(filing.documents, 1)
    ]
    sections = [
        _fields(each, "title", "level", "item", "part", "page") for each in filing.all_sections
    ]
    pages = [_fields(each, "page_index", "page") for each in filing.pages]
    return {"documents": documents, "sections": sections, "pages": pages}


def _fields(span: object, *names: str) -> Row:
    return {name: getattr(span, name) for name in (*names, "start", "end")}


def _within(spans: list[Row], start: int, end: int, place: Callable[[int], int]) -> list[Row]:
    """The spans that reach into one part of the text, with their places in that part."""
    return [
        span | {"start": place(span["start"]), "end": place(span["end"])}
        for span in spans
        if span["start"] < end and span["end"] > start
    ]


def _utf8_size(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(len(text[at : at + _SLICE].encode()) for at in range(0, len(text), _SLICE))


def _own_id(metadata: Metadata, body: Body, name: str) -> str | None:
    """The filing's number, unless only a name gives it, and other documents may have it too.

    `20240312000736_00760.xml` is an attachment of `20240312000736.xml`, and not its duplicate.
    """
    id_, file_name = metadata.id, PurePosixPath(name).name
    if metadata.source != "dart" or not id_ or id_ not in file_name or body.head(4) in ZIP:
        return id_
    before, _, after = file_name.partition(id_)
    is_whole = re.fullmatch(r"(\.[A-Za-z]+)*", after) and (metadata.form_type or not before)
    return id_ if is_whole else None


def _rank(row: Row) -> str:
    """Of two rows with one id, that with the lesser rank is kept. Order of arrival plays no part.

    The complete filing wins; then the newer converter; then the one with an acceptance time, which
    the daily feed lacks; then the one with more words; then the lesser hash and file name.
    """
    return "".join(
        [
            "0" if row["complete"] else "1",
            *(f"{9999 - number:04}" for number in release(row["converter_version"])),
            "1" if row["accepted"] is None else "0",
            f"{10**11 - 1 - row['audit']['words']:011}",
            row["source_sha256"][:16],
            row["documents"][0]["file_name"] if row["documents"] else "",
        ]
    )


def _likeness(filing: Filing, found: Input) -> str:
    """A sketch of a PDF or an HWP: its folder, its role and the least hashes of its words."""
    role = _ROLES.get(filing.documents[0].source_format) if filing.documents else None
    if role is None or filing.metadata.source == "edgar" or not filing.has_text:
        return ""
    words = set(_WORD.findall(filing.markdown))
    least = heapq.nsmallest(_SKETCH, {zlib.crc32(word.encode()) for word in words})
    place = found.origin if "://" in found.origin else os.path.abspath(found.origin)
    return " ".join([hashed(os.path.dirname(place)), role, *(f"{value:x}" for value in least)])


def _prefixes(body: Body) -> str:
    """Checksums of ever longer starts of a file. Those of a cut copy start those of the whole."""
    sums, checksum, start = [], 0, 0
    for end in _ladder(len(body)):
        for chunk in body.part(start, end).chunks():
            checksum = zlib.crc32(chunk, checksum)
        sums.append(f"{checksum >> 8:06x}")
        start = end
    return "".join(sums)


def _ladder(size: int) -> Iterator[int]:
    end = _FIRST_PREFIX
    while end <= size:
        yield end
        end += end // 10

"""Changing a row's text while its places, counts and other columns stay true."""

import hashlib
from datetime import date, timedelta
from typing import Any

from filingmill_builder.base.tokens import Tokenizer
from filingmill_builder.dataset.text_columns import text_columns

type Row = dict[str, Any]

WITHDRAWN = "withdrawn"
"""The `source_format` of a document that was taken out, and left a placeholder."""

_EPOCH = date(1970, 1, 1)


def days_of(day: date | None) -> int | None:
    """A date as a row holds it: in days since 1970."""
    return None if day is None else (day - _EPOCH).days


def day_of(days: int | None) -> str | None:
    """A row's date in ISO form."""
    return None if days is None else (_EPOCH + timedelta(days)).isoformat()


def recount(row: Row, tokenizer: Tokenizer) -> bytes:
    """Set every column that follows from the row's `text`. Return that text in UTF-8."""
    spans = [(document["start"], document["end"]) for document in row["documents"]]
    row["tokens"], counts = tokenizer.count_spans(row["text"], spans)
    for document, count in zip(row["documents"], counts, strict=True):
        document["tokens"] = count
    return describe(row)


def splice(row: Row, start: int, end: int, text: str) -> None:
    """Put `text` in place of `row["text"][start:end]`, and move the places that follow.

    Sections and pages that lay wholly in the old text go. Call `recount` after the last splice.
    """
    row["text"] = row["text"][:start] + text + row["text"][end:]
    shift = len(text) - (end - start)
    for name in ("sections", "pages"):
        if row[name]:
            row[name] = [span for span in row[name] if span["start"] < start or span["end"] > end]
    for span in (*row["documents"], *(row["sections"] or ()), *(row["pages"] or ())):
        span["start"] = span["start"] + shift if span["start"] >= end else min(span["start"], start)
        if span["end"] > start:
            span["end"] = max(span["end"], end) + shift


def upgrade(row: Row, before: Row | None) -> Row:
    """Give a row of format 1 the later columns. What only the source could tell stays null.

    `before` is the row that precedes it, whose last document may go on in this one.
    """
    number = 1
    if row["part"] > 1 and before and before["documents"] and row["documents"]:
        last, first = before["documents"][-1], row["documents"][0]
        goes_on = all(last[name] == first[name] for name in ("type", "file_name"))
        number = last["number"] + (not goes_on)
    for at, document in enumerate(row["documents"]):
        document["number"] = number + at
    row["audit"] |= {"blocks_plain": None, "layout_faults": None}
    row.update(sections=None, pages=None, corrected=None)
    describe(row)
    return row


def describe(row: Row) -> bytes:
    """Like `recount`, but for the tokens, which need a tokenizer."""
    text: str = row["text"]
    for document in row["documents"]:
        is_placeholder = document["source_format"] in (WITHDRAWN, "unread")
        document["digest"] = None if is_placeholder else _digest(text, document)
    data = text.encode()
    row.update(text_columns(data), text_bytes=len(data))
    return data


def _digest(text: str, document: Row) -> str | None:
    """The same for the same document in any submission, under any type, or on its own."""
    start, end = document["start"], document["end"]
    if start and text.startswith("# ", start):
        start = text.find("\n", start, end) + 1 or end
    # Headings are a level deeper in a submission.
    body = text[start:end].encode().replace(b"#", b"").strip()
    return hashlib.sha256(body).hexdigest()[:32] if body else None

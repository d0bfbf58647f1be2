"""The columns that hold a filing's text: in one row or, if it is too long, in several."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filingmill_builder.base.tokens import Tokenizer
from filingmill_builder.convert.result import Filing
from filingmill_builder.model.document import Document

_SLICE = 1 << 22


def parts_of(
    conversion: Filing, tokenizer: Tokenizer, limit: int, scratch: str
) -> list[dict[str, Any]]:
    """The `text` of a sole part is UTF-8. Several wait in `scratch`, and each `text` is a Path."""
    if _utf8_size(conversion.markdown) <= limit:
        return [_part(tokenizer, conversion.markdown, conversion.documents)]
    return [_spooled(part, scratch) for part in _parts(tokenizer, conversion, limit)]


def _parts(tokenizer: Tokenizer, conversion: Filing, limit: int) -> Iterator[dict[str, Any]]:
    from filingmill_builder.retrieval.cutting import cut

    for piece in cut(conversion.markdown, limit, _utf8_size):
        documents = [
            replace(document, start=piece.place(document.start), end=piece.place(document.end))
            for document in conversion.documents
            if document.start < piece.end and document.end > piece.start
        ]
        yield _part(tokenizer, piece.text, documents)


def _part(tokenizer: Tokenizer, text: str, documents: Sequence[Document]) -> dict[str, Any]:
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
    part["text"] = Path(path)  # in place, so that the text is freed before the next is cut
    return part


def _utf8_size(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(len(text[at : at + _SLICE].encode()) for at in range(0, len(text), _SLICE))

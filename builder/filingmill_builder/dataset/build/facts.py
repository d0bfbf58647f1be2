"""The columns that describe a whole filing, and are the same in each of its parts."""

import hashlib
import re
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from filingmill_builder.base.body import Body
from filingmill_builder.base.version import VERSION
from filingmill_builder.convert.result import Filing
from filingmill_builder.inputs.input import ZIP
from filingmill_builder.model.metadata import Metadata

_EPOCH = date(1970, 1, 1)


def facts_of(conversion: Filing, body: Body, name: str) -> dict[str, Any]:
    digest = hashlib.sha256()
    for chunk in body.chunks():
        digest.update(chunk)
    audit, documents = conversion.audit, conversion.documents
    return {
        "id": _own_id(conversion.metadata, body, name) or digest.hexdigest(),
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

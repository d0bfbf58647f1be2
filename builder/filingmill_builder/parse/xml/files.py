"""Recognize a file that a form carries in Base64."""

import binascii
from typing import Final
from xml.etree.ElementTree import Element

from filingmill_builder.base.body import Body
from filingmill_builder.model.reading import Attachment
from filingmill_builder.parse.xml.tree import FILE_FIELDS, local_name

_SIGNATURES: Final = (
    b"%PDF",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x89PNG",
    b"PK\3\4",
    b"<?xml",
    b"<html",
    b"<HTML",
)
_NAMES: Final = ("conformedName", "documentName", "fileName")
_TYPES: Final = ("conformedDocumentType", "documentType")


def attached_file(field: str, text: str, parent: Element) -> Attachment | None:
    """The file in `text`, if the field is meant for one or its bytes begin as a file's do."""
    try:
        data = binascii.a2b_base64("".join(text.split()), strict_mode=True)
    except ValueError:
        return None
    beside = {local_name(child.tag): (child.text or "").strip() for child in parent[:20]}
    name = next(filter(None, map(beside.get, _NAMES)), "")
    if not (name and field in FILE_FIELDS) and not data.startswith(_SIGNATURES):
        return None
    kind = next(filter(None, map(beside.get, _TYPES)), "")
    return Attachment(name or field, Body.of(data), kind)

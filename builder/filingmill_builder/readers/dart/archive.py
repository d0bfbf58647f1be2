"""OpenDART's zip of one filing: a main document and the reports attached to it."""

import re
from collections.abc import Callable

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.model.audit import Audit
from filingmill_builder.model.blocks import Block
from filingmill_builder.model.omissions import Omission
from filingmill_builder.model.reading import Attachment, Document
from filingmill_builder.parse.unpacking import Package
from filingmill_builder.readers.dart.metadata import with_receipt
from filingmill_builder.readers.korean import KoreanSource

_DOCUMENT_NAME = re.compile(rb"<DOCUMENT-NAME[^<>]*>([^<]+)")
_HEAD = 4096


class Archive:
    def __init__(self, data: bytes, open_document: Callable[[bytes], KoreanSource]) -> None:
        package = Package(data)
        # The main document is named by the receipt number alone, and need not come first.
        names = sorted(set(package.names), key=lambda name: (len(name.lstrip("/_")), name))
        if not names:
            raise InputError("is an empty zip")
        main, *self._attached = package.read(names)
        self._names = [name.lstrip("/") for name in names]
        self._open = open_document
        self._main = open_document(main)

    def raw_blocks(self) -> list[Block]:
        sources = [self._main, *map(self._open, self._attached)]
        return [block for source in sources for block in source.raw_blocks()]

    def read(self, plain: bool = False) -> Document:
        document = self._main.read(plain)
        document.metadata = with_receipt(document.metadata, self._names[0])
        for name, data in zip(self._names[1:], self._attached, strict=True):
            document.attachments.append(Attachment(name, Body.of(data), _type_of(data)))
        return document

    def audit(self, markdown: str, omissions: list[Omission]) -> Audit:
        return self._main.audit(markdown, omissions)


def _type_of(data: bytes) -> str:
    name = _DOCUMENT_NAME.search(data, 0, _HEAD)
    try:
        return decode(name[1]).strip() if name else ""
    except InputError:
        return ""  # Converting the attachment will name the cause.

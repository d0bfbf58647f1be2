"""OpenDART's zip of one filing: a main document and the reports attached to it."""

import re
from collections.abc import Callable

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import KOREAN, decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.model.reading import Attachment, Reading
from filingmill_builder.parse.unpacking import Package
from filingmill_builder.readers.dart.document import XmlDocument
from filingmill_builder.readers.dart.metadata import with_receipt
from filingmill_builder.readers.dart.page import Page

_DOCUMENT_NAME = re.compile(rb"<DOCUMENT-NAME[^<>]*>([^<]+)")
_HEAD = 4096


class Archive:
    def __init__(self, data: bytes, open_document: Callable[[bytes], XmlDocument | Page]) -> None:
        package = Package(data)
        # The main document is named by the receipt number alone, and need not come first.
        names = sorted(set(package.names), key=lambda name: (len(name.lstrip("/_")), name))
        if not names:
            raise InputError("is an empty zip")
        main, *self._attached = package.read(names)
        self._names = [name.lstrip("/") for name in names]
        self.main = open_document(main)

    def read(self) -> Reading:
        document = self.main.read()
        document.metadata = with_receipt(document.metadata, self._names[0])
        for name, data in zip(self._names[1:], self._attached, strict=True):
            document.attachments.append(Attachment(name, Body.of(data), _type_of(data)))
        return document


def _type_of(data: bytes) -> str:
    name = _DOCUMENT_NAME.search(data, 0, _HEAD)
    return decode(name[1], KOREAN).strip() if name else ""

"""What DART serves: its own XML, OpenDART's zips of that, viewer pages and exchange notices."""

import re

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.base.limits import check_size
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.unpacking import UNPACKED_BYTES, korean_text
from filingmill_builder.sniff.korean import VIEWER_FRAME, ZIP_SIGNATURE
lazy from filingmill_builder.readers.dart.archive import Archive
lazy from filingmill_builder.readers.dart.document import XmlDocument
lazy from filingmill_builder.readers.dart.page import Page

_HEAD = 4096
_API_REPLY = re.compile(
    r'\s*(?:<\?xml[^>]*>\s*)?(?:<result>\s*<status>|\{\s*"status"\s*:\s*")(\d{3})'
    r'(?:</status>\s*<message>|"\s*,\s*"message"\s*:\s*")?([^<"]{0,200})'
)
_XML = re.compile(r"<DOCUMENT-(?:NAME|HEADER)")
_DECLARATION = re.compile(rb"(?i)<\?xml[^<>]*>|<meta[^<>]*charset[^<>]*>")
_SUCCESS = "000"


def open_source(body: Body, options: Options) -> Archive | XmlDocument | Page:
    check_size(len(body), UNPACKED_BYTES)
    data = body.read()
    if data.startswith(ZIP_SIGNATURE):
        return Archive(data, _open_document)
    return _open_document(data)


def _open_document(data: bytes) -> XmlDocument | Page:
    # DART declares UTF-8 over EUC-KR bytes, and EUC-KR over UTF-8.
    text = korean_text(_DECLARATION.sub(b"", data[:_HEAD]) + data[_HEAD:])
    if reply := _API_REPLY.match(text):
        if reply[1] == _SUCCESS:
            from filingmill_builder.sniff import NotAFilingError

            raise NotAFilingError("a list or other data from OpenDART")
        raise InputError(f"is a saved OpenDART error, not a filing: status {reply[1]}, {reply[2]}")
    if _XML.search(text, 0, _HEAD):
        return XmlDocument(text)
    if VIEWER_FRAME.decode() in text:
        raise InputError(
            "is the frame of DART's viewer, which holds none of the filing; "
            "save the page inside it, or download the filing from OpenDART"
        )
    return Page(text)

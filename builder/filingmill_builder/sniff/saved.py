"""Undoing what editors and browsers do to a filing when they save it."""

import re

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError

_UTF16 = (
    rb"(?P<utf_16>\xff\xfe|\xfe\xff)|(?P<utf_16_le>(?:[\t-~]\0){8})|(?P<utf_16_be>(?:\0[\t-~]){8})"
)
_SHOWN_AS_TEXT = rb"<pre[^<>]*>\s*(?=&lt;(?:SEC-|IMS-|SUBMISSION|DOCUMENT)|-----BEGIN PRIV)"
_SHOWN_AS_PAGE = (
    rb"<body[^<>]*>\s*<document>\s*((?:<(?:type|sequence|filename|description)>[^<]*)+)<text>"
)
_WEB_ARCHIVE = rb"From: <Saved by |MIME-Version: 1\.0\s+Content-Type: multipart/related"


def as_filed(body: Body) -> Body:
    """`body` with its tags in ASCII, and out of any page that a browser put around it."""
    head = body.head(16)
    if (b"\0" in head or not head.isascii()) and (wide := re.match(_UTF16, head)):
        try:
            # The byte-order mark overrules whatever encoding the text still declares.
            body = Body.of(_whole(body).decode(str(wide.lastgroup)).encode("utf-8-sig"))
        except UnicodeError as error:
            raise InputError("is damaged UTF-16") from error
    if head.startswith((b"From:", b"MIME")) and re.match(_WEB_ARCHIVE, body.head(100)):
        body = _main_page(body)
    head = body.head(2048)
    if b"<pre" in head and (shown := re.search(_SHOWN_AS_TEXT, head)):
        text = _whole(body)[shown.end() :].partition(b"</pre>")[0]
        return Body.of(text.replace(b"&lt;", b"<").replace(b"&gt;", b">").replace(b"&amp;", b"&"))
    if b"<document>" in head and (shown := re.search(_SHOWN_AS_PAGE, head)):
        # The browser took EDGAR's lines about the document for a part of the page.
        about = re.sub(rb"<\w+>", lambda tag: b"\n" + tag[0].upper(), shown[1])
        page = head[: head.index(b"<document>", shown.start())] + _whole(body)[shown.end() :]
        return Body.of(b"<DOCUMENT>%b<TEXT>\n%b\n</TEXT>\n</DOCUMENT>\n" % (about, page))
    return body


def _main_page(archive: Body) -> Body:
    """The page in what a browser saves as a single file (MHTML)."""
    from email import message_from_bytes

    for part in message_from_bytes(_whole(archive)).walk():
        content = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(content, bytes):
            return Body.of(content)
    return archive


def _whole(body: Body) -> bytes:
    limits.check_size(len(body), limits.DOCUMENT_BYTES)
    return body.read()

"""Undoing what editors and browsers do to a filing when they save it."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from builder import limits
from builder.body import Body
from builder.decoding import decode

_WIDE = re.compile(rb"(?:[\t-~]\0){8}|(?:\0[\t-~]){8}")
_SHOWN_AS_TEXT = re.compile(
    rb"<pre[^<>]*>\s*(?=&lt;(?:SEC-DOC|SUBMISSION|DOCUMENT)|-----BEGIN PRIV)"
)
_SHOWN_AS_PAGE = re.compile(
    rb"<body[^<>]*>\s*<document>\s*((?:<(?:type|sequence|filename|description)>[^<]*)+)<text>"
)
_WEB_ARCHIVE = re.compile(rb"From: <Saved by |MIME-Version: 1\.0\s+Content-Type: multipart/related")


def as_filed(body: Body) -> Body:
    """`body` with its tags in ASCII, and out of any page that a browser put around it."""
    head = body.head(2048)
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or _WIDE.match(head):
        return as_filed(Body.of(decode(_whole(body)).lstrip("\ufeff").replace("\0", "").encode()))
    if _WEB_ARCHIVE.match(head):
        return _main_page(body)
    if shown := _SHOWN_AS_TEXT.search(head):
        text = _whole(body)[shown.end() :].partition(b"</pre>")[0]
        return Body.of(text.replace(b"&lt;", b"<").replace(b"&gt;", b">").replace(b"&amp;", b"&"))
    if shown := _SHOWN_AS_PAGE.search(head):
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
            return as_filed(Body.of(content))
    return archive


def _whole(body: Body) -> bytes:
    limits.check_size(len(body), limits.DOCUMENT_BYTES)
    return body.read()

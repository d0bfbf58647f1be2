"""What saving does to a filing: an editor's encoding, a browser's wrapper, a download cut short."""

import re
from collections.abc import Iterable

from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.sniff import start_of
from filingmill_builder.sniff.strays import is_index_page

_UTF16 = (
    rb"(?P<utf_16>\xff\xfe|\xfe\xff)|(?P<utf_16_le>(?:[\t-~]\0){8})|(?P<utf_16_be>(?:\0[\t-~]){8})"
)
_SHOWN_AS_TEXT = rb"<pre[^<>]*>\s*(?=&lt;(?:SEC-|IMS-|SUBMISSION|DOCUMENT)|-----BEGIN PRIV)"
_SHOWN_AS_PAGE = (
    rb"<body[^<>]*>\s*<document>\s*((?:<(?:type|sequence|filename|description)>[^<]*)+)<text>"
)
_WEB_ARCHIVE = rb"From: <Saved by |MIME-Version: 1\.0\s+Content-Type: multipart/related"
_TAIL = 1 << 16
_TYPED_BY_HAND = 4096
_OPENING = rb"<(?:html|body)[\s>]"
_CLOSING = rb"</(?:html|body)\s*>|</(?:p|div|table)>\s*<(?:html|body)>\Z"  # or with no slash
_HALF_A_TAG = rb"<(?:/?[a-z!][^<>]*|/)?\Z"
_CLEAN_END = rb"(?:</[a-z0-9]+>|<(?:br|hr|img)\b[^<>]*>|-->)\Z"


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


def is_cut_html(body: Body) -> bool:
    """Whether an HTML file stops before its end.

    A page that opens `<html>` or `<body>` must close one of them. A short one may do without, if
    it ends with a whole element and leaves no table or division open. A fragment, which opens
    neither, is cut only if it ends inside a tag or a table.
    """
    if b"</html>" in body.tail(256).lower():
        return False
    # A browser, a mirror or the filer may have put more after the closing tag.
    tail = body.tail(_TAIL).lower().rstrip(b"\0\x1a \t\r\n")
    if re.search(_CLOSING, tail) or is_index_page(start_of(body)):  # The SEC closes none of those.
        return False
    is_long = len(body) > _TYPED_BY_HAND
    if not re.search(_OPENING, body.head(_TAIL).lower()):
        in_table = is_long and tail.rfind(b"<td") > tail.rfind(b"</table")
        return in_table or re.search(_HALF_A_TAG, tail[-2000:]) is not None
    left_open = any(
        tail.count(b"<" + name) > tail.count(b"</" + name) for name in (b"table", b"div")
    )
    return is_long or left_open or not re.search(_CLEAN_END, tail)


def says_cut_off(causes: Iterable[str]) -> bool:
    """Whether one of a filing's `unread` causes is that its file ends too early."""
    return any("is cut off" in cause for cause in causes)

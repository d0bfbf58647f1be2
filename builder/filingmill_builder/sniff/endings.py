"""Telling a download that was cut short from a whole file."""

import re
from collections.abc import Iterable

from filingmill_builder.base.body import Body
from filingmill_builder.sniff import start_of
from filingmill_builder.sniff.strays import is_index_page

_TAIL = 1 << 16
_TYPED_BY_HAND = 4096
_OPENING = rb"<(?:html|body)[\s>]"
_CLOSING = rb"</(?:html|body)\s*>|</(?:p|div|table)>\s*<(?:html|body)>\Z"  # or with no slash
_HALF_A_TAG = rb"<(?:/?[a-z!][^<>]*|/)?\Z"
_CLEAN_END = rb"(?:</[a-z0-9]+>|<(?:br|hr|img)\b[^<>]*>|-->)\Z"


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

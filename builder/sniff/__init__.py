"""Telling a file's format from its content. The name is never asked."""

import re
from codecs import BOM_UTF8

from builder.body import Body

HEAD = 8192
_LONG_HEAD = 1 << 18

_PROLOGUE = re.compile(
    rb"(?:\s+|<\?[^>]*>|<!--.*?-->|<!doctype(?!\s+html)[^>\[]*(?:\[.*?\]\s*)?>)*+", re.I | re.S
)
_ROOT = re.compile(rb"<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)(?=[\s/>])([^<>]*)")
_PAGE_TAGS = (
    rb"html|head|body|title|meta|style|div|p|font|span|tr|td|h[1-6]|br|hr|center|pre|ul|ol|img"
)
_PAGE_ROOT = re.compile(rb"<!doctype\s+html|<(?:\w+:)?html[\s>]|<(?:%b)[\s/>]" % _PAGE_TAGS, re.I)
_PAGE_TAG = re.compile(rb"</?(?:%b)(?:\s[^<>]*|/)?>|</(?:[biua]|th)>" % _PAGE_TAGS, re.I)
_WHOLE_PAGE = re.compile(rb"^[ \t]*<(?:html|body|pre)[\s>]", re.I | re.M)
_COLUMN_TAGS = re.compile(rb"<S>\s*<C>", re.I)
_SGML_ROOTS = {b"table", b"page", b"caption", b"s", b"c", b"fn", b"r", b"article", b"legend"}
_PDF = re.compile(rb"(?:\A|[\r\n])\s{0,8}%PDF-\d")
_CONTROLS = bytes([*range(1, 8), *range(14, 26), *range(28, 32)])
_SCHEDULE = re.compile(
    rb"(?:\s|</?(?:TABLE|S|C|PAGE|CAPTION)>|\d|WARNING: THE EDGAR SYSTEM[^<]*)*+<ARTICLE>", re.I
)
_NSAR = re.compile(rb"(?:\s|<PAGE>|PAGE +\d+)*+000 [A-Z ]\d{6} ")


def start_of(body: Body, size: int = HEAD) -> bytes:
    """The first bytes of `body`, after a byte-order mark and blank lines."""
    return body.head(size).removeprefix(BOM_UTF8).lstrip()


def document_format(body: Body) -> str | None:
    """`html`, `xml`, `pdf`, `ex27`, `nsar` or `text`; None for bytes that are none of them."""
    head = start_of(body)
    if head.startswith(b"<") or not head:
        if found := _markup_format(head, body):
            return found
        head = start_of(body, _LONG_HEAD)  # comments may fill the first pages
        if found := _markup_format(head, body):
            return found
        head = head[:HEAD]
    if _PDF.search(head, 0, 1024):
        return "pdf"
    if len(head) - len(head.translate(None, _CONTROLS)) > 2 + len(head) // 50:
        return None
    if head and head.count(0) > len(head) // 4:
        return None
    if _SCHEDULE.match(head):
        return "ex27"
    if _NSAR.match(head):
        return "nsar"
    return "html" if _has_page_tags(head) else "text"


def root_element(head: bytes) -> tuple[bytes, bytes]:
    """The local name and the attributes of the first element, if only a prologue is before it."""
    root = _ROOT.match(head, _after_prologue(head))
    return (root[1], root[2]) if root else (b"", b"")


def _after_prologue(head: bytes) -> int:
    prologue = _PROLOGUE.match(head)
    return prologue.end() if prologue else 0


def _markup_format(head: bytes, body: Body) -> str | None:
    if _PAGE_ROOT.match(head, _after_prologue(head)):
        return "html"
    name, attributes = root_element(head)
    if not name or name.lower() in _SGML_ROOTS:
        return "html" if _has_page_tags(head) else "xml" if b"xmlns" in attributes else None
    if head.startswith(b"<?xml") or b"xmlns" in attributes:
        return "xml"
    # With no declaration, a form's root is closed at the very end, and is no short tag like <b>.
    return "xml" if len(name) > 5 and body.tail(256).rstrip().endswith(name + b">") else None


def _has_page_tags(head: bytes) -> bool:
    """Fixed-width text has tags too, and may mention one of HTML's."""
    tags = len(_PAGE_TAG.findall(head))
    if not tags or _WHOLE_PAGE.search(head):
        return tags > 0
    lines_a_tag = max(head.count(b"\n"), head.count(b"\r")) / tags
    return lines_a_tag < (20 if tags > 2 else 4) and not _COLUMN_TAGS.search(head)

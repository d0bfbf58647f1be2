"""Telling a file's format from its content. The name is never asked.

Most documents are told by their first few bytes, so each pattern is compiled when it is needed.
"""

import re
from codecs import BOM_UTF8

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError

HEAD = 8192
_LONG_HEAD = 1 << 18

_PROLOGUE = rb"(?is)(?:\s+|<\?[^>]*>|<!--.*?-->|<!doctype(?!\s+html)[^>\[]*(?:\[.*?\]\s*)?>)*+"
_ROOT = rb"<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)(?=[\s/>])([^<>]*)"
_PAGE_TAGS = b"html head body title meta style div p font span tr td br hr center pre ul ol img"
_PAGE_ROOTS = {*_PAGE_TAGS.split(), b"h1", b"h2", b"h3", b"h4", b"h5", b"h6"}
_PAGE_TAG = rb"(?i)</?(?:%b)(?:\s[^<>]*|/)?>|</(?:[biua]|th)>" % b"|".join(sorted(_PAGE_ROOTS))
_WHOLE_PAGE = rb"(?im)^[ \t]*<(?:html|body|pre)[\s>]"
_COLUMN_TAGS = rb"(?i)<S>\s*<C>"
_SGML_ROOTS = {b"table", b"page", b"caption", b"s", b"c", b"fn", b"r", b"article", b"legend"}
_PDF = rb"(?:\A|[\r\n])\s{0,8}%PDF-\d"
_CONTROLS = bytes([*range(1, 8), *range(14, 26), *range(28, 32)])
_SCHEDULE = (
    rb"(?i)(?:\s|</?(?:TABLE|S|C|PAGE|CAPTION)>|\d|WARNING: THE EDGAR SYSTEM[^<]*)*+<ARTICLE>"
)
_NSAR = rb"(?:\s|<PAGE>|PAGE +\d+)*+000 [A-Z ]\d{6} "
_PICTURE = (
    rb"(?s)\xff\xd8\xff|GIF8[79]a|\x89PNG|BM....\0\0\0\0|II\*\0|MM\0\*|RIFF....WEBP|\0\0\x01\0"
    rb"|\xd7\xcd\xc6\x9a|(?:<\?xml[^>]*>\s*)?(?:<!DOCTYPE svg|<svg[\s>])"
)
_JSON = rb'\s*(?:\[\s*)*\{\s*(?:"(?:[^"\\\r\n]|\\.)*"\s*:|\}\s*\]?\s*\Z)|\s*\[\s*(?:"|\]\s*\Z)'


class NotAFilingError(InputError):
    """A file of a kind that no filing is. In a folder or an archive it is skipped, and counted."""

    def __init__(self, kind: str) -> None:
        super().__init__(kind)
        self.kind = kind

    def __str__(self) -> str:
        return f"is {self.kind}, not a filing"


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
    if b"%PDF-" in head and re.search(_PDF, head[:1024]):
        return "pdf"
    if len(head) - len(head.translate(None, _CONTROLS)) > 2 + len(head) // 50:
        return None
    if head and head.count(0) > len(head) // 4:
        return None
    if b"<ARTICLE>" in head.upper() and re.match(_SCHEDULE, head):
        return "ex27"
    if b"000 " in head and re.match(_NSAR, head):
        return "nsar"
    return "html" if _has_page_tags(head) else "text"


def root_element(head: bytes) -> tuple[bytes, bytes]:
    """The local name and the attributes of the first element, if only a prologue is before it."""
    root = re.match(_ROOT, _after_prologue(head))
    return (root[1], root[2]) if root else (b"", b"")


def is_picture(head: bytes) -> bool:
    return re.match(_PICTURE, head) is not None


def is_json(head: bytes) -> bool:
    return head.lstrip().startswith((b"{", b"[")) and re.match(_JSON, head) is not None


def _after_prologue(head: bytes) -> bytes:
    prologue = re.match(_PROLOGUE, head) if head.startswith((b"<?", b"<!")) else None
    return head[prologue.end() :] if prologue else head


def _markup_format(head: bytes, body: Body) -> str | None:
    content = _after_prologue(head)
    name, attributes = root_element(content)
    if name.lower() == b"html" or _is_html_doctype(content):
        return "html"
    if name.lower() in _PAGE_ROOTS and content.startswith(name, 1):
        return None if _is_fixed_width(head) else "html"
    if not name or name.lower() in _SGML_ROOTS:
        return "html" if _has_page_tags(head) else "xml" if b"xmlns" in attributes else None
    if head.startswith(b"<?xml") or b"xmlns" in attributes:
        return "xml"
    # With no declaration, a form's root is closed at the very end, and is no short tag like <b>.
    return "xml" if len(name) > 5 and body.tail(256).rstrip().endswith(name + b">") else None


def _is_html_doctype(content: bytes) -> bool:
    return b"".join(content[:64].lower().split()).startswith(b"<!doctypehtml")


def _has_page_tags(head: bytes) -> bool:
    """Fixed-width text has tags too, and may mention one of HTML's."""
    tags = len(re.findall(_PAGE_TAG, head)) if b"<" in head else 0
    if not tags or re.search(_WHOLE_PAGE, head):
        return tags > 0
    lines_a_tag = max(head.count(b"\n"), head.count(b"\r")) / tags
    return lines_a_tag < (20 if tags > 2 else 4) and not _is_fixed_width(head)


def _is_fixed_width(head: bytes) -> bool:
    """Only such text marks its columns, which a browser would run together outside `<pre>`."""
    return bool(re.search(_COLUMN_TAGS, head)) and not re.search(rb"(?i)<(?:pre|td)[\s>]", head)

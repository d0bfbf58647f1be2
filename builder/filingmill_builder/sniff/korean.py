"""Telling the Korean formats by their content: HWP 5, HWPX, HWPML and what DART serves."""

import io
import re
lazy import zipfile

from filingmill_builder.base.body import Body

HWP_SIGNATURE = b"HWP Document File"
ZIP_SIGNATURE = b"PK\x03\x04"
DART_MEMBER = r"[/_]?(\d{14})(_\d+)?\.xml"
"""A document in OpenDART's zip is named by its receipt number and, if attached, a code."""
DRM_SIGNATURES = (b"\x9b DRMONE", b"SCDSA00")
"""How a file starts that Fasoo's or SoftCamp's document security has wrapped."""
VIEWER_FRAME = b"function viewDoc(rcpNo"

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_HWP_STREAM = "HwpSummaryInformation".encode("utf-16-le")
_HEAD = 16384
_FRAME_BYTES = 1 << 20
_PROLOG = (
    rb"(?s)[\xef\xbb\xbf\xfe\xff]*(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>)*+"
)
_DART_XML = rb"<DOCUMENT[\s>].{0,400}?<DOCUMENT-(?:NAME|HEADER)"
_API_REPLY = rb'(?:<result>\s*<status>\d{3}</status>|\{\s*"status"\s*:\s*"\d{3}"\s*,\s*"message")'
_DART_PAGE = rb"""(?i)report_xml\.css|class=["']?(?:xforms|cover-title|pgbrk|section-\d)\b"""


def korean_format(body: Body) -> str | None:
    """The name of the format, or None. Files that are refused by name, such as HWP 3, count."""
    head = body.head(_HEAD)
    if head.startswith((HWP_SIGNATURE, *DRM_SIGNATURES)):
        return "hwp"
    if head.startswith(COMPOUND_FILE):
        # Both marks lie within a sector, so no chunk's edge cuts them.
        marked = any(HWP_SIGNATURE in chunk or _HWP_STREAM in chunk for chunk in body.chunks())
        return "hwp" if marked else None
    if head.startswith(ZIP_SIGNATURE):
        return _zip_format(body, head)
    if (b"rcpNo" in head or b"/dsaf001/" in head) and VIEWER_FRAME in body.head(_FRAME_BYTES):
        return "dart"
    return _text_format(head.replace(b"\0", b""))


def _zip_format(body: Body, head: bytes) -> str | None:
    if head.startswith(b"mimetype", 30) and b"application/hwp+zip" in head[:256]:
        return "hwpx"
    names = _member_names(body, head)
    if "Contents/header.xml" in names or "Contents/content.hpf" in names:
        return "hwpx"
    receipts = {match and match[1] for match in (re.fullmatch(DART_MEMBER, n) for n in names)}
    return "dart" if len(receipts) == 1 and None not in receipts else None


def _member_names(body: Body, head: bytes) -> list[str]:
    """The zip's members or, if its directory is cut off, the first of them."""
    whole_file = isinstance(body.store, str) and body == Body.of(body.store)
    try:
        with zipfile.ZipFile(str(body.store) if whole_file else io.BytesIO(body.read())) as archive:
            return archive.namelist()
    except zipfile.BadZipFile, NotImplementedError, ValueError, OSError:
        return [head[30 : 30 + int.from_bytes(head[26:28], "little")].decode("latin-1")]


def _text_format(head: bytes) -> str | None:
    if b"<HWPML" in head and re.match(_PROLOG + rb"<HWPML[\s>]", head):
        return "hwpml"
    if b"<DOCUMENT-" in head and re.match(_PROLOG + _DART_XML, head):
        return "dart"
    if b"status" in head[:128] and re.match(_PROLOG + _API_REPLY, head):
        return "dart"
    if b"report_xml.css" in head or b"xforms_title" in head:
        return "dart"
    if b"X-UA-TextLayoutMetrics" in head and re.search(_DART_PAGE, head):
        return "dart"
    return None

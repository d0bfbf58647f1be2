"""The audit of a submission's envelope: its header's values, and the files that were left out."""

import binascii
import re

from builder.audit.report import MOST_MISSING, Audit
from builder.body import Body
from builder.markdown.plain import plain_text
from builder.omissions import Omission, Reason

_VALUE = re.compile(
    r"^\]?[ \t]*+(?:<(?:(?:SEC|IMS)-(?:DOCUMENT|HEADER)|CCC|PASSWORD)>.*+|<[^<>\n]++>"
    r"|[A-Z][A-Z0-9 _/&().-]*+:)?+[ \t]*+(.+)",
    re.M,
)
_WRITTEN_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?: (\d\d):(\d\d):(\d\d))?")
_SEPARATORS = str.maketrans(",;:", "   ")

_FIRST_UU_LINE = re.compile(rb"\s*begin \d+ .*[\r\n]+.(.{1,40})")
_PICTURE_MARKS = (
    *(b"\xff\xd8", b"GIF8", b"\x89PNG", b"BM", b"II*", b"MM\0", b"RIFF", b"\0\0\x01", b"\xd7\xcd"),
    *(b"<svg", b"<?xml", b"<!DOCTYPE svg"),
)
_PACKAGE_MARKS = (b"PK", b"\xd0\xcf", b"MIME", b"<?xml", b"<html", b"\xef\xbb\xbf")
_FIRST_TAG = re.compile(rb"<!--.*?-->|<(?:[\w.-]+:)?(\w+)", re.S)
_XBRL_TAGS = (b"xbrl", b"linkbase", b"schema", b"FilingSummary", b"InstanceReport", b"ElementInfo")
_CODE = re.compile(rb'\W{0,8}?(?:/[*/]|var Show\b|\.report\b|[{\[]\s*["{\[\]}])')


def audit_header(header: str, markdown: str) -> Audit:
    """Each value of the header stands whole in the Markdown. A date may have gained hyphens."""
    shown = plain_text(markdown)
    dates = {"".join(parts) for parts in _WRITTEN_DATE.findall(shown)}
    text = _spaced(shown)
    values = list(dict.fromkeys(_VALUE.findall(header)))
    spaced = [_spaced(value) for value in values]
    lost = [
        value
        for value in spaced
        if value not in text and value.strip() not in dates and not value.isspace()
    ]
    words = sum([value.count(" ") - 1 for value in spaced])
    missing = tuple(f"header value: {value.strip()}" for value in lost[:MOST_MISSING])
    kept = words - sum([value.count(" ") - 1 for value in lost])
    codes = [Omission(Reason.HIDDEN, tag) for tag in ("<CCC>", "<PASSWORD>") if tag in header]
    return Audit(words, kept, len(values), len(values) - len(lost), missing, tuple(codes))


def audit_left_out(body: Body, omission: Omission) -> Audit:
    """The file has the marks of what it is said to be. Its type and name are not asked."""
    head = body.head(1 << 15)
    if encoded := _FIRST_UU_LINE.match(head.replace(b"\r", b"\n")):
        try:
            start = binascii.a2b_uu(b">" + encoded[1])
        except binascii.Error:
            start = b""
        holds = start.startswith(
            _PICTURE_MARKS if omission.reason is Reason.GRAPHIC else _PACKAGE_MARKS
        )
    else:
        holds = omission.reason is Reason.COMPANION and _is_made_from_xbrl(head)
    if holds:
        return Audit(omissions=(omission,))
    return Audit(missing=(f"{omission.text} was left out, but is no {omission.reason}",))


def _is_made_from_xbrl(head: bytes) -> bool:
    """XBRL itself, or the pages, scripts, styles and JSON that the SEC's renderer makes of it."""
    first = next((tag[1] for tag in _FIRST_TAG.finditer(head) if tag[1]), b"")
    if first in _XBRL_TAGS or _CODE.match(head.lstrip()):
        return True
    return b"report.css" in head or b"Show.js" in head


def _spaced(text: str) -> str:
    return f" {' '.join(text.translate(_SEPARATORS).split())} "

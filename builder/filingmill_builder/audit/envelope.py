"""The audit of a submission's envelope: its header's values, and the files that were left out."""

import binascii
import re
from typing import Final

from filingmill_builder.base.body import Body
from filingmill_builder.model.audit import MOST_MISSING, Audit
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.readback.plain import plain_text

_VALUE: Final = re.compile(
    r"^\]?+[ \t]*+(?:<(?:(?:SEC|IMS)-(?:DOCUMENT|HEADER)|CCC|PASSWORD)>.*+|<[^<>\n]++>"
    r"|[A-Z][A-Z0-9 _/&().-]*+:)?+[ \t]*+(.+)",
    re.M,
)
_NEARBY: Final = 4096

_FIRST_UU_LINE: Final = rb"\s*(?:<\w+>\s*)*begin \d+ .*[\r\n]+(?:- (?=-)|\.(?=\.))?.(.{1,40})"
_PICTURE_MARKS: Final = (
    *(b"\xff\xd8", b"GIF8", b"\x89PNG", b"BM", b"II*", b"MM\0", b"RIFF", b"\0\0\x01", b"\xd7\xcd"),
    *(b"<svg", b"<?xml", b"<!DOCTYPE svg"),
)
_PACKAGE_MARKS: Final = (b"PK", b"\xd0\xcf", b"MIME", b"<?xml", b"<html", b"\xef\xbb\xbf")
_FIRST_TAG: Final = rb"(?s)<!--.*?-->|<(?:[\w.-]+:)?(\w+)"
_XBRL_TAGS: Final = (
    b"xbrl linkbase schema FilingSummary InstanceReport ElementInfo DefinitionAndReference".split()
)
_CODE: Final = rb'\W{0,8}?(?:/[*/]|var Show|\.report|[{\[]\s*["{\[\]}])'


def audit_header(header: str, markdown: str) -> Audit:
    """Each value of the header stands whole in the Markdown. A date may have gained hyphens."""
    words = _unpunctuated(plain_text(markdown)).split()
    single, text = set(words), f" {' '.join(words)} "
    values = _unpunctuated("\n".join(dict.fromkeys(_VALUE.findall(header)))).split("\n")
    lost: list[str] = []
    total = cells = position = 0
    for value in values:
        parts = value.split()
        total += len(parts)
        cells += len(parts) > 0
        if not parts or value in single or _is_shown_otherwise(value.strip(), single, text):
            continue
        # Values come mostly in order, so the search of a long header starts where the last ended.
        wanted = f" {' '.join(parts)} "
        found = text.find(wanted, max(position - _NEARBY, 0))
        if found >= 0:
            position = found
        elif wanted not in text:
            lost.append(wanted.strip())
    missing = tuple([f"header value: {value}" for value in lost[:MOST_MISSING]])
    kept = total - sum([value.count(" ") + 1 for value in lost])
    codes = [Omission(Reason.HIDDEN, tag) for tag in ("<CCC>", "<PASSWORD>") if tag in header]
    return Audit(total, kept, cells, cells - len(lost), missing, tuple(codes))


def _unpunctuated(text: str) -> str:
    return text.replace(",", " ").replace(";", " ").replace(":", " ")


def _is_shown_otherwise(value: str, words: set[str], text: str) -> bool:
    """A date or a time with its parts set apart, or the brackets of an industry not given."""
    if not value.isdigit():
        return value == "[]"
    day = f"{value[:4]}-{value[4:6]}-{value[6:8]}"
    if len(value) == 14 and day in words:
        return f" {day} {value[8:10]} {value[10:12]} {value[12:]} " in text
    return len(value) == 8 and day in words


def audit_left_out(body: Body, omission: Omission) -> Audit:
    """The file has the marks of what it is said to be. Its type and name are not asked."""
    head = body.head(1 << 15)
    if encoded := re.match(_FIRST_UU_LINE, head.replace(b"\r", b"\n")):
        try:
            start = binascii.a2b_uu(b">" + encoded[1])
        except binascii.Error:
            start = b""
        holds = start.startswith(
            _PICTURE_MARKS if omission.reason is Reason.GRAPHIC else _PACKAGE_MARKS
        )
    elif omission.reason is Reason.GRAPHIC:
        holds = head.startswith(_PICTURE_MARKS)
    else:
        holds = omission.reason is Reason.COMPANION and _is_made_from_xbrl(head)
    if holds:
        return Audit(omissions=(omission,))
    return Audit(missing=(f"{omission.text} was left out, but is no {omission.reason}",))


def _is_made_from_xbrl(head: bytes) -> bool:
    """XBRL itself, or the pages, scripts, styles and JSON that the SEC's renderer makes of it."""
    first = next((tag[1] for tag in re.finditer(_FIRST_TAG, head) if tag[1]), b"")
    if first in _XBRL_TAGS or re.match(_CODE, head.lstrip()):
        return True
    return b"report.css" in head or b"Show.js" in head

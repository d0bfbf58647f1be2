"""Which documents of a submission are pictures, or were made by machine from the others."""

import re

from builder.omissions import Reason
from builder.readers.submission.envelope import Part
from builder.readers.submission.uuencoding import first_bytes, is_uuencoded
from builder.sniff import root_element, start_of
from builder.sniff.strays import JSON, PICTURE

_MACHINE_TYPE = re.compile(r"EX-10[01](?:\.\w+)?|XML|JSON|ZIP|EXCEL", re.I)
_TAXONOMY_TYPE = re.compile(r".*\.(?:SCH|CAL|DEF|LAB|PRE|REF)", re.I)
_TAXONOMY_ROOTS = {b"schema", b"linkbase"}
_XBRL_ROOTS = {b"xbrl", b"FilingSummary", b"InstanceReport", b"ElementInfo", *_TAXONOMY_ROOTS}
_RENDERED_PAGE = re.compile(rb"report\.css|Show\.js")
_SCRIPT_OR_STYLE = re.compile(rb"/[*/]|var Show\b|\.+report\b")
_WORKBOOK = re.compile(
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|(?:\xef\xbb\xbf)?(?:MIME-Version|<\?xml|<html)"
)


def reason_to_omit(part: Part) -> Reason | None:
    """Both the type and the content must say so: filers give any file any type."""
    machine_made = _MACHINE_TYPE.fullmatch(part.type)
    if is_uuencoded(part.body):
        start = first_bytes(part.body)
        if PICTURE.match(start):
            return Reason.GRAPHIC
        return Reason.COMPANION if machine_made and _WORKBOOK.match(start) else None
    if machine_made:
        head = start_of(part.body)
        root = root_element(head)[0]
        rendered = root.lower() in (b"html", b"") and _RENDERED_PAGE.search(head)
        if root in _XBRL_ROOTS or rendered or JSON.match(head) or _SCRIPT_OR_STYLE.match(head):
            return Reason.COMPANION
    elif _TAXONOMY_TYPE.fullmatch(part.type):
        root = root_element(start_of(part.body))[0]
        return Reason.COMPANION if root in _TAXONOMY_ROOTS else None
    return None

"""Which documents of a submission are pictures, or were made by machine from the others."""

from filingmill_builder.model.omissions import Reason
from filingmill_builder.parse.submission.envelope import Part
from filingmill_builder.parse.submission.transport import first_bytes, is_uuencoded
from filingmill_builder.sniff import is_json, is_picture, root_element, start_of
from filingmill_builder.sniff.strays import is_of_xbrl

_MACHINE_TYPES = {"EX-100", "EX-101", "XML", "JSON", "ZIP", "EXCEL"}
_TAXONOMY_TYPES = (".SCH", ".CAL", ".DEF", ".LAB", ".PRE", ".REF")
_TAXONOMY_ROOTS = {b"schema", b"linkbase"}
_SCRIPT_OR_STYLE = (b"/*", b"//", b"var Show", b".report", b"..report")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"MIME-Version", b"<?xml", b"<html")


def reason_to_omit(part: Part) -> Reason | None:
    """Both the type and the content must say so: filers give any file any type."""
    kind = part.type.upper()
    machine_made = kind.partition(".")[0] in _MACHINE_TYPES
    if is_uuencoded(part.body):
        start = first_bytes(part.body)
        if is_picture(start):
            return Reason.GRAPHIC
        packed = start.removeprefix(b"\xef\xbb\xbf").startswith(_WORKBOOKS)
        return Reason.COMPANION if machine_made and packed else None
    if kind == "GRAPHIC" and is_picture(part.body.head(64)):  # as an XML form carries it
        return Reason.GRAPHIC
    if machine_made:
        head = start_of(part.body)
        if is_of_xbrl(head) or is_json(head) or head.startswith(_SCRIPT_OR_STYLE):
            return Reason.COMPANION
    elif kind.endswith(_TAXONOMY_TYPES) and root_element(start_of(part.body))[0] in _TAXONOMY_ROOTS:
        return Reason.COMPANION
    return None

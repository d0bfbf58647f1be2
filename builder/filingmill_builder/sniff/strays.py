"""What lies among filings and is none: pictures, JSON, error pages, a browser's leavings."""

import re

from filingmill_builder.base.errors import InputError
from filingmill_builder.sniff import NotAFilingError, is_json, is_picture, root_element

RATE_LIMIT_PAGE = "the SEC's rate-limit page"
UNDECLARED_PAGE = "the SEC's page for undeclared tools"
STORAGE_ERROR = "a server's error reply"
_KINDS = {
    "a font": rb"wOF[F2]|OTTO\0|\0\x01\0\0\0",
    "Parquet": rb"PAR1\x15",
    "a system file": rb"\0\0\0\x01Bud1|\0\x05\x16\x07|\[\.ShellClassInfo\]",
    "an EDGAR index": rb"Description: +(?:Daily|Master) Index of EDGAR",
    "a companion of XBRL": rb"(?s)(?:/\*.*?\*/\s*|//[^\n]*\s*)*+(?:var Show\b|\.+report\b)",
}
_OTHER_ARCHIVES = rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|ALZ\x01|EGGA"
_TITLE = rb"(?i)<title[^>]{0,200}>([^<]{0,200})<"
_ERROR_TITLE = (
    rb"sec\.gov \| (?:file unavailable|.*not found|.*maintenance).*|access denied"
    rb"|[45]\d\d (?:forbidden|not found|too many requests|bad gateway|gateway time-?out"
    rb"|service (?:temporarily )?unavailable|internal server error)"
)
_VIEWER_TITLES = (b"xbrl viewer", b"inline xbrl viewer")
_SMALLEST_FRAME = 2000


def error_page(head: bytes) -> str | None:
    """What a server sent in place of a filing, if the file that starts with `head` is that."""
    title = _title(head)
    if b"request rate threshold exceeded" in title:
        return RATE_LIMIT_PAGE
    if b"undeclared automated tool" in title:
        return UNDECLARED_PAGE
    if title.startswith((b"sec.gov", b"access", b"4", b"5")) and re.fullmatch(_ERROR_TITLE, title):
        return "a server's error page"
    is_reply = root_element(head.lstrip())[0] == b"Error" and b"<Code>" in head
    return STORAGE_ERROR if is_reply else None


def refuse_strays(head: bytes) -> None:
    """Raise the cause if the file that starts with `head` is known to be no filing."""
    if kind := _markup_kind(head) if head.startswith(b"<") else _other_kind(head):
        raise NotAFilingError(kind)
    if page := error_page(head):
        raise InputError(f"is {page}, saved in place of a filing; download it again")
    if _title(head) in _VIEWER_TITLES:
        raise InputError("is the SEC's XBRL viewer, not the filing in it; use its Open as HTML")
    if not head.startswith(b"<") and re.match(_OTHER_ARCHIVES, head):
        raise InputError("is an archive other than zip, tar or gzip; unpack it first")


def is_saved_page_part(name: str, kind: str | None, size: int) -> bool:
    """A script, style sheet or empty frame in the folder that "Save page as" leaves.

    A viewer's page keeps the filing itself there, as a frame.
    """
    if "_files/" not in name.replace("/_files/", "/")[1:]:
        return False
    if kind == "html":
        return size < _SMALLEST_FRAME and "saved_resource" in name
    return kind in (None, "text") and not name.lower().endswith((".txt", ".nc", ".paper"))


def _markup_kind(head: bytes) -> str | None:
    root, attributes = root_element(head)
    if root in (b"linkbase", b"FilingSummary") or (root == b"schema" and b"xbrl.org" in attributes):
        return "a companion of XBRL"
    return "a picture" if b"svg" in head and is_picture(head) else None


def _other_kind(head: bytes) -> str | None:
    if is_picture(head):
        return "a picture"
    if is_json(head):
        return "JSON"
    return next((kind for kind, signature in _KINDS.items() if re.match(signature, head)), None)


def _title(head: bytes) -> bytes:
    title = re.search(_TITLE, head) if b"<" in head else None
    return b" ".join(title[1].lower().split()) if title else b""

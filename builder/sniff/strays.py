"""What lies among filings and is none: pictures, JSON, error pages, a browser's leavings."""

import re

from builder.errors import InputError


class NotAFilingError(InputError):
    """A file of a kind that no filing is. In a folder or an archive it is skipped, and counted."""

    def __init__(self, kind: str) -> None:
        super().__init__(kind)
        self.kind = kind

    def __str__(self) -> str:
        return f"is {self.kind}, not a filing"


RATE_LIMIT_PAGE = "the SEC's rate-limit page"
UNDECLARED_PAGE = "the SEC's page for undeclared tools"
STORAGE_ERROR = "a server's error reply"
PICTURE = re.compile(
    rb"\xff\xd8\xff|GIF8[79]a|\x89PNG|BM....\0\0\0\0|II\*\0|MM\0\*|RIFF....WEBP|\0\0\x01\0"
    rb"|\xd7\xcd\xc6\x9a|(?:<\?xml[^>]*>\s*)?(?:<!DOCTYPE svg|<svg[\s>])",
    re.S,
)
JSON = re.compile(
    rb'\s*(?:\[\s*)*\{\s*(?:"(?:[^"\\\r\n]|\\.)*"\s*:|\}\s*\]?\s*\Z)|\s*\[\s*(?:"|\]\s*\Z)'
)
_KINDS = {
    "a picture": PICTURE,
    "JSON": JSON,
    "a font": re.compile(rb"wOF[F2]|OTTO\0|\0\x01\0\0\0"),
    "Parquet": re.compile(rb"PAR1\x15"),
    "a system file": re.compile(rb"\0\0\0\x01Bud1|\0\x05\x16\x07|\[\.ShellClassInfo\]"),
    "an EDGAR index": re.compile(rb"Description: +(?:Daily|Master) Index of EDGAR"),
}
_OTHER_ARCHIVES = re.compile(
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|ALZ\x01|EGGA"
)
_TITLE = re.compile(rb"<title[^>]{0,200}>([^<]{0,200})<", re.I)
_ERROR_TITLES = {
    RATE_LIMIT_PAGE: re.compile(rb"Request Rate Threshold Exceeded", re.I),
    UNDECLARED_PAGE: re.compile(rb"Undeclared Automated Tool", re.I),
    "a server's error page": re.compile(
        rb"^\s*(?:SEC\.gov \| (?:File Unavailable|.*Not Found|.*Maintenance).*|Access Denied"
        rb"|[45]\d\d (?:Forbidden|Not Found|Too Many Requests|Bad Gateway|Gateway Time-?out"
        rb"|Service (?:Temporarily )?Unavailable|Internal Server Error))\s*$",
        re.I,
    ),
}
_VIEWER_TITLE = re.compile(rb"\s*(?:Inline )?XBRL Viewer\s*", re.I)
_ERROR_REPLY = re.compile(rb"(?:<\?xml[^>]*>\s*)?<Error>\s*<Code>\w+</Code>")
_SAVED_PARTS = re.compile(r"[^/]_files/")
_SMALLEST_FRAME = 2000


def error_page(head: bytes) -> str | None:
    """What a server sent in place of a filing, if the file that starts with `head` is that."""
    if title := _TITLE.search(head):
        return next((page for page, words in _ERROR_TITLES.items() if words.search(title[1])), None)
    return STORAGE_ERROR if _ERROR_REPLY.match(head) else None


def refuse_strays(head: bytes) -> None:
    """Raise the cause if the file that starts with `head` is known to be no filing."""
    for kind, signature in _KINDS.items():
        if signature.match(head):
            raise NotAFilingError(kind)
    if page := error_page(head):
        raise InputError(f"is {page}, saved in place of a filing; download it again")
    if (title := _TITLE.search(head)) and _VIEWER_TITLE.fullmatch(title[1]):
        raise InputError("is the SEC's XBRL viewer, not the filing in it; use its Open as HTML")
    if _OTHER_ARCHIVES.match(head):
        raise InputError("is an archive other than zip, tar or gzip; unpack it first")


def is_saved_page_part(name: str, kind: str | None, size: int) -> bool:
    """A script, style sheet or empty frame in the folder that "Save page as" leaves.

    A viewer's page keeps the filing itself there, as a frame.
    """
    if not _SAVED_PARTS.search(name):
        return False
    if kind == "html":
        return size < _SMALLEST_FRAME and "saved_resource" in name
    return kind in (None, "text") and not name.lower().endswith((".txt", ".nc", ".paper"))

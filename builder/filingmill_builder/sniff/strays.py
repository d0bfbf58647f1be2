"""What lies among filings and is none: pictures, notes, scripts, indexes and error pages."""

import re
lazy import csv

from filingmill_builder.base.body import Body
from filingmill_builder.base.errors import InputError
from filingmill_builder.sniff import NotAFilingError, is_json, is_picture, root_element, start_of

RATE_LIMIT_PAGE = "the SEC's rate-limit page"
UNDECLARED_PAGE = "the SEC's page for undeclared tools"
STORAGE_ERROR = "a server's error reply"
INDEX_PAGE = "an EDGAR index page"
UNMARKED = "text with no sign of a filing"
_KINDS = {
    "a font": rb"wOF[F2]|OTTO\0|\0\x01\0\0\0",
    "Parquet": rb"PAR1\x15",
    "a system file": rb"\0\0\0\x01Bud1|\0\x05\x16\x07|\[\.ShellClassInfo\]",
    "an EDGAR index": rb"Description: +\w+ Index of EDGAR",
    "a companion of XBRL": rb"(?s)(?:/\*.*?\*/\s*|//[^\n]*\s*)*+(?:var Show\b|\.+report\b)",
}
_OTHER_ARCHIVES = rb"7z\xbc\xaf|Rar!\x1a|ALZ\x01|EGGA"
_TITLE = rb"(?i)<title[^>]{0,200}>([^<]{0,200})<"
_ERROR_TITLE = (
    rb"sec\.gov \| (?:file unavailable|.*not found|.*maintenance).*|access denied"
    rb"|[45]\d\d (?:forbidden|not found|too many requests|bad gateway|gateway time-?out"
    rb"|service (?:temporarily )?unavailable|internal server error)"
)
_VIEWER_TITLES = (b"xbrl viewer", b"inline xbrl viewer")
_SMALLEST_FRAME = 2000

_XBRL_ROOTS = (
    *(b"xbrl", b"schema", b"linkbase", b"FilingSummary", b"InstanceReport", b"ElementInfo"),
    b"DefinitionAndReference",
)
_INDEX_ROOTS = (b"feed", b"rss", b"directory", b"urlset", b"sitemapindex", b"companyFilings")
_INDEX_TITLE = (
    rb"edgar (?:filing documents for|search results|entity landing|full text search|filings? list)"
    rb"|sec edgar submission|directory listing|index of /|latest edgar filings|sec\.gov \| edgar"
    rb"|edgar filing detail|filing detail\Z"
)
_INDEX_MARKS = (b'summary="Document Format Files"', b'<div id="formName">')
# What only a filing has: EDGAR's tags, a cover, a signature, or Items on lines of their own.
_SURELY_FILED = (
    rb"(?m)^[ \t]*(?:<(?:PAGE|TABLE|CAPTION|S|TYPE|TEXT)>"
    rb"|(?i:(?:(?:u\.? ?s\.?|united states) )?"
    rb"securities\s+(?:and|&)\s+exchange\s+commission[ \t\r]*$"
    rb"|washington,? +d\.? ?c\.?,? +20549)"
    rb"|FORM +[\dA-Z][\w/-]*[ \t\r]*$|(?:ITEM|Item) +\d[\dA-Z.]*[.:]? +[A-Z]"
    rb"|(?:By:? *)?/s/|(?:EXHIBIT|Exhibit) +\(?\d[\w.()-]*[ \t\r]*$)"
)
# What an exhibit has, or a part of a report: legal words, money, or figures in columns.
_PERHAPS_FILED = (
    rb"(?i:pursuant to|hereby|whereas|registrant|the company\b|(?:stock|share)holder"
    rb"|net (?:sales|inc)|in (?:thousands|millions)|subsidiaries of"
    rb"|for immediate release|annual report (?:for|of|to))"
    rb"|\$ *\d|\S(?: {3}|\t|\.{4})[ .]*+\(?\d[\d,.]*\)?(?: {2}|\r?\n)"
    rb"|(?m:^[ \t]*(?:PART [IV]+|ARTICLE [IVX\d]+)\b)"
)
_KOREAN_WORDS = ("보고서", "공시", "공고", "주식회사")
_SCRIPT = (
    rb"\A(?:#!|@echo\b|<\?php)|(?m:^(?:import [\w.]+(?: as \w+|;)?\r?$"
    rb"|from [\w.]+ import |def \w+\("
    rb"|function \w+ ?\(|(?:const|let|var) \w+ = |library\(\w+\)|(?:curl|wget) +(?:-|http)))"
)
_BY_ENDING = frozendict(
    {
        "a script": "py sh bash bat cmd ps1 js ts r rb pl sql css ipynb do sas",
        "a table of data": "csv tsv idx",
        "a note": "md markdown rst log ini cfg toml yaml yml lock url",
    }
)
_NOTE_NAME = (
    r"(?:readme|todo|licen[sc]e|changelog|requirements|sources|urls|links)\b|notes?(?:\.txt)?$"
)
_SENTENCES_IN_A_NOTE = 40
_ROWS_SEEN = 12
_TEXT_SEEN = 1 << 16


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
        raise InputError("is an archive other than zip or tar; unpack it first")


def stray_kind(body: Body, kind: str | None, name: str) -> str | None:
    """What a file in a folder is, if it could be converted but is no filing. In doubt, None.

    `kind` is its format. What `refuse_strays` knows is raised.
    """
    if kind not in ("text", "html", "xml") or not (head := start_of(body)):
        return None
    refuse_strays(head)
    if kind == "text":
        return _text_kind(start_of(body, _TEXT_SEEN), name.rpartition("/")[2].lower())
    if is_of_xbrl(head):
        return "a companion of XBRL"
    if is_index_page(head):
        return INDEX_PAGE
    if root_element(head)[0] in _INDEX_ROOTS:
        return "an EDGAR index"
    return "the result of a conversion" if name.endswith(".view.html") else None


def is_index_page(head: bytes) -> bool:
    """A page of the SEC's site that lists filings or a filing's documents."""
    return bool(re.match(_INDEX_TITLE, _title(head))) or any(mark in head for mark in _INDEX_MARKS)


def is_of_xbrl(head: bytes) -> bool:
    """An XBRL instance or taxonomy, or what the SEC's renderer makes of one."""
    root = root_element(head)[0]
    if root.lower() in (b"html", b""):
        return b"Show.js" in head or re.search(rb"""["'/]report\.css""", head) is not None
    return root in _XBRL_ROOTS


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


def _text_kind(head: bytes, name: str) -> str | None:
    """Plain text has no signature, so its name is asked too, unless it is surely a filing."""
    ending = name.rpartition(".")[2] if "." in name else ""
    by_name = next(
        (kind for kind, endings in _BY_ENDING.items() if ending in endings.split()), None
    )
    is_script = re.search(_SCRIPT, head[:2048])
    if is_script and by_name in (None, "a script"):
        return "a script"
    if re.search(_SURELY_FILED, head) and ending != "md":
        return None
    if by_name or re.match(_NOTE_NAME, name):
        return by_name or "a note"
    if _is_delimited(head):
        return "a table of data"
    korean = (word.encode(encoding) for word in _KOREAN_WORDS for encoding in ("utf-8", "cp949"))
    if re.search(_PERHAPS_FILED, head) or any(word in head for word in korean):
        return None
    if head.count(b". ") > _SENTENCES_IN_A_NOTE:
        return None
    return None if re.search(r"\d{10}-?\d\d-?\d{6}|ex(?:hibit)?[-_]?\d", name) else UNMARKED


def _is_delimited(head: bytes) -> bool:
    """The first lines have the same number of fields. In prose, a space follows a comma."""
    lines = [line for line in head.decode("latin-1").splitlines()[:_ROWS_SEEN] if line.strip()]
    for delimiter in ",;\t|":
        if len(lines) > 1 and delimiter in lines[0] and f"{delimiter} " not in lines[0]:
            try:
                if len({len(row) for row in csv.reader(lines, delimiter=delimiter)}) == 1:
                    return not lines[0].startswith(delimiter)
            except csv.Error:
                return False
    return False


def _title(head: bytes) -> bytes:
    title = re.search(_TITLE, head) if b"<" in head else None
    return b" ".join(title[1].lower().split()) if title else b""

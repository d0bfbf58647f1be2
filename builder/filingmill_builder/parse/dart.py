"""What DART serves: its own XML, OpenDART's zips of that, viewer pages and exchange notices.

The XML is never well-formed. Filers type `&` and `<당기>` as they are, and `&cr;` is a line
break. So an angle bracket starts a tag only if it has attributes or the document closes it.
"""

import re
from html import unescape
from typing import Final, NamedTuple

from filingmill_builder.base.body import Body
from filingmill_builder.base.decoding import KOREAN, decode
from filingmill_builder.base.errors import InputError
from filingmill_builder.base.limits import check_size
from filingmill_builder.model.reading import Attachment
from filingmill_builder.parse.unpacking import UNPACKED_BYTES, Package, korean_text
from filingmill_builder.sniff import NotAFilingError
from filingmill_builder.sniff.korean import VIEWER_FRAME, ZIP_SIGNATURE
lazy from filingmill_builder.parse.html import Tree, parse_html

DEEPEST: Final = 100
CELLS: Final = frozenset(["TD", "TH", "TE", "TU"])
EDITOR_DATA: Final = frozenset(
    [
        "COMMENT",
        "LIBRARYLIST",
        "FILENAME",
        "WARNING",
        "SUMMARY",
        "FORMULA-VERSION",
        "DOCUMENT-NAME",
        "COMPANY-NAME",
    ]
)
"""Elements that DART's viewer never shows."""

TITLE_LEVELS: Final = {
    "cover-title": 1,
    "correction": 2,
    "xforms_title": 1,
    "part": 1,
    **{f"section-{depth}": min(depth + 1, 6) for depth in range(1, 7)},
}
"""The classes of the titles in a page."""
PAGE_BREAK: Final = "PGBRK"

# A page saved without its style sheet would not set its titles apart.
_TITLE_STYLE = "".join(
    f'p[class="{name}" i], div[class="{name}" i] {{font-weight:bold !important}}'
    for name in TITLE_LEVELS
)
_HEAD: Final = 4096
_API_REPLY = re.compile(
    r'\s*(?:<\?xml[^>]*>\s*)?(?:<result>\s*<status>|\{\s*"status"\s*:\s*")(\d{3})'
    r'(?:</status>\s*<message>|"\s*,\s*"message"\s*:\s*")?([^<"]{0,200})'
)
_XML = re.compile(r"<DOCUMENT-(?:NAME|HEADER)")
_DECLARATION = re.compile(rb"(?i)<\?xml[^<>]*>|<meta[^<>]*charset[^<>]*>")
_SUCCESS: Final = "000"
_TAG: Final = re.compile(
    r"<(/?)([A-Z][A-Z0-9-]{0,40})"
    r"""((?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|"[^"\n]{0,300}"|'[^'<]*'))*+\s*/?|\s+[\w:-]+="[^<>]*"\s*/?)>"""
)
_ATTRIBUTE: Final = re.compile(r"""([\w:-]{1,40})\s*=\s*["']([^"']*)""")
_ENTITY: Final = re.compile(r"&(?:cr|amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_ASIDE: Final = re.compile(r"<!\[CDATA\[|<!--|<\?xml")
_ASIDE_ENDS: Final = {"<![CDATA[": "]]>", "<!--": "-->", "<?xml": "?>"}


class Node:
    """An element, whose children are text and elements. It lies from tag `index` up to `end`."""

    __slots__ = ("attributes", "children", "end", "index", "name")

    def __init__(self, name: str, attributes: str, index: int = 0) -> None:
        self.index = index
        self.end = index + 1
        self.name = name
        self.attributes = attributes
        self.children: list[Node | str] = []

    def get(self, name: str) -> str:
        at = self.attributes.find(name)
        while at > 0:
            found = _ATTRIBUTE.match(self.attributes, at)
            if found and found[1] == name and self.attributes[at - 1].isspace():
                return found[2]
            at = self.attributes.find(name, at + 1)
        return ""

    def count(self, name: str) -> int:
        """A span, which is at least one."""
        value = self.get(name).strip()
        return max(int(value), 1) if value.isdecimal() and len(value) < 6 else 1

    def find(self, name: str) -> Node | None:
        for child in self.children:
            if isinstance(child, Node):
                found = child if child.name == name else child.find(name)
                if found is not None:
                    return found
        return None

    def text(self) -> str:
        return "".join(
            [child if isinstance(child, str) else child.text() for child in self.children]
        )


class DartFiling(NamedTuple):
    """A main document and those attached to it. `address` may hold the receipt number."""

    main: Node | Tree
    address: str
    attachments: list[Attachment]


def parse_dart(data: bytes) -> DartFiling:
    check_size(len(data), UNPACKED_BYTES)
    if not data.startswith(ZIP_SIGNATURE):
        saved_from = re.search(rb"saved from url=[ -=?-~]{0,200}rcpNo=\d{14}", data[:_HEAD])
        return DartFiling(_parse_document(data), saved_from[0].decode() if saved_from else "", [])
    package = Package(data)
    # The main document is named by the receipt number alone, and need not come first.
    names = sorted(set(package.names), key=lambda name: (len(name.lstrip("/_")), name))
    if not names:
        raise InputError("is an empty zip")
    main, *others = package.read(names)
    attachments = [
        Attachment(name.lstrip("/"), Body.of(other), _type_of(other))
        for name, other in zip(names[1:], others, strict=True)
    ]
    return DartFiling(_parse_document(main), names[0], attachments)


def _type_of(data: bytes) -> str:
    name = re.search(rb"<DOCUMENT-NAME[^<>]*>([^<]+)", data[:_HEAD])
    return decode(name[1], KOREAN).strip() if name else ""


def decode_dart(data: bytes) -> str:
    """The text, whatever it declares: DART declares UTF-8 over EUC-KR bytes, and the reverse."""
    return korean_text(_DECLARATION.sub(b"", data[:_HEAD]) + data[_HEAD:])


def _parse_document(data: bytes) -> Node | Tree:
    text = decode_dart(data)
    if reply := _API_REPLY.match(text):
        if reply[1] == _SUCCESS:
            raise NotAFilingError("a list or other data from OpenDART")
        raise InputError(f"is a saved OpenDART error, not a filing: status {reply[1]}, {reply[2]}")
    if _XML.search(text, 0, _HEAD):
        return parse_xml(text)
    if VIEWER_FRAME.decode() in text:
        raise InputError(
            "is the frame of DART's viewer, which holds none of the filing; "
            "save the page inside it, or download the filing from OpenDART"
        )
    if not re.search(r"(?i)</(?:body|html)", text):
        raise InputError("is truncated: its HTML is never closed")
    return parse_html(text.encode("utf-8", "replace"), _TITLE_STYLE)


def parse_xml(document: str) -> Node:
    """The DOCUMENT element."""
    parts = _TAG.split(_without_asides(document))
    is_tag = _match_tags(parts)
    path = [Node("", "")]
    texts = [parts[0]]
    for at in range(1, len(parts), 4):
        slash, name, attributes = parts[at], parts[at + 1], parts[at + 2]
        if not is_tag[at // 4]:
            texts.append(f"<{slash}{name}{attributes}>{parts[at + 3]}")
            continue
        _add_text(path[-1], texts[0] if len(texts) == 1 else "".join(texts))
        texts = [parts[at + 3]]
        if slash:
            while name != PAGE_BREAK:
                closed = path.pop()
                closed.end = at // 4 + 1
                if closed.name == name:
                    break
        else:
            node = Node(name, attributes, at // 4)
            path[-1].children.append(node)
            if not attributes.endswith("/") and name != PAGE_BREAK:
                path.append(node)
            if len(path) > DEEPEST:
                raise InputError(f"is damaged: its elements are nested over {DEEPEST} deep")
    roots = [child for child in path[0].children if isinstance(child, Node)]
    if len(path) > 1 or not roots or roots[0].name != "DOCUMENT":
        raise InputError("is truncated: its DOCUMENT element is never closed")
    return roots[0] if len(roots) == 1 else path[0]


def _match_tags(parts: list[str]) -> list[bool]:
    """Which of the tag-like parts are tags. A bare one that is left open is text, as in `<A>`."""
    is_tag = [False] * (len(parts) // 4)
    opened: list[int] = []
    open_names: dict[str, int] = {}
    for at in range(1, len(parts), 4):
        name, attributes = parts[at + 1], parts[at + 2]
        if name == PAGE_BREAK:
            is_tag[at // 4] = True
        elif not parts[at]:
            is_tag[at // 4] = "=" in attributes or attributes.endswith("/")
            if not attributes.endswith("/"):
                opened.append(at)
                open_names[name] = open_names.get(name, 0) + 1
        elif open_names.get(name):
            while True:
                start = opened.pop()
                open_names[parts[start + 1]] -= 1
                if parts[start + 1] == name:
                    break
            is_tag[start // 4] = is_tag[at // 4] = True
    return is_tag


def _add_text(parent: Node, text: str) -> None:
    """DART puts a line end before each tag, even within a word. Any other is the filer's."""
    text = text.rstrip("\r\n")
    if not text:
        return
    if "\n" in text or "\r" in text:
        text = " " if text.isspace() else text.replace("\r\n", "\n").replace("\r", "\n")
    if "&" in text:
        text = _ENTITY.sub(_character, text.replace("&amp;cr;", "&cr;"))
    parent.children.append(text)


def _character(entity: re.Match[str]) -> str:
    return "\n" if entity[0] == "&cr;" else unescape(entity[0])


def _without_asides(document: str) -> str:
    """The document without its declaration and comments, and with CDATA as escaped text."""
    parts = []
    done = at = 0
    endless: set[str] = set()
    while found := _ASIDE.search(document, at):
        mark, at = _ASIDE_ENDS[found[0]], found.end()
        end = -1 if mark in endless else document.find(mark, at)
        if end < 0:
            endless.add(mark)
        elif mark == "]]>" or "<" not in document[at:end]:
            parts.append(document[done : found.start()])
            if mark == "]]>":
                parts.append(document[at:end].replace("&", "&amp;").replace("<", "&lt;"))
            done = at = end + len(mark)
        else:
            at = end
    return "".join(parts) + document[done:]

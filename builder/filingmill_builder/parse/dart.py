"""Parsing DART's XML, which is never well-formed, without losing a character of its text.

Filers type `&` and `<당기>` as they are, and `&cr;` is a line break. So an angle bracket starts a
tag only if DART has such an element and the document closes it. Everything else is text.
"""

import re
from html import unescape
from typing import Final

from filingmill_builder.base.errors import InputError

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

_PAGE_BREAK: Final = "PGBRK"
_TAG: Final = re.compile(
    r"<(/?)([A-Z][A-Z0-9-]{0,40})"
    r"""((?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|"[^"\n]{0,300}"|'[^'<]*'))*+\s*/?|\s+[\w:-]+="[^<>]*"\s*/?)>"""
)
_ATTRIBUTE: Final = re.compile(r"""([\w:-]{1,40})\s*=\s*["']([^"']*)""")
_ENTITY: Final = re.compile(r"&(?:cr|amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_ASIDE: Final = re.compile(r"<!\[CDATA\[|<!--|<\?xml")
_ASIDE_ENDS: Final = {"<![CDATA[": "]]>", "<!--": "-->", "<?xml": "?>"}


class Node:
    """An element. Its children are text and elements."""

    __slots__ = ("attributes", "children", "name")

    def __init__(self, name: str, attributes: str) -> None:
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


def parse(document: str) -> Node:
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
            while name != _PAGE_BREAK and path.pop().name != name:
                pass
        else:
            node = Node(name, attributes)
            path[-1].children.append(node)
            if not attributes.endswith("/") and name != _PAGE_BREAK:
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
        if name == _PAGE_BREAK:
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

"""Make ill-formed XML well-formed. Whatever cannot be markup becomes text, so nothing is lost."""

import html
import html.entities
import re
from collections.abc import Iterable, Iterator

_VERBATIM = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_REFERENCE = re.compile(rf"{_VERBATIM}|&(?!amp;)(?:[#\w\r\n]{{1,32}};)?", re.DOTALL)
_FORBIDDEN = re.compile("[\0-\b\v\f\x0e-\x1f\ufffe\uffff]")
_DOCTYPE = r"<!DOCTYPE[^<>\[]*(?:\[.*?(?:\]\s*>|\Z)|>)"
_TOKEN = re.compile(rf"({_VERBATIM}|{_DOCTYPE}|<[^<>]*>?)", re.DOTALL)
_NAME = r"[^\W\d][\w.-]*+(?::[^\W\d][\w.-]*+)?"
_START = re.compile(rf"""<({_NAME})((?:\s+{_NAME}\s*=\s*(?:"[^"]*"|'[^']*'))*+)\s*(/?)>""")
_END = re.compile(rf"</({_NAME})\s*>?\s*")
_PREFIX = re.compile(r"(?:^|\s)(?!xml(?:ns)?:)([^\W\d][\w.-]*):[^\W\d][\w.-]*+(?=\s*=|\s|$)")
_DECLARED = re.compile(r"xmlns:([\w.-]+)")
_LINE_ENDS = str.maketrans("", "", "\r\n")
_INSTRUCTION = re.compile(r"<!DOCTYPE|<\?.*\?>", re.DOTALL)


def mend_characters(text: str) -> str:
    """Escape bare ampersands, resolve HTML's entities and blank the characters that XML forbids.

    Any other entity stays as its own name: it is never resolved.
    """
    return _FORBIDDEN.sub(" ", _REFERENCE.sub(_reference, text))


def _reference(match: re.Match[str]) -> str:
    if match[0].startswith("<"):
        return match[0]
    name = match[0].translate(_LINE_ENDS)
    known = name.startswith("&#") or name[1:] in html.entities.html5
    return html.escape(html.unescape(name) if known else match[0])


class _Open:
    """An element that has not ended. `at` is where its tag lies, if that may be mere text."""

    def __init__(self, name: str, tag: str, at: int | None) -> None:
        self.name = name
        self.tag = tag
        self.at = at


class TagMender:
    """Pairs up tags. The root ends only with the text, so what trails it is kept."""

    def __init__(self) -> None:
        self.cut_short = True
        self._open: list[_Open] = []
        self._names: dict[str, int] = {}
        self._prefixes: set[str] = set()
        self._out: list[str] = []
        self._after_text = False
        self._in_leaf = False

    def mend(self, pieces: Iterable[str]) -> Iterator[str]:
        for piece in pieces:
            for token in _TOKEN.split(piece):
                self._take(token)
            if self._open:
                yield "".join(self._out)
                self._out = []
                for element in self._open:
                    element.at = None
        yield "".join([f"</{element.name}>" for element in reversed(self._open)])

    def _take(self, token: str) -> None:
        unbroken = token.translate(_LINE_ENDS) if token.startswith("<") else ""
        if token.startswith("<![CDATA["):
            self._text(html.escape(token[9:].removesuffix("]]>")))
        elif token.startswith("<!--"):
            self._out.append(f"<!--{token[4:].removesuffix('-->').replace('--', '–')} -->")
        elif start := _START.fullmatch(token) or _START.fullmatch(unbroken):
            self._start(start[0], start[1], start[2], bool(start[3]))
        elif end := _END.fullmatch(unbroken):
            self._end(end[1])
        elif not _INSTRUCTION.match(token):
            self._text(_as_text(token))

    def _text(self, text: str) -> None:
        self._out.append(text)
        self._after_text = self._after_text or bool(text.strip())

    def _start(self, tag: str, name: str, attributes: str, empty: bool) -> None:
        declared = set(_DECLARED.findall(attributes))
        for prefix in set(_PREFIX.findall(name + attributes)) - declared - self._prefixes:
            attributes += f' xmlns:{prefix}="{prefix}"'
        if not self._open:
            self._prefixes = declared
            self._out.insert(0, f"<{name}{attributes}>")
            self.cut_short, empty = not empty, False
        else:
            self._out.append(f"<{name}{attributes}{'/' if empty else ''}>")
        if not empty:
            at = len(self._out) - 1 if self._open and self._after_text else None
            self._open.append(_Open(name, tag, at))
            self._names[name] = self._names.get(name, 0) + 1
        self._after_text, self._in_leaf = False, not empty

    def _end(self, name: str) -> None:
        if self._names.get(name):
            while self._open[-1].name != name:
                self._close(paired=False)
            self._close(paired=True)
        elif self._in_leaf:  # A misspelt end tag. Any other stray one ends nothing.
            self._close(paired=True)
        self._after_text = self._in_leaf = False

    def _close(self, paired: bool) -> None:
        if len(self._open) == 1:
            self.cut_short = False
            return
        element = self._open.pop()
        self._names[element.name] -= 1
        if paired or element.at is None:
            self._out.append(f"</{element.name}>")
        else:  # Brackets within a sentence, such as <none>.
            self._out[element.at] = _as_text(element.tag)


def _as_text(token: str) -> str:
    return token.replace("<", "&lt;").replace(">", "&gt;")

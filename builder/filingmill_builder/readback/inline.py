"""A line of Markdown back into styled runs, in one pass and by CommonMark's rules."""

import html
import re
import unicodedata

from filingmill_builder.model.blocks import (
    BOLD,
    IMAGE,
    ITALIC,
    LOWERED,
    RAISED,
    STRUCK,
    UNDERLINE,
    Run,
)

_TAG_STYLES = {
    **dict.fromkeys(("b", "strong"), BOLD),
    **dict.fromkeys(("i", "em"), ITALIC),
    **dict.fromkeys(("u", "ins"), UNDERLINE),
    **dict.fromkeys(("s", "del", "strike"), STRUCK),
    "sup": RAISED,
    "sub": LOWERED,
    **dict.fromkeys(("br", "span", "div", "p", "font", "a", "small", "code", "center"), 0),
}
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_ENTITY = r"&(?:\#[0-9]{1,7}|\#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_MARKUP = re.compile(r"[\\&<*_~^`\]]")
_ESCAPE = re.compile(rf"\\({_PUNCTUATION}| )|{_ENTITY}")
_TOKEN = re.compile(
    rf"""(?=[\\&<*_~^`\[\]!])(?:
      \\(?P<escaped>{_PUNCTUATION})
    | (?P<entity>{_ENTITY})
    | (?P<delimiter>\*++|_++|~~)
    | \^(?P<raised>(?:\\.|[^\s^\\])++)\^
    | ~(?P<lowered>(?:\\.|[^\s~\\])++)~
    | `(?P<code>[^`]++)`
    | </?(?P<tag>(?i:{"|".join(_TAG_STYLES)}))(?:\s[^<>]*+|/)?>
    | <(?P<address>(?:https?|mailto):[^\s<>]++)>
    | (?P<bracket>!?\[)
    | \]\((?P<target><(?:\\.|[^<>\\])*+>|(?:\\.|[^\s()\\]|\([^\s()]*+\))*+)\)
    | (?P<close>\])
    )""",
    re.VERBOSE,
)


def read_inline(text: str) -> list[Run]:
    """The fewest runs that `text` shows. `<br>` is a newline, and unknown tags stay text."""
    if not _MARKUP.search(text):
        return [Run(text)] if text else []
    line = _Line(text)
    position = 0
    for token in _TOKEN.finditer(text):
        line.add(text[position : token.start()])
        line.read(token)
        position = token.end()
    line.add(text[position:])
    return line.runs()


class _Piece:
    """Some text, with the styles that end before it and those that begin after it."""

    __slots__ = ("begins", "ends", "link", "style", "text")

    def __init__(self, text: str, style: int) -> None:
        self.text = text
        self.style = style
        self.ends: tuple[int, ...] = ()
        self.begins: tuple[int, ...] = ()
        self.link: str | None = None


class _Line:
    def __init__(self, text: str) -> None:
        self._text = text
        self._pieces: list[_Piece] = []
        self._brackets: list[_Piece] = []
        # Openers wait apart by mark, length modulo 3 and whether they could close as well,
        # so that a closer finds its match without a search.
        self._openers: dict[tuple[str, int, bool], list[tuple[int, int]]] = {}

    def add(self, text: str, style: int = 0) -> _Piece:
        piece = _Piece(text, style)
        self._pieces.append(piece)
        return piece

    def read(self, token: re.Match[str]) -> None:
        kind = token.lastgroup or ""
        value = token[kind]
        if kind in ("escaped", "code", "address"):
            self.add(value)
        elif kind == "entity":
            self.add(html.unescape(value))
        elif kind == "delimiter":
            self._delimiter(token)
        elif kind in ("raised", "lowered"):
            self.add(_unescape(value), RAISED if kind == "raised" else LOWERED)
        elif kind == "tag":
            self._tag(value.lower(), closing=token[0][1] == "/")
        elif kind == "bracket":
            self._brackets.append(self.add(value))
        elif kind == "target" and self._brackets:
            self._link(_unescape(value[1:-1] if value.startswith("<") else value))
        else:
            del self._brackets[-1:]
            self.add(_unescape(token[0]))

    def _tag(self, name: str, closing: bool) -> None:
        piece = self.add("\n" if name == "br" else "")
        if closing:
            piece.ends = (_TAG_STYLES[name],)
        else:
            piece.begins = (_TAG_STYLES[name],)

    def _link(self, target: str) -> None:
        opener, closer = self._brackets.pop(), self.add("")
        if opener.text == "![":
            opener.begins = closer.ends = (IMAGE,)
        opener.text, opener.link, closer.link = "", target, ""

    def _delimiter(self, token: re.Match[str]) -> None:
        marks = token[0]
        opens, closes = _flanks(self._text, token.start(), token.end())
        piece = self.add(marks)
        left = len(marks)
        while closes and left and (stack := self._nearest_opener(marks, opens)):
            index, spare = stack.pop()
            used = min(2, left, spare)
            style = STRUCK if marks == "~~" else BOLD if used == 2 else ITALIC
            self._pair(index, piece, style)
            left -= used
            self._pieces[index].text = marks[0] * (spare - used)
            if spare > used:
                stack.append((index, spare - used))
        piece.text = marks[0] * left
        if opens and left:
            stack = self._openers.setdefault((marks[0], len(marks) % 3, closes), [])
            stack.append((len(self._pieces) - 1, left))

    def _nearest_opener(self, marks: str, opens: bool) -> list[tuple[int, int]]:
        nearest: list[tuple[int, int]] = []
        for (mark, length, closes), stack in self._openers.items():
            barred = (opens or closes) and length and (length + len(marks)) % 3 == 0
            if stack and mark == marks[0] and not barred and stack[-1:] > nearest[-1:]:
                nearest = stack
        return nearest

    def _pair(self, index: int, closer: _Piece, style: int) -> None:
        opener = self._pieces[index]
        # A style that is on already needs no second count, which keeps long runs of marks cheap.
        if style not in opener.begins or style not in closer.ends:
            opener.begins += (style,)
            closer.ends += (style,)
        for stack in self._openers.values():
            while stack and stack[-1][0] > index:
                stack.pop()

    def runs(self) -> list[Run]:
        groups: list[tuple[int, str, list[str]]] = []
        depths: dict[int, int] = {}
        link = ""
        style = 0
        for piece in self._pieces:
            for flag in piece.ends:
                depths[flag] = max(0, depths.get(flag, 0) - 1)
                style = style if depths[flag] else style & ~flag
            if piece.text:
                if not groups or groups[-1][:2] != (style | piece.style, link):
                    groups.append((style | piece.style, link, []))
                groups[-1][2].append(piece.text)
            for flag in piece.begins:
                depths[flag] = depths.get(flag, 0) + 1
                style |= flag
            link = link if piece.link is None else piece.link
            if IMAGE in piece.begins:
                groups.append((style, link, []))
        return [Run("".join(texts), style, link) for style, link, texts in groups]


def _flanks(text: str, start: int, end: int) -> tuple[bool, bool]:
    """Whether the marks from `start` to `end` can open a style, and whether they can close one."""
    before = _kind(text[start - 1] if start else " ")
    after = _kind(text[end : end + 1] or " ")
    left = after == "word" or (after == "punctuation" and before != "word")
    right = before == "word" or (before == "punctuation" and after != "word")
    if text[start] == "_":
        return left and before != "word", right and after != "word"
    return left, right


def _kind(character: str) -> str:
    if character.isspace():
        return "space"
    return "punctuation" if unicodedata.category(character)[0] in "PS" else "word"


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: match[1] or html.unescape(match[0]), text)

"""What an HTML element means to the audit: its role, and whether its text can be seen.

This reads the cascade's declarations afresh, and shares no rule with the reader.
"""

import re
from typing import Final

from filingmill_builder.base.symbol_fonts import symbol_font
from filingmill_builder.parse.html import Declaration, Element
from filingmill_builder.parse.html.css import (
    TRANSPARENT,
    UNKNOWN,
    WHITE,
    color_of,
    contrast,
    points,
)

INLINE: Final = 0
LINE: Final = 1
CELL: Final = 2
ROW: Final = 3
SECTION: Final = 4
TABLE: Final = 5
LIST: Final = 6
ITEM: Final = 7
PICTURE: Final = 8
INPUT: Final = 9
RULE: Final = 10
BREAK: Final = 11
COLUMN: Final = 12
NEVER_SHOWN: Final = 13

# What an element hands down to its text. Only the first five can be undone further in.
INVISIBLE: Final = 1
TINY: Final = 2
KEEPS_LINES: Final = 4
SMALL: Final = 128
INDENTED_AWAY: Final = 512
CLIPPED: Final = 8
GONE: Final = CLIPPED | INDENTED_AWAY
RAISED: Final = 16
TYPED: Final = 32
ON_ANY_GROUND: Final = 64
REMOVED: Final = 256
SHADOWED: Final = 1024

INHERITED: Final = -3
_ROLES: Final = {
    name: role
    for role, names in (
        (
            LINE,
            "address article aside blockquote body caption center dd details div dl dt fieldset",
        ),
        (LINE, "figcaption figure footer form h1 h2 h3 h4 h5 h6 header legend main nav p page"),
        (LINE, "section summary pre xmp listing plaintext"),
        (CELL, "td th"),
        (ROW, "tr"),
        (SECTION, "thead tbody tfoot"),
        (TABLE, "table"),
        (LIST, "ol ul dir menu"),
        (ITEM, "li"),
        (PICTURE, "img"),
        (INPUT, "input"),
        (RULE, "hr"),
        (BREAK, "br"),
        (COLUMN, "col colgroup"),
        (NEVER_SHOWN, "ix:header"),
    )
    for name in names.split()
}
_FLAGS: Final = {"sup": RAISED, "sub": RAISED, "pre": TYPED, "xmp": TYPED, "listing": TYPED}
_PAGE_BREAKS: Final = ("always", "page", "left", "right", "recto", "verso")
_LINK_COLOR: Final = 0x0000EE
_FAR_AWAY: Final = -700.0
_SMALLEST_TYPE: Final = 0.5
_SIZE_OF_FILLER: Final = 1.0
_LEAST_CONTRAST: Final = 1.1
_LEAST_CONTRAST_OF_FILLER: Final = 1.3
_COUNT: Final = re.compile(r"\s*\+?0*(\d{1,9})")
_NUMBER: Final = re.compile(r"\.?\d")
_CLIPPED: Final = re.compile(r"rect\((?:[01](?:p[xt])?[ ,]*){4}\)")
_WORDS: Final = re.compile(r"\w+\([^()]*\)|\S+")
_LETTER: Final = re.compile(r"[^\W\d_]")


class Style:
    """What a list of declarations says. `sets` and `clears` are flags to hand down or take back."""

    def __init__(self, declarations: list[Declaration]) -> None:
        self.sets = 0
        self.clears = 0
        self.color = INHERITED
        self.ground = INHERITED
        self.font = INHERITED
        self.display = ""
        self.numbering = ""
        self.breaks_before = False
        self.breaks_after = False
        self.is_placed = False
        self.left = 0.0
        self.top = 0.0
        self._box: dict[str, str] = {}
        for declaration in declarations:
            name = declaration.name
            if not name.startswith(("margin", "padding", "border", "text-align", "line-")):
                self._declare(name, declaration.value)
        if self._box:
            self._settle_box()

    def _flag(self, flag: int, is_set: bool) -> None:
        self.sets = self.sets | flag if is_set else self.sets & ~flag
        self.clears = self.clears & ~flag if is_set else self.clears | flag

    def _declare(self, name: str, value: str) -> None:
        if name == "color":
            self.color = INHERITED if value in ("inherit", "currentcolor") else color_of(value)
        elif name == "font-family":
            self.font = symbol_font(value)
        elif name == "font-size":
            self._size(value)
        elif name == "font":
            self._font(value)
        elif name == "display":
            self.display = value
        elif name.startswith("background"):
            self._background(name, value)
        elif name == "vertical-align":
            if value == "super" or value == "sub":
                self.sets |= RAISED
        elif name == "white-space":
            self._flag(KEEPS_LINES, value.startswith(("pre", "break-")))
        elif name == "visibility":
            if value != "inherit":
                self._flag(INVISIBLE, value in ("hidden", "collapse"))
        elif name.endswith("break-before"):
            self.breaks_before = value in _PAGE_BREAKS
        elif name.endswith("break-after"):
            self.breaks_after = value in _PAGE_BREAKS
        elif name == "list-style" or name == "list-style-type":
            self.numbering = " ".join([w for w in value.split() if not w.endswith("side")])
        elif name == "text-indent":
            self._flag(INDENTED_AWAY, _is_far(value))
        elif name == "text-shadow":
            self.sets |= ON_ANY_GROUND | SHADOWED if value != "none" else 0
        else:
            self._box[name] = value

    def _size(self, value: str) -> None:
        if _NUMBER.match(value):
            size = points(value)
            if size == 0 and value.lstrip("0.")[:1].isdigit():
                return  # a browser ignores a size in no known unit, such as `12p`
            if size == 0 or not value.endswith(("%", "em", "ex")) or value.endswith("rem"):
                self._flag(TINY, size < _SMALLEST_TYPE)
                self._flag(SMALL, size <= _SIZE_OF_FILLER)
        elif value not in ("smaller", "larger", "inherit"):
            self._flag(TINY | SMALL, False)

    def _font(self, value: str) -> None:
        words = value.split()
        for at, word in enumerate(words):
            if _NUMBER.match(word) and (not word.isdigit() or word == "0"):
                self._size(word.partition("/")[0])
                self.font = symbol_font(" ".join(words[at + 1 :]))
                return

    def _background(self, name: str, value: str) -> None:
        if "url(" in value or "gradient(" in value:
            self.ground = UNKNOWN
        elif name == "background" or name == "background-color":
            words: list[str] = _WORDS.findall(value)
            known = [color for color in map(color_of, words) if color != UNKNOWN]
            if value in ("none", "inherit", "initial") or known[:1] == [TRANSPARENT]:
                self.ground = INHERITED
            elif self.ground != UNKNOWN:
                self.ground = known[0] if known else UNKNOWN

    def _settle_box(self) -> None:
        box = self._box
        position = box.get("position", "")
        if position in ("absolute", "fixed"):
            self.sets |= ON_ANY_GROUND
            self.left, self.top = points(box.get("left", "")), points(box.get("top", ""))
            self.is_placed = "top" in box or ("bottom" in box and "left" in box)
        is_clipped = position in ("absolute", "fixed") and _CLIPPED.match(box.get("clip", ""))
        is_gone = bool(is_clipped) or _is_zero(box.get("opacity", ""))
        if position and position != "static":
            is_gone = is_gone or _is_far(box.get("left", "")) or _is_far(box.get("top", ""))
        if box.get("overflow") in ("hidden", "clip"):
            sides = ("height", "max-height", "width", "max-width")
            is_gone = is_gone or any(_is_zero(box.get(side, "")) for side in sides)
        if is_gone:
            self.sets |= CLIPPED


def _is_zero(length: str) -> bool:
    return _NUMBER.match(length) is not None and points(length) < 0.015


def _is_far(length: str) -> bool:
    return length.startswith("-") and points(length) <= _FAR_AWAY


class Tag:
    """An element's role and style. Few are `unusual`: they break a page or have coordinates."""

    def __init__(self, element: Element, style: Style) -> None:
        name = element.name
        self.element = element
        self.style = style
        self.role = _ROLES.get(name, INLINE)
        self.sets = style.sets | _FLAGS.get(name, 0)
        self.breaks_before = style.breaks_before or name == "page"
        self.is_unusual = self.breaks_before or style.breaks_after or style.is_placed
        self.color = style.color
        if self.color == INHERITED and name == "a" and "href" in element.attributes:
            self.color = _LINK_COLOR
        self.columns = self.rows = 1
        display = style.display
        if display == "none":
            self.sets |= CLIPPED | REMOVED
        elif display and (self.role <= LINE or self.role == ITEM):
            if display.startswith("inline") or display == "contents":
                self.role = INLINE
            else:
                self.role = ITEM if display == "list-item" else LINE
        if self.role == INLINE and display != "inline-block":
            self.sets &= ~INDENTED_AWAY
        if self.role == CELL:
            self.columns = min(count_in(element.attributes.get("colspan", ""), 1) or 1, 1000)
            self.rows = count_in(element.attributes.get("rowspan", ""), 1) or 1 << 20


def tags_of(elements: list[Element]) -> list[Tag]:
    styles: dict[int, Style] = {}
    tags: list[Tag] = []
    for element in elements:
        style = styles.get(element.style_number)
        if style is None:
            style = styles[element.style_number] = Style(element.declarations)
        tags.append(Tag(element, style))
    return tags


def count_in(attribute: str, default: int) -> int:
    match = _COUNT.match(attribute) if attribute else None
    return default if match is None else int(match[1])


class Look:
    """How the text directly inside an open element is drawn."""

    def __init__(self, tag: Tag) -> None:
        self.tag = tag
        self.flags = 0
        self.color = 0
        self.ground = WHITE
        self.font = 0

    def inherit(self, parent: Look, tag: Tag) -> None:
        style = tag.style
        self.tag = tag
        self.flags = parent.flags & ~style.clears | tag.sets
        self.color = parent.color if tag.color == INHERITED else tag.color
        self.ground = parent.ground if style.ground == INHERITED else style.ground
        self.font = parent.font if style.font == INHERITED else style.font

    def reset_in_table(self, body_color: int, quirks: bool) -> None:
        """A table takes no indent from around it, nor in quirks mode its colour and size."""
        style = self.tag.style
        self.flags &= style.sets | ~INDENTED_AWAY
        if not quirks:
            return
        if style.color == INHERITED:
            self.color = body_color
        self.flags &= style.sets | ~(TINY | SMALL | KEEPS_LINES)

    def hides(self, text: str) -> bool:
        if self.flags & (INVISIBLE | TINY | GONE):
            return True
        if self.color == TRANSPARENT and not self.flags & SHADOWED:
            return True
        if self.flags & SMALL and _LETTER.search(text) is None:
            return True
        if self.flags & ON_ANY_GROUND or (self.color == 0 and self.ground & 0x8000 != 0):
            return False
        ratio = _contrast(self.color, self.ground)
        if ratio >= _LEAST_CONTRAST_OF_FILLER:
            return False
        return ratio < _LEAST_CONTRAST or _LETTER.search(text) is None


_CONTRASTS: Final[dict[int, float]] = {}


def _contrast(color: int, ground: int) -> float:
    if color < 0 or ground < 0:
        return 21.0
    ratio = _CONTRASTS.get(color << 24 | ground)
    if ratio is None:
        if len(_CONTRASTS) > 4096:
            _CONTRASTS.clear()
        ratio = _CONTRASTS[color << 24 | ground] = contrast(color, ground)
    return ratio

"""The part of CSS that changes how a filing reads, parsed once for each distinct string."""

import re
from typing import Final

from filingmill_builder.base.symbol_fonts import symbol_font
from filingmill_builder.model.blocks import (
    BOLD,
    CENTER,
    ITALIC,
    LEFT,
    LOWERED,
    RAISED,
    RIGHT,
    STRUCK,
    UNDERLINE,
)

INHERIT: Final = -1

INLINE: Final = 0
BLOCK: Final = 1
NONE: Final = 2
INLINE_BLOCK: Final = 3
ROW_OF_BLOCKS: Final = 4

STATIC: Final = 0
RELATIVE: Final = 1
ABSOLUTE: Final = 2

_DISPLAYS: Final = {
    "inline": INLINE,
    "none": NONE,
    "inline-block": INLINE_BLOCK,
    "inline-flex": INLINE_BLOCK,
    "table-cell": INLINE_BLOCK,
    "flex": ROW_OF_BLOCKS,
    "block": BLOCK,
    "list-item": BLOCK,
    "grid": BLOCK,
    "table": BLOCK,
    "table-row": BLOCK,
}
_ALIGNMENTS: Final = {"left": LEFT, "justify": LEFT, "center": CENTER, "right": RIGHT}
_POSITIONS: Final = {"relative": RELATIVE, "absolute": ABSOLUTE, "fixed": ABSOLUTE}
# Indents are only compared with each other, so a usual font and page stand in for the real ones.
_POINTS: Final = {
    "pt": 1.0,
    "px": 0.75,
    "": 0.75,
    "in": 72.0,
    "cm": 28.35,
    "mm": 2.835,
    "pc": 12.0,
    "em": 10.0,
    "rem": 12.0,
    "ex": 5.0,
    "%": 5.4,
}
_SIZES: Final = {
    "xx-small": 7.0,
    "x-small": 7.5,
    "small": 10.0,
    "medium": 12.0,
    "large": 13.5,
    "x-large": 18.0,
    "xx-large": 24.0,
}
_SCALES: Final = {"smaller": 0.83, "larger": 1.2}
_LENGTH: Final = re.compile(r"([-+]?(?:\d{1,9}\.?\d*|\.\d+))([a-z%]*)")
_FONT: Final = re.compile(
    r"((?:(?:[a-z-]+|[1-9]00)\s+)*?)([\d.]+(?:[a-z]+|%)|(?:x+-)?(?:small|large)|medium)"
    r"(?:\s*/\s*\S+)?\s+(\S.*)",
    re.DOTALL,
)
_COMMENT: Final = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_NO_BORDER: Final = re.compile(
    r"none|hidden|transparent|white|#fff(?:fff)?\b"
    r"|(?<![\w.#,(] )(?<![\w.#,(])0(?:\.0+)?(?:p[tx]|in)?(?![\w.,])"
)
_PAGE_BREAKS: Final = ("always", "page", "left", "right")


class Style:
    """What an element's declarations say. Lengths are in points."""

    def __init__(self) -> None:
        self.display = INLINE
        self.visibility = INHERIT
        self.preformatted = INHERIT
        self.adds = 0
        self.removes = 0
        self.script = 0
        self.top_aligned = False
        self.size = 0.0
        self.scale = 1.0
        self.font = INHERIT
        self.align = INHERIT
        self.margin_left = 0.0
        self.padding_left = 0.0
        self.space_right = 0.0
        self.text_indent = 0.0
        self.sets_text_indent = False
        self.width = 0.0
        self.border_top = False
        self.border_bottom = False
        self.break_before = False
        self.break_after = False
        self.unmarked = False
        self.position = STATIC
        self.left = 0.0
        self.top = 0.0
        self.sets_left = False
        self.sets_top = False
        self.sets_bottom = False

    def declare(self, css: str) -> None:
        """Apply declarations in order. What a browser would ignore is ignored."""
        css = css.lower()
        if "/*" in css:
            css = _COMMENT.sub("", css)
        if "!" in css:
            css = css.replace("!important", "")
        for declaration in css.split(";"):
            colon = declaration.find(":")
            if colon > 0:
                name = declaration[:colon].strip()
                group = _GROUPS.get(name, 0)
                if group:
                    value = declaration[colon + 1 :].strip()
                    if group == _TEXT:
                        self._declare_text(name, value)
                    elif group == _BOX:
                        self._declare_box(name, value)
                    else:
                        self._declare_place(name, value)

    def _set(self, flag: int, on: bool) -> None:
        self.adds = self.adds | flag if on else self.adds & ~flag
        self.removes = self.removes & ~flag if on else self.removes | flag

    def _declare_text(self, name: str, value: str) -> None:
        if value == "inherit":
            return
        if name == "font-size":
            self._declare_size(value)
        elif name == "font-family":
            self.font = symbol_font(value)
        elif name == "font-weight":
            if value.isdecimal() or value in ("normal", "bold", "bolder", "lighter"):
                self._set(BOLD, _is_bold(value))
        elif name == "font-style":
            self._set(ITALIC, value.startswith(("italic", "oblique")))
        elif name == "font":
            self._declare_font(value)
        elif name == "text-align":
            self.align = _ALIGNMENTS.get(value, self.align)
        elif name == "vertical-align":
            self._declare_script(value)
        elif name == "white-space":
            self.preformatted = int(value == "pre")
        else:
            # A line is drawn through all descendants: `none` undoes only the element's own.
            self.adds &= ~(UNDERLINE | STRUCK)
            self.adds |= UNDERLINE if "underline" in value else 0
            self.adds |= STRUCK if "line-through" in value else 0

    def _declare_size(self, value: str) -> None:
        if value.endswith("%"):
            self.size, self.scale = 0.0, points(value[:-1] + "pt") / 100 or 1.0
        elif value.endswith("em") and not value.endswith("rem"):
            self.size, self.scale = 0.0, points(value[:-2] + "pt") or 1.0
        elif value in _SCALES:
            self.size, self.scale = 0.0, _SCALES[value]
        else:
            self.size = _SIZES.get(value, 0.0) or points(value)

    def _declare_font(self, value: str) -> None:
        match = _FONT.match(value)
        if match is not None:
            words: list[str] = match.group(1).split()
            self._set(BOLD, any(_is_bold(word) for word in words))
            self._set(ITALIC, "italic" in words or "oblique" in words)
            self._declare_size(match.group(2))
            self.font = symbol_font(match.group(3))

    def _declare_script(self, value: str) -> None:
        self.top_aligned = value in ("top", "text-top")
        if value == "super" or value == "sub":
            self.script = RAISED if value == "super" else LOWERED
        elif value == "baseline":
            self.script = 0
        elif not value[:1].isalpha():
            self.script = script_of(points(value))

    def _declare_box(self, name: str, value: str) -> None:
        if name == "padding-left":
            self.padding_left = points(value)
        elif name == "margin-left":
            self.margin_left = points(value)
        elif name == "padding" or name == "margin":
            sides = value.split() or ["0"]
            left = points(sides[3 if len(sides) > 3 else min(len(sides) - 1, 1)])
            self.space_right = points(sides[min(len(sides) - 1, 1)])
            if name == "padding":
                self.padding_left = left
            else:
                self.margin_left = left
        elif name == "text-indent":
            self.text_indent = points(value)
            self.sets_text_indent = True
        elif name == "width" or name == "min-width":
            self.width = points(value)
        elif name == "padding-right" or name == "margin-right":
            self.space_right = points(value)
        else:
            drawn = _NO_BORDER.search(value) is None
            if not name.startswith("border-bottom"):
                self.border_top = drawn
            if not name.startswith("border-top"):
                self.border_bottom = drawn

    def _declare_place(self, name: str, value: str) -> None:
        if name == "display":
            self.display = _DISPLAYS.get(value, self.display)
        elif name == "position":
            self.position = _POSITIONS.get(value, STATIC)
        elif name == "visibility":
            self.visibility = int(value not in ("hidden", "collapse"))
        elif name.endswith("before"):
            self.break_before = value in _PAGE_BREAKS
        elif name.endswith("after"):
            self.break_after = value in _PAGE_BREAKS
        elif name.startswith("list-style"):
            self.unmarked = "none" in value
        elif name == "flex-direction":
            if value.startswith("column") and self.display == ROW_OF_BLOCKS:
                self.display = BLOCK
        elif value == "auto":
            return
        elif name == "left":
            self.left, self.sets_left = points(value), True
        elif name == "top":
            self.top, self.sets_top = points(value), True
        elif not self.sets_top:
            self.top, self.sets_bottom = -points(value), True


_TEXT: Final = 1
_BOX: Final = 2
_PLACE: Final = 3
_GROUPS: Final = {
    name: group
    for group, names in (
        (_TEXT, "font font-size font-family font-weight font-style text-align vertical-align"),
        (_TEXT, "white-space text-decoration text-decoration-line"),
        (_BOX, "margin margin-left margin-right padding padding-left padding-right text-indent"),
        (_BOX, "width min-width border border-top border-bottom"),
        (_BOX, "border-top-style border-bottom-style"),
        (_PLACE, "display position visibility left top bottom flex-direction"),
        (_PLACE, "page-break-before page-break-after break-before break-after"),
        (_PLACE, "list-style list-style-type"),
    )
    for name in names.split()
}


def points(length: str) -> float:
    """A CSS length in points, or 0 where it is none."""
    if length == "0" or length == "0pt" or length == "0px":
        return 0.0
    match = _LENGTH.match(length)
    if match is None:
        return 0.0
    number: str = match.group(1)
    return float(number) * _POINTS.get(match.group(2), 0.0)


def script_of(rise: float) -> int:
    """Whether text moved up by `rise` points reads as raised or lowered, not merely nudged."""
    return RAISED if rise >= 1.9 else LOWERED if rise <= -1.0 else 0


def _is_bold(weight: str) -> bool:
    return weight.startswith("bold") or (len(weight) == 3 and "600" <= weight <= "999")

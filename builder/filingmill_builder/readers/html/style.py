"""The part of CSS that changes how a filing reads, worked out once for each distinct style."""

import re
from typing import Final

from filingmill_builder.base.symbol_fonts import symbol_font
from filingmill_builder.model import blocks
from filingmill_builder.model.blocks import BOLD, ITALIC, LOWERED, RAISED, STRUCK, UNDERLINE
from filingmill_builder.parse.html.css import TRANSPARENT, UNKNOWN, color_of, points
from filingmill_builder.parse.html.tree import Declaration

INHERIT: Final = -3

INLINE: Final = 0
BLOCK: Final = 1
NONE: Final = 2
INLINE_BLOCK: Final = 3

# How an element lays out its children.
IN_FLOW: Final = 0
IN_A_ROW: Final = 1
STACKED: Final = 2

STATIC: Final = 0
RELATIVE: Final = 1
ABSOLUTE: Final = 2

# What `white-space` keeps.
KEEPS_NOTHING: Final = 0
KEEPS_LINES: Final = 1
KEEPS_SPACES: Final = 2

OFF_THE_PAGE: Final = -700.0

_DISPLAYS: Final = {
    "inline": (INLINE, IN_FLOW), "contents": (INLINE, IN_FLOW), "none": (NONE, IN_FLOW),
    "inline-block": (INLINE_BLOCK, IN_FLOW), "table-cell": (INLINE_BLOCK, IN_FLOW),
    "inline-flex": (INLINE_BLOCK, IN_A_ROW), "inline-grid": (INLINE_BLOCK, STACKED),
    "flex": (BLOCK, IN_A_ROW), "grid": (BLOCK, STACKED), "block": (BLOCK, IN_FLOW),
    "list-item": (BLOCK, IN_FLOW), "flow-root": (BLOCK, IN_FLOW), "table": (BLOCK, IN_FLOW),
    "table-row": (BLOCK, IN_FLOW),
}  # fmt: skip
_WHITE_SPACES: Final = {
    "normal": KEEPS_NOTHING, "nowrap": KEEPS_NOTHING, "pre-line": KEEPS_LINES,
    "pre": KEEPS_SPACES, "pre-wrap": KEEPS_SPACES, "break-spaces": KEEPS_SPACES,
}  # fmt: skip
_SIZES: Final = {
    "xx-small": 7.0, "x-small": 7.5, "small": 10.0, "medium": 12.0, "initial": 12.0,
    "large": 13.5, "x-large": 18.0, "xx-large": 24.0,
}  # fmt: skip
_ALIGNMENTS: Final = {
    "left": blocks.LEFT, "justify": blocks.LEFT, "center": blocks.CENTER, "right": blocks.RIGHT,
}  # fmt: skip
_VALIGNS: Final = {
    "top": blocks.TOP, "baseline": blocks.TOP, "text-top": blocks.TOP, "middle": blocks.MIDDLE,
    "center": blocks.MIDDLE, "bottom": blocks.BOTTOM,
}  # fmt: skip
_POSITIONS: Final = {"relative": RELATIVE, "absolute": ABSOLUTE, "fixed": ABSOLUTE}
_SCALES: Final = {"smaller": 0.83, "larger": 1.2}
_PAGE_BREAKS: Final = ("always", "page", "left", "right")
_FONT: Final = re.compile(
    r"((?:(?:[a-z-]+|[1-9]00)\s+)*?)([\d.]+(?:[a-z]+|%)|0|(?:x+-)?(?:small|large)|medium)"
    r"(?:\s*/\s*\S+)?\s+(\S.*)",
    re.DOTALL,
)
_MONOSPACE: Final = re.compile(r"[^,]*(?:courier|mono\b|monospace|consol|menlo|letter gothic)")
_NO_BORDER: Final = re.compile(
    r"none|hidden|transparent|white|#fff(?:fff)?\b"
    r"|(?<![\w.#,(] )(?<![\w.#,(])0(?:\.0+)?(?:p[tx]|in)?(?![\w.,])"
)
_ZERO: Final = re.compile(r"(?:0+\.?0*|\.0+)(?:[a-z]{2,3}|%)?")
_EMPTY_CLIP: Final = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)")
_BACKGROUND_NOISE: Final = re.compile(
    r"\b(?:none|(?:no-)?repeat|scroll|left|top|center|initial|unset)\b|(?<!\S)0(?:%|px)?(?=\s|$)"
)
_LIST_NOISE: Final = re.compile(r"\b(?:inside|outside)\b|url\([^)]*\)")

_TEXT: Final = 1
_BOX: Final = 2
_PLACE: Final = 3
_PAINT: Final = 4
_GROUPS: Final = {
    name: group
    for group, names in (
        (_TEXT, "font font-size font-family font-weight font-style text-align vertical-align"),
        (_TEXT, "white-space text-decoration text-decoration-line list-style list-style-type"),
        (_BOX, "margin margin-left margin-right padding padding-left padding-right text-indent"),
        (_BOX, "width min-width border border-top border-bottom"),
        (_BOX, "border-top-style border-bottom-style"),
        (_PLACE, "display position left top bottom flex-direction flex-flow float clear"),
        (_PLACE, "page-break-before page-break-after break-before break-after"),
        (_PAINT, "color background background-color background-image visibility opacity clip"),
        (_PAINT, "overflow height max-height max-width z-index box-shadow text-shadow"),
        (_PAINT, "background-clip -webkit-background-clip -webkit-text-stroke"),
    )
    for name in names.split()
}


class Style:
    """What an element's declarations say. Lengths are in points."""

    def __init__(self) -> None:
        self.display = INLINE
        self.children = IN_FLOW
        self.is_list_item = False
        self.is_column = False
        self.list_style = ""
        self.white_space = INHERIT
        self.adds = 0
        self.removes = 0
        self.script = 0
        self.top_aligned = False
        self.valign = INHERIT
        self.size = -1.0
        self.scale = 1.0
        self.font = INHERIT
        self.monospace = False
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
        self.floats = ""
        self.clears = False
        self.position = STATIC
        self.left = 0.0
        self.top = 0.0
        self.sets_left = False
        self.sets_top = False
        self.sets_bottom = False

        self.visibility = INHERIT
        self.color = INHERIT
        self.background = TRANSPARENT
        self.has_backdrop = False
        self.is_outlined = False
        self.is_clear = False
        self.is_clipped = False
        self.has_no_room = False
        self.hides_overflow = False

    def declare(self, declarations: list[Declaration]) -> None:
        """Apply declarations in order. What a browser would ignore is ignored."""
        for declaration in declarations:
            name, value = declaration.name, declaration.value
            group = _GROUPS.get(name, 0)
            if group == 0:
                continue
            if value == "inherit":
                self._inherit(name)
            elif group == _TEXT:
                self._declare_text(name, value)
            elif group == _BOX:
                self._declare_box(name, value)
            elif group == _PLACE:
                self._declare_place(name, value)
            else:
                self._declare_paint(name, value)

    def _inherit(self, name: str) -> None:
        """Undo earlier declarations of a property that could hide the text."""
        if name == "color":
            self.color = INHERIT
        elif name == "font-size" or name == "font":
            self.size, self.scale = -1.0, 1.0
        elif name == "visibility":
            self.visibility = INHERIT
        elif name == "background" or name == "background-color":
            self.background = TRANSPARENT

    def _set(self, flag: int, on: bool) -> None:
        self.adds = self.adds | flag if on else self.adds & ~flag
        self.removes = self.removes & ~flag if on else self.removes | flag

    def _declare_text(self, name: str, value: str) -> None:
        if name == "font-size":
            self._declare_size(value)
        elif name == "font-family":
            self._declare_family(value)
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
            self.white_space = _WHITE_SPACES.get(value, self.white_space)
        elif name.startswith("list-style"):
            self.list_style = _LIST_NOISE.sub("", value).strip() or "disc"
        else:
            # A line is drawn through all descendants: `none` undoes only the element's own.
            self.adds &= ~(UNDERLINE | STRUCK)
            self.adds |= UNDERLINE if "underline" in value else 0
            self.adds |= STRUCK if "line-through" in value else 0

    def _declare_size(self, value: str) -> None:
        length = points(value)
        if length > 0.0:
            if value.endswith("%"):
                self.size, self.scale = -1.0, length / points("100%")
            elif value.endswith("em") and not value.endswith("rem"):
                self.size, self.scale = -1.0, length / points("1em")
            else:
                self.size = length
        elif value in _SCALES:
            self.size, self.scale = -1.0, _SCALES[value]
        elif _ZERO.fullmatch(value):
            self.size = 0.0
        elif value in _SIZES or "(" in value:
            self.size = _SIZES.get(value, _SIZES["medium"])

    def _declare_family(self, value: str) -> None:
        self.font = symbol_font(value)
        self.monospace = not value.startswith(("times", "'times", "arial")) and (
            _MONOSPACE.match(value) is not None
        )

    def _declare_font(self, value: str) -> None:
        match = _FONT.match(value)
        if match is not None:
            words: list[str] = match.group(1).split()
            self._set(BOLD, any(_is_bold(word) for word in words))
            self._set(ITALIC, "italic" in words or "oblique" in words)
            self._declare_size(match.group(2))
            self._declare_family(match.group(3))

    def _declare_script(self, value: str) -> None:
        self.top_aligned = value in ("top", "text-top")
        self.valign = _VALIGNS.get(value, self.valign)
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
            sides = value.split()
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
            if name == "width" and self.width == 0.0:
                self._declare_paint(name, value)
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
            self.display, self.children = _DISPLAYS.get(value, (self.display, self.children))
            self.is_list_item = value == "list-item"
        elif name == "position":
            self.position = _POSITIONS.get(value, STATIC)
        elif name.endswith("before"):
            self.break_before = value in _PAGE_BREAKS
        elif name.endswith("after"):
            self.break_after = value in _PAGE_BREAKS
        elif name.startswith("flex"):
            self.is_column = "column" in value
        elif name == "float":
            self.floats = value if value == "left" or value == "right" else ""
        elif name == "clear":
            self.clears = value != "none"
        elif value == "auto":
            return
        elif name == "left":
            self.left, self.sets_left = points(value), True
        elif name == "top":
            self.top, self.sets_top = points(value), True
        elif not self.sets_top:
            self.top, self.sets_bottom = -points(value), True

    def _declare_paint(self, name: str, value: str) -> None:
        if name == "color":
            self.color = INHERIT if value in ("unset", "currentcolor") else color_of(value)
        elif name == "background-color":
            self.background = color_of(value)
        elif name == "background":
            color = _BACKGROUND_NOISE.sub("", value).strip() if "(" not in value else value
            self.background = color_of(color or "transparent")
        elif name == "visibility":
            self.visibility = int(value not in ("hidden", "collapse"))
        elif name == "opacity":
            self.is_clear = _ZERO.fullmatch(value) is not None
        elif name == "clip":
            self.is_clipped = _EMPTY_CLIP.fullmatch(value) is not None
        elif name == "overflow":
            self.hides_overflow = value in ("hidden", "clip")
        elif name.endswith(("height", "width")):
            self.has_no_room = self.has_no_room or (
                value.startswith("0") and not value.endswith("%") and points(value) == 0.0
            )
        elif name in ("background-image", "box-shadow", "z-index"):
            self.has_backdrop = self.has_backdrop or value != "none"
        elif value != "none" and not value.endswith("-box"):
            self.is_outlined = True

    def finish(self) -> None:
        """Settle what depends on several declarations."""
        if self.children == IN_A_ROW and self.is_column:
            self.children = STACKED
        if self.position == ABSOLUTE:
            self.floats = ""
        # Something that we cannot see may lie behind the text.
        if self.has_backdrop or (self.position == ABSOLUTE and self.background == TRANSPARENT):
            self.background = UNKNOWN
        is_box = self.display != INLINE or self.floats != "" or self.position == ABSOLUTE
        self.is_clipped = (
            (self.is_clipped and self.position == ABSOLUTE)
            or (is_box and self.has_no_room and self.hides_overflow)
            or (self.position != STATIC and self.left <= OFF_THE_PAGE)
        )


def script_of(rise: float) -> int:
    """Return RAISED or LOWERED for text moved up by `rise` points, or 0 if it is only nudged."""
    return RAISED if rise >= 1.9 else LOWERED if rise <= -1.0 else 0


def _is_bold(weight: str) -> bool:
    return weight.startswith("bold") or (len(weight) == 3 and "600" <= weight <= "999")

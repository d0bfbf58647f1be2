"""CSS's syntax: declarations, the rules of a style sheet, lengths and colours."""

import colorsys
import math
import re
from functools import lru_cache
from typing import Final

from filingmill_builder.parse.html.tree import Declaration

TRANSPARENT: Final = -1
UNKNOWN: Final = -2
WHITE: Final = 0xFFFFFF

_COMMENT: Final = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_SHEET_NOISE: Final = re.compile(r"/\*.*?(?:\*/|$)|<!--|-->|<!\[CDATA\[|\]\]>", re.DOTALL)
_BRACES: Final = re.compile(r"([{}])")
_WIDTH_QUERY: Final = re.compile(r"\(\s*(min|max)-(?:device-)?width\s*:\s*([^\s)]+)\s*\)")
_SCREEN_POINTS: Final = 960.0

# Indents are only compared with each other, so a usual font and page stand in for the real ones.
_POINTS: Final = {
    "pt": 1.0, "px": 0.75, "": 0.75, "in": 72.0, "cm": 28.35, "mm": 2.835, "pc": 12.0,
    "em": 10.0, "rem": 12.0, "ex": 5.0, "ch": 5.0, "%": 5.4, "vw": 9.6, "vh": 5.4,
}  # fmt: skip
_LENGTH: Final = re.compile(r"([-+]?(?:\d{1,9}\.?\d*|\.\d+))([a-z%]*)")

# The basic colours, and the pale ones on which white cannot be read. Others count as unknown.
_COLORS: Final = {
    "transparent": TRANSPARENT, "white": WHITE, "window": WHITE, "black": 0, "windowtext": 0,
    "silver": 0xC0C0C0, "gray": 0x808080, "grey": 0x808080, "maroon": 0x800000, "red": 0xFF0000,
    "purple": 0x800080, "fuchsia": 0xFF00FF, "green": 0x008000, "lime": 0x00FF00,
    "olive": 0x808000, "yellow": 0xFFFF00, "navy": 0x000080, "blue": 0x0000FF, "teal": 0x008080,
    "aqua": 0x00FFFF, "aliceblue": 0xF0F8FF, "azure": 0xF0FFFF, "ghostwhite": 0xF8F8FF,
    "honeydew": 0xF0FFF0, "ivory": 0xFFFFF0, "lightcyan": 0xE0FFFF, "lightyellow": 0xFFFFE0,
    "snow": 0xFFFAFA, "whitesmoke": 0xF5F5F5, "gainsboro": 0xDCDCDC, "lightblue": 0xADD8E6,
    "lightgray": 0xD3D3D3, "lightgrey": 0xD3D3D3,
}  # fmt: skip
_HEX: Final = re.compile(r"#(?:[0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_FUNCTION: Final = re.compile(r"(rgb|hsl)a?\(([\d\s.,%/]*)\)")
_ARGUMENT: Final = re.compile(r"(\d{1,9}\.?\d*|\.\d+)(%?)")


def parse_declarations(css: str, known: dict[str, Declaration]) -> list[Declaration]:
    """Parse `color:red;top:0`. `known` keeps each distinct declaration for the next call."""
    if "/*" in css:
        css = _COMMENT.sub("", css)
    declarations: list[Declaration] = []
    for source in css.split(";"):
        declaration = known.get(source)
        if declaration is None:
            name, _, value = source.lower().partition(":")
            value, _, priority = value.partition("!")
            declaration = Declaration(name.strip(), value.strip(), "important" in priority)
            known[source] = declaration
        if declaration.value:
            declarations.append(declaration)
    return declarations


def rules_of(sheet: str) -> list[tuple[str, str]]:
    """Return the selectors and declarations of the rules that hold on a desktop screen.

    Of a rule for print, only its page breaks are kept.
    """
    rules: list[tuple[str, str]] = []
    # For each open brace: what stood before it, and whether it applies on a screen and in print.
    blocks = [("", True, True)]
    text = ""
    for piece in _BRACES.split(_SHEET_NOISE.sub("", sheet)):
        if piece == "{":
            prelude = text.rsplit(";", 1)[-1].strip()
            outer, on_screen, in_print = blocks[-1]
            if outer:
                on_screen = on_screen and _applies(outer.lower(), "screen")
                in_print = in_print and _applies(outer.lower(), "print")
            blocks.append((prelude, on_screen, in_print))
        elif piece == "}" and len(blocks) > 1:
            selectors, on_screen, in_print = blocks.pop()
            if not on_screen:
                text = ";".join([part for part in text.split(";") if "break-" in part])
            if text and (on_screen or in_print) and not selectors.startswith("@"):
                rules.append((selectors, text))
        else:
            text = piece
    return rules


def _applies(prelude: str, medium: str) -> bool:
    """Return True if the rules inside a block such as `@media print` hold in `medium`."""
    if not prelude.startswith("@media"):
        return prelude.startswith(("@layer", "@supports")) and " not" not in prelude
    for query in prelude.removeprefix("@media").split(","):
        query = query.strip().removeprefix("only ")
        terms = query.removeprefix("not ").split(" and ")
        if all(_holds(term.strip(), medium) for term in terms) != query.startswith("not "):
            return True
    return False


def _holds(term: str, medium: str) -> bool:
    width = _WIDTH_QUERY.fullmatch(term)
    if width is None:
        return term in ("", "all", medium)
    return (points(width.group(2)) <= _SCREEN_POINTS) == (width.group(1) == "min")


@lru_cache(maxsize=4096)
def points(length: str) -> float:
    """Return a length in points, or 0 if it is not one: `points("2in")` is 144."""
    match = _LENGTH.match(length)
    if match is None:
        return 0.0
    number: str = match.group(1)
    return float(number) * _POINTS.get(match.group(2), 0.0)


def color_of(value: str) -> int:
    """Return a colour as 0xRRGGBB, TRANSPARENT or UNKNOWN. One that is half clear is unknown."""
    if _HEX.fullmatch(value):
        digits = value[1:] if len(value) > 5 else "".join([2 * digit for digit in value[1:]])
        return _with_alpha(int(digits[:6], 16), int(digits[6:] or "ff", 16) / 255)
    function = _FUNCTION.fullmatch(value)
    if function is None:
        return _COLORS.get(value, UNKNOWN)
    found: list[tuple[str, str]] = _ARGUMENT.findall(function.group(2))
    if len(found) not in (3, 4):
        return UNKNOWN
    scales = (255, 255, 255, 1) if function.group(1) == "rgb" else (360, 100, 100, 1)
    parts = [float(n) / (100 if unit else scales[at]) for at, (n, unit) in enumerate(found)]
    if function.group(1) == "hsl":
        parts[:3] = colorsys.hls_to_rgb(parts[0], min(parts[2], 1.0), min(parts[1], 1.0))
    red, green, blue = [round(255 * min(part, 1.0)) for part in parts[:3]]
    return _with_alpha(red << 16 | green << 8 | blue, parts[3] if len(parts) == 4 else 1.0)


def _with_alpha(color: int, alpha: float) -> int:
    return TRANSPARENT if alpha < 0.02 else color if alpha > 0.98 else UNKNOWN


def contrast(first: int, second: int) -> float:
    """Return WCAG's contrast of two colours: 1 for equal ones, and 21 for black on white.

    Colours of different hue can be told apart at any brightness, so they get 21 too.
    """
    if first < 0 or second < 0:
        return 21.0
    light = other = 0.05
    for shift, weight in ((16, 0.2126), (8, 0.7152), (0, 0.0722)):
        one, two = first >> shift & 255, second >> shift & 255
        if abs(one - two) > 64:
            return 21.0
        light += weight * math.pow(one / 255, 2.2)
        other += weight * math.pow(two / 255, 2.2)
    return max(light, other) / min(light, other)

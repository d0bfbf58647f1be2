"""What each element is to the reader: its kind, its style, and what its attributes say."""

import re
from typing import Final
from urllib.parse import unquote

from filingmill_builder.model.blocks import BULLET, TOP
from filingmill_builder.parse.html.css import parse_declarations, points
from filingmill_builder.parse.html.tree import Attributes, Element, Tree
from filingmill_builder.readers.html.style import INHERIT, Style

PLAIN: Final = 0
LIST: Final = 1
PRE: Final = 2
TABLE: Final = 3
SECTION: Final = 4
ROW: Final = 5
CELL: Final = 6
COLUMN: Final = 7
BREAK: Final = 8
RULE: Final = 9
PICTURE: Final = 10
INPUT: Final = 11

_BLOCK: Final = "display:block;"
_TITLE: Final = _BLOCK + "font-weight:bold;font-size:"
_LIST: Final = _BLOCK + "padding-left:30pt;list-style-type:"
_CONTROL: Final = "color:black;background-color:white;font-size:10pt;"
# The style that a browser gives an element before the filing's own.
_DEFAULTS: Final = {
    name: (kind, parse_declarations(css, {}))
    for names, kind, css in (
        ("", PLAIN, ""),
        ("html body div p address article aside details dl dt fieldset", PLAIN, _BLOCK),
        ("figcaption figure footer form header legend main nav section summary", PLAIN, _BLOCK),
        ("option textarea button", PLAIN, _CONTROL + "display:inline-block;width:1pt"),
        ("text", PLAIN, "display:inline-block;width:1pt"),
        ("center caption", PLAIN, _BLOCK + "text-align:center"),
        ("blockquote dd", PLAIN, _BLOCK + "margin-left:30pt"),
        ("page", PLAIN, _BLOCK + "break-before:page"),
        ("h1", PLAIN, _TITLE + "2em"),
        ("h2", PLAIN, _TITLE + "1.5em"),
        ("h3", PLAIN, _TITLE + "1.17em"),
        ("h4 h5 h6", PLAIN, _TITLE + "1em"),
        ("b strong", PLAIN, "font-weight:bold"),
        ("i em cite dfn var", PLAIN, "font-style:italic"),
        ("u ins", PLAIN, "text-decoration:underline"),
        ("s strike del", PLAIN, "text-decoration:line-through"),
        ("sup", PLAIN, "vertical-align:super;font-size:smaller"),
        ("sub", PLAIN, "vertical-align:sub;font-size:smaller"),
        ("small", PLAIN, "font-size:smaller"),
        ("big", PLAIN, "font-size:larger"),
        ("tt code kbd samp", PLAIN, "font-family:monospace"),
        ("mark", PLAIN, "color:black;background-color:yellow"),
        ("a[href]", PLAIN, "color:blue"),
        ("ix:header", PLAIN, "display:none"),
        ("ul dir menu", LIST, _LIST + "disc"),
        ("ol", LIST, _LIST + "decimal"),
        ("li", PLAIN, "display:list-item"),
        ("pre xmp listing plaintext", PRE, _BLOCK),
        ("table", TABLE, _BLOCK),
        ("thead tbody tfoot", SECTION, _BLOCK),
        ("tr", ROW, _BLOCK),
        ("td", CELL, _BLOCK + "padding:1px"),
        ("th", CELL, _BLOCK + "padding:1px;font-weight:bold;text-align:center"),
        ("col colgroup", COLUMN, ""),
        ("br", BREAK, ""),
        ("hr", RULE, _BLOCK),
        ("img", PICTURE, ""),
        ("input", INPUT, _CONTROL),
    )
    for name in names.split(" ")
}

_WIDEST_SPAN: Final = 1000
_TALLEST_SPAN: Final = 65534
_INTEGER: Final = re.compile(r"\s*([-+]?)0*(\d{1,9})")
_SCHEME: Final = re.compile(r"([^/?#:]*):")
_SAFE_SCHEMES: Final = ("http", "https", "ftp", "mailto")
_FILE_NAME: Final = re.compile(r"\S+\.(?:jpe?g|gif|png)|\(?(?:logo|graphic|image|picture)\)?", re.I)
_LONGEST_DESCRIPTION: Final = 120
_ROMAN: Final = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_LATIN: Final = "abcdefghijklmnopqrstuvwxyz"
_ALPHABETS: Final = {
    "alpha": _LATIN, "latin": _LATIN, "greek": "αβγδεζηθικλμνξοπρστυφχψω",
    "hangul": "가나다라마바사아자차카타파하",
}  # fmt: skip


class Tag:
    """All that a start tag says about the page.

    `link` is the other document that it leads to, and `target` the place in this one. `anchors`
    are the names by which links lead to it.
    """

    def __init__(self, element: Element, kind: int, style: Style) -> None:
        self.name = element.name
        self.attributes = element.attributes
        self.is_css_box = element.is_css_box
        self.is_fact = element.name == "ix:nonfraction"
        self.kind = kind
        self.style = style
        self.colspan = self.rowspan = 1
        if kind == CELL:
            colspan, rowspan = self.number("colspan", 1), self.number("rowspan", 1)
            self.colspan = min(max(colspan, 1), _WIDEST_SPAN)
            self.rowspan = min(rowspan if rowspan >= 0 else 1, _TALLEST_SPAN) or _TALLEST_SPAN
        self.breaks_before: bool = style.break_before and not SECTION <= kind <= COLUMN
        self.breaks_after: bool = style.break_after and not SECTION <= kind <= COLUMN
        self.link = self.target = ""
        self.anchors: list[str] | None = None
        if self.name == "a":
            url = self.attributes.get("href", "").strip()
            if url.startswith("#"):
                self.target = unquote(url[1:])
            elif (scheme := _SCHEME.match(url)) is None or scheme.group(1).lower() in _SAFE_SCHEMES:
                self.link = url

    def number(self, attribute: str, default: int) -> int:
        value = self.attributes.get(attribute)
        match = _INTEGER.match(value) if value else None
        return default if match is None else int(match.group(1) + match.group(2))

    def is_thinner_than(self, least: float) -> bool:
        """Return True if the `width` or `height` attribute is at most `least` points."""
        sides = [self.attributes.get(side, "") for side in ("width", "height")]
        return any(0.0 < points(side) <= least for side in sides)


def tags_of(tree: Tree) -> list[Tag]:
    """Return a Tag for each of the tree's elements."""
    styles: dict[str, dict[int, Style]] = {name: {} for name in _DEFAULTS}
    tags: list[Tag] = []
    for element in tree.elements:
        name = "a[href]" if element.name == "a" and "href" in element.attributes else element.name
        name = name if name in _DEFAULTS else ""
        kind, defaults = _DEFAULTS[name]
        style = styles[name].get(element.style_number)
        if style is None:
            style = styles[name][element.style_number] = Style()
            style.declare(defaults)
            style.declare(element.declarations)
            if TABLE <= kind <= CELL and element.declared("display") != "block":
                style.has_no_room = False  # a table's parts grow to hold their text
            if kind == CELL and element.is_css_box and style.valign == INHERIT:
                style.valign = TOP
            style.finish()
        tags.append(Tag(element, kind, style))
    _set_anchors(tags)
    return tags


def _set_anchors(tags: list[Tag]) -> None:
    targets = {tag.target for tag in tags if tag.target}
    for tag in tags if targets else []:
        own_id = tag.attributes.get("id", "")
        name = tag.attributes.get("name", "") if tag.name == "a" else ""
        if own_id in targets or name in targets:
            tag.anchors = [one for one in dict.fromkeys([own_id, name]) if one in targets]


def picture_of(attributes: Attributes) -> tuple[str, str]:
    """Return a picture's short description and its file's bare name, which fetches nothing."""
    source = attributes.get("src", "")
    name = "" if source.startswith("data:") else re.split(r"[/\\]", source.split("?")[0])[-1]
    description = attributes.get("alt", "").strip()
    if _FILE_NAME.fullmatch(description):
        description = ""
    return description[:_LONGEST_DESCRIPTION], name.replace(":", "_")


def input_text(attributes: Attributes) -> str:
    kind = attributes.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return " ☒ " if "checked" in attributes else " ☐ "
    return f" {attributes.get('value', '')} " if kind == "text" else ""


def list_marker(list_style: str, number: int) -> str:
    """Return what a browser draws before an item: `list_marker("upper-roman", 4)` is `IV.`."""
    if list_style == "none":
        return ""
    if list_style in ("disc", "circle", "square") or list_style.startswith(("'", '"')):
        return BULLET
    case, _, system = list_style.rpartition("-")
    letters = ""
    if system == "roman" and 0 < number < 4000:
        for worth, letter in _ROMAN:
            letters += letter * (number // worth)
            number %= worth
    elif system in _ALPHABETS and number > 0:
        alphabet = _ALPHABETS[system]
        while number:
            number, place = divmod(number - 1, len(alphabet))
            letters = alphabet[place] + letters
    else:
        return f"{number:02}." if system == "zero" else f"{number}."
    return (letters.upper() if case == "upper" else letters) + "."

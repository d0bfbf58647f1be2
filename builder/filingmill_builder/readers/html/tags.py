"""What each element is, and the style that a browser gives it before the filing's own."""

from typing import Final

from filingmill_builder.parse.html import Element
from filingmill_builder.readers.html.css import Style
from filingmill_builder.readers.html.grid import columns_spanned, rows_spanned

PLAIN: Final = 0
FONT: Final = 1
LINK: Final = 2
LIST: Final = 3
ITEM: Final = 4
TABLE: Final = 5
SECTION: Final = 6
ROW: Final = 7
CELL: Final = 8
BREAK: Final = 9
RULE: Final = 10
PICTURE: Final = 11
INPUT: Final = 12
PRE: Final = 13

_BLOCK: Final = "display:block;"
_TITLE: Final = _BLOCK + "font-weight:bold;font-size:"
_DEFAULTS: Final = {
    name: (kind, css)
    for names, kind, css in (
        ("html body div p address article aside details dl dt fieldset", PLAIN, _BLOCK),
        ("figcaption figure footer form header legend main nav section summary", PLAIN, _BLOCK),
        ("option textarea button", PLAIN, "display:inline-block"),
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
        ("ix:header", PLAIN, "display:none"),
        ("font", FONT, ""),
        ("a", LINK, ""),
        ("ul ol dir menu", LIST, _BLOCK + "padding-left:30pt"),
        ("li", ITEM, _BLOCK),
        ("table", TABLE, _BLOCK),
        ("thead tbody tfoot", SECTION, _BLOCK),
        ("tr", ROW, _BLOCK),
        ("td", CELL, _BLOCK + "padding:1px"),
        ("th", CELL, _BLOCK + "padding:1px;font-weight:bold;text-align:center"),
        ("br", BREAK, ""),
        ("hr", RULE, _BLOCK),
        ("img", PICTURE, ""),
        ("input", INPUT, ""),
        ("pre xmp listing plaintext", PRE, _BLOCK),
    )
    for name in names.split()
}
_FONT_SIZES: Final = {"1": 7.5, "2": 10.0, "3": 12.0, "4": 13.5, "5": 18.0, "6": 24.0, "7": 36.0}


class Tag:
    """All that a start tag says about the page."""

    def __init__(self, element: Element, kind: int, style: Style) -> None:
        self.name = element.name
        self.attributes = element.attributes
        self.kind = kind
        self.style = style
        self.colspan = columns_spanned(self.attributes.get("colspan")) if kind == CELL else 1
        self.rowspan = rows_spanned(self.attributes.get("rowspan")) if kind == CELL else 1
        self.breaks_before: bool = style.break_before and not SECTION <= kind <= CELL
        self.breaks_after: bool = style.break_after and not SECTION <= kind <= CELL


def tags_of(elements: list[Element]) -> list[Tag]:
    styles: dict[str, Style] = {}
    found: list[Tag] = []
    for element in elements:
        kind, defaults = _DEFAULTS.get(element.name, (PLAIN, ""))
        css = defaults + "".join([f";{one.name}:{one.value}" for one in element.declarations])
        style = styles.get(css)
        if style is None:
            style = styles[css] = Style()
            style.declare(css)
        found.append(Tag(element, kind, style))
    return found

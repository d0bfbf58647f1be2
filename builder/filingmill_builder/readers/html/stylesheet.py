"""The rules of `<style>` elements, as the declarations that they give each element."""

import re
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from filingmill_builder.parse.html import Element

_NOISE: Final = re.compile(r"/\*.*?(?:\*/|$)|<!--|-->", re.DOTALL)
_BRACES: Final = re.compile(r"([{}])")
_SIMPLE: Final = re.compile(r"[\w-]*(?:[.#][\w-]+)?")
_FOR_SCREENS: Final = re.compile(r"@media\s+(?:only\s+)?(?:screen|all)\s*", re.IGNORECASE)
_MOST_SEARCHES: Final = 200
_MATCHES: Final = "filingmill-rules"

_Rule = tuple[int, int, str]
"""Specificity, place in the sheet, and declarations: sorted, the winner comes last."""


class Stylesheet:
    """Rules by name, class or id are looked up.

    Lexbor matches any other selector, and each match is noted in an attribute of its element.
    """

    def __init__(self, tree: LexborHTMLParser, text: str) -> None:
        self.has_marked = False
        self._simple: dict[str, list[_Rule]] = {}
        self._searched: dict[str, _Rule] = {}
        for order, (selectors, css) in enumerate(rules_of(text)):
            for selector in [selector.strip() for selector in selectors.split(",")]:
                rule = (_specificity(selector), order, css)
                if _SIMPLE.fullmatch(selector):
                    self._simple.setdefault(selector.lower(), []).append(rule)
                elif len(self._searched) < _MOST_SEARCHES:
                    mark = str(len(self._searched))
                    self._searched[mark] = rule
                    for node in select(tree, selector):
                        node.attrs[_MATCHES] = f"{node.attrs.get(_MATCHES) or ''} {mark}"
                        self.has_marked = True

    def declarations(self, element: Element) -> str:
        if not self._simple and not self._searched:
            return ""
        name, attributes = element.name, element.attributes
        marks = (attributes.get(_MATCHES) or "").split()
        rules = [self._searched[mark] for mark in marks if mark in self._searched]
        suffixes = ["." + one for one in (attributes.get("class") or "").lower().split()]
        suffixes.append("#" + (attributes.get("id") or "").lower())
        for selector in [name, *suffixes, *[name + suffix for suffix in suffixes]]:
            rules.extend(self._simple.get(selector, []))
        return "".join([rule[2] + ";" for rule in sorted(rules)])


def _specificity(selector: str) -> int:
    names = sum([part[0].isalpha() for part in selector.split()])
    return 100 * selector.count("#") + 10 * selector.count(".") + names


def rules_of(sheet: str) -> list[tuple[str, str]]:
    """The selectors and declarations of the rules that hold on any screen."""
    rules: list[tuple[str, str]] = []
    preludes: list[str] = []
    text = ""
    for piece in _BRACES.split(_NOISE.sub("", sheet)):
        if piece == "{":
            preludes.append(text.rsplit(";", 1)[-1].strip())
        elif piece == "}" and preludes:
            selectors = preludes.pop()
            on_screen = not preludes or (len(preludes) == 1 and _FOR_SCREENS.fullmatch(preludes[0]))
            if on_screen and not selectors.startswith("@"):
                rules.append((selectors, text))
        else:
            text = piece
    return rules


def select(tree: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return tree.css(selector)
    except SelectolaxError:
        return []  # a browser, too, skips a rule that it cannot parse

"""The rules of `<style>` elements, as the declarations that they give each element."""

import re
from typing import Final

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_NOISE: Final = re.compile(r"/\*.*?(?:\*/|$)|<!--|-->", re.DOTALL)
_BRACES: Final = re.compile(r"([{}])")
_SIMPLE: Final = re.compile(r"[\w-]*(?:[.#][\w-]+)?")
_FOR_SCREENS: Final = re.compile(r"@media\s+(?:only\s+)?(?:screen|all)\s*", re.IGNORECASE)
_MOST_SEARCHES: Final = 200

_Rule = tuple[int, int, str]
"""Specificity, place in the sheet, and declarations: sorted, the winner comes last."""


class Stylesheet:
    """Rules by name, class or id are looked up. Lexbor matches any other selector."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._simple: dict[str, list[_Rule]] = {}
        self._matched: dict[int, list[_Rule]] = {}
        self._known: dict[tuple[str, str], str] = {}
        self._has_ids = False
        searches = 0
        sheet = "".join([node.text() for node in tree.tags("style")])
        for order, (selectors, css) in enumerate(rules_of(sheet)):
            for selector in [selector.strip() for selector in selectors.split(",")]:
                rule = (_specificity(selector), order, css)
                if _SIMPLE.fullmatch(selector):
                    self._simple.setdefault(selector.lower(), []).append(rule)
                    self._has_ids = self._has_ids or "#" in selector
                elif searches < _MOST_SEARCHES:
                    searches += 1
                    for node in select(tree, selector):
                        self._matched.setdefault(node.mem_id, []).append(rule)
        self.is_empty = not self._simple and not self._matched

    def declarations(self, node: LexborNode, name: str, attributes: dict[str, str | None]) -> str:
        names = attributes.get("class") or ""
        element_id = (attributes.get("id") or "") if self._has_ids else ""
        matched = self._matched.get(node.mem_id) if self._matched else None
        shared = matched is None and not element_id
        if shared and (name, names) in self._known:
            return self._known[name, names]
        suffixes = ["." + one for one in names.lower().split()] + ["#" + element_id.lower()]
        rules = list(matched or [])
        for selector in [name, *suffixes, *[name + suffix for suffix in suffixes]]:
            rules.extend(self._simple.get(selector, []))
        css = "".join([rule[2] + ";" for rule in sorted(rules)])
        if shared:
            self._known[name, names] = css
        return css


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

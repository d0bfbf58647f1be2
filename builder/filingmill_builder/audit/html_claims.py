"""What the HTML reader claims of single nodes, and the audit's check of that against the markup.

A false claim is ignored, so that its text counts as lost.
"""

import re
from typing import Final

from filingmill_builder.base.characters import single_spaced
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.parse.html import Element, Tree

_HIDES: Final = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.I)
_BREAKS: Final = re.compile(r"break-(?:before|after)\s*:", re.I)
_SYMBOLS: Final = re.compile(r"dings|symbol", re.I)
_NAMES: Final = re.compile(r"[\w-]+")
_RECORDED: Final = 200
_LONGEST_SYMBOL: Final = 3


class Claims:
    """The nodes that a reader did not take at face value, by their places in the tree."""

    def __init__(self) -> None:
        self.hidden: list[int] = []
        self.symbols: list[int] = []
        self.page_breaks: list[int] = []

    def omissions(self, tree: Tree) -> list[Omission]:
        """A record of each hidden text, by its first words."""
        texts = [tree.text_of(index).lstrip()[:_RECORDED] for index in self.hidden]
        return [Omission(Reason.HIDDEN, single_spaced(text)) for text in texts if text]


class Checker:
    """Accepts a claim where an element's attributes, or a style rule that names it, bear it out."""

    def __init__(self, tree: Tree, claims: Claims) -> None:
        self._hidden = set(claims.hidden)
        self._symbols = set(claims.symbols)
        self._page_breaks = set(claims.page_breaks)
        self.claimed = sorted(self._hidden | self._symbols | self._page_breaks, reverse=True)
        self._rules = [rule.rpartition("{") for rule in "".join(tree.sheets).lower().split("}")]
        self._named: dict[re.Pattern[str], set[str]] = {}
        self._last_depth = 0
        self._said: dict[tuple[int, re.Pattern[str]], bool] = {}

    def hides(self, index: int, element: Element) -> bool:
        if index not in self._hidden:
            return False
        if element.name == "ix:header" or "hidden" in element.attributes:
            return True
        return self._says(element, _HIDES)

    def breaks_page(self, index: int, element: Element) -> bool:
        if index not in self._page_breaks:
            return False
        return element.name in ("hr", "page") or self._says(element, _BREAKS)

    def excuses(self, index: int, text: str, ancestors: list[Element]) -> bool:
        """Whether a text is invisible, or draws a symbol in place of its letters."""
        is_symbol = index in self._symbols and len(text.strip()) <= _LONGEST_SYMBOL
        if not is_symbol and index not in self._hidden:
            return False
        pattern = _SYMBOLS if is_symbol else _HIDES
        if self._last_depth < len(ancestors) and self._says(ancestors[self._last_depth], pattern):
            return True
        for depth in range(len(ancestors) - 1, -1, -1):
            if self._says(ancestors[depth], pattern):
                self._last_depth = depth
                return True
        return False

    def _says(self, element: Element, pattern: re.Pattern[str]) -> bool:
        key = (element.number, pattern)
        if key not in self._said:
            attributes = element.attributes
            own = f"{attributes.get('style')} {attributes.get('face')}"
            names = f"{element.name} {attributes.get('class')} {attributes.get('id')}"
            by_rule = not self._names_in_rules(pattern).isdisjoint(names.lower().split())
            self._said[key] = by_rule or pattern.search(own) is not None
        return self._said[key]

    def _names_in_rules(self, pattern: re.Pattern[str]) -> set[str]:
        if pattern not in self._named:
            selectors = [selector for selector, _, css in self._rules if pattern.search(css)]
            self._named[pattern] = set(_NAMES.findall(" ".join(selectors)))
        return self._named[pattern]

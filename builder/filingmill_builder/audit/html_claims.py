"""What the HTML reader claims of single nodes, and the audit's check of that against the markup.

A false claim is ignored, so that its text counts as lost.
"""

import re
from typing import Final

from filingmill_builder.parse.html import Element, Tree

_HIDES: Final = re.compile(
    r"display:none|visibility:|color:|font(?:-size)?:|opacity:|clip:|overflow:|left:-|indent:-"
)
_BREAKS: Final = re.compile(r"break-(?:before|after)\s*:", re.I)
_SYMBOLS: Final = re.compile(r"dings|symbol", re.I)
_LONGEST_SYMBOL: Final = 3


class Claims:
    """The nodes that a reader did not take at face value, by their places in the tree."""

    def __init__(self) -> None:
        self.hidden: list[int] = []
        self.symbols: list[int] = []
        self.page_breaks: list[int] = []


class Checker:
    """Accepts a claim where an element's attributes, or a style rule that names it, bear it out."""

    def __init__(self, tree: Tree, claims: Claims) -> None:
        self._hidden = set(claims.hidden)
        self._symbols = set(claims.symbols)
        self._page_breaks = set(claims.page_breaks)
        self.claimed = sorted(self._hidden | self._symbols | self._page_breaks, reverse=True)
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
            css = ";".join([f"{one.name}:{one.value}" for one in element.declarations])
            self._said[key] = pattern.search(css) is not None
        return self._said[key]

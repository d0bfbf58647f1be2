"""Gives each element the declarations that apply to it: attributes, style sheets, its own style."""

import re
from html import escape
from typing import Final

from selectolax.lexbor import SelectolaxError

from filingmill_builder.parse.html.css import parse_declarations, rules_of
from filingmill_builder.parse.html.nesting import VOID
from filingmill_builder.parse.html.repair import DEEPEST, lexbor_tree
from filingmill_builder.parse.html.tree import Declaration, Element, Tree

MOST_SEARCHES: Final = 500

_SIMPLE: Final = re.compile(r"\*|[\w-]*(?:[.#][\w-]+)?")
_SELECTOR: Final = re.compile(r"(?:[^,(\[]|\([^()]*\)|\[[^\[\]]*\])+")
_NAMED: Final = re.compile(r"[.#][\w-]+")
_PSEUDO_CLASS: Final = re.compile(r"\[|:(?!not\(|is\()")
_TYPE: Final = re.compile(r"(?:^|[\s>+~(])[a-zA-Z]")
_NEVER_AT_REST: Final = re.compile(r"::|:(?:hover|active|focus|visited|before|after|first-l)")
_BARE_HEX: Final = re.compile(r"[0-9a-fA-F]{6}")
_FONT_SIZE: Final = re.compile(r"\s*([-+]?)(\d{1,3})")
_FONT_POINTS: Final = (7.5, 10.0, 12.0, 13.5, 18.0, 24.0, 36.0)
_LIST_TYPES: Final = {
    "1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman",
}  # fmt: skip
_TAKE_BACKGROUND: Final = ("body", "table", "thead", "tbody", "tfoot", "tr", "td", "th")
_NODE_INDEX: Final = "data-filingmill-node"

type _Rule = tuple[int, int, str]
"""Specificity, place in the sheets, and declarations. Sorted, the winner comes last."""


def apply_styles(tree: Tree) -> None:
    """Set every element's `declarations` and `style_number`."""
    sheet = _Sheet(tree)
    known: dict[str, Declaration] = {}
    first_with: dict[str, Element] = {}
    for element in tree.elements:
        css = _from_attributes(element, tree) + sheet.css_of(element)
        css += element.attributes.get("style", "")
        first = first_with.get(css)
        if first is not None:
            element.declarations, element.style_number = first.declarations, first.style_number
            continue
        element.declarations = parse_declarations(css, known)
        if "!" in css:
            element.declarations.sort(key=_is_important)
        element.style_number = len(first_with)
        first_with[css] = element


def _is_important(declaration: Declaration) -> bool:
    return declaration.important


def _from_attributes(element: Element, tree: Tree) -> str:
    """Return the CSS that attributes such as `bgcolor` stand for."""
    css, name = "", element.name
    for attribute, value in element.attributes.items():
        if attribute == "style":
            continue
        if attribute == "align":
            css += "" if name == "table" or name == "img" else f"text-align:{value};"
        elif attribute == "valign":
            css += f"vertical-align:{value};" if name in _TAKE_BACKGROUND else ""
        elif attribute == "hidden":
            css += "display:none;"
        elif attribute == "class" and tree.links_to_sheet:
            # A sheet that we do not have may paint it, so white text on it may be seen.
            css = "background-color:unknown;" + css
        elif name == "font":
            css += _from_font(attribute, value)
        elif attribute == "bgcolor" and name in _TAKE_BACKGROUND:
            css += f"background-color:{_color(value)};"
        elif attribute == "background" and value and name in _TAKE_BACKGROUND:
            css += "background-image:url();"
        elif attribute == "text" and name == "body":
            css += f"color:{_color(value)};"
        elif attribute == "type" and name in ("ol", "ul", "li"):
            css += f"list-style-type:{_LIST_TYPES.get(value, value)};"
    return css


def _from_font(attribute: str, value: str) -> str:
    if attribute == "face":
        return f"font-family:{value};"
    if attribute == "color":
        return f"color:{_color(value)};"
    size = _FONT_SIZE.match(value) if attribute == "size" else None
    if size is None:
        return ""
    step = int(size.group()) + (3 if size.group(1) else 0)
    return f"font-size:{_FONT_POINTS[min(max(step, 1), 7) - 1]}pt;"


def _color(value: str) -> str:
    """In an attribute, a colour needs no `#`, and CSS's other forms give some other colour."""
    value = value.strip()
    if _BARE_HEX.fullmatch(value):
        return "#" + value
    return "" if value.lower() == "transparent" else "unknown" if "(" in value else value


class _Sheet:
    """The rules of `<style>` elements. Those by name, class or id are looked up.

    Lexbor matches any other selector, and the nodes that it finds get elements of their own.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._simple: dict[str, list[_Rule]] = {}
        self._matched: dict[int, list[_Rule]] = {}
        searches: list[tuple[str, _Rule]] = []
        rules = [rule for sheet in tree.sheets for rule in rules_of(sheet)]
        for order, (selectors, css) in enumerate(rules):
            for selector in [found.strip() for found in _SELECTOR.findall(selectors)]:
                rule = (_specificity(selector), order, css)
                if _SIMPLE.fullmatch(selector):
                    self._simple.setdefault(self._key(selector), []).append(rule)
                elif not _NEVER_AT_REST.search(selector):
                    searches.append((selector, rule))
        if searches:
            self._search(searches)

    def css_of(self, element: Element) -> str:
        if not self._simple and not self._matched:
            return ""
        name, suffixes = element.name, self._suffixes(element)
        rules = list(self._matched.get(element.number, []))
        for selector in ["*", name, *suffixes, *[name + suffix for suffix in suffixes]]:
            rules.extend(self._simple.get(selector, []))
        return "".join([rule[2] + ";" for rule in sorted(rules)])

    def _key(self, selector: str) -> str:
        """Names have no case. Classes and ids have none in quirks mode."""
        named = None if self._tree.quirks else _NAMED.search(selector)
        if named is None:
            return selector.lower()
        return selector[: named.start()].lower() + named.group()

    def _suffixes(self, element: Element) -> list[str]:
        suffixes = ["." + name for name in element.attributes.get("class", "").split()]
        if "id" in element.attributes:
            suffixes.append("#" + element.attributes["id"])
        return [self._key(suffix) for suffix in suffixes]

    def _search(self, searches: list[tuple[str, _Rule]]) -> None:
        tree = self._tree
        present = {suffix for element in tree.elements for suffix in self._suffixes(element)}
        searches = [search for search in searches if self._may_match(search[0], present)]
        if not searches:
            return
        parsed = lexbor_tree(_markup(tree), tree.quirks)
        found: dict[int, list[_Rule]] = {}
        for selector, rule in searches[:MOST_SEARCHES]:
            try:
                matches = parsed.css(selector)
            except SelectolaxError:
                continue  # a browser, too, skips a rule that it cannot parse
            for match in matches:
                if index := match.attrs.get(_NODE_INDEX):
                    found.setdefault(int(index), []).append(rule)
        variants: dict[tuple[Element, tuple[_Rule, ...]], Element] = {}
        for at, rules in found.items():
            element = tree.nodes[at]
            assert isinstance(element, Element)
            key = (element, tuple(rules))
            if key not in variants:
                variants[key] = tree.new_element(element.name, element.attributes)
                variants[key].fact = element.fact
                self._matched[variants[key].number] = rules
            tree.nodes[at] = variants[key]

    def _may_match(self, selector: str, present: set[str]) -> bool:
        if "(" in selector or "[" in selector or "\\" in selector:
            return True
        return all(self._key(name) in present for name in _NAMED.findall(selector))


def _specificity(selector: str) -> int:
    classes = selector.count(".") + len(_PSEUDO_CLASS.findall(selector))
    return 10_000 * selector.count("#") + 100 * classes + len(_TYPE.findall(selector))


def _markup(tree: Tree) -> str:
    """Write the elements back as HTML, each with the index of its node, down to DEEPEST."""
    starts = [_attribute_markup(element) for element in tree.elements]
    parts: list[str] = []
    ends: list[str] = []
    for index, node in enumerate(tree.nodes):
        if node is None:
            parts.append(ends.pop())
        elif isinstance(node, str):
            parts.append("x")
        elif len(ends) > DEEPEST:
            ends.append("")
        else:
            parts.append(f"<{node.name} {_NODE_INDEX}={index} {starts[node.number]}>")
            ends.append("" if node.name in VOID else f"</{node.name}>")
    return "".join(parts)


def _attribute_markup(element: Element) -> str:
    return " ".join([f'{name}="{escape(value)}"' for name, value in element.attributes.items()])

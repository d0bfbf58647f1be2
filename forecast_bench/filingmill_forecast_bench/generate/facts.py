"""The numeric facts of an inline XBRL document, with exact values."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

_NUMBER = re.compile(r"\d+(\.\d*)?|\.\d+")
_ZERO_FORMATS = ("fixedzero", "zerodash", "numdash")
_COMMA_FORMATS = ("numcommadecimal", "numdotcomma", "numspacecomma", "numcomma")
_WORD = re.compile(r"[^\W\d]{2}")
_LARGEST_SCALE = 15
_LEAD_CHARACTERS = 120
_BLOCKS = ("p", "div", "td", "th", "li", "table", "body")
_SENTENCE_END = re.compile(r"\.\s+(?=[A-Z])")


class Measure(NamedTuple):
    """What is measured, apart from when: a concept, its (axis, member) pairs and its unit."""

    concept: str
    dimensions: tuple[tuple[str, str], ...]
    unit: str

    def __str__(self) -> str:
        return self.concept + "".join(f" [{axis}={member}]" for axis, member in self.dimensions)


class Period(NamedTuple):
    """A span of days, or one day if `start` is None."""

    start: date | None
    end: date

    @property
    def days(self) -> int:
        return 0 if self.start is None else (self.end - self.start).days + 1

    @property
    def is_quarter(self) -> bool:
        """Calendars of 52 or 53 weeks have quarters of 12 to 17 weeks."""
        return 82 <= self.days <= 119


class Fact(NamedTuple):
    """A signed value, printed in units of 10 ** `scale`, in the row `label` or after `lead`.

    The exponent of `value` is that of the last digit printed. `file` is its path in an instance.
    """

    measure: Measure
    period: Period
    value: Decimal
    scale: int
    label: str
    lead: str
    file: str = ""


class _Context(NamedTuple):
    period: Period
    dimensions: tuple[tuple[str, str], ...]


def read_facts(trees: Iterable[LexborHTMLParser], only: str = "") -> list[Fact]:
    """The facts that a filing prints, or those that the CSS selector `only` matches.

    A filing's documents share their contexts and units.
    """
    contexts: dict[str, _Context] = {}
    units: dict[str, str] = {}
    nodes: list[LexborNode] = []
    for tree in trees:
        # Not only children: HTML has no empty elements, so <ix:relationship/> holds all after it.
        for resource in tree.css(r"ix\:resources [id]"):
            if _name(resource) == "unit":
                units[resource.id or ""] = _unit(resource)
            elif _name(resource) == "context" and (context := _context(resource)):
                contexts[resource.id or ""] = context
        hidden = {node.mem_id for node in tree.css(r"ix\:hidden ix\:nonfraction")}
        nodes += [node for node in tree.css(rf"ix\:nonfraction{only}") if node.mem_id not in hidden]
    return list(_facts(nodes, contexts, units))


def _facts(
    nodes: list[LexborNode], contexts: dict[str, _Context], units: dict[str, str]
) -> Iterator[Fact]:
    labels: dict[int, str] = {}
    for node in nodes:
        attributes = {name: value or "" for name, value in node.attributes.items()}
        context = contexts.get(attributes.get("contextref", ""))
        unit = units.get(attributes.get("unitref", ""))
        scale = _scale(attributes.get("scale", ""))
        if context is None or unit is None or scale is None or attributes.get("xsi:nil") == "true":
            continue
        printed = _printed_number(node.text(), attributes.get("format", ""))
        if printed is not None:
            value = (-printed if attributes.get("sign") == "-" else printed).scaleb(scale)
            measure = Measure(attributes.get("name", ""), context.dimensions, unit)
            label = _row_label(node, labels)
            yield Fact(measure, context.period, value, scale, label, "" if label else _lead(node))


def _scale(text: str) -> int | None:
    try:
        scale = int(text or 0)
    except ValueError:
        return None
    return scale if abs(scale) <= _LARGEST_SCALE else None


def _printed_number(text: str, transformation: str) -> Decimal | None:
    """None for a number in words, which no target needs, and for a malformed one."""
    name = transformation.rpartition(":")[2].replace("-", "")
    if name in _ZERO_FORMATS:
        return Decimal(0)
    if name in _COMMA_FORMATS:
        text = text.replace(".", "").replace(",", ".")
    digits = "".join(text.replace(",", "").split())
    return Decimal(digits) if _NUMBER.fullmatch(digits) else None


def _row_label(node: LexborNode, labels: dict[int, str]) -> str:
    """The first cell with words in the fact's row, unless the fact stands in that cell."""
    cell = node.parent
    while cell is not None and cell.tag not in ("td", "th"):
        cell = cell.parent
    if cell is None or cell.parent is None:
        return ""
    row = cell.parent
    if row.mem_id not in labels:
        first = next((each for each in row.iter() if _WORD.search(each.text())), None)
        is_label = first is not None and first.mem_id != cell.mem_id
        labels[row.mem_id] = " ".join(first.text().split()) if first and is_label else ""
    return labels[row.mem_id]


def _lead(node: LexborNode) -> str:
    """The words before a fact in its sentence, or the last of them."""
    text = ""
    while len(text) <= _LEAD_CHARACTERS and node.tag not in _BLOCKS and node.parent is not None:
        before = node.prev
        if before is not None and before.tag in _BLOCKS:
            break
        node = node.parent if before is None else before
        text = text if before is None else (before.text() or "") + text
    words = _SENTENCE_END.split(text[-_LEAD_CHARACTERS:])[-1].split()
    is_cut = len(text) > _LEAD_CHARACTERS and not _SENTENCE_END.search(text[-_LEAD_CHARACTERS:])
    return " ".join(words[is_cut:]).rstrip("$( ")


def _name(node: LexborNode) -> str:
    return (node.tag or "").rpartition(":")[2]


def _context(resource: LexborNode) -> _Context | None:
    """None where a context has no dates, or a typed member, which no question could name."""
    dates: dict[str, date] = {}
    dimensions = []
    for node in resource.traverse():
        name = _name(node)
        if name == "typedmember":
            return None
        if name == "explicitmember":
            dimensions.append((node.attributes.get("dimension") or "", node.text().strip()))
        elif name in ("startdate", "enddate", "instant"):
            try:
                dates[name] = date.fromisoformat(node.text().strip()[:10])
            except ValueError:
                return None
    end = dates.get("enddate") or dates.get("instant")
    return _Context(Period(dates.get("startdate"), end), tuple(sorted(dimensions))) if end else None


def _unit(resource: LexborNode) -> str:
    """`USD`, `shares`, `pure` or `USD/shares`, for example."""
    measures = [node.text().strip() for node in resource.traverse() if _name(node) == "measure"]
    return "/".join(measure.rpartition(":")[2] for measure in measures)

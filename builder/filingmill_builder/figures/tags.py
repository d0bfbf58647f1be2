"""Inline XBRL's word on a figure: its concept, and whatever the page left open."""

import re
from datetime import date
from functools import cached_property

from filingmill_builder.figures.periods import months_between
from filingmill_builder.figures.scales import scaled
from filingmill_builder.model.figure import Figure
from filingmill_builder.model.numbers import parse_number

SOURCE = "its inline XBRL tag"

_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_RESOURCE = re.compile(
    r"""(?is)<(?:\w+:)?(context|unit)\s[^>]*?\bid\s*=\s*["']([^"']+)[^>]*>(.*?)</(?:\w+:)?\1>"""
)
_DAY = re.compile(r"(?i)<(?:\w+:)?(instant|startdate|enddate)>\s*(\d{4}-\d\d-\d\d)")
_MEASURE = re.compile(r"(?i)measure[^>]*>\s*(\w+):(\w+)")
_POWER = re.compile(r"-?\d\d?")


class Tags:
    """The contexts and units that a document's tags refer to."""

    def __init__(self, resources: str) -> None:
        self._resources = resources

    @cached_property
    def _markup(self) -> dict[tuple[str, str], str]:
        return {
            (kind.lower(), name): inside
            for kind, name, inside in _RESOURCE.findall(self._resources)
        }

    def complete(self, figure: Figure, tag: str) -> None:
        """The sign stays the page's, since a tag's is that of its concept."""
        attributes = {name.lower(): one or other for name, one, other in _ATTRIBUTE.findall(tag)}
        figure.concept = attributes.get("name")
        power = attributes.get("scale", "0")
        number = parse_number(figure.text) if figure.value is None else None
        if number is not None and number.digits is not None and _POWER.fullmatch(power):
            figure.value, figure.scale_from = scaled(number.digits, int(power)), SOURCE
        if figure.unit is None:
            figure.unit = _unit(self._markup.get(("unit", attributes.get("unitref", "")), ""))
        if figure.period_end is None:
            _set_period(figure, self._markup.get(("context", attributes.get("contextref", "")), ""))


def _unit(markup: str) -> str | None:
    measures = [(scheme.lower(), name) for scheme, name in _MEASURE.findall(markup)]
    match measures:
        case [("iso4217", currency)]:
            return str(currency.upper())
        case [("iso4217", _), (_, "shares")]:
            return "per share"
        case [(_, "shares")]:
            return "shares"
    return None


def _set_period(figure: Figure, markup: str) -> None:
    try:
        days = {name.lower(): date.fromisoformat(day) for name, day in _DAY.findall(markup)}
    except ValueError:
        return
    if "instant" in days:
        figure.period_end, figure.period_from = days["instant"], SOURCE
    elif len(days) == 2:
        figure.period_end, figure.period_from = days["enddate"], SOURCE
        figure.months = months_between(days["startdate"], days["enddate"])

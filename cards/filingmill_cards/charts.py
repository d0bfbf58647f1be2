"""Bar charts as SVG, on white so that they read in the Hub's dark theme too."""

import math
from collections import Counter
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from filingmill_cards.markup import short, visible

# Okabe and Ito's colours, which colour-blind readers tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777")
_WIDTH, _TOP, _ROW = 720, 14, 24
_LABEL_CHARACTERS = 22


def bars(title: str, values: Mapping[str, int]) -> bytes:
    """A horizontal bar for each value, in order."""
    left, longest = 170, 480
    svg = _canvas(title, _TOP + _ROW * len(values) + 6)
    most = max(values.values(), default=0) or 1
    for row, (name, value) in enumerate(values.items()):
        top, length = _TOP + _ROW * row, longest * value / most
        _label(svg, left - 8, top + 13, _clipped(name), "end")
        _box(svg, left, top, max(length, 1) if value else 0, _ROW - 7, _COLOURS[0])
        _label(svg, left + length + 6, top + 13, short(value))
    return _finished(svg)


def stacks(title: str, columns: Mapping[str, Mapping[str, int]]) -> bytes:
    """A column for each key, stacked from its parts, with a legend."""
    left, right, base, tallest = 64, _WIDTH - 110, 240, 216
    svg = _canvas(title, base + 34)
    most = max((sum(parts.values()) for parts in columns.values()), default=0) or 1
    step = _round_step(most / 4)
    steps = math.ceil(most / step)
    scale = tallest / (step * steps)
    for level in range(0, step * steps + 1, step):
        _box(svg, left, base - level * scale, right - left, 1, "#dddddd")
        _label(svg, left - 8, base - level * scale + 4, short(level), "end")
    totals = sum(map(Counter, columns.values()), Counter[str]())
    colours = _legend(svg, right + 16, [part for part, _ in totals.most_common()])
    pitch = (right - left) / max(len(columns), 1)
    width = min(pitch * 0.8, 60)
    for place, (name, parts) in enumerate(columns.items()):
        middle, top = left + pitch * (place + 0.5), float(base)
        for part in filter(parts.get, colours):
            top -= parts[part] * scale
            _box(svg, middle - width / 2, top, width, parts[part] * scale, colours[part])
        if (len(columns) - 1 - place) % math.ceil(56 / pitch) == 0:
            _label(svg, middle, base + 19, _clipped(name), "middle")
    return _finished(svg)


def _round_step(least: float) -> int:
    power: int = 10 ** math.floor(math.log10(max(least, 1)))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _legend(svg: Element, left: float, names: list[str]) -> dict[str, str]:
    """The names that come after the colours have run out share the last."""
    colours = {name: _COLOURS[min(row, len(_COLOURS) - 1)] for row, name in enumerate(names)}
    for row, (name, colour) in enumerate(colours.items()):
        _box(svg, left, _TOP + 10 + 20 * row, 12, 12, colour)
        _label(svg, left + 18, _TOP + 21 + 20 * row, _clipped(name))
    return colours


def _canvas(title: str, height: int) -> Element:
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img", fill="#222222")
    svg.attrib |= {"width": str(_WIDTH), "height": str(height), "font-size": "13"}
    svg.attrib |= {"viewBox": f"0 0 {_WIDTH} {height}", "font-family": "Arial, sans-serif"}
    SubElement(svg, "title").text = title
    _box(svg, 0, 0, _WIDTH, height, "#ffffff")
    return svg


def _box(svg: Element, x: float, y: float, width: float, height: float, colour: str) -> None:
    lengths = {"x": x, "y": y, "width": width, "height": height}
    SubElement(svg, "rect", {name: f"{value:.1f}" for name, value in lengths.items()}, fill=colour)


def _label(svg: Element, x: float, y: float, words: str, anchor: str = "start") -> None:
    label = SubElement(svg, "text", {"x": f"{x:.1f}", "y": f"{y:.1f}", "text-anchor": anchor})
    label.text = words


def _clipped(name: str) -> str:
    """`name` cut to the room for a label, in which Hangul takes two places."""
    name = visible(name)
    room = _LABEL_CHARACTERS if name.isascii() else _LABEL_CHARACTERS // 2 + 2
    return name if len(name) <= room else name[: room - 1] + "…"


def _finished(svg: Element) -> bytes:
    return tostring(svg, encoding="unicode").encode("utf-8") + b"\n"

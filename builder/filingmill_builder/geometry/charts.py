"""Finds the labels of charts, which line up as a table's cells do but are no table."""

from itertools import pairwise
from typing import Final

from filingmill_builder.base.strokes import Stroke
from filingmill_builder.geometry.shapes import Box, Rectangle
from filingmill_builder.model.numbers import VALUE, kind_of, parse_number

_LEAST_TICKS: Final = 4
_LEAST_PLOT: Final = 30.0
_MOST_TEXT_SHARE: Final = 0.1
_MOST_CURVES: Final = 200
_LONGEST_LABEL: Final = 45

type _Tick = tuple[float, float, Box]
"""A number's place along an axis, its value and its box."""


def mark_charts(
    boxes: list[Box], levels: list[Stroke], shades: list[Rectangle], curves: list[Rectangle]
) -> None:
    """Set `in_chart` on the short texts around each scale and each plotted line or slice."""
    drawn = [(start, at, end, at) for at, start, end in levels] + shades + curves
    if not drawn:
        return
    numbers = [box for box in boxes if len(box.text) < 12 and kind_of(box.text) == VALUE]
    charts = _plots(curves[:_MOST_CURVES], boxes)
    for scale in _scales(numbers, upright=True):
        if _stands_alone(scale, numbers):
            charts += _beside(scale, drawn)
    for scale in _scales(numbers, upright=False):
        if _heads_nothing(scale, numbers):
            charts += _along(scale, drawn)
    for chart in charts:
        for box in _inside(chart, boxes):
            box.in_chart = len(box.text) <= _LONGEST_LABEL


def _inside(area: Rectangle, boxes: list[Box]) -> list[Box]:
    left, top, right, bottom = area
    return [
        box for box in boxes if top < box.bottom < bottom and left < box.right and box.left < right
    ]


def _plots(curves: list[Rectangle], boxes: list[Box]) -> list[Rectangle]:
    """The large curves that lie over little text, as a frame with round corners does not."""
    plots = []
    for curve in curves:
        left, top, right, bottom = curve
        if right - left > _LEAST_PLOT:
            ink = sum([(box.right - box.left) * box.size for box in _inside(curve, boxes)])
            if ink <= _MOST_TEXT_SHARE * (right - left) * (bottom - top):
                plots.append(curve)
    # Three or more that lie close together are the lines or the panels of one chart.
    charts = []
    for plot in plots:
        near = [other for other in plots if _gap(plot, other) < _LEAST_PLOT]
        if len(near) > 2 or plot[3] - plot[1] > _LEAST_PLOT:
            lefts, tops, rights, bottoms = zip(*near, strict=True)
            charts.append((min(lefts) - 25, min(tops) - 25, max(rights) + 25, max(bottoms) + 25))
    return charts


def _gap(one: Rectangle, other: Rectangle) -> float:
    return max(one[0] - other[2], other[0] - one[2], one[1] - other[3], other[1] - one[3])


def _scales(numbers: list[Box], upright: bool) -> list[list[Box]]:
    """Runs of numbers in line that rise by equal steps at equal distances, upward or rightward."""
    lines: list[list[Box]] = []
    last = -1e9
    for box in sorted(numbers, key=_right if upright else _bottom):
        place = box.right if upright else box.bottom
        if place - last > 2:
            lines.append([])
        lines[-1].append(box)
        last = place
    scales = []
    for line in lines:
        if len(line) >= _LEAST_TICKS:
            places = [-box.bottom if upright else (box.left + box.right) / 2 for box in line]
            ticks = [(at, _value(box), box) for at, box in zip(places, line, strict=True)]
            scales += _even_runs(sorted(ticks, key=_place))
    return scales


def _even_runs(ticks: list[_Tick]) -> list[list[Box]]:
    runs: list[list[Box]] = []
    distance = step = 0.0
    for (place, value, box), (next_place, next_value, following) in pairwise(ticks):
        is_even = abs(next_place - place - distance) < 0.1 * distance + 0.5
        if not (is_even and abs(next_value - value - step) < 0.01 * step):
            runs.append([box])
            distance, step = next_place - place, next_value - value
        runs[-1].append(following)
    return [run for run in runs if len(run) >= _LEAST_TICKS]


def _stands_alone(scale: list[Box], numbers: list[Box]) -> bool:
    """Whether an upright scale labels no rows. A second scale may stand at a chart's other side."""
    level = [
        box
        for box in numbers
        if any(abs(box.bottom - tick.bottom) < 1 for tick in scale) and box not in scale
    ]
    other = sorted([(-box.bottom, _value(box), box) for box in level], key=_place)
    return 2 * len(level) < len(scale) or (len(level) <= len(scale) and bool(_even_runs(other)))


def _heads_nothing(scale: list[Box], numbers: list[Box]) -> bool:
    """Whether a level scale starts at or below zero, and has no row of figures over or under it."""
    first = scale[0]
    near = [box for box in numbers if 1 < abs(box.bottom - first.bottom) < 3 * first.size]
    return _value(first) <= 0 and 2 * len(near) < len(scale)


def _beside(scale: list[Box], drawn: list[Rectangle]) -> list[Rectangle]:
    """The chart to the right of an upright scale, if anything is drawn there."""
    foot, head = scale[0], scale[-1]
    size = foot.size
    within = [x for x in drawn if head.top - size < x[1] and x[3] < foot.bottom + size]
    ends = [x[2] for x in within if foot.right - size < x[0] < foot.right + 5 * size]
    if not ends:
        return []
    return [(head.left - size, head.top - 2 * size, max(ends) + 4 * size, foot.bottom + 3.5 * size)]


def _along(scale: list[Box], drawn: list[Rectangle]) -> list[Rectangle]:
    """The chart over a level scale: as high as its bars follow each other."""
    first, last = scale[0], scale[-1]
    top = first.top
    for left, upper, right, lower in sorted(drawn, key=lambda shape: -shape[3]):
        is_over = first.left - first.size < left and right < last.right + 3 * first.size
        if is_over and top - 3 * first.size < lower < first.bottom:
            top = min(top, upper)
    left = first.left - (3 * first.size if top < first.top else 0.0)
    return [(left, top, last.right + 3 * first.size, first.bottom + 1)]


def _value(box: Box) -> float:
    number = parse_number(box.text)
    return float(number.digits or "nan") if number else float("nan")


def _place(tick: _Tick) -> float:
    return tick[0]


def _right(box: Box) -> float:
    return box.right


def _bottom(box: Box) -> float:
    return box.bottom

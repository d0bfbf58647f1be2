"""A target's history, its truth and the predictions, placed for the page to draw."""

from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import astuple

from filingmill_forecast_bench.sets import Target

LEFT, RIGHT, TOP, BOTTOM = 70, 330, 12, 162
# A wild prediction stands at the edge, so that it does not flatten the history.
_REACH = 1.5


class Mark(NamedTuple):
    x: float
    y: float
    label: str


@dataclass(frozen=True, slots=True)
class Plot:
    """`band` is the top and bottom of full credit. A prediction's key is its run's number."""

    history: list[Mark]
    truth: Mark
    band: tuple[float, float]
    predictions: dict[int, Mark]
    levels: list[Mark]
    dates: list[Mark]


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:,.5g}"


def _level_label(value: float) -> str:
    """Three digits in at most eight characters, so that the axis never cuts off a sign.

    >>> _level_label(-17_312_000), _level_label(4_210)
    ('-17.3M', '4,210')
    """
    rounded = float(f"{value:.3g}")
    for power, letter in ((12, "T"), (9, "B"), (6, "M")):
        if abs(rounded) >= 10**power:
            return f"{rounded / 10**power:.3g}{letter}"
    return figure(rounded)


def plot(target: Target, truth: float, predictions: dict[int, float], tolerance: float) -> Plot:
    band = (truth + abs(truth) * tolerance, truth - abs(truth) * tolerance)
    known = [*band, *(point.value for point in target.history)]
    reach = _REACH * (max(known) - min(known)) or 1.0
    near = [min(max(p, min(known) - reach), max(known) + reach) for p in predictions.values()]
    low, high = min(known + near), max(known + near)
    first = target.history[0].end
    days = (target.period_end - first).days or 1

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - low) / ((high - low) or 1), 1)

    history = [
        Mark(
            round(LEFT + (RIGHT - LEFT) * (end - first).days / days, 1), y(v), f"{end}: {figure(v)}"
        )
        for end, v in map(astuple, target.history)
    ]
    # Zero is marked where it is crossed, unless its label would stand on another.
    crosses = low < 0 < high and min(-low, high) > (high - low) / 10
    levels = (low, 0, high) if crosses else (low, high)
    step = min(10, 50 / max(len(predictions), 1))
    marks = {
        run: Mark(RIGHT + 14 + step * place, y(near[place]), figure(value))
        for place, (run, value) in enumerate(predictions.items())
    }
    return Plot(
        history,
        Mark(RIGHT, y(truth), figure(truth)),
        (y(band[0]), y(band[1])),
        marks,
        [Mark(LEFT, y(level), _level_label(level)) for level in levels],
        [Mark(LEFT, BOTTOM, str(first)), Mark(RIGHT, BOTTOM, str(target.period_end))],
    )

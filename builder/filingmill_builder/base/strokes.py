"""Straight lines on a page, whether a PDF draws them or a scan shows them."""

from typing import Final

type Stroke = tuple[float, float, float]
"""A level or upright line: where it lies on one axis, and its start and end on the other."""

_IN_LINE: Final = 0.9
_DASH: Final = 8.0
_DASH_GAP: Final = 4.0
_LEAST_LENGTH: Final = 5.0


def join_strokes(strokes: list[Stroke]) -> list[Stroke]:
    """Strokes in one direction as whole rules: dashes and pieces are joined."""
    bands: list[list[tuple[float, float, float]]] = []
    for at, start, end in sorted(strokes):
        if not bands or at - bands[-1][0][2] > _IN_LINE:
            bands.append([])
        bands[-1].append((start, end, at))
    rules = []
    for band in bands:
        band.sort()
        first, reach, height = band[0]
        for start, end, at in band:
            if start - reach > (_DASH_GAP if end - start < _DASH else _IN_LINE + 0.3):
                rules.append((height, first, reach))
                first, height = start, at
            reach = max(reach, end)
        rules.append((height, first, reach))
    return sorted([rule for rule in rules if rule[2] - rule[1] >= _LEAST_LENGTH])

"""Strokes to whole rules, and rules to the lattices that they form."""

from bisect import bisect_left, bisect_right
from typing import Final

from filingmill_builder.geometry.shapes import Rule

TOUCH: Final = 2.0
"""Rules that come this close meet."""

_IN_LINE: Final = 0.9
_DASH: Final = 8.0
_DASH_GAP: Final = 4.0
_LEAST_LENGTH: Final = 5.0


def join_strokes(strokes: list[tuple[float, float, float]]) -> list[tuple[float, float, float]]:
    """Strokes `(at, start, end)` in one direction as whole rules: dashes and pieces are joined."""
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


def find_lattices(levels: list[Rule], uprights: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """Each set of level and upright rules that touch. Both lists are in order of `at`."""
    heights = [rule.at for rule in levels]
    leader = list(range(len(levels)))

    def lead(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    anchored: list[tuple[int, Rule]] = []
    for upright in uprights:
        near = range(
            bisect_left(heights, upright.start - TOUCH), bisect_right(heights, upright.end + TOUCH)
        )
        met = [i for i in near if levels[i].start - TOUCH <= upright.at <= levels[i].end + TOUCH]
        for index in met[1:]:
            leader[lead(index)] = lead(met[0])
        if met:
            anchored.append((met[0], upright))
    lattices: dict[int, tuple[list[Rule], list[Rule]]] = {}
    for index, upright in anchored:
        lattices.setdefault(lead(index), ([], []))[1].append(upright)
    for index, level in enumerate(levels):
        if lead(index) in lattices:
            lattices[lead(index)][0].append(level)
    return list(lattices.values())


def distinct(positions: list[float]) -> list[float]:
    """`positions` in order, with those too close to hold text between them taken as one."""
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > 1.6 * TOUCH:
            kept.append(position)
    return kept


def place_of(position: float, positions: list[float]) -> int:
    """Which of the `distinct` positions stands for this one."""
    return max(bisect_right(positions, position + 0.01) - 1, 0)

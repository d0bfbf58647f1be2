"""Tells the filled rectangles that are rules from those that are shading."""

from filingmill_builder.parse.pdf.page import Rectangle

THIN = 3.2
"""No rule is thicker than this."""

_PALE = 150

Colour = tuple[int, int, int]


def rules_and_shades(
    fills: list[tuple[Rectangle, Colour]],
) -> tuple[list[Rectangle], list[Rectangle]]:
    """A thin rectangle is a rule, unless it is part of a gradient or the shade of a spacer cell."""
    shades = [(box, colour) for box, colour in fills if _thickness(box) >= THIN]
    rows = {(round(box[1]), round(box[3]), colour) for box, colour in shades}
    pale = {colour for _, colour in shades if min(colour) > _PALE}
    areas = [box for box, _ in shades]
    bands: list[Rectangle] = []
    for box, colour in fills:
        if _thickness(box) >= THIN:
            continue
        if colour in pale or (round(box[1]), round(box[3]), colour) in rows:
            areas.append(box)
        elif bands and _side_by_side(bands[-1], box):
            last = bands[-1]
            bands[-1] = (
                min(last[0], box[0]),
                max(last[1], box[1]),
                max(last[2], box[2]),
                min(last[3], box[3]),
            )
        else:
            bands.append(box)
    rules = [band for band in bands if _thickness(band) < 1.5 * THIN]
    return rules, areas + [band for band in bands if _thickness(band) >= 1.5 * THIN]


def _thickness(box: Rectangle) -> float:
    return min(box[2] - box[0], box[1] - box[3])


def _side_by_side(one: Rectangle, strip: Rectangle) -> bool:
    """Whether `strip` lies along a long side of `one`, and touches it."""
    left, top, right, bottom = strip
    if right - left > top - bottom:
        same_length = abs(left - one[0]) < 0.3 and abs(right - one[2]) < 0.3
        return same_length and bottom < one[1] + 0.3 and top > one[3] - 0.3
    same_length = abs(top - one[1]) < 0.3 and abs(bottom - one[3]) < 0.3
    return same_length and left < one[2] + 0.3 and right > one[0] - 0.3

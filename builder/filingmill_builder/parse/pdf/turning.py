"""Page space to the space of a reader who has turned the page so that its text reads across."""

from filingmill_builder.parse.pdf.page import Rectangle

SLANTED = 4
"""The direction of text that is at no right angle. 0 to 3 count quarter turns anticlockwise."""


def direction_of(across: float, up: float) -> int:
    """The direction of text that advances by this much across and up the page."""
    if abs(up) < 0.12 * abs(across):
        return 0 if across > 0 else 2
    if abs(across) < 0.12 * abs(up):
        return 1 if up > 0 else 3
    return SLANTED


def turn(boxes: list[Rectangle], direction: int, page: Rectangle) -> list[Rectangle]:
    """`boxes`, given like `page` as left, top, right and bottom with y upward, as read."""
    x0, y1, x1, y0 = page
    if direction == 1:
        return [(b - y0, left - x0, t - y0, r - x0) for left, t, r, b in boxes]
    if direction == 2:
        return [(x1 - r, b - y0, x1 - left, t - y0) for left, t, r, b in boxes]
    if direction == 3:
        return [(y1 - t, x1 - r, y1 - b, x1 - left) for left, t, r, b in boxes]
    return [(left - x0, y1 - t, r - x0, y1 - b) for left, t, r, b in boxes]

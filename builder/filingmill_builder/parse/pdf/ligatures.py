"""Reads the f-ligatures, which many fonts leave unnamed, by their shape.

Each is two or three stems, and the first is an f. The last is an f if the crossbar goes on past
it, an l if it reaches the top unbroken, and an i if it stops at the crossbar. Italics are too
like other letters, and are not read.
"""

from itertools import groupby

import pypdfium2

from filingmill_builder.parse.pdf.page import Rectangle
from filingmill_builder.parse.pdf.rendering import grey_rows

_HEIGHT = 60
"""Pixels from the baseline to the top of the glyph."""
_LEAST_CONTRAST = 60


def read_ligature(page: pypdfium2.PdfPage, ink: Rectangle, direction: int, size: float) -> str:
    """The letters of the glyph that fills `ink`, in page space, or nothing if in doubt."""
    left, top, right, bottom = ink
    width, height = (top - bottom, right - left) if direction % 2 else (right - left, top - bottom)
    if not (0.62 < height / size < 0.86 and 0.4 < width / size < 1.25):
        return ""
    rows = grey_rows(page, ink, _HEIGHT / height)
    for _ in range(direction):
        rows = list(map(bytes, zip(*reversed(rows), strict=True)))
    return ligature_in(rows)


def ligature_in(rows: list[bytes]) -> str:
    """The letters that `rows` of grey levels show, from the top of a glyph to its baseline."""
    darkest, lightest = min(map(min, rows)), max(map(max, rows))
    if lightest - darkest < _LEAST_CONTRAST:
        return ""
    is_dark = [[2 * level < darkest + lightest for level in row] for row in reversed(rows)]
    paper = 2 * sum(map(sum, is_dark)) > 1.3 * len(rows) * len(rows[0])
    return _letters([[dark != paper for dark in row] for row in is_dark])


def _band(pixels: list[list[bool]], low: float, high: float) -> list[list[bool]]:
    return pixels[int(low * len(pixels)) : int(high * len(pixels)) + 1]


def _letters(pixels: list[list[bool]]) -> str:
    """`pixels` run from the baseline up."""
    lower = _band(pixels, 0.2, 0.45)
    solid = list(map(all, zip(*lower, strict=True)))
    runs = [(on, [x for x, _ in run]) for on, run in groupby(enumerate(solid), lambda x: x[1])]
    stems = [run for on, run in runs if on and len(run) > 1]
    # Anything but stems in the lower half is the bowl or the leg of another letter.
    if not 2 <= len(stems) <= 3 or sum(map(sum, lower)) > 1.7 * sum(solid) * len(lower):
        return ""
    is_bowl = all(pixels[len(pixels) // 12][stems[0][-1] : stems[1][0]])
    if is_bowl or not all(_is_f(pixels, stem) for stem in stems[:-1]):
        return ""
    last = stems[-1]
    if _is_f(pixels, last):
        return "ff" if len(stems) == 2 else ""
    if _is_crossed(pixels, last) or not _is_inked(pixels, last, 0.45, 0.56):
        return ""
    return "f" * (len(stems) - 1) + ("l" if _is_inked(pixels, last, 0.55, 0.9) else "i")


def _is_inked(pixels: list[list[bool]], stem: list[int], low: float, high: float) -> bool:
    return all(any(row[stem[0] : stem[-1] + 1]) for row in _band(pixels, low, high))


def _is_crossed(pixels: list[list[bool]], stem: list[int]) -> bool:
    """Whether a bar leaves the stem to the right, at the height of a small letter."""
    reach = slice(stem[-1], stem[-1] + len(pixels) // 10)
    return reach.stop <= len(pixels[0]) and any(all(x[reach]) for x in _band(pixels, 0.5, 0.75))


def _is_f(pixels: list[list[bool]], stem: list[int]) -> bool:
    """An H has no bar to the left of its stem, and a t no hook to the right at the top."""
    hook = slice(stem[-1] + 2, stem[-1] + len(pixels) // 8)
    return (
        stem[0] >= len(pixels) // 15
        and _is_crossed(pixels, stem)
        and _is_inked(pixels, stem, 0.45, 0.76)
        and any(all(row[stem[0] - 4 : stem[0]]) for row in _band(pixels, 0.55, 0.75))
        and any(any(row[hook]) for row in _band(pixels, 0.84, 1.0))
        and not pixels[-2][stem[0] + 1]
    )

"""A picture made ready for tesseract: upright, dark on light, and with its rules taken out."""

import io
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from filingmill_builder.base.errors import InputError

Grays = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Stroke = tuple[float, float, float]
"""A line of pixels: where it lies on one axis, and its start and end on the other."""

_MOST_PIXELS = 50_000_000
_SMALL_SIDE = 900
_INK = 170
_DARK = 128
_SKEWS = np.arange(-3, 3.01, 0.1)
_THICKEST_RULE = 9
_THINNEST_BAND = 18


@dataclass(frozen=True, slots=True)
class Picture:
    """`text` is a PGM file of what is left once the `levels` and `uprights` are rubbed out."""

    text: bytes
    height: int
    levels: list[Stroke]
    uprights: list[Stroke]


def prepare(data: bytes) -> Picture:
    grays = np.array(_straightened(_opened(data)))
    _invert_dark_bands(grays)
    ink = grays < _INK
    shortest = max(44, max(grays.shape) // 40)
    levels, level_mask = _rules(ink, shortest)
    uprights, upright_mask = _rules(ink.T, shortest)
    # Shading goes too, or tesseract may take a shaded row for a picture.
    paper = np.percentile(grays, 70, axis=1, keepdims=True).clip(_INK)
    grays = (grays * (255 / paper)).clip(max=255).astype(np.uint8)
    grays[level_mask | upright_mask.T] = 255
    file = io.BytesIO()
    Image.fromarray(grays).save(file, "PPM")
    return Picture(file.getvalue(), len(grays), levels, uprights)


def _opened(data: bytes) -> Image.Image:
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG"])
        if image.width * image.height > _MOST_PIXELS:
            raise InputError(f"has more than {_MOST_PIXELS:,} pixels")
        if image.has_transparency_data:
            paper = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(paper, image.convert("RGBA"))
        image = image.convert("L")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError("is not a PNG or JPEG picture that can be read") from error
    return ImageOps.scale(image, 2) if max(image.size) < _SMALL_SIDE else image


def _straightened(image: Image.Image) -> Image.Image:
    """A scan is turned by the angle at which its ink falls into the sharpest lines."""
    ys, xs = np.nonzero(np.asarray(image)[:, ::8] < _DARK)
    if not len(ys):
        return image

    def sharpness(degrees: float) -> float:
        heights = np.rint(ys - 8 * xs * np.tan(np.radians(degrees))).astype(int)
        return float(np.square(np.bincount(heights - heights.min())).sum())

    angle = round(float(max(_SKEWS, key=sharpness)), 1)
    return image.rotate(angle, Image.Resampling.BICUBIC, fillcolor=255) if angle else image


def _invert_dark_bands(grays: Grays) -> None:
    dark = grays < _DARK
    _, tops, bottoms = _runs(dark.mean(axis=1)[np.newaxis] > 0.45)
    for top, bottom in zip(tops, bottoms, strict=True):
        filled = np.flatnonzero(dark[top:bottom].mean(axis=0) > 0.9)
        if bottom - top >= _THINNEST_BAND and len(filled):
            band = grays[top:bottom, filled[0] : filled[-1] + 1]
            band[:] = 255 - band


def _rules(ink: Mask, shortest: int) -> tuple[list[Stroke], Mask]:
    """The long thin lines that run along the rows of `ink`, and the pixels that they blur into."""
    long = np.zeros_like(ink)
    for row, start, end in zip(*_runs(ink, shortest), strict=True):
        long[row, start:end] = True
    for column, top, bottom in zip(*_runs(long.T, _THICKEST_RULE + 1), strict=True):
        long[top:bottom, column] = False
    upper_edges = long & ~np.roll(long, 1, axis=0)
    strokes = [
        (float(row), float(start), float(end))
        for row, start, end in zip(*_runs(upper_edges), strict=True)
    ]
    return strokes, long | np.roll(long, 1, axis=0) | np.roll(long, -1, axis=0)


def _runs(mask: Mask, shortest: int = 1) -> tuple[NDArray[np.intp], ...]:
    """The row, start and end of each stretch of True along the rows."""
    padded = np.pad(mask, ((0, 0), (1, 1)))
    rows, edges = np.nonzero(padded[:, 1:] != padded[:, :-1])
    starts, ends = edges[::2], edges[1::2]
    long = ends - starts >= shortest
    return rows[::2][long], starts[long], ends[long]

"""Pages as pictures: whether one is blank, and its bytes for an OCR engine."""

import io
import math
from collections import Counter

import pypdfium2

_BLANK_PIXELS = 500_000
_BLANK_VARIANCE = 6.0
_DIGEST_PIXELS = 2_000_000
_OCR_DPI = 300
_OCR_PIXELS = 12_000_000
_EDGE = 0.03


def is_blank(page: pypdfium2.PdfPage) -> bool:
    """Whether the page's pixels hardly vary, leaving out the shadow that a scanner's edge casts."""
    width, height = page.get_size()
    crop = (_EDGE * width, _EDGE * height) * 2
    bitmap = page.render(scale=_scale(page, _BLANK_PIXELS), grayscale=True, crop=crop)
    pixels = bytes(bitmap.buffer)
    counts: Counter[int] = Counter()
    for start in range(0, len(pixels), bitmap.stride):
        counts.update(pixels[start : start + bitmap.width])
    mean = sum(level * count for level, count in counts.items()) / counts.total()
    spread = sum((level - mean) ** 2 * count for level, count in counts.items())
    return spread / counts.total() < _BLANK_VARIANCE


def pixels_of(page: pypdfium2.PdfPage) -> bytes:
    """The page's grey levels, finely enough for one changed digit to show."""
    return bytes(page.render(scale=_scale(page, _DIGEST_PIXELS), grayscale=True).buffer)


def picture_of(page: pypdfium2.PdfPage) -> bytes:
    """The page as a PNG."""
    scale = min(_OCR_DPI / 72, _scale(page, _OCR_PIXELS))
    file = io.BytesIO()
    picture = page.render(scale=scale, grayscale=True).to_pil()
    picture.save(file, "PNG", compress_level=2, dpi=(72 * scale, 72 * scale))
    return file.getvalue()


def _scale(page: pypdfium2.PdfPage, pixels: int) -> float:
    width, height = page.get_size()
    return math.sqrt(pixels / max(width * height, 1.0))

"""Pages as pictures: to see what a page shows, and as tasks that prepare it for an OCR engine."""

import hashlib
import io
import math
from collections import Counter
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

from filingmill_builder.base.body import Body
from filingmill_builder.parse.pdf.opening import loaded, opened
from filingmill_builder.parse.pdf.page import Rectangle

_BLANK_PIXELS = 500_000
_BLANK_VARIANCE = 6.0
_DIGEST_PIXELS = 2_000_000
_OCR_DPI = 300
_OCR_PIXELS = 12_000_000
_EDGE = 0.03

type Task = tuple[Body, list[int]]
"""A file, and the indexes of some of its pages."""


def grey_rows(page: pypdfium2.PdfPage, box: Rectangle, scale: float) -> list[bytes]:
    """The grey levels of `box`, which is in page space, at `scale` pixels a point."""
    left, top, right, bottom = box
    width, height = math.ceil((right - left) * scale), math.ceil((top - bottom) * scale)
    rotation = page.get_rotation()
    page.set_rotation(0)
    page_left, _, _, page_top = page.get_bbox()
    with closing(pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_Gray)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        shift = (page_left - left) * scale, (top - page_top) * scale
        matrix, clip = pdfium.FS_MATRIX(scale, 0, 0, scale, *shift), (0, 0, width, height)
        pdfium.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, pdfium.FS_RECTF(*clip), 0)
        pixels = bytes(bitmap.buffer)
        rows = [pixels[start : start + width] for start in range(0, len(pixels), bitmap.stride)]
    page.set_rotation(rotation)
    return rows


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


def _scale(page: pypdfium2.PdfPage, pixels: int) -> float:
    width, height = page.get_size()
    return math.sqrt(pixels / max(width * height, 1.0))


def digests(task: Task) -> list[str | None]:
    """A hash of each page's looks, the same in any file: empty if blank, None if damaged."""
    body, indexes = task
    found: list[str | None] = []
    with opened(body) as document:
        for index in indexes:
            try:
                with loaded(document, index) as page:
                    found.append("" if is_blank(page) else _digest(page))
            except pypdfium2.PdfiumError:
                found.append(None)
    return found


def _digest(page: pypdfium2.PdfPage) -> str:
    """A hash of the page's grey levels, fine enough for one changed digit to show."""
    bitmap = page.render(scale=_scale(page, _DIGEST_PIXELS), grayscale=True)
    return hashlib.sha256(bytes(bitmap.buffer)).hexdigest()


def picture(task: Task) -> bytes:
    """One page as a PNG."""
    body, (index,) = task
    file = io.BytesIO()
    with opened(body) as document, loaded(document, index) as page:
        scale = min(_OCR_DPI / 72, _scale(page, _OCR_PIXELS))
        drawn = page.render(scale=scale, grayscale=True).to_pil()
        drawn.save(file, "PNG", compress_level=2, dpi=(72 * scale, 72 * scale))
    return file.getvalue()


def excerpt(task: Task) -> bytes:
    """A PDF of just these pages, so that nothing else leaves the machine."""
    body, indexes = task
    file = io.BytesIO()
    with opened(body) as document, closing(pypdfium2.PdfDocument.new()) as part:
        part.import_pages(document, indexes)
        part.save(file)
    return file.getvalue()

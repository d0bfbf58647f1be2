"""Notices pages that show text which their text layer lacks."""

import pypdfium2

from filingmill_builder.parse.pdf.drawing import Drawing
from filingmill_builder.parse.pdf.glyphs import Glyphs
from filingmill_builder.parse.pdf.page import Rectangle
from filingmill_builder.parse.pdf.rendering import is_blank
from filingmill_builder.parse.pdf.turning import turn

_LEAST_OUTLINES = 60
_SCAN_SHARE = 0.4
_STAMP = 40
_MARGIN = 0.12
_PICTURE_SHARE = 0.02


def why_textless(
    page: pypdfium2.PdfPage, glyphs: Glyphs, drawing: Drawing, frame: Rectangle
) -> str:
    """How the page keeps its text out of reach, or nothing if it does not."""
    characters = len(glyphs.settings) - glyphs.settings.count(None)
    if glyphs.unmapped > max(0.2 * characters, 8 if glyphs.unmapped < characters else 0):
        return "has fonts that do not say what their characters are"
    if drawing.outlines > (max(_LEAST_OUTLINES, 0.15 * characters) if characters else 2):
        return "has text drawn as paths"
    if drawing.pictures and _is_scan(glyphs, drawing, frame, characters) and not is_blank(page):
        return "is a picture with no text layer"
    return ""


def count_pictures(drawing: Drawing, frame: Rectangle) -> int:
    """The pictures that are larger than a logo."""
    return sum(_area(picture) > _PICTURE_SHARE * _area(frame) for picture in drawing.pictures)


def _is_scan(glyphs: Glyphs, drawing: Drawing, frame: Rectangle, characters: int) -> bool:
    """Whether pictures fill the page, with no more text over them than a stamp or a fax header."""
    if not characters:
        return True
    if sum(map(_area, drawing.pictures)) < _SCAN_SHARE * _area(frame):
        return False
    large = [p for p in drawing.pictures if _area(p) > _PICTURE_SHARE * _area(frame) / 4]
    over = 0
    for direction in {setting.direction for setting in glyphs.settings if setting}:
        pictures = turn(large or drawing.pictures, direction, frame)
        top, bottom = min(p[1] for p in pictures), max(p[3] for p in pictures)
        margin = _MARGIN * (bottom - top)
        over += sum(
            top + margin < setting.baseline < bottom - margin
            for setting in glyphs.settings
            if setting and setting.direction == direction
        )
    return over < _STAMP


def _area(box: Rectangle) -> float:
    return abs((box[2] - box[0]) * (box[1] - box[3]))

"""A page's characters as PDFium finds them: the parse that the reader and the audit share."""

import math
import re
from array import array
from collections import deque
from ctypes import addressof, c_float, create_string_buffer
from itertools import repeat
from typing import NamedTuple

import pypdfium2.raw as pdfium

from filingmill_builder.model.blocks import BOLD, ITALIC
from filingmill_builder.parse.pdf import native
from filingmill_builder.parse.pdf.page import Rectangle
from filingmill_builder.parse.pdf.turning import direction_of, turn

_BOLD_NAME = re.compile(rb"bold|black|heavy|demi|[-,.](?:bd|b)\b|cmbx", re.I)
_ITALIC_NAME = re.compile(rb"ital|obli|[-,]\w*It\b|cmti", re.I)
_FORCE_BOLD, _ITALIC_FLAG = 1 << 18, 1 << 6
_FILL_AND_STROKE = pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE
_LINE_END_HYPHEN = "\x02"
# Some writers put NUL, or another code with no meaning, where a space is.
_CLEAN = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA1), *range(0x2000, 0x200C)], " "),
    **dict.fromkeys([0x2028, 0x2029, 0x202F, 0x205F, 0x1680, 0x3000, 0xFEFF, 0xFFFF], " "),
    **dict.fromkeys([0xAD, 0xFFFE, ord(_LINE_END_HYPHEN)], "-"),
    10: "\n",
    13: "\n",
}


class Setting(NamedTuple):
    """How characters are set."""

    style: int
    size: float
    direction: int
    baseline: float


class Glyphs(NamedTuple):
    """Characters in the order drawn, each with its box, as read, and its setting.

    A space or a line end has no setting. `unmapped` counts the characters whose font does not say
    what they are.
    """

    text: str
    boxes: list[Rectangle]
    settings: list[Setting | None]
    unmapped: int


def read_glyphs(text_page: int, count: int, page: Rectangle) -> Glyphs:
    codes = array("I", map(native.char_code, repeat(text_page), range(count)))
    text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
    text = text.translate(_CLEAN)
    corners = array("f", bytes(16 * count))
    start = corners.buffer_info()[0]
    places = range(start, start + 16 * count, 16)
    deque(map(native.char_box, repeat(text_page), range(count), places), maxlen=0)
    drawn = list(zip(corners[0::4], corners[1::4], corners[2::4], corners[3::4], strict=True))
    settings, unmapped = _Settings(text_page, page).of(text)
    directions = {setting.direction for setting in set(settings) if setting}
    turned = {direction: turn(drawn, direction, page) for direction in directions}
    if len(turned) == 1:
        boxes = turned.popitem()[1]
    else:
        boxes = [turned[s.direction][i] if s else drawn[i] for i, s in enumerate(settings)]
    return Glyphs(text, boxes, settings, unmapped)


class _Settings:
    """Some writers make a text object of each character, so equal settings are worked out once."""

    def __init__(self, text_page: int, page: Rectangle) -> None:
        self._text_page = text_page
        self._page = page
        self._styles: dict[int, int] = {}

    def of(self, text: str) -> tuple[list[Setting | None], int]:
        """Each character's setting, and how many characters are unmapped."""
        settings: list[Setting | None] = []
        known: dict[tuple[float, ...], tuple[Setting, bool]] = {}
        floats = (c_float * 7)()
        text_page, place = self._text_page, addressof(floats)
        unmapped, last, doubtful = 0, -1, False
        setting = None
        for index, character in enumerate(text):
            if character in " \n":
                settings.append(None)
                continue
            owner = native.char_object(text_page, index)
            if owner != last and owner:
                last = owner
                native.char_matrix(text_page, index, place)
                native.text_size(owner, place + 24)
                a, b, c, d, x, y, size = floats[:]
                font, mode = native.text_font(owner), native.text_mode(owner)
                key = font, mode, size, a, b, c, d, x if b else 0.0, y
                if key not in known:
                    known[key] = (
                        self._setting(font, mode, size, (a, b, c, d, x, y)),
                        native.char_is_unmapped(text_page, index) == 1,
                    )
                setting, doubtful = known[key]
            unmapped += doubtful
            settings.append(setting)
        return settings, unmapped

    def _setting(self, font: int, mode: int, size: float, matrix: native.Matrix) -> Setting:
        a, b, c, d, x, y = matrix
        if font not in self._styles:
            self._styles[font] = _font_style(font)
        style = self._styles[font] | (BOLD if mode == _FILL_AND_STROKE else 0)
        width = math.hypot(a, b) or 1.0
        height = abs(a * d - b * c) / width
        if abs(a * c + b * d) > 0.12 * width * height:
            style |= ITALIC
        direction = direction_of(a * size, b * size)
        baseline = turn([(x, y, x, y)], direction, self._page)[0][1]
        return Setting(style, round(abs(size) * height, 2), direction, round(baseline, 2))


def _font_style(font: int) -> int:
    buffer = create_string_buffer(256)
    native.font_name(font, addressof(buffer), len(buffer))
    name = buffer.value.rpartition(b"+")[2]
    flags = max(native.font_flags(font), 0)
    bold = flags & _FORCE_BOLD or _BOLD_NAME.search(name)
    italic = flags & _ITALIC_FLAG or _ITALIC_NAME.search(name)
    return (BOLD if bold else 0) | (ITALIC if italic else 0)

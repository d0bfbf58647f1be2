"""A page's characters: what each is, where it stands, and how it is set."""

import math
import re
from array import array
from collections import deque
from ctypes import addressof, c_float, create_string_buffer
from itertools import compress, repeat
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from filingmill_builder.base import symbol_fonts
from filingmill_builder.model.blocks import BOLD, ITALIC
from filingmill_builder.parse import hancom
from filingmill_builder.parse.pdf import native
from filingmill_builder.parse.pdf.ligatures import read_ligature
from filingmill_builder.parse.pdf.page import (
    SLANTED,
    UNREADABLE,
    UNTAGGED,
    Rectangle,
    direction_of,
    turn,
)

_BOLD_NAME = re.compile(r"bold|black|heavy|demi|[-,.](?:bd|b)\b|cmbx", re.I)
_ITALIC_NAME = re.compile(r"ital|obli|[-,]\w*It\b|cmti", re.I)
_FONT_VARIETY = re.compile(r"[-,].*|(?:regular|itc|std|mt)+$")
_FORCE_BOLD, _ITALIC_FLAG = 1 << 18, 1 << 6
_FILL_AND_STROKE = pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE
_LINE_END_HYPHEN = "\x02"
_CLEAN = {
    **dict.fromkeys([0xA0, *range(0x2000, 0x200C), 0x2028, 0x2029, 0x202F, 0x205F], " "),
    **dict.fromkeys([0x1680, 0x3000, 0xFEFF], " "),
    **dict.fromkeys([0xAD, 0xFFFE, ord(_LINE_END_HYPHEN)], "-"),
}
_LINE_END = "\u2028"
_MEANINGLESS = re.compile("[\0-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\uffff]")
_LAST_LETTER = re.compile(r"[il]|\bh(?=[a-z])")
_WIDEST = frozendict(i=0.48, l=0.48, h=0.85)
"""In ems. A letter that is wider may be a ligature that its font names by the last letter alone."""
_MOST_SHAPES = 40
LIGATURES = frozendict(ff="ﬀ", fi="ﬁ", fl="ﬂ", ffi="ﬃ", ffl="ﬄ", st="ﬆ", Th="\ufdd0")
"""Unicode has no Th, so a code that is no character stands for it."""


class Setting(NamedTuple):
    """How characters are set. `symbols` is their symbol font, if they are in one."""

    style: int
    size: float
    direction: int
    baseline: float
    tag: int
    symbols: int


class Glyphs(NamedTuple):
    """Characters in the order drawn, each with its box, as read, and its setting.

    A space or a line end has no setting. A ligature is one character. `unreadable` counts the
    glyphs that stand as UNREADABLE.
    """

    text: str
    boxes: list[Rectangle]
    settings: list[Setting | None]
    unreadable: int


def read_glyphs(
    page: pypdfium2.PdfPage, layer: pypdfium2.PdfTextPage, frame: Rectangle, tagged: bool
) -> Glyphs:
    handle, indexes = native.address(layer.raw), range(layer.count_chars())
    codes = map(native.char_code, repeat(handle), indexes)
    text = "".join([chr(code) if code < 0x110000 else UNREADABLE for code in codes])
    # PDFium ends a line with both characters. One alone is a glyph, which some fonts have as space.
    text = text.translate(_CLEAN).replace("\r\n", 2 * _LINE_END)
    corners = array("f", bytes(16 * len(text)))
    start = corners.buffer_info()[0]
    places = range(start, start + 16 * len(text), 16)
    deque(map(native.char_box, repeat(handle), indexes, places), maxlen=0)
    drawn = list(zip(corners[0::4], corners[1::4], corners[2::4], corners[3::4], strict=True))
    settings = _Settings(handle, frame, tagged).of(text)
    kinds = {setting for setting in set(settings) if setting}
    turned = {way: turn(drawn, way, frame) for way in {setting.direction for setting in kinds}}
    if len(turned) == 1:
        boxes = turned.popitem()[1]
    else:
        boxes = [turned[s.direction][i] if s else drawn[i] for i, s in enumerate(settings)]
    unnamed = set(compress(indexes, map(native.char_is_unmapped, repeat(handle), indexes)))
    unnamed.update(found.start() for found in _MEANINGLESS.finditer(text))
    doubtful = unnamed.union(_overwide_letters(text, boxes, settings))
    if any(setting.symbols for setting in kinds):
        doubtful.update(index for index, s in enumerate(settings) if s and s.symbols)
    characters, namer = list(text), _Namer(page, layer, text)
    for index in sorted(doubtful):
        if setting := settings[index]:
            characters[index] = namer.name(index, setting, index in unnamed)
            if characters[index] == " ":
                settings[index] = None
    return Glyphs("".join(characters), boxes, settings, characters.count(UNREADABLE))


def _overwide_letters(
    text: str, boxes: list[Rectangle], settings: list[Setting | None]
) -> list[int]:
    return [
        index
        for index in map(re.Match.start, _LAST_LETTER.finditer(text))
        if (setting := settings[index])
        and boxes[index][2] - boxes[index][0] > _WIDEST[text[index]] * setting.size
        and not setting.style & ITALIC
        # A ligature that is named in full comes as its letters, each with the box of the whole.
        and boxes[index] not in (*boxes[index - 1 : index], *boxes[index + 1 : index + 2])
    ]


class _Namer:
    """Works out what the glyphs are whose font names them wrongly, or not at all."""

    def __init__(self, page: pypdfium2.PdfPage, layer: pypdfium2.PdfTextPage, text: str) -> None:
        self._page = page
        self._layer = layer
        self._text = text
        self._shapes: dict[tuple[object, ...], str] = {}

    def name(self, index: int, setting: Setting, unnamed: bool) -> str:
        character = self._text[index]
        if shown := symbol_fonts.pdf_glyph(character, setting.symbols, unnamed):
            return shown
        left, bottom, right, top = self._layer.get_charbox(index)
        if min(top - bottom, right - left) < 0.02 * setting.size:
            return " " if unnamed else character
        if character == "h" and not unnamed:
            return LIGATURES["Th"] if right - left > _WIDEST["h"] * setting.size else character
        letters = self._ligature(index, setting, (left, top, right, bottom))
        if not unnamed:
            return LIGATURES[letters] if letters.endswith(character) else character
        if letters:
            return LIGATURES[letters]
        standard = hancom.standard(character)
        return standard if len(standard) == 1 and standard != character else UNREADABLE

    def _ligature(self, index: int, setting: Setting, ink: Rectangle) -> str:
        around = self._text[max(index - 1, 0) : index + 2].replace(self._text[index], "", 1)
        if (
            setting.direction == SLANTED
            or setting.style & ITALIC
            or not any(map(str.islower, around))
        ):
            return ""
        sides = round(ink[2] - ink[0], 2), round(ink[1] - ink[3], 2)
        font = native.text_font(native.char_object(native.address(self._layer.raw), index))
        key = self._text[index], font, sides
        if key not in self._shapes and len(self._shapes) < _MOST_SHAPES:
            self._shapes[key] = read_ligature(self._page, ink, setting.direction, setting.size)
        return self._shapes.get(key, "")


class _Settings:
    """Some writers make a text object of each character, so equal settings are worked out once."""

    def __init__(self, layer: int, frame: Rectangle, tagged: bool) -> None:
        self._layer = layer
        self._frame = frame
        self._tagged = tagged
        self._fonts: dict[int, tuple[int, int]] = {}

    def of(self, text: str) -> list[Setting | None]:
        settings: list[Setting | None] = []
        known: dict[tuple[float, ...], Setting] = {}
        floats = (c_float * 7)()
        layer, place = self._layer, addressof(floats)
        last, setting = -1, None
        for index, character in enumerate(text):
            if character == " " or character == _LINE_END:
                settings.append(None)
                continue
            owner = native.char_object(layer, index)
            if owner != last and owner:
                last = owner
                native.char_matrix(layer, index, place)
                native.text_size(owner, place + 24)
                a, b, c, d, x, y, size = floats[:]
                font, mode = native.text_font(owner), native.text_mode(owner)
                tag = native.object_tag(owner) if self._tagged else UNTAGGED
                key = font, mode, tag, size, a, b, c, d, x if b else 0.0, y
                if key not in known:
                    known[key] = self._setting(font, mode, tag, size, (a, b, c, d, x, y))
                setting = known[key]
            settings.append(setting)
        return settings

    def _setting(
        self, font: int, mode: int, tag: int, size: float, matrix: native.Matrix
    ) -> Setting:
        a, b, c, d, x, y = matrix
        if font not in self._fonts:
            self._fonts[font] = _style_and_symbols(font)
        style, symbols = self._fonts[font]
        width = math.hypot(a, b) or 1.0
        height = abs(a * d - b * c) / width
        if mode == _FILL_AND_STROKE:
            style |= BOLD
        if abs(a * c + b * d) > 0.12 * width * height:
            style |= ITALIC
        direction = direction_of(a * size, b * size)
        baseline = round(turn([(x, y, x, y)], direction, self._frame)[0][1], 2)
        return Setting(style, round(abs(size) * height, 2), direction, baseline, tag, symbols)


def _style_and_symbols(font: int) -> tuple[int, int]:
    buffer = create_string_buffer(256)
    native.font_name(font, addressof(buffer), len(buffer))
    name = buffer.value.rpartition(b"+")[2].decode("latin-1")
    flags = max(native.font_flags(font), 0)
    bold = flags & _FORCE_BOLD or _BOLD_NAME.search(name)
    italic = flags & _ITALIC_FLAG or _ITALIC_NAME.search(name)
    symbols = symbol_fonts.symbol_font(_FONT_VARIETY.sub("", name.lower()))
    return (BOLD if bold else 0) | (ITALIC if italic else 0), symbols

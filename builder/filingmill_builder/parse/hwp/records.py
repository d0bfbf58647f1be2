"""The records of an HWP 5 stream: a tag, a level of nesting and some bytes each."""

from typing import Final

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import (
    BOLD,
    CENTER,
    ITALIC,
    LEFT,
    LOWERED,
    RAISED,
    RIGHT,
    STRUCK,
    UNDERLINE,
)
from filingmill_builder.parse.hwp.numbering import Level, Numbering, format_name
from filingmill_builder.parse.hwp.tree import (
    UNITS_PER_POINT,
    CharShape,
    ParaShape,
    Styles,
    first_line_offset,
)

DOCUMENT_PROPERTIES: Final = 16
BIN_DATA: Final = 18
BORDER_FILL: Final = 20
CHAR_SHAPE: Final = 21
NUMBERING: Final = 23
BULLET: Final = 24
PARA_SHAPE: Final = 25
DISTRIBUTION_KEY: Final = 28
PARAGRAPH: Final = 66
TEXT: Final = 67
TEXT_SHAPES: Final = 68
CONTROL: Final = 71
LIST: Final = 72
TABLE: Final = 77
OLE: Final = 84
PICTURE: Final = 85
EQUATION: Final = 88
TEXT_ART: Final = 90
FORM: Final = 91
MEMO: Final = 93

DEEPEST: Final = 120
_LONG: Final = 0xFFF
_ALIGNMENTS: Final = {2: RIGHT, 3: CENTER}
_LABEL_SETTINGS: Final = 12
_LEVELS: Final = 7
_LINE_SHAPES: Final = 13
"""A strike of any later shape is how the word processor stores none."""
_LINKED: Final = 0
_STORAGE: Final = 2
_SOLID: Final = 1
_GRADIENT: Final = 4
_WHITE: Final = 0xFFFFFF


class Cursor:
    """The current record, which is `data[start:end]`. After the last one, `level` is -1.

    A field beyond a record's end reads as zero, because older versions write shorter records.
    """

    __slots__ = ("data", "end", "level", "size", "start", "tag")

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.size = len(data)
        self.tag = self.level = self.start = self.end = 0
        self.advance()

    def advance(self) -> None:
        data, at = self.data, self.end
        if at + 4 > self.size:
            if at < self.size:
                raise InputError("is truncated: a record ends early")
            self.tag, self.level, self.start = 0, -1, at
            return
        second, third = data[at + 1], data[at + 2]
        self.tag = data[at] | (second & 3) << 8
        self.level = second >> 2 | (third & 15) << 6
        length = third >> 4 | data[at + 3] << 4
        at += 4
        if length == _LONG:
            length = int.from_bytes(data[at : at + 4], "little")
            at += 4
        self.start = at
        self.end = at + length
        if self.end > self.size:
            raise InputError("is truncated: a record ends early")
        if self.tag < DOCUMENT_PROPERTIES or self.level > DEEPEST:
            raise InputError("is damaged: a record has an impossible tag or depth")

    def word(self, offset: int) -> int:
        at = self.start + offset
        return self.data[at] | self.data[at + 1] << 8 if at + 2 <= self.end else 0

    def long(self, offset: int) -> int:
        return self.word(offset) | self.word(offset + 2) << 16

    def signed(self, offset: int) -> int:
        value = self.long(offset)
        return value - (1 << 32) if value >> 31 else value

    def character(self, offset: int) -> str:
        code = self.word(offset)
        return chr(code) if code >= 32 and not 0xD800 <= code < 0xE000 else ""

    def string(self, offset: int) -> str:
        """The text that follows its length at `offset`."""
        at = self.start + offset + 2
        return self.data[at : min(at + 2 * self.word(offset), self.end)].decode(
            "utf-16le", "replace"
        )

    def control_id(self) -> bytes:
        return self.data[self.start : min(self.start + 4, self.end)][::-1]


def read_styles(info: bytes) -> Styles:
    """The styles in the DocInfo stream."""
    styles = Styles()
    record = Cursor(info)
    fills = 0
    while record.level >= 0:
        if record.tag == CHAR_SHAPE:
            styles.characters[len(styles.characters)] = _char_shape(record)
        elif record.tag == PARA_SHAPE:
            styles.paragraphs[len(styles.paragraphs)] = _para_shape(record)
        elif record.tag == NUMBERING:
            styles.numberings[len(styles.numberings) + 1] = Numbering(_levels(record))
        elif record.tag == BULLET:
            styles.bullets[len(styles.bullets) + 1] = record.character(_LABEL_SETTINGS)
        elif record.tag == BORDER_FILL:
            fills += 1
            if _is_shaded(record):
                styles.shaded_fills.add(fills)
        elif record.tag == BIN_DATA:
            styles.files[str(len(styles.files) + 1)] = _file_name(record)
        record.advance()
    return styles


def _char_shape(record: Cursor) -> CharShape:
    bits = record.long(46)
    style = (ITALIC if bits & 1 else 0) | (BOLD if bits & 2 else 0)
    if bits >> 2 & 3 == 1:
        style |= UNDERLINE
    if bits >> 18 & 7 and bits >> 26 & 15 < _LINE_SHAPES:
        style |= STRUCK
    if bits >> 15 & 3:
        style |= RAISED if bits >> 15 & 1 else LOWERED
    return CharShape(style, record.long(42) / UNITS_PER_POINT)


def _para_shape(record: Cursor) -> ParaShape:
    bits = record.long(0)
    offset = first_line_offset(record.signed(4), record.signed(12))
    align = _ALIGNMENTS.get(bits >> 2 & 7, LEFT)
    return ParaShape(align, offset, bits >> 23 & 3, record.word(30), bits >> 25 & 7)


def _levels(record: Cursor) -> list[Level]:
    levels = []
    at = 0
    for _ in range(_LEVELS):
        form = format_name(record.long(at) >> 5 & 15)
        at += _LABEL_SETTINGS
        levels.append(Level(record.string(at), form, 1))
        at += 2 + 2 * record.word(at)
    for index, level in enumerate(levels):
        level.start = record.long(at + 2 + 4 * index)
    return levels


def _is_shaded(record: Cursor) -> bool:
    kinds = record.long(32)
    return kinds & _GRADIENT != 0 or (kinds & _SOLID != 0 and record.long(36) < _WHITE)


def _file_name(record: Cursor) -> str:
    """The stream of a picture or an object. A linked one has only a path on its author's disk."""
    kind = record.word(0) & 15
    if kind == _LINKED:
        return ""
    return f"BIN{record.word(2):04X}.{'OLE' if kind == _STORAGE else record.string(4)}"

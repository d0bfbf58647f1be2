"""The styles in an HWP 5 file's DocInfo stream."""

from typing import Final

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
from filingmill_builder.parse.hwp import records
from filingmill_builder.parse.hwp.records import Cursor
from filingmill_builder.readers.hwp.numbering import Level, format_name
from filingmill_builder.readers.hwp.styles import (
    UNITS_PER_POINT,
    CharShape,
    ParaShape,
    Styles,
    first_line_offset,
)

_ALIGNMENTS: Final = {2: RIGHT, 3: CENTER}
_LABEL_SETTINGS: Final = 12
_LEVELS: Final = 7
_LINE_SHAPES: Final = 13
"""A strike of any later shape is how the word processor stores none."""
_EMBEDDED: Final = 1
_SOLID: Final = 1
_GRADIENT: Final = 4
_WHITE: Final = 0xFFFFFF


def read_styles(info: bytes) -> Styles:
    styles = Styles()
    record = Cursor(info)
    fills = 0
    while record.level >= 0:
        if record.tag == records.CHAR_SHAPE:
            styles.characters[len(styles.characters)] = _char_shape(record)
        elif record.tag == records.PARA_SHAPE:
            styles.paragraphs[len(styles.paragraphs)] = _para_shape(record)
        elif record.tag == records.NUMBERING:
            styles.numberings[len(styles.numberings) + 1] = _levels(record)
        elif record.tag == records.BULLET:
            styles.bullets[len(styles.bullets) + 1] = record.character(_LABEL_SETTINGS)
        elif record.tag == records.BORDER_FILL:
            fills += 1
            if _is_shaded(record):
                styles.shaded_fills.add(fills)
        elif record.tag == records.BIN_DATA:
            styles.pictures[str(len(styles.pictures) + 1)] = _file_name(record)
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
    """The picture's stream. A linked picture has only a path on its author's machine."""
    if record.word(0) & 15 != _EMBEDDED:
        return ""
    return f"BIN{record.word(2):04X}.{record.string(4)}"

"""The styles in the header of an HWPX or HWPML file."""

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
from filingmill_builder.parse.hwp.numbering import LEVELS, Level, Numbering
from filingmill_builder.parse.hwp.tree import (
    BULLETED,
    NO_HEAD,
    NUMBERED,
    OUTLINE,
    UNITS_PER_POINT,
    CharShape,
    ParaShape,
    Styles,
    first_line_offset,
)
from filingmill_builder.parse.hwp.vocabulary import Element, number, setting

_ALIGNMENTS: Final = {"CENTER": CENTER, "RIGHT": RIGHT}
_HEADS: Final = {"OUTLINE": OUTLINE, "NUMBER": NUMBERED, "BULLET": BULLETED}
_FLAGS: Final = {"bold": BOLD, "italic": ITALIC, "supscript": RAISED, "subscript": LOWERED}
_FLAGS_IN_HWPML: Final = {
    "BOLD": BOLD,
    "ITALIC": ITALIC,
    "SUPERSCRIPT": RAISED,
    "SUBSCRIPT": LOWERED,
}
_NO_SHADE: Final = ("NONE", "#FFFFFF", "#FFFFFFFF", "16777215", "4294967295")
_NO_STRIKE: Final = ("", "NONE", "3D", "THICK3D", "THICKREV3D", "REV3D")


def read_styles(head: Element) -> Styles:
    """One pass in document order, in which a shape's parts follow the shape."""
    styles = Styles()
    _read_characters(head, styles)
    _read_paragraphs(head, styles)
    for numbering in head.iter("{*}numbering", "NUMBERING"):
        levels = [_level(level) for level in numbering[:LEVELS]]
        styles.numberings[_id(numbering)] = Numbering(levels)
    for bullet in head.iter("{*}bullet", "BULLET"):
        styles.bullets[_id(bullet)] = setting(bullet, "char", "Char")
    for brush in head.iter("{*}winBrush", "{*}gradation", "WINDOWBRUSH", "GRADATION"):
        if setting(brush, "faceColor", "FaceColor").upper() not in _NO_SHADE:
            styles.shaded_fills.update(map(_id, brush.iterancestors("{*}borderFill", "BORDERFILL")))
    return styles


def _id(element: Element) -> int:
    return number(setting(element, "id", "Id"))


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _read_characters(head: Element, styles: Styles) -> None:
    flags = _FLAGS | _FLAGS_IN_HWPML
    names = ["charPr", "CHARSHAPE", "underline", "UNDERLINE", "strikeout", "STRIKEOUT", *flags]
    look = CharShape()
    for element in head.iter([f"{{*}}{name}" for name in names]):
        name = _name(element)
        if name in flags:
            look.style |= flags[name]
            if look.style & RAISED:  # a file may say both, and is then drawn raised
                look.style &= ~LOWERED
        elif name in ("underline", "UNDERLINE"):
            if setting(element, "type", "Type").upper() == "BOTTOM":
                look.style |= UNDERLINE
        elif name in ("strikeout", "STRIKEOUT"):
            if setting(element, "shape", "Shape").upper() not in _NO_STRIKE:
                look.style |= STRUCK
        else:
            size = number(setting(element, "height", "Height")) / UNITS_PER_POINT
            look = styles.characters[_id(element)] = CharShape(0, size)


def _read_paragraphs(head: Element, styles: Styles) -> None:
    shape = ParaShape()
    indent = 0
    # A margin is given twice, and the later one is in the same units as in the other formats.
    for element in head.iter("{*}paraPr", "{*}align", "{*}heading", "{*}intent", "{*}left"):
        name = _name(element)
        if name == "intent":
            indent = number(element.get("value"))
        elif name == "left":
            shape.offset = first_line_offset(number(element.get("value")), indent)
        elif name == "align":
            shape.align = _ALIGNMENTS.get(setting(element, "horizontal"), LEFT)
        elif name == "paraPr":
            shape = styles.paragraphs[_id(element)] = ParaShape()
        elif element.get("type") != "NONE":
            shape.head = _HEADS.get(setting(element, "type"), NO_HEAD)
            shape.list_id, shape.level = number(element.get("idRef")), number(element.get("level"))
    for element in head.iter("PARASHAPE"):
        margin = element.find("PARAMARGIN")
        styles.paragraphs[_id(element)] = ParaShape(
            _ALIGNMENTS.get(setting(element, "Align").upper(), LEFT),
            first_line_offset(number(setting(margin, "Left")), number(setting(margin, "Indent"))),
            _HEADS.get(setting(element, "HeadingType").upper(), NO_HEAD),
            number(element.get("Heading")),
            number(element.get("Level")),
        )


def _level(element: Element) -> Level:
    form = setting(element, "numFormat", "NumFormat")
    return Level(element.text or "", form, number(setting(element, "start", "Start")))

"""HWPX and HWPML are one model under two sets of names. These are the names."""

from dataclasses import dataclass
from typing import Final

from lxml import etree

from filingmill_builder.base.errors import InputError

Element = etree._Element

OTHER: Final = 0
PARAGRAPH: Final = 1
RUN: Final = 2
TEXT: Final = 3
LIST: Final = 4
TABLE: Final = 5
ROW: Final = 6
CELL: Final = 7
CELL_ADDRESS: Final = 8
CELL_SPAN: Final = 9
CAPTION: Final = 10
CONTROLS: Final = 11
SWITCH: Final = 12
FOOTNOTE: Final = 13
ENDNOTE: Final = 14
AUTO_NUMBER: Final = 15
FIELD_BEGIN: Final = 16
FIELD_END: Final = 17
HEADER: Final = 18
FOOTER: Final = 19
HIDDEN: Final = 20
SECTION_SETTINGS: Final = 21
OVERLAP: Final = 22
RUBY: Final = 23
SCRIPT: Final = 24
IMAGE: Final = 25
TEXT_ART: Final = 26
CHECK_BOX: Final = 27
FORM_TEXT: Final = 28
POSITION: Final = 29
SHAPE_SETTINGS: Final = 30
SPACE: Final = 31
LINE_BREAK: Final = 32
HYPHEN: Final = 33
DELETION_BEGIN: Final = 34
DELETION_END: Final = 35
CHART: Final = 36
OLE: Final = 37

_ROLES: Final = {
    name: role
    for role, names in {
        PARAGRAPH: "p P",
        RUN: "run TEXT",
        TEXT: "t CHAR",
        LIST: "subList PARALIST",
        TABLE: "tbl TABLE",
        ROW: "tr ROW",
        CELL: "tc CELL",
        CELL_ADDRESS: "cellAddr",
        CELL_SPAN: "cellSpan",
        CAPTION: "caption CAPTION",
        CONTROLS: "ctrl",
        SWITCH: "switch",
        FOOTNOTE: "footNote FOOTNOTE",
        ENDNOTE: "endNote ENDNOTE",
        AUTO_NUMBER: "autoNum AUTONUM",
        FIELD_BEGIN: "fieldBegin FIELDBEGIN",
        FIELD_END: "fieldEnd FIELDEND",
        HEADER: "header HEADER",
        FOOTER: "footer FOOTER",
        HIDDEN: "hiddenComment HIDDENCOMMENT memogroup",
        SECTION_SETTINGS: "secPr SECDEF",
        OVERLAP: "compose COMPOSE",
        RUBY: "dutmal DUTMAL",
        SCRIPT: "script SCRIPT",
        IMAGE: "pic PICTURE",
        TEXT_ART: "textart TEXTART",
        CHECK_BOX: "checkBtn radioBtn CHECKBUTTON RADIOBUTTON",
        FORM_TEXT: "btn edit comboBox BUTTON EDIT COMBOBOX",
        POSITION: "pos POSITION",
        SHAPE_SETTINGS: "SHAPEOBJECT",
        SPACE: "tab nbSpace fwSpace TAB NBSPACE FWSPACE",
        LINE_BREAK: "lineBreak LINEBREAK",
        HYPHEN: "hyphen hypen HYPHEN HYPEN",
        DELETION_BEGIN: "deleteBegin DELETEBEGIN",
        DELETION_END: "deleteEnd DELETEEND",
        CHART: "chart",
        OLE: "ole OLE",
    }.items()
    for name in names.split()
}
_MOST_TAGS: Final = 2_000
_roles_by_tag: Final[dict[object, int]] = {}


def role_of(element: Element) -> int:
    """What an element is, whichever version's namespace it is in."""
    tag = element.tag
    role = _roles_by_tag.get(tag)
    if role is None:
        role = _ROLES.get(str(tag).rpartition("}")[2], OTHER)
        if len(_roles_by_tag) < _MOST_TAGS:
            _roles_by_tag[tag] = role
    return role


@dataclass(frozen=True, slots=True)
class Names:
    """The attributes read for every paragraph and cell, as bytes, which lxml takes faster."""

    para_shape: bytes
    char_shape: bytes
    column: bytes
    colspan: bytes
    rowspan: bytes
    header: bytes
    fill: bytes


HWPX: Final = Names(
    b"paraPrIDRef",
    b"charPrIDRef",
    b"colAddr",
    b"colSpan",
    b"rowSpan",
    b"header",
    b"borderFillIDRef",
)
HWPML: Final = Names(
    b"ParaShape", b"CharShape", b"ColAddr", b"ColSpan", b"RowSpan", b"Header", b"BorderFill"
)


def setting(element: Element | None, *names: str) -> str:
    """The first of these attributes that the element has."""
    if element is not None:
        for name in names:
            value = element.get(name)
            if value is not None:
                return value
    return ""


def number(value: str | None) -> int:
    """A 32-bit number. HWPX writes a negative one as unsigned."""
    try:
        parsed = int(value or "0") & 0xFFFFFFFF
    except ValueError:
        return 0
    return parsed - (1 << 32) if parsed >> 31 else parsed


def is_on(value: str | None) -> bool:
    return value == "1" or value == "true"


def descendant(element: Element, *names: str) -> Element | None:
    return next(element.iterdescendants([f"{{*}}{name}" for name in names]), None)


def parse(data: bytes, name: str) -> Element:
    # An HWPML file holds its pictures as text nodes, which may be over libxml2's usual limit.
    parser = etree.XMLParser(
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        huge_tree=b"<BINDATA" in data,
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"is truncated or damaged: {name} is not whole XML ({error.msg})"
        ) from error

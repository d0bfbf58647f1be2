"""The sections of an HWP 5 file as a source tree."""

import re
from codecs import utf_16_le_decode
from typing import Final

from filingmill_builder.model.blocks import RAISED
from filingmill_builder.parse.hancom import overlapped
from filingmill_builder.parse.hwp import records
from filingmill_builder.parse.hwp.numbering import format_name, numeral
from filingmill_builder.parse.hwp.records import Cursor
from filingmill_builder.parse.hwp.tree import (
    ABOVE,
    PLAIN_CHARACTERS,
    PLAIN_PARAGRAPH,
    Anchored,
    Aside,
    CharShape,
    Grid,
    GridCell,
    Item,
    Node,
    Note,
    ObjectReader,
    Para,
    Span,
    Styles,
    drop_of,
    equation,
    link_of,
    picture,
    words,
)

_SPECIAL: Final = re.compile("[\0-\x1f]")
_CHARACTERS: Final = {9: "\t", 10: "\n", 24: "-", 30: " ", 31: " "}
# These codes take up eight places in the text, and the extended ones each have a control record.
_EXTENDED: Final = frozenset([1, 2, 3, 11, 12, 14, 15, 16, 17, 18, 21, 22, 23])
_WIDE: Final = _EXTENDED | frozenset([4, 5, 6, 7, 8, 9, 19, 20])
_FIELD_END: Final = 4
_HEADER_CELL: Final = 4
_PUSHES_TEXT: Final = 1
_NOTE_NUMBERS: Final = (1, 2)
_PAGE_NUMBERS: Final = (0, 6)
_CAPTIONED: Final = (b"tbl ", b"gso ", b"eqed")
_CAPTION: Final = re.compile(r"\b(?:Caption|Text):wstring:(\d{1,5}):")
_TICKED: Final = re.compile(r"\bValue:int:([01])")


class _Field(Item):
    """The start of a field, which may be a hyperlink. It does not stay in the tree."""

    def __init__(self, link: str) -> None:
        self.link = link


class SectionParser:
    """Parses by descent. Each method starts on a record and stops after the last under it.

    No paragraph is passed over: one in a place that is not known is kept as an Aside.
    """

    def __init__(self, section: bytes, styles: Styles, read_object: ObjectReader) -> None:
        self._record = Cursor(section)
        self._styles = styles
        self._read_object = read_object
        self._note_mark = ""

    def parse(self) -> list[Node]:
        record = self._record
        nodes: list[Node] = []
        while record.level >= 0:
            if record.tag == records.PARAGRAPH:
                nodes.append(self._paragraph(is_first=not nodes))
            elif asides := self._appendix():
                nodes.append(Para(asides))
        return nodes

    def _appendix(self) -> list[Item]:
        """Memos and extra master pages trail a section, outside any control."""
        record = self._record
        tag, level = record.tag, record.level
        record.advance()
        if tag == records.MEMO and record.tag == records.LIST:
            record.advance()
            return [Aside(self._paragraphs(max(record.level, level)), False)]
        if level and record.tag == records.PARAGRAPH and record.level >= level:
            return [Aside(self._paragraphs(record.level), True)]
        return []

    def _paragraphs(self, level: int) -> list[Node]:
        nodes: list[Node] = []
        while self._record.tag == records.PARAGRAPH and self._record.level == level:
            nodes.append(self._paragraph())
        return nodes

    def _paragraph(self, is_first: bool = False) -> Para:
        record, styles = self._record, self._styles
        level = record.level
        shape = styles.paragraphs.get(record.word(8), PLAIN_PARAGRAPH)
        label = "" if is_first or not shape.head else styles.next_label(shape)
        data = b""
        look = PLAIN_CHARACTERS
        changes: list[tuple[int, CharShape]] = []
        controls: list[list[Item]] = []
        asides: list[Item] = []
        record.advance()
        while record.level > level:
            tag = record.tag
            if tag == records.CONTROL:
                controls.append(self._control())
            elif tag == records.LIST or tag == records.MEMO:
                asides += self._appendix()
            elif tag == records.PARAGRAPH:
                asides.append(Aside(self._paragraphs(record.level), True))
            else:
                if tag == records.TEXT:
                    data += record.data[record.start : record.end]
                elif tag == records.TEXT_SHAPES:
                    look = styles.characters.get(record.word(4), PLAIN_CHARACTERS)
                    if record.end - record.start > 8:
                        changes = self._changes()
                record.advance()
        if is_first:  # it holds the section's settings, which choose the outline's numbering
            label = styles.next_label(shape)
        if not controls and not changes and not asides:
            text = utf_16_le_decode(data, "replace", True)[0].removesuffix("\r")
            if text.isprintable() or not _SPECIAL.search(text):
                return Para([Span(text, look.style, look.size)], shape, label)
        return Para(_Text(look).items_of(data, changes, controls) + asides, shape, label)

    def _changes(self) -> list[tuple[int, CharShape]]:
        """Where in the text each later character shape starts, last first."""
        record, looks = self._record, self._styles.characters
        return [
            (record.long(at), looks.get(record.word(at + 4), PLAIN_CHARACTERS))
            for at in range((record.end - record.start) // 8 * 8 - 8, 0, -8)
        ]

    def _control(self) -> list[Item]:
        record = self._record
        kind = record.control_id()
        if kind == b"fn  " or kind == b"en  ":
            self._note_mark = ""
            mark = f"{record.character(8)}{record.long(4)}{record.character(10)}"
            nodes = self._contents()
            return [Note(self._note_mark or mark, nodes, kind == b"en  ")]
        if kind in _CAPTIONED or kind == b"form":
            bits = record.long(4)
            drop = drop_of(bits & 1 != 0, bits >> 21 & 7 == _PUSHES_TEXT, record.signed(8))
            return [Anchored(self._contents(), drop)]
        items = self._in_words(kind)
        nodes = self._contents()
        if kind == b"head":
            items.append(Anchored(nodes, ABOVE, True))
        elif nodes:
            items.append(Aside(nodes, kind != b"tcmt" and kind != b"%%me"))
        return items

    def _in_words(self, kind: bytes) -> list[Item]:
        record = self._record
        if kind.startswith(b"%"):
            return [_Field(link_of(record.string(9)) if kind == b"%hlk" else "")]
        if kind == b"atno":
            text = _auto_number(record)
            self._note_mark = self._note_mark or text
            return [Span(text, RAISED if record.long(4) & 15 in _NOTE_NUMBERS else 0)]
        if kind == b"tcps":
            return [Span(overlapped(record.string(4)))]
        if kind == b"tdut":
            return [Span(record.string(4)), Span(record.string(6 + 2 * record.word(4)), RAISED)]
        if kind == b"secd":
            self._styles.outline_id = record.word(18)
        return []

    def _contents(self) -> list[Node]:
        """Whatever a control shows: a table, text boxes, pictures or an equation, and a caption."""
        record = self._record
        level = record.level
        nodes: list[Node] = []
        below: list[Node] = []
        has_caption = record.control_id() in _CAPTIONED
        record.advance()
        if has_caption and record.tag == records.LIST and record.level > level:
            caption = nodes if record.word(8) & 1 == 0 else below
            record.advance()
            caption.extend(self._paragraphs(level + 1))
        while record.level > level:
            if record.tag == records.PARAGRAPH:
                nodes.append(self._paragraph())
            elif record.tag == records.TABLE:
                nodes.append(self._table())
            else:
                nodes.extend(self._figure())
                record.advance()
        return nodes + below

    def _table(self) -> Grid:
        record, shaded = self._record, self._styles.shaded_fills
        level = record.level
        cells = []
        record.advance()
        while record.tag == records.LIST and record.level == level:
            is_marked = record.word(6) & _HEADER_CELL != 0 or record.word(32) in shaded
            column, row = record.word(8), record.word(10)
            colspan, rowspan = record.word(12), record.word(14)
            record.advance()
            nodes = self._paragraphs(level)
            cells.append(GridCell(nodes, row, column, rowspan, colspan, is_marked))
            while record.level >= level and record.tag not in (records.LIST, records.PARAGRAPH):
                record.advance()
        return Grid(cells)

    def _figure(self) -> list[Node]:
        record = self._record
        tag = record.tag
        if tag == records.PICTURE:
            return picture(self._styles.files.get(str(record.word(71)), ""))
        if tag == records.OLE:
            return self._read_object(self._styles.files.get(str(record.word(12)), ""))
        if tag == records.EQUATION:
            return equation(record.string(4))
        if tag == records.TEXT_ART:
            return words(record.string(32))
        return words(_form_text(record)) if tag == records.FORM else []


class _Text:
    """A paragraph's text, cut where its shape changes and where its controls stand."""

    def __init__(self, look: CharShape) -> None:
        self._look = look
        self._links = [""]
        self._items: list[Item] = []

    def items_of(
        self, data: bytes, changes: list[tuple[int, CharShape]], controls: list[list[Item]]
    ) -> list[Item]:
        """Places are counted in 16-bit units, as the records do."""
        start = used = 0
        end = len(data) - 1
        while start < end:
            while changes and 2 * changes[-1][0] <= start:
                self._look = changes.pop()[1]
            stop = min(2 * changes[-1][0], end) if changes else end
            at = start
            while at < stop and (data[at + 1] or data[at] > 31):
                at += 2
            if at > start:
                if at < end and data[at + 1] & 0xFC == 0xDC:
                    at += 2  # A style never changes between the halves of a character.
                self._write(utf_16_le_decode(data[start:at], "replace", True)[0])
                start = at
                continue
            code = data[at]
            start += 16 if code in _WIDE else 2
            if code in _CHARACTERS:
                self._write(_CHARACTERS[code])
            elif code == _FIELD_END and len(self._links) > 1:
                self._links.pop()
            elif code in _EXTENDED and used < len(controls):
                self._insert(controls[used])
                used += 1
        for control in controls[used:]:
            self._insert(control)
        return self._items

    def _write(self, text: str, style: int = 0) -> None:
        self._items.append(Span(text, self._look.style | style, self._look.size, self._links[-1]))

    def _insert(self, control: list[Item]) -> None:
        for item in control:
            if isinstance(item, _Field):
                self._links.append(item.link or self._links[-1])
            elif isinstance(item, Span):
                self._write(item.text, item.style)
            else:
                self._items.append(item)


def _auto_number(record: Cursor) -> str:
    """The number of a note, figure, table or equation. Pages have none in flowing text."""
    bits = record.long(4)
    if bits & 15 in _PAGE_NUMBERS:
        return ""
    number = numeral(record.word(8), format_name(bits >> 4 & 255), record.character(10))
    return record.character(12) + number + record.character(14)


def _form_text(record: Cursor) -> str:
    """A check box with its caption, or what was typed in a field."""
    settings = record.string(12)
    caption, ticked = _CAPTION.search(settings), _TICKED.search(settings)
    text = settings[caption.end() : caption.end() + int(caption[1])] if caption else ""
    return f"{'☐☑'[int(ticked[1])]} {text}" if ticked else text

"""Reading the sections of an HWP 5 file into the model."""

import re
from codecs import utf_16_le_decode
from typing import Final

from filingmill_builder.model.blocks import RAISED, Block, Cell, Paragraph, Run
from filingmill_builder.parse.hancom import overlapped
from filingmill_builder.parse.hwp import records
from filingmill_builder.parse.hwp.records import Cursor
from filingmill_builder.readers.hwp.composing import ABOVE, Composer, Line, link_of, picture
from filingmill_builder.readers.hwp.controls import (
    NOTE_NUMBERS,
    Anchored,
    Control,
    Field,
    Note,
    Words,
    auto_number,
    form_text,
    note_mark,
    object_drop,
)
from filingmill_builder.readers.hwp.styles import PLAIN_CHARACTERS, PLAIN_PARAGRAPH, CharShape
from filingmill_builder.readers.korean.grid import Grid
from filingmill_builder.readers.korean.spacing import tidy

_SPECIAL: Final = re.compile("[\0-\x1f]")
_CHARACTERS: Final = {9: "\t", 10: "\n", 24: "-", 30: " ", 31: " "}
# These codes take up eight places in the text, and the extended ones each have a control record.
_EXTENDED: Final = frozenset([1, 2, 3, 11, 12, 14, 15, 16, 17, 18, 21, 22, 23])
_WIDE: Final = _EXTENDED | frozenset([4, 5, 6, 7, 8, 9, 19, 20])
_FIELD_END: Final = 4
_NO_CONTROLS: Final[list[Control]] = []
_HEADER_CELL: Final = 4
_IN_LIST: Final = (records.LIST, records.PARAGRAPH)


class SectionReader:
    """Reads by descent. Each method starts on a record and stops after the last under it."""

    def __init__(self, section: bytes, composer: Composer) -> None:
        self._record = Cursor(section)
        self._composer = composer
        self._styles = composer.styles

    def read(self) -> None:
        record, composer = self._record, self._composer
        while record.level >= 0:
            if record.tag == records.PARAGRAPH:
                self._paragraph(composer.blocks)
                composer.place_footnotes()
            else:
                self._appendix()

    def _appendix(self) -> None:
        """Memos and extra master pages trail a section, outside any control."""
        record = self._record
        tag, level = record.tag, record.level
        record.advance()
        if tag == records.MEMO and record.tag == records.LIST:
            record.advance()
            self._composer.hide(self._paragraphs(record.level if record.level >= level else level))
        elif level and record.tag == records.PARAGRAPH and record.level >= level:
            self._composer.closing.extend(self._paragraphs(record.level))

    def _paragraphs(self, level: int) -> list[Block]:
        blocks: list[Block] = []
        while self._record.tag == records.PARAGRAPH and self._record.level == level:
            self._paragraph(blocks)
        return blocks

    def _paragraph(self, blocks: list[Block]) -> None:
        record = self._record
        level = record.level
        shape = self._styles.paragraphs.get(record.word(8), PLAIN_PARAGRAPH)
        start = end = 0
        look = PLAIN_CHARACTERS
        changes: list[tuple[int, CharShape]] | None = None
        controls = _NO_CONTROLS
        record.advance()
        while record.level > level:
            if record.tag == records.TEXT:
                start, end = record.start, record.end
            elif record.tag == records.TEXT_SHAPES:
                look = self._styles.characters.get(record.word(4), PLAIN_CHARACTERS)
                changes = self._changes() if record.end - record.start > 8 else None
            elif record.tag == records.CONTROL:
                controls = controls or []
                controls.append(self._control())
                continue
            elif record.tag == records.LIST or record.tag == records.MEMO:
                self._appendix()
                continue
            record.advance()
        data = record.data[start:end]
        if not controls and changes is None:
            text = utf_16_le_decode(data, "replace", True)[0].removesuffix("\r")
            if text.isprintable() or not _SPECIAL.search(text):
                self._composer.add_simple(text, look, shape, blocks)
                return
        line = Line(self._composer, shape, blocks)
        line.look = look
        _write_text(data, changes or [], controls, line)
        line.finish()

    def _changes(self) -> list[tuple[int, CharShape]]:
        """Where in the text each later character shape starts, last first."""
        record, looks = self._record, self._styles.characters
        return [
            (record.long(at), looks.get(record.word(at + 4), PLAIN_CHARACTERS))
            for at in range((record.end - record.start) // 8 * 8 - 8, 0, -8)
        ]

    def _control(self) -> Control:
        record, composer = self._record, self._composer
        kind = record.control_id()
        if kind in (b"fn  ", b"en  "):
            composer.note_mark, mark = "", note_mark(record)
            note = self._contents()
            return Note(composer.note_mark or mark, note, kind == b"en  ")
        if kind in (b"tbl ", b"gso ", b"eqed", b"form"):
            drop = object_drop(record)
            return Anchored(self._contents(), drop)
        control = self._inline_control(kind)
        blocks = self._contents()
        if kind == b"tcmt" or kind == b"%%me":
            composer.hide(blocks)
        elif kind == b"head":
            return Anchored(blocks, ABOVE)
        else:
            composer.closing.extend(blocks)
        return control

    def _inline_control(self, kind: bytes) -> Control:
        record = self._record
        if kind.startswith(b"%"):
            return Field(link_of(record.string(9)) if kind == b"%hlk" else "")
        if kind == b"atno":
            text = auto_number(record)
            self._composer.note_mark = self._composer.note_mark or text
            return Words([Run(text, RAISED if record.long(4) & 15 in NOTE_NUMBERS else 0)])
        if kind == b"tcps":
            return Words([Run(overlapped(record.string(4)))])
        if kind == b"tdut":
            return Words(
                [Run(record.string(4)), Run(record.string(6 + 2 * record.word(4)), RAISED)]
            )
        if kind == b"secd":
            self._composer.outline_id = record.word(18)
        return Control()

    def _contents(self) -> list[Block]:
        """Whatever a control shows: a table, text boxes, pictures or an equation, and a caption."""
        record = self._record
        level = record.level
        blocks: list[Block] = []
        below: list[Block] = []
        has_caption = record.control_id() in (b"tbl ", b"gso ", b"eqed")
        record.advance()
        if has_caption and record.tag == records.LIST and record.level > level:
            caption = blocks if record.word(8) & 1 == 0 else below
            record.advance()
            caption.extend(self._paragraphs(level + 1))
        while record.level > level:
            if record.tag == records.PARAGRAPH:
                self._paragraph(blocks)
            elif record.tag == records.TABLE:
                blocks.extend(self._table())
            else:
                blocks.extend(self._figure())
                record.advance()
        return blocks + below

    def _table(self) -> list[Block]:
        record = self._record
        level = record.level
        grid, shaded = Grid(), self._styles.shaded_fills
        record.advance()
        while record.tag == records.LIST and record.level == level:
            is_marked = record.word(6) & _HEADER_CELL != 0 or record.word(32) in shaded
            column, row = record.word(8), record.word(10)
            colspan, rowspan = record.word(12), record.word(14)
            record.advance()
            grid.add(row, Cell(self._paragraphs(level), column, colspan, rowspan, is_marked))
            while record.level >= level and record.tag not in _IN_LIST:
                record.advance()
        return grid.blocks()

    def _figure(self) -> list[Block]:
        record = self._record
        if record.tag == records.PICTURE:
            return [picture(self._styles.pictures.get(str(record.word(71)), ""))]
        text = ""
        if record.tag == records.EQUATION:
            text = record.string(4).replace("\n", " ")
        elif record.tag == records.TEXT_ART:
            text = record.string(32)
        elif record.tag == records.FORM:
            text = form_text(record)
        text = tidy(text).strip()
        return [Paragraph([Run(text)])] if text else []


def _write_text(
    data: bytes, changes: list[tuple[int, CharShape]], controls: list[Control], line: Line
) -> None:
    """Write a paragraph's text, counting places in 16-bit units as its records do."""
    start = at = used = 0
    end = len(data) - 1
    while start < end:
        while changes and 2 * changes[-1][0] <= start:
            line.look = changes.pop()[1]
        stop = min(2 * changes[-1][0], end) if changes else end
        at = start
        while at < stop and (data[at + 1] or data[at] > 31):
            at += 2
        if at > start:
            if at < end and data[at + 1] & 0xFC == 0xDC:
                at += 2  # A style never changes between the halves of a character.
            line.write(utf_16_le_decode(data[start:at], "replace", True)[0])
            start = at
            continue
        code = data[at]
        start += 16 if code in _WIDE else 2
        if code in _CHARACTERS:
            line.write(_CHARACTERS[code])
        elif code == _FIELD_END:
            line.close_field()
        elif code in _EXTENDED and used < len(controls):
            controls[used].join(line)
            used += 1
    for control in controls[used:]:
        control.join(line)

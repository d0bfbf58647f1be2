"""Reading the sections of an HWPX or HWPML file into the model."""

from typing import Final

from filingmill_builder.model.blocks import RAISED, STRUCK, Block, Cell, Paragraph, Run
from filingmill_builder.parse.hwp import vocabulary as tags
from filingmill_builder.parse.hwp.vocabulary import (
    Element,
    Names,
    descendant,
    is_on,
    number,
    role_of,
    setting,
)
from filingmill_builder.readers.hwp import xml_fields
from filingmill_builder.readers.hwp.composing import ABOVE, IN_LINE, Composer, Line, picture
from filingmill_builder.readers.hwp.styles import PLAIN_CHARACTERS, PLAIN_PARAGRAPH
from filingmill_builder.readers.korean.grid import Grid
from filingmill_builder.readers.korean.spacing import tidy

_CHARACTERS: Final = {tags.SPACE: " ", tags.LINE_BREAK: "\n", tags.HYPHEN: "-"}
_FIGURES: Final = (tags.SCRIPT, tags.TEXT_ART, tags.CHECK_BOX, tags.FORM_TEXT)


class SectionReader:
    def __init__(self, names: Names, composer: Composer) -> None:
        self._names = names
        self._composer = composer
        self._looks = {str(key): look for key, look in composer.styles.characters.items()}
        self._shapes = {str(key): shape for key, shape in composer.styles.paragraphs.items()}
        self._shaded = {str(key) for key in composer.styles.shaded_fills}
        self._deleted = 0

    def read(self, section: Element) -> None:
        for child in section:
            self._add(child, self._composer.blocks)
            self._composer.place_footnotes()

    def read_master_page(self, page: Element) -> None:
        self._composer.closing.extend(self._contents(page))

    def _paragraph(self, paragraph: Element, blocks: list[Block]) -> None:
        names = self._names
        shape = self._shapes.get(paragraph.get(names.para_shape, ""), PLAIN_PARAGRAPH)
        line = Line(self._composer, shape, blocks)
        line.added_style = self._deleted
        for run in paragraph:
            if role_of(run) == tags.RUN:
                line.look = self._looks.get(run.get(names.char_shape, ""), PLAIN_CHARACTERS)
                for child in run:
                    self._inline(child, line)
        line.finish()

    def _inline(self, element: Element, line: Line) -> None:
        role = role_of(element)
        if role == tags.TEXT:
            line.write(element.text or "")
            if len(element):
                for child in element:
                    self._inline(child, line)
                    line.write(child.tail or "")
        elif role in _CHARACTERS:
            line.write(_CHARACTERS[role])
        elif role == tags.CONTROLS or (role == tags.SWITCH and len(element)):
            # A switch's branches show the same thing, and the last is the one that all can read.
            for child in element if role == tags.CONTROLS else element[-1]:
                self._inline(child, line)
        elif not self._in_words(element, role, line):
            self._anchored(element, role, line)

    def _in_words(self, element: Element, role: int, line: Line) -> bool:
        if role == tags.AUTO_NUMBER:
            is_note = "NOTE" in setting(element, "numType", "NumberType").upper()
            line.write(xml_fields.auto_number(element), RAISED if is_note else 0)
        elif role == tags.OVERLAP:
            line.write(xml_fields.overlap_text(element))
        elif role == tags.RUBY:
            word, note = xml_fields.ruby_texts(element)
            line.write(word)
            line.write(note, RAISED)
        elif role == tags.FIELD_BEGIN:
            line.open_field(xml_fields.field_link(element))
            self._composer.hide(self._contents(element))
        elif role == tags.FIELD_END:
            line.close_field()
        elif role == tags.DELETION_BEGIN or role == tags.DELETION_END:
            line.added_style = self._deleted = STRUCK if role == tags.DELETION_BEGIN else 0
        else:
            return False
        return True

    def _anchored(self, element: Element, role: int, line: Line) -> None:
        blocks: list[Block] = []
        self._add(element, blocks)
        if role == tags.FOOTNOTE or role == tags.ENDNOTE:
            line.cite(xml_fields.note_mark(element), blocks, role == tags.ENDNOTE)
        elif role == tags.HEADER:
            line.anchor(blocks, ABOVE)
        elif role == tags.FOOTER:
            self._composer.closing.extend(blocks)
        elif role == tags.SECTION_SETTINGS:
            self._composer.outline_id = number(
                setting(element, "outlineShapeIDRef", "OutlineShape")
            )
            self._composer.closing.extend(blocks)
        else:
            drop = xml_fields.drop(element)
            if blocks or drop is not None:
                line.anchor(blocks, IN_LINE if drop is None else drop)

    def _contents(self, element: Element) -> list[Block]:
        blocks: list[Block] = []
        for child in element:
            self._add(child, blocks)
        return blocks

    def _add(self, element: Element, blocks: list[Block]) -> None:
        """Add whatever an element shows: a paragraph, a table, text boxes, pictures, a caption."""
        role = role_of(element)
        if role == tags.PARAGRAPH:
            self._paragraph(element, blocks)
        elif role == tags.HIDDEN:
            self._composer.hide(self._contents(element))
        elif role != tags.CAPTION and role != tags.SHAPE_SETTINGS and (role or len(element)):
            own = self._table(element) if role == tags.TABLE else self._figure(element, role)
            caption = _caption_of(element)
            if caption is None:
                blocks.extend(own)
            elif xml_fields.stands_over(caption):
                blocks.extend(self._contents(caption) + own)
            else:
                blocks.extend(own + self._contents(caption))

    def _figure(self, element: Element, role: int) -> list[Block]:
        if role == tags.IMAGE:
            item = setting(descendant(element, "img", "IMAGE"), "binaryItemIDRef", "BinItem")
            return [picture(self._composer.styles.pictures.get(item, ""))]
        if role in _FIGURES:
            text = tidy(xml_fields.figure_text(element, role)).strip()
            return [Paragraph([Run(text)])] if text else []
        return self._contents(element)

    def _table(self, table: Element) -> list[Block]:
        grid = Grid()
        rows = [row for row in table if role_of(row) == tags.ROW]
        for index, row in enumerate(rows):
            for cell in row:
                self._cell(cell, index, grid)
        return grid.blocks()

    def _cell(self, cell: Element, row: int, grid: Grid) -> None:
        names = self._names
        blocks: list[Block] = []
        address = span = cell
        for part in cell:
            role = role_of(part)
            if role == tags.LIST:
                for child in part:
                    self._add(child, blocks)
            elif role == tags.CELL_ADDRESS:
                address = part
            elif role == tags.CELL_SPAN:
                span = part
        colspan, rowspan = number(span.get(names.colspan)), number(span.get(names.rowspan))
        is_marked = cell.get(names.fill) in self._shaded or is_on(cell.get(names.header))
        grid.add(row, Cell(blocks, number(address.get(names.column)), colspan, rowspan, is_marked))


def _caption_of(element: Element) -> Element | None:
    for child in element:
        role = role_of(child)
        if role == tags.CAPTION:
            return child
        if role == tags.SHAPE_SETTINGS:
            return child.find("CAPTION")
    return None

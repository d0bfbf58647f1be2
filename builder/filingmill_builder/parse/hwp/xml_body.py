"""The sections of an HWPX or HWPML file as a source tree."""

from typing import Final

from filingmill_builder.model.blocks import RAISED, STRUCK
from filingmill_builder.parse.hancom import overlapped
from filingmill_builder.parse.hwp import vocabulary as tags
from filingmill_builder.parse.hwp.numbering import numeral
from filingmill_builder.parse.hwp.tree import (
    ABOVE,
    IN_LINE,
    PLAIN_CHARACTERS,
    PLAIN_PARAGRAPH,
    Anchored,
    Aside,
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
from filingmill_builder.parse.hwp.vocabulary import (
    Element,
    Names,
    descendant,
    is_on,
    number,
    role_of,
    setting,
)

_CHARACTERS: Final = {tags.SPACE: " ", tags.LINE_BREAK: "\n", tags.HYPHEN: "-"}


class _Line:
    """A paragraph's items so far, and the shape and links that are in force."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.look = PLAIN_CHARACTERS
        self.links = [""]


class SectionParser:
    """No text is passed over: an element that is not known is searched for paragraphs."""

    def __init__(self, names: Names, styles: Styles, read_object: ObjectReader) -> None:
        self._names = names
        self._styles = styles
        self._read_object = read_object
        self._looks = {str(key): look for key, look in styles.characters.items()}
        self._shapes = {str(key): shape for key, shape in styles.paragraphs.items()}
        self._shaded = {str(key) for key in styles.shaded_fills}
        self._deleted = 0

    def parse(self, sections: list[Element], master_pages: list[Element]) -> list[Node]:
        nodes: list[Node] = []
        for section in sections:
            settings = descendant(section, "secPr", "SECDEF")
            if settings is not None:
                outline = setting(settings, "outlineShapeIDRef", "OutlineShape")
                self._styles.outline_id = number(outline)
            nodes += self._contents(section)
        for page in master_pages:
            nodes.append(Para([Aside(self._contents(page), True)]))
        return nodes

    def _contents(self, element: Element) -> list[Node]:
        nodes: list[Node] = []
        for child in element:
            self._add(child, nodes)
        return nodes

    def _add(self, element: Element, nodes: list[Node]) -> None:
        """Add whatever an element shows: a paragraph, a table, text boxes, pictures, a caption."""
        role = role_of(element)
        if role == tags.PARAGRAPH:
            nodes.append(self._paragraph(element))
        elif role == tags.HIDDEN:
            nodes.append(Para([Aside(self._contents(element), False)]))
        elif role != tags.CAPTION and role != tags.SHAPE_SETTINGS and (role or len(element)):
            own = self._figure(element, role)
            caption = _caption_of(element)
            if caption is None:
                nodes.extend(own)
            elif setting(caption, "side", "Side").upper() in ("TOP", "LEFT"):
                nodes.extend(self._contents(caption) + own)
            else:
                nodes.extend(own + self._contents(caption))

    def _paragraph(self, paragraph: Element) -> Para:
        names = self._names
        shape = self._shapes.get(paragraph.get(names.para_shape, ""), PLAIN_PARAGRAPH)
        label = self._styles.next_label(shape)
        line = _Line()
        for run in paragraph:
            if role_of(run) == tags.RUN:
                line.look = self._looks.get(run.get(names.char_shape, ""), PLAIN_CHARACTERS)
                for child in run:
                    self._inline(child, line)
            else:
                self._inline(run, line)
        return Para(line.items, shape, label)

    def _write(self, text: str | None, line: _Line, style: int = 0) -> None:
        if text:
            style |= line.look.style | self._deleted
            line.items.append(Span(text, style, line.look.size, line.links[-1]))

    def _inline(self, element: Element, line: _Line) -> None:
        role = role_of(element)
        if role == tags.TEXT:
            self._write(element.text, line)
            if len(element):
                for child in element:
                    self._inline(child, line)
                    self._write(child.tail, line)
        elif role in _CHARACTERS:
            self._write(_CHARACTERS[role], line)
        elif role == tags.CONTROLS or (role == tags.SWITCH and len(element)):
            for child in element if role == tags.CONTROLS else _branch(element):
                self._inline(child, line)
        elif not self._in_words(element, role, line):
            self._anchor(element, role, line)

    def _in_words(self, element: Element, role: int, line: _Line) -> bool:
        if role == tags.AUTO_NUMBER:
            is_note = "NOTE" in setting(element, "numType", "NumberType").upper()
            self._write(_auto_number(element), line, RAISED if is_note else 0)
        elif role == tags.OVERLAP:
            text = setting(element, "composeText") or "".join(element.itertext()).strip()
            self._write(overlapped(text), line)
        elif role == tags.RUBY:
            self._write(_text(descendant(element, "mainText", "MAINTEXT")), line)
            self._write(_text(descendant(element, "subText", "SUBTEXT")), line, RAISED)
        elif role == tags.FIELD_BEGIN:
            line.links.append(_field_link(element) or line.links[-1])
            if memo := self._contents(element):
                line.items.append(Aside(memo, False))
        elif role == tags.FIELD_END:
            del line.links[max(len(line.links) - 1, 1) :]
        elif role == tags.DELETION_BEGIN or role == tags.DELETION_END:
            self._deleted = STRUCK if role == tags.DELETION_BEGIN else 0
        else:
            return False
        return True

    def _anchor(self, element: Element, role: int, line: _Line) -> None:
        if role == tags.HIDDEN:
            line.items.append(Aside(self._contents(element), False))
            return
        nodes: list[Node] = []
        self._add(element, nodes)
        if role == tags.FOOTNOTE or role == tags.ENDNOTE:
            line.items.append(Note(_note_mark(element), nodes, role == tags.ENDNOTE))
        elif role == tags.FOOTER or role == tags.SECTION_SETTINGS:
            line.items.append(Aside(nodes, True))
        elif role == tags.HEADER:
            line.items.append(Anchored(nodes, ABOVE, True))
        else:
            drop = _drop(element)
            if nodes or drop is not None:
                line.items.append(Anchored(nodes, IN_LINE if drop is None else drop))

    def _figure(self, element: Element, role: int) -> list[Node]:
        if role == tags.TABLE:
            return self._table(element)
        if role == tags.IMAGE:
            item = setting(descendant(element, "img", "IMAGE"), "binaryItemIDRef", "BinItem")
            return picture(self._styles.files.get(item, "").rpartition("/")[2])
        if role == tags.CHART:
            return self._read_object(setting(element, "chartIDRef"))
        if role == tags.OLE:
            item = setting(element, "binaryItemIDRef", "BinItem")
            return self._read_object(self._styles.files.get(item, ""))
        if role == tags.SCRIPT:
            return equation(_text(element))
        if role == tags.TEXT_ART:
            return words(setting(element, "text", "Text").replace("␍␊", " "))
        if role == tags.CHECK_BOX or role == tags.FORM_TEXT:
            return words(_form_text(element, role))
        if role == tags.TEXT:
            return words("".join(element.itertext()))
        return self._contents(element)

    def _table(self, table: Element) -> list[Node]:
        cells: list[GridCell] = []
        strays: list[Node] = []
        row = 0
        for child in table:
            if role_of(child) == tags.ROW:
                for cell in child:
                    cells.append(self._cell(cell, row))
                row += 1
            else:
                self._add(child, strays)
        return [*strays, Grid(cells)]

    def _cell(self, cell: Element, row: int) -> GridCell:
        names = self._names
        nodes: list[Node] = []
        address = span = cell
        for part in cell:
            role = role_of(part)
            if role == tags.LIST:
                for child in part:
                    self._add(child, nodes)
            elif role == tags.CELL_ADDRESS:
                address = part
            elif role == tags.CELL_SPAN:
                span = part
            else:
                self._add(part, nodes)
        colspan, rowspan = number(span.get(names.colspan)), number(span.get(names.rowspan))
        is_marked = cell.get(names.fill) in self._shaded or is_on(cell.get(names.header))
        return GridCell(nodes, row, number(address.get(names.column)), rowspan, colspan, is_marked)


def _branch(switch: Element) -> Element:
    """A switch's branches show the same thing. The last is the one that every version reads."""
    for branch in switch:
        if len(branch) and role_of(branch[0]) == tags.CHART:
            return branch
    return switch[-1]


def _caption_of(element: Element) -> Element | None:
    for child in element:
        role = role_of(child)
        if role == tags.CAPTION:
            return child
        if role == tags.SHAPE_SETTINGS:
            return child.find("CAPTION")
    return None


def _drop(element: Element) -> int | None:
    """Where an object stands, or None for an element that is no object."""
    for child in element:
        role = role_of(child)
        if role == tags.SHAPE_SETTINGS:
            return _drop(child)
        if role == tags.POSITION:
            wrap = setting(element, "textWrap", "TextWrap") or "TopAndBottom"
            return drop_of(
                is_on(setting(child, "treatAsChar", "TreatAsChar")),
                wrap in ("TOP_AND_BOTTOM", "TopAndBottom"),
                number(setting(child, "vertOffset", "VertOffset")),
            )
    return None


def _auto_number(element: Element) -> str:
    """The number of a note, figure, table or equation. Pages have none in flowing text."""
    if "PAGE" in setting(element, "numType", "NumberType").upper():
        return ""
    form = descendant(element, "autoNumFormat", "AUTONUMFORMAT")
    count = number(setting(element, "num", "Number"))
    text = numeral(count, setting(form, "type", "Type"), setting(form, "userChar", "UserChar"))
    return (
        setting(form, "prefixChar", "PrefixChar") + text + setting(form, "suffixChar", "SuffixChar")
    )


def _note_mark(note: Element) -> str:
    """The mark that cites a note, which is the number that the note starts with."""
    first = descendant(note, "autoNum", "AUTONUM")
    return setting(note, "number") + ")" if first is None else _auto_number(first)


def _form_text(element: Element, role: int) -> str:
    """A check box with its caption, or what was typed in a field."""
    button = element.find("BUTTONSET")
    button = element if button is None else button
    caption = setting(button, "caption", "Caption", "selectedValue", "Text")
    if role == tags.CHECK_BOX:
        return f"{'☑' if setting(button, 'value', 'Value') in ('CHECKED', '1') else '☐'} {caption}"
    return caption or _text(descendant(element, "text", "EDITTEXT"))


def _field_link(element: Element) -> str:
    if setting(element, "type", "Type").upper() != "HYPERLINK":
        return ""
    return link_of(setting(element, "Command") or _text(element.find(".//*[@name='Command']")))


def _text(element: Element | None) -> str:
    return "" if element is None else element.text or ""

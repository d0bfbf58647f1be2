"""The witness of an HWPX or HWPML file: every text element, wherever in the tree it stands."""

from typing import Final

from filingmill_builder.audit.korean import Lines, Rows, Sentence
from filingmill_builder.audit.witness import Witness
from filingmill_builder.parse.hwp import vocabulary as tags
from filingmill_builder.parse.hwp.vocabulary import Element, Names, number, role_of
from filingmill_builder.readers.hwp import xml_fields
from filingmill_builder.readers.hwp.composing import ABOVE

_SHOWN: Final = {tags.SPACE: " ", tags.LINE_BREAK: " ", tags.HYPHEN: "-"}
_FIGURES: Final = (tags.SCRIPT, tags.TEXT_ART, tags.CHECK_BOX, tags.FORM_TEXT)
# A field's own paragraphs are a memo.
_UNPRINTED: Final = (tags.HIDDEN, tags.FIELD_BEGIN)


def witness_of(parts: list[Element], names: Names, labelled: set[int]) -> Witness:
    walk = _Walk(names, {str(key) for key in labelled})
    for part in parts:
        walk.flow(part)
    return walk.witness


class _Walk:
    def __init__(self, names: Names, labelled: set[str]) -> None:
        self.witness = Witness()
        self._names = names
        self._labelled = labelled

    def flow(self, element: Element) -> None:
        lines = Lines()
        self._visit(element, lines)
        lines.tell(self.witness)

    def _visit(self, element: Element, lines: Lines) -> None:
        role = role_of(element)
        if role == tags.PARAGRAPH:
            if self._labelled and element.get(self._names.para_shape) in self._labelled:
                lines.whole = False
            sentence = Sentence(lines)
            self._gather(element, sentence)
            sentence.end()
        elif role == tags.LIST:
            for child in element:
                self._visit(child, lines)
        elif role in _FIGURES:
            lines.add(xml_fields.figure_text(element, role))
        elif role == tags.TEXT:
            lines.add("".join(element.itertext()))
        elif role not in _UNPRINTED and len(element):
            self._container(element, lines)

    def _container(self, element: Element, lines: Lines) -> None:
        inside, over, under = Lines(), Lines(), Lines()
        rows = Rows()
        children = list(element)
        for index, child in enumerate(children):
            kind = role_of(child)
            if kind == tags.ROW and role_of(element) == tags.TABLE:
                self._row(child, index, rows)
            elif kind == tags.CAPTION:
                self._visit(child, over if xml_fields.stands_over(child) else under)
            elif kind == tags.SHAPE_SETTINGS:
                children.extend(child)
            else:
                self._visit(child, inside)
        if role_of(element) == tags.TABLE:
            inside.add_table(rows)
        for part in (over, inside, under):
            lines.extend(part)

    def _gather(self, parent: Element, sentence: Sentence) -> None:
        parts = sentence.parts
        for element in parent:
            role = role_of(element)
            if role == tags.RUN or role == tags.CONTROLS:
                self._gather(element, sentence)
            elif role == tags.TEXT:
                parts.append(element.text or "")
                if len(element):
                    for child in element:
                        parts.append(self._shown(child, role_of(child)) + (child.tail or ""))
            elif role == tags.SWITCH and len(element):
                self._gather(element[-1], sentence)
            else:
                self._other(element, role, sentence)

    def _other(self, element: Element, role: int, sentence: Sentence) -> None:
        drop = ABOVE if role == tags.HEADER else xml_fields.drop(element)
        if drop is None:
            sentence.parts.append(self._shown(element, role))
        else:
            inside = Lines()
            self._visit(element, inside)
            sentence.anchor(inside, drop)

    def _shown(self, element: Element, role: int) -> str:
        """What an element shows within its line. All else that it holds is told apart."""
        if role == tags.AUTO_NUMBER:
            return xml_fields.auto_number(element)
        if role == tags.OVERLAP:
            return xml_fields.overlap_text(element)
        if role == tags.RUBY:
            return "".join(xml_fields.ruby_texts(element))
        self.flow(element)
        if role == tags.FOOTNOTE or role == tags.ENDNOTE:
            return xml_fields.note_mark(element)
        return _SHOWN.get(role, "")

    def _row(self, row: Element, index: int, rows: Rows) -> None:
        for cell in row:
            lines = Lines()
            address = span = cell
            for part in cell:
                role = role_of(part)
                if role == tags.CELL_ADDRESS:
                    address = part
                elif role == tags.CELL_SPAN:
                    span = part
                elif role or len(part):
                    self._visit(part, lines)
            column = number(address.get(self._names.column))
            rows.add(index, column, number(span.get(self._names.colspan)), lines)

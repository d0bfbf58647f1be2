"""The witness of an HWP 5 file: every text record, by a walk that knows nothing of the model."""

from codecs import utf_16_le_decode
from typing import Final

from filingmill_builder.audit.korean import Lines, Rows, Sentence
from filingmill_builder.audit.witness import Witness
from filingmill_builder.parse.hancom import overlapped
from filingmill_builder.parse.hwp import records
from filingmill_builder.parse.hwp.records import Cursor
from filingmill_builder.readers.hwp.composing import ABOVE
from filingmill_builder.readers.hwp.controls import auto_number, form_text, note_mark, object_drop

_NARROW: Final = frozenset([0, 10, 13, *range(24, 32)])
_WITH_RECORD: Final = frozenset([1, 2, 3, 11, 12, *range(14, 19), 21, 22, 23])
_SHOWN: Final = {9: " ", 10: " ", 24: "-", 30: " ", 31: " "}
_CAPTIONED: Final = (b"tbl ", b"gso ", b"eqed")
_OBJECTS: Final = (*_CAPTIONED, b"form", b"head")
_NOTES: Final = (b"fn  ", b"en  ")
_UNPRINTED: Final = (b"tcmt", b"%%me")


def witness_of(sections: list[bytes], labelled: set[int]) -> Witness:
    witness = Witness()
    for section in sections:
        _Walk(Cursor(section), labelled).flow(-1, witness).tell(witness)
    return witness


class _Walk:
    def __init__(self, record: Cursor, labelled: set[int]) -> None:
        self._record = record
        self._labelled = labelled
        self._numbers: list[str] = []

    def flow(self, parent: int, witness: Witness) -> Lines:
        """Everything from here on that is deeper than `parent`, but for notes."""
        record = self._record
        lines = Lines()
        while record.level > parent:
            if record.tag == records.PARAGRAPH:
                self._paragraph(lines, witness)
            else:
                self._other(lines, witness)
        return lines

    def _other(self, lines: Lines, witness: Witness) -> None:
        record = self._record
        tag = record.tag
        if tag == records.EQUATION or tag == records.TEXT_ART:
            lines.add(record.string(4 if tag == records.EQUATION else 32))
        elif tag == records.FORM:
            lines.add(form_text(record))
        record.advance()
        if tag == records.TABLE:
            lines.add_table(self._table(witness))
        elif tag == records.MEMO and record.tag == records.LIST:
            self._list(Lines(), Witness())

    def _table(self, witness: Witness) -> Rows:
        record = self._record
        rows = Rows()
        level = record.level
        while record.tag == records.LIST and record.level == level:
            column, row, colspan = record.word(8), record.word(10), record.word(12)
            lines = Lines()
            self._list(lines, witness)
            rows.add(row, column, colspan, lines)
        return rows

    def _list(self, lines: Lines, witness: Witness) -> None:
        record = self._record
        level = record.level
        record.advance()
        while record.tag == records.PARAGRAPH and record.level == level:
            self._paragraph(lines, witness)

    def _paragraph(self, lines: Lines, witness: Witness) -> None:
        record = self._record
        level = record.level
        if record.word(8) in self._labelled:
            lines.whole = False
        data = b""
        inserts: list[str | tuple[Lines, int]] = []
        record.advance()
        while record.level > level:
            if record.tag == records.TEXT:
                data = record.data[record.start : record.end]
                record.advance()
            elif record.tag == records.CONTROL:
                inserts.append(self._control(witness))
            elif record.tag == records.PARAGRAPH:
                self.flow(level, witness).tell(witness)
            else:
                self._other(lines, witness)
        text = utf_16_le_decode(data, "replace", True)[0].removesuffix("\r")
        if text.isprintable() and not inserts:
            lines.add(text)
        else:
            _add_with_codes(data, inserts, lines)

    def _control(self, witness: Witness) -> str | tuple[Lines, int]:
        """What the control shows within its line. All else that it holds is told apart."""
        record = self._record
        kind, level = record.control_id(), record.level
        drop = ABOVE if kind == b"head" else object_drop(record)
        shown = self._words(kind)
        record.advance()
        under = Lines()
        if (
            kind in _CAPTIONED
            and record.tag == records.LIST
            and record.level > level
            and record.word(8) & 1
        ):
            self._list(under, witness)
        inside = self.flow(level, Witness() if kind in _UNPRINTED else witness)
        inside.extend(under)
        if kind in _OBJECTS:
            return inside, drop
        if kind not in _UNPRINTED:
            inside.tell(witness)
        return self._numbers[0] or shown if kind in _NOTES and self._numbers else shown

    def _words(self, kind: bytes) -> str:
        record = self._record
        if kind == b"atno":
            self._numbers.append(auto_number(record))
            return self._numbers[-1]
        if kind in _NOTES:
            self._numbers = []
            return note_mark(record)
        if kind == b"tdut":
            return record.string(4) + record.string(6 + 2 * record.word(4))
        return overlapped(record.string(4)) if kind == b"tcps" else ""


def _add_with_codes(data: bytes, inserts: list[str | tuple[Lines, int]], lines: Lines) -> None:
    sentence = Sentence(lines)
    inserts.reverse()
    start = at = 0
    while at + 1 < len(data):
        code = data[at]
        if code >= 32 or data[at + 1]:
            at += 2
            continue
        sentence.parts.append(utf_16_le_decode(data[start:at], "replace", True)[0])
        start = at = at + (2 if code in _NARROW else 16)
        _insert(
            inserts.pop() if inserts and code in _WITH_RECORD else _SHOWN.get(code, ""), sentence
        )
    sentence.parts.append(utf_16_le_decode(data[start:], "replace", True)[0])
    while inserts:
        _insert(inserts.pop(), sentence)
    sentence.end()


def _insert(shown: str | tuple[Lines, int], sentence: Sentence) -> None:
    if isinstance(shown, str):
        sentence.parts.append(shown)
    else:
        sentence.anchor(shown[0], shown[1])

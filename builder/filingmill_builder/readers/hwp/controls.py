"""What an HWP 5 control adds to its paragraph. Its records come after the text that it is in."""

import re
from typing import Final

from filingmill_builder.model.blocks import Block, Run
from filingmill_builder.parse.hwp.records import Cursor
from filingmill_builder.readers.hwp.composing import Line, drop_of
from filingmill_builder.readers.hwp.numbering import format_name, numeral

NOTE_NUMBERS: Final = (1, 2)
_PAGE_NUMBERS: Final = (0, 6)
_PUSHES_TEXT: Final = 1
_CAPTION: Final = re.compile(r"\b(?:Caption|Text):wstring:(\d{1,5}):")
_TICKED: Final = re.compile(r"\bValue:int:([01])")


class Control:
    """One that shows nothing, such as a bookmark."""

    def join(self, line: Line) -> None:
        return


class Words(Control):
    def __init__(self, runs: list[Run]) -> None:
        self._runs = runs

    def join(self, line: Line) -> None:
        for run in self._runs:
            line.write(run.text, run.style)


class Field(Control):
    def __init__(self, link: str) -> None:
        self._link = link

    def join(self, line: Line) -> None:
        line.open_field(self._link)


class Anchored(Control):
    def __init__(self, blocks: list[Block], drop: int) -> None:
        self._blocks = blocks
        self._drop = drop

    def join(self, line: Line) -> None:
        line.anchor(self._blocks, self._drop)


class Note(Control):
    def __init__(self, mark: str, blocks: list[Block], is_endnote: bool) -> None:
        self._mark = mark
        self._blocks = blocks
        self._is_endnote = is_endnote

    def join(self, line: Line) -> None:
        line.cite(self._mark, self._blocks, self._is_endnote)


def auto_number(record: Cursor) -> str:
    """The number of a note, figure, table or equation. Pages have none in flowing text."""
    bits = record.long(4)
    if bits & 15 in _PAGE_NUMBERS:
        return ""
    number = numeral(record.word(8), format_name(bits >> 4 & 255), record.character(10))
    return record.character(12) + number + record.character(14)


def object_drop(record: Cursor) -> int:
    bits = record.long(4)
    return drop_of(bits & 1 != 0, bits >> 21 & 7 == _PUSHES_TEXT, record.signed(8))


def note_mark(record: Cursor) -> str:
    return f"{record.character(8)}{record.long(4)}{record.character(10)}"


def form_text(record: Cursor) -> str:
    """A check box with its caption, or what was typed in a field."""
    settings = record.string(12)
    caption, ticked = _CAPTION.search(settings), _TICKED.search(settings)
    text = settings[caption.end() : caption.end() + int(caption[1])] if caption else ""
    return f"{'☐☑'[int(ticked[1])]} {text}" if ticked else text

"""The audit of table rows: each number keeps its sign, its label, its order and its column."""

import re
from typing import Final

from filingmill_builder.audit.witness import Slot
from filingmill_builder.audit.words import SIGNS, spaced
from filingmill_builder.audit.written import Written
from filingmill_builder.base.characters import is_bare_number

_VALUE: Final = re.compile(r"[-−–+$€£¥₩(△▲ ]*(?:\d[\d,]*(?:\.\d+)?|\.\d+)[ %)]*")
_YEAR: Final = re.compile(r"(?:19|20)\d\d")
# What a cell may gain or lose: a list's numbers, signs from symbol fonts, leaders and spaces.
_DRAWING: Final = re.compile(
    r"(?<![^ ])(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{2,5})\.(?![^ ])"
    rf"|[{SIGNS}_]|[^\w\t$€£¥₩%()△▲−–.-]|\.(?!\d)|(?<!\w)[-–](?![ $(]*\.?\d)"
)
_DIGITS: Final = re.compile(r"\d+")
_HEADER_ROWS: Final = 12
_MOST_CANDIDATES: Final = 500


class Row:
    """A source row and, once it is found, its written line and each of its cells' columns."""

    __slots__ = ("columns", "line", "slots", "texts", "values", "verbatim")

    def __init__(self, slots: list[Slot]) -> None:
        self.slots = slots
        self.texts = [spaced(slot.text) for slot in slots]
        self.values = [at for at in range(1, len(slots)) if _is_value(self.texts[at])]
        self.line = -1
        self.columns: list[int] = []
        self.verbatim = False


def _is_value(text: str) -> bool:
    if not text or len(text) > 30 or text[0].isalpha() or text == "$":
        return False
    if is_bare_number(text):
        return True
    return _VALUE.fullmatch(text) is not None and (len(text) != 4 or not _YEAR.fullmatch(text))


def find_whole(row: Row, written: Written) -> None:
    """Look for a written row with the same characters in the same order."""
    bare = [text.replace(" ", "") for text in row.texts]
    number = written.take_row("".join(bare))
    if number < 0:
        return
    cells = written.lines[number].split("\t")
    row.line = number
    row.verbatim = True
    column = -1
    room = 0
    has_word = False
    for at, text in enumerate(row.texts):
        while room <= 0 and bare[at]:
            column += 1
            room += len(cells[column]) - cells[column].count(" ")
            has_word = False
        room -= len(bare[at])
        row.columns.append(column)
        if text != cells[column]:
            # Two cells with words or digits that now share a cell may have been glued.
            wordy = _has_word(text)
            if text not in cells[column] or (wordy and has_word):
                row.verbatim = False
            has_word = has_word or wordy
    written.used[number] = row.verbatim


def _has_word(text: str) -> bool:
    for character in text:
        if character.isalnum():
            return True
    return False


class LooseFinder:
    """Finds rows whose lines gained or lost something: a filled span, a symbol, dot leaders."""

    def __init__(self, written: Written) -> None:
        self.written = written
        self.texts: dict[int, str] = {}
        self.cursors: dict[int, int] = {}

    def find(self, row: Row) -> None:
        wanted = [_DRAWING.sub("", text) for text in row.texts]
        digits = [run for at in row.values for run in _DIGITS.findall(row.texts[at])]
        candidates = min([self.written.unused_with(run) for run in digits], key=len)
        while candidates and self._is_spent(candidates[-1]):
            candidates.pop()
        for number in reversed(candidates[-_MOST_CANDIDATES:]):
            if self._find_in(number, wanted, row):
                return

    def _text(self, number: int) -> str:
        if number not in self.texts:
            cells = self.written.lines[number].split("\t")
            self.texts[number] = "\t".join([_DRAWING.sub("", cell) for cell in cells])
        return self.texts[number]

    def _is_spent(self, number: int) -> bool:
        cursor = self.cursors.get(number, 0)
        return cursor > 0 and _DIGITS.search(self._text(number), cursor) is None

    def _find_in(self, number: int, wanted: list[str], row: Row) -> bool:
        text = self._text(number)
        cursor = self.cursors.get(number, 0)
        starts: list[int] = []
        for at, piece in enumerate(wanted):
            # A label that a span filled in twice may have the number's digits in it.
            whole = text.find(f"\t{piece}\t", cursor) + 1 if at in row.values else 0
            start = whole or text.find(piece, cursor)
            if start < 0:
                return False
            starts.append(start)
            cursor = start + len(piece)
        self.cursors[number] = cursor
        row.line = number
        row.columns = [text.count("\t", 0, start) for start in starts]
        return True


def misplaced(rows: list[Row], written: Written) -> list[tuple[Row, int]]:
    """The numbers of one source table that left their column or their headers."""
    faults: list[tuple[Row, int]] = []
    headers: list[Slot] = []
    in_header = True
    table = -1
    above: list[str] = []
    columns: dict[int, int] = {}
    for index, row in enumerate(rows):
        if not row.values:
            if in_header and index < _HEADER_ROWS:
                for at, slot in enumerate(row.slots):
                    headers.append(Slot(slot.start, slot.end, row.texts[at].replace(" ", "")))
            continue
        in_header = False
        if row.line < 0 or written.table_starts[row.line] < 0:
            continue
        if written.table_starts[row.line] != table:
            table = written.table_starts[row.line]
            above = written.text_above(row.line) if headers else []
            columns = {}
        for at in row.values:
            slot = row.slots[at]
            place = slot.start << 20 | slot.end
            column = columns.get(place, -1)
            if column < 0 and _is_under_headers(slot, row.columns[at], headers, above):
                columns[place] = row.columns[at]
            elif column != row.columns[at]:
                faults.append((row, at))
    return faults


def _is_under_headers(slot: Slot, column: int, headers: list[Slot], above: list[str]) -> bool:
    """A header that is over no written column became a title, and the words' count covers it."""
    if column >= len(above):
        return True
    for header in headers:
        covers = header.start <= slot.start and slot.end <= header.end
        if covers and header.text not in above[column] and header.text in "\t".join(above):
            return False
    return True

"""The comparison of a source's witness with the written Markdown.

Most lines are found whole, by hash. Only the rest are counted word by word.
"""

import re
from typing import Final

from filingmill_builder.audit.claims import check_claims
from filingmill_builder.audit.rows import LooseFinder, Row, find_whole, misplaced
from filingmill_builder.audit.witness import JOINT, Slot, Witness
from filingmill_builder.audit.words import lost_words, spaced, squeezed
from filingmill_builder.audit.written import Written
from filingmill_builder.model.audit import MOST_MISSING, Audit
from filingmill_builder.model.omissions import Omission

# Some agents cut each number into two cells at its decimal point.
_DECIMALS: Final = re.compile(r"(?<=\d)\s+(?=\.\d)")


def compare(witness: Witness, markdown: str, omissions: list[Omission]) -> Audit:
    """Check words, numbers, rows and columns, and the claims of furniture and repeated headers."""
    return _compare(_Lines(witness), markdown, omissions)


class _Lines:
    """A witness as lines and rows."""

    def __init__(self, witness: Witness) -> None:
        self.lines: list[str] = []
        self.tables: list[list[list[Slot]]] = []
        self.table_lines: list[int] = []
        self.page_starts: list[int] = []
        for entry in witness.entries:
            if entry is None:
                self.page_starts.append(len(self.lines))
            elif isinstance(entry, str):
                if entry and not entry.isspace():
                    self.lines.append(entry)
            elif shown := [row for row in entry if row]:
                self.tables.append(shown)
                self.table_lines.append(len(self.lines))
                self.lines.extend([" ".join([slot.text for slot in row]) for row in shown])


def _compare(witness: _Lines, markdown: str, omissions: list[Omission]) -> Audit:
    written = Written(markdown)
    tables = [[Row(slots) for slots in table] for table in witness.tables]
    texts = _spaced_lines(witness, tables, written)
    excuses = check_claims(texts, witness.page_starts, omissions)
    tally = _Tally(written, excuses.lines, witness.lines, texts)
    done = 0
    for first, rows in zip(witness.table_lines, tables, strict=True):
        tally.add_prose(done, first)
        tally.add_table(rows, first)
        done = first + len(rows)
    tally.add_prose(done, len(texts))
    lost_cells, cell_losses = _lost_cells(tally, squeezed("".join(excuses.texts)))
    lost, word_losses = lost_words(
        tally.unfound, "\n".join([written.unused_text(), *excuses.texts])
    )
    return Audit(
        tally.words,
        max(tally.words - lost, 0),
        tally.cells,
        tally.cells - lost_cells,
        tuple([*excuses.refused, *word_losses, *cell_losses][:MOST_MISSING]),
        tuple(omissions),
    )


def _spaced_lines(witness: _Lines, tables: list[list[Row]], written: Written) -> list[str]:
    """Each line with single spaces, which one that was written just so already has."""
    texts = [""] * len(witness.lines)
    for first, rows in zip(witness.table_lines, tables, strict=True):
        for index, row in enumerate(rows):
            texts[first + index] = " ".join(row.texts)
    for number, line in enumerate(witness.lines):
        if not texts[number]:
            texts[number] = line if "\n" not in line and written.has_prose(line) else spaced(line)
    return texts


class _Tally:
    """The source's words and table numbers, and its lines that were not found whole."""

    def __init__(
        self, written: Written, excused: set[int], lines: list[str], texts: list[str]
    ) -> None:
        self.written = written
        self.excused = excused
        self.lines = lines
        self.texts = texts
        self.words = 0
        self.cells = 0
        self.unfound: list[str] = []
        self.unfound_rows: list[Row] = []
        self.tables: list[list[Row]] = []

    def add_prose(self, start: int, stop: int) -> None:
        for number in range(start, stop):
            text = self.texts[number]
            if text and number not in self.excused:
                self.words += text.count(" ") + 1
                if not self.written.take_prose(text):
                    self.unfound.append(self.lines[number])

    def add_table(self, rows: list[Row], first: int) -> None:
        cells = self.cells
        for index, row in enumerate(rows):
            if first + index in self.excused:
                continue
            text = self.texts[first + index]
            self.words += text.count(" ") + 1
            self.cells += len(row.values)
            if row.values or not self.written.take_prose(text):
                find_whole(row, self.written)
                if not row.verbatim:
                    self.unfound.append(_DECIMALS.sub(JOINT, self.lines[first + index]))
                if row.values and row.line < 0:
                    self.unfound_rows.append(row)
        if self.cells > cells:
            self.tables.append(rows)


def _lost_cells(tally: _Tally, excused: str) -> tuple[int, list[str]]:
    lost = 0
    losses: list[str] = []
    finder = LooseFinder(tally.written)
    for row in tally.unfound_rows:
        finder.find(row)
        if row.line < 0 and squeezed("".join(row.texts)) not in excused:
            lost += len(row.values)
            losses.append(f'the row "{_shown(row)}" is not on one line, whole and in order')
    for rows in tally.tables:
        for row, at in misplaced(rows, tally.written):
            lost += 1
            losses.append(f'{row.texts[at]} left its column in the row "{_shown(row)}"')
    return lost, losses


def _shown(row: Row) -> str:
    return " | ".join([text[:60] for text in row.texts])[:240]

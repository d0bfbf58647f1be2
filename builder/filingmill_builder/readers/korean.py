"""What the readers of HWP and DART share: typed text as paragraphs, and cells on their grid.

Korean writers indent and align with runs of spaces, and line up cells with blank lines.
"""

import re
from typing import Final

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import IMAGE, MATH, Block, Cell, Paragraph, Run, Table
from filingmill_builder.parse.hancom import standard

_SPACES: Final = re.compile(r"[^\S\n]+")
_BREAK: Final = re.compile(r" ?\n[ \n]*")
_UNSEEN: Final = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\ufeff]")
_TAB_WIDTH: Final = 4
_FREE_SLOTS: Final = 4_000
_SLOTS_PER_CELL: Final = 200


class Flow:
    """The blocks of a document's body, a cell or a note."""

    def __init__(self, in_cell: bool = False) -> None:
        self.blocks: list[Block] = []
        self.in_cell = in_cell
        self.blanks = 0

    def add(self, block: Block) -> None:
        if self.blanks:
            if self.in_cell and isinstance(block, Paragraph):
                block.blank_before = self.blanks
            self.blanks = 0
        self.blocks.append(block)

    def add_typed(
        self, runs: list[Run], offset: float, align: int, size: float, marker: str = ""
    ) -> None:
        """Add a paragraph as typed. In a cell it is cut at blank lines, which are counted."""
        for part in _stanzas(runs) if self.in_cell else [runs]:
            start = offset + _leading_width(part) * size / 2
            if shown := tidy_runs(part):
                self.add(Paragraph(shown, start, align, size, 0, marker))
                marker = ""
            else:
                self.blanks += 1


def tidy(text: str) -> str:
    """`text` with single spaces and standard characters. Its ends are not trimmed."""
    if text.isprintable():
        return _SPACES.sub(" ", text) if "  " in text else text
    return _BREAK.sub("\n", _SPACES.sub(" ", _UNSEEN.sub("", standard(text))))


def tidy_runs(runs: list[Run]) -> list[Run]:
    """Runs with tidy text, merged where their style is the same, and with no space at the ends."""
    merged: list[Run] = []
    parts: list[list[str]] = []
    for run in runs:
        if merged and not run.style & (IMAGE | MATH) and _continues(merged[-1], run):
            parts[-1].append(run.text)
        elif run.text:
            merged.append(run)
            parts.append([run.text])
    kept: list[Run] = []
    after_space = True
    for index, run in enumerate(merged):
        text = tidy("".join(parts[index]))
        run.text = text.lstrip(" ") if after_space else text
        if not kept:
            run.text = run.text.lstrip()
        if run.text:
            kept.append(run)
            after_space = run.text[-1] in " \n"
    while kept and kept[-1].text.isspace():
        kept.pop()
    if kept:
        kept[-1].text = kept[-1].text.rstrip()
    return kept


def _continues(last: Run, run: Run) -> bool:
    return last.style == run.style and last.link == run.link


def _leading_width(runs: list[Run]) -> int:
    """How far typed spaces push the first line in, in half-widths of a character."""
    width = 0
    for run in runs:
        for character in run.text:
            if not character.isspace():
                return width
            if character == "\n":
                width = 0
            else:
                width += _TAB_WIDTH if character == "\t" else 2 if character == "\u3000" else 1
    return width


def split_lines(runs: list[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        for number, text in enumerate(run.text.split("\n")):
            if number:
                lines.append([])
            lines[-1].append(Run(text, run.style, run.link))
    return lines


def _stanzas(runs: list[Run]) -> list[list[Run]]:
    """Cut at blank lines, with an empty list for each. `a¶b¶¶c` gives `a¶b`, nothing and `c`."""
    if not any("\n" in run.text for run in runs):
        return [runs]
    found: list[list[Run]] = []
    for line in split_lines(runs):
        if not any(run.style & IMAGE or run.text.strip() for run in line):
            found.append([])
        elif found and found[-1]:
            found[-1] += [Run("\n", found[-1][-1].style, found[-1][-1].link), *line]
        else:
            found.append(line)
    return found if found[-1] else found[:-1]  # a last break starts no line


class TableBuilder:
    """Cells in reading order. One whose place is taken moves right, so no text is covered."""

    def __init__(self) -> None:
        self._rows: list[list[Cell]] = []
        self._free_from: list[int] = []
        self._row = -1
        self._column = 0
        self._slots = _FREE_SLOTS
        self._has_content = False

    def add(self, row: int, cell: Cell) -> None:
        self._slots += _SLOTS_PER_CELL
        if row > self._row or self._row < 0:
            self._row, self._column = max(row, 0), 0
            self._make_room(0)
        row, free_from = self._row, self._free_from
        start = cell.column if cell.column > self._column else self._column
        width = len(free_from)
        while start < width and free_from[start] > row:
            start += 1
        if start < width and cell.colspan == 1 and cell.rowspan == 1:
            self._column = start + 1
        else:
            self._span(cell, start)
        cell.column = start
        self._rows[row].append(cell)
        if cell.blocks:
            self._has_content = True

    def _span(self, cell: Cell, start: int) -> None:
        row, free_from = self._row, self._free_from
        end, bottom = start + max(cell.colspan, 1), row + max(cell.rowspan, 1)
        self._make_room(end)
        for column in range(start, end):
            if free_from[column] > row:
                end = column
                break
            free_from[column] = bottom
        cell.colspan, cell.rowspan = end - start, bottom - row
        self._column = end
        if cell.rowspan > 1:
            _close_up(cell)

    def _make_room(self, width: int) -> None:
        if max(width, len(self._free_from), 1) * (self._row + 1) > self._slots:
            raise InputError(
                "is damaged: a table has far more rows and columns than its cells fill"
            )
        while len(self._rows) <= self._row:
            self._rows.append([])
        while len(self._free_from) < width:
            self._free_from.append(0)

    def blocks(self) -> list[Block]:
        """The table, or nothing if all of its cells are empty."""
        if not self._has_content:
            return []
        height = len(self._rows)
        if max(self._free_from) > height:
            for top, row in enumerate(self._rows):
                for cell in row:
                    cell.rowspan = min(cell.rowspan, height - top)
        return [Table(self._rows)]


def _close_up(cell: Cell) -> None:
    """A tall label is typed a syllable to a line, and read as one word."""
    lines = [block for block in cell.blocks if isinstance(block, Paragraph) and not block.marker]
    if len(lines) == len(cell.blocks) and all(len(line.runs) == 1 for line in lines):
        syllables = [line.text for line in lines]
        if len(lines) > 1 and all(len(one) == 1 and "가" <= one <= "힣" for one in syllables):
            lines[0].runs = [Run("".join(syllables), lines[0].runs[0].style)]
            del cell.blocks[1:]

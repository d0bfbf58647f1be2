"""What the readers of HWP and DART share: typed text as paragraphs.

Korean writers indent and align with runs of spaces, and line up cells with blank lines.
"""

import re
from typing import Final

from filingmill_builder.model.blocks import IMAGE, MATH, Block, Cell, Paragraph, Run
from filingmill_builder.model.runs import split_lines
from filingmill_builder.parse.hancom import standard

_SPACES: Final = re.compile(r"[^\S\n]+")
_BREAK: Final = re.compile(r" ?\n[ \n]*")
_UNSEEN: Final = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\ufeff]")
_TAB_WIDTH: Final = 4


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


def close_up(cell: Cell) -> Cell:
    """A tall label is typed a syllable to a line, and read as one word."""
    if cell.rowspan < 2:
        return cell
    lines = [block for block in cell.blocks if isinstance(block, Paragraph) and not block.marker]
    if len(lines) == len(cell.blocks) and all(len(line.runs) == 1 for line in lines):
        syllables = [line.text for line in lines]
        if len(lines) > 1 and all(len(one) == 1 and "가" <= one <= "힣" for one in syllables):
            lines[0].runs = [Run("".join(syllables), lines[0].runs[0].style)]
            del cell.blocks[1:]
    return cell

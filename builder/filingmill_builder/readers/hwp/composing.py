"""Putting paragraphs, notes and anchored objects in reading order, alike for all three formats."""

import re
from typing import Final

from filingmill_builder.model.blocks import (
    IMAGE,
    RAISED,
    Block,
    Heading,
    Paragraph,
    Run,
    block_text,
    text_of,
)
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.readers.hwp.numbering import DEFAULT_OUTLINE, Numbering
from filingmill_builder.readers.hwp.styles import (
    BULLETED,
    OUTLINE,
    PLAIN_CHARACTERS,
    CharShape,
    ParaShape,
    Styles,
)
from filingmill_builder.readers.korean.spacing import leading_width, tidy, tidy_runs

IN_LINE: Final = -1
"""The `drop` of an object that is set as a character."""
ABOVE: Final = -2

_SMALL_DROP: Final = 600
_LONGEST_HEADING: Final = 60
_LINK: Final = re.compile(r"(?:https?://|mailto:)[^\s;|]+")


def drop_of(as_character: bool, pushes_text: bool, offset: int) -> int:
    """Where an object stands: in its line, above its paragraph, or this far below the top of it."""
    if as_character:
        return IN_LINE
    return ABOVE if pushes_text and offset < _SMALL_DROP else max(offset, 0)


def link_of(command: str) -> str:
    """The address in a hyperlink field's command, unless it points to a file or a bookmark."""
    address = _LINK.match(command.replace("\\", ""))
    return address[0] if address else ""


def picture(file_name: str) -> Paragraph:
    return Paragraph([Run("그림", IMAGE, file_name)])


class Composer:
    """The document so far, and what waits to be placed in it.

    A footnote follows the paragraph or table that cites it. Endnotes, footers and master pages
    close the document, and a header stands once, where it is defined.
    """

    def __init__(self, styles: Styles) -> None:
        self.styles = styles
        self.blocks: list[Block] = []
        self.omissions: list[Omission] = []
        self.footnotes: list[Block] = []
        self.closing: list[Block] = []
        self.outline_id = 1
        self.note_mark = ""
        self._outline = Numbering(DEFAULT_OUTLINE)
        self._numberings = {key: Numbering(levels) for key, levels in styles.numberings.items()}

    def place_footnotes(self) -> None:
        if self.footnotes:
            self.blocks.extend(self.footnotes)
            self.footnotes.clear()

    def finish(self) -> list[Block]:
        # A footer's page number leaves only its dashes.
        closing = [
            block
            for block in self.closing
            if not isinstance(block, Paragraph) or block.text.strip("-/ ")
        ]
        return self.blocks + self.footnotes + closing

    def hide(self, blocks: list[Block]) -> None:
        """Leave out a memo or a hidden comment, neither of which is printed."""
        text = "\n".join([block_text(block) for block in blocks])
        if text.strip():
            self.omissions.append(Omission(Reason.HIDDEN, text))

    def add_simple(self, text: str, look: CharShape, shape: ParaShape, blocks: list[Block]) -> None:
        """Add a paragraph of one style with nothing anchored in it, as nearly all are."""
        if shape.head or text[:1].isspace():
            self.add([Run(text, look.style)], look.size, shape, self.label(shape), blocks)
            return
        text = tidy(text).strip()
        if text:
            blocks.append(Paragraph([Run(text, look.style)], shape.offset, shape.align, look.size))

    def add(
        self, runs: list[Run], size: float, shape: ParaShape, label: str, blocks: list[Block]
    ) -> None:
        offset = shape.offset + leading_width(runs) * size / 2
        runs = tidy_runs(runs)
        if not runs:
            return
        if shape.head == OUTLINE and blocks is self.blocks and _is_title(text_of(runs)):
            blocks.append(
                Heading(min(shape.level + 1, 6), [Run(f"{label} {text_of(runs)}".strip())])
            )
        else:
            blocks.append(Paragraph(runs, offset, shape.align, size, 0, label))

    def label(self, shape: ParaShape) -> str:
        """The paragraph's bullet or number. Asking counts the paragraph."""
        if not shape.head:
            return ""
        if shape.head == BULLETED:
            return tidy(self.styles.bullets.get(shape.list_id, "")).strip()
        if shape.head == OUTLINE:
            numbering: Numbering | None = self._numberings.get(self.outline_id, self._outline)
        else:
            numbering = self._numberings.get(shape.list_id)
        return tidy(numbering.next_label(shape.level)).strip() if numbering else ""


def _is_title(text: str) -> bool:
    """Outline levels are also used to number ordinary clauses."""
    return 0 < len(text) <= _LONGEST_HEADING and not text.endswith(("다.", "함.", "음.", "임."))


class Line:
    """A paragraph being read, which adds itself and what is anchored in it to `blocks`."""

    def __init__(self, composer: Composer, shape: ParaShape, blocks: list[Block]) -> None:
        self.look: CharShape = PLAIN_CHARACTERS
        self.added_style = 0
        self._composer = composer
        self._shape = shape
        self._blocks = blocks
        self._label = composer.label(shape)
        self._runs: list[Run] = []
        self._size = 0.0
        self._longest = 0
        self._links: list[str] = [""]
        self._below: list[tuple[int, list[Block]]] = []

    def write(self, text: str, style: int = 0) -> None:
        if not text:
            return
        self._runs.append(Run(text, self.look.style | self.added_style | style, self._links[-1]))
        length = len(text.strip())
        if length > self._longest:
            self._longest, self._size = length, self.look.size

    def open_field(self, link: str) -> None:
        self._links.append(link or self._links[-1])

    def close_field(self) -> None:
        if len(self._links) > 1:
            self._links.pop()

    def cite(self, mark: str, note: list[Block], is_endnote: bool) -> None:
        self._runs.append(Run(mark, RAISED))
        (self._composer.closing if is_endnote else self._composer.footnotes).extend(note)

    def anchor(self, blocks: list[Block], drop: int) -> None:
        if not blocks:
            self.write(" " if drop == IN_LINE else "")
            return
        only = blocks[0]
        if drop == IN_LINE and len(blocks) == 1 and isinstance(only, Paragraph):
            self._runs.extend([Run(f" {only.marker} "), *only.runs, Run(" ")])
            self._size = self._size or only.size
        elif drop == IN_LINE:
            self._flush()
            self._blocks.extend(blocks)
        elif drop == ABOVE:
            self._blocks.extend(blocks)
        else:
            self._below.append((drop, blocks))

    def finish(self) -> None:
        self._flush()
        if self._below:
            for _, blocks in sorted(self._below, key=lambda anchored: anchored[0]):
                self._blocks.extend(blocks)

    def _flush(self) -> None:
        if self._runs:
            count = len(self._blocks)
            size = self._size or self.look.size
            self._composer.add(self._runs, size, self._shape, self._label, self._blocks)
            self._runs = []
            if len(self._blocks) > count:
                self._label = ""

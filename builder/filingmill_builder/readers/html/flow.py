"""Text as it flows into paragraphs: spaces collapse, and equal styles merge into one run."""

import re
from typing import Final

from filingmill_builder.base.characters import printable_words, single_spaced
from filingmill_builder.model.blocks import IMAGE, Block, Paragraph, Run
from filingmill_builder.readers.html.look import Look
from filingmill_builder.readers.html.style import KEEPS_SPACES
from filingmill_builder.readers.html.typed import (
    TypedText,
    fence_typed_tables,
    fixed_block,
    typed_line,
)

# Invisible characters go. Controls 128 to 159 are Windows-1252 that was taken for Latin-1.
_ODD: Final = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x9f\u00ad\u200b\u200e\u200f\u2060-\u2063\ufeff]")
_EMS: Final = {"\u2002": 0.5, "\u2003": 1.0, "\u2007": 0.5, "\u3000": 1.0}
_SPACE_EMS: Final = 0.25
_CHARACTER_EMS: Final = 0.6
_SMALLEST_LINE: Final = 4.0
_MOST_LINKS: Final = 500
_NO_PARAGRAPH: Final = Paragraph([])


def _restored(match: re.Match[str]) -> str:
    code = ord(match.group())
    return bytes([code]).decode("cp1252", "ignore") if 0x80 <= code <= 0x9F else ""


def _width(spaces: str) -> float:
    """Return the ems that white space takes up at the start of a line."""
    width = 0.0
    collapses = True
    for at in range(len(spaces)):
        code = ord(spaces[at])
        if code > ord(" "):
            width += _SPACE_EMS if code == 0xA0 else _EMS.get(spaces[at], _SPACE_EMS)
            collapses = False
        elif not collapses:
            width += _SPACE_EMS
            collapses = True
    return width


class Place:
    """Where a walk is: its node, its fact, and the anchors passed, `given` of them to a block."""

    def __init__(self) -> None:
        self.index = 0
        self.anchors: list[str] = []
        self.given = 0
        self.fact = ""

    def give_anchors(self, block: Block) -> None:
        if self.given < len(self.anchors) and len(block.anchors) < _MOST_LINKS:
            block.anchors = block.anchors + tuple(self.anchors[self.given :])
            self.given = len(self.anchors)


class Flow:
    """Collects the blocks of a page or a cell. It is `ruled` once a line is drawn under them."""

    def __init__(self, place: Place) -> None:
        self.blocks: list[Block] = []
        self.marker = ""
        self.ruled = False
        self.boxes_width = 0.0
        """The stated widths of the floats or flex items in this line."""
        self.only_floats = False
        """The line holds only left floats, so that a block which follows starts beside them."""
        self._place = place
        self._paragraph = _NO_PARAGRAPH
        self._parts: list[str] = []
        self._flags = 0
        self._link = ""
        self._gap = ""
        self._lead = 0.0
        self.blank_lines = 0
        self._line_takes_room = False
        self._fixed = TypedText()
        self._fixed_origin = self._fixed_end = 0
        self._line = TypedText()
        self._typed: dict[Block, list[str]] | None = None

    def restart(self) -> None:
        """Leave the blocks so far to whoever took them, and serve another cell."""
        if self.blocks:
            self.blocks = []
        self.marker = ""
        self.ruled = False
        self.blank_lines = 0

    def finish(self) -> list[Block]:
        self.end_paragraph()
        if self._typed is not None:
            self.blocks = fence_typed_tables(self.blocks, self._typed)
            self._typed = None
        return self.blocks

    def is_in_line(self) -> bool:
        return len(self._parts) > 0 and self._gap != "\n"

    def holds_only_a_dash(self) -> bool:
        return len(self._parts) == 1 and self._parts[0] in "-–—" and not self._paragraph.runs

    def follows_digit(self) -> bool:
        parts = self._fixed.parts or ([] if self._gap else self._parts)
        return len(parts) > 0 and parts[-1][-1:].isdigit()

    def add_text(self, text: str, look: Look) -> None:
        words = printable_words(text)
        if words is None:
            if _ODD.search(text) is not None:
                text = _ODD.sub(_restored, text)
                self._line_takes_room = look.size >= _SMALLEST_LINE
            words = single_spaced(text)
        if not words:
            self.add_spaces(text, look)
            return
        if ord(text[0]) != ord(words[0]):
            self.add_spaces(text[: text.find(words[0])], look)
        self._add(words, look.flags, look.link, look)
        self._gap = "" if ord(text[-1]) == ord(words[-1]) else " "

    def add_spaces(self, spaces: str, look: Look) -> None:
        if self.is_in_line():
            if spaces:
                self._gap = " "
        elif not spaces.isascii():
            self._lead += _width(spaces) * look.size
            self._line_takes_room = look.size >= _SMALLEST_LINE

    def add_gap(self, width: float) -> None:
        """Add room made by a margin or a box: a space within a line, an indent at its start."""
        if self._fixed.parts:
            if not self._fixed.parts[-1][-1:].isspace():
                self._fixed.add(" ", 0)
        elif self.is_in_line():
            self._gap = " "
            if self._line.parts:
                self._line.add(" ", 0)
        else:
            self._lead += width

    def add_unseen(self, text: str, look: Look) -> None:
        """Add the room that unseen text takes."""
        if look.fixed:
            self.add_fixed(re.sub(r"\S", " ", text), 0)
            return
        self.add_gap(len(text.strip()) * look.size * _SPACE_EMS * 2)
        self._line_takes_room = look.size >= _SMALLEST_LINE
        if look.monospace:
            self._line.add("\xa0" * len(text.strip()), 0)

    def add_picture(self, description: str, file: str, look: Look) -> None:
        self._add(single_spaced(description), IMAGE, file, look)
        self._gap = ""

    def note_typed(self, text: str, look: Look) -> None:
        """Keep `text` with its spaces too, in case this line turns out to be a row of a table."""
        if not self._line.parts:
            margin = (look.margin + look.text_indent) / (max(look.size, 1.0) * _CHARACTER_EMS)
            self._line.add("\xa0" * min(round(margin), 80), 0)
        if look.white_space == KEEPS_SPACES:
            text = text.replace(" ", "\xa0")
        else:
            text = text.replace("\t", " ")
        self._line.add(_ODD.sub(_restored, text), look.flags)

    def add_fixed(self, text: str, flags: int) -> None:
        """Add text of a `<pre>`, which is kept to the column."""
        if self._parts:
            self.end_paragraph()
        if not self._fixed.parts:
            self._fixed_origin = self._place.index
        self._fixed_end = self._place.index + 1
        self._fixed.add(text, flags)

    def end_fixed(self) -> None:
        if self._fixed.parts:
            block = fixed_block(self._fixed.take(), self._fixed_origin, self._fixed_end)
            if block is not None:
                self._place.give_anchors(block)
                self.blocks.append(block)

    def break_line(self, look: Look) -> None:
        if self._fixed.parts:
            self._fixed.add("\n", 0)
        elif self.is_in_line():
            self._end_line()
            self._gap = "\n"
        else:
            self._line_takes_room = look.size >= _SMALLEST_LINE
            self.end_paragraph()

    def end_paragraph(self) -> None:
        if self._line_takes_room and not self.is_in_line():
            self.blank_lines += 1
        self._end_line()
        if self._parts:
            self._end_run()
            self._gap = ""
        elif self._fixed.parts and not self._fixed.parts[-1].endswith("\n"):
            self._fixed.add("\n", 0)

    def add_block(self, block: Block) -> None:
        self.end_paragraph()
        self.end_fixed()
        self.blocks.append(block)
        self.blank_lines = 0

    def _end_line(self) -> None:
        if self._line.parts:
            line = self._line.take()
            if self.is_in_line():
                if self._typed is None:
                    self._typed = {}
                self._typed.setdefault(self._paragraph, []).append(typed_line(line))
        self._lead = self.boxes_width = 0.0
        self._line_takes_room = self.only_floats = False

    def _add(self, text: str, flags: int, link: str, look: Look) -> None:
        if self._lead > 0.0 and self._gap == "\n":
            self._end_run()  # only a paragraph can be indented, so this line starts one
        if not self._parts:
            self._start_paragraph(look)
        elif self._flags == IMAGE:
            self._end_run()
            if flags != IMAGE:
                text = self._gap + text
            elif self._gap:
                self._paragraph.runs.append(Run(self._gap))
        else:
            if self._gap:
                self._parts.append(self._gap)
            if flags != self._flags or link != self._link:
                self._end_run()
        self._flags = flags
        self._link = link
        self._parts.append(text)
        self.only_floats = False
        paragraph = self._paragraph
        paragraph.origin_end = self._place.index + 1
        self._place.give_anchors(paragraph)
        if self._place.fact and not paragraph.fact:
            paragraph.fact = self._place.fact
        if (
            look.target
            and len(paragraph.targets) < _MOST_LINKS
            and look.target not in paragraph.targets
        ):
            paragraph.targets = (*paragraph.targets, look.target)

    def _start_paragraph(self, look: Look) -> None:
        self.end_fixed()
        offset = look.margin + look.text_indent + self._lead
        paragraph = self._paragraph = Paragraph([], offset, look.align, look.size, 0, self.marker)
        paragraph.origin = self._place.index
        paragraph.blank_before = self.blank_lines
        self.blocks.append(paragraph)
        self.marker = ""
        self._lead = 0.0
        self.blank_lines = 0

    def _end_run(self) -> None:
        parts = self._parts
        text = parts.pop() if len(parts) == 1 else "".join(parts)
        self._paragraph.runs.append(Run(text, self._flags, self._link))
        if parts:
            self._parts = []

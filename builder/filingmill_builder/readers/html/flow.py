"""Text as it flows into paragraphs: spaces collapse, and equal styles merge into one run."""

import re
from typing import Final

from filingmill_builder.base.characters import single_spaced
from filingmill_builder.model.blocks import IMAGE, Block, Fixed, Paragraph, Run
from filingmill_builder.readers.html.look import Look

# Invisible characters go. Controls 128 to 159 are Windows-1252 that was taken for Latin-1.
_ODD: Final = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x9f\u00ad\u200b\u200e\u200f\u2060-\u2063\ufeff]")
_BLANK_LINES: Final = re.compile(r"\n{3,}")
_EMS: Final = {"\xa0": 0.25, "\u2002": 0.5, "\u2003": 1.0, "\u2007": 0.5, "\u3000": 1.0}
_SPACE_EMS: Final = 0.25


def _restored(match: re.Match[str]) -> str:
    code = ord(match.group())
    return bytes([code]).decode("cp1252", "ignore") if 0x80 <= code <= 0x9F else ""


def _width(spaces: str) -> float:
    """The ems that white space takes up at the start of a line."""
    width = 0.0
    collapses = True
    for character in spaces:
        if character not in " \n\t\r\f":
            width += _EMS.get(character, _SPACE_EMS)
            collapses = False
        elif not collapses:
            width += _SPACE_EMS
            collapses = True
    return width


class Flow:
    """Collects the blocks of a page or a cell. It is `ruled` once a line is drawn under them."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.marker = ""
        self.ruled = False
        self._runs: list[Run] = []
        self._parts: list[str] = []
        self._fixed: list[str] = []
        self._flags = 0
        self._link = ""
        self._gap = ""
        self._lead = 0.0

    def restart(self) -> None:
        """Leave the blocks so far to whoever took them, and serve another cell."""
        if self.blocks:
            self.blocks = []
        self.marker = ""
        self.ruled = False

    def add_text(self, text: str, look: Look) -> None:
        words = single_spaced(text)
        if "\x85" in text or (not words.isprintable() and _ODD.search(words) is not None):
            text = _ODD.sub(_restored, text)
            words = single_spaced(text)
        if not words:
            self.add_spaces(text, look)
            return
        if text[0].isspace():
            self.add_spaces(text[: len(text) - len(text.lstrip())], look)
        self._add(words, look.flags, look.link, look)
        self._gap = " " if text[-1].isspace() else ""

    def add_spaces(self, spaces: str, look: Look) -> None:
        if self._parts and self._gap != "\n":
            if spaces:
                self._gap = " "
        elif not spaces.isascii():
            self._lead += _width(spaces) * look.size

    def add_gap(self, width: float) -> None:
        """Room made by a margin or an empty box: a space within a line, an indent at its start."""
        if self._parts and self._gap != "\n":
            self._gap = " "
        else:
            self._lead += width

    def add_picture(self, description: str, file: str, look: Look) -> None:
        self._add(single_spaced(description), IMAGE, file, look)
        self._gap = ""

    def add_fixed(self, text: str) -> None:
        """Text of a `<pre>`, which is kept to the column."""
        if self._parts:
            self.end_paragraph()
        self._fixed.append(text)

    def end_fixed(self) -> None:
        if self._fixed:
            text = "".join(self._fixed).replace("\xa0", " ").replace("\u200b", "").expandtabs()
            self._fixed = []
            text = "\n".join([line.rstrip() for line in text.splitlines()]).strip("\n")
            if text:
                self.blocks.append(Fixed(_BLANK_LINES.sub("\n\n", text)))

    def break_line(self) -> None:
        if self._fixed:
            self._fixed.append("\n")
        elif self._gap == "\n":
            self.end_paragraph()
        elif self._parts:
            self._gap = "\n"
        self._lead = 0.0

    def end_paragraph(self) -> None:
        if self._parts:
            self._end_run()
            self._gap = ""
        elif self._fixed and not self._fixed[-1].endswith("\n"):
            self._fixed.append("\n")
        self._lead = 0.0

    def add_block(self, block: Block) -> None:
        self.end_paragraph()
        self.end_fixed()
        self.blocks.append(block)

    def _add(self, text: str, flags: int, link: str, look: Look) -> None:
        if self._lead > 0.0 and self._gap == "\n":
            lead = self._lead
            self.end_paragraph()  # only a paragraph can be indented
            self._lead = lead
        if not self._parts:
            self.end_fixed()
            self._runs = []
            offset = look.margin + look.text_indent + self._lead
            self.blocks.append(Paragraph(self._runs, offset, look.align, look.size, 0, self.marker))
            self.marker = ""
            self._lead = 0.0
        elif self._flags == IMAGE:
            self._end_run()
            if flags != IMAGE:
                text = self._gap + text
            elif self._gap:
                self._runs.append(Run(self._gap))
        else:
            if self._gap:
                self._parts.append(self._gap)
            if flags != self._flags or link != self._link:
                self._end_run()
        self._flags = flags
        self._link = link
        self._parts.append(text)

    def _end_run(self) -> None:
        parts = self._parts
        text = parts.pop() if len(parts) == 1 else "".join(parts)
        self._runs.append(Run(text, self._flags, self._link))
        if parts:
            self._parts = []

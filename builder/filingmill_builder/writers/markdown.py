"""The one writer: blocks of the model as MultiMarkdown or GFM."""

import re
from collections.abc import Iterable
from typing import Final

from filingmill_builder.model.blocks import (
    BULLET,
    Block,
    Fixed,
    Heading,
    Notice,
    Paragraph,
    Records,
    Table,
)
from filingmill_builder.writers.escaping import escape, escape_line_start
from filingmill_builder.writers.inline import write_lines
from filingmill_builder.writers.tables import INDENT, write_records, write_table

_BACKTICKS: Final = re.compile(r"```+")
_LIST_NUMBER: Final = re.compile(r"(?:0|[1-9]\d{0,8})[.)]")
_LINE_BREAK: Final = "  \n"
_DEEPEST_HEADING: Final = 6
_FENCE: Final = "```"
_BULK: Final = 2_000_000


def write(
    blocks: Iterable[Block],
    dialect: str = "mmd",
    heading_shift: int = 0,
    written: list[Block] | None = None,
) -> str:
    """Blocks with a blank line between them, and their headings `heading_shift` levels deeper.

    Each block that shows anything is given its `start` and `end`, and is added to `written`.
    """
    lists = _OpenLists()
    pieces: list[str] = []
    end = 0
    last: Block | None = None
    for block in blocks:
        separator = "\n\n"
        if isinstance(block, Paragraph):
            after_bullet = lists.ends_with_bullet()
            text = _paragraph(block, lists, dialect)
            if after_bullet and lists.ends_with_bullet():
                separator = "\n"
        else:
            text = _other(block, dialect, heading_shift)
            if text:
                lists.close()
            if isinstance(block, Records) and block.continued:
                separator = "\n"
            elif isinstance(block, Fixed) and text and last is not None and _joins(last, block):
                pieces[-1] = pieces[-1].removesuffix("\n" + _FENCE)
                last.end = end = end - len(_FENCE) - 1
                separator, text = block.joint, text.removeprefix(_FENCE + "\n")
        if text:
            if separator == "\n\n" and dialect == "mmd" and _would_join_table(last, text):
                separator = "\n\n\n"
            last = block
            if pieces:
                pieces.append(separator)
                end += len(separator)
            pieces.append(text)
            block.start = end
            block.end = end = end + len(text)
            if written is not None:
                _keep(block, written)
    if pieces:
        pieces.append("\n")
    return "".join(pieces)


def _would_join_table(last: Block | None, text: str) -> bool:
    """Whether MultiMarkdown 6 would take `text`, one blank line after `last`, as part of a table.

    To it, a line with a `|` is one more row, and `[Reserved]` is the table's caption.
    """
    if not isinstance(last, Table) and not isinstance(last, Records):
        return False
    if text[0] in "|[":
        return True
    return not text.startswith(("#", _FENCE)) and "|" in text.partition("\n")[0]


def _joins(last: Block, block: Fixed) -> bool:
    """Whether `block` goes on in the fence of the `last`. Text with backticks needs its own."""
    if not block.joint or not isinstance(last, Fixed):
        return False
    return _FENCE not in last.text and _FENCE not in block.text


def _keep(block: Block, written: list[Block]) -> None:
    """The batches of a table become one block, which in a bulk form keeps no rows."""
    last = written[-1] if written else None
    if not isinstance(block, Records):
        written.append(block)
    elif block.continued and isinstance(last, Records):
        last.end = block.end
        last.rows = last.rows + block.rows if block.end < _BULK else []
    else:
        if block.end >= _BULK:
            block.rows = []
        written.append(block)


class _OpenLists:
    """The markers of the list items that the next item may follow or stand inside."""

    def __init__(self) -> None:
        self.markers: list[str] = []

    def close(self) -> None:
        if self.markers:
            self.markers = []

    def ends_with_bullet(self) -> bool:
        return len(self.markers) > 0 and self.markers[-1] == BULLET

    def open(self, marker: str, level: int) -> str:
        """What starts the item's line, or nothing where a reader would show another number."""
        level = min(level, len(self.markers))
        if marker != BULLET:
            if _LIST_NUMBER.fullmatch(marker) is None:
                return ""
            last = self.markers[level] if level < len(self.markers) else BULLET
            if last[-1] == marker[-1] and int(last[:-1]) + 1 != int(marker[:-1]):
                return ""
        del self.markers[level:]
        margin = " " * sum([len(outer) + 1 for outer in self.markers])
        self.markers.append(marker)
        return margin + marker + " "


def _paragraph(paragraph: Paragraph, lists: _OpenLists, dialect: str) -> str:
    lines = write_lines(paragraph.runs, False, dialect)
    if paragraph.marker:
        start = lists.open(paragraph.marker, paragraph.indent) if lines else ""
        if start:
            separator = _LINE_BREAK + " " * len(start)
            return start + separator.join([escape_line_start(line) for line in lines])
        if paragraph.marker != BULLET:
            lines[:1] = [" ".join([escape(paragraph.marker), *lines[:1]])]
    if not lines:
        return ""
    lists.close()
    if paragraph.indent:
        margin = INDENT * paragraph.indent
        return _LINE_BREAK.join([margin + line for line in lines])
    if len(lines) == 1:
        return escape_line_start(lines[0])
    return _LINE_BREAK.join([escape_line_start(line) for line in lines])


def _other(block: Block, dialect: str, heading_shift: int) -> str:
    if isinstance(block, Table):
        return write_table(block, dialect)
    if isinstance(block, Heading):
        return _heading(block, dialect, heading_shift)
    if isinstance(block, Records):
        return write_records(block, dialect)
    if isinstance(block, Fixed):
        return _fenced(block.text)
    if isinstance(block, Notice):
        return f"*[{escape(block.text.strip(), False)}]*"
    return ""


def _heading(heading: Heading, dialect: str, shift: int) -> str:
    text = " ".join(write_lines(heading.runs, False, dialect))
    if not text:
        return ""
    if text.endswith("#"):
        text = text[:-1] + "\\#"  # or it would be taken for the heading's closing mark
    return "#" * min(heading.level + shift, _DEEPEST_HEADING) + " " + text


def _fenced(text: str) -> str:
    if not text or text.isspace():
        return ""
    longest = max([len(ticks) for ticks in _BACKTICKS.findall(text)], default=2)
    fence = "`" * (longest + 1)
    return fence + "\n" + text.strip("\n") + "\n" + fence

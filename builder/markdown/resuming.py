"""What a block needs around it when it is cut: a header, a fence, or the styles left open."""

import re
from bisect import bisect_right
from functools import cached_property

from builder.markdown.blocks import Kind, Span

_DIVIDER = re.compile(r"^\|(?::?-+:?\|)+$\n?", re.M)
_SLOT = re.compile(r"\|((?:\\.|[^|\\])*)(?=\|)")
_CONTINUED = "^^"
_STYLE = re.compile(r"\\.|\*\*|[*^~]|</?(?:b|i|u|s|sup|sub|em|strong)>")
_UNIT = re.compile(
    r"단\s*위\s*[:：]|[(\[]\s*단\s*위"
    r"|\([^()\d]{0,20}(?:[천만억조] ?[원불명]|달러|%)[^()\d]{0,20}\)"
    r"|\b(?:in|[$]\s*in)\s+(?:thousands|millions|billions)\b|\(\s*[$]?\s*000'?s?\b",
    re.I,
)


def is_unit_caption(text: str) -> bool:
    """Whether `text` states a table's unit, as `(단위: 백만원)` and `(In thousands)` do."""
    return _UNIT.search(text) is not None


class Frame:
    """A block. Its lines from `first_line` up to `last_line` may each end a piece."""

    def __init__(self, markdown: str, block: Span, caption: str) -> None:
        self.markdown = markdown
        self.block = block
        self.caption = caption
        self.first_line = self.last_line = block.start

    def opening(self, position: int) -> tuple[str, str]:
        """What a piece that starts at `position` starts with, and the source's text it replaces."""
        raise NotImplementedError

    def closing(self, position: int) -> str:
        """What a piece that ends at `position` ends with."""
        return ""

    def _line_before(self, position: int) -> int:
        """The start of the last line with text before `position`."""
        while self.markdown[position - 1] == "\n" and position > self.block.start:
            position -= 1
        return max(self.markdown.rfind("\n", self.block.start, position) + 1, self.block.start)


def frame_of(markdown: str, block: Span, caption: str) -> Frame:
    if block.kind is Kind.TABLE:
        return _Table(markdown, block, caption)
    if block.kind is Kind.FENCE:
        return _Fence(markdown, block, caption)
    return _Prose(markdown, block, caption)


class _Table(Frame):
    def __init__(self, markdown: str, block: Span, caption: str) -> None:
        super().__init__(markdown, block, caption)
        divider = _DIVIDER.search(markdown, block.start, block.end)
        self.first_line = divider.end() if divider else block.start
        self.last_line = self._line_before(block.end)
        self._filled = (self.first_line, self._slots(self.first_line))

    def opening(self, position: int) -> tuple[str, str]:
        if position == self.block.start:
            return self.caption, ""
        header = self.caption + self.markdown[self.block.start : self.first_line]
        row = self._row(position)
        if _CONTINUED not in row:
            return header, ""
        return f"{header}|{'|'.join(self._fill(position))}|", row

    def _fill(self, position: int) -> list[str]:
        """A row's slots, with the text of each cell that reaches it from above."""
        line, slots = self._filled
        if line > position:
            line, slots = self.first_line, self._slots(self.first_line)
        while line < position:
            line = self.markdown.index("\n", line) + 1
            above, slots = slots, self._slots(line)
            for column, slot in enumerate(slots[: len(above)]):
                if slot == _CONTINUED:
                    slots[column] = above[column] or " "
        self._filled = (line, slots)
        return slots

    def _row(self, position: int) -> str:
        end = self.markdown.find("\n", position, self.block.end)
        return self.markdown[position : self.block.end if end < 0 else end]

    def _slots(self, position: int) -> list[str]:
        return _SLOT.findall(self._row(position))


class _Fence(Frame):
    def __init__(self, markdown: str, block: Span, caption: str) -> None:
        super().__init__(markdown, block, caption)
        self.first_line = markdown.find("\n", block.start, block.end) + 1 or block.end
        self.last_line = self._line_before(self._line_before(block.end))
        self._fence = markdown[block.start : self.first_line]

    def opening(self, position: int) -> tuple[str, str]:
        return self.caption + (self._fence if position > self.block.start else ""), ""

    def closing(self, position: int) -> str:
        mark = self._fence[0]
        return mark * self._fence.count(mark) + "\n" if position < self.block.end else ""


class _Prose(Frame):
    def opening(self, position: int) -> tuple[str, str]:
        if position == self.block.start:
            return "", ""
        marks = "".join(self._open_at(position))
        # A marker before a space would not parse.
        return marks, " " if marks and self.markdown[position] == " " else ""

    def closing(self, position: int) -> str:
        if position == self.block.end:
            return ""
        return "".join(mark.replace("<", "</") for mark in reversed(self._open_at(position)))

    def _open_at(self, position: int) -> tuple[str, ...]:
        ends, states = self._styles
        return states[bisect_right(ends, position)]

    @cached_property
    def _styles(self) -> tuple[list[int], list[tuple[str, ...]]]:
        """Where each style marker ends, and the styles that are open before and after each."""
        ends: list[int] = []
        states: list[tuple[str, ...]] = [()]
        for found in _STYLE.finditer(self.markdown, self.block.start, self.block.end):
            mark, state = found[0].replace("</", "<"), states[-1]
            if mark[0] != "\\":
                ends.append(found.end())
                closed = tuple(other for other in state if other != mark)
                states.append(closed if mark in state else (*state, mark))
        return ends, states

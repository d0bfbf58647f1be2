"""What a block needs around it when it is cut: a header, a fence, or the styles left open."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import Protocol

from filingmill_builder.retrieval.blocks import Span
from filingmill_builder.retrieval.captions import Caption
from filingmill_builder.retrieval.typed import Passage

_DIVIDER = re.compile(r"^\|(?::?-+:?\|)+$\n?", re.M)
_SLOT = re.compile(r"\|((?:\\.|[^|\\])*)(?=\|)")
_CONTINUED = "^^"
_STYLE = re.compile(
    r"(\\.|\]\([^\s()]*\)|(?<= )\*(?= ))|\*\*|[*^~]|</?(?:b|i|u|s|sup|sub|em|strong)>"
)


class Frame(Protocol):
    def opening(self, position: int, brief: bool = False) -> tuple[str, str]:
        """What a piece that starts at `position` starts with, and the source's text it replaces.

        A `brief` opening leaves out what a row can be read without.
        """

    def closing(self, position: int) -> str:
        """What a piece that ends at `position` ends with."""


def first_row(markdown: str, table: Span) -> int:
    divider = _DIVIDER.search(markdown, table.start, table.end)
    return divider.end() if divider else table.start


class TableFrame:
    def __init__(self, markdown: str, block: Span, caption: Caption) -> None:
        self._markdown = markdown
        self._block = block
        self._caption = caption
        self.body = first_row(markdown, block)
        self._filled = (self.body, self._slots(self.body))

    def opening(self, position: int, brief: bool = False) -> tuple[str, str]:
        markdown, caption = self._markdown, self._caption
        if position == caption.start:
            return caption.carried, ""
        if brief:
            header = caption.unit + markdown[self._block.start : self.body]
        else:
            header = caption.carried + markdown[caption.start : self.body]
        row = self._row(position)
        if _CONTINUED not in row:
            return header, ""
        return f"{header}|{'|'.join(self._fill(position))}|", row

    def closing(self, position: int) -> str:
        return ""

    def _fill(self, position: int) -> list[str]:
        """A row's slots, with the text of each cell that reaches it from above."""
        line, slots = self._filled
        if line > position:
            line, slots = self.body, self._slots(self.body)
        while line < position:
            line = self._markdown.index("\n", line) + 1
            above, slots = slots, self._slots(line)
            for column, slot in enumerate(slots[: len(above)]):
                if slot == _CONTINUED:
                    slots[column] = above[column] or " "
        self._filled = (line, slots)
        return slots

    def _row(self, position: int) -> str:
        end = self._markdown.find("\n", position, self._block.end)
        return self._markdown[position : self._block.end if end < 0 else end]

    def _slots(self, position: int) -> list[str]:
        return _SLOT.findall(self._row(position))


class FenceFrame:
    """A passage within the fenced `block`."""

    def __init__(self, markdown: str, block: Span, fence: str, passage: Passage) -> None:
        self._markdown = markdown
        self._block = block
        self._fence = fence
        self._passage = passage

    def opening(self, position: int, brief: bool = False) -> tuple[str, str]:
        if position == self._block.start:
            return "", ""
        is_headed = brief or position < self._passage.body
        return self._fence + ("" if is_headed else self._passage.header), ""

    def closing(self, position: int) -> str:
        if position == self._block.end:
            return ""
        mark = self._fence[0] * self._fence.count(self._fence[0]) + "\n"
        return mark if self._markdown[position - 1] == "\n" else "\n" + mark


class ProseFrame:
    def __init__(self, markdown: str, block: Span) -> None:
        self._markdown = markdown
        self._block = block

    def opening(self, position: int, brief: bool = False) -> tuple[str, str]:
        if position == self._block.start:
            return "", ""
        marks = "".join(self._open_at(position))
        # A marker before a space would not parse.
        return marks, " " if marks and self._markdown[position] == " " else ""

    def closing(self, position: int) -> str:
        if position == self._block.end:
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
        for found in _STYLE.finditer(self._markdown, self._block.start, self._block.end):
            mark, state = found[0].replace("</", "<"), states[-1]
            if not found[1]:
                ends.append(found.end())
                closed = tuple(other for other in state if other != mark)
                states.append(closed if mark in state else (*state, mark))
        return ends, states

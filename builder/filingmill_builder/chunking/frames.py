"""What a passage needs around it when it is cut: its fence, or the styles left open."""

import re
from bisect import bisect_right
from functools import cached_property

from filingmill_builder.chunking.passages import Passage

_STYLE = re.compile(
    r"(\\.|\]\([^\s()]*\)|(?<= )\*(?= ))|\*\*|[*^~]|</?(?:b|i|u|s|sup|sub|em|strong)>"
)


class TextFrame:
    """Text that needs no more than its fence, if it has one."""

    def __init__(self, markdown: str, passage: Passage) -> None:
        self._markdown = markdown
        self._passage = passage

    def opening(self, position: int, brief: bool = False) -> tuple[str, str]:
        """What a piece that starts at `position` starts with, and the Markdown that it replaces.

        A `brief` opening leaves out what a row can be read without.
        """
        return self._passage.fence if position >= self._passage.first else "", ""

    def closing(self, position: int) -> str:
        """What a piece that ends at `position` ends with."""
        fence = self._passage.fence
        if not fence or position > self._passage.last:
            return ""
        return fence if self._markdown[position - 1] == "\n" else "\n" + fence


class ProseFrame(TextFrame):
    def opening(self, position: int, brief: bool = False) -> tuple[str, str]:
        if position == self._passage.start:
            return "", ""
        marks = "".join(self._open_at(position))
        # A marker before a space would not parse.
        return marks, " " if marks and self._markdown[position] == " " else ""

    def closing(self, position: int) -> str:
        if position == self._passage.end:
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
        for found in _STYLE.finditer(self._markdown, self._passage.start, self._passage.end):
            mark, state = found[0].replace("</", "<"), states[-1]
            if not found[1]:
                ends.append(found.end())
                closed = tuple(other for other in state if other != mark)
                states.append(closed if mark in state else (*state, mark))
        return ends, states

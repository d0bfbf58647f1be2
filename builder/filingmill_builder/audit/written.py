"""The written Markdown as the audit sees it: lines to be found, each of them once."""

import re
from typing import Final

from filingmill_builder.readback.plain import plain_lines

_NUMBER: Final = re.compile(r"\d+")
_HEADER_LINES: Final = 16


class Written:
    """The lines of a Markdown text. A line that has been matched whole is `used`."""

    def __init__(self, markdown: str) -> None:
        self.lines = plain_lines(markdown)
        self.used = [False] * len(self.lines)
        self.table_starts = [-1] * len(self.lines)
        self._prose: dict[str, list[int]] = {}
        self._rows: dict[str, list[int]] = {}
        self._by_number: dict[str, list[int]] | None = None
        # Listed last first, so that `pop` gives them in order.
        for number in range(len(self.lines) - 1, -1, -1):
            line = self.lines[number]
            if line.endswith("\t"):
                key = line.replace("\t", "").replace(" ", "")
                self._rows.setdefault(key, []).append(number)
            elif line:
                self._prose.setdefault(line, []).append(number)
        start = -1
        for number, line in enumerate(self.lines):
            if not line.endswith("\t"):
                start = -1
            elif start < 0:
                start = number
            self.table_starts[number] = start

    def has_prose(self, text: str) -> bool:
        return text in self._prose

    def take_prose(self, text: str) -> bool:
        """Use up a line that says `text`. A bullet is no word, and is written as a list's mark."""
        numbers = self._prose.get(text)
        if not numbers and text and text[0] in "•●·":
            numbers = self._prose.get(text[1:].lstrip())
        if not numbers:
            return False
        self.used[numbers.pop()] = True
        return True

    def take_row(self, key: str) -> int:
        """The next table row whose text without spaces is `key`, or -1."""
        numbers = self._rows.get(key)
        return numbers.pop() if numbers else -1

    def unused_with(self, digits: str) -> list[int]:
        """The lines not used so far that have this run of digits, the last first."""
        if self._by_number is None:
            self._by_number = {}
            for number in range(len(self.lines) - 1, -1, -1):
                if not self.used[number]:
                    for found in set(_NUMBER.findall(self.lines[number])):
                        self._by_number.setdefault(found, []).append(number)
        return self._by_number.get(digits, [])

    def unused_text(self) -> str:
        return "\n".join([line for at, line in enumerate(self.lines) if line and not self.used[at]])

    def text_above(self, number: int) -> list[str]:
        """For each column, its text without spaces at the table's top and just above this line."""
        start = self.table_starts[number]
        top = min(start + _HEADER_LINES, number)
        above = self.lines[start:top] + self.lines[max(top, number - _HEADER_LINES) : number]
        columns = [""] * self.lines[number].count("\t")
        for line in above:
            text = ""
            for column, cell in enumerate(line.split("\t")[:-1][: len(columns)]):
                if cell:
                    text = cell.replace(" ", "")
                columns[column] += text
        return columns

"""What a source shows, as told to the audit by code that knows nothing of the conversion."""

from typing import Final

JOINT: Final = "\u200b"
"""A zero-width space: the text on its two sides may be written together or apart."""


class Slot:
    """A table cell with text, over the source's columns `start` up to but not including `end`."""

    __slots__ = ("end", "start", "text")

    def __init__(self, start: int, end: int, text: str) -> None:
        self.start = start
        self.end = end
        self.text = text


class Witness:
    """A source's visible text, in lines and table rows, with the edges of its pages."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.tables: list[list[list[Slot]]] = []
        self.table_lines: list[int] = []
        self.page_starts: list[int] = []

    def add_text(self, text: str) -> None:
        """Add a paragraph, or any other text outside a table."""
        if text and not text.isspace():
            self.lines.append(text)

    def add_table(self, rows: list[list[Slot]]) -> None:
        """Add a table, whose text is not to be added again. A cell is in its first row."""
        shown = [row for row in rows if row]
        if shown:
            self.tables.append(shown)
            self.table_lines.append(len(self.lines))
            for row in shown:
                self.lines.append(" ".join([slot.text for slot in row]))

    def add_page_break(self) -> None:
        self.page_starts.append(len(self.lines))

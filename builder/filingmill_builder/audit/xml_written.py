"""A written form read back: under each heading, its labelled fields and its captioned tables."""

from collections import deque
from collections.abc import Iterator
from typing import Final

from filingmill_builder.readback.plain import plain_lines

BLANK: Final = " "
_STRIDE: Final = 1 << 18
_CONSTANTS: Final = "|In every row:|Value|\n"


class Grid:
    """A table. `rows` gives each row's text once, with a tab after every cell."""

    def __init__(self, header: str, rows: Iterator[str], constants: dict[str, str]) -> None:
        self.rows = rows
        self.constants = constants
        self.labels = header.split("\t")[:-1]
        self._keys: dict[str, str] = {}
        if " = " in header:
            self.labels = [self._without_key(label) for label in self.labels]

    def _without_key(self, header: str) -> str:
        """`Code (S = sale)` is labelled `Code`."""
        if " = " not in header:
            return header
        label, _, _ = header[: header.index(" = ")].rpartition(" (")
        self._keys[label] = header[len(label) + 2 : -1]
        return label

    def explained(self, label: str, codes: dict[str, str]) -> set[str]:
        """The `codes` whose meaning the header of the column `label` gives rightly."""
        entries = [entry.partition(" = ") for entry in self._keys.get(label, "").split("; ")]
        return {code for code, _, meaning in entries if codes.get(code) == meaning}


class Passage:
    """What stands between a heading and the next. `strays` has what repeats a label."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.fields: dict[str, str] = {}
        self.grids: dict[str, deque[Grid]] = {}
        self.strays: list[str] = []

    def add_fields(self, rows: Iterator[str], fields: dict[str, str]) -> None:
        for row in rows:
            label, _, text = row[:-1].partition("\t")
            if label in fields:
                self.strays.append(label)
            fields[label] = text


def read_passages(markdown: str) -> list[Passage]:
    passage = Passage("")
    passages = []
    caption = ""
    constants: dict[str, str] = {}
    for start, end in _blocks(markdown):
        if markdown[start] != "|":
            line = markdown[start:end]
            text = plain_lines(line)[0] if "\n" not in line else " ".join(plain_lines(line))
            if line[0] == "#" and line.lstrip("#").startswith(" "):
                passage, caption = Passage(text), ""
                passages.append(passage)
            elif line.startswith(("**", "<b>")):
                caption = text
            elif not line.startswith("*["):
                before = passage.fields.get(caption)
                passage.fields[caption] = f"{before} {text}" if before else text
            continue
        rows = _rows(markdown, start, end)
        header = next(rows)
        if header != "\t":
            next(rows, "")
        if header.isspace():
            passage.add_fields(rows, passage.fields)
        elif markdown.startswith(_CONSTANTS, start):
            passage.add_fields(rows, constants)
            continue
        else:
            passage.grids.setdefault(caption, deque()).append(Grid(header, rows, constants))
        caption, constants = "", {}
    return passages


def _blocks(markdown: str) -> Iterator[tuple[int, int]]:
    start, stop = 0, len(markdown) - markdown.endswith("\n")
    while start < stop:
        end = markdown.find("\n\n", start, stop)
        end = stop if end < 0 else end
        if end > start:
            yield start, end
        start = end + 2


def _rows(markdown: str, start: int, stop: int) -> Iterator[str]:
    """A table's lines, a stretch at a time, since one table may be most of a huge text."""
    while start < stop:
        end = markdown.find("\n", start + _STRIDE, stop)
        end = stop if end < 0 else end
        yield from plain_lines(markdown[start:end])
        start = end + 1

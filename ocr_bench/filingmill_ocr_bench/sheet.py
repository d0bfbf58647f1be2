"""A table as the benchmark handles it: an immutable grid of the cells that have text."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from filingmill_builder.model.blocks import (
    BOLD,
    IMAGE,
    ITALIC,
    LOWERED,
    RAISED,
    STRUCK,
    UNDERLINE,
    Cell,
    Heading,
    Paragraph,
    Table,
    block_text,
)

Span = tuple[str, int]
"""Some text and its style."""
Place = tuple[int, int]
"""A row and a column, from 0."""

_TAGS = {BOLD: "b", ITALIC: "i", UNDERLINE: "u", STRUCK: "s", RAISED: "sup", LOWERED: "sub"}
_MARK = re.compile(r"\W*+(?:\w{1,2}+\b\W*+)*+")
_SPACES = re.compile(r"[^\S\n]+")


@dataclass(frozen=True, slots=True)
class Box:
    """A cell with text."""

    row: int
    column: int
    spans: tuple[Span, ...]
    rowspan: int = 1
    colspan: int = 1
    indent: int = 0

    @property
    def place(self) -> Place:
        return self.row, self.column

    @property
    def rows(self) -> range:
        return range(self.row, self.row + self.rowspan)

    @property
    def columns(self) -> range:
        return range(self.column, self.column + self.colspan)

    @property
    def text(self) -> str:
        return "".join([text for text, _ in self.spans])

    @property
    def unmarked(self) -> str:
        """The text with its footnote marks blanked, so that `2024` and `1` make no `20241`."""
        return "".join(
            [
                " " * len(text) if style & RAISED and _MARK.fullmatch(text) else text
                for text, style in self.spans
            ]
        )

    def edited(self, start: int, end: int, text: str) -> Box:
        """This cell with `text` in place of characters `start` to `end`, in the first's style."""
        styled = characters(self.spans)
        styled[start:end] = [(character, styled[start][1]) for character in text]
        return replace(self, spans=joined(styled))


@dataclass(frozen=True, slots=True)
class Sheet:
    """`boxes` are in reading order."""

    boxes: tuple[Box, ...]
    height: int
    width: int
    header_rows: int = 0

    def with_boxes(self, boxes: Iterable[Box]) -> Sheet:
        return replace(self, boxes=tuple(sorted(boxes, key=lambda box: box.place)))

    def lines(self) -> list[list[Box]]:
        """The cells that start in each row, with a box of no text in each slot that is blank."""
        covered = {(r, c) for box in self.boxes for r in box.rows for c in box.columns}
        starts = {box.place: box for box in self.boxes}
        return [
            [
                starts.get((row, column)) or Box(row, column, ())
                for column in range(self.width)
                if (row, column) in starts or (row, column) not in covered
            ]
            for row in range(self.height)
        ]

    def html(self) -> str:
        rows = ["<tr>" + "".join(map(_cell_html, line)) + "</tr>" for line in self.lines()]
        head, body = "".join(rows[: self.header_rows]), "".join(rows[self.header_rows :])
        return f"<table>{head and f'<thead>{head}</thead>'}<tbody>{body}</tbody></table>"


def sheet_of(*tables: Table) -> Sheet:
    """The tables as one grid, each below the one before."""
    rows = [row for table in tables for row in table.rows]
    boxes = [
        _box(number, cell, len(rows))
        for number, row in enumerate(rows)
        for cell in row
        if cell.text.strip()
    ]
    width = max((table.width for table in tables), default=0)
    return Sheet(tuple(boxes), len(rows), width, tables[0].header_rows if tables else 0)


def characters(spans: Iterable[Span]) -> list[Span]:
    return [(character, style) for text, style in spans for character in text]


def joined(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The fewest spans with the same text and styles."""
    groups = groupby((span for span in spans if span[0]), key=lambda span: span[1])
    return tuple(("".join([text for text, _ in group]), style) for style, group in groups)


def spans_html(spans: Iterable[Span], script_attributes: str = "") -> str:
    pieces = []
    for text, style in spans:
        piece = html.escape(text, quote=False).replace("\n", "<br>")
        for flag, tag in _TAGS.items():
            if style & flag:
                attributes = script_attributes if flag in (RAISED, LOWERED) else ""
                piece = f"<{tag}{attributes}>{piece}</{tag}>"
        pieces.append(piece)
    return "".join(pieces)


def span_attributes(rowspan: int, colspan: int) -> str:
    counts = {"colspan": colspan, "rowspan": rowspan}
    return "".join(f' {name}="{count}"' for name, count in counts.items() if count > 1)


def _cell_html(box: Box) -> str:
    attributes = span_attributes(box.rowspan, box.colspan)
    return f"<td{attributes}>{'&emsp;' * box.indent}{spans_html(box.spans)}</td>"


def _box(row: int, cell: Cell, height: int) -> Box:
    spans: list[Span] = []
    for block in cell.blocks:
        if spans:
            spans.append(("\n", spans[-1][1]))
        if isinstance(block, Paragraph | Heading):
            spans += [(run.text, run.style) for run in block.runs if not run.style & IMAGE]
        else:
            spans.append((block_text(block), 0))
    first = cell.blocks[0]
    return Box(
        row,
        cell.column,
        joined((_SPACES.sub(" ", text), style) for text, style in spans),
        min(cell.rowspan, height - row),
        cell.colspan,
        first.indent if isinstance(first, Paragraph) else 0,
    )

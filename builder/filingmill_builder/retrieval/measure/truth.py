"""The rows of an original's tables, as the file has them and before any layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from filingmill_builder.audit.witness import JOINT
from filingmill_builder.base.body import Body
from filingmill_builder.convert.document import format_of
from filingmill_builder.convert.formats import Source
from filingmill_builder.model.blocks import (
    BULLET,
    IMAGE,
    RAISED,
    Block,
    Cell,
    Heading,
    PageBreak,
    Paragraph,
    Table,
    block_text,
)
from filingmill_builder.model.reading import Options
from filingmill_builder.parse.submission.envelope import is_submission, open_envelope
from filingmill_builder.sniff.saved import as_filed

_WITH_TABLES = ("html", "dart", "hwp", "hwpx", "hwpml")
_SLACK = 100
_GROWTH = 3


@dataclass(frozen=True, slots=True)
class Row:
    """A row's cells, with a line break wherever an extractor may add a mark or an inner table.

    `room` is the most letters and digits that its line may have, so that a whole table on one
    line is no whole row.
    """

    cells: tuple[str, ...]
    room: int


class Text(NamedTuple):
    """A line of an original. In a cell, it has the number of its table from 1, and its place."""

    text: str
    table: int = 0
    row: int = 0
    bottom: int = 0
    left: int = 0
    right: int = 0
    nested: bool = False


@dataclass(frozen=True, slots=True)
class Truth:
    """An original's rows, and all its lines in order, with an empty one at each page's end."""

    rows: list[Row]
    texts: list[Text]


def truth_of(body: Body) -> Truth:
    """Every real table of a filing. PDF and fixed-width text have none."""
    truth = Truth([], [])
    _add_filing(body, truth, count(1))
    return truth


def _add_filing(body: Body, truth: Truth, numbers: Iterator[int]) -> None:
    body = as_filed(body)
    bodies = [part.body for part in open_envelope(body).parts] if is_submission(body) else [body]
    for document in bodies:
        if (kind := format_of(document) or "") in _WITH_TABLES:
            reading = Source(document, kind, Options()).read()
            blocks = list(reading.blocks)
            truth.rows.extend(_rows_in(blocks, 0))
            truth.texts.extend(_texts_in(blocks, Text(""), numbers))
            for attached in reading.attachments:
                _add_filing(attached.body, truth, numbers)


def _texts_in(blocks: list[Block], place: Text, numbers: Iterator[int]) -> Iterator[Text]:
    for block in blocks:
        if isinstance(block, Table):
            table = next(numbers)
            for top, row in enumerate(block.rows):
                for cell in row:
                    box = top, top + cell.rowspan, cell.column, cell.column + cell.colspan
                    yield from _texts_in(
                        cell.blocks, Text("", table, *box, place.table > 0), numbers
                    )
        elif isinstance(block, PageBreak):
            yield Text("")
        else:
            text = block_text(block)
            if isinstance(block, Paragraph):
                marker = "" if block.marker in ("", BULLET) else block.marker + " "
                text = marker + JOINT.join(
                    [run.text for run in block.runs if not run.style & IMAGE]
                )
            yield from (place._replace(text=line) for line in text.split("\n") if line.strip())


def _rows_in(blocks: list[Block], outer_length: int) -> Iterator[Row]:
    for table in blocks:
        if isinstance(table, Table):
            for cells, filled in zip(table.rows, table.grid(), strict=True):
                # An extractor may fill in merged cells, and may keep an inner table in its cell.
                length = max(outer_length, sum(map(len, filled)))
                texts = tuple(text for cell in cells if (text := _own_text(cell)))
                if texts:
                    yield Row(texts, _GROWTH * length + _SLACK)
                for cell in cells:
                    yield from _rows_in(cell.blocks, length)


def _own_text(cell: Cell) -> str:
    lines = [
        "".join(["\n" if run.style & (RAISED | IMAGE) else run.text for run in block.runs])
        for block in cell.blocks
        if isinstance(block, Paragraph | Heading)
    ]
    return "\n".join(lines).strip()

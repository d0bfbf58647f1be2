"""The rows of an original's tables, as the file has them and before any layout."""

from collections.abc import Iterator
from dataclasses import dataclass

from filingmill_builder.base.body import Body
from filingmill_builder.convert.document import format_of
from filingmill_builder.convert.formats import Source
from filingmill_builder.model.blocks import IMAGE, RAISED, Block, Cell, Heading, Paragraph, Table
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


def rows_of(body: Body) -> list[Row]:
    """The rows of every real table in a filing. PDF and fixed-width text have none."""
    body = as_filed(body)
    bodies = [part.body for part in open_envelope(body).parts] if is_submission(body) else [body]
    rows: list[Row] = []
    for document in bodies:
        if (kind := format_of(document) or "") in _WITH_TABLES:
            reading = Source(document, kind, Options()).read()
            rows += _rows_in(list(reading.blocks), 0)
            for attached in reading.attachments:
                rows += rows_of(attached.body)
    return rows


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

"""Tables as numbers: each figure with its value, unit and period, read as a person reads them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

lazy import pyarrow as pa

from filingmill_builder.base.collector import CollectorScope, pause_collector
from filingmill_builder.base.errors import require
from filingmill_builder.model.blocks import Block, Cell, Table
from filingmill_builder.model.metadata import Metadata
lazy from filingmill_builder.figures.arithmetic.footing import StatedSum, stated_sums
lazy from filingmill_builder.figures.context import Context
lazy from filingmill_builder.figures.frames import wide_table
lazy from filingmill_builder.figures.reading import Reader
lazy from filingmill_builder.figures.sheet import Sheet
lazy from filingmill_builder.figures.surroundings import Surroundings, footnotes_under
lazy from filingmill_builder.model.figure import Figure


class DocumentTables:
    """The tables of one document, which are read together since they share a calendar."""

    def __init__(
        self, blocks: Sequence[Block], markdown: str, metadata: Metadata, resources: str
    ) -> None:
        """`resources` are the contexts and units of its inline XBRL."""
        self.blocks = blocks
        self._resources = resources
        self._tables: list[tuple[Table, int, int]] = []
        self._markdown = markdown
        self._metadata = metadata

    def add(self, table: Table, index: int, number: int) -> FilingTable:
        """`table` is, or is read from, the block at `index`. It is the filing's table `number`."""
        self._tables.append((table, index, number))
        return FilingTable(table, index, number, self)

    @cached_property
    def figures(self) -> dict[int, list[Figure]]:
        with CollectorScope():
            pause_collector(True)
            return self._read_figures()

    def _read_figures(self) -> dict[int, list[Figure]]:
        around = {at: Surroundings(self.blocks, at) for _, at, _ in self._tables}
        sheets = {at: Sheet(table, at, around[at]) for table, at, _ in self._tables}
        text = self._markdown[self.blocks[0].start : self.blocks[-1].end]
        context = Context(self.blocks, list(sheets.values()), text, self._metadata, self._resources)
        figures = {}
        last = None
        for _, at, number in self._tables:
            sheet, above = sheets[at], sheets.get(around[at].follows)
            # The same table again, for another period, is under the first one's caption.
            if sheet.scale is None and last is not None and sheet.has_columns_of(last):
                sheet.scale = last.scale
            last = sheet
            figures[number] = Reader(sheet, number, above, context).figures()
        return figures


class FilingTable:
    """Table `number` of a filing, which is `markdown[start:end]`.

    `rows` hold the cells that show anything, each in the row where it starts, and the first
    `header_rows` of them are the header.
    """

    def __init__(self, block: Table, index: int, number: int, document: DocumentTables) -> None:
        self.block = block
        self.index = index
        self.number = number
        self.rows: list[list[Cell]] = block.rows
        self.header_rows = block.header_rows
        self.start, self.end = block.start, block.end
        self.page, self.page_index = block.page, block.page_index or None
        self._document = document

    @property
    def width(self) -> int:
        return self.block.width

    def grid(self) -> list[list[str]]:
        """The text of every slot, with a spanning cell's text in each slot that it covers."""
        return self.block.grid()

    @property
    def surroundings(self) -> Surroundings:
        """Not kept, since it is compiled and could not be sent to another process."""
        return Surroundings(self._document.blocks, self.index)

    @property
    def title(self) -> str | None:
        """The title over it or else the sentence that leads to it, if there is one."""
        return self.surroundings.title_or_lead()

    @property
    def footnotes(self) -> dict[str, str]:
        """The notes under it, each by its mark, such as "(1)"."""
        return footnotes_under(self._document.blocks, self.index)

    @property
    def figures(self) -> list[Figure]:
        return self._document.figures[self.number]

    @cached_property
    def sums(self) -> list[StatedSum]:
        """The totals, subtotals and differences that it states, down and across."""
        return stated_sums(self.figures, self.grid())

    @property
    def foots(self) -> bool | None:
        """Whether its sums add up, or None if it states none.

        It is False only where a row or a column that is labelled as a total plainly does not.
        """
        return all(each.holds for each in self.sums) if self.sums else None

    def to_arrow(self) -> pa.Table:
        """The rows under the joined headers, with the figures' values as numbers."""
        return wide_table(self.block, self.figures)

    def to_pandas(self) -> Any:
        """`to_arrow` as a pandas DataFrame."""
        require("pandas", "pandas")
        return self.to_arrow().to_pandas()

    def __repr__(self) -> str:
        return f"<Table {self.number}, {len(self.rows)} by {self.width}: {self.title}>"

"""The document model that every reader yields: blocks, inline runs and tables of spanning cells.

These classes are made by the million, so they are plain and slotted, which also compiles best.
"""

from typing import Final

BOLD: Final = 1
ITALIC: Final = 2
UNDERLINE: Final = 4
STRUCK: Final = 8
RAISED: Final = 16
LOWERED: Final = 32
IMAGE: Final = 64
"""A run with this flag is a picture: `text` describes it and `link` names its file."""

LEFT: Final = 0
CENTER: Final = 1
RIGHT: Final = 2

BULLET: Final = "-"


class Run:
    """Text in one style. It is never markup, and a newline in it is a line break."""

    __slots__ = ("link", "style", "text")

    def __init__(self, text: str, style: int = 0, link: str = "") -> None:
        self.text = text
        self.style = style
        self.link = link

    def __repr__(self) -> str:
        return f"Run({self.text!r}, {self.style}, {self.link!r})"


def text_of(runs: list[Run]) -> str:
    """The characters that `runs` show, without pictures."""
    if len(runs) == 1:
        return "" if runs[0].style & IMAGE else runs[0].text
    return "".join([run.text for run in runs if not run.style & IMAGE])


class Block:
    """A unit of the vertical flow."""

    __slots__ = ()


class Paragraph(Block):
    """Flowing text, or a list item where `marker` is BULLET or a number such as `3.`.

    A reader that sees a page gives `offset` (where the first line starts) and `size`, in points,
    and layout turns offsets into `indent`, a level. Other readers set `indent` themselves.
    """

    __slots__ = ("align", "indent", "marker", "offset", "runs", "size")

    def __init__(
        self,
        runs: list[Run],
        offset: float = 0.0,
        align: int = LEFT,
        size: float = 0.0,
        indent: int = 0,
        marker: str = "",
    ) -> None:
        self.runs = runs
        self.offset = offset
        self.align = align
        self.size = size
        self.indent = indent
        self.marker = marker

    @property
    def text(self) -> str:
        return text_of(self.runs)


class Heading(Block):
    """A title, from level 1 (outermost) to 6."""

    __slots__ = ("level", "runs")

    def __init__(self, level: int, runs: list[Run]) -> None:
        self.level = level
        self.runs = runs

    @property
    def text(self) -> str:
        return text_of(self.runs)


class Fixed(Block):
    """Fixed-width text, kept to the column."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class Notice(Block):
    """Our own words, in place of something that was not read."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class PageBreak(Block):
    """The edge of a printed page. Layout uses it; it is never written."""

    __slots__ = ()


class Cell:
    """What stands in a table from `column` on, over `colspan` columns and `rowspan` rows.

    `ruled` says that a line is drawn under the cell, which tells layout where a header ends.
    """

    __slots__ = ("blocks", "colspan", "column", "rowspan", "ruled")

    def __init__(
        self,
        blocks: list[Block],
        column: int,
        colspan: int = 1,
        rowspan: int = 1,
        ruled: bool = False,
    ) -> None:
        self.blocks = blocks
        self.column = column
        self.colspan = colspan
        self.rowspan = rowspan
        self.ruled = ruled

    @property
    def text(self) -> str:
        """The cell's characters, with a newline between its blocks."""
        if len(self.blocks) == 1:
            return block_text(self.blocks[0])
        return "\n".join([block_text(block) for block in self.blocks])


class Table(Block):
    """Rows of cells, each row ordered by column. A cell is listed in the row where it starts.

    Empty cells may be left out. The first `header_rows` rows are the header: a reader gives the
    number where its source declares it, and layout finds it otherwise.
    """

    __slots__ = ("header_rows", "rows")

    def __init__(self, rows: list[list[Cell]], header_rows: int = 0) -> None:
        self.rows = rows
        self.header_rows = header_rows

    @property
    def width(self) -> int:
        width = 0
        for row in self.rows:
            if row:
                width = max(width, row[-1].column + row[-1].colspan)
        return width

    def grid(self) -> list[list[str]]:
        """The text of every slot, with a spanning cell's text in each slot that it covers."""
        width = self.width
        grid = [[""] * width for _ in self.rows]
        for top, row in enumerate(self.rows):
            for cell in row:
                texts = [cell.text] * cell.colspan
                for line in grid[top : top + cell.rowspan]:
                    line[cell.column : cell.column + cell.colspan] = texts
        return grid


class Records(Block):
    """A table of unstyled text with one header row and no spans, as data forms have.

    A long one may come in batches: a batch that is `continued` adds rows to the one before it.
    """

    __slots__ = ("continued", "headers", "rows")

    def __init__(self, headers: list[str], rows: list[list[str]], continued: bool = False) -> None:
        self.headers = headers
        self.rows = rows
        self.continued = continued


def block_text(block: Block) -> str:
    """The characters that a block shows, with a line for each row of a table."""
    if isinstance(block, Paragraph):
        return text_of(block.runs)
    if isinstance(block, Heading):
        return text_of(block.runs)
    if isinstance(block, Table):
        return "\n".join([" ".join([cell.text for cell in row]) for row in block.rows])
    if isinstance(block, Records):
        return "\n".join([" ".join(row) for row in [block.headers, *block.rows]])
    if isinstance(block, Fixed | Notice):
        return block.text
    return ""

"""The document model that every reader yields: blocks, inline runs and tables of spanning cells.

These classes are made by the million, so they are plain, which also compiles best. Compiled
classes need `__getnewargs__` to be sent between processes.
"""

from collections.abc import Callable
from typing import Final, NamedTuple

BOLD: Final = 1
ITALIC: Final = 2
UNDERLINE: Final = 4
STRUCK: Final = 8
RAISED: Final = 16
LOWERED: Final = 32
IMAGE: Final = 64
"""A run with this flag is a picture: `text` describes it and `link` names its file."""
MATH: Final = 128
"""A run with this flag is an equation in LaTeX, with no backtick, bar or line break."""

LEFT: Final = 0
CENTER: Final = 1
RIGHT: Final = 2

TOP: Final = 0
MIDDLE: Final = 1
BOTTOM: Final = 2

BULLET: Final = "-"


class Run:
    """Text in one style. It is never markup, and a newline in it is a line break."""

    __slots__ = ("link", "style", "text")

    def __init__(self, text: str, style: int = 0, link: str = "") -> None:
        self.text = text
        self.style = style
        self.link = link

    def __getnewargs__(self) -> tuple[object, ...]:
        return ("",)

    def __repr__(self) -> str:
        return f"Run({self.text!r}, {self.style}, {self.link!r})"


def text_of(runs: list[Run]) -> str:
    """The characters that `runs` show, without pictures."""
    if len(runs) == 1:
        return "" if runs[0].style & IMAGE else runs[0].text
    return "".join([run.text for run in runs if not run.style & IMAGE])


class PageTurn(NamedTuple):
    """A page that begins inside a block: after `at` words of a paragraph, or rows of a table."""

    at: int
    page_index: int
    page: str | None


class Block:
    """A unit of the vertical flow, which knows where it came from and where it was written.

    `page_index` counts the pages of its document from 1, and `page` is the number printed on that
    page, such as "F-7". `origin` to `origin_end` is its range in the source tree, in the format's
    own unit, and `start` to `end` its range in the filing's Markdown.
    A block inside a cell has the place of its table, and none of its own.
    """

    page_index: int = 0
    page: str | None = None
    origin: int = 0
    origin_end: int = 0
    start: int = 0
    end: int = 0
    in_margin: bool = False
    """It stands apart in the top or bottom margin of its page."""
    repeats: bool = False
    """It stands at the same edge of the page before, and was kept only for doubt."""
    plain: bool = False
    """It failed the audit or the layout, and was written with no guesses."""
    anchors: tuple[str, ...] = ()
    """The names by which links within the document point at it."""

    turns: tuple[PageTurn, ...] = ()
    """Where further pages begin inside it."""

    def take_place_of(self, other: Block) -> None:
        self.page_index, self.page = other.page_index, other.page
        self.origin, self.origin_end = other.origin, other.origin_end
        self.anchors = other.anchors

    def reach_to(self, later: Block) -> None:
        """Cover the source of `later` too, whose text this block has taken in."""
        self.origin_end = max(self.origin_end, later.origin_end)


class Paragraph(Block):
    """Flowing text, or a list item where `marker` is BULLET or a number such as `3.`.

    A reader that sees a page gives `offset` (where the first line starts) and `size`, in points,
    and layout turns offsets into `indent`, a level. Other readers set `indent` themselves.
    """

    blank_before: int = 0
    """The blank lines above it within its cell."""
    targets: tuple[str, ...] = ()
    """The anchors within the document that its text links to."""
    fact: str = ""
    """The start tag of the first numeric fact of inline XBRL in it, as the source has it."""
    is_listed: bool = False
    """The document's table of contents names it."""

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

    def __getnewargs__(self) -> tuple[object, ...]:
        return ([],)

    @property
    def text(self) -> str:
        return text_of(self.runs)


class Heading(Block):
    """A title, from level 1 (outermost) to 6, with the Part, Item or Note that it opens."""

    part: str | None = None
    items: tuple[str, ...] = ()
    note: str | None = None

    def __init__(self, level: int, runs: list[Run]) -> None:
        self.level = level
        self.runs = runs

    def __getnewargs__(self) -> tuple[object, ...]:
        return (0, [])

    @property
    def text(self) -> str:
        return text_of(self.runs)


class TableTags:
    """Where EDGAR's tags put a table in fixed-width text, by lines of its block.

    `<TABLE>` or `<CAPTION>` is at `start`. `<S>` is at `body`, with a `<C>` at each of `columns`.
    """

    def __init__(self, start: int) -> None:
        self.start = self.body = self.end = start
        self.columns: list[int] = []

    def __getnewargs__(self) -> tuple[object, ...]:
        return (0,)


class TypedRows:
    """A fixed-width table: its cells, and where each of its body's rows `starts` in the text.

    `header` is its column heads as typed, which may stand on an earlier page.
    """

    def __init__(self, table: Table, starts: tuple[int, ...], header: str) -> None:
        self.table = table
        self.starts = starts
        self.header = header

    def __getnewargs__(self) -> tuple[object, ...]:
        return (self.table, (), "")


class Fixed(Block):
    """Fixed-width text, kept to the column. Layout cuts it into paragraphs, titles and tables."""

    joint: str = ""
    """The line ends after the Fixed before it, in their one fence. With none, it opens a fence."""
    line_origins: tuple[int, ...] = ()
    """From a reader: each line's place in the source."""
    tagged: tuple[TableTags, ...] = ()
    """From a reader: the tables that tags mark."""
    is_title: bool = False
    """It may be a heading."""
    read_table: Callable[[str], TypedRows] | None = None
    """If the text is a table, what reads it. That is left until someone asks for the table."""
    _rows: TypedRows | None = None

    def __init__(self, text: str) -> None:
        self.text = text

    def __getnewargs__(self) -> tuple[object, ...]:
        self.typed_rows()  # only the result can be sent
        return ("",)

    @property
    def is_table(self) -> bool:
        return self.read_table is not None or self._rows is not None

    def typed_rows(self) -> TypedRows | None:
        if self.read_table is not None:
            self._rows, self.read_table = self.read_table(self.text), None
        return self._rows

    @property
    def table(self) -> Table | None:
        rows = self.typed_rows()
        return None if rows is None else rows.table


class Notice(Block):
    """Our own words, in place of something that was not read."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __getnewargs__(self) -> tuple[object, ...]:
        return ("",)


class PageBreak(Block):
    """The edge of a printed page. Layout uses it; it is never written.

    A reader that knows the page that follows gives its `page_index`.
    """

    is_rule: bool = False
    """It is only a line drawn across the page, which some filers use for the page's edge."""


class Cell:
    """What stands in a table from `column` on, over `colspan` columns and `rowspan` rows.

    `ruled` says that a line under the cell or, in a Korean grid, shading sets it apart, which tells
    layout where a header ends.
    """

    valign: int = TOP
    blank_after: int = 0
    """The blank lines under its last text."""
    keeps_lines: bool = False
    """Its lines are level with those of the cells beside it, so the blank ones are written too."""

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

    def __getnewargs__(self) -> tuple[object, ...]:
        return ([], 0)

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

    def __init__(self, rows: list[list[Cell]], header_rows: int = 0) -> None:
        self.rows = rows
        self.header_rows = header_rows

    def __getnewargs__(self) -> tuple[object, ...]:
        return ([],)

    @property
    def width(self) -> int:
        width = 0
        for row in self.rows:
            if row:
                width = max(width, row[-1].column + row[-1].colspan)
        return width

    def hand_down_place(self, parts: list[Block]) -> None:
        """The blocks that came out of this table stand where it stood."""
        for part in parts:
            if part is not self:
                part.page_index, part.page, part.in_margin = (
                    self.page_index,
                    self.page,
                    self.in_margin,
                )
                if not part.origin_end:
                    part.origin, part.origin_end = self.origin, self.origin_end
        if parts and self.anchors and parts[0] is not self:
            parts[0].anchors = self.anchors + parts[0].anchors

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
    Once written, a bulk table keeps only its place in the Markdown, and has no `rows`.
    """

    def __init__(self, headers: list[str], rows: list[list[str]], continued: bool = False) -> None:
        self.headers = headers
        self.rows = rows
        self.continued = continued

    def __getnewargs__(self) -> tuple[object, ...]:
        return ([], [])

    def as_table(self) -> Table:
        headed = any(self.headers)
        rows = [
            [Cell([Paragraph([Run(value)])], at) for at, value in enumerate(row) if value]
            for row in ([self.headers, *self.rows] if headed else self.rows)
        ]
        table = Table(rows, int(headed))
        table.take_place_of(self)
        table.start, table.end = self.start, self.end
        return table


def shows_something(cell: Cell) -> bool:
    for block in cell.blocks:
        if isinstance(block, Paragraph):
            if block.runs and (len(block.runs) > 1 or block.runs[0].link or block.runs[0].style):
                return True
            if block.runs and block.runs[0].text and not block.runs[0].text.isspace():
                return True
        elif not isinstance(block, PageBreak):
            return True
    return False


def shown(row: list[Cell]) -> list[Cell]:
    return [cell for cell in row if shows_something(cell)]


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

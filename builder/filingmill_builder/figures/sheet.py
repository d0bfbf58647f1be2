"""A table as rows and columns of numbers, each row and column with what its words say."""

import re
from typing import Final

from filingmill_builder.figures import kinds
from filingmill_builder.figures.dates import When, when_in
from filingmill_builder.figures.scales import Scale, currency_in, scale_in
from filingmill_builder.figures.surroundings import Surroundings
from filingmill_builder.model.blocks import BOLD, IMAGE, RAISED, Cell, Paragraph, Table
from filingmill_builder.model.numbers import NIL, TEXT, VALUE, YEAR, kind_of
from filingmill_builder.model.runs import baseline_text, shared_style
from filingmill_builder.model.wording import is_period

_MARKS: Final = re.compile(r"(?:\((?:[0-9A-Za-z]{1,2}|주\d?)\)[, ]*|[*†‡]+)+")
_TRAILING_MARKS: Final = re.compile(r"(?:\s*\([0-9A-Za-z]\)|\s*\(\d\d\),?|[*†‡])+$")
_EACH_MARK: Final = re.compile(r"\(\w{1,2}\)|[*†‡]+|\w{1,2}")
_NO_PERIODS: Final = re.compile(r"(?i)\b(?:prior|thereafter|beyond|after|earlier)\b")
_CLOSES: Final = re.compile(r"(?i)total\b|net (?:cash|income|loss|earnings)|합 ?계|총 ?계")


class Entry:
    """A cell with a number or a dash, as filed but for raised marks."""

    def __init__(self, cell: Cell, text: str, is_nil: bool) -> None:
        self.cell = cell
        self.text = text
        self.is_nil = is_nil
        self.marks: tuple[str, ...] = ()
        self.tag = ""


class Label:
    """The words that name a row or a column, and what they say."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.scale = scale_in(text) if text else None
        words = text if self.scale is None else text.replace(self.scale.words, "")
        self.kind = kinds.kind_in(words) if words else kinds.UNSAID


class Row:
    def __init__(self, number: int, label: Label, indent: int, entries: list[Entry]) -> None:
        self.number = number
        self.label = label
        self.indent = indent
        self.entries = entries
        self.parents: list[Label] = []
        self.bands: list[Band] = []
        self.scale: Scale | None = None
        """That of the last caption that stands within the table, in a row of its own."""


class Band:
    """Words across the table, over columns `start` to `end`, that date the rows below them."""

    def __init__(self, when: When, start: int, end: int) -> None:
        self.when = when
        self.start = start
        self.end = end


class Column:
    def __init__(self, headers: tuple[str, ...]) -> None:
        self.headers = headers
        self.labels = [Label(text) for text in reversed(headers)]
        joined = " ".join(headers)
        self.when = when_in(joined) if joined else None
        self.currency = currency_in(joined) if joined else None
        self.kind = next((label.kind for label in self.labels if label.kind), kinds.UNSAID)
        if not self.kind and headers and kinds.names_awards(headers[-1]):
            self.kind = kinds.SHARES


class Sheet:
    """`corner` is what the header says over the labels, which holds for the whole table."""

    def __init__(self, table: Table, index: int, surroundings: Surroundings) -> None:
        self.table = table
        self.index = index
        self.surroundings = surroundings
        self.around = surroundings.whens()
        self.corner: list[str] = []
        self.columns = self._columns()
        self.rows = _rows(table, self.columns)
        self.corner_whens = [
            x for text in reversed(self.corner) if (x := when_in(text)) is not None
        ]
        self.scale = self._scale()

    def has_columns_of(self, other: Sheet) -> bool:
        names = [column.headers[-1:] for column in self.columns]
        is_named = sum([len(name) > 0 and not is_period(name[0]) for name in names]) > 2
        return is_named and names == [column.headers[-1:] for column in other.columns]

    def _columns(self) -> list[Column]:
        table = self.table
        headers: list[list[str]] = [[] for _ in range(table.width)]
        for row in table.rows[: table.header_rows]:
            for cell in row:
                text = _words(cell)
                if text and cell.column == 0:
                    self.corner.append(text)
                for at in range(cell.column, cell.column + cell.colspan) if text else []:
                    headers[at] += [text] if cell.column else []
        columns = [Column(tuple(texts)) for texts in headers]
        if any(_NO_PERIODS.search(texts[-1]) and len(texts[-1]) < 24 for texts in headers if texts):
            # Beside `Thereafter` or `Prior`, years say when things fall due or began.
            for column in columns:
                above = " ".join(column.headers[:-1])
                column.when = when_in(above) if above else None
        return columns

    def _scale(self) -> Scale | None:
        for text in self.corner:
            if (scale := scale_in(text)) is not None:
                return scale
        stated = [x.scale for column in self.columns for x in column.labels if x.scale is not None]
        if stated and all(scale is stated[0] for scale in stated) and len(stated) > 1:
            return self.surroundings.scale() or stated[0]
        return self.surroundings.scale()


def _words(cell: Cell) -> str:
    """A label's text on one line, without the marks at its end."""
    block = cell.blocks[0] if len(cell.blocks) == 1 else None
    if isinstance(block, Paragraph) and len(block.runs) > 1 and block.runs[-1].style & RAISED:
        text = "".join([run.text for run in block.runs[:-1] if not run.style & IMAGE])
    else:
        text = cell.text
    text = text.replace("\n", " ").strip()
    return _TRAILING_MARKS.sub("", text) or text if text[-1:] in ")*†‡" else text


def _rows(table: Table, columns: list[Column]) -> list[Row]:
    rows: list[Row] = []
    outline = _Outline(len(columns))
    mark_columns = _mark_columns(table, columns)
    spanning: list[tuple[int, Cell]] = []
    for number in range(table.header_rows, len(table.rows)):
        own = table.rows[number]
        cells = own
        if spanning:
            spanning = [(until, cell) for until, cell in spanning if until > number]
            cells = sorted([*[cell for _, cell in spanning], *own], key=_column_of)
        words, entries = _read_cells(cells, mark_columns)
        spanning += [
            (number + cell.rowspan, cell) for cell in words if cell.rowspan > 1 and cell in own
        ]
        if not entries:
            outline.add_words(words)
            continue
        leading = [cell for cell in words if cell.column < entries[0].cell.column]
        first = leading[0].blocks[0] if leading else None
        label = Label(" ".join([_words(cell) for cell in leading]))
        row = Row(number, label, first.indent if isinstance(first, Paragraph) else 0, entries)
        outline.place(row)
        rows.append(row)
    return rows


def _column_of(cell: Cell) -> int:
    return cell.column


def _read_cells(cells: list[Cell], mark_columns: set[int]) -> tuple[list[Cell], list[Entry]]:
    words: list[Cell] = []
    entries: list[Entry] = []
    for cell in cells:
        line = cell.blocks[0] if len(cell.blocks) == 1 else None
        if not isinstance(line, Paragraph):
            words += [cell] if cell.blocks else []
            continue
        text = baseline_text(line.runs)
        if cell.column in mark_columns or not text:
            if entries:
                entries[-1].marks += tuple(_EACH_MARK.findall(line.text))
            continue
        kind = kind_of(text)
        is_dash = kind == NIL and not any(character.isalpha() for character in text)
        if (kind == VALUE and (cell.column > 0 or "," in text or "$" in text)) or (
            is_dash and cell.column > 0
        ):
            entry = Entry(cell, text, is_dash)
            entry.tag = line.fact
            if len(line.runs) > 1:
                raised = " ".join([run.text for run in line.runs if run.style & RAISED])
                entry.marks = tuple(_EACH_MARK.findall(raised))
            entries.append(entry)
        elif kind == TEXT or kind == YEAR or kind == VALUE:
            words.append(cell)
    return words, entries


def _mark_columns(table: Table, columns: list[Column]) -> set[int]:
    """A column of nothing but `(1)` and `(a)`, with no header of its own, marks its neighbour."""
    unnamed = {
        at
        for at in range(2, len(columns))
        if columns[at].headers in ((), columns[at - 1].headers, columns[at - 1].headers[:-1])
    }
    for row in table.rows[table.header_rows :]:
        if not unnamed:
            break
        for cell in row:
            if cell.column in unnamed and _MARKS.fullmatch(cell.text) is None:
                unnamed.discard(cell.column)
    return unnamed


class _Parent:
    """A label with no figures of its own. `row_indent` is that of the first row under it."""

    def __init__(self, label: Label, depth: int) -> None:
        self.label = label
        self.depth = depth
        self.row_indent = -1

    def is_left_by(self, row: Row) -> bool:
        return row.indent < self.row_indent and 2 * row.indent <= self.depth


class _Outline:
    """The labels and bands in force, as the rows go by."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._open: list[_Parent] = []
        self._bands: list[Band] = []
        self._scale: Scale | None = None
        self._has_rows = False
        self._over_band: list[_Parent] = []
        self._unused: list[_Parent] = []
        """The labels that no row has followed yet."""

    def add_words(self, cells: list[Cell]) -> None:
        if len(cells) > 1:
            self._unused = []
        for cell in cells:
            text = _words(cell)
            scale = scale_in(text)
            if scale is not None and len(text) <= len(scale.words) + 2:
                self._scale = scale
                cells = [other for other in cells if other is not cell]
        for cell in (
            cells
            if len(cells) == 1 or all(x.column or is_period(_words(x)) for x in cells[1:])
            else []
        ):
            text = _words(cell)
            when = (
                when_in(text)
                if is_period(text) or text.lower().startswith(("as of", "at ", "for the"))
                else None
            )
            if when is not None:
                self._add_band(when, cell, len(cells) == 1)
            elif len(cells) == 1 and text:
                self._add_label(cell, Label(text))

    def _add_band(self, when: When, cell: Cell, is_alone: bool) -> None:
        is_whole = cell.column == 0 or (is_alone and 2 * cell.colspan >= self._width - 1)
        band = Band(
            when,
            0 if is_whole else cell.column,
            self._width if is_whole else cell.column + cell.colspan,
        )
        kept = [old for old in self._bands if not self._has_rows or _outlasts(old, band)]
        if is_whole:
            if len(kept) < len(self._bands):  # labels from within the last period end with it
                self._open = [x for x in self._open if x in self._over_band or x in self._unused]
            self._over_band = list(self._open)
        self._bands = [band, *kept]
        self._has_rows = False

    def _add_label(self, cell: Cell, label: Label) -> None:
        """A label closes those as deep as itself. Of two at one indent, a bold one is the outer."""
        line = cell.blocks[0]
        indent = line.indent if isinstance(line, Paragraph) else 0
        is_bold = isinstance(line, Paragraph) and shared_style(line.runs) & BOLD != 0
        depth = 2 * indent + (not is_bold)
        while self._open and (
            self._open[-1].depth > depth
            or (self._open[-1].depth == depth and self._open[-1].row_indent >= 0)
        ):
            self._open.pop()
        self._open.append(_Parent(label, depth))
        self._unused.append(self._open[-1])

    def place(self, row: Row) -> None:
        """A row lies under the open labels, but for those whose indent it has left."""
        is_total = _CLOSES.match(row.label.text) is not None
        while self._open and row.label.text and not is_total and self._open[-1].is_left_by(row):
            self._open.pop()
        for parent in self._open:
            parent.row_indent = row.indent if parent.row_indent < 0 else parent.row_indent
        row.parents = [parent.label for parent in self._open]
        row.bands, row.scale = self._bands, self._scale
        self._unused = []
        self._has_rows = True
        if is_total and self._open and not row.parents[-1].kind and row.parents[-1].scale is None:
            self._open.pop()


def _outlasts(old: Band, new: Band) -> bool:
    """A year under `Three months ended June 30` leaves that in force, and replaces only a year."""
    if old.end <= new.start or new.end <= old.start:
        return True
    has_year = any(day.year for day in old.when.days)
    return not has_year and new.when.is_dated() and not new.when.lengths

"""Finding the tables in fixed-width text: by EDGAR's `<S>` and `<C>`, or by aligned figures."""

import re
from typing import Final

from filingmill_builder.layout.fixed_width.cells import (
    MOST_COLUMNS,
    Column,
    add_empty_columns,
    body_rows,
    find_columns,
    header_rows,
)
from filingmill_builder.layout.fixed_width.lines import Line
from filingmill_builder.layout.tables.shaping import shape
from filingmill_builder.model.blocks import Table, TableTags, TypedRows
from filingmill_builder.model.wording import names_period

_MAY_HAVE_FIGURE: Final = re.compile(
    r"(?:  |\.\.|\. \.) ?[$(]*(?:\.?\d[\d,.]*[%)]*|--?|N/A)(?![\w,.-]| [a-zA-Z])"
)
_BARE_NUMBER: Final = re.compile(r"[-( ]*\d{1,3}[-) ]*")
_CODE: Final = re.compile(r"\d{5}|\d{9,10}")  # a postal code or a registration number
_MARK: Final = re.compile(r"\(\d\)")
_MOST_HEADER_LINES: Final = 14
_MOST_LINES_BETWEEN_ROWS: Final = 12


class TypedTable:
    """Lines `start` to `end` of a page. `header` may come from a table before it."""

    def __init__(self, header: list[Line], body: list[Line], columns: list[Column]) -> None:
        self.start = (header or body)[0].number
        self.end = body[-1].number + 1
        self.header = header
        self.body = body
        self.columns = columns

    def continue_from(self, earlier: TypedTable) -> None:
        """Take the column heads of `earlier`, if there are none here and the columns are the same.

        A period that is named here takes the place of the one named there.
        """
        if len(self.columns) != len(earlier.columns) or any(len(n.fields) > 1 for n in self.header):
            return
        for at, column in enumerate(self.columns):
            if abs(column.end - earlier.columns[at].end) > 2:
                return
        if not self.header:
            self.header = earlier.header
        elif len(self.columns) > 1 and any(names_period(line.text) for line in self.header):
            heads = [n for n in earlier.header if len(n.fields) != 1 or not names_period(n.text)]
            self.header = self.header + heads

    def read(self, text: str) -> TypedRows:
        """The shaped table. `text` is its lines, from `start` to `end`."""
        head = header_rows(self.header, self.columns)
        body = body_rows(self.body, self.columns)
        offsets = [0]
        for line in text.split("\n"):
            offsets.append(offsets[-1] + len(line) + 1)
        starts = {id(cell): offsets[number - self.start] for number, row in body for cell in row}
        table = shape(Table(head + [row for _, row in body], len(head)))
        rows = table.rows[table.header_rows :]
        row_starts = tuple([starts.get(id(row[0]), 0) if row else 0 for row in rows])
        first = row_starts[0] if rows else 0
        top = [line for line in self.body if offsets[line.number - self.start] < first]
        header = "".join([line.text + "\n" for line in self.header + top if line.fields])
        return TypedRows(table, row_starts, header)


def find_tables(texts: list[str], start: int, end: int, tags: TableTags | None) -> list[TypedTable]:
    """The tables in lines `start` to `end`, which lie within `tags` if those are given."""
    if tags is None:
        found = [n for n in range(start, end) if _MAY_HAVE_FIGURE.search(texts[n])]
        if not found:
            return []
        start = max(start, found[0] - _MOST_HEADER_LINES - _MOST_LINES_BETWEEN_ROWS)
        end = min(end, found[-1] + 4)
    lines = [Line(texts[number], number) for number in range(start, end)]
    body = max(tags.body - start, 0) if tags else 0
    rows = [at for at in range(body, len(lines)) if _is_row(lines, at, tags is not None)]
    if tags and tags.columns and 4 * len(rows) <= sum([len(n.fields) > 1 for n in lines[body:]]):
        return _table_of_words(lines, body, tags.columns)
    tables: list[TypedTable] = []
    done = 0
    for group in _groups(lines, rows):
        columns = find_columns([lines[at] for at in group])
        if not columns:
            continue
        top, first = _header_extent(lines, done, group[0], columns[0].start)
        if tags and done <= top < body <= group[0] and not _has_heads(lines[body:first], columns):
            first = body
        if tags or _is_aligned(columns, [lines[at] for at in group], lines[top:first]):
            done = _end_of_rows(lines, group[-1])
            add_empty_columns(columns, lines[top:first], lines[first:done])
            tables.append(TypedTable(lines[top:first], lines[first:done], columns))
    return tables


def _is_row(lines: list[Line], at: int, is_tagged: bool) -> bool:
    """Whether a line has a figure in a column. Years and dates head columns instead."""
    line = lines[at]
    fields = line.fields
    if len(fields) == 1:
        # A total may stand alone, but a number under a blank line or a long rule may be the page's.
        if not fields[0].is_figure or fields[0].start < 20 or not at:
            return False
        above = lines[at - 1]
        is_apart = not above.fields and all(end - start > 20 for start, end in above.rules)
        return not (is_apart and _BARE_NUMBER.fullmatch(line.text))
    figures = sum([field.is_figure for field in fields[1:]])
    if not figures or (line.rules and figures < 2):
        return False
    if fields[1].is_year and all(f.is_year or _MARK.fullmatch(f.text) for f in fields[1:]):
        return False
    if figures == 1:
        at = next(at for at in range(1, len(fields)) if fields[at].is_figure)
        is_apart, is_last = fields[at].start - fields[at - 1].end > 2, at == len(fields) - 1
        if is_apart == is_last:
            return is_last
    return not line.is_prose or (is_tagged and len(fields) <= 3 and fields[-1].is_figure)


def _groups(lines: list[Line], rows: list[int]) -> list[list[int]]:
    """The rows of each table. Prose, or new heads over the columns, start another."""
    groups: list[list[int]] = []
    for at in rows:
        if groups and not _parts_tables(lines, groups[-1][-1], at):
            groups[-1].append(at)
        else:
            groups.append([at])
    return groups


def _parts_tables(lines: list[Line], above: int, below: int) -> bool:
    if below - above > _MOST_LINES_BETWEEN_ROWS:
        return True
    edge = min(_first_figure(lines[above]), _first_figure(lines[below]))
    for at in range(above + 1, below):
        line = lines[at]
        if not line.fields:
            continue
        if line.is_prose and line.fields[-1].end > edge + 6 and not lines[at - 1].fields:
            return True
        is_apart = not lines[at - 1].fields or lines[at + 1].rules or line.fields[-1].is_year
        if is_apart and _is_head(line, edge) and _names_columns(line, lines[at + 1]):
            return True
    return False


def _names_columns(line: Line, below: Line) -> bool:
    """One centred word, such as `LIABILITIES`, only labels the rows under it."""
    return len(line.fields) > 1 or names_period(line.text) or len(below.rules) > 1


def _first_figure(row: Line) -> int:
    return next(field.start for field in row.fields[len(row.fields) > 1 :] if field.is_figure)


def _is_head(line: Line, edge: int) -> bool:
    """Whether a line has words over the columns, which start at `edge`."""
    if not line.fields or line.is_prose:
        return False
    last = line.fields[-1]
    if len(line.fields) > 1:
        # Far from the columns, two spaces are only a typist's gap within a label.
        return last.end > edge and (last.start >= edge - 8 or last.start - line.fields[-2].end > 2)
    return last.start >= edge - 6 or (last.start >= 2 * edge // 3 and names_period(last.text))


def _has_heads(lines: list[Line], columns: list[Column]) -> bool:
    return any(_is_head(line, columns[0].start) for line in lines)


def _header_extent(lines: list[Line], done: int, row: int, edge: int) -> tuple[int, int]:
    """Where the header starts, and where the body does: labels may come before its first `row`."""
    last = row - 1
    while last >= max(done, row - _MOST_LINES_BETWEEN_ROWS) and not _is_head(lines[last], edge):
        fields = lines[last].fields
        if fields and lines[last].is_prose and fields[-1].end > edge + 6:
            break
        last -= 1
    if last < max(done, row - _MOST_LINES_BETWEEN_ROWS) or not _is_head(lines[last], edge):
        while row > done and _is_label(lines[row - 1], edge):
            row -= 1
        return row, row
    top = last
    for at in range(last - 1, max(done, last - _MOST_HEADER_LINES) - 1, -1):
        line = lines[at]
        if _is_head(line, edge):
            is_title = len(line.fields) == 1 and not names_period(line.text)
            if is_title and lines[at + 1].is_blank and len(lines[top].fields) > 1:
                break
            top = at
        elif line.fields and (line.is_prose or at + 1 < top or line.fields[0].start > edge // 3):
            break
    first = last + 1
    while first < row and not lines[first].fields:
        first += 1
    return top, first


def _is_label(line: Line, edge: int) -> bool:
    return bool(line.fields) and line.fields[-1].end <= edge and not line.text.endswith(".")


def _is_aligned(columns: list[Column], rows: list[Line], header: list[Line]) -> bool:
    """Without tags, a table is amounts one under another, or a row of them under their heads."""
    amounts = [f for row in rows for f in row.fields if f.is_figure and not _CODE.fullmatch(f.text)]
    if len(amounts) < 2:
        return False
    is_headed = any(len(line.rules) > 1 or len(line.fields) > 2 for line in header)
    return is_headed or any(column.count >= max(2, len(rows) // 2) for column in columns)


def _end_of_rows(lines: list[Line], row: int) -> int:
    """The last row may wrap, and have a rule under it."""
    end = row + 1
    while end < len(lines) and not lines[end].is_blank and not lines[end].is_prose:
        fields = lines[end].fields
        if fields and (not lines[end - 1].fields or not _wraps(lines[end], lines[row])):
            break
        end += 1
    return end


def _wraps(line: Line, row: Line) -> bool:
    first = line.fields[0]
    return first.text[0].islower() or any(
        field.overlap(first.start, first.start + 1) > 0 and not field.is_figure
        for field in row.fields[1:]
    )


def _table_of_words(lines: list[Line], body: int, starts: list[int]) -> list[TypedTable]:
    """With no figures to go by, each column starts at its `<C>`."""
    rows = [line for line in lines[body:] if len(line.fields) > 1]
    ends = [*starts[1:], 0]
    columns = [Column(start, ends[at] - 2) for at, start in enumerate(starts)]
    if not rows or len(columns) > MOST_COLUMNS:
        return []
    columns[-1].end = max(starts[-1] + 3, *[line.fields[-1].end for line in rows])
    top, first = _header_extent(lines, 0, body, starts[0])
    shown = [at for at in range(first, len(lines)) if lines[at].fields]
    return [
        TypedTable(
            lines[top : shown[0]] if top < first else [], lines[shown[0] : shown[-1] + 1], columns
        )
    ]

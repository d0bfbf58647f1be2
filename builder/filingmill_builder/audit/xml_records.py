"""Audit a form's records: each must be its own row, in order, with each value in its column."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, pairwise, zip_longest
from operator import itemgetter
from typing import Final, NamedTuple

from filingmill_builder.audit.xml_owed import (
    Member,
    Owed,
    Span,
    Tally,
    shown,
)
from filingmill_builder.parse.xml.description import LIST_JOINT, ROW_NAME, Node
from filingmill_builder.parse.xml.tree import SHAPES, Part
from filingmill_builder.readback.plain import plain_lines

BLANK: Final = " "
_NUMBER: Final = "#"
_STRIDE: Final = 1 << 18
_FEW: Final = 4
_MOST_PATTERNS: Final = 4096


def lines_of(markdown: str, start: int, stop: int) -> Iterator[str]:
    """A table's lines, a stretch at a time, since one table may be most of a huge text."""
    while start < stop:
        end = markdown.find("\n", start + _STRIDE, stop)
        end = stop if end < 0 else end
        yield from plain_lines(markdown[start:end])
        start = end + 1


class Grid:
    """A written table. `rows` gives each row's text once, with a tab after every cell.

    `constants` are the fields stated above it, for every row.
    """

    def __init__(self, markdown: str, span: Span, constants: list[tuple[str, str]]) -> None:
        self.rows = lines_of(markdown, *span)
        self.span = span
        self.constants = dict(constants)
        self.keys: dict[str, str] = {}
        headers = next(self.rows, "").split("\t")[:-1]
        self.labels = [self._without_key(x) if " = " in x else x for x in headers]
        self.whole = next(self.rows, "") == "\t"
        self.columns = {label: place for place, label in enumerate(self.labels)}
        self.names = [*[label for label, _ in constants], *self.labels]
        self._markdown = markdown

    def _without_key(self, header: str) -> str:
        """`Code (S = sale)` is labelled `Code`."""
        label, _, _ = header[: header.index(" = ")].rpartition(" (")
        self.keys[label] = header[len(label) + 1 :]
        return label

    def span_of_row(self, number: int) -> Span:
        start, stop = self.span
        for _ in range(number + 2):
            start = self._markdown.find("\n", start, stop) + 1 or stop
        end = self._markdown.find("\n", start, stop)
        return start, stop if end < 0 else end


class _Template:
    """What lets a record of a known shape be checked in one comparison.

    Most values are `plain`: they stand in a column as filed. The `spelled` ones are codes, flags
    and lists, which seldom vary, so each combination of them is checked once, and kept as the
    pattern of a row with a gap for each plain value. Those with no column must be `constant`.
    """

    def __init__(self, owed: Owed, grid: Grid) -> None:
        self.gaps = {label: owed.plain[label] for label in grid.labels if label in owed.plain}
        self.plain = _getter([self.gaps[label] for label in grid.labels if label in self.gaps])
        spelled = [x for label, x in owed.spelled.items() if label in grid.columns]
        self.spelled = _getter([slot for sources in spelled for _, slot in sources])
        constant = [x for label, x in owed.fields.items() if label not in grid.columns]
        self.constant = _getter([slot for sources in constant for _, slot in sources])
        self.constants: object = None
        self.patterns: dict[object, str] = {}


def _getter(slots: list[int]) -> Callable[[list[str]], object]:
    return itemgetter(*slots) if slots else lambda values: ()


class _Record(NamedTuple):
    """One whose row was not next. `nth` counts the records of its table from 0."""

    nth: int
    where: str
    owed: Owed
    values: list[str]


class TableCheck:
    """Walks the records of one table beside its rows."""

    def __init__(self, grid: Grid, title: str, tally: Tally) -> None:
        self.grid = grid
        self._title = title
        self._tally = tally
        self._count = 0
        self._numbered = grid.labels[:1] == [_NUMBER]
        self._templates: dict[Owed, _Template | None] = {}
        self._filled = {_NUMBER} if self._numbered else set()
        self._codes: dict[str, dict[str, str]] = {}
        self._used: set[tuple[str, str]] = set()
        # What is out of step waits for its match, so that one lost row is one finding.
        self._records: dict[str, deque[_Record]] = {}
        self._rows: dict[str, deque[int]] = {}
        self._matched: list[tuple[int, int, str]] = []

    def add(self, node: Node, owed: Owed, values: list[str], number: str) -> None:
        template = self._templates.get(owed)
        if template is None:
            self._meet(node, owed)
            expected = "\t".join(self._cells(node, owed, values, number)[0])
        else:
            pattern = template.patterns.get(template.spelled(values))
            if pattern is None or template.constant(values) != template.constants:
                pattern = self._pattern(template, node, owed, values, number)
            expected = pattern % template.plain(values)
        if self._numbered:
            expected = number + expected
        row = next(self.grid.rows, None)
        if row != expected and row != (expected := expected.replace("\n", " ")):
            self._await_row(expected, _Record(self._count, self._where(number), owed, values))
            if row is not None:
                self._await_record(row, self._count)
        elif self._records or self._rows:
            self._matched.append((self._count, self._count, self._where(number)))
        self._count += 1

    def finish(self, numbered: bool) -> None:
        """Records must be `numbered` where the rows of other tables point to them."""
        grid, tally = self.grid, self._tally
        if numbered and grid.labels and not self._numbered:
            tally.find("lost", "the numbers of its records", self._title, grid.span_of_row(-2))
        for nth, row in enumerate(grid.rows, self._count):
            self._await_record(row, nth)
        self._check_header()
        for (_, before, _), (_, nth, where) in pairwise(sorted(self._matched)):
            if nth < before and not tally.full:
                tally.find("moved", "its row", where, grid.span_of_row(nth))
        rows = {nth: row for row, places in self._rows.items() for nth in places}
        waiting = [(record, row) for row, records in self._records.items() for record in records]
        for record, expected in sorted(waiting, key=lambda pair: pair[0].nth):
            self._check_cells(record, expected, rows.pop(record.nth, ""))
        for nth, row in rows.items():
            if not tally.full:
                tally.find("added", row.replace("\t", " "), self._title, grid.span_of_row(nth))

    def _where(self, number: str) -> str:
        return f"{self._title}, record {number}"

    def _meet(self, node: Node, owed: Owed) -> None:
        """Note a record of a shape with no template. In a long table, it gets one next time."""
        grid = self.grid
        if owed in self._templates:
            if self._count >= _FEW:
                self._templates[owed] = _Template(owed, grid)
            return
        if len(self._templates) > SHAPES:
            self._templates.clear()
        self._templates[owed] = None
        self._filled.update(owed.fields, [ROW_NAME] if node.row_name else ())
        if not self._count:
            # Later records may name their fields in another order, and only one can be kept.
            for written in (grid.constants, grid.columns):
                owed_order = [label for label in owed.fields if label in written]
                if owed_order != [label for label in written if label in owed.fields]:
                    self._tally.find("moved", "its columns", self._title, grid.span_of_row(-2))
        if node.row_name and grid.columns.get(ROW_NAME) != self._numbered:
            self._tally.find("misplaced", node.row_name, self._title, grid.span_of_row(-2))

    def _pattern(
        self, template: _Template, node: Node, owed: Owed, values: list[str], number: str
    ) -> str:
        cells, agreed = self._cells(node, owed, values, number)
        labelled = zip_longest(self.grid.labels, cells)
        pattern = "\t".join(
            ["%s" if x in template.gaps else y.replace("%", "%%") for x, y in labelled]
        )
        if agreed and len(template.patterns) < _MOST_PATTERNS:
            template.patterns[template.spelled(values)] = pattern
            template.constants = template.constant(values)
        return pattern

    def _cells(
        self, node: Node, owed: Owed, values: list[str], number: str
    ) -> tuple[list[str], bool]:
        """A record's cells, but for its number, and whether the constants have its other fields."""
        grid, agreed = self.grid, True
        texts = {label: values[slot] for label, slot in owed.plain.items()}
        for label, sources in owed.spelled.items():
            texts[label] = shown(sources, values)
            for field, slot in sources:
                if field.codes and label in grid.columns:
                    self._codes[label] = field.codes
                    self._used.add((label, values[slot]))
        for label in sorted((texts.keys() - grid.columns.keys()).union(grid.constants)):
            sources = owed.fields.get(label, [])
            text = sources[0][0].explain(shown(sources, values)) if sources else ""
            if text != (found := grid.constants.get(label, "")):
                agreed = False
                self._tally.lose([values[slot] for _, slot in sources])
                where = f"{self._where(number)}, {label}"
                self._tally.differ(text, found, where, (grid.span[0], grid.span[0]))
        if node.row_name:
            texts.setdefault(ROW_NAME, node.row_name)
        if self._numbered:
            texts[_NUMBER] = ""
        return [*[texts.get(label, BLANK) for label in grid.labels], ""], agreed

    def _await_row(self, expected: str, record: _Record) -> None:
        if self._rows.get(expected):
            self._matched.append((record.nth, _take(self._rows, expected), record.where))
        else:
            self._records.setdefault(expected, deque()).append(record)

    def _await_record(self, row: str, nth: int) -> None:
        if self._records.get(row):
            record = _take(self._records, row)
            self._matched.append((record.nth, nth, record.where))
        else:
            self._rows.setdefault(row, deque()).append(nth)

    def _check_header(self) -> None:
        grid, tally = self.grid, self._tally
        if not grid.names:
            return
        seen: set[str] = set()
        for label in grid.names:
            if label in seen or label not in self._filled:
                tally.find("added", label, self._title, grid.span_of_row(-2))
            seen.add(label)
        if not grid.whole:
            tally.find("misplaced", "its header", self._title, grid.span_of_row(-2))
        for label in {**self._codes, **grid.keys}:
            codes = self._codes.get(label, {})
            used = [f"{code} = {codes[code]}" for code in codes if (label, code) in self._used]
            key, found = f"({LIST_JOINT.join(used)})" if used else "", grid.keys.get(label, "")
            if key != found:
                tally.differ(key, found, f"{self._title}, {label}", grid.span_of_row(-2))

    def _check_cells(self, record: _Record, expected: str, row: str) -> None:
        tally, cells = self._tally, row.split("\t")[:-1]
        span = (0, 0) if tally.full else self.grid.span_of_row(record.nth)
        if not row and self.grid.labels:
            tally.find("lost", expected.replace("\t", " "), record.where, span)
        owed = expected.split("\t")[:-1]
        if row and not row.endswith("\t"):
            tally.find("added", row.rpartition("\t")[2], record.where, span)
        for label, text, found in zip_longest(self.grid.labels, owed, cells, fillvalue=""):
            if text != found:
                tally.lose([record.values[slot] for _, slot in record.owed.fields.get(label, [])])
                if text != BLANK and text in cells:
                    tally.find("misplaced", text, f"{record.where}, {label}", span)
                elif row:
                    tally.differ(text, found, f"{record.where}, {label}", span)


def _take[T](waiting: dict[str, deque[T]], row: str) -> T:
    first = waiting[row].popleft()
    if not waiting[row]:
        del waiting[row]
    return first


@lru_cache(maxsize=SHAPES)
def _owed_by_record(node: Node, part: Part) -> Owed:
    return Owed(node.opened(), part, record=True)


class ListCheck:
    """Sends each record of a list to its table: that of its branch, or of a list within records.

    `table_named` gives the check of the table with a caption.
    """

    def __init__(
        self, caption: str, table_named: Callable[[str], TableCheck], tally: Tally
    ) -> None:
        self._caption = caption
        self._table_named = table_named
        self._tally = tally
        self._tables: dict[str, TableCheck] = {}
        self._inner: set[str] = set()

    def run(self, members: list[Member], values: list[str]) -> list[str]:
        """Check every record, and return the captions of the tables in their right order."""
        self._records(members, values, "", "")
        for table in self._tables.values():
            table.finish(numbered=bool(self._inner))
        return sorted(self._tables, key=lambda x: (x in self._inner, x != self._caption))

    def _records(self, members: list[Member], values: list[str], parent: str, within: str) -> None:
        """Check records, which lie `within` the record numbered `parent` if there is one."""
        tally, nth = self._tally, 0
        for node, part in members:
            for batch in part.batches(values):
                if part.run:
                    tally.count(list(chain.from_iterable(map(itemgetter(1), batch))))
                for shape, own in batch:
                    nth += 1
                    owed = _owed_by_record(node, shape)
                    if not parent:
                        number, caption = str(nth), owed.branch or self._caption
                    else:
                        number = f"{parent}.{nth}" if owed.lists else parent
                        caption = f"{within}, by # of the record"
                        self._inner.add(caption)
                    if caption not in self._tables:
                        self._tables[caption] = self._table_named(caption)
                    self._tables[caption].add(node, owed, own, number)
                    if owed.hidden:
                        tally.excuse(owed, own)
                    for title, inner in owed.lists.items():
                        self._records(inner, own, number, f"{within}: {title}" if within else title)

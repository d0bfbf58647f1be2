"""Records as tables: a row for each, and columns only for what is filled and varies."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import filterfalse
from operator import itemgetter
from typing import Final

from filingmill_builder.base.errors import InputError
from filingmill_builder.model.blocks import BOLD, Block, Paragraph, Records, Run
from filingmill_builder.parse.xml.description import LIST_JOINT, ROW_NAME, Node
from filingmill_builder.parse.xml.tree import SHAPES, Part, Spool, Ticket
from filingmill_builder.readers.xml.placing import Contents, Listing

NUMBER: Final = "#"
CONSTANTS: Final = ["In every row:", "Value"]
BY_NUMBER: Final = ", by # of the record"
_SHORT: Final = 30
"""A table with no more rows, which is all that a Form 4 may have, keeps the form's own columns."""
_FREE_CELLS: Final = 1_000_000
_SPARSEST: Final = 100
"""A table of more than `_FREE_CELLS` cells must have a value in one of this many."""

type Row = tuple[int, list[str]]
"""The number of a layout, and the cells of that layout."""


def caption(text: str) -> Paragraph:
    return Paragraph([Run(text, BOLD)])


class _Plan:
    """How records of one shape become cells: their number, their fields and a blank."""

    def __init__(self, node: Node, part: Part) -> None:
        contents = Contents(node.opened(), part, in_row=True)
        fields = list(contents.fields.values())
        self.branch = contents.branch
        self.hidden = contents.hidden
        self.listings = list(contents.listings.values())
        self.labels = (NUMBER, *contents.fields)
        self.nodes = [node, *[field.node for field in fields]]
        self.coded = [(field.label, field.node) for field in fields if field.node.codes]
        self.row_name = node.row_name
        self.pick = itemgetter(0, *[field.slots[0][1] for field in fields], 0)
        numbered = list(enumerate(fields, 1))
        self.composed = [(at, x) for at, x in numbered if len(x.slots) > 1 or x.node.mark]
        self.spelled = [(at, x.node.spellings.get) for at, x in numbered if x.node.spellings]
        if self.row_name:
            self.labels = (NUMBER, ROW_NAME, *contents.fields)
            self.nodes.insert(1, node)

    def cells(self, number: str, values: list[str]) -> list[str]:
        cells = list(self.pick(values or [""]))
        cells[0], cells[-1] = number, ""
        for index, spell in self.spelled:
            cells[index] = spell(cells[index], cells[index])
        for index, field in self.composed:
            cells[index] = field.text(values)
        if self.row_name:
            cells.insert(1, self.row_name)
        return cells


_plan = lru_cache(maxsize=SHAPES)(_Plan)


class _Column:
    __slots__ = ("filled", "label", "node", "seen")

    def __init__(self, label: str, node: Node) -> None:
        self.label = label
        self.node = node
        self.filled = 0
        self.seen: set[str] = set()

    def header(self) -> str:
        """The label with a key to the codes that occur, which so goes with any cut of the table."""
        codes = self.node.codes
        if not codes:
            return self.label
        used = {x.partition(" (")[0] for cell in self.seen for x in cell.split(LIST_JOINT)}
        key = LIST_JOINT.join([f"{code} = {codes[code]}" for code in codes if code in used])
        return f"{self.label} ({key})" if key else self.label


class _Sheet:
    """One written table. Its rows wait until all are known, since they decide its columns."""

    def __init__(self, spool: Spool | None, fewest: int) -> None:
        self.waiting: list[Row] = []
        self._spool = spool
        self._batches: list[list[Row]] = []
        self._tickets: list[Ticket] = []
        self._fewest = fewest
        self._layouts: dict[tuple[str, ...], int] = {}
        self._labels: list[tuple[str, ...]] = []
        self._columns: dict[str, _Column] = {}
        self._count = self._filled = 0
        self._named = False

    def layout(self, plan: _Plan) -> int:
        """The number of the plan's layout."""
        number = self._layouts.setdefault(plan.labels, len(self._labels))
        if number == len(self._labels):
            self._labels.append(plan.labels)
            self._named = self._named or bool(plan.row_name)
            if not all(map(self._columns.__contains__, plan.labels)):
                self._add_columns(plan)
        for label, node in plan.coded:
            self._columns[label].node = node
        return number

    def _add_columns(self, plan: _Plan) -> None:
        """Put new columns in front of the plan's next known one, so alternatives keep order."""
        known = list(self._columns.values())
        places = {column.label: place for place, column in enumerate(known)}
        additions: dict[int, list[_Column]] = {}
        new: list[_Column] = []
        before = -1
        for label, node in zip(plan.labels, plan.nodes, strict=True):
            if label not in places:
                new.append(_Column(label, node))
                continue
            if new:
                additions.setdefault(max(before + 1, places[label]), []).extend(new)
            new, before = [], places[label]
        merged = [x for at, column in enumerate(known) for x in (*additions.get(at, ()), column)]
        self._columns = {x.label: x for x in (*merged, *additions.get(len(known), ()), *new)}
        if len(self.waiting) * len(self._columns) > _FREE_CELLS:
            self.flush()

    def flush(self) -> None:
        if not self.waiting:
            return
        groups: dict[int, list[list[str]]] = {}
        for layout, cells in self.waiting:
            groups.setdefault(layout, []).append(cells)
        for layout, rows in groups.items():
            self._filled += len(rows) * len(self._labels[layout])
            for index, label in enumerate(self._labels[layout]):
                column = self._columns[label]
                column.filled += len(rows)
                if len(column.seen) < 2 or column.node.codes:
                    for cells in rows:
                        column.seen.add(cells[index])
        self._count += len(self.waiting)
        if self._count * len(self._columns) > max(_FREE_CELLS, _SPARSEST * self._filled):
            raise InputError(
                f"has XML records with too few fields in common: a table of over {_FREE_CELLS:,} "
                f"cells must have a value in 1 of {_SPARSEST}, which is the limit"
            )
        if self._spool:
            self._tickets.append(self._spool.put(self.waiting))
        else:
            self._batches.append(self.waiting)
        self.waiting = []

    def blocks(self, numbered: bool) -> Iterator[Block]:
        columns = list(self._columns.values())[1:]
        constant = self._constant(columns)
        if constant:
            yield Records(CONSTANTS, [[x.label, x.node.explain(*x.seen)] for x in constant])
            columns = list(filterfalse(set(constant).__contains__, columns))
        if numbered or not columns:
            columns.insert(0, self._columns[NUMBER])
        headers = [column.header() for column in columns]
        shown = [column.label for column in columns]
        batches = map(self._spool.get, self._tickets) if self._spool else self._batches
        for number, batch in enumerate(batches):
            picks = {layout: _picker(self._labels[layout], shown) for layout in dict(batch)}
            rows = [list(picks[layout](cells)[1:]) for layout, cells in batch]
            yield Records(headers, rows, number > 0)

    def _constant(self, columns: list[_Column]) -> list[_Column]:
        if self._count < self._fewest or self._named:
            return []
        same = [x for x in columns if x.filled == self._count and len(x.seen) == 1]
        constant = [x for x in same if not x.node.keep or self._count > _SHORT]
        # Rows that are all alike still need a column, to show how many they are.
        return constant[1:] if len(constant) == len(columns) else constant


def _picker(labels: tuple[str, ...], shown: list[str]) -> Callable[[list[str]], tuple[str, ...]]:
    """Takes a layout's cells to the shown columns, after one more that makes it give a tuple."""
    places = {label: index for index, label in enumerate(labels)}
    return itemgetter(0, *[places.get(label, -1) for label in shown])


class Tables:
    """A listing's tables: one for each branch of the form, then those of lists within records."""

    def __init__(self, listing: Listing, values: list[str], spool: Spool | None) -> None:
        self.hidden: set[str] = set()
        self._spool = spool
        self._unflushed: set[_Sheet] = set()
        self._branches: dict[str, _Sheet] = {}
        self._inner: dict[str, _Sheet] = {}
        self._homes: dict[tuple[_Plan, str], tuple[_Sheet, int]] = {}
        count = 0
        for node, part in listing.members:
            for batch in part.batches(values):
                for number, (shape, own) in enumerate(batch, count + 1):
                    self._add(_plan(node, shape), own, str(number), "")
                count += len(batch)
                if part.run:
                    self._flush()
        self._flush()

    def _add(self, plan: _Plan, values: list[str], number: str, within: str) -> None:
        sheet, layout = self._homes.get((plan, within)) or self._home(plan, within)
        if not sheet.waiting:
            self._unflushed.add(sheet)
        sheet.waiting.append((layout, plan.cells(number, values)))
        for listing in plan.listings:
            title = f"{within}: {listing.caption}" if within else listing.caption
            records = [
                (_plan(node, shape), own)
                for node, part in listing.members
                for batch in part.batches(values)
                for shape, own in batch
            ]
            for nth, (inner, own) in enumerate(records, 1):
                self._add(inner, own, f"{number}.{nth}" if inner.listings else number, title)

    def _home(self, plan: _Plan, within: str) -> tuple[_Sheet, int]:
        sheets, title = (self._inner, within) if within else (self._branches, plan.branch)
        if title not in sheets:
            # Stating a value once saves nothing in a table of two rows, but bulk data is uniform.
            sheets[title] = _Sheet(self._spool, 2 if plan.nodes[0].bulk else 3)
        self.hidden.update(plan.hidden)
        if len(self._homes) > SHAPES:
            self._homes.clear()
        home = self._homes[plan, within] = sheets[title], sheets[title].layout(plan)
        return home

    def _flush(self) -> None:
        while self._unflushed:
            self._unflushed.pop().flush()

    def blocks(self) -> Iterator[Block]:
        numbered = bool(self._inner)
        for branch in sorted(self._branches, key=bool):
            if branch:
                yield caption(branch)
            yield from self._branches[branch].blocks(numbered)
        for title, sheet in self._inner.items():
            yield caption(title + BY_NUMBER)
            yield from sheet.blocks(numbered)

"""Records as tables: a row for each, and columns only for what is filled and varies."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Final

from filingmill_builder.model.blocks import BOLD, Block, Paragraph, Records, Run
from filingmill_builder.parse.xml.description import LIST_JOINT, Node
from filingmill_builder.parse.xml.spool import Spool
from filingmill_builder.parse.xml.tree import SHAPES, Part
from filingmill_builder.readers.xml.placing import Contents, Listing

NUMBER: Final = "#"
ROW_NAME: Final = "Item"
CONSTANTS: Final = ["In every row:", "Value"]
BY_NUMBER: Final = ", by # of the record"
_SHORT: Final = 30
"""A table with no more rows, which is all that a Form 4 may have, keeps the form's own columns."""

Row = tuple[int, list[str]]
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
        self.composed = [
            (index, field)
            for index, field in enumerate(fields, 1)
            if len(field.slots) > 1 or field.node.spelled
        ]
        if self.row_name:
            self.labels = (NUMBER, ROW_NAME, *contents.fields)
            self.nodes.insert(1, node)

    def cells(self, number: str, values: list[str]) -> list[str]:
        cells = list(self.pick(values or [""]))
        cells[0], cells[-1] = number, ""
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

    def __init__(self, spooled: bool, fewest: int) -> None:
        self.waiting: list[Row] = []
        self._batches: list[list[Row]] | Spool[list[Row]] = Spool() if spooled else []
        self._fewest = fewest
        self._layouts: dict[tuple[str, ...], int] = {}
        self._labels: list[tuple[str, ...]] = []
        self._columns: dict[str, _Column] = {}
        self._order: list[str] = []
        self._count = 0
        self._named = False

    def layout(self, plan: _Plan) -> int:
        """The number of the plan's layout. New columns go where its fields come."""
        number = self._layouts.setdefault(plan.labels, len(self._labels))
        if number == len(self._labels):
            self._labels.append(plan.labels)
            self._named = self._named or bool(plan.row_name)
            for index, label in enumerate(plan.labels):
                if label not in self._columns:
                    self._columns[label] = _Column(label, plan.nodes[index])
                    self._order.insert(self._place_after(plan.labels, index), label)
        for label, node in plan.coded:
            self._columns[label].node = node
        return number

    def _place_after(self, labels: tuple[str, ...], index: int) -> int:
        order = self._order
        if not order or order[-1] == labels[index - 1]:
            return len(order)
        # Columns that only other records fill stay in front, so alternatives keep their order.
        for following in labels[index + 1 :]:
            if following in self._columns:
                return max(order.index(labels[index - 1]) + 1, order.index(following))
        return len(order)

    def flush(self) -> None:
        if not self.waiting:
            return
        groups: dict[int, list[list[str]]] = {}
        for layout, cells in self.waiting:
            groups.setdefault(layout, []).append(cells)
        for layout, rows in groups.items():
            for index, label in enumerate(self._labels[layout]):
                column = self._columns[label]
                column.filled += len(rows)
                if len(column.seen) < 2 or column.node.codes:
                    for cells in rows:
                        column.seen.add(cells[index])
        self._count += len(self.waiting)
        self._batches.append(self.waiting)
        self.waiting = []

    def blocks(self, numbered: bool) -> Iterator[Block]:
        columns = [self._columns[label] for label in self._order[1:]]
        constant = self._constant(columns)
        if constant:
            yield Records(CONSTANTS, [[x.label, x.node.explain(*x.seen)] for x in constant])
            columns = [column for column in columns if column not in constant]
        if numbered or not columns:
            columns.insert(0, self._columns[NUMBER])
        headers = [column.header() for column in columns]
        shown = [column.label for column in columns]
        continued = False
        for batch in self._batches:
            used = {layout for layout, _ in batch}
            picks = {layout: _picker(self._labels[layout], shown) for layout in used}
            rows = [list(picks[layout](cells)[1:]) for layout, cells in batch]
            yield Records(headers, rows, continued)
            continued = True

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

    def __init__(self, listing: Listing, values: list[str], spooled: bool) -> None:
        self.hidden: set[str] = set()
        self._spooled = spooled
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
            sheets[title] = _Sheet(self._spooled, 2 if plan.nodes[0].bulk else 3)
        self.hidden.update(plan.hidden)
        if len(self._homes) > SHAPES:
            self._homes.clear()
        home = self._homes[plan, within] = sheets[title], sheets[title].layout(plan)
        return home

    def _flush(self) -> None:
        for sheet in (*self._branches.values(), *self._inner.values()):
            sheet.flush()

    def blocks(self) -> Iterator[Block]:
        numbered = bool(self._inner)
        for branch in sorted(self._branches, key=bool):
            if branch:
                yield caption(branch)
            yield from self._branches[branch].blocks(numbered)
        for title, sheet in self._inner.items():
            yield caption(title + BY_NUMBER)
            yield from sheet.blocks(numbered)

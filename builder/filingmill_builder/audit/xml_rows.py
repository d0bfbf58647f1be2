"""Audit a form's records: each must be its own row, with each value in its own column."""

from functools import lru_cache
from operator import itemgetter
from typing import Final

from filingmill_builder.audit.xml_expected import Owed, Source, shown
from filingmill_builder.audit.xml_tally import Tally
from filingmill_builder.audit.xml_written import BLANK, Grid, Passage
from filingmill_builder.model.audit import MOST_MISSING
from filingmill_builder.parse.xml.description import Node
from filingmill_builder.parse.xml.tree import SHAPES, Part

_NUMBER: Final = "#"
_ROW_NAME: Final = "Item"
# What `_Shortcut.matches` puts after a record's values, counted from the end.
_END: Final = -4
_NUMBER_AT: Final = -3
_ROW_NAME_AT: Final = -2
_BLANK_AT: Final = -1


@lru_cache(maxsize=SHAPES)
def _owed_by_record(node: Node, part: Part) -> Owed:
    return Owed(node.opened(), part, record=True)


class ListCheck:
    """Walks a list of records beside the rows of its tables."""

    def __init__(self, passage: Passage, caption: str, tally: Tally) -> None:
        self._passage = passage
        self._caption = caption
        self._tally = tally
        self._grids: dict[str, Grid] = {}
        self._shortcuts: dict[tuple[Owed, Grid], _Shortcut | None] = {}

    def run(self, members: list[tuple[Node, Part]], values: list[str]) -> None:
        self._records(members, values, "", "")
        for caption, grid in self._grids.items():
            for row in grid.rows:
                self._tally.fault(f"{caption or self._passage.title}: the source has no row {row}")

    def _records(
        self, members: list[tuple[Node, Part]], values: list[str], parent: str, within: str
    ) -> None:
        """Check records, which lie `within` the record numbered `parent` if there is one."""
        nth = 0
        for node, part in members:
            for batch in part.batches(values):
                for shape, own in batch:
                    nth += 1
                    owed = _owed_by_record(node, shape)
                    if not parent:
                        number, caption = str(nth), owed.branch or self._caption
                    else:
                        number = f"{parent}.{nth}" if owed.lists else parent
                        caption = f"{within}, by # of the record"
                    if part.run:
                        self._tally.count(own)
                    self._row(node, owed, own, number, caption)
                    for title, inner in owed.lists.items():
                        self._records(inner, own, number, f"{within}: {title}" if within else title)

    def _row(self, node: Node, owed: Owed, values: list[str], number: str, caption: str) -> None:
        grid = self._grids.get(caption) or self._open(caption)
        row = next(grid.rows, "")
        if owed.hidden:
            self._tally.excuse(owed, values)
        shortcut = self._shortcuts.get((owed, grid))
        if shortcut and shortcut.matches(row, values, number):
            return
        faults = len(self._tally.faults)
        self._compare(node, owed, values, number, grid, row)
        if faults == len(self._tally.faults) < MOST_MISSING and not shortcut:
            if len(self._shortcuts) > SHAPES:
                self._shortcuts.clear()
            met = (owed, grid) in self._shortcuts
            self._shortcuts[owed, grid] = _Shortcut(node, owed, grid, values) if met else None

    def _compare(
        self, node: Node, owed: Owed, values: list[str], number: str, grid: Grid, row: str
    ) -> None:
        tally = self._tally
        where = f"{self._caption or self._passage.title}, record {number}"
        cells = row.split("\t")[:-1]
        found = grid.constants | dict(zip(grid.labels, cells, strict=False))
        if len(found) != len(grid.constants) + len(grid.labels) or len(cells) != len(grid.labels):
            tally.fault(f"{where}: its row does not match the header")
        if found.pop(_NUMBER, number) != number:
            tally.fault(f"{where}: its row has another number")
        if node.row_name and found.pop(_ROW_NAME, None) != node.row_name:
            tally.fault(f"{where}: its row is not named {node.row_name}")
        for label, slot, codes, explained in _coded(owed, grid):
            if values[slot] in codes and values[slot] not in explained:
                tally.fault(f"{where}, {label}: the header does not say what {values[slot]} means")
        tally.compare(where, owed, values, found, grid.labels)

    def _open(self, caption: str) -> Grid:
        waiting = self._passage.grids.get(caption)
        grid = self._grids[caption] = waiting.popleft() if waiting else Grid("", iter(()), {})
        return grid


def _coded(owed: Owed, grid: Grid) -> list[tuple[str, int, dict[str, str], set[str]]]:
    """Each coded value in a column, with its codes and those that the column's key explains."""
    found = []
    for label, sources in owed.fields.items():
        for node, slot in sources:
            if node.codes and label in grid.labels:
                found.append((label, slot, node.codes, grid.explained(label, node.codes)))
    return found


class _Shortcut:
    """One comparison for a whole row, made from a record of the same shape that passed in full."""

    def __init__(self, node: Node, owed: Owed, grid: Grid, values: list[str]) -> None:
        places = {_ROW_NAME: _ROW_NAME_AT} if node.row_name else {}
        places[_NUMBER] = _NUMBER_AT
        self._row_name = node.row_name
        self._composed: list[list[Source]] = []
        for label in grid.labels:
            sources = owed.fields.get(label)
            if sources and (len(sources) > 1 or sources[0][0].spelled):
                places[label] = len(values) + len(self._composed)
                self._composed.append(sources)
            elif sources:
                places[label] = sources[0][1]
        self._cells = itemgetter(*[places.get(label, _BLANK_AT) for label in grid.labels], _END)
        self._fixed = itemgetter(
            _BLANK_AT, *[x for label in grid.constants for _, x in owed.fields[label]]
        )
        self._constants = self._fixed([*values, BLANK])
        self._unexplained = [
            (slot, set(codes) - known) for _, slot, codes, known in _coded(owed, grid)
        ]

    def matches(self, row: str, values: list[str], number: str) -> bool:
        for slot, codes in self._unexplained:
            if values[slot] in codes:
                return False
        composed = [shown(x, values) for x in self._composed] if self._composed else ()
        texts = [*values, *composed, "", number, self._row_name, BLANK]
        return "\t".join(self._cells(texts)) == row and self._fixed(texts) == self._constants

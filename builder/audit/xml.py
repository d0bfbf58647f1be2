"""Audit a form: each value must stand in its own section or row, under its own label."""

from collections import deque
from functools import lru_cache
from operator import itemgetter

from builder.audit.report import MOST_MISSING, Audit
from builder.audit.xml_expected import Owed, Source, shown
from builder.audit.xml_written import BLANK, Grid, Passage, read_passages
from builder.omissions import Omission, Reason
from builder.readers.xml.description import Node
from builder.readers.xml.harvest import Parsed
from builder.readers.xml.tree import Part

_NUMBER = "#"
_ROW_NAME = "Item"


def audit_form(parsed: Parsed, markdown: str, omissions: list[Omission]) -> Audit:
    tally = _Tally()
    _FormCheck(parsed, read_passages(markdown), tally).run()
    claimed = {omission.text for omission in omissions if omission.reason == Reason.HIDDEN}
    for name in sorted(claimed ^ tally.hidden):
        tally.fault(f"{name}: what is left out and what is recorded as left out differ")
    return Audit(
        tally.words,
        tally.words - tally.words_lost,
        tally.values,
        tally.values - tally.values_lost,
        tuple(tally.faults),
        tuple(omissions),
    )


class _Tally:
    def __init__(self) -> None:
        self.values = self.values_lost = self.words = self.words_lost = 0
        self.hidden: set[str] = set()
        self.faults: list[str] = []

    def count(self, values: list[str]) -> None:
        self.values += len(values)
        self.words += _words(values)

    def excuse(self, owed: Owed, values: list[str]) -> None:
        for name, slot in owed.hidden:
            self.hidden.add(name)
            self.values -= 1
            self.words -= _words([values[slot]])

    def fault(self, text: str) -> None:
        if len(self.faults) < MOST_MISSING:
            self.faults.append(text[:300])

    def compare(
        self, where: str, owed: Owed, values: list[str], found: dict[str, str], bare: list[str]
    ) -> None:
        """Check that `found` is what is owed and no more. Codes under `bare` labels have a key."""
        for label, sources in owed.fields.items():
            text, node = shown(sources, values), sources[0][0]
            if node.codes and label not in bare:
                text = node.explain(text)
            if found.pop(label, None) != text:
                self.values_lost += len(sources)
                self.words_lost += _words([values[slot] for _, slot in sources])
                self.fault(f"{where}, {label}: {text}")
        for label, text in found.items():
            if text != BLANK:
                self.fault(f"{where}, {label}: the source has no {text}")


def _words(values: list[str]) -> int:
    joined = " ".join(values)
    return joined.count(" ") + joined.count("\n") + 1 if joined else 0


class _FormCheck:
    """Walks the sections of the source beside the passages of the Markdown."""

    def __init__(self, parsed: Parsed, passages: list[Passage], tally: _Tally) -> None:
        self._parsed = parsed
        self._tally = tally
        self._passages = passages or [Passage("")]
        self._unread: dict[str, deque[int]] = {}
        self._place = 0
        for place in range(1, len(passages)):
            self._unread.setdefault(passages[place].title, deque()).append(place)

    def run(self) -> None:
        parsed, tally = self._parsed, self._tally
        tally.count(parsed.values)
        self._section(parsed.form.root, parsed.root, self._passages[0])
        for title, places in self._unread.items():
            if places:
                tally.fault(f"{title}: the source has no such section")
        for passage in self._passages:
            for label in passage.strays:
                tally.fault(f"{passage.title}, {label}: stated twice")
            for caption, grids in passage.grids.items():
                if grids:
                    tally.fault(f"{passage.title}, {caption}: the source has no such table")

    def _passage(self, title: str) -> Passage:
        places = self._unread.get(title)
        if not places:
            return Passage(title)
        if places[0] < self._place:
            self._tally.fault(f"{title}: stands in another part of the form")
        self._place = places.popleft()
        return self._passages[self._place]

    def _section(self, node: Node, part: Part, passage: Passage) -> None:
        values, tally = self._parsed.values, self._tally
        owed = Owed(node, part, record=False)
        tally.excuse(owed, values)
        tally.compare(passage.title, owed, values, passage.fields, [])
        for entry in owed.later:
            if not isinstance(entry, str):
                inner, member = entry
                number = f" {member.nth} of {member.repeats}" if member.repeats > 1 else ""
                self._section(inner.opened(), member, self._passage(inner.own_label + number))
            elif node.path:
                _ListCheck(passage, entry, tally).run(owed.lists[entry], values)
            else:
                _ListCheck(self._passage(entry), "", tally).run(owed.lists[entry], values)


@lru_cache(maxsize=4096)
def _owed_by_record(node: Node, part: Part) -> Owed:
    return Owed(node.opened(), part, record=True)


class _ListCheck:
    """Walks a list of records beside the rows of its tables."""

    def __init__(self, passage: Passage, caption: str, tally: _Tally) -> None:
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
            if len(self._shortcuts) > 4096:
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
        for label, key in grid.keys.items():
            if label in owed.fields:
                self._check_key(where, owed.fields[label], values, f"; {key}; ")
        tally.compare(where, owed, values, found, grid.labels)

    def _check_key(self, where: str, sources: list[Source], values: list[str], key: str) -> None:
        for node, slot in sources:
            meaning = node.codes.get(values[slot])
            if meaning and f"; {values[slot]} = {meaning}; " not in key:
                self._tally.fault(f"{where}, {node.label}: {values[slot]} means {meaning}")

    def _open(self, caption: str) -> Grid:
        waiting = self._passage.grids.get(caption)
        grid = self._grids[caption] = waiting.popleft() if waiting else Grid("", iter(()), {})
        return grid


class _Shortcut:
    """One comparison for a whole row, made from a record of the same shape that passed in full."""

    def __init__(self, node: Node, owed: Owed, grid: Grid, values: list[str]) -> None:
        places = {_ROW_NAME: -2} if node.row_name else {}
        places[_NUMBER] = -3
        self._row_name = node.row_name
        self._composed: list[list[Source]] = []
        for label in grid.labels:
            sources = owed.fields.get(label)
            if sources and (len(sources) > 1 or sources[0][0].spelled):
                places[label] = len(values) + len(self._composed)
                self._composed.append(sources)
            elif sources:
                places[label] = sources[0][1]
        self._cells = itemgetter(*[places.get(label, -1) for label in grid.labels], -4)
        self._fixed = itemgetter(
            -1, *[x for label in grid.constants for _, x in owed.fields[label]]
        )
        self._constants = self._fixed([*values, BLANK])

    def matches(self, row: str, values: list[str], number: str) -> bool:
        composed = [shown(x, values) for x in self._composed] if self._composed else ()
        texts = [*values, *composed, "", number, self._row_name, BLANK]
        return "\t".join(self._cells(texts)) == row and self._fixed(texts) == self._constants

"""Audit a form: each value must stand in its own section or row, under its own label, in order.

The Markdown is read as items: headings, captions, fields and tables. A walk of the source claims
them one by one, and what it cannot claim is lost, and what it leaves is added. The order is the
source's, but for these moves, which make a form readable:

- A section's own text comes first, and whatever has a heading comes after its fields.
- Values with one label, such as the lines of an address, stand together.
- Records are sorted into a table for each branch of the form, and one for each list within them.
- A value that every record has may stand once, above their table.
"""

from bisect import bisect
from collections import deque
from collections.abc import Iterator
from typing import Final

from filingmill_builder.audit.xml_owed import (
    Member,
    Owed,
    Section,
    Span,
    Tally,
    audit_values,
    is_foreign,
    shown,
)
from filingmill_builder.audit.xml_records import Grid, ListCheck, TableCheck
from filingmill_builder.model.audit import Audit
from filingmill_builder.parse.xml.description import HIDDEN, Node, label_for
from filingmill_builder.parse.xml.harvest import CUT_SHORT, Parsed
from filingmill_builder.parse.xml.tree import NO_SLOT, Part
from filingmill_builder.readback.plain import plain_lines

_CONSTANTS: Final = "|In every row:|Value|\n|-|-|\n"
_NO_HEADER: Final = ("|-|-|\n", "| | |\n|-|-|\n")
_NOTICE: Final = "our notice:"
_DEEPEST_HEADING: Final = 6


def audit_form(parsed: Parsed, markdown: str) -> Audit:
    if "\r" in markdown:
        markdown = markdown.replace("\r\n", "\n")
    form = _FormCheck(parsed, markdown)
    if not form.has_title and is_foreign(markdown):
        return audit_values(_values(parsed.form.root, parsed.root, parsed.values), markdown)
    return form.run()


def _values(node: Node, part: Part, values: list[str]) -> Iterator[tuple[str, bool]]:
    """Each value in the source's order, and whether it is hidden or may be spelled out."""
    own = [(values[part.slot], node.kind == HIDDEN or node.spelled)] if part.slot != NO_SLOT else []
    if part.leads:
        yield from own
    for child in part.children:
        for batch in child.batches(values):
            for shape, inner in batch:
                yield from _values(node.child(child.name), shape, inner)
    if not part.leads:
        yield from own


class _Passage:
    """What stands between a heading and the next. Each item leaves as it is claimed.

    Paragraphs are a field that is labelled by their caption. A caption over nothing is a field
    with no text.
    """

    def __init__(self, title: str, level: int, span: Span) -> None:
        self.title = title
        self.level = level
        self.span = span
        self.fields: dict[str, list[tuple[str, Span]]] = {}
        self.grids: dict[str, deque[Grid]] = {}

    def add(self, label: str, text: str, span: Span) -> None:
        self.fields.setdefault(label, []).append((text, span))


def _read_passages(markdown: str) -> list[_Passage]:
    """The first passage is what stands before any heading."""
    passage = _Passage("", 0, (0, 0))
    passages = [passage]
    caption, above = "", (0, 0)
    constants: list[tuple[str, str]] = []
    for kind, start, end in _blocks(markdown):
        if constants and kind != "table":
            passage.add(caption, markdown[slice(*above)], above)
            caption, constants = "", []
        if caption and kind in ("heading", "caption", "fields", "end"):
            passage.add(caption, "", above)
            caption = ""
        if kind == "table":
            grid = Grid(markdown, (start, end), constants)
            passage.grids.setdefault(caption, deque()).append(grid)
            caption, constants = "", []
        elif kind == "constants":
            constants = [(label, text) for label, text, _ in _fields(markdown, start, end)]
            above = start, end
        elif kind == "fields":
            for label, text, span in _fields(markdown, start, end):
                passage.add(label, text, span)
        elif kind != "end":
            text = " ".join(filter(None, plain_lines(markdown[start:end])))
            if kind == "heading":
                passage = _Passage(text, markdown.index(" ", start) - start, (start, end))
                passages.append(passage)
            elif kind == "caption":
                caption, above = text, (start, end)
            else:
                passage.add(_NOTICE if kind == "notice" else caption, text, (start, end))
                caption = ""
    return passages


def _blocks(markdown: str) -> Iterator[tuple[str, int, int]]:
    """The kind and the range of each block. Paragraphs that follow each other are one."""
    start, stop = 0, len(markdown)
    while markdown.endswith("\n", 0, stop):  # `rstrip` would copy a bulk form
        stop -= 1
    prose: Span | None = None
    while start < stop:
        if markdown[start] == "\n":
            start += 1
            continue
        end = markdown.find("\n\n", start, stop)
        end = stop if end < 0 else end
        kind = _kind_of(markdown, start, end)
        if kind == "prose":
            prose = prose[0] if prose else start, end
        else:
            if prose:
                yield "prose", *prose
            prose = None
            yield kind, start, end
        start = end + 2
    if prose:
        yield "prose", *prose
    yield "end", stop, stop


def _kind_of(markdown: str, start: int, end: int) -> str:
    if markdown[start] not in "|*<#":
        return "prose"
    if markdown[start] == "|":
        if markdown.startswith(_NO_HEADER, start):
            return "fields"
        return "constants" if markdown.startswith(_CONSTANTS, start) else "table"
    if markdown.startswith(("**", "<b>"), start):
        return "caption"
    if markdown.startswith("*[", start):
        return "notice"
    marks, space, _ = markdown[start : min(start + 7, end)].partition(" ")
    return "heading" if space and marks and not marks.strip("#") else "prose"


def _fields(markdown: str, start: int, end: int) -> Iterator[tuple[str, str, Span]]:
    """The label, the text and the range of each row of a table of two columns."""
    start = markdown.index("|-|-|\n", start) + 6
    rows = markdown[start:end]
    for line, row in zip(rows.split("\n"), plain_lines(rows), strict=True):
        label, _, text = row.removesuffix("\t").partition("\t")
        yield label, text, (start, start + len(line))
        start += len(line) + 1


class _FormCheck:
    """Walks the sections of the source beside the passages of the Markdown."""

    def __init__(self, parsed: Parsed, markdown: str) -> None:
        self._parsed = parsed
        self._values = parsed.values
        self._tally = Tally(markdown)
        self._passages = passages = _read_passages(markdown)
        self._top = passages[min(1, len(passages) - 1)]
        self._unclaimed: dict[str, deque[_Passage]] = {}
        for passage in passages[2:]:
            self._unclaimed.setdefault(passage.title, deque()).append(passage)
        self._reached = self._top.span
        self._root = Owed(parsed.form.root, parsed.root, record=False)
        stated = [x[0][1] for x in self._root.fields.values() if x[0][0].fact == "type"]
        title = parsed.form.title(parsed.values[stated[0]] if stated else "")
        self._title = title or label_for(parsed.root.name)
        self.has_title = self._top.title == self._title

    def run(self) -> Audit:
        parsed, tally, top = self._parsed, self._tally, self._top
        tally.count(parsed.values)
        if not self.has_title:
            tally.differ(self._title, top.title, "the title", top.span)
        if parsed.cut_short:
            self._claim(top, _NOTICE, f"[Incomplete: {CUT_SHORT}.]")
        self._section(self._root, top, 0)
        for passage in self._passages:
            for label, fields in passage.fields.items():
                for text, span in fields:
                    tally.find("added", f"{label} {text}".strip(), passage.title, span)
            for grids in passage.grids.values():
                for grid in grids:
                    tally.find("added", " ".join(grid.labels), passage.title, grid.span)
        for passages in self._unclaimed.values():
            for passage in passages:
                tally.find("added", passage.title, "the headings", passage.span)
        return tally.audit()

    def _reach(self, span: Span, text: str, where: str) -> None:
        """Step on to the next item, which must not stand before the last."""
        if span < self._reached:
            self._tally.find("moved", text, where, span)
        self._reached = span

    def _section(self, owed: Owed, passage: _Passage, depth: int) -> None:
        self._tally.excuse(owed, self._values)
        headed: list[Section | tuple[str, list[Member]]] = []
        if "" in owed.fields:
            self._field(owed, "", passage)
        for entry in owed.order:
            if isinstance(entry, str):
                if entry:
                    self._field(owed, entry, passage)
            elif isinstance(entry, tuple) and depth:
                self._list(*entry, passage)
            else:
                headed.append(entry)
        for entry in headed:
            if isinstance(entry, Section):
                inner = Owed(entry.node, entry.part, record=False)
                self._section(inner, self._passage(entry.title, depth + 1), depth + 1)
            else:
                self._list("", entry[1], self._passage(entry[0], depth + 1))

    def _passage(self, title: str, depth: int) -> _Passage:
        waiting = self._unclaimed.get(title)
        if not waiting:
            self._tally.find("lost", title, "the headings", self._here())
            # With its heading lost, what is left of the section is in the passage before.
            return self._passages[bisect(self._passages, self._reached, key=lambda x: x.span) - 1]
        passage = waiting.popleft()
        self._reach(passage.span, title, "the headings")
        if passage.level != min(self._top.level + depth, _DEEPEST_HEADING):
            self._tally.find("misplaced", title, "the headings", passage.span)
        return passage

    def _here(self) -> Span:
        return self._reached[1], self._reached[1]

    def _field(self, owed: Owed, label: str, passage: _Passage) -> None:
        sources = owed.fields[label]
        if label in owed.plain:
            text = self._values[owed.plain[label]].replace("\n", " ")
        else:
            text = sources[0][0].explain(shown(sources, self._values))
        if not self._claim(passage, label, text):
            self._tally.lose([self._values[slot] for _, slot in sources])

    def _claim(self, passage: _Passage, label: str, text: str) -> bool:
        waiting = passage.fields.get(label)
        found, span = waiting.pop(0) if waiting else (None, self._here())
        if found == text and span >= self._reached:
            self._reached = span
            return True
        where = f"{passage.title}, {label}" if label else passage.title
        if found == text:
            self._reach(span, text, where)
        elif found is None:
            self._tally.find("lost", text or label, where, span)
        else:
            self._tally.differ(text, found, where, span)
        return found == text

    def _list(self, caption: str, members: list[Member], passage: _Passage) -> None:
        spans: dict[str, Span] = {}

        def table_named(name: str) -> TableCheck:
            waiting = passage.grids.get(name)
            grid = waiting.popleft() if waiting else Grid("", self._here(), [])
            if grid.labels:
                spans[name] = grid.span
            return TableCheck(grid, name or passage.title, self._tally)

        names = ListCheck(caption, table_named, self._tally).run(members, self._values)
        if caption and caption not in names:
            self._claim(passage, caption, "")
        for name in names:
            if name in spans:
                self._reach(spans[name], "its table", name or passage.title)

"""Reading a Hangul document: its paragraphs, notes and anchored objects in reading order.

A footnote follows the paragraph or table that cites it. Endnotes, footers and master pages close
the document, and a header stands once, where it is defined. The file does not say where each page
ends, so there are no page breaks.
"""

import re
from typing import Final

from filingmill_builder.model.blocks import (
    IMAGE,
    MATH,
    RAISED,
    Block,
    Cell,
    Heading,
    Paragraph,
    Run,
    Table,
    block_text,
)
from filingmill_builder.model.grid import Grid as TableGrid
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.model.reading import Reading
from filingmill_builder.parse.hwp.tree import (
    ABOVE,
    IN_LINE,
    OUTLINE,
    Anchored,
    Aside,
    Grid,
    Node,
    Note,
    Para,
    Span,
    Tree,
)
from filingmill_builder.readers.korean import Flow, close_up, tidy

_LONGEST_HEADING: Final = 60
_SENTENCE: Final = re.compile(r"[다함음임오]\.$|[은는]\? ")


def read_hwp(tree: Tree) -> Reading:
    reader = _Reader()
    blocks = reader.body.blocks
    outline: dict[int, list[int]] = {}
    for index, node in enumerate(tree.nodes):
        start = len(blocks)
        reader.add(node, reader.body)
        if isinstance(node, Para) and node.shape.head == OUTLINE and reader.first_line >= start:
            outline.setdefault(node.shape.level, []).append(reader.first_line)
        if reader.footnotes:
            blocks.extend(reader.footnotes)
            reader.footnotes.clear()
        _set_origin(blocks[start:], index)
    for level, places in outline.items():
        _make_headings(blocks, places, level)
    # A footer's page number leaves only its dashes.
    closing = [
        block
        for block in reader.closing
        if not isinstance(block, Paragraph) or block.text.strip("-/ ")
    ]
    _set_origin(closing, len(tree.nodes))
    return Reading(blocks + closing, reader.omissions, unread=list(tree.unread))


def _set_origin(blocks: list[Block], index: int) -> None:
    for block in blocks:
        block.origin, block.origin_end = index, index + 1


class _Reader:
    """The body so far, and what waits to be placed in it."""

    def __init__(self) -> None:
        self.body = Flow()
        self.first_line = -1
        """Where in the body the last paragraph's own text starts, apart from its objects."""
        self.footnotes: list[Block] = []
        self.closing: list[Block] = []
        self.omissions: list[Omission] = []

    def add(self, node: Node, flow: Flow) -> None:
        if isinstance(node, Para):
            count, blanks = len(flow.blocks), flow.blanks
            if not _add_simple(node, flow):
                self._paragraph(node, flow)
            if len(flow.blocks) == count and flow.blanks == blanks:
                flow.blanks += 1
        elif isinstance(node, Grid):
            self._table(node, flow)

    def _table(self, source: Grid, flow: Flow) -> None:
        grid = TableGrid()
        for cell in source.cells:
            blocks = self._blocks(cell.nodes, True)
            read = Cell(blocks, cell.column, cell.colspan, cell.rowspan, cell.is_marked)
            grid.add(cell.row, close_up(read))
        if table := grid.finish():
            flow.add(table)

    def _blocks(self, nodes: list[Node], in_cell: bool = False) -> list[Block]:
        flow = Flow(in_cell)
        for node in nodes:
            self.add(node, flow)
        return flow.blocks

    def _paragraph(self, paragraph: Para, flow: Flow) -> None:
        line = _Line(paragraph, flow)
        below: list[tuple[int, list[Block]]] = []
        for item in paragraph.items:
            if isinstance(item, Span):
                line.write(item)
            elif isinstance(item, Note):
                line.runs.append(Run(item.mark, RAISED))
                note = self._blocks(item.nodes)
                (self.closing if item.is_endnote else self.footnotes).extend(note)
            elif isinstance(item, Aside):
                self._set_aside(item)
            elif isinstance(item, Anchored):
                blocks = self._blocks(item.nodes)
                if item.is_header:
                    _mark_as_running(blocks)
                if item.drop == IN_LINE:
                    line.insert(blocks)
                elif item.drop == ABOVE:
                    _extend(flow, blocks)
                else:
                    below.append((item.drop, blocks))
        line.end()
        if flow is self.body:
            self.first_line = line.first
        for _, blocks in sorted(below, key=lambda anchored: anchored[0]):
            _extend(flow, blocks)

    def _set_aside(self, aside: Aside) -> None:
        if aside.is_printed:
            self.closing.extend(_mark_as_running(self._blocks(aside.nodes)))
            return
        apart = _Reader()  # a note within a memo is as unprinted as the memo
        blocks = apart._blocks(aside.nodes) + apart.footnotes + apart.closing
        text = "\n".join([block_text(block) for block in blocks])
        if text.strip():
            self.omissions.append(Omission(Reason.HIDDEN, text))


def _mark_as_running(blocks: list[Block]) -> list[Block]:
    """What is printed on every page is no title."""
    for block in blocks:
        block.repeats = True
        for row in block.rows if isinstance(block, Table) else []:
            for cell in row:
                _mark_as_running(cell.blocks)
    return blocks


def _extend(flow: Flow, blocks: list[Block]) -> None:
    for block in blocks:
        flow.add(block)


def _add_simple(paragraph: Para, flow: Flow) -> bool:
    """Add a paragraph of one style with no label, indent or line break, as nearly all are."""
    shape = paragraph.shape
    if len(paragraph.items) != 1 or shape.head:
        return False
    span = paragraph.items[0]
    if not isinstance(span, Span) or span.text[:1].isspace() or "\n" in span.text:
        return False
    if text := tidy(span.text).strip():
        runs = [Run(text, span.style, span.link)]
        flow.add(Paragraph(runs, shape.offset, shape.align, span.size))
    return True


class _Line:
    """A paragraph's text, which a table that is set as a character cuts in two."""

    def __init__(self, paragraph: Para, flow: Flow) -> None:
        self.runs: list[Run] = []
        self._shape = paragraph.shape
        self._label = tidy(paragraph.label).strip()
        self._flow = flow
        self.first = -1
        self._size = 0.0
        self._longest = 0

    def write(self, span: Span) -> None:
        self.runs.append(Run(span.text, span.style, span.link))
        length = len(span.text.strip())
        if span.size and (length > self._longest or not self._size):
            self._longest, self._size = length, span.size

    def insert(self, blocks: list[Block]) -> None:
        """Set an object as a character. One of a single line joins the text."""
        only = blocks[0] if len(blocks) == 1 else None
        if (
            isinstance(only, Paragraph)
            and only.runs[0].style & (MATH | RAISED)
            and len(only.runs) == 1
        ):
            self.runs.extend(only.runs)  # an equation or a note mark stands close
        elif isinstance(only, Paragraph):
            self.runs.extend([Run(f" {only.marker} "), *only.runs, Run(" ")])
            self._size = self._size or only.size
        elif blocks:
            self.end()
            _extend(self._flow, blocks)
        else:
            self.runs.append(Run(" "))

    def end(self) -> None:
        if not self.runs:
            return
        flow, shape = self._flow, self._shape
        count, blanks = len(flow.blocks), flow.blanks
        flow.add_typed(self.runs, shape.offset, shape.align, self._size or 10.0, self._label)
        self.runs = []
        if len(flow.blocks) == count:
            flow.blanks = blanks
            return
        self.first = count if self.first < 0 else self.first
        self._label = ""


def _make_headings(blocks: list[Block], places: list[int], level: int) -> None:
    """A level of the outline may number clauses or questions instead, and those stay paragraphs."""
    titles = [at for at in places if _is_title(block_text(blocks[at]))]
    for at in titles if 3 * len(titles) >= len(places) else []:
        paragraph = blocks[at]
        if isinstance(paragraph, Paragraph):
            runs = [Run(paragraph.marker + " ")] if paragraph.marker else []
            for run in paragraph.runs:
                runs.append(Run(run.text, run.style & (IMAGE | MATH | RAISED), run.link))
            blocks[at] = Heading(min(level + 1, 6), runs)
            blocks[at].take_place_of(paragraph)


def _is_title(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_HEADING and _SENTENCE.search(text) is None

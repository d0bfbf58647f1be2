"""Reading a DART XML document into the model."""

import re
from functools import lru_cache
from typing import Final

from filingmill_builder.model.blocks import (
    BOLD,
    CENTER,
    IMAGE,
    ITALIC,
    LEFT,
    RIGHT,
    UNDERLINE,
    Block,
    Cell,
    Heading,
    Paragraph,
    Run,
)
from filingmill_builder.model.grid import Grid
from filingmill_builder.model.runs import split_lines
from filingmill_builder.parse.dart import CELLS, EDITOR_DATA, Node
from filingmill_builder.readers.korean import Flow, close_up, tidy_runs

_SIZE: Final = 11.0
_POINTS_PER_PIXEL: Final = 0.75
_STYLES: Final = {"B": BOLD, "I": ITALIC, "U": UNDERLINE}
_ALIGNMENTS: Final = {"CENTER": CENTER, "RIGHT": RIGHT}
_INLINE: Final = frozenset(["SPAN", "A"])
_PADDING: Final = re.compile(r"P(\d{1,3})")
_NUMBERED: Final = re.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2})*[.) ]|[가-하][.)])\s*[가-힣A-Z]")
_PARTICLE: Final = re.compile(
    r"(?:[은는이가을를의와과도만란]|으?로|에[서게]?|부터|까지|이[란며고다]|입니다)[는도의써서]?\b"
)
_LOST_BREAK: Final = re.compile(r"(?<=니다\.)(?=[가-힣※①-⑳]|- |\(?\d{1,2}[.)] )")
_LONGEST_TITLE: Final = 60


@lru_cache(maxsize=1024)
def _marks(usermark: str) -> tuple[int, int, float]:
    """The styles that a USERMARK turns on and off, and its left padding in points."""
    on = off = 0
    padding = 0.0
    for mark in usermark.split():
        on |= _STYLES.get(mark, 0)
        off |= _STYLES.get(mark[1:], 0) if mark[0] == "!" else 0
        if found := _PADDING.fullmatch(mark):
            padding = int(found[1]) * _POINTS_PER_PIXEL
    return on, off, padding


class _Flow(Flow):
    """Blocks being gathered, the paragraph that is open and the element that it is in."""

    def __init__(self, in_cell: bool, node: Node) -> None:
        super().__init__(in_cell)
        self.runs: list[Run] = []
        self.node = node
        self.offset = 0.0
        self.align = LEFT

    def add(self, block: Block) -> None:
        if not self.in_cell:
            block.origin, block.origin_end = self.node.index, self.node.end
        super().add(block)

    def end_paragraph(self) -> None:
        if self.runs:
            # Filers end most paragraphs with a line break, not with an element.
            for line in [self.runs] if self.in_cell else split_lines(self.runs):
                self.add_typed(line, self.offset, self.align, _SIZE)
            self.runs = []

    def is_between_sentences(self) -> bool:
        for run in reversed(self.runs):
            if not run.text.isspace():
                return run.text.rstrip(" ").endswith(("다.", "\n"))
        return True


def read_blocks(document: Node) -> list[Block]:
    flow = _Flow(False, document)
    _block(document, flow, 0, 1)
    return flow.blocks


def _children(node: Node, flow: _Flow, style: int, depth: int) -> None:
    for at, child in enumerate(node.children):
        if isinstance(child, str):
            # OpenDART's later files have lost their line breaks, so sentences run together.
            text = _LOST_BREAK.sub("\n", child) if "니다." in child else child
            if flow.runs or text != " ":  # a lone space is only the gap between two elements
                flow.runs.append(Run(text, style))
        elif child.name in _INLINE:
            _span(child, node.children[at + 1 : at + 2], flow, style, depth)
        elif child.name not in EDITOR_DATA:
            flow.end_paragraph()
            _block(child, flow, style, depth)


def _span(node: Node, after: list[Node | str], flow: _Flow, style: int, depth: int) -> None:
    on, off, _ = _marks(node.get("USERMARK"))
    is_title = (
        on & ~style & BOLD != 0
        and not flow.in_cell
        and flow.is_between_sentences()
        and _is_run_in_title(node.text(), after[0] if after else "")
    )
    if is_title:
        flow.end_paragraph()
    _children(node, flow, (style | on) & ~off, depth)
    if is_title:
        flow.end_paragraph()


def _is_run_in_title(text: str, after: Node | str) -> bool:
    """Whether bold text at a sentence's start is a title whose line break was lost."""
    if isinstance(after, Node):
        is_bold = _marks(after.get("USERMARK"))[0] & BOLD != 0
        after = after.text()
        if is_bold and not _NUMBERED.match(after.lstrip()) and not _NUMBERED.match(text.lstrip()):
            return False
    if len(text) > _LONGEST_TITLE or _PARTICLE.match(after) or text.rstrip().endswith(":"):
        return False
    if _NUMBERED.match(text.lstrip()):
        return not after.lstrip().startswith(":")
    return len(text) > 3 and text[-1].isalpha() and after[:1].isalnum()


def _block(node: Node, flow: _Flow, style: int, depth: int) -> None:
    """`depth` is the level of the title of the section that `node` is in."""
    name = node.name
    around, flow.node = flow.node, node
    if name == "TABLE":
        _table(node, flow, depth)
    elif name == "IMG":
        flow.add(Paragraph([Run("그림", IMAGE, node.text().strip())]))
    elif name == "TITLE" or name == "COVER-TITLE":
        runs = tidy_runs([Run(node.text().replace("\n", " "))])
        if runs:
            flow.add(Heading(min(max(depth, 2), 6) if name == "TITLE" else 1, runs))
    else:
        outer = flow.offset, flow.align
        if node.attributes:
            on, off, padding = _marks(node.get("USERMARK"))
            style = (style | on) & ~off
            flow.offset += padding
            flow.align = _ALIGNMENTS.get(node.get("ALIGN"), flow.align)
        if name == "P" and flow.in_cell and not node.text().strip(" "):
            flow.blanks += 1
        is_section = name.startswith("SECTION-") or name in ("PART", "TABLE-GROUP")
        _children(node, flow, style, depth + is_section)
        flow.end_paragraph()
        flow.offset, flow.align = outer
    flow.node = around


def _table(table: Node, flow: _Flow, depth: int) -> None:
    grid = Grid()
    rows: list[tuple[Node, bool]] = []
    _find_rows(table, False, rows, flow, depth)
    for number, (row, in_head) in enumerate(rows):
        for node in row.children:
            if isinstance(node, Node) and node.name in CELLS:
                inside = _Flow(True, node)
                _block(node, inside, 0, depth)
                colspan, rowspan = node.count("COLSPAN"), node.count("ROWSPAN")
                is_marked = in_head or node.name == "TH"
                grid.add(number, close_up(Cell(inside.blocks, 0, colspan, rowspan, is_marked)))
    if finished := grid.finish():
        flow.add(finished)


def _find_rows(
    node: Node, in_head: bool, rows: list[tuple[Node, bool]], flow: _Flow, depth: int
) -> None:
    """Gather the rows. As in a browser, whatever lies outside the cells goes before the table."""
    strays = Node("", "", node.index)
    for child in node.children:
        if isinstance(child, str):
            if not child.isspace():
                strays.children.append(child)
        elif child.name in ("THEAD", "TBODY", "TFOOT", "TR") and node.name != "TR":
            if child.name == "TR":
                rows.append((child, in_head))
            _find_rows(child, child.name == "THEAD", rows, flow, depth)
        elif node.name != "TR" or child.name not in CELLS:
            strays.children.append(child)
    if strays.children:
        _block(strays, flow, 0, depth)

"""A document's blocks, and its Markdown, as HTML. A filing's text only ever becomes text."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from html import escape
from itertools import pairwise

from filingmill_builder.model import blocks as model
from filingmill_builder.model.blocks import (
    Block,
    Cell,
    Fixed,
    Heading,
    Paragraph,
    Records,
    Run,
    Table,
)
from filingmill_builder.model.figure import Figure
from filingmill_builder.model.numbers import NIL, VALUE, kind_of
from filingmill_builder.model.sections import Page
from filingmill_builder.view.figures import is_bulk, reading_attribute, typed_figures
from filingmill_builder.view.places import Side, row_starts

_TAGS = frozendict(
    {
        model.BOLD: "b",
        model.ITALIC: "i",
        model.UNDERLINE: "u",
        model.STRUCK: "s",
        model.RAISED: "sup",
        model.LOWERED: "sub",
        model.MATH: "code",
    }
)
_WORD = re.compile(r"\S+")
_LONGEST_LINK = 160

type _Inserts = list[tuple[int, str]]
"""Markup to put at offsets in a text."""


def page_label(page: Page) -> str:
    """The printed number and, where that differs, the count of pages: `F-7 [52]`."""
    if page.page == str(page.page_index):
        return page.page
    return f"{page.page or ''} [{page.page_index}]".lstrip()


def plain_html(blocks: Iterable[Block]) -> str:
    """Blocks that have no place in any Markdown."""
    return Drawing(Side("", 0, 0, (), [], []), {}).inner(blocks)


def markdown_html(side: Side) -> str:
    """The Markdown as it is, with a stop at each block and page, and the findings' lines marked."""
    inserts = [(block.start, f'<span data-at="{block.start}"></span>') for block in side.blocks]
    inserts += [(page.start, _page_stop(page)) for page in side.pages]
    for at, finding in {fault.at: fault.finding for fault in side.faults}.items():
        end = side.markdown.find("\n", at, side.end)
        opening = f'<span data-at="{at}"></span><mark title="{escape(str(finding))}">'
        inserts += [(at, opening), (max(end, at), "</mark>")]
    inserts = [(at - side.start, markup) for at, markup in inserts]
    return _with_inserts(side.markdown[side.start : side.end], inserts)


def _with_inserts(text: str, inserts: _Inserts) -> str:
    parts, done = [], 0
    for at, markup in sorted(inserts, key=lambda insert: insert[0]):
        parts += [escape(text[done:at], False), markup]
        done = at
    return "".join(parts) + escape(text[done:], False)


def _page_stop(page: Page) -> str:
    return f'<span data-at="{page.start}" data-page="{escape(page_label(page))}"></span>'


class Drawing:
    """Draws one document, with its stops, pages, links, findings and figures."""

    def __init__(self, side: Side, figures: Mapping[int, list[Figure]]) -> None:
        self._side = side
        self._figures = figures
        self._pages = {page.page_index: page for page in side.pages}
        self._anchors = {
            name: block.start for block in reversed(side.blocks) for name in block.anchors
        }
        self._faults = sorted(side.faults, key=lambda fault: fault.at)

    def html(self) -> str:
        blocks, parts = self._side.blocks, []
        first_on = {page.start: page for page in self._side.pages}
        ends = [block.start for block in blocks[1:]] + [self._side.end + 1] * bool(blocks)
        for block, end in zip(blocks, ends, strict=True):
            rows = row_starts(block, self._side.markdown)
            attributes = self._marked(block.start, rows[0] if rows else end)
            if block.plain:
                attributes += " data-plain"
            page = _page_stop(first_on[block.start]) if block.start in first_on else ""
            content = self._block(block, [*rows, end])
            parts.append(f'<div data-at="{block.start}"{attributes}>{page}{content}</div>')
        return "".join(parts)

    def inner(self, blocks: Iterable[Block]) -> str:
        return "".join([self._block(block, None) for block in blocks])

    def _marked(self, start: int, end: int) -> str:
        """The attributes of what is written from `start` to `end`, if the audit finds fault."""
        if not self._faults:
            return ""
        first, last = (bisect_left(self._faults, x, key=lambda f: f.at) for x in (start, end))
        words = "\n".join([str(fault.finding) for fault in self._faults[first:last][:10]])
        return f' data-finding title="{escape(words)}"' if words else ""

    def _block(self, block: Block, rows: list[int] | None) -> str:
        """`rows` are the edges of its body rows in the Markdown, or None inside a cell."""
        if isinstance(block, Paragraph):
            return self._paragraph(block)
        if isinstance(block, Heading):
            level = min(block.level, 6)
            return f"<h{level}>{_runs_html(block.runs, [])}</h{level}>"
        if isinstance(block, Table):
            return self._table(block, rows)
        if is_bulk(block):
            return f"<pre>\n{escape(self._side.markdown[block.start : block.end], False)}</pre>"
        if isinstance(block, Records):
            return self._table(block.as_table(), rows)
        if isinstance(block, Fixed):
            inserts = self._turns(block, block.text)
            figures = self._figures.get(block.start, []) if rows else []
            for start, end, figure in typed_figures(block, figures) if figures else ():
                inserts += [(start, f"<span{reading_attribute(figure)}>"), (end, "</span>")]
            joined = ' class="joined"' * (block.joint == "\n")
            return f"<pre{joined}>\n{_with_inserts(block.text, inserts)}</pre>"
        text = model.block_text(block)
        return f'<p class="notice">{escape(text)}</p>' if text else ""

    def _turns(self, block: Block, text: str) -> _Inserts:
        """A stop at each word of `text` with which a page begins."""
        words = [word.start() for word in _WORD.finditer(text)] if block.turns else []
        return [
            (words[turn.at], _page_stop(self._pages[turn.page_index]))
            for turn in block.turns
            if turn.at < len(words)
        ]

    def _paragraph(self, block: Paragraph) -> str:
        turns = self._turns(block, "".join([run.text for run in block.runs])) if block.turns else []
        content = _runs_html(block.runs, turns)
        if block.targets:
            # The model knows where a paragraph's links lead, but not which words they were.
            places = [self._anchors[name] for name in block.targets if name in self._anchors]
            if len(set(places)) == 1 and len(block.text) <= _LONGEST_LINK:
                content = f'<a href="#at={places[0]}">{content}</a>'
            else:
                content += "".join([f'<a class="jump" href="#at={at}"></a>' for at in places])
        marker = "•" if block.marker == model.BULLET else block.marker
        attributes = f' data-marker="{escape(marker)}"' if marker else ""
        if block.indent:
            attributes += f' style="margin-left:{block.indent}em"'
        return f"<p{attributes}>{content}</p>"

    def _table(self, table: Table, edges: list[int] | None) -> str:
        """Empty cells may be missing from the model, and HTML needs them to keep the columns."""
        figures: dict[int, dict[int, Figure]] = defaultdict(dict)
        for figure in self._figures.get(table.start, []) if edges else ():
            figures[figure.row][figure.column] = figure
        turns = {turn.at: self._pages.get(turn.page_index) for turn in table.turns}
        places = dict(enumerate(pairwise(edges or []), table.header_rows))
        width = table.width
        free_from = [0] * width
        rows = []
        for number, row in enumerate(table.rows):
            tag = "th" if number < table.header_rows else "td"
            starts = {cell.column: cell for cell in row}
            cells = []
            for at in range(width):
                if cell := starts.get(at):
                    cells.append(self._cell(cell, tag, figures[number].get(at)))
                    free_from[at : at + cell.colspan] = [number + cell.rowspan] * cell.colspan
                elif free_from[at] <= number:
                    cells.append(f"<{tag}></{tag}>")
            attributes = ""
            if number in places:
                attributes = f' data-at="{places[number][0]}"{self._marked(*places[number])}'
            if cells and (page := turns.get(number)):
                cells[0] = cells[0].replace(">", f">{_page_stop(page)}", 1)
            rows.append(f"<tr{attributes}>{''.join(cells)}</tr>")
        return f"<table>{''.join(rows)}</table>"

    def _cell(self, cell: Cell, tag: str, figure: Figure | None) -> str:
        attributes = reading_attribute(figure) if figure else ""
        if cell.colspan > 1:
            attributes += f' colspan="{cell.colspan}"'
        if cell.rowspan > 1:
            attributes += f' rowspan="{cell.rowspan}"'
        if tag == "td" and (figure or kind_of(cell.text) in (VALUE, NIL)):
            attributes += ' class="number"'
        return f"<{tag}{attributes}>{self.inner(cell.blocks)}</{tag}>"


def _runs_html(runs: list[Run], inserts: _Inserts) -> str:
    parts, start = [], 0
    for run in runs:
        if inserts:
            end = start + len(run.text)
            text = _with_inserts(run.text, [(x - start, y) for x, y in inserts if start <= x < end])
            start = end
        else:
            text = escape(run.text, False)
        text = text.replace("\n", "<br>")
        for flag, tag in _TAGS.items() if run.style else ():
            if run.style & flag:
                text = f"<{tag}>{text}</{tag}>"
        if run.link or run.style & model.IMAGE:
            kind = "picture" if run.style & model.IMAGE else "link"
            text = f'<span class="{kind}" title="{escape(run.link)}">{text}</span>'
        parts.append(text)
    return "".join(parts)

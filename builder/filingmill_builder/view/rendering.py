"""Written Markdown, read back and drawn as HTML. A filing's text only ever becomes text."""

import re
from collections.abc import Iterable
from html import escape

from filingmill_builder.model import blocks as model
from filingmill_builder.model.blocks import (
    BULLET,
    Block,
    Cell,
    Heading,
    Paragraph,
    Records,
    Run,
    Table,
)
from filingmill_builder.readback.blocks import read_blocks

_TAGS = {
    model.BOLD: "b",
    model.ITALIC: "i",
    model.UNDERLINE: "u",
    model.STRUCK: "s",
    model.RAISED: "sup",
    model.LOWERED: "sub",
}
_NUMBER = re.compile(r"(?!0\d)[^\w\n]{0,4}[\d.,]*\d[^\w\n]{0,4}\w{0,3}\)?|[$ ]*[—–-]+ ?%?")


def markdown_html(markdown: str) -> str:
    return blocks_html(read_blocks(markdown))


def blocks_html(blocks: Iterable[Block]) -> str:
    return "".join([_block_html(block) for block in blocks])


def _block_html(block: Block) -> str:
    if isinstance(block, Table):
        return _table_html(block)
    if isinstance(block, Records):
        return "".join([_block_html(Paragraph([Run(" ".join(row))])) for row in block.rows])
    if isinstance(block, Heading):
        level = min(block.level, 6)
        return f"<h{level}>{_runs_html(block.runs)}</h{level}>"
    if isinstance(block, Paragraph):
        marker = "•" if block.marker == BULLET else block.marker
        attributes = f' class="item" data-marker="{escape(marker)}"' if marker else ""
        if block.indent:
            attributes += f' style="margin-left:{block.indent}em"'
        return f"<p{attributes}>{_runs_html(block.runs)}</p>"
    text = model.block_text(block)
    return f"<pre>\n{escape(text)}</pre>" if text else ""


def _runs_html(runs: list[Run]) -> str:
    parts = []
    for run in runs:
        text = escape(run.text).replace("\n", "<br>")
        for flag, tag in _TAGS.items():
            if run.style & flag:
                text = f"<{tag}>{text}</{tag}>"
        if run.link or run.style & model.IMAGE:
            kind = "picture" if run.style & model.IMAGE else "link"
            text = f'<span class="{kind}" title="{escape(run.link)}">{text}</span>'
        parts.append(text)
    return "".join(parts)


def _table_html(table: Table) -> str:
    """Empty cells may be missing from the model, and HTML needs them to keep the columns."""
    width = table.width
    free_from = [0] * width
    rows = []
    for number, row in enumerate(table.rows):
        tag = "th" if number < table.header_rows else "td"
        starts = {cell.column: cell for cell in row}
        cells = []
        for column in range(width):
            if cell := starts.get(column):
                cells.append(_cell_html(cell, tag))
                free_from[column : column + cell.colspan] = [number + cell.rowspan] * cell.colspan
            elif free_from[column] <= number:
                cells.append(f"<{tag}></{tag}>")
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return f"<table>{''.join(rows)}</table>"


def _cell_html(cell: Cell, tag: str) -> str:
    spans = {"colspan": cell.colspan, "rowspan": cell.rowspan}
    attributes = "".join([f' {name}="{span}"' for name, span in spans.items() if span > 1])
    text = cell.text
    if tag == "td" and len(text) < 30 and _NUMBER.fullmatch(text):
        attributes += ' class="number"'
    return f"<{tag}{attributes}>{blocks_html(cell.blocks)}</{tag}>"

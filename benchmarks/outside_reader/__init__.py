"""markdown-it as a second reader of our Markdown: does it see the text, styles and grids we meant?

Both sides become lists of comparable blocks. Needs Node.js, and `npm ci` in this folder.
"""

import json
import shutil
import subprocess
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from filingmill_builder.model import blocks as model
from filingmill_builder.model.blocks import (
    Block,
    Fixed,
    Heading,
    Notice,
    Paragraph,
    Records,
    Run,
    Table,
)

_HOME = Path(__file__).parent
_STYLES = {
    "strong": model.BOLD,
    "b": model.BOLD,
    "em": model.ITALIC,
    "i": model.ITALIC,
    "u": model.UNDERLINE,
    "s": model.STRUCK,
    "sup": model.RAISED,
    "sub": model.LOWERED,
}
_LINKED = 1 << 10

Styled = list[tuple[int, str]]
"""Stretches of text in one style, without white space."""


def is_installed() -> bool:
    return shutil.which("node") is not None and (_HOME / "node_modules").is_dir()


def render(texts: list[str], dialect: str = "mmd") -> list[str]:
    command = ["node", str(_HOME / "render.js"), dialect]
    done = subprocess.run(
        command, input=json.dumps(texts).encode(), capture_output=True, check=True
    )
    pages: list[str] = json.loads(done.stdout)
    return pages


def seen(page: str) -> list[object]:
    """The blocks of rendered HTML."""
    body = LexborHTMLParser("<body>" + page).body
    assert body is not None
    return [block for node in body.iter() for block in _seen_block(node)]


def _seen_block(node: LexborNode) -> Iterator[object]:
    if node.tag == "table":
        rows = [[_seen_cell(cell) for cell in row.iter()] for row in node.css("tr")]
        yield "table", len(node.css("thead tr")), rows
    elif node.tag == "pre":
        yield "fixed", node.text().strip("\n")
    elif node.tag in ("ul", "ol"):
        for number, item in enumerate(node.iter(), int(node.attrs.get("start") or 1)):
            marker = [Run(f"{number}.")] if node.tag == "ol" else []
            yield "text", _styled([*marker, *runs_of(item)])
            for inner in item.iter():
                if inner.tag in ("ul", "ol"):
                    yield from _seen_block(inner)
    else:
        yield "text" if node.tag == "p" else node.tag, _styled(runs_of(node))


def _seen_cell(cell: LexborNode) -> object:
    spans = [int(cell.attrs.get(name) or 1) for name in ("colspan", "rowspan")]
    return *spans, _styled(runs_of(cell))


def runs_of(node: LexborNode, style: int = 0, link: str = "") -> list[Run]:
    runs = []
    for child in node.iter(include_text=True):
        if child.is_text_node:
            runs.append(Run(child.text_content or "", style, link))
        elif child.tag == "img":
            runs.append(Run("", model.IMAGE))
        elif child.tag == "br":
            runs.append(Run("\n"))
        elif child.tag not in ("ul", "ol"):
            inner = style | _STYLES.get(child.tag or "", 0)
            runs += runs_of(child, inner, child.attrs.get("href") or link)
    return runs


def _styled(runs: list[Run]) -> Styled:
    pieces = [
        (model.IMAGE, "!")
        if run.style & model.IMAGE
        else (run.style | (_LINKED if run.link else 0), "".join(run.text.split()))
        for run in runs
    ]
    groups = groupby((piece for piece in pieces if piece[1]), key=lambda piece: piece[0])
    return [(style, "".join(text for _, text in group)) for style, group in groups]


def meant(blocks: list[Block]) -> list[object]:
    """The blocks of the model, as `seen` should find them."""
    found: list[object] = []
    for block in _with_records_as_tables(blocks):
        if isinstance(block, Table) and block.width:
            found.append(_meant_table(block))
        elif isinstance(block, Fixed) and block.text.strip():
            found.append(("fixed", block.text.strip("\n")))
        elif isinstance(block, Heading) and _styled(block.runs):
            found.append((f"h{min(block.level, 6)}", _styled(block.runs)))
        elif isinstance(block, Notice):
            found.append(("text", _styled([Run(f"[{block.text}]", model.ITALIC)])))
        elif isinstance(block, Paragraph):
            marker = "" if block.marker == model.BULLET else block.marker
            if text := _styled([Run(marker), *block.runs]):
                found.append(("text", text))
    return found


def _with_records_as_tables(blocks: list[Block]) -> list[Block]:
    flow: list[Block] = []
    for block in blocks:
        if not isinstance(block, Records):
            flow.append(block)
            continue
        headed = not block.continued and any(block.headers)
        rows = [
            [model.Cell([Paragraph([Run(text)])], column) for column, text in enumerate(row)]
            for row in [block.headers] * headed + block.rows
        ]
        if block.continued and isinstance(last := flow[-1], Table):
            last.rows += rows
        else:
            flow.append(Table(rows, int(headed)))
    return flow


def _meant_table(table: Table) -> object:
    header_rows = table.header_rows % len(table.rows)
    width = table.width
    covered: set[tuple[int, int]] = set()
    rows = []
    for top, row in enumerate(table.rows):
        cells: dict[int, object] = {}
        for cell in row:
            height = min(
                cell.rowspan, (header_rows if top < header_rows else len(table.rows)) - top
            )
            cells[cell.column] = (cell.colspan, height, _styled(_cell_runs(cell)))
            columns = range(cell.column, cell.column + cell.colspan)
            covered |= {(top + down, column) for down in range(height) for column in columns}
        shown = [at for at in range(width) if at in cells or (top, at) not in covered]
        rows.append([cells.get(at, (1, 1, [])) for at in shown])
    return "table", header_rows, rows


def _cell_runs(cell: model.Cell) -> list[Run]:
    runs = []
    for block in cell.blocks:
        if isinstance(block, Paragraph):
            runs += [Run("•" if block.marker == model.BULLET else block.marker), *block.runs]
        elif isinstance(block, Heading):
            runs += block.runs
        elif isinstance(block, Table):
            for row in block.rows:
                for left, inner in zip([0] + [c.column for c in row], row, strict=False):
                    runs += [Run("|" * (inner.column - left)), *_cell_runs(inner)]
        else:
            runs.append(Run(model.block_text(block)))
    return runs

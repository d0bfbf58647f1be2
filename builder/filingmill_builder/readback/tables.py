"""The one reader of tables back from MultiMarkdown, GFM or HTML, fenced or amid prose."""

import re
from collections import defaultdict
from collections.abc import Iterator

from filingmill_builder.model.blocks import Block, Cell, Paragraph, Run, Table, block_text
from filingmill_builder.readback.inline import read_inline
lazy from filingmill_builder.readers.html import read_blocks

_INDENT = "\u2003"
_ABOVE = "^^"
_LINE_END = re.compile(r"\r\n?")
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?!.*`)|~{3,}+)(.*)")
_DIVIDER = re.compile(r"[ \t]*+\|?+(?:[ \t]*+:?+-++:?+[ \t]*+(?:\|++|$))++[ \t]*+")
_CELL = re.compile(r"((?:\\.?|[^|\\])*+)(?:\||$)")
_TABLE_TAG = re.compile(
    r"\\.|`[^`\n]*+`|<(?:(/)table\s*+>|(table)(?:\s[^<>]*+)?>(?=\s*+<))", re.IGNORECASE
)
_HTML_TABLE = re.compile(r"<table", re.IGNORECASE)


def read_tables(text: str, strict: bool = False) -> list[Table]:
    """Every table in `text`, with its spans, header rows, indents and styles.

    Models fence their tables and forget dividers, and those are read too, unless `strict`.
    """
    return [part for part in split_tables(text, strict) if isinstance(part, Table)]


def split_tables(text: str, strict: bool = False) -> Iterator[str | Block]:
    """`text` in order: its tables, their HTML captions as paragraphs, and the Markdown between."""
    lines = _LINE_END.sub("\n", text.removeprefix("\ufeff")).split("\n")
    for fence, inside in _fences(lines):
        parts = [] if fence and strict else list(_html_and_pipe_tables(inside, strict))
        if fence and not any(isinstance(part, Table) for part in parts):
            yield "\n".join([fence, *inside, fence])
        else:
            yield from parts


def _fences(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Stretches of lines, each after the fence that holds it, if any does."""
    fence = ""
    start = 0
    for number, line in enumerate(lines):
        match = _FENCE.match(line)
        if match and (not fence or (match[1].startswith(fence) and not match[2].strip())):
            yield fence, lines[start:number]
            fence = "" if fence else match[1]
            start = number + 1
    yield fence, lines[start:]


def _html_and_pipe_tables(lines: list[str], strict: bool) -> Iterator[str | Block]:
    text = "\n".join(lines)
    position = 0
    if _HTML_TABLE.search(text):
        for start, end in _html_spans(text):
            yield from _pipe_tables(text[position:start].split("\n"), strict)
            yield from _html_tables(text[start:end])
            position = end
    yield from _pipe_tables(text[position:].split("\n") if position else lines, strict)


def _html_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each outermost HTML table lies. One that was cut short runs to the end."""
    depth = start = 0
    for tag in _TABLE_TAG.finditer(text):
        if tag[2]:
            start = start if depth else tag.start()
            depth += 1
        elif tag[1] and depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth:
        yield start, len(text)


def _html_tables(html: str) -> Iterator[Block]:
    """The tables as the HTML reader sees them, with no reshaping, and any text outside them."""
    for block in read_blocks(html):
        if isinstance(block, Table):
            _set_indents(block)
            yield block
        elif text := block_text(block):
            yield Paragraph([Run(text)])


def _set_indents(table: Table) -> None:
    """Each further offset in a column of the body is a further level."""
    columns: defaultdict[int, list[Paragraph]] = defaultdict(list)
    for row in table.rows[table.header_rows :]:
        for cell in row:
            columns[cell.column] += [block for block in cell.blocks if isinstance(block, Paragraph)]
    for paragraphs in columns.values():
        offsets = sorted({round(paragraph.offset) for paragraph in paragraphs})
        levels = {offset: level for level, offset in enumerate(offsets)}
        for paragraph in paragraphs:
            paragraph.indent = levels[round(paragraph.offset)]


def _pipe_tables(lines: list[str], strict: bool) -> Iterator[str | Table]:
    prose = start = 0
    for end, line in enumerate([*lines, ""]):
        if "|" in line:
            continue
        if start < end and (found := _pipe_table(lines[start:end], strict)):
            yield "\n".join(lines[prose : start + found[0]])
            yield found[1]
            prose = end
        start = end + 1
    yield "\n".join(lines[prose:])


def _pipe_table(lines: list[str], strict: bool) -> tuple[int, Table] | None:
    """The table in lines that all have a bar, after the number of lines of prose above it."""
    lines = [line.strip(" \t") for line in lines]
    divider = next((n for n, line in enumerate(lines) if _DIVIDER.fullmatch(line)), None)
    if divider is None:
        barred = all(line.startswith("|") and line.endswith("|") for line in lines)
        return (0, Table(_rows(lines))) if barred and len(lines) > 1 and not strict else None
    top = max(0, divider - 1)
    while top and lines[top - 1].startswith("|") == lines[top].startswith("|"):
        top -= 1
    rows = _rows(lines[top:divider] + lines[divider + 1 :])
    return (top, Table(rows, divider - top)) if rows else None


def _rows(lines: list[str]) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    above: dict[int, Cell] = {}
    for line in lines:
        texts = [text and (text.strip(" \t") or " ") for text in _cell_texts(line)]
        row: list[Cell] = []
        here: dict[int, Cell] = {}
        end = 0
        for column, text in enumerate(texts):
            if column < end:
                continue
            end = column + 1
            cell = above.get(column) if text == _ABOVE else None
            if cell and {_ABOVE, ""}.issuperset(texts[end : column + cell.colspan]):
                cell.rowspan += 1
                end = column + cell.colspan
            else:
                while text and end < len(texts) and not texts[end]:
                    end += 1
                blank = text in ("", " ") or (text == _ABOVE and rows)
                cell = Cell([] if blank else _paragraphs(text), column, end - column)
                row.append(cell)
            here[column] = cell
        rows.append(row)
        above = here
    return rows


def _cell_texts(line: str) -> list[str]:
    line = line.removeprefix("|")
    if "\\" not in line:
        return line.removesuffix("|").split("|")
    return [cell[1] for cell in _CELL.finditer(line) if cell[0]]


def _paragraphs(text: str) -> list[Block]:
    """A cell's content. A line that is indented, or follows one that is, starts a paragraph."""
    runs = read_inline(text)
    if not runs:
        return []
    if "&" not in text and _INDENT not in text:
        return [Paragraph(runs)]
    paragraphs: list[Paragraph] = []
    for line in _lines(runs):
        indent = _take_indent(line)
        if paragraphs and not indent and not paragraphs[-1].indent:
            paragraphs[-1].runs += [Run("\n"), *line]
        else:
            paragraphs.append(Paragraph(line, indent=indent))
    return [*paragraphs]


def _lines(runs: list[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = [[]]
    for run in runs:
        for number, text in enumerate(run.text.split("\n")):
            if number:
                lines.append([])
            if text or not run.text:
                lines[-1].append(Run(text, run.style, run.link))
    return lines


def _take_indent(line: list[Run]) -> int:
    """Remove a line's leading em spaces and count them. Others indent by `&nbsp;`, four an em."""
    if not line:
        return 0
    text = line[0].text
    kept = text.lstrip(_INDENT + "\xa0")
    lead = text[: len(text) - len(kept)]
    line[0].text = kept
    if lead and not kept:
        del line[0]
    return lead.count(_INDENT) + (lead.count("\xa0") + 3) // 4 if line else 0

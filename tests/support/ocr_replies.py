"""An answer of EDGAR-OCR rewritten as models write it, rightly and wrongly."""

import html
import re

from filingmill_builder.model.blocks import Paragraph, Run, Table
from filingmill_builder.readback.tables import read_tables
from filingmill_builder.writers.markdown import write
from filingmill_ocr_bench.tables import (
    body_of,
    changed,
    filled,
    flat,
    header_of,
    table_html,
    table_of,
)


def key_of(answer):
    return flat(*read_tables(answer))


def plain_html(answer):
    return re.sub(r"</?(?:b|i|u|sup|thead|tbody)>|&emsp;", "", answer)


def gfm(answer):
    return write([key_of(answer)], "gfm")


def gfm_with_blanks(answer):
    """Each header over the first of its columns, and all but the first header row in the body."""
    key = key_of(answer)
    rows = [[""] * key.width for _ in key.rows]
    for row, cell in header_of(key) + body_of(key):
        rows[row][cell.column] = re.sub(r"([*_^~|<])", r"\\\1", " ".join(cell.text.split()))
    rows.insert(1, ["---"] * key.width)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def after_thinking(answer):
    return f"<think>A draft:\n{under_the_next_header(answer)}\nNo.</think>\n{answer}"


def latex(answer):
    key = key_of(answer)
    rows = [[""] * key.width for _ in key.rows]
    for row, cell in header_of(key) + body_of(key):
        text = re.sub(r"([$%&_#{}])", r"\\\1", cell.text).replace("—", "---")
        text = rf"\makecell{{{text.replace('\n', r'\\')}}}" if "\n" in text else text
        text = rf"\multirow{{{cell.rowspan}}}{{*}}{{{text}}}" if cell.rowspan > 1 else text
        if cell.colspan > 1:
            text = rf"\multicolumn{{{cell.colspan}}}{{c}}{{{text}}}"
        rows[row][cell.column : cell.column + cell.colspan] = [text] + [None] * (cell.colspan - 1)
    lines = [" & ".join(text for text in row if text is not None) + r" \\" for row in rows]
    return "\n".join([r"\begin{tabular}{lrr}\hline", *lines, r"\hline\end{tabular}"])


def otsl(answer):
    key = key_of(answer)
    rows = [["<ecel>"] * key.width for _ in key.rows]
    for row, cell in header_of(key) + body_of(key):
        for down in range(cell.rowspan):
            first = "<ucel>" if down else "<fcel>" + html.escape(cell.text.replace("\n", " "))
            rest = ["<xcel>" if down else "<lcel>"] * (cell.colspan - 1)
            rows[row + down][cell.column : cell.column + cell.colspan] = [first, *rest]
    return "<otsl>" + "".join("".join(row) + "<nl>" for row in rows) + "</otsl>"


def in_two_parts(answer, header_again=True):
    key = key_of(answer)
    rows, top = filled(key), key.header_rows
    cuts = [n for n in range(top + 1, len(rows)) if rows[n] and rows[n][0].column == 0]
    cut = cuts[len(cuts) // 2] if cuts else len(rows)
    second = Table(rows[:top] + rows[cut:], top) if header_again else Table(rows[cut:])
    return f"{table_html(Table(rows[:cut], top))}\n\nContinued:\n\n{table_html(second)}"


def without_header(answer):
    return re.sub("<thead>.*</thead>", "", answer)


def under_the_next_header(answer):
    key = key_of(answer)
    body = [(r, changed(c, column=c.column + 1) if c.column else c) for r, c in body_of(key)]
    return table_html(table_of(header_of(key) + body, key.header_rows))


def labels_one_row_down(answer):
    key = key_of(answer)
    body = [(r, c) if c.column else (r + 1, changed(c, colspan=1)) for r, c in body_of(key)]
    return table_html(table_of(header_of(key) + body, key.header_rows))


def with_text(cell, text):
    cell.blocks = [Paragraph([Run(text)])] if text else []


RIGHT = [plain_html, gfm, gfm_with_blanks, after_thinking, latex, otsl, in_two_parts]
WRONG = [without_header, under_the_next_header, labels_one_row_down]

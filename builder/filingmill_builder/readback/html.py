"""HTML tables for the table reader, as the HTML reader sees them and with no reshaping."""

from collections import defaultdict
from collections.abc import Iterator

from filingmill_builder.model.blocks import Paragraph, Table, block_text
from filingmill_builder.readers.html import read_blocks
from filingmill_builder.writers.escaping import escape


def read_html_tables(html: str) -> Iterator[str | Table]:
    """The tables in `html`, and as Markdown any text outside them, such as a caption."""
    for block in read_blocks(html):
        if isinstance(block, Table):
            _set_indents(block)
            yield block
        else:
            yield f"\n{escape(block_text(block))}\n"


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

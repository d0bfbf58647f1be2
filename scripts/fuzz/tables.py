"""The table reader, and the scoring and the OCR pages that stand on it."""

import atheris

from scripts.fuzz import fuzz

with atheris.instrument_imports(include=["filingmill_builder", "filingmill_ocr_bench"]):
    import filingmill_builder.readers.html  # noqa: F401
    from filingmill_builder.base.errors import InputError
    from filingmill_builder.model.blocks import Table
    from filingmill_builder.ocr.page import page_blocks
    from filingmill_builder.readback.tables import read_tables
    from filingmill_builder.writers.markdown import write
    from filingmill_ocr_bench.scoring import score_table

HTML = (
    '<table><thead><tr><td rowspan="2">a</td><th colspan="2">Year</th></tr><tr><td>1<td>2</thead>'
    '<tr><td style="padding-left:9pt"><b>b</b><sup>(1)</sup><td>$3<td>(4)<br>5</table>'
)
SEEDS = [
    HTML,
    f"# Title\n\n1. item\n   - inner\n\n```html\n{HTML}\n```\n<table><tr><td>{HTML}",
    "|a|Year||\n|^^|1|2|\n|-|-|-|\n|&emsp;**b**^(1)^|*$3* ~x~|(4)<br><u>5</u> \\| [a](b) `c`|\n",
    "a | b\n:-- | --:\n~~1~~ | ![x](<y z>) &#42; __2__\n\n~~~\n|c|d|\n|e|f|\n~~~\n",
]


def check(data: bytes) -> None:
    text = data.decode("utf-8", "replace")
    score = score_table([HTML], text)
    assert all(0 <= value <= 1 for value in score.measures.values())
    try:
        tables = read_tables(text) + read_tables(text, strict=True)
        write(page_blocks(text))
    except InputError:
        return
    for table in tables:
        check_grid(table)


def check_grid(table: Table) -> None:
    """Cells are in order, start in no other's slot, and end inside the table."""
    assert 0 <= table.header_rows <= len(table.rows)
    ends: dict[int, int] = {}
    for top, row in enumerate(table.rows):
        column = 0
        for cell in row:
            assert cell.column >= column and cell.colspan > 0 and cell.rowspan > 0
            assert ends.get(cell.column, 0) <= top
            assert top + cell.rowspan <= len(table.rows)
            column = cell.column + cell.colspan
            ends.update(dict.fromkeys(range(cell.column, column), top + cell.rowspan))


if __name__ == "__main__":
    fuzz(check, [seed.encode() for seed in SEEDS])

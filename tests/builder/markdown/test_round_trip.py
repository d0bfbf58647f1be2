"""What the writer writes, the reader reads back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import outside_reader
from filingmill_builder.model.blocks import (
    BOLD,
    ITALIC,
    LOWERED,
    RAISED,
    STRUCK,
    UNDERLINE,
    Cell,
    Fixed,
    Heading,
    Paragraph,
    Records,
    Run,
    Table,
)
from filingmill_builder.readback.tables import read_tables
from filingmill_builder.writers.markdown import write

AWKWARD = [
    *"|\\*_^~`[]()<>&#!-:=+$%. \n\xa0\t",
    *("^^", "||", "**", "---", "```", "<br>", "<b>", "</table>", "<table>", "&emsp;", "&amp;"),
    *("](", "![", "a", "Net", "1,204", "(1)", "—", "원", "“", "€", "http://a.example"),
]
texts = st.lists(st.sampled_from(AWKWARD), max_size=5).map("".join)
styles = st.builds(
    lambda flags, script: sum(flags) | script,
    st.sets(st.sampled_from([BOLD, ITALIC, UNDERLINE, STRUCK]), max_size=3),
    st.sampled_from([0, 0, 0, RAISED, LOWERED]),
)
runs = st.lists(st.builds(Run, texts, styles, st.sampled_from(["", "", "", "a.htm"])), max_size=3)
paragraphs = st.builds(Paragraph, runs, indent=st.sampled_from([0, 0, 1, 3]))


@st.composite
def tables(draw):
    height, width = draw(st.integers(1, 4)), draw(st.integers(1, 4))
    header_rows = draw(st.integers(0, height - 1))
    rows, covered = [[] for _ in range(height)], set()
    for top in range(height):
        for left in range(width):
            if (top, left) in covered:
                continue
            room = next((c for c in range(left, width) if (top, c) in covered), width) - left
            colspan = min(room, draw(st.sampled_from([1, 1, 2, 3])))
            bottom = header_rows if top < header_rows else height
            rowspan = min(bottom - top, draw(st.sampled_from([1, 1, 2, 3])))
            covered |= {(top + r, left + c) for r in range(rowspan) for c in range(colspan)}
            rows[top].append(Cell([draw(paragraphs)], left, colspan, rowspan))
    return Table(rows, header_rows)


def seen(cell):
    """A cell's indent, its words, and the style and link of each character that shows."""
    if not cell.text.strip():
        return None
    marks = [
        (character, run.style, run.link)
        for block in cell.blocks
        for run in block.runs
        for character in run.text
        if not character.isspace()
    ]
    lines = [line.split() for line in cell.text.split("\n") if line.strip()]
    return cell.blocks[0].indent, lines, marks


def described(table):
    return table.header_rows, [
        [(cell.column, cell.colspan, cell.rowspan, seen(cell)) for cell in row]
        for row in table.rows
    ]


@settings(max_examples=300)
@given(tables())
def test_multimarkdown_keeps_spans_text_styles_and_indents(table):
    (read,) = read_tables(write([table]), strict=True)
    assert described(read) == described(table)


@settings(max_examples=60)
@given(tables())
def test_gfm_keeps_the_body_with_merged_cells_filled_in(table):
    (read,) = read_tables(write([table], "gfm"), strict=True)
    words = [[text.split() for text in row] for row in table.grid()[table.header_rows :]]
    assert [[text.split() for text in row] for row in read.grid()[1:]] == words


@given(st.lists(st.lists(texts, min_size=2, max_size=2), min_size=2, max_size=3))
def test_records(rows):
    rows = [["Name", "Value"], *rows]
    (read,) = read_tables(write([Records(rows[0], rows[1:])]), strict=True)
    assert [[text.split() for text in row] for row in read.grid()] == [
        [text.split() for text in row] for row in rows
    ]


@given(st.lists(paragraphs | st.builds(Fixed, texts.map("|a|\n|-|\n{}".format)), max_size=3))
def test_prose_and_fixed_text_neither_make_a_table_nor_hide_one(blocks):
    table = Table([[Cell([Paragraph([Run("x")])], 0)]])
    read = read_tables(write([*blocks, table, *blocks]), strict=True)
    assert [found.grid() for found in read] == [[["x"]]]


@pytest.mark.parametrize(
    ("after", "gap"),
    [
        (Table([[Cell([Paragraph([Run("y")])], 0)]]), "\n\n\n"),
        (Records(["Name"], [["y"]]), "\n\n\n"),
        (Paragraph([Run("Halyard Rope | Annual report")]), "\n\n\n"),
        (Paragraph([Run("[Reserved]")]), "\n\n\n"),
        (Paragraph([Run("Halyard Rope")]), "\n\n"),
        (Heading(2, [Run("Rope | Twine")]), "\n\n"),
        (Records(["Name"], [["y"]], continued=True), "\n"),
    ],
)
def test_two_blank_lines_end_a_table_that_multimarkdown_6_would_continue(after, gap):
    table = Records(["Name"], [["x"]])
    first = write([table]).rstrip()
    markdown = write([table, Paragraph([Run(" ")]), after])
    assert markdown == first + gap + markdown[after.start : after.end] + "\n"
    assert "\n\n\n" not in write([table, after], "gfm")


@pytest.mark.skipif(not outside_reader.is_installed(), reason="needs Node.js and `npm ci`")
def test_the_outside_reader_sees_what_was_meant():
    documents = []

    @settings(max_examples=300)
    @given(st.lists(tables() | paragraphs, min_size=1, max_size=2))
    def collect(blocks):
        documents.append(blocks)

    collect()
    pages = outside_reader.render([write(blocks) for blocks in documents])
    for blocks, page in zip(documents, pages, strict=True):
        assert outside_reader.seen(page) == outside_reader.meant(blocks), write(blocks)

import pytest

from filingmill_builder.model.blocks import BOLD, IMAGE, ITALIC, LOWERED, RAISED, STRUCK, UNDERLINE
from filingmill_builder.readback.inline import read_inline
from filingmill_builder.readback.tables import read_tables, split_tables

STATEMENT = """\
|(In millions)|Three Months Ended||
|^^|2025|2024|
|-|-|-|
|Revenue^(1)^|$46,743|$30,040|
|&emsp;Other, net|(1,204)|—|
|**Total**|**$45,539**| |
"""
AS_HTML = """\
<TABLE><thead><tr><td rowspan=2>(In millions)<td colspan=2>Three Months Ended
<tr><td>2025<td>2024</thead>

<tr><td>Revenue<sup>(1)</sup><td>$46,743<td>$30,040
<tr><td style="padding-left:12pt">Other, net<td>(1,204)<td>&mdash;
<tr><td><b>Total</b><td style="font-weight:700">$45,539<td></TABLE>"""


def described(table):
    return [
        (
            number,
            cell.column,
            cell.rowspan,
            cell.colspan,
            cell.blocks[0].indent,
            [(run.text, run.style) for run in cell.blocks[0].runs],
        )
        for number, row in enumerate(table.rows)
        for cell in row
        if cell.text
    ]


@pytest.mark.parametrize("table", [STATEMENT, AS_HTML], ids=["mmd", "html"])
@pytest.mark.parametrize(
    "frame",
    ["{}", "Here it is:\n{}\nDone.", "```html\n{}\n```", "Sure.\n\n~~~\n{}\n~~~\n", "```\n{}"],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_spans_headers_indents_and_styles(table, frame, line_end):
    (read,) = read_tables(frame.format(table).replace("\n", line_end))
    assert read.header_rows == 2
    assert described(read) == [
        (0, 0, 2, 1, 0, [("(In millions)", 0)]),
        (0, 1, 1, 2, 0, [("Three Months Ended", 0)]),
        (1, 1, 1, 1, 0, [("2025", 0)]),
        (1, 2, 1, 1, 0, [("2024", 0)]),
        (2, 0, 1, 1, 0, [("Revenue", 0), ("(1)", RAISED)]),
        (2, 1, 1, 1, 0, [("$46,743", 0)]),
        (2, 2, 1, 1, 0, [("$30,040", 0)]),
        (3, 0, 1, 1, 1, [("Other, net", 0)]),
        (3, 1, 1, 1, 0, [("(1,204)", 0)]),
        (3, 2, 1, 1, 0, [("—", 0)]),
        (4, 0, 1, 1, 0, [("Total", BOLD)]),
        (4, 1, 1, 1, 0, [("$45,539", BOLD)]),
    ]


@pytest.mark.parametrize(
    ("text", "grid", "header_rows"),
    [
        ("a | b\n:-- | --:\n1 | 2", [["a", "b"], ["1", "2"]], 1),
        ("| a | b |\n| --- | :---: |\n| 1 |", [["a", "b"], ["1", ""]], 1),
        ("|-|-|\n|a|b|\n|-|-|", [["a", "b"], ["-", "-"]], 0),
        ("||b|\n|-|-|\n|a\\|z|c\\\\|", [["", "b"], ["a|z", "c\\"]], 1),
        ("this | that\n|a|b|\n|-|-|\n|1|2|", [["a", "b"], ["1", "2"]], 1),
        ("|-|-|-|\n|a||b|\n|^^||c|\n|^^|^^|d|", [["a", "a", x] for x in "bcd"], 0),
        ("|-|-|\n|^^|b|", [["^^", "b"]], 0),
        ("|a|b|\n|1|2|", [["a", "b"], ["1", "2"]], 0),
        ("<table><tr><td>a<td>b<tr><td>cut sh", [["a", "b"], ["cut sh", ""]], 0),
        ("Use a <table> tag:\n\n|a|b|\n|-|-|\n|1|2|", [["a", "b"], ["1", "2"]], 1),
    ],
)
def test_as_people_and_models_write_them(text, grid, header_rows):
    (table,) = read_tables(text)
    assert (table.grid(), table.header_rows) == (grid, header_rows)


def test_a_span_that_is_no_rectangle_loses_no_text():
    (table,) = read_tables("|-|-|\n|a||\n|^^|b|")
    assert [[cell.text for cell in row] for row in table.rows] == [["a"], ["", "b"]]
    assert table.grid() == [["a", "a"], ["", "b"]]


def test_strictly_only_what_a_renderer_shows():
    text = (
        f"````\n{STATEMENT}```\n{AS_HTML}\n````\n\n|a|b|\n|1|2|\n\n\\<table> a | b\n\n{STATEMENT}"
    )
    assert len(read_tables(text, strict=True)) == 1
    assert len(read_tables(text)) == 4


def test_the_text_between_tables_is_kept_in_order():
    html = "<table><caption>Cap</caption><tr><td>x</table>"
    parts = split_tables(f"one\n\n{STATEMENT}\ntwo {html} three\n```\nfixed\n```")
    shown = [
        part.strip() if isinstance(part, str) else getattr(part, "text", "TABLE") for part in parts
    ]
    assert [part for part in shown if part] == [
        *("one", "TABLE", "two", "Cap", "TABLE", "three", "```\nfixed\n```")
    ]


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("***a** b*", [("a", BOLD | ITALIC), (" b", ITALIC)]),
        ("*a**b**c*", [("a", ITALIC), ("b", BOLD | ITALIC), ("c", ITALIC)]),
        ("2 * 3 * 4, 5%* and **", [("2 * 3 * 4, 5%* and **", 0)]),
        ("**(단위: 원)**은", [("**(단위: 원)**은", 0)]),
        ("snake_case_ and __b__", [("snake_case_ and ", 0), ("b", BOLD)]),
        (
            "<U>a</u>~~b~~H~2~O",
            [("a", UNDERLINE), ("b", STRUCK), ("H", 0), ("2", LOWERED), ("O", 0)],
        ),
        ("x^a b^ ~ y", [("x^a b^ ~ y", 0)]),
        ("a<br/>b &amp; &#42; R&D &nope;", [("a\nb & * R&D &nope;", 0)]),
        ("<Table 1> `*a*` \\* \\a", [("<Table 1> *a* * \\a", 0)]),
        ("[1] ![logo](a.gif)", [("[1] ", 0), ("logo", IMAGE)]),
    ],
)
def test_inline_markup(text, runs):
    assert [(run.text, run.style) for run in read_inline(text)] == runs


def test_links():
    runs = read_inline("see [a [**b**]](x_(1).htm).")
    link = "x_(1).htm"
    assert [(run.text, run.link) for run in runs] == [
        *(("see ", ""), ("a [", link), ("b", link), ("]", link), (".", ""))
    ]


@pytest.mark.parametrize(
    "piece", ["*a ", "a* ", "*a _", "[", "](", "`", "^a", "<b ", "\\", "| ", "*"]
)
def test_long_lines_of_open_markup_finish(piece):
    (table,) = read_tables(f"|-|\n|x {piece * 20_000} y|")
    assert table.rows[0][-1].text.endswith("y")

"""From the grid that an agent draws to the table that a reader sees."""

import pytest
from pages import BREAK, PROSE, convert, lines, markdown, table

RULED = '{style="border-bottom:1px solid"}'
YEARS = "|{colspan=3}<b>2024</b>||{colspan=3}<b>2023</b>"


def body(*rows):
    return markdown(table(*rows)).partition("-|\n")[2]


def test_signs_fold_into_their_values_and_spacers_go():
    html = table(
        YEARS, "||||||", "Sales|$|8,410|||$|7,905|", "Costs|{colspan=2}(9,644|)||{colspan=2}—|"
    )
    assert markdown(html) == lines(
        "| |**2024**|**2023**|", "|-|-|-|", "|Sales|$8,410|$7,905|", "|Costs|(9,644)|—|"
    )


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        ("$|(1,234|)", "$(1,234)"),
        ("(|12|)%", "(12)%"),
        ("|4.5|%", "4.5%"),
        ("|25|bp", "25bp"),
        ("|3.1|x", "3.1x"),
        ("US$|—|", "US$—"),
        ("|$ &nbsp; 12|", "$12"),
        ("|<b>(7</b>|)", "**(7)**"),
    ],
)
def test_each_kind_of_sign(cells, value):
    assert body(f"Rate|{cells}", "Other||10|") == lines(f"|Rate|{value}|", "|Other|10|")


def test_what_only_looks_like_a_sign_stays_a_cell():
    assert markdown(table("|<b>$</b>|<b>%</b>", "Change|12|4")).startswith("| |**$**|**%**|")
    assert body("7.17.3.6|x|x|x", "7.18|x||x") == lines("|7.17.3.6|x|x|x|", "|7.18|x| |x|")
    assert body("Fund|Rate|Unit", "A|4|%", "B|5|bp") == lines("|A|4|%|", "|B|5|bp|")


def test_a_footnote_mark_is_no_sign():
    assert "|12|(1)|" in body("Rent|12|(1)|30", "Tax|14||31")


def test_a_sparse_column_of_a_wide_table_stays():
    names = [f"Wood {letter}" for letter in "ABCDEFGHIJKL"]
    full, sparse = [str(10 + n) for n in range(12)], [*"123456789", "", "1", "2"]
    rows = ["|" + "|".join(names), "Hauled|" + "|".join(full), *["Cut|" + "|".join(sparse)] * 9]

    grid = convert(table(*rows)).tables[0].grid()

    assert grid[:3] == [["", *names], ["Hauled", *full], ["Cut", *sparse]]


def test_a_header_cut_across_rows_is_joined_and_a_span_is_kept():
    html = table(
        '|{colspan=2 style="border-bottom:1px solid"}Year ended',
        "|Units|Fair",
        f"|{RULED}still<br>unvested|{RULED}value",
        "Spring|240|240",
    )
    assert markdown(html) == lines(
        "| |Year ended||", "| |Units still unvested|Fair value|", "|-|-|-|", "|Spring|240|240|"
    )


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        (["Class|Symbol|Market", "<b>Common|<b>QH|<b>Nasdaq", "<b>Notes|<b>—|<b>Nasdaq"], 1),
        (["|<b>Type|<b>Rule|<b>Fee", "|Debt|457(o)|", "|Equity|457(o)|15"], 1),
        (
            [
                "<b>Ohio|<b>12-345",
                "(State)|(Number)",
                "<b>Dayton|<b>45402",
                "(Address of it)|(Zip)",
            ],
            0,
        ),
        (["|<b>2024|<b>2023", "|{colspan=2}(in millions)", "Assets:||", "Cash|5|6"], 2),
        (["Price|$3.49", "Book value|2.49"], 0),
        (["<b>Name|<b>Office", "A. Marsh|Chair", "B. Fenn|Clerk"], 1),
    ],
)
def test_a_row_of_data_is_never_a_header(rows, header):
    (found,) = convert(table(*rows)).tables
    assert (found.header_rows, len(found.rows)) == (header, len(rows))


def test_where_every_row_is_ruled_a_rule_makes_no_header():
    rows = ["Class|Holder|Share", "|Ash|7.9%", "|Birch|5.8%", "R|Cedar|9.9%", "|Elm|1.0%"]
    html = table(*rows).replace("<td ", '<td style="border:1px solid"')
    assert convert(html).tables[0].header_rows == 1


def test_rows_of_data_inside_thead_are_data():
    html = table("<b>Holder|<b>Share", "A|7.9%", "B|5.8%", "C|1.0%").replace(
        "<tr>", "<thead><tr>", 1
    )
    html = html.replace("<tr><td >C", "</thead><tr><td >C")
    assert convert(html).tables[0].header_rows == 1


@pytest.mark.parametrize(
    "rows",
    [
        ["Costs|9", '{style="padding-left:9pt"}Rent|5', '{style="text-indent:20pt"}Mill|2'],
        ["Costs|9", "&nbsp;&nbsp;Rent|5", "&nbsp;" * 6 + "Mill|2"],
        ["{colspan=3}Costs|9", "|{colspan=2}Rent|5", "||Mill|2"],
    ],
)
def test_labels_are_indented_by_level(rows):
    assert body(*rows) == lines("|Costs|9|", "|&emsp;Rent|5|", "|&emsp;&emsp;Mill|2|")


def test_spans_are_read_as_a_browser_reads_them():
    html = table("{rowspan=99}North|{colspan=0}1|{colspan=x}2", "3|4")
    assert markdown(html) == lines("|-|-|-|", "|North|1|2|", "|^^|3|4|")
    assert markdown(html, dialect="gfm").endswith("|-|-|-|\n|North|1|2|\n|North|3|4|")


def test_gfm_has_one_header_row():
    html = table("|{colspan=2}<b>Year", "|<b>2024|<b>2023", "Flour|910|875")
    assert markdown(html, dialect="gfm") == lines(
        "| |**Year** **2024**|**Year** **2023**|", "|-|-|-|", "|Flour|910|875|"
    )


def test_blocks_pipes_and_dashes_stay_in_their_cells():
    html = table("<p>Tern</p><p>On charter</p>|221", "|", "Buy &#124; Sell*|—")
    assert markdown(html) == lines("|-|-|", "|Tern<br>On charter|221|", "|Buy \\| Sell\\*|—|")


def test_a_nested_table_keeps_its_rows_and_cells_apart():
    inner = table("Margin|2.75%", "Maturity|2029")
    assert body("Lender|Terms|Sum", f"Ash|{inner}|5", "Birch|Repaid|6").startswith(
        "|Ash|Margin \\| 2.75%<br>Maturity \\| 2029|5|"
    )


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (table("|•|Wool rose.", "|•|Flax fell."), "- Wool rose.\n- Flax fell."),
        (table("<sup>(1)</sup>|Net of rent."), "^(1)^ Net of rent."),
        (table("(a)|The tenant pays."), "(a) The tenant pays."),
        (table(f"<p>Words.</p>{table('A|1', 'B|2')}"), "Words.\n\n|-|-|\n|A|1|\n|B|2|"),
    ],
)
def test_a_table_that_only_places_text_becomes_text(html, expected):
    assert markdown(html) == expected


def test_a_table_cut_by_a_page_is_rejoined_only_under_the_same_header():
    first, second = table("|<b>Cost", "Wool|1"), table("|<b>Cost", "Flax|2")

    result = convert(f"<p>{PROSE}</p>{first}{BREAK}{second}{BREAK}{table('|<b>Price', 'Silk|3')}")

    assert [one.grid() for one in result.tables] == [
        [["", "Cost"], ["Wool", "1"], ["Flax", "2"]],
        [["", "Price"], ["Silk", "3"]],
    ]
    assert [(one.reason, one.text) for one in result.audit.omissions] == [
        ("repeated header", "Cost")
    ]

"""Stacked lines, rows of years, and where one table ends and another begins."""

import pytest
from pages import BREAK, lines, markdown, table

HEADER = "|<b>2024|<b>2023"


def body(*rows):
    return markdown(table(*rows)).partition("|-|\n")[2]


def test_blank_lines_keep_figures_level_with_their_labels():
    labels, top = "Current:<br>Cash<br>Debts<br>Stock", "{valign=top}<br>"
    assert body(HEADER, f"{labels}|{top}410<br>925<br>77|{top}388<br>&nbsp;<br>64") == lines(
        "|Current:| | |", "|Cash|410|388|", "|Debts|925| |", "|Stock|77|64|"
    )


@pytest.mark.parametrize(
    ("valign", "rows"),
    [("top", ("|Cash|410|388|", "|Stock|77| |")), ("bottom", ("|Cash|410| |", "|Stock|77|388|"))],
)
def test_a_shorter_cell_stands_where_its_alignment_puts_it(valign, rows):
    assert body(HEADER, f"Cash<br>Stock|410<br>77|{{valign={valign}}}388") == lines(*rows)


def test_a_name_beside_stacked_years_labels_them_all():
    rows = body("<b>Name|<b>Year|<b>Pay", "A. Marsh|2024<br>2023|5,100<br>4,900")
    assert rows == lines("|A. Marsh|2024|5,100|", "|^^|2023|4,900|")


def test_lines_that_cannot_be_paired_keep_their_blanks():
    row = "Assets:<br>Cash<br>Stock<br>Debts|{valign=top}<br>410<br>77|{valign=top}<br>3<br>6"
    assert body(HEADER, row) == "|Assets:<br>Cash<br>Stock<br>Debts|<br>410<br>77|<br>3<br>6|"


def test_a_wrapped_name_is_not_cut_between_rows():
    row = "Shares in<br>Private Mills|Price<br>Yield|12<br>5%"
    assert body("<b>Asset|<b>Input|<b>Range", row) == f"|{row}|"


def test_a_wrapped_label_is_not_cut_beside_a_stacked_figure():
    assert "|Cost of<br>sales|410<br>5%|" in body(HEADER, "Cost of<br>sales|410<br>5%|388<br>4%")


@pytest.mark.parametrize(
    "row",
    ["Year built|1987|1994", "Year built|2023|2024", "Lease ends|2031|2044", "Model|2023|2024"],
)
def test_years_beside_a_label_are_values(row):
    assert body("|Dock One|Dock Two", row, "Area|212,400|88,150").startswith(f"|{row}|")


@pytest.mark.parametrize(
    "header",
    [
        ["Fiscal year|2024|2023"],
        ["Tons|2024|2023"],
        ["|June 30,|June 30,", "Assets|2024|2023"],
        ["|{colspan=2}Tons", "Fuel|2024|2023"],
    ],
)
def test_years_that_name_columns_are_the_header(header):
    assert body(*header, "Peat|5,310|4,980") == "|Peat|5,310|4,980|"


@pytest.mark.parametrize("decimals", [".4", ".5†", ".10*", ".2a", ".3(1)"])
def test_an_exhibits_number_in_two_cells_is_one(decimals):
    rows = [f"{{align=right}}10|{x}|Credit agreement" for x in (".1", decimals, ".6", ".7")]
    assert f"|10{decimals}|".replace("*", "\\*") in markdown(table(*rows))


def test_a_second_header_takes_its_title_row_along():
    first = ["<b>Year 2024||", "|<b>North|<b>South", "Sales|410|388"]
    text = markdown(table(*first, "<b>Year 2023||", "|<b>North|<b>South", "Sales|77|64"))
    assert text.split("\n\n\n")[1].startswith("|**Year 2023**|")


@pytest.mark.parametrize(
    "row",
    ["|{colspan=2}<b>Restated", "Rating|AA|A", "<b>Liabilities||"],
    ids=["band", "words", "label"],
)
def test_what_is_no_whole_header_cuts_nothing(row):
    assert "\n\n" not in markdown(table(HEADER, "Sales|410|388", row, "Costs|77|64"))


def test_a_second_header_that_needs_the_upper_one_cuts_nothing():
    rows = ["|{colspan=2}<b>Three months", HEADER, "Sales|410|388", HEADER, "Costs|77|64"]
    assert "\n\n" not in markdown(table(*rows))


def test_the_parts_of_a_spanning_header_stay_above_the_divider():
    ruled = "{colspan=2 style='border-bottom:1px solid'}Three months ended"
    rows = body(f"<b>Results|{ruled}", "Dollars|March 31|June 30", "Fees|18,885|22,650")
    assert rows == "|Fees|18,885|22,650|"


def test_a_table_runs_on_without_its_header():
    html = table(HEADER, "Cash|410|388") + BREAK + table("Stock|77|64", "Total|487|452")
    assert "|Cash|410|388|\n|Stock|77|64|" in markdown(html)


@pytest.mark.parametrize(
    "rows",
    [["Plant|Area|Opened", "Holt|71,500|62"], ["Stock|77", "Total|487"]],
    ids=["header", "width"],
)
def test_another_table_on_the_next_page_is_not_joined(rows):
    assert "|388|\n\n" in markdown(table(HEADER, "Cash|410|388") + BREAK + table(*rows))


def test_a_label_within_a_statement_is_no_title():
    assert "#" not in markdown(table("<b>Balance Sheet Data:||", HEADER, "Cash|410|388"))

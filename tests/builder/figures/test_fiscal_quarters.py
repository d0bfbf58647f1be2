import pytest

import filingmill


@pytest.mark.parametrize(
    ("headers", "years"),
    [
        ("Sept. 30|Dec. 31|Mar. 31|June 30", [1998, 1998, 1999, 1999]),
        ("June 30|Mar. 31|Dec. 31|Sept. 30", [1999, 1999, 1998, 1998]),
        ("Mar. 31|June 30|Sept. 30|Dec. 31", [1999] * 4),
        ("Apr. 30|July 31|Oct. 31|Jan. 31", [None] * 4),
    ],
)
def test_quarters_under_a_bare_year_lie_in_that_fiscal_year(headers, years):
    page = (
        "<html><p>(In millions)</p><table><tr><td><td colspan=4><b>Quarter Ended</b><tr><td>"
        + "".join(f"<td><b>{header}</b>" for header in headers.split("|"))
        + "<tr><td>1999<td><td><td><td><tr><td>Revenue<td>$410<td>$420<td>$430<td>$440</table>"
    )
    figures = [x for x in filingmill.convert(page.encode()).figures if x.label == "Revenue"]
    assert [x.period_end and x.period_end.year for x in figures] == years


def test_a_label_within_one_year_does_not_reach_into_the_next():
    rows = "".join(
        f"<tr><td>{year}<td><td><tr><td>Revenue<td>$410<td>$420"
        "<tr><td>Stock price per share:<td><td><tr><td>High<td>35-1/8<td>38-1/4"
        for year in (1995, 1996)
    )
    page = (
        f"<html><p>(In millions)</p><table><tr><td><td><b>North</b><td><b>South</b>{rows}</table>"
    )
    figures = filingmill.convert(page.encode()).figures
    assert [x.value for x in figures if x.text == "$410"] == [410_000_000] * 2

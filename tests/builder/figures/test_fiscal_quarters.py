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

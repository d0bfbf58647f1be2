"""The audit can fail: each kind of loss is caught."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pages import BREAK, PROSE, convert, table

import filingmill
from filingmill_builder.audit.html import audit_html
from filingmill_builder.base.characters import is_bare_number, single_spaced
from filingmill_builder.parse.html import parse_html

PAGE = (
    f"<p>{PROSE}</p><p>We closed 14 mills and 3 depots.</p>"
    + table(
        "|{colspan=3}<b>2024|{colspan=3}<b>2023",
        "Sales|$|8,410||$|7,905|",
        "Costs||(9,644|)||(7,318|)",
        "Grants||120||||",
        "Rent||||| 55|",
    )
    + f"{BREAK}<p>{PROSE}Shell <font face=Wingdings>o</font> Filer ☒</p>Last words"
).encode()


def audit(change):
    markdown = filingmill.convert(PAGE).markdown
    changed = change(markdown)
    return changed != markdown, audit_html(parse_html(PAGE), changed)


def test_a_whole_conversion_passes_with_its_figures():
    _, result = audit(str)
    assert (result.passed, result.coverage, result.cells, result.cells_kept) == (True, 1.0, 6, 6)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        pytest.param("We closed 14 mills and 3 depots.", "", "closed", id="paragraph"),
        pytest.param("14 mills", "14", "mills", id="word"),
        pytest.param("14 mills and 3", "143 mills and", "14", id="glued in prose"),
        pytest.param("|$7,905|", "| |", "7,905", id="cell"),
        pytest.param("8,410", "8,41", "8,410", id="digit"),
        pytest.param("(9,644)", "9,644", "9,644", id="brackets"),
        pytest.param("(7,318)", "(7,318", "7,318", id="one bracket"),
        pytest.param("$8,410", "8,410", "8,410", id="currency"),
        pytest.param("$8,410|$7,905", "$8,410$7,905| ", "7,905", id="glued cells"),
        pytest.param("(9,644)|(7,318)", "(7,318)|(9,644)", "Costs", id="swapped cells"),
        pytest.param("|Grants|120| |", "|Grants| |120|", "120", id="shifted row"),
        pytest.param("|Grants|120| |\n|Rent|", "|Rent|120| |\n|Grants|", "Grants", id="labels"),
        pytest.param("**2024**|**2023**", "**2023**|**2024**", "2024", id="swapped headers"),
        pytest.param("Last words", "", "Last", id="text in no paragraph"),
        pytest.param("☒", "☐", "☒", id="box"),
    ],
)
def test_a_loss_is_caught_and_named(old, new, told):
    changed, result = audit(lambda markdown: markdown.replace(old, new))
    assert changed
    assert told in " ".join(result.missing)


@pytest.mark.parametrize(
    "html",
    [
        table("TNF<font face=Symbol>a</font> levels|12.5", "Other|3"),
        table("Rules<ol><li>first<li>second</ol>|12.5", "Other|3"),
        "<p>[1]<sup>(a)</sup> and [2]<b>(b)</b></p>",
        '<div style="display:inline">T</div>he mill',
    ],
)
def test_what_a_browser_adds_or_joins_is_no_loss(html):
    assert convert(html).audit.passed


@given(st.text(" \n\t\xa0\u2003a"))
def test_single_spacing_is_that_of_split_and_join(text):
    assert single_spaced(text) == " ".join(text.split())


def test_bare_numbers():
    assert all(map(is_bare_number, ["7", "1,234.5", "(12", "20245"]))
    assert not any(map(is_bare_number, ["", "(", "2024", "1.", "1.2.3", "1.2,3", ",1", "1a"]))

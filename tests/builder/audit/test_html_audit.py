"""The audit can fail: each kind of loss is caught."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pages import BREAK, PROSE, convert, table

import filingmill
from benchmarks.audit_random import is_sound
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


def test_random_pages_pass_at_the_first_attempt():
    assert [seed for seed in range(120) if not is_sound(seed)] == []


def test_a_star_at_the_edge_of_an_emphasis_is_kept():
    assert "*mill \\**" in convert("<p>A <i>mill * </i> here</p>").markdown


def test_an_item_beside_a_float_keeps_its_number():
    assert (
        "a. Sales" in convert("<div style=float:left>Note</div><ol type=a><li>Sales</ol>").markdown
    )


def paged(head="", foot=""):
    sheets = [f"{head}<p>{PROSE}Part {n}.</p>{foot}".replace("@", str(n)) for n in range(11, 15)]
    return f"<html><body>{BREAK.join(sheets)}</body></html>".encode()


def passes_with_one_copy(page, line):
    texts = [f"{PROSE}Part {n}." for n in range(11, 15)]
    first = line.replace("@", "11")
    texts.insert(0 if page.startswith(b"<html><body><p>" + first.encode()) else 1, first)
    return filingmill.audit(page, "\n\n".join(texts)).passed


@pytest.mark.parametrize(
    "line",
    [
        *("None", "Not applicable", "Vote cast FOR", "Vans in service @", "Principal risks"),
        *("(In thousands)", "(a) Includes the island routes", "See accompanying notes."),
        "Confidential treatment requested by Quenby Optical, Inc.",
    ],
)
def test_repeating_at_an_edge_is_no_proof_of_furniture(line):
    assert not passes_with_one_copy(paged(head=f"<p>{line}</p>"), line)
    assert not passes_with_one_copy(paged(foot=f"<p>{line}</p>"), line)


@pytest.mark.parametrize(
    "line", ["@", "F-@", "Table of Contents", "Quenby Optical, Inc.", "Annual Report, page @"]
)
def test_furniture_may_go(line):
    assert passes_with_one_copy(paged(head=f"<p>{line}</p>"), line)
    assert passes_with_one_copy(paged(foot=f"<p>{line}</p>"), line)


def test_the_first_copy_of_a_running_title_must_stay():
    markdown = "\n\n".join(f"{PROSE}Part {n}." for n in range(11, 15))
    assert not filingmill.audit(paged(head="<p>Quenby Optical, Inc.</p>"), markdown).passed


def test_unseen_filler_may_not_be_written():
    page = b"<html><p>We have <font color=white>1,0</font>42 barges.</p></html>"
    assert filingmill.audit(page, "We have 42 barges.").passed
    assert not filingmill.audit(page, "We have 1,042 barges.").passed

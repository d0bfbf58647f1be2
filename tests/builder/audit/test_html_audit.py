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


EQUAL_NEIGHBOURS = {
    "figures that repeat": (
        "|{colspan=3}<b>Change|{colspan=3}<b>June|{colspan=6}<b>Change",
        "|{colspan=3}<b>2024|{colspan=3}<b>2024|{colspan=3}<b>Units|{colspan=3}<b>Units",
        "Sales|$|5||||||1,204||$|(318|)",
        "Costs|$|(318|)||1,204|||5|||0.5|",
    ),
    "empty column under a span": (
        "|{colspan=3}<b>June|<b>June",
        "|<b>2023||<b>2024|<b>2024",
        "Sales|1,204|5||(318)",
        "Costs|1,204|||5",
    ),
    "empty column under a name": (
        "|<b>Year|<b>Year||<b>June",
        "|<b>Units||{colspan=2}<b>Total",
        "Sales|12||7|(318)",
    ),
    "span under equal names": (
        "||{colspan=3}<b>Change|{colspan=3}<b>Change",
        "|{colspan=7}<b>2024",
        "Sales||4|||||",
    ),
    "label like the header": ("|<b>Year|<b>Change", "|{colspan=2}<b>2024", "2024||5"),
    "label like a filled span": (
        "|<b>June|<b>June",
        "|{colspan=2}<b>Total",
        "Total||(318)",
        "Rent||(318)",
    ),
    "no figures": (
        "|{colspan=3}|{colspan=3}<b>June|{colspan=3}<b>June|{colspan=3}",
        "|{colspan=9}<b>Units|{colspan=3}<b>Units",
        "2024",
    ),
}


@pytest.mark.parametrize("dialect", ["mmd", "gfm"])
@pytest.mark.parametrize("name", EQUAL_NEIGHBOURS)
def test_equal_neighbours_in_a_header_are_no_false_alarm(name, dialect):
    assert "|" in convert(table(*EQUAL_NEIGHBOURS[name]) + "<p>1</p>", dialect=dialect).markdown


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("**Change** **Units**|\n", "**Change**|\n"),
        ("|$5| |", "| |$5|"),
        ("|5|0.5|", "|0.5|5|"),
    ],
)
def test_damage_under_equal_neighbours_is_caught(old, new):
    html = table(*EQUAL_NEIGHBOURS["figures that repeat"])
    changed = convert(html, dialect="gfm").markdown.replace(old, new)
    assert not filingmill.audit(f"<html><body>{html}</body></html>".encode(), changed).passed


@pytest.mark.parametrize(
    "html",
    [
        "<pre><sup>1.\n[a] 2</sup> $7</pre>",
        "<pre>Sales <sub>5</sub></pre>"
        + table("•|" + "<table><tr><td>•<td>5<tr><td>a<td>6</table>"),
    ],
)
def test_a_marker_that_ends_a_typed_line_is_that_lines(html):
    assert "```" in convert(html).markdown


def continued_note(number):
    title = "<p style=float:left;width:48px>{}</p><p>INCOME TAXES{}</p>"
    return (
        f"<p>{PROSE}</p>{title.format('4.', '')}<p>{PROSE}</p>{BREAK}"
        f"{title.format(number, ' (continued)')}<p>{PROSE}</p>"
    )


def test_a_floated_number_goes_with_its_continued_title_if_it_was_said():
    markdown = convert(continued_note("4.")).markdown
    assert markdown.count("INCOME TAXES") == 1
    other = f"<html><body>{continued_note('7.')}</body></html>".encode()
    assert "7." in " ".join(filingmill.audit(other, markdown).missing)


def test_a_floated_dash_is_no_part_of_a_page_number():
    feet = ["<p align=center>1", "<div style=float:left>—</div><p align=center>2", "<center>3"]
    result = convert(BREAK.join(f"<p>{PROSE}</p>{foot}" for foot in feet))
    assert ("—" in result.markdown, "2" in result.markdown) == (True, False)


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


@pytest.mark.parametrize(
    "html",
    [
        "<div style='text-indent:-9999px'><table><tr><td>Seen</td></tr></table></div>",
        "<p><span style='text-indent:-9999px'>Seen</span></p>",
        "<p style='color:transparent;text-shadow:1px 1px red'>Seen</p>",
    ],
)
def test_text_that_only_seems_hidden_is_owed(html):
    page = f"<html><body>{html}<p>More</p></body></html>".encode()
    assert filingmill.audit(page, "Seen\n\nMore\n").passed
    assert not filingmill.audit(page, "More\n").passed

"""Headings, and what page breaks leave behind."""

import pytest
from pages import BREAK, PROSE, convert, markdown

TEXT = f"<p>{PROSE}</p>"


def headings(html):
    return [line for line in markdown(html).splitlines() if line.startswith("#")]


def test_parts_items_and_titles_nest():
    titles = ["<b>PART I", "<b>Item 1. Business", "<b>Products", "<i>iLoom", "<b>Item 2. Mills"]
    assert headings("".join(f"<p>{title}</i></b></p>{TEXT}" for title in titles)) == [
        *("# PART I", "## Item 1. Business", "### Products", "#### *iLoom*", "## Item 2. Mills"),
    ]


def test_the_contents_twins_are_no_headings():
    items = [
        f"<p><b>Item {n}. {name}</b></p>" for n, name in enumerate(["Mills", "Looms", "Suits"])
    ]
    assert len(headings("".join(items) + TEXT * 4 + TEXT.join(items) + TEXT)) == 3


@pytest.mark.parametrize(
    "line",
    [
        "SECURITIES AND EXCHANGE COMMISSION",
        "Washington, D.C. 20549",
        "(Unaudited)",
        "For the year ended June 30, 2024",
        "We may lose our largest customer.",
        "/s/ A. Marsh",
    ],
)
def test_not_every_bold_line_is_a_title(line):
    assert headings(f"{TEXT}<p><b>{line}</b></p>{TEXT}") == []


def test_a_title_cut_across_two_lines_is_one():
    html = f"<p><b>Item 7. Discussion of</b></p><p><b>Results</b></p>{TEXT}"
    assert headings(html) == ["# Item 7. Discussion of Results"]


def test_a_covers_field_is_no_title():
    assert (
        headings(f"<p><b>The Netherlands</b></p><p>(Jurisdiction of incorporation)</p>{TEXT}") == []
    )


def test_the_notes_stand_beside_the_statements():
    assert headings(
        f"<p><b>Item 8. Statements</b></p><p align=center><b>CASH FLOWS</b></p>{TEXT}"
        f"<p><b>Notes to Financial Statements</b></p>{TEXT}"
    )[1:] == ["## CASH FLOWS", "## Notes to Financial Statements"]


def test_page_numbers_and_running_heads_go_and_are_recorded():
    pages = [
        f"<p>Quillhaven Mills</p>{TEXT}<p>Page {n} has {n} looms.</p><p>{n}</p>" for n in (7, 8, 9)
    ]

    result = convert(BREAK.join(pages))

    assert result.markdown.count("Quillhaven Mills") == 1
    assert all(f"Page {n} has {n} looms." in result.markdown for n in (7, 8, 9))
    left_out = [one.text for one in result.audit.omissions]
    assert left_out == ["7", "Quillhaven Mills", "8", "Quillhaven Mills", "9"]


def test_a_lone_figure_at_a_pages_end_is_no_page_number():
    assert "\n412\n" in markdown(f"{TEXT}<p>412</p>{BREAK}{TEXT}")


def test_a_sentence_cut_by_a_page_is_rejoined():
    html = f"<p>{PROSE}It sold them to</p><p>1</p>{BREAK}<p>three buyers.</p><p>2</p>{BREAK}{TEXT}"
    assert "It sold them to three buyers.\n\nThe mill" in markdown(html)

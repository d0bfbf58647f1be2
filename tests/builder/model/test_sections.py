"""Sections, Items, Notes and pages, in Python and as JSON."""

import json
import pickle

import pytest
from pages import BREAK, PROSE, convert, table
from submissions_made import document, submission

import filingmill

TEXT = f"<p>{PROSE.strip()}</p>"


def report(*parts):
    """A title in bold with text under it, or HTML as it is."""
    return "".join(x if x.startswith("<") else f"<p><b>{x}</b></p>{TEXT}" for x in parts)


def foot(number):
    return f"<p align=center>{number}</p>{BREAK}"


def outline(*parts):
    return [(each.level, each.title) for each in convert(report(*parts)).all_sections]


ANNUAL = report(
    *("FORM 10-K", "PART I", "Item 1. Business", "Our Mills", foot(1), "Item 1A. Risk Factors"),
    *(foot(2), "PART II", "<p><b>Item 8. Financial Statements</b></p>"),
    "<p>The statements are set forth on pages F-1 through F-2.</p>",
    "<p><b>Item 11. Executive Compensation</b></p>",
    "<p>This is incorporated by reference to our proxy statement.</p>",
    *("SIGNATURES", foot(3), "Notes to Financial Statements", "Note 1. Wool", foot("F-1")),
    *("Note 2. Flax", foot("F-2")),
)


def test_an_item_has_its_name_part_page_and_text():
    filing = convert(ANNUAL)
    item = filing.item("Item 1a")
    assert (item.name, item.part, item.page, item.page_index) == ("Risk Factors", "I", "2", 2)
    assert item.text == f"## Item 1A. Risk Factors\n\n{PROSE.strip()}"
    assert [child.title for child in filing.item(1).children] == ["Our Mills"]
    assert (filing.item("7"), filing.note(2).page, filing.note(3)) == (None, "F-2", None)


def test_an_item_that_points_to_other_pages_says_so():
    with pytest.raises(filingmill.ItemElsewhereError, match="set forth on pages F-1") as caught:
        convert(ANNUAL).item("8")
    assert [page.page for page in caught.value.pages] == ["F-1", "F-2"]


def test_an_item_left_to_the_proxy_statement_carries_its_reference():
    assert "proxy statement" in convert(ANNUAL).item("11").reference


def test_a_cross_reference_index_is_no_section():
    index = table("<b>Item|<b>Subject|<b>Pages", "Item 1.|Business|1", "Item 1A.|Risk Factors|2-3")
    filing = convert(report("Our Mills", foot(1), "What Could Go Wrong", foot(2), index, foot(3)))
    with pytest.raises(filingmill.ItemElsewhereError, match="an index lists it") as caught:
        filing.item("1A")
    assert [page.page for page in caught.value.pages] == ["2", "3"]


@pytest.mark.parametrize("first_part", [["PART I"], []])
def test_a_quarterly_reports_items_go_by_part(first_part):
    titles = ["Item 2. Management's Discussion", "PART II", "Item 2. Unregistered Sales"]
    filing = convert(report("FORM 10-Q", *first_part, *titles))
    assert filing.item("2").name.startswith("Management's Discussion")
    assert filing.item("2", part="II").name.startswith("Unregistered Sales")


@pytest.mark.parametrize(
    ("title", "items"),
    [
        ("Item 2.02 Results of Operations", ("2.02",)),
        ("ITEM 9A(T). CONTROLS", ("9A",)),
        ("Item 1.A. Risk Factors", ("1A",)),
        ("Item 16K. Cybersecurity", ("16K",)),
        ("Items 1 and 2. Business and Properties", ("1", "2")),
        ("PART II - Item 5. Market", ("5",)),
        ("Item 7 - A Review of the Year", ("7",)),
    ],
)
def test_the_ways_to_number_an_item(title, items):
    assert convert(report(title)).sections[0].items == items


def test_a_part_of_an_item_lies_within_it_and_its_twin_opens_nothing():
    titles = ["Item 5. Review", "Item 5.A Results", "Item 5. Review", "Item 6. Directors"]
    assert outline(*titles) == [(1, titles[0]), (2, titles[1]), (1, titles[3])]


def test_a_bold_entry_that_links_onward_is_not_the_item():
    title = "<b>Item 5.02 Directors</b>"
    html = f"<p><a href=#a>{title}</a></p>{TEXT * 5}<p id=a>{title}</p>"
    assert convert(html + TEXT).item("5.02").text.count("The mill") == 3


def test_a_part_takes_only_its_own_name_from_the_next_line():
    parts = ["<p><b>PART I</b></p>", "Outlook", "<p><b>PART II</b></p>", "OTHER INFORMATION"]
    assert outline(*parts) == [(1, "PART I"), (2, "Outlook"), (1, "PART II OTHER INFORMATION")]


def test_an_exhibit_index_closes_only_the_last_item():
    titles = ["PART IV", "Item 15. Exhibits", "Exhibit Index", "Item 16. Summary", "SIGNATURES"]
    assert [level for level, _ in outline(*titles)] == [1, 2, 3, 2, 1]


@pytest.mark.parametrize("style", ["Note {}. Wool", "({}) Wool", "{}. Wool", "NOTE {} - WOOL"])
def test_notes_stand_side_by_side_whatever_lies_between(style):
    loud = "<p align=center style='font-size:20pt'><b><u>Stock Split</u></b></p>"
    notes = [style.format(number) for number in (1, 2, 3)]
    titles = [
        "Notes to Financial Statements",
        notes[0],
        loud,
        TEXT,
        *notes[1:],
        "Report of Auditors",
    ]
    assert [level for level, _ in outline(*titles)] == [1, 2, 3, 2, 2, 1]


@pytest.mark.parametrize(
    "line",
    [
        "<p>Item 7 of this report explains our margins.</p>",
        "<p>Note 4 to the statements gives our sales.</p>",
        "<p><b>(1) Secured by the main works.</b></p>",
        "<p><b>LARCH INC.</b><br>(Exact name of registrant as specified in its charter)</p>",
        "<p><b>(I.R.S. Employer</b></p><p><b>Identification Number)</b></p>",
        "<p><a href=#a>Item 3. Legal Proceedings</a></p><p id=a>We have none.</p>",
    ],
)
def test_what_only_refers_or_labels_opens_no_section(line):
    assert len(outline("Notes to Financial Statements", line, TEXT)) == 1


def test_the_contents_page_number_finds_a_plain_title_on_one_line_of_several():
    lines = "<p align=center>Larch Inc.<br>Balance Sheets<br>(in thousands)</p>"
    parts = [table("Balance Sheets|2", "Cash Flows|3"), TEXT, foot(1), lines, TEXT, foot(2)]
    assert outline(*parts) == [(1, "Balance Sheets")]


def test_a_part_and_an_item_in_one_paragraph_are_two_titles():
    html = "<p><b>PART I<br>Item 1. Business</b></p>"
    assert outline(html, TEXT) == [(1, "PART I"), (2, "Item 1. Business")]


@pytest.mark.parametrize("dialect", ["mmd", "gfm"])
def test_pages_turn_inside_a_sentence_and_inside_a_table(dialect):
    header = "|<b>2024|<b>2023"
    cut = "<p>The looms were refitted at a cost that was well below</p>"
    parts = [cut, foot(1), "<p>the budget.</p>", table(header, "Cash|410|388"), foot(2)]
    filing = convert(report(*parts, table(header, "Stock|77|64"), foot(3)), dialect=dialect)
    texts = [filing.markdown[page.start : page.end] for page in filing.pages]
    assert [text[:10] for text in texts] == ["The looms ", "the budget", "|Stock|77|"]
    assert ("".join(texts), filing.tables[0].page) == (filing.markdown, "2")


def test_an_exhibits_items_are_not_the_reports():
    main, exhibit = (f"<html>{report(x)}</html>" for x in ("Item 1. Business", "Item 2. Terms"))
    filing = filingmill.convert(submission(document(main), document(exhibit, "EX-10", "b.htm")))
    assert (filing.item(1).level, filing.item(1).document, filing.item(2)) == (2, 0, None)


def test_a_filing_can_be_sent_to_another_process():
    filing = pickle.loads(pickle.dumps(convert(ANNUAL + table("|<b>2024", "Cash|410"))))
    assert (filing.item("1A").page, filing.tables[0].grid()[1]) == ("2", ["Cash", "410"])


def test_json_from_the_command_line(cli, tmp_path):
    (tmp_path / "a.htm").write_text(
        f"<html><p>🧵</p>{ANNUAL}{table('|<b>2024', 'Cash|410')}", "utf-8"
    )
    assert (
        cli("convert", tmp_path / "a.htm", "--format", "json", "-o", tmp_path / "out").returncode
        == 0
    )

    filing = json.loads((tmp_path / "out" / "a.htm.json").read_text("utf-8"))
    [item] = [each for each in filing["sections"] if each["item"] == "1A"]
    assert filing["markdown"][item["start"] : item["end"]].startswith("## Item 1A.")
    assert (filing["format_version"], filing["audit"]["passed"], item["page"]) == (1, True, "2")
    assert filing["tables"][0]["rows"][1][1] == {
        "text": "410",
        "column": 1,
        "colspan": 1,
        "rowspan": 1,
    }
    assert filing == json.loads(filingmill.convert(tmp_path / "a.htm").to_json())

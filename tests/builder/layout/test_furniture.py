"""What is page furniture, and what only looks like it."""

import pytest
from pages import BREAK, PROSE, convert, markdown, table

TEXT = f"<p>{PROSE.strip()}</p>"
CUT = "<p>The looms were refitted in the winter at a cost that was well below</p>"


def paged(head="", foot="", count=4, first=7):
    """Pages with `{n}` in their head and foot replaced by a number that rises by one."""
    pages = [head + TEXT + foot for _ in range(count)]
    return BREAK.join(page.replace("{n}", str(first + at)) for at, page in enumerate(pages))


def furniture(html):
    return [one.text for one in convert(html).audit.omissions if one.reason == "page furniture"]


@pytest.mark.parametrize(
    "line",
    [
        "None",
        "Not applicable.",
        "<b>Principal Risks</b>",
        "Vans in service {n}",
        "Vans In Service {n}",
        "({n})",
        "<sup>{n}</sup>",
        "(a) Includes the island routes",
        "(In thousands, except per share data)",
        "Amounts in millions of dollars.",
        "<b>Larch Income Fund</b>",
        "Issuer: Larch Holdings, Inc.",
        "(Parent Company)",
        "[***] Confidential treatment requested by Larch Inc.",
        "See Notes to Consolidated Financial Statements.",
        "/s/ A. Marsh",
    ],
)
@pytest.mark.parametrize("edge", ["head", "foot"])
def test_what_only_repeats_stays(line, edge):
    html = TEXT + BREAK + paged(**{edge: f"<p>{line}</p>"})
    assert markdown(html).count("\n\n") == 8 or line == "({n})"
    assert furniture(html) == []


@pytest.mark.parametrize("row", ["Vote cast|FOR", "Vans in service|{n}", "Issuer|Larch Inc."])
def test_a_small_table_that_repeats_stays(row):
    assert markdown(paged(foot=table(row))).count(row.split("|")[0]) == 4


def test_a_value_under_a_label_that_recurs_is_no_page_number():
    assert furniture(paged(foot="<p>Vans in service</p><p>{n}</p>")) == []


def test_two_companies_that_take_turns_keep_their_pages():
    names = ["Larch Inc.", "Rowan Inc."] * 3
    assert furniture(BREAK.join(f"<p>{name}</p>{TEXT}" for name in names)) == []


def test_a_company_is_named_again_where_it_comes_back():
    names = ["Larch Inc."] * 3 + ["Rowan Inc."] * 3 + ["Larch Inc."] * 3
    text = markdown(BREAK.join(f"<p>{name}</p>{TEXT}" for name in names))
    assert (text.count("Larch"), text.count("Rowan")) == (2, 1)


@pytest.mark.parametrize(
    ("number", "label"),
    [("{n}", "8"), ("- {n} -", "8"), ("Page {n} of 40", "8"), ("F-{n}", "F-8"), ("({n})", "8")],
)
def test_a_number_in_the_documents_sequence_goes_and_names_its_page(number, label):
    filing = convert(paged(foot=f"<p align=center>{number}</p>"))
    assert filing.markdown.count("\n\n") == 3
    assert (filing.pages[1].page_index, filing.pages[1].page) == (2, label)


def test_roman_numbers_count_too():
    pages = [f"{TEXT}<p align=center>{number}</p>" for number in ("iii", "iv", "v")]
    assert [page.page for page in convert(BREAK.join(pages)).pages] == ["iii", "iv", "v"]


def test_a_number_out_of_the_sequence_stays():
    pages = [f"{TEXT}<p align=center>{number}</p>" for number in (7, 8, 412, 10, 11)]
    assert furniture(BREAK.join(pages)) == ["7", "8", "10", "11"]


@pytest.mark.parametrize(
    "title",
    [
        "<p>Quillhaven Mills, Inc.</p>",
        "<p>Notes to Consolidated Financial Statements</p>",
        "<p>Quillhaven Mills | 2024 Form 10-K | {n}</p>",
        table("2024 Annual Report|{n}"),
    ],
)
def test_a_running_title_stays_once(title):
    text = markdown(TEXT + BREAK + paged(foot=title))
    assert len(text.split("\n\n")) == 6


def test_only_the_running_lines_of_a_paragraph_go():
    text = markdown(paged(head="<p>Quillhaven Mills, Inc.<br>(In thousands)</p>"))
    assert (text.count("Quillhaven"), text.count("In thousands")) == (1, 4)


def test_links_to_the_contents_go_and_their_title_stays():
    link = "<p><a href=#toc>Table of Contents</a></p>"
    html = f"{link}<p id=toc align=center>TABLE OF CONTENTS</p>{TEXT}{BREAK}{paged(head=link)}"
    assert furniture(html) == ["Table of Contents"] * 5


def test_a_continued_title_goes_only_after_its_own_page():
    titles = ["Note 4. Looms", "Note 4. Looms (Continued)", "Note 9. Leases (Continued)"]
    html = BREAK.join(f"<p><b>{title}</b></p>{TEXT}" for title in titles)
    assert furniture(html) == ["Note 4. Looms (Continued)"]


def test_a_footer_that_says_continued_stays():
    foot = "<p>The notes are part of these statements.%s</p>"
    html = BREAK.join([TEXT + foot % "", TEXT + foot % " (Continued)", TEXT])
    assert furniture(html) == []


@pytest.mark.parametrize(
    "page",
    [
        TEXT + "<p>Name of reporting person</p><p>Blue Loom LLC</p>",
        "<p>Name of issuer</p><p>Blue Loom LLC</p>" + TEXT,
        "<p>Blue Loom LLC</p><p>By: /s/ its manager</p>" + TEXT,
        TEXT + "<p>Blue Loom LLC</p><p>By: /s/ its manager</p>",
        "<p>Blue Loom LLC</p><p>By: /s/ Manager {}</p>" + TEXT,
    ],
)
def test_a_company_that_answers_a_label_or_signs_stays(page):
    assert markdown(BREAK.join(map(page.format, "ABCD"))).count("Blue Loom LLC") == 4


def test_a_line_that_stays_follows_the_sentence_that_it_cut():
    foot = "<p>Amounts in thousands.</p>"
    html = BREAK.join([TEXT + foot, CUT + foot, f"<p>the budget.</p>{TEXT}{foot}"])
    assert "well below the budget.\n\nAmounts in thousands." in markdown(html)


def test_a_title_that_repeats_and_stays_opens_one_section():
    assert markdown(TEXT + BREAK + paged(head="<p><b>Our Mills</b></p>")).count("# Our Mills") == 1


def test_a_rule_across_the_page_turns_it_only_beside_a_page_number():
    html = f"{TEXT}<hr>{TEXT}<p align=center>1</p><hr>{TEXT}<p align=center>2</p>"
    assert [(page.page_index, page.page) for page in convert(html).pages] == [(1, "1"), (2, "2")]


@pytest.mark.parametrize(
    "head", ["<p><b>Part II, Item {}</b></p>", "<p><u>PART II</u></p><p><b>Item {}</b></p>"]
)
def test_a_head_that_lists_the_items_on_its_page_opens_no_section(head):
    titles = ["ITEM 6. SELECTED FINANCIAL DATA", "ITEM 7. RESULTS", "ITEM 8. FINANCIAL STATEMENTS"]
    six, seven, eight = (f"<p><b>{title}</b></p>{TEXT}" for title in titles)
    pages = [("6, 7", six + seven), *[("7", TEXT)] * 3, ("7, 8", TEXT + eight), ("8", TEXT)]
    filing = convert(BREAK.join(head.format(items) + body for items, body in pages))

    assert [section.title for section in filing.all_sections] == titles
    assert filing.item(7).text.count(PROSE.strip()) == 5

"""PDFs with a text layer."""

import pytest
from pdfs import drawn, figure, rule, text
from submissions_made import document, submission, uuencoded

import filingmill
from filingmill_builder.base.errors import InputError

PROSE = [
    "The mill wove more cloth this year than in any year since its looms were",
    "first set up, and sold nearly all of it to the three buyers who have taken",
    "its cloth from the start.",
]
ROWS = [("Sales", "8,410", "7,905"), ("Firing costs", "(9,644)", "(7,318)"), ("Rent", "240", "31")]


def markdown(*pages):
    result = filingmill.convert(drawn(*pages))
    assert (result.audit.missing, result.audit.plain, result.complete) == ((), 0, True)
    return result.markdown


def lines(words, left=72, top=100):
    return "".join(text(line, left, top + 12 * at) for at, line in enumerate(words))


def statement(rows, top=100):
    page = text("2024", 378, top, bold=True) + text("2023", 458, top, bold=True)
    page += rule(350, top + 3, 400, top + 3) + rule(430, top + 3, 480, top + 3)
    for at, (label, first, second) in enumerate(rows, 1):
        y = top + 14 * at
        page += text(label, 72, y) + figure(first, 400, y) + figure(second, 480, y)
    return page


def test_lines_become_paragraphs_under_a_heading():
    page = text("Results", 72, 70, 16, bold=True) + lines(PROSE) + lines(PROSE, top=160)
    assert markdown(page) == "# Results\n\n{0}\n\n{0}\n".format(" ".join(PROSE))


def test_two_columns_are_read_one_after_the_other():
    left = [f"left words that fill line {word} of this column" for word in "abcdefghij"]
    right = [line.replace("left", "right") for line in left]
    page = "".join(
        lines([a], 72, 100 + 12 * at) + lines([b], 320, 100 + 12 * at)
        for at, (a, b) in enumerate(zip(left, right, strict=True))
    )
    assert markdown(page).split() == " ".join(left + right).split()


def test_a_borderless_table_is_found_by_alignment():
    assert markdown(statement(ROWS)) == (
        "| |**2024**|**2023**|\n|-|-|-|\n" + "".join(f"|{'|'.join(row)}|\n" for row in ROWS)
    )


def test_a_ruled_table_keeps_its_merged_cells():
    page = "".join(rule(72, y, 372, y) for y in (100, 120, 160)) + rule(172, 140, 372, 140)
    page += "".join(rule(x, 100, x, 160) for x in (72, 172, 372)) + rule(272, 120, 272, 160)
    page += text("Mill", 80, 114) + text("Looms", 255, 114) + text("North", 80, 144)
    page += text("12", 200, 134) + text("14", 300, 134) + text("7", 200, 154) + text("9", 300, 154)
    assert markdown(page) == "|Mill|Looms||\n|-|-|-|\n|North|12|14|\n|^^|7|9|\n"


def test_a_table_that_runs_over_a_page_is_one_table():
    more = [("Grants", "120", "95"), ("Tolls", "14", "18"), ("Dyes", "61", "70")]
    (table,) = filingmill.convert(drawn(statement(ROWS, 680), statement(more, 72))).tables
    assert table.grid() == [["", "2024", "2023"], *map(list, ROWS + more)]


def test_a_nul_is_a_space():
    assert markdown(text("Net\0sales rose", 72, 100)) == "Net sales rose\n"


def test_an_attachment_is_read_unless_it_repeats_the_report():
    report = document(f"<html><body><p>{' '.join(PROSE)}</p></body></html>", name="a.htm")
    copy, letter = (
        document(f"<PDF>\n{uuencoded(drawn(lines(words)), 'a.pdf')}</PDF>", "EX-99", name)
        for words, name in [(PROSE, "copy.pdf"), (["The trustees approved the bond."], "b.pdf")]
    )

    result = filingmill.convert(submission(report, copy, letter))

    assert result.markdown.count("The mill wove") == result.markdown.count("The trustees") == 1
    assert result.audit.passed
    assert any("copy.pdf" in one.text for one in result.audit.omissions)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: drawn(lines(PROSE))[:-200], "truncated"),
        (lambda: drawn(" " * 200_000_000, packed=True), "unpacks to more than"),
        (lambda: b"%PDF-1.4\nnothing\n%%EOF\n", "damaged"),
    ],
    ids=["truncated", "bomb", "damaged"],
)
def test_refusals(make, cause):
    with pytest.raises(InputError, match=cause):
        filingmill.convert(make())

"""The paper's measure, cell by cell."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from ocr_replies import with_text

from filingmill_builder.model.blocks import BOLD, ITALIC, RAISED, Cell, Paragraph, Run
from filingmill_ocr_bench.scoring import MAX_CHARACTERS, score_table
from filingmill_ocr_bench.tables import cells_of, table_html, table_of

ROWS = [
    ["", "2025", "2024"],
    ["Revenue<sup>(1)</sup>", "$46,743", "$30,040"],
    ["Other, net", "(1,204)", "—"],
    ["<b>Total</b>", "<b>$45,539</b>", "<b>$30,041</b>"],
]
CELLS = 11


def html(rows):
    cells = ("".join(f"<td>{text}</td>" for text in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


ANSWER = html(ROWS)


def score(output, answers=(ANSWER,)):
    scored = score_table(answers, output)
    return SimpleNamespace(**scored.measures, fault=scored.fault)


@pytest.mark.parametrize(
    "output",
    [
        f"Here is the table:\n```html\n{ANSWER}\n```\nAnything else?",
        "| |2025|2024|\n|-|-|-|\n|Revenue^(1)^|$46,743|$30,040|\n|Other, net|(1,204)|—|\n"
        "|**Total**|**$45,539**|**$30,041**|",
        "|   | 2025 | 2024 |\n|:--|--:|--:|\n| Revenue ⁽¹⁾ | \\$ 46,743 | \\$&nbsp;30,040 |\n"
        "| Other,<br>net | ( 1,204 ) | -- |\n"
        "| __Total__ | $**45,539** | <strong>$30,041</strong> |",
    ],
    ids=["html", "mmd", "gfm"],
)
def test_the_right_table_in_any_format(output):
    assert (score(output).f1, score(output).exact_shape) == (1, True)


@pytest.mark.parametrize(
    ("old", "new", "credit", "adjusted"),
    [
        ("<b>Total</b>", "Total", 0.5, 1),
        ("<sup>(1)</sup>", "(1)", 0.5, 1),
        ("Other, net", "<i>Other, net</i>", 0.5, 1),
        ("(1,204)", "1,204", 0, 0),
        ("(1,204)", "(1.204)", 0, 0),
        ("Other, net", "other, net", 0, 0),
        ("(1,204)", "", 0, 0),
        ("<td>(1,204)</td><td>—</td>", "<td></td><td>(1,204)</td>", -0.75, -0.75),
        ("<td>(1,204)</td><td>—</td>", "<td>—</td><td>(1,204)</td>", -0.5, -0.5),
    ],
)
def test_what_a_cell_earns(old, new, credit, adjusted):
    scored = score(ANSWER.replace(old, new))
    assert scored.weighted_recall == pytest.approx((CELLS - 1 + credit) / CELLS)
    assert scored.adjusted_recall == pytest.approx((CELLS - 1 + adjusted) / CELLS)


@pytest.mark.parametrize(
    "rows",
    [
        [["Results of Operations"], *ROWS],
        [[row[0], "", row[1], "", row[2]] for row in ROWS],
        [["Title"], [], *(["", *row] for row in ROWS[:2]), [], *(["", *row] for row in ROWS[2:])],
    ],
    ids=["title", "spacers", "both"],
)
def test_a_title_or_a_spacer_shifts_nothing(rows):
    assert (score(html(rows)).weighted_recall, score(html(rows)).exact_shape) == (1, False)


def test_a_lost_row_costs_only_itself():
    for rows in ([ROWS[0], *ROWS[2:]], [["Title"], ROWS[0], *ROWS[2:]]):
        assert score(html(rows)).weighted_recall == 8 / CELLS
    assert score(html([ROWS[0], *ROWS[2:]])).precision == 1


def test_figures_under_the_wrong_header_are_elsewhere():
    swapped = [ROWS[0], *([label, second, first] for label, first, second in ROWS[1:])]
    assert score(html(swapped)).weighted_recall == (5 + 6 * 0.25) / CELLS


def test_a_header_must_span_its_columns():
    answer = '<table><tr><td></td><td colspan="2">Year</td></tr>' + ANSWER.removeprefix("<table>")
    assert score(html([["", "Year", ""], *ROWS]), [answer]).weighted_recall == 11.25 / 12


def test_a_predicted_cell_is_used_once():
    answer = html([["a", "7", "7", "7"]])
    assert score('<table><tr><td>a<td colspan="3">7</table>', [answer]).weighted_recall == 2 / 4


def test_blanks_earn_nothing():
    assert score(html([["x", "", ""], *[[""] * 3] * 3])).weighted_recall == 0


def test_padding_cannot_win():
    honest = score(ANSWER.replace("46,743", "46,748"))
    padded = score(html([*ROWS, *([f"$46,74{digit}"] for digit in range(10))]))
    assert padded.weighted_recall > honest.weighted_recall
    assert padded.f1 < honest.f1


def test_a_model_that_repeats_itself_for_pages():
    scored = score(html([*ROWS, *[["—"] * 3] * 5000]))
    assert scored.weighted_recall == 1
    assert scored.f1 < 0.01


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        (None, "missing"),
        (" \n", "missing"),
        ("I cannot read this picture.", "unreadable"),
        (html([["", ""]]), "unreadable"),
        ('<table><tr><td colspan="1000" rowspan="500">a' + "<tr><td>b" * 500, "unreadable"),
        (ANSWER + " " * MAX_CHARACTERS, "unreadable"),
    ],
    ids=range(6),
)
def test_no_table_scores_zero_and_says_why(output, fault):
    scored = score(output)
    assert (scored.fault, scored.f1, scored.weighted_recall, scored.precision) == (fault, 0, 0, 0)


TEXTS = st.sampled_from(["—", "—", "7", "12", "(12)", "$1,204", "Total", "Net income", "a|b", "<"])
RUNS = st.builds(Run, TEXTS, st.sampled_from([0, 0, BOLD, ITALIC | RAISED]))


@st.composite
def tables(draw):
    height, width = draw(st.integers(1, 5)), draw(st.integers(1, 4))
    cells, covered = [], set()
    for row in range(height):
        for column in range(width):
            if (row, column) in covered or (cells and not draw(st.integers(0, 4))):
                continue
            down, across = draw(st.sampled_from([(1, 1), (2, 1), (1, 2)]))
            slots = {(row + r, column + c) for r in range(down) for c in range(across)}
            if slots & covered or row + down > height or column + across > width:
                down, across, slots = 1, 1, set()
            covered |= slots
            cells.append((row, Cell([Paragraph([draw(RUNS)])], column, across, down)))
    return table_of(cells, 0)


@given(st.lists(tables(), min_size=1, max_size=3))
def test_any_answer_scores_one(tables):
    answers = [table_html(table) for table in tables]
    for answer in answers:
        scored = score(answer, answers)
        assert (scored.weighted_recall, scored.adjusted_recall) == (1, 1)
        assert (scored.precision, scored.f1, scored.exact_shape) == (1, 1, True)


@given(tables(), st.data())
def test_deleting_or_corrupting_a_cell_never_raises_a_score(table, data):
    answers, cells = [table_html(table)], cells_of(table)
    before = score(answers[0], answers)
    for _, cell in data.draw(st.lists(st.sampled_from(cells), min_size=1, max_size=8)):
        with_text(cell, data.draw(st.sampled_from([" ", "wrong"])))
        after = score(table_html(table), answers)
        for measure in ("weighted_recall", "adjusted_recall", "precision", "f1"):
            assert getattr(after, measure) <= getattr(before, measure)
        before = after

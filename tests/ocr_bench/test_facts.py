"""The score that ranks: a wrong reading never beats a right one."""

import re
from random import Random

import pytest
from ocr_replies import RIGHT, WRONG, in_two_parts, key_of, with_text

from filingmill_ocr_bench.scoring import score_table
from filingmill_ocr_bench.tables import cells_of, table_html

ANSWER = """<table><thead>
<tr><td rowspan="2">(In thousands)</td><td colspan="2"><b>Three Months<br>Ended June 30,</b></td>
<td colspan="2"><b>Six Months<br>Ended June 30,</b></td></tr>
<tr><td>2025</td><td>2024</td><td>2025</td><td>2024<sup>(2)</sup></td></tr></thead><tbody>
<tr><td colspan="5"><b>Looms:</b></td></tr>
<tr><td>&emsp;Net sales<sup>1</sup></td><td>$46,743</td><td>$30,040</td>
<td>$91,220</td><td>$61,907</td></tr>
<tr><td>&emsp;Other, net</td><td>(1,204)<sup>1</sup></td><td>—</td><td>(2,310)</td><td>—</td></tr>
<tr><td colspan="5"><b>Spindles:</b></td></tr>
<tr><td>&emsp;Net sales</td><td>7,115</td><td>6,482</td><td>13,904</td><td>12,750</td></tr>
<tr><td>&emsp;Research &amp; development</td><td>(811)</td><td>(790)</td>
<td>(1,630)</td><td>(1,555)</td></tr>
<tr><td></td><td><b>$51,843</b></td><td><b>$35,732</b></td>
<td><b>$101,184</b></td><td><b>$73,102</b></td></tr>
<tr><td><i>Margin</i></td><td>12.5%</td><td>9.0%</td><td>11.8%</td><td>n/a</td></tr>
</tbody></table>""".replace("\n", "")  # fmt: skip
FACTS = 6 * 4 + 2


def score(output, answer=ANSWER):
    return score_table([answer], output).measures["score"]


@pytest.mark.parametrize("rewrite", [*RIGHT, lambda answer: in_two_parts(answer, False)])
def test_a_right_reading_scores_in_full_however_it_is_written(rewrite):
    assert score(rewrite(ANSWER)) >= 0.99


@pytest.mark.parametrize("rewrite", WRONG)
def test_figures_without_their_own_header_or_label_earn_little(rewrite):
    assert score(rewrite(ANSWER)) <= 0.25


@pytest.mark.parametrize(
    ("old", "new", "facts_lost"),
    [
        ("(811)", "-811", 0),
        ("(811)", "−811", 0),
        ("13,904", "13904", 0),
        ("$46,743", r"$\$ 46{,}743$", 0),
        ("<sup>1</sup>", "1", 0),
        ("<sup>1</sup>", " (1)", 0),
        ("<sup>1</sup>", "¹", 0),
        ("<sup>1</sup>", "", 0),
        ("<sup>1</sup>", "</td><td>1", 0),
        ("<td>$", "<td>$</td><td>", 0),
        ("%</td>", "</td><td>%</td>", 0),
        ("—", "一", 0),
        ("<tr><td></td><td><b>$51", "<tr><td><td>-------<td>======<tr><td></td><td><b>$51", 0),
        ("<sup>(2)</sup>", " (2)", 0),
        ("Other, net", "OTHER NET . . . . . .", 0),
        ("Research &amp; development</td>", "Research &amp;</td></tr><tr><td>development</td>", 0),
        ("$46,743", "46,743", 0.1),
        ("development", "developrnent", 4 * 3 / 39),
        ("46,743", "46,748", 1),
        ("46,743", "46.743", 1),
        ("(811)", "811", 1),
        ("12.5%", "125%", 1),
        ("7,115", "", 1),
        ("<b>Looms:</b>", "", 1),
        ("7,115</td><td>6,482", "6,482</td><td>7,115", 2),
        ("Margin", "Taxes", 4),
        ("<td>2025</td><td>2024</td>", "<td>2024</td><td>2025</td>", 12),
    ],
)
def test_what_a_slip_costs(old, new, facts_lost):
    assert old in ANSWER
    assert score(ANSWER.replace(old, new)) == pytest.approx(1 - facts_lost / FACTS)


def test_a_repeated_label_is_told_apart_by_its_place():
    looms, spindles = re.findall(r"<tr><td>&emsp;Net sales.*?</tr>", ANSWER)
    swapped = ANSWER.replace(looms, "@").replace(spindles, looms).replace("@", spindles)
    assert score(swapped) == pytest.approx(1 - 8 / FACTS)


SMALL = (
    "<table><thead><tr><td></td><td>2025</td><td>2024</td></tr></thead>"
    "<tr><td>Sales</td><td>$12<sup>(1)</sup></td><td>$10</td></tr>"
    "<tr><td>Tax</td><td>(3)%</td><td>(1)</td></tr></table>"
)


@pytest.mark.parametrize(
    "output",
    [
        "| |2025| |2024|\n|-|-|-|-|\n|Sales|$12|(1)|$10|\n|Tax|(3)%| |(1)|",
        "| |2025| | |2024| |\n|-|-|-|-|-|-|\n|Sales|$|12| |$|10|\n|Tax| |(3|)%| |(1)|",
        "| | |2025| |2024|\n|-|-|-|-|-|\n|Sales|$|12 (1)|$|10|\n|Tax| |(3)%| |(1)|",
        "| |2024|2025|\n|-|-|-|\n|Tax|(1)|(3)%|\n|Sales|$10|$12|",
        "| |2025|\n|-|-|\n|Sales|$12|\n|Tax|(3)%|\n\n| |2024|\n|-|-|\n|Sales|$10|\n|Tax|(1)|",
        "|Results|||\n|-|-|-|\n| |2025|2024|\n|Sales|$12|$10|\n| |2025|2024|\n|Tax|(3)%|(1)|",
        "| | |2025|2024|\n|-|-|-|-|\n|Sa|les|$12|$10|\n|Tax| |(3)%|(1)|",
    ],
    ids=["mark beside", "signs apart", "header over number", "reordered", "halves", "title", "cut"],
)
def test_other_grids_with_the_same_facts(output):
    assert score(output, SMALL) == 1


def test_an_invented_row_costs_and_is_named():
    scored = score_table([SMALL], SMALL.replace("</table>", "<tr><td>Rent<td>7<td>8</table>"))
    assert (scored.measures["score"], scored.facts.invented) == (0.8, [[3]])


def test_hedging_does_not_pay():
    rows = "|Sales|$12|$10|\n|Tax|(3)%|(1)|\n"
    assert score(f"| |2025 2024|2025 2024|\n|-|-|-|\n{rows}", SMALL) <= 0.5
    assert score(f"| |2025|2024|\n|-|-|-|\n{rows}{rows.replace('12', '17')}", SMALL) < 0.7


def damaged(text, random):
    if random.random() < 0.3:
        return ""
    letters = [at for at, letter in enumerate(text) if letter.isalnum()] or [0]
    at = random.choice(letters)
    return text[:at] + ("8" if text[at] in "012345679" else "q") + text[at + 1 :]


@pytest.mark.parametrize("seed", range(12))
def test_more_damage_never_raises_the_score(seed):
    random, table = Random(seed), key_of(ANSWER)
    scores = [1.0]
    for _, cell in random.sample(cells_of(table), 20):
        with_text(cell, damaged(cell.text, random))
        scores.append(score(table_html(table)))
        assert scores[-1] <= scores[-2] + 1e-9
    assert scores[-1] < 0.7


def test_a_figure_that_spans_rows_may_be_written_in_each():
    answer = SMALL.replace("<td>$10", '<td rowspan="2">$10').replace("<td>(1)</td>", "")
    assert score("| |2025|2024|\n|-|-|-|\n|Sales|$12|$10|\n|Tax|(3)%|$10|", answer) == 1


def test_a_currency_may_be_a_label():
    answer = SMALL.replace("Sales", "USD").replace("Tax", "EUR")
    assert score("| |2025|2024|\n|-|-|-|\n|EUR|$12|$10|\n|USD|(3)%|(1)|", answer) == 0

"""A real table made into a new one."""

import re
from decimal import Decimal
from random import Random

import pytest

import filingmill
from filingmill_builder.readback.tables import read_tables
from filingmill_ocr_bench.synthesis import disguise, make
from filingmill_ocr_bench.synthesis.candidates import candidates_of
from filingmill_ocr_bench.synthesis.drawing import FONTS
from filingmill_ocr_bench.tables import flat, table_html

SOURCE = """|(In thousands)|June 30, 2024|June 30, 2023|Change|% Change|
|-|-|-|-|-|
|Zorbatech Mills|$46,743|$30,041|$16,702|55.6%|
|Quillhaven Looms|12,318|14,977|(2,659)|(17.8)%|
|Other, net|(1,204)|3,862|(5,066)|(131.2)%|
|**Total**|**$57,857**|**$48,880**|**$8,977**|**18.4%**|
"""


def candidates(markdown, prose=""):
    page = f"<html><body><p>{prose}</p>{table_html(flat(*read_tables(markdown)))}</body></html>"
    return candidates_of(filingmill.convert(page.encode()))


def disguised(seed, markdown=SOURCE, prose=""):
    (source,) = candidates(markdown, prose)
    table, _, relations = disguise(source, Random(seed))
    return table.grid(), relations


def value(text):
    return Decimal(re.sub(r"[^\d.]", "", text)) * (-1 if "(" in text else 1)


@pytest.mark.parametrize("seed", range(10))
def test_the_arithmetic_holds_with_new_figures_of_the_same_signs_and_formats(seed):
    grid, relations = disguised(seed)

    rows = [[value(text) for text in row[1:]] for row in grid[1:]]
    for now, then, change, percent in rows:
        assert now - then == change
        assert abs(100 * change / then - percent) <= Decimal("0.05")
    assert [sum(row[column] for row in rows[:3]) for column in range(3)] == rows[3][:3]
    assert len(relations) >= 11
    old = read_tables(SOURCE)[0].grid()
    for new_row, old_row in zip(grid[1:], old[1:], strict=True):
        for new, before in zip(new_row[1:], old_row[1:], strict=True):
            assert re.sub(r"[\d,]", "", new) == re.sub(r"[\d,]", "", before)
            assert 0.1 < value(new) / value(before) < 10


@pytest.mark.parametrize("seed", range(10))
def test_no_name_date_or_distinctive_figure_survives(seed):
    text = str(disguised(seed)[0])
    for old in ["Zorbatech", "Quillhaven", "June 30, 2024", *re.findall(r"\d+,\d{3}", SOURCE)]:
        assert not re.search(rf"(?<![\d,]){old}", text)
    assert "Other, net" in text


def test_the_seed_decides():
    assert disguised(1)[0] == disguised(1)[0] != disguised(2)[0]


SMALL = """| |2024|2023|
|-|-|-|
|Sales|$48|$41|
|Cost of sales, with freight of $12|31|29|
|Gross profit|17|12|
|Weft Dyeing|3|2|
|Term|5 years|7 years|
|Gross margin|35%|n/m|
"""


@pytest.mark.parametrize("seed", range(10))
def test_no_short_figure_survives_and_a_lone_percentage_still_follows(seed):
    source = SMALL.replace("|Term|5 years|7 years|", "|Term|5 years|7|")
    grid, old = disguised(seed, source)[0], read_tables(source)[0].grid()

    for new_row, old_row in zip(grid[1:], old[1:], strict=True):
        assert all(a != b or a == "n/m" for a, b in zip(new_row[1:], old_row[1:], strict=True))
    assert "$12" not in grid[2][0]
    assert abs(100 * value(grid[3][1]) / value(grid[1][1]) - value(grid[6][1])) <= 0.5


def test_a_word_that_the_filing_writes_in_lower_case_is_no_name():
    source = SOURCE.replace("Quillhaven Looms", "Weft Dyeing and selvage trims")
    grid, _ = disguised(0, source, "We sell weft yarn and dyeing services to Zorbatech Mills.")
    assert grid[2][0] == "Weft Dyeing and selvage trims"
    assert "Zorbatech" not in grid[1][0]


def test_two_tables_stacked_as_one_are_not_taken():
    assert candidates(SOURCE)
    assert not candidates(SOURCE + "| |Amount|Rate| | |\n|Loans|1,310|4.5%| | |\n")


def test_a_korean_table_loses_its_companies_and_dates():
    source = """|구분|2023.12.31|2022년 12월 31일|
|-|-|-|
|(주)한빛방직|46,743|30,041|
|한빛방직의 자회사|12,318|14,977|
|기타|△1,204|3,862|
|합계|57,857|48,880|
"""
    grid, _ = disguised(0, source)
    assert "한빛방직" not in str(grid)
    new, old = re.fullmatch(r"(\d{4})\.\d+\.3[01]", grid[0][1]), grid[0][2]
    assert new[1] != "2023"
    assert old.startswith(f"{int(new[1]) - 1}년")
    assert value(grid[1][1]) + value(grid[2][1]) - value(grid[3][1]) == value(grid[4][1])


def test_a_typed_table_shows_just_what_its_answer_says():
    made = make(0, None, dict.fromkeys(FONTS, "font"), ("fixed-width", *candidates(SOURCE)))
    answer = made.record["answers"][0]
    lines = [
        re.sub(r"\.{2,}| ", "", line) for line in re.sub("<.*?>", "", made.drawing).split("\n")
    ]

    assert "<b>" not in answer
    for row in read_tables(answer)[0].grid()[1:]:
        assert "".join(row).replace(" ", "") in lines

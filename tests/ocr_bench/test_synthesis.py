"""A real table made into a new one."""

import re
from decimal import Decimal
from random import Random

import pytest

from filingmill_builder.readback.tables import read_tables
from filingmill_ocr_bench.sheet import sheet_of
from filingmill_ocr_bench.synthesis.disguise import disguise

SOURCE = """|(In thousands)|June 30, 2024|June 30, 2023|Change|% Change|
|-|-|-|-|-|
|Zorbatech Mills|$46,743|$30,041|$16,702|55.6%|
|Quillhaven Looms|12,318|14,977|(2,659)|(17.8)%|
|Other, net|(1,204)|3,862|(5,066)|(131.2)%|
|**Total**|**$57,857**|**$48,880**|**$8,977**|**18.4%**|
"""


def disguised(seed):
    sheet, relations = disguise(sheet_of(read_tables(SOURCE)[0]), [], [], Random(seed))
    return [[box.text for box in sheet.boxes if box.row == row] for row in range(5)], relations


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

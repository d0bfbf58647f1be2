"""The sums that a table states, and whether it foots."""

from decimal import Decimal

import pytest

import filingmill

TWO_YEARS = """(In thousands)|2025|2024
Looms|46,743|30,041
Spindles|12,318|14,977
Other, net|(1,204)|3,862
Total sales|57,857|48,880
Costs|41,115|37,203
Income|16,742|11,677"""
ONE_YEAR = "|2025\nLooms|46,743\nSpindles|12,318\nOther|1,204\nTotal|60,265"
ACROSS = "|East|West|Total\nSales|4,743|2,318|7,061\nCost|3,041|977|4,018\nCash|9,204|862|10,066"


def table(text):
    rows = "".join(f"<tr><td>{line.replace('|', '<td>')}" for line in text.splitlines())
    return filingmill.convert(f"<html><table>{rows}</table></html>".encode()).tables[0]


def test_the_sums_of_a_statement():
    sums = [each for each in table(TWO_YEARS).sums if each.total.column == 1]
    assert [(s.total.label, [f.label for f in s.added + s.subtracted]) for s in sums] == [
        ("Total sales", ["Looms", "Spindles", "Other, net"]),
        ("Income", ["Total sales", "Costs"]),
    ]
    assert sums[1].subtracted[0].value == 41_115_000


@pytest.mark.parametrize(
    ("text", "foots"),
    [
        (TWO_YEARS, True),
        (TWO_YEARS.replace("46,743", "46,744"), True),  # rounding
        (TWO_YEARS.replace("46,743", "46,173"), False),
        (TWO_YEARS.replace("46,743", "46,173").replace("Total sales", "Sales"), True),
        (TWO_YEARS.replace("46,743", "46,173").replace("Total sales", "Total sales (a)"), True),
        (TWO_YEARS.replace("12,318", "see note"), True),
        (ONE_YEAR, True),
        (ONE_YEAR.replace("60,265", "60,965"), False),
        (ONE_YEAR.replace("60,265", "60,625"), False),
        (ONE_YEAR.replace("60,265", "183,417"), None),  # Not all of its parts are shown.
        (ACROSS, True),
        (ACROSS.replace("4,018", "4,351"), False),
        ("|2025|2024\nSales|46,743|30,041\nTotal assets|12,318|14,977\nStaff|310|295", None),
        ("구분|당기|전기\n제품|4,743|3,041\n상품|2,318|977\n합 계|7,361|4,018", False),
    ],
)
def test_whether_a_table_foots(text, foots):
    assert table(text).foots is foots


def test_a_failing_sum_says_by_how_much():
    (failing,) = [s for s in table(TWO_YEARS.replace("46,743", "46,173")).sums if not s.holds]
    assert (failing.total.text, failing.difference) == ("57,857", Decimal(570))


def test_a_very_long_table_is_added_up():
    values = [1_000 + number * number for number in range(600)]
    rows = "".join(f"Holding {n}|{value:,}\n" for n, value in enumerate(values))
    (total,) = table(f"Name|Value\n{rows}Total|{sum(values):,}").sums
    assert (len(total.added), total.holds) == (600, True)

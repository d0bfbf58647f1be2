"""Numbers in running text, and the dates by which a bare document counts as filed."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filingmill_forecast_bench.generate.filings import deadline
from filingmill_forecast_bench.printed import printed_numbers, reveals


@pytest.mark.parametrize(
    ("text", "truth", "stated"),
    [
        ("about $57 billion", "57006E6", True),
        ("$57.0 billion", "57006E6", True),
        ("$57.0B", "57006E6", True),
        ("57,000", "57006E6", True),
        ("(57,006,123)", "-57006E6", True),
        ("$0.06 trillion", "57006E6", True),
        ("$57.1 billion", "57006E6", False),
        ("$57 million", "57006E6", False),
        ("up 57%", "57006E6", False),
        ("39 cents", "0.39", True),
        ("see Note 3", "3.2E6", False),
        ("$3 million", "3.2E6", True),
        ("March 31, 2025 and 2025-03-31 in Form 10-Q", "31E6", False),
        ("fiscal 2025", "2025E3", False),
        ("$2025", "2025E3", True),
    ],
)
def test_a_number_is_stated_at_any_scale_or_rounding(text, truth, stated):
    assert reveals(text, Decimal(truth), percentage=False) == stated


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("16%", True),
        ("15.9 percent", True),
        ("0.159", True),
        ("15.9", True),
        ("$15.9 million", False),
    ],
)
def test_a_percentage_is_stated_in_any_form(text, stated):
    assert reveals(text, Decimal("0.159"), percentage=True) == stated


@given(st.integers(100, 10**11), st.sampled_from([0, 3, 6]))
def test_a_printed_figure_is_read_back_and_gives_itself_away(number, scale):
    assert [printed.number for printed in printed_numbers(f"was ${number:,}.")] == [number]
    assert reveals(f"{number:,}", Decimal(number).scaleb(scale), percentage=False)


@pytest.mark.parametrize(
    ("form", "period", "category", "due"),
    [
        ("10-Q", "2025-10-26", "Large accelerated filer", "2025-12-05"),
        ("10-Q", "2025-09-30", "Non-accelerated filer", "2025-11-14"),
        ("10-Q", "2024-09-30", "Accelerated Filer", "2024-11-12"),  # a weekend, then Veterans Day
        ("10-K", "2024-12-31", "Large Accelerated Filer", "2025-03-03"),
        ("10-K", "2024-12-31", "Accelerated filer", "2025-03-17"),
        ("10-K", "2024-12-31", "", "2025-03-31"),
        ("8-K", "2025-11-24", "", "2025-12-01"),  # over Thanksgiving
    ],
)
def test_statutory_deadlines(form, period, category, due):
    assert deadline(form, date.fromisoformat(period), category) == date.fromisoformat(due)

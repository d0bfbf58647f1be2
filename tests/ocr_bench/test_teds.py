"""TEDS and TEDS-S, against what table-recognition-metric 0.0.6 (PubTabNet's code) gives."""

import pytest

from filingmill_ocr_bench.scoring import score_table

KEY = (
    '<table><tr><td></td><td colspan="2">Year</td></tr>'
    "<tr><td>Sales</td><td>1,204</td><td>987</td></tr>"
    "<tr><td>Tax</td><td>(7)</td><td>(5)</td></tr></table>"
)


@pytest.mark.parametrize(
    ("old", "new", "teds", "teds_s"),
    [
        ("Sales", "Sales", 1, 1),
        ("1,204", "1,284", 0.983333, 1),
        ('<td colspan="2">Year</td>', "<td>Year</td><td></td>", 0.846154, 0.846154),
        ("<tr><td>Tax</td><td>(7)</td><td>(5)</td></tr>", "", 0.666667, 0.666667),
        ("<td>Tax", "<td>x</td><td>y</td><td>z</td></tr><tr><td>Taxes", 0.725, 0.75),
    ],
)
def test_the_public_values(old, new, teds, teds_s):
    measures = score_table([KEY], KEY.replace(old, new)).measures
    assert (measures["teds"], measures["teds_s"]) == pytest.approx((teds, teds_s), abs=1e-6)

"""Sets from real filings, checked against the hidden page's text by code of the test's own."""

import html
import re
from decimal import Decimal

import pytest

from filingmill import forecast
from filingmill_forecast_bench.sets import open_set

HIDDEN = {
    "1045810-2025-10-26": "NVDA/NVDA_FY2026Q3_10-Q.htm",
    "1262104-2025-03-31": "MEIP/MEIP_FY2025Q3_10-Q.htm",
    "1436229-2025-09-30": "BTCS/BTCS_FY2025Q3_10-Q.htm",
}


@pytest.fixture(scope="module")
def real_set(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    assert not forecast.generate(corpus / "edgar" / "history", folder).failed
    return open_set(folder)


def shown_lines(path):
    """The page's rows and paragraphs, with every tag and the hidden header gone."""
    page = re.sub(r"(?s)<ix:header>.*?</ix:header>", "", path.read_text("utf-8"))
    page = re.sub(r"(?s)<tr.*?</tr>", lambda row: re.sub(r"</(p|div|td)>", " ", row[0]), page)
    page = re.sub(r"</(tr|p|div)>", "\n", " ".join(page.split()))
    return [
        " ".join(line.split()) for line in html.unescape(re.sub("<[^>]*>", "", page)).split("\n")
    ]


def test_every_truth_is_printed_in_its_row_with_its_sign(real_set, corpus):
    assert {id: len(targets) for id, targets in real_set.targets.items()} == dict.fromkeys(
        HIDDEN, 5
    )
    answers = real_set.answers()
    for instance, name in HIDDEN.items():
        lines = shown_lines(corpus / "edgar" / "history" / name)
        for target in real_set.targets[instance]:
            truth = Decimal(str(answers[target.id]))
            words = re.findall(r"[a-z]{3,}", target.measure.lower())
            signs = {
                bool(bracket)
                for line in lines
                if any(word in line.lower() for word in words)
                for bracket, number in re.findall(r"(\(\s*)?(\d[\d,]*(?:\.\d+)?)", line)
                if Decimal(number.replace(",", "")) == abs(truth)
            }
            assert (truth < 0) in signs or (truth > 0 and signs), target


def test_nothing_later_than_the_quarter_is_visible(real_set):
    for instance in real_set.instances.values():
        names = [
            path.name for path in (real_set.instance_folder(instance.id) / "filings").iterdir()
        ]
        assert len(names) == instance.filings >= 6
        assert max(names)[:10] <= str(instance.period_end)


def test_fixed_width_reports_give_targets_that_their_rows_print(corpus, tmp_path):
    *earlier, hidden = sorted((corpus / "edgar" / "long-history").glob("199[67]-0*"))[:-1]
    assert forecast.generate([*earlier, hidden], tmp_path, workers=1).targets == 5
    made = open_set(tmp_path)
    lines = hidden.read_text("latin-1").splitlines()
    for target in made.standing:
        label = re.search(r'row "([^"]*)"', target.question)[1]
        printed = f"{made.answers()[target.id]:,g}"
        assert len(target.history) >= 4
        assert any(label in line and printed in line for line in lines), target

"""The rules against leaks and bad targets, each on one measure of an invented issuer."""

from dataclasses import replace
from decimal import Decimal

import pytest
from issuers import REVENUE, kettles, seeds
from selectolax.lexbor import LexborHTMLParser

import filingmill
from filingmill_forecast_bench.generate.candidates import Reason, candidates
from filingmill_forecast_bench.generate.evidence import FilingText
from filingmill_forecast_bench.generate.facts import read_facts
from filingmill_forecast_bench.generate.leaks import VisibleText
from filingmill_forecast_bench.generate.ledger import Ledger, settle
from filingmill_forecast_bench.generate.selection import select

COST = "us-gaap:CostOfRevenue"
EACH = "us-gaap:EarningsPerShareBasic"


def statement(html):
    return settle(read_facts([LexborHTMLParser(html)]))


def verdict(issuer, measure, news="", hidden=None, shown=None, change=lambda each: each):
    """What becomes of one measure in the eleventh quarter, given `news` and the earlier reports."""
    ledger = Ledger()
    for n in range(4, 10):
        ledger.add(statement(issuer.report(n)), f"{n}.md")
    hidden = hidden or issuer.report(10)
    found = candidates(issuer.name, issuer.ends[11], statement(hidden), ledger)
    wanted = [change(each) for each in found if each.measure == measure]
    text = FilingText(shown or filingmill.convert(hidden.encode()).markdown)
    selection = select(wanted, VisibleText({"news.md": news}), text, "0")
    (only,) = selection.chosen + selection.rejected
    return only


def test_a_target_is_the_quarter_with_its_period_unit_and_scale():
    issuer = kettles()
    target = verdict(issuer, REVENUE)
    revenue = issuer.figures(10, 1, 10)["revenue"]
    assert target.truth == revenue * 1000
    assert "quarter from 2025-07-01 to 2025-09-30" in target.question
    assert "thousands of US dollars" in target.question
    assert target.evidence == (
        f"Total revenue | Three Months Ended September 30, 2025 | {revenue:,} | thousand"
    )


def test_a_loss_is_negative_and_the_question_does_not_say_so():
    issuer = seeds()
    hidden = issuer.report(10).replace("Net income (loss)", "Net loss")
    target = verdict(issuer, "us-gaap:NetIncomeLoss", hidden=hidden)
    assert target.truth == issuer.figures(10, 1, 10)["net"] * 1000 < 0
    assert '"Net income (loss)" in 9.md, and counts as positive' in target.question


@pytest.mark.parametrize(
    "news",
    [
        "We expect revenue of ${millions:.1f} million.",
        "Sales will be about ${millions:.0f} million.",
        "|Outlook|Q3|\n|-|-|\n|**Total revenue**|{millions:.2f}|",
        "|Quarter|Revenue|\n|-|-|\n|First|1|\n|Third|{thousands:,}|",
        "(in millions)\n\n|Outlook|Q3|\n|-|-|\n|Revenue| |\n|Expected|{millions:.1f}|",
        "(in millions)\n\n|Outlook|Q3|\n|-|-|\n|Revenue, in thousands|{thousands:,}|",
        "Revenue is our chief measure of success. We put it at ${millions:.1f} million.",
        "```\nWe now expect our revenue\nto be ${millions:.1f} million.\n```",
    ],
)
def test_a_truth_that_a_visible_filing_states_is_rejected(news):
    thousands = kettles().figures(10, 1, 10)["revenue"]
    found = verdict(kettles(), REVENUE, news.format(thousands=thousands, millions=thousands / 1000))
    assert found.reason == Reason.STATED
    assert found.detail.startswith("news.md: ")


@pytest.mark.parametrize(
    "news",
    [
        "The mill cost ${millions:.1f} million.",
        "We expect sales of ${guess:.1f}M.",
        "Revenue is described in Note {millions:.0f}.",
        "|(in thousands)|2024|\n|-|-|\n|Revenue from scrap|{millions:.0f}|",
        "Sales rose. A new mill on the river near our old works cost ${millions:.1f} million.",
    ],
)
def test_the_same_digits_for_something_else_or_a_mere_guess_are_no_leak(news):
    millions = kettles().figures(10, 1, 10)["revenue"] / 1000
    assert verdict(kettles(), REVENUE, news.format(millions=millions, guess=millions + 2)).evidence


def test_a_row_that_now_holds_another_figure_is_not_asked_for():
    hidden = (
        kettles().report(10).replace("Total revenue", "All").replace(">Kettles<", ">Total revenue<")
    )
    assert verdict(kettles(), REVENUE, hidden=hidden).reason == Reason.AMBIGUOUS


def test_a_loss_that_is_tagged_as_a_profit_is_rejected():
    def unsigned(each):
        return replace(each, truth=abs(each.truth))

    assert verdict(seeds(), "us-gaap:NetIncomeLoss", change=unsigned).reason == Reason.NOT_FOUND


def test_a_figure_that_hardly_moves_is_a_last_resort(example_set, lines):
    # The examples' share counts grow by 0.4% a quarter, and each issuer has a better volume.
    volumes = [t["measure"] for t in lines(example_set / "targets.jsonl") if t["kind"] == "volume"]
    assert volumes == ["own:KettlesShipped", "own:CartonsShipped"]


def test_a_truth_that_repeats_an_earlier_quarter_is_rejected():
    issuer = kettles()
    issuer.quarters[10]["cost"] = issuer.quarters[7]["cost"]  # which only the totals reveal
    assert verdict(issuer, COST).reason == Reason.STATED


def test_a_measure_that_never_moved_is_rejected_even_if_it_moves_now():
    issuer = kettles()
    for quarter in issuer.quarters[:10]:
        quarter["cash"] = 5000
    assert verdict(issuer, "us-gaap:Cash").reason == Reason.NEVER_MOVED


def test_a_question_that_reveals_its_truth_is_rejected():
    def careless(each):
        return replace(each, question=f"Is it still ${each.truth / 10**6:.1f} million?")

    assert verdict(kettles(), REVENUE, change=careless).reason == Reason.REVEALED


def test_a_restatement_or_a_split_in_the_hidden_filing_rejects_only_what_it_touches():
    issuer = kettles(restated=10, split=10)
    assert verdict(issuer, COST).reason == Reason.RESTATED
    assert verdict(issuer, EACH).reason == Reason.RESTATED
    assert verdict(issuer, REVENUE).evidence


def test_a_concept_renamed_in_the_hidden_filing_keeps_its_history_and_its_visible_name():
    target = verdict(kettles(renamed=10), REVENUE)
    assert len(target.history) == 10
    assert target.measure == REVENUE


def test_a_new_measure_has_no_history():
    hidden = kettles().report(10).replace("us-gaap:SellingExpense", "own:Novel")
    for last in (6, 10):
        hidden = hidden.replace(f">{kettles().figures(last, 1, 10)['selling']:,}<", ">77<")
    assert verdict(kettles(), "own:Novel", hidden=hidden).reason == Reason.NO_HISTORY


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("in thousands", "in millions"),
        ("Three Months", "Six Months"),
        ("September 30, 2025", "September 30, 2023"),
        ("Total revenue", "Goodwill"),
    ],
)
def test_a_tag_that_the_text_contradicts_is_rejected(old, new):
    shown = filingmill.convert(kettles().report(10).encode()).markdown.replace(old, new)
    assert verdict(kettles(), REVENUE, shown=shown).reason == Reason.NOT_FOUND


def test_a_sign_that_the_text_lacks_is_rejected():
    def negated(each):
        return replace(each, truth=each.truth * Decimal(-1))

    assert verdict(kettles(), REVENUE, change=negated).reason == Reason.NOT_FOUND

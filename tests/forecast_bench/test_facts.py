from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from issuers import NAMESPACES, REVENUE, UNITS, fact, kettles, seeds
from selectolax.lexbor import LexborHTMLParser

from filingmill_forecast_bench.figures import printed_numbers, reveals
from filingmill_forecast_bench.generate.deadlines import deadline
from filingmill_forecast_bench.generate.facts import Measure, read_facts
from filingmill_forecast_bench.generate.ledger import Ledger, settle

CONTEXT = """<xbrli:context id="q"><xbrli:entity>{}</xbrli:entity><xbrli:period>
<xbrli:startDate>2025-04-01</xbrli:startDate><xbrli:endDate>2025-06-30</xbrli:endDate>
</xbrli:period></xbrli:context>"""


def facts_of(*tags, segment=""):
    body = "".join(
        f'<ix:nonFraction name="a:B" contextRef="q" unitRef="usd" {attributes}>{text}'
        "</ix:nonFraction>"
        for attributes, text in tags
    )
    resources = f"<ix:resources>{CONTEXT.format(segment)}{UNITS}</ix:resources>"
    return read_facts([LexborHTMLParser(f"<html {NAMESPACES}><body>{resources}{body}")])


@pytest.mark.parametrize(
    ("attributes", "text", "values"),
    [
        ('scale="6" format="ixt:num-dot-decimal"', "1,234.5", [1_234_500_000]),
        ('scale="3" sign="-" format="ixt:numdotdecimal"', "<b>2,573</b>", [-2_573_000]),
        ('format="ixt:num-comma-decimal"', "1.234,5", [Decimal("1234.5")]),
        ('scale="-2"', "15.9", [Decimal("0.159")]),
        ('format="ixt:fixed-zero"', "—", [0]),
        ("", ".25", [Decimal("0.25")]),
        ('xsi:nil="true"', "", []),
        ('format="ixt-sec:numwordsen"', "three", []),
        ('scale="999999999"', "1", []),
    ],
)
def test_a_fact_has_its_exact_value(attributes, text, values):
    assert [each.value for each in facts_of((attributes, text))] == values


def test_empty_elements_hide_no_context_or_fact():
    html = kettles().report(10)
    empty = html.replace("<ix:resources>", '<ix:resources><ix:relationship fromRefs="a"/>').replace(
        "<td>Cash</td>", '<td>Cash<ix:nonFraction name="a:B" xsi:nil="true"/></td>'
    )
    assert read_facts([LexborHTMLParser(empty)]) == read_facts([LexborHTMLParser(html)])


def test_a_fact_in_a_sentence_has_the_words_before_it():
    rate = fact("a:Rate", "c10-1", "pure", 15.9)
    extra = f"<p>Sales rose. Our <b>tax rate</b> was <span>({rate})</span>.</p>"
    *_, last = read_facts([LexborHTMLParser(kettles().report(10, extra))])
    assert (last.label, last.lead) == ("", "Our tax rate was")


def test_a_typed_member_cannot_be_asked_for():
    assert not facts_of(
        ("", "1"), segment='<xbrldi:typedMember dimension="a:X">7</xbrldi:typedMember>'
    )


def test_the_most_precise_of_a_filing_s_values_counts_and_a_conflict_is_noted():
    agreed = settle(facts_of(('scale="9"', "57.0"), ('scale="6"', "57,006")))
    assert [f.value for facts in agreed.facts.values() for f in facts.values()] == [57_006e6]
    assert not agreed.disputed
    assert settle(facts_of(('scale="9"', "58.0"), ('scale="6"', "57,006"))).disputed


def ledger_of(issuer, quarters):
    ledger = Ledger()
    for n in quarters:
        ledger.add(settle(read_facts([LexborHTMLParser(issuer.report(n))])))
    return ledger


def history(ledger, concept, unit="USD"):
    return ledger.series[Measure(concept, (), unit)].quarters()


@pytest.mark.parametrize("issuer", [kettles(), seeds()], ids=["calendar", "53 weeks"])
def test_fourth_quarters_come_from_the_year_less_nine_months(issuer):
    found = history(ledger_of(issuer, range(4, 10)), REVENUE)
    assert found == {
        issuer.ends[n + 1]: issuer.figures(n, 1, n)["revenue"] * 1000 for n in range(10)
    }


def test_no_fourth_quarter_is_made_up_for_a_figure_that_does_not_add():
    issuer = kettles()
    found = history(ledger_of(issuer, range(4, 10)), "us-gaap:EarningsPerShareBasic", "USD/shares")
    assert set(found) == {issuer.ends[n + 1] for n in range(10) if n % 4 != 3}


def test_no_fourth_quarter_is_made_up_across_a_restatement():
    issuer = kettles(quarters=12, restated=11)
    ledger = ledger_of(issuer, range(4, 12))
    assert issuer.ends[12] in history(ledger, REVENUE)
    assert issuer.ends[12] not in history(ledger, "us-gaap:CostOfRevenue")


def test_a_value_tagged_in_the_wrong_scale_is_left_out_of_a_history():
    issuer, ledger = kettles(), Ledger()
    for n in range(4, 10):
        html = issuer.report(n).replace('"c5-0" unitRef="usd" scale="3"', '"c5-0" unitRef="usd"')
        ledger.add(settle(read_facts([LexborHTMLParser(html)])))
    cash = ledger.series[Measure("us-gaap:Cash", (), "USD")].balances()
    assert sorted(cash) == [issuer.ends[n + 1] for n in (3, 4, 6, 7, 8, 9)]


def test_a_history_runs_through_a_renamed_concept():
    ledger = ledger_of(kettles(renamed=8), range(4, 10))
    assert history(ledger, "us-gaap:Revenues") == history(
        ledger_of(kettles(), range(4, 10)), REVENUE
    )


def test_a_split_rescales_the_quarters_that_no_report_restates():
    issuer = seeds(split=8)
    ledger = ledger_of(issuer, range(4, 10))
    shares = history(ledger, "us-gaap:WeightedAverageNumberOfSharesOutstandingBasic", "shares")
    each = history(ledger, "us-gaap:EarningsPerShareBasic", "USD/shares")
    assert shares[issuer.ends[7]] == 2000 * issuer.figures(6, 1, 6)["shares"]
    assert float(each[issuer.ends[7]]) == issuer.figures(6, 1, 6)["eps"] / 2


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

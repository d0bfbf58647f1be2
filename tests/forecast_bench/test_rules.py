"""Following a row, and the rules against leaks and bad targets, on invented issuers."""

import re
from datetime import date, timedelta
from functools import cache

import pytest
from issuers import kettles, seeds, untagged
from msgspec.structs import replace

import filingmill
from filingmill_forecast_bench.generate.candidates import Candidate, Reason, candidates
from filingmill_forecast_bench.generate.leaks import Visible, VisibleText, passages_of
from filingmill_forecast_bench.generate.rows import rows_of
from filingmill_forecast_bench.generate.selection import select
from filingmill_forecast_bench.generate.series import Report, Series

REVENUE = "Statements of Operations: Total revenue"
COST = "Statements of Operations: Cost of revenue"
NET = "Statements of Operations: Net income (loss)"
EACH = "Statements of Operations: Earnings per share"


@cache
def rows(page):
    return rows_of(filingmill.convert(page.encode()))


def verdicts(issuer, edit=lambda n, page: page):
    """On the eleventh quarter, by measure, from reports with no tags that `edit` may change."""
    end = issuer.ends[11]
    pages = {n: edit(n, untagged(issuer.report(n))) for n in range(4, 11)}
    *visible, hidden = (Report(rows(page), n, f"{n}.md", end) for n, page in pages.items() if page)
    found = candidates(issuer.name, end, visible[-1], visible, hidden)
    return {each.measure: each for each in found}


def only_in(reports, old, new):
    return lambda n, page: page.replace(old, new) if n in reports else page


def quarters(issuer, name, first=0):
    return {issuer.ends[n + 1]: issuer.figures(n, 1, 10)[name] * 1000 for n in range(first, 10)}


def with_table(rows_of_report, title="Segments", caption="(in thousands)"):
    """An edit that adds a table, whose rows are a label and a value for each (quarter, length)."""

    def edit(n, page):
        head = re.search(r"<table>\n(.*?</tr>\n.*?</tr>)", page, re.DOTALL)[1]
        lengths = {0: [1], 3: [4]}.get(n % 4, [1, n % 4 + 1])
        spans = [range(last - size + 1, last + 1) for size in lengths for last in (n, n - 4)]
        body = "".join(
            f"<tr><td>{label}</td>"
            + "".join(f'<td align="right">${sum(map(value, span)):,}</td>' for span in spans)
            + "</tr>"
            for label, value in rows_of_report(n)
        )
        table = f"<h2>{title}</h2><p>{caption}</p><table>{head}{body}</table>"
        return page.replace("</body>", f"{table}</body>")

    return edit


def test_a_target_is_the_quarter_with_its_period_unit_scale_and_history():
    issuer = kettles()
    target = verdicts(issuer)[REVENUE]
    revenue, before = (issuer.figures(n, 1, 10)["revenue"] for n in (10, 9))
    assert target.truth == revenue * 1000
    assert "for the quarter ended 2025-09-30 (not the year to date)" in target.question
    assert f"printed as {before:,} in 9.md" in target.question
    assert "Answer in thousands" in target.question
    assert target.evidence.endswith(f"Total revenue | 3 months to 2025-09-30 | {revenue:,}")


def dollars(n, page):
    return page.replace("in thousands,", "in thousands of dollars,")


@pytest.mark.parametrize("make", [kettles, seeds])
def test_a_fourth_quarter_is_the_year_less_nine_months_for_sums_only(make):
    issuer = make()
    found = verdicts(issuer, dollars)
    assert found[REVENUE].history == quarters(issuer, "revenue")
    assert issuer.ends[8] not in found[EACH].history


def test_no_fourth_quarter_is_made_up_across_a_restatement():
    issuer = kettles(restated=7)
    history = verdicts(issuer, dollars)[COST].history
    assert history == {
        issuer.ends[n + 1]: issuer.figures(n, 1, 10)["cost"] * 1000 for n in (4, 5, 8, 9)
    }


def test_a_history_stops_at_a_split():
    issuer = kettles(split=8)
    pages = {n: rows(untagged(issuer.report(n))) for n in range(4, 10)}
    reports = [Report(each, n, "", issuer.ends[11]) for n, each in pages.items()]
    anchor = next(line for line in reports[-1].lines if line.row.unit == "per share")
    history = Series(anchor, reports).history()
    assert [float(value) for value in history.values()] == [
        issuer.figures(n, 1, 10)["eps"] for n in (4, 5, 8, 9)
    ]


def test_a_restatement_or_a_split_in_the_hidden_filing_rejects_only_what_it_touches():
    found = verdicts(kettles(restated=10, split=10))
    assert found[COST].reason == found[EACH].reason == Reason.RESTATED
    assert found[REVENUE].evidence


@pytest.mark.parametrize("reports", [(4, 5), (10,)])
def test_a_row_is_followed_through_a_new_label(reports):
    issuer = kettles()
    edit = only_in(reports, "Total revenue", "Turnover")
    target = verdicts(issuer, lambda n, page: edit(n, dollars(n, page)))[REVENUE]
    assert target.history == quarters(issuer, "revenue")
    assert "Turnover" not in target.question


def test_a_tag_ties_a_new_label_to_its_past_where_one_repeated_value_would_not():
    issuer = kettles()

    def renamed(n, page):
        return page.replace(">Cash<", ">Liquid funds<") if n == 10 else page

    assert verdicts(issuer, renamed)["Balances: Cash"].reason == Reason.NOT_FOUND
    tagged = verdicts(issuer, lambda n, page: renamed(n, issuer.report(n)))
    assert tagged["Balances: Cash"].truth == issuer.quarters[10]["cash"] * 1000


def test_a_row_is_followed_through_a_change_of_scale():
    def edit(n, page):
        scale, caption = (1, "(in millions)") if n < 8 or n == 10 else (1000, "(in thousands)")
        return with_table(
            lambda n: [("Spouts", lambda q: (211 + 37 * q) * scale)], caption=caption
        )(n, page)

    target = verdicts(kettles(), edit)["Segments: Spouts"]
    assert (target.truth, target.scale) == (581_000_000, 3)
    assert list(target.history.values()) == [(211 + 37 * q) * 10**6 for q in range(10)]


def test_one_label_in_two_tables_is_two_rows():
    north = with_table(lambda n: [("Revenue", lambda q: 5101 + 311 * q)], "North")
    south = with_table(lambda n: [("Revenue", lambda q: 907 + 53 * q)], "South")
    found = verdicts(kettles(), lambda n, page: south(n, page if n == 6 else north(n, page)))
    assert found["South: Revenue"].truth == 1_437_000
    north_only = [(5101 + 311 * q) * 1000 for q in (0, 1, 4, 5, 8, 9)]
    assert list(found["North: Revenue"].history.values()) == north_only


def test_a_loss_is_negative_and_the_question_does_not_say_so():
    issuer = seeds()
    target = verdicts(issuer, only_in([10], "Net income (loss)", "Net loss"))[NET]
    assert target.truth == issuer.figures(10, 1, 10)["net"] * 1000 < 0
    assert "Net loss" not in target.question


@pytest.mark.parametrize("reports", [(10,), (5, 6)])
def test_truth_and_history_have_the_question_s_sign_however_a_report_prints_it(reports):
    def edit(n, page):
        row = re.search(r"<tr><td>Cost of revenue.*", page)[0]
        turned = re.sub(r">([\d,]+)<", r">(\1)<", row) if n in reports else row
        return dollars(n, page).replace(row, turned)

    issuer = kettles()
    target = verdicts(issuer, edit)[COST]
    assert target.truth == issuer.figures(10, 1, 10)["cost"] * 1000
    assert target.history == quarters(issuer, "cost")


def test_a_row_that_now_holds_another_figure_is_not_asked_for():
    def edit(n, page):
        swapped = page.replace("Total revenue", "All").replace(">Kettles<", ">Total revenue<")
        return swapped if n == 10 else page

    assert verdicts(kettles(), edit)[REVENUE].reason == Reason.RESTATED


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("in thousands", "in millions", Reason.RESTATED),
        ("Three Months", "Six Months", Reason.NOT_FOUND),
        ("September 30, 2025", "September 30, 2023", Reason.NOT_FOUND),
        (">Repairs<", ">Total revenue<", Reason.AMBIGUOUS),
    ],
)
def test_a_hidden_row_with_another_scale_period_or_a_namesake_is_rejected(old, new, reason):
    assert verdicts(kettles(), only_in([10], old, new))[REVENUE].reason == reason


def test_a_target_needs_four_earlier_values():
    found = verdicts(kettles(), lambda n, page: page if n in (6, 9, 10) else "")
    assert len(found[REVENUE].history) == 4
    assert found["Balances: Cash"].history.keys() == {
        date(2023, 12, 31),
        date(2024, 9, 30),
        date(2024, 12, 31),
        date(2025, 6, 30),
    }
    found = verdicts(kettles(), lambda n, page: page if n in (8, 9, 10) else "")
    assert found["Balances: Cash"].reason == Reason.NO_HISTORY


def test_a_measure_that_never_moved_is_rejected_even_if_it_moves_now():
    issuer = kettles()
    for quarter in issuer.quarters[:10]:
        quarter["cash"] = 5001
    assert verdicts(issuer)["Balances: Cash"].reason == Reason.NEVER_MOVED


def test_shares_under_a_caption_of_dollars_are_not_asked_for_as_money():
    def edit(n, page):
        return dollars(n, page).replace("Selling expenses", "Common stock and equivalents")

    found = verdicts(kettles(), edit)["Statements of Operations: Common stock and equivalents"]
    assert found.reason == Reason.AMBIGUOUS


def test_at_most_two_targets_are_headline_totals_and_the_company_s_own_come_first():
    issuer = kettles()
    found = verdicts(issuer, dollars)
    last = rows(dollars(9, untagged(issuer.report(9))))
    nothing = VisibleText([], issuer.ends[11])
    totals = [found[name] for name in (REVENUE, COST, NET, EACH, "Balances: Cash")]
    assert len(select(totals, last, nothing, "0")[0]) == 2
    own = found["Other Measures: Kettles shipped"]
    assert select([found[REVENUE], own], last, nothing, "0")[0][0] is own


def outcome(news, filed=date(2025, 7, 24), reported=None, change=lambda each: each):
    """What becomes of the revenue target, given a visible filing with this HTML."""
    issuer = kettles()
    thousands = issuer.figures(10, 1, 10)["revenue"]
    news = news.format(thousands=thousands, millions=thousands / 1000, guess=thousands / 1000 + 2)
    filing = filingmill.convert(f"<html><body>{news}</body></html>".encode())
    visible = Visible(
        "news.md", filed, bool(reported), passages_of(filing, reported), filing.markdown
    )
    target = change(verdicts(issuer)[REVENUE])
    chosen, rejected = select([target], [], VisibleText([visible], issuer.ends[11]), "0")
    return (chosen + rejected)[0]


def table(*lines):
    cells = ("".join(f"<td>{cell}</td>" for cell in line.split("|")) for line in lines)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


AHEAD = [
    "<p>We expect revenue of ${millions:.1f} million.</p>",
    "<p>Sales will be about ${millions:.0f} million.</p>",
    "<p>Revenue for the quarter ending September 30, 2025 is ${millions:.1f} million.</p>",
    "<pre>We now expect our revenue\nto be ${millions:.1f} million.</pre>",
    table("Outlook|Q3", "Total revenue|{millions:.2f}", "Costs|12"),
    table("Outlook|Q3", "Revenue|${millions:.1f} million, plus or minus 2%", "Costs|flat"),
    table("|Three Months Ended September 30, 2025", "Revenue|{thousands:,}", "Costs|12"),
]


@pytest.mark.parametrize("news", AHEAD)
def test_a_truth_that_a_report_states_for_the_quarter_is_rejected(news):
    found = outcome(news, reported=date(2025, 6, 30))
    assert found.reason == Reason.STATED
    assert found.detail.startswith("news.md: ")


@pytest.mark.parametrize(
    "news",
    [
        *AHEAD,
        table("Quarter|Revenue", "First|1", "Third|{thousands:,}"),
        "<p>Revenue is our chief measure of success. We put it at ${millions:.1f} million.</p>",
    ],
)
def test_in_recent_news_even_an_undated_statement_counts(news):
    assert outcome(news).reason == Reason.STATED


@pytest.mark.parametrize(
    "news",
    [
        "<p>The mill cost ${millions:.1f} million.</p>",
        "<p>We expect sales of ${guess:.1f}M.</p>",
        "<p>Revenue is described in Note {millions:.0f}.</p>",
        "<p>Revenue for the quarter ended March 31, 2025 was ${millions:.1f} million.</p>",
        table("|Three Months Ended June 30, 2024", "Revenue|{thousands:,}", "Costs|12"),
        "<p>Sales rose. A new mill on the river near our works cost ${millions:.1f} million.</p>",
    ],
)
def test_the_same_digits_for_another_quantity_or_period_are_no_leak(news):
    assert isinstance(outcome(news), Candidate)


def test_guidance_of_years_ago_and_a_report_s_own_figure_are_no_leak():
    assert isinstance(outcome(AHEAD[0], filed=date(2025, 7, 24) - timedelta(700)), Candidate)
    own = "<p>Revenue was ${millions:.1f} million.</p>"
    assert isinstance(outcome(own, reported=date(2025, 6, 30)), Candidate)


def test_a_question_that_reveals_its_truth_is_rejected():
    def careless(each):
        return replace(each, question=f"Is it still ${each.truth / 10**6:.1f} million?")

    assert outcome("<p>No news.</p>", change=careless).reason == Reason.REVEALED

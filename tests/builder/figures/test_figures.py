"""Each figure's value, unit and period, and null where the page leaves one open."""

import json
from datetime import date
from decimal import Decimal

import pytest
from pages import BREAK, PROSE, convert, table

import filingmill

ANNUAL = "<p>FORM 10-K</p><p>For the fiscal year ended June 30, 2025</p><p><b>Our Mills</b></p>"
YEARS = "|<b>2025|<b>2024"
SCALED = "<p>Rents were as follows (in millions):</p>" + table(YEARS, "Rent|$1.5|$1.2")


def first(html, label=None):
    """The first figure of the last table, or of its row with this label."""
    figures = convert(html).tables[-1].figures
    return next(each for each in figures if label in (None, each.label))


def period(figure):
    return figure.period_end and (figure.period_end.isoformat(), figure.months)


def test_all_that_a_figure_knows():
    rows = [
        "(In millions)|{colspan=2}<b>Three Months Ended June 30,",
        YEARS,
        "Costs:||",
        "{style='padding-left:20pt'}Wool<sup>(2)</sup>|$(1,204.5)<sup>(1)</sup>|—",
    ]
    notes = "<p>(1) Includes freight.</p><p>(2) Raw.</p>"
    filing = convert(
        f"<p><b>Costs of Weaving</b></p>{table(*rows)}{notes}"
        f"<p align=center>7</p>{BREAK}<p>End.</p><p align=center>8</p>"
    )
    [found], (wool, nil) = filing.tables, filing.figures

    assert (wool.text, wool.label, wool.parents) == ("$(1,204.5)", "Wool", ("Costs:",))
    assert (wool.value, wool.unit, wool.marks) == (Decimal(-1_204_500_000), "USD", ("(1)",))
    assert (wool.period_end, wool.months, wool.page) == (date(2025, 6, 30), 3, "7")
    assert wool.headers == ("Three Months Ended June 30,", "2025")
    assert (wool.scale_from, wool.period_from) == (
        "(In millions)",
        "Three Months Ended June 30, 2025",
    )
    assert found.grid()[wool.row][wool.column].startswith(wool.text)
    assert (nil.value, nil.period_end) == (0, date(2024, 6, 30))
    assert (found.title, found.footnotes) == (
        "Costs of Weaving",
        {"(1)": "Includes freight.", "(2)": "Raw."},
    )
    assert json.loads(filing.to_json())["figures"][0]["value"] == -1_204_500_000


@pytest.mark.parametrize(
    ("caption", "row", "value", "unit"),
    [
        ("(in thousands)", "Sales|$12|$11", 12_000, "USD"),
        ("($000s)", "Sales|12|11", 12_000, "USD"),
        ("(€ in billions)", "Sales|1.2|1.1", 1_200_000_000, "EUR"),
        ("(millions of Canadian dollars)", "Sales|$12|$11", 12_000_000, "CAD"),
        (
            "(In millions, except per share data)",
            "Diluted earnings per share|$1.25|$1.10",
            "1.25",
            "per share",
        ),
        (
            "(In millions, except per share data)",
            "Weighted average shares|45|44",
            45_000_000,
            "shares",
        ),
        (
            "(In thousands, except share data)",
            "Weighted average shares|45,120|44,010",
            45_120,
            "shares",
        ),
        (
            "(Dollars in millions, shares in thousands)",
            "Shares used in computing EPS|45|44",
            45_000,
            "shares",
        ),
        (
            "(In millions, except shares, which are in thousands)",
            "Diluted shares|45|44",
            45_000,
            "shares",
        ),
        (
            "(In millions, except per share data)",
            "Dividends ($0.25 per share)|(90)|(80)",
            -90_000_000,
            None,
        ),
        ("(In millions)", "Shares excluded from diluted EPS|45|44", 45_000_000, "shares"),
        ("(In millions)", "Shares of common stock repurchased|45|44", 45_000_000, "shares"),
        ("(In millions)", "Common stock and stock equivalents|45|44", 45_000_000, "shares"),
        ("(In millions)", "Margin|12.5%|11.0%", "0.125", "percent"),
        ("(In millions)", "Spread|35 bps|30 bps", "0.0035", "percent"),
        ("(In millions)", "Cover|2.5x|2.1x", "2.5", "ratio"),
        ("(In millions)", "Expected term (in years)|4.5|4.0", "4.5", "years"),
        ("(In millions)", "Members (in thousands)|410|388", 410_000, None),
        ("(In millions, except employees)", "Number of employees|410|388", 410, None),
        ("(In millions)", "Number of employees|410|388", None, None),
        ("(Dollars in millions)", "Weighted average shares|45|44", None, "shares"),
    ],
)
def test_a_caption_and_its_exceptions(caption, row, value, unit):
    figure = first(f"<p>{caption}</p>{table(YEARS, row)}")
    assert (figure.value, figure.unit) == (value and Decimal(value), unit)


def test_rows_take_their_kind_from_the_label_over_them():
    rows = [
        "Net income per share:||",
        "Basic|$1.25|$1.10",
        "Shares used in per share amounts:||",
        "Diluted|45|44",
    ]
    html = "<p>(In millions, except per share data)</p>" + table(YEARS, *rows)
    assert (first(html, "Basic").value, first(html, "Diluted").value) == (
        Decimal("1.25"),
        45_000_000,
    )


def test_columns_take_their_kind_from_their_header():
    rows = [
        "|<b>Number of Options|<b>Weighted Average Exercise Price|<b>Intrinsic Value",
        "Granted|410|$12.50|$3",
    ]
    figures = convert("<p>(In thousands, except per share data)</p>" + table(*rows)).figures
    assert [(x.value, x.unit) for x in figures] == [
        (410_000, "shares"),
        (12.5, "per share"),
        (3000, "USD"),
    ]


def test_only_the_first_percentage_of_a_column_has_its_sign():
    html = "<p>(In millions)</p>" + table(
        YEARS, "Statutory rate|21.0%|21.0%", "State taxes|1.5|1.2"
    )
    assert first(html, "State taxes").value == Decimal("0.015")


def test_a_column_of_marks_holds_no_figures():
    rows = ["|<b>Pay||<b>Bonus", "A. Marsh|$410|(1)|$77", "B. Reed|$388|(2)|$64"]
    assert [(x.value, x.marks) for x in convert(table(*rows)).figures][:2] == [
        (410, ("(1)",)),
        (77, ()),
    ]


@pytest.mark.parametrize(
    ("before", "value"),
    [
        ("", 12),
        (SCALED + f"<p>{PROSE}</p>", None),
        (
            f"<p>All amounts in tables are in thousands unless otherwise noted.</p><p>{PROSE}</p>",
            12_000,
        ),
        (f"<p><b>Notes to Financial Statements</b></p><p>(In thousands)</p><p>{PROSE}</p>", 12_000),
        (f"<p>We serve tens of thousands of mills.</p><p>{PROSE}</p>", 12),
        (SCALED, 12_000_000),
    ],
    ids=["no scale anywhere", "open", "said once", "under the notes", "a phrase", "a second half"],
)
def test_a_table_with_no_caption(before, value):
    assert first(before + table("|<b>North|<b>South", "Sales|$12|$11")).value == value


@pytest.mark.parametrize(
    ("lead", "header", "expected"),
    [
        ("", "|<b>June 30, 2025|<b>June 30, 2024", ("2025-06-30", None)),
        ("", "|<b>13 Weeks Ended May 3, 2025|<b>Change", ("2025-05-03", 3)),
        ("", "|<b>Fifty-Three Weeks Ended Feb. 3, 2024|<b>Change", ("2024-02-03", 12)),
        ("", "<b>Six months ended December 31|<b>2024|<b>2023", ("2024-12-31", 6)),
        ("", "|<b>Fiscal 2024|<b>Fiscal 2023", ("2024-06-30", 12)),
        ("", "|<b>Q2 2025|<b>Q1 2025", ("2024-12-31", 3)),
        ("Sales as of June 30, 2025 and 2024 were:", YEARS, ("2025-06-30", None)),
        (
            "Sales for the three months ended March 31, 2025 were:",
            "|<b>North|<b>South",
            ("2025-03-31", 3),
        ),
        (
            "Sales for the three and nine months ended March 31, 2025 were:",
            "|<b>North|<b>South",
            None,
        ),
        ("", "|<b>2025 vs. 2024|<b>Change", None),
        ("", "|<b>2027|<b>2028", None),
        ("", "|<b>2025|<b>Thereafter", None),
    ],
)
def test_periods_in_headers_and_leading_sentences(lead, header, expected):
    assert period(first(f"{ANNUAL}<p>{lead}</p>{table(header, 'Net sales|$12|$11')}")) == expected


@pytest.mark.parametrize(
    ("label", "expected"), [("Accrued liabilities", ("2025-06-30", None)), ("Looms", None)]
)
def test_under_a_bare_year_the_labels_tell_a_balance(label, expected):
    assert period(first(ANNUAL + table(YEARS, f"{label}|$12|$11"))) == expected


def test_a_retailers_year_is_named_for_its_start():
    cover = "<p>For the fiscal year ended February 1, 2025</p>"
    assert period(first(cover + table("|<b>2024|<b>2023", "Net sales|$12|$11"))) == (
        "2025-02-01",
        12,
    )


def test_bands_date_the_rows_under_them():
    rows = [
        "<b>Six Months Ended June 27, 2025||",
        "Fares|11|12",
        "<b>Six Months Ended June 28, 2024||",
        "Fares|9|8",
    ]
    figures = convert(table("|<b>North|<b>South", *rows)).figures
    assert [period(x) for x in figures[::2]] == [("2025-06-27", 6), ("2024-06-28", 6)]


def test_rows_between_two_balances_cover_the_time_between():
    rows = [
        "Balance at March 31, 2025|410|77",
        "Net income|12|3",
        "Balance at June 30, 2025|422|80",
    ]
    figures = convert(table("|<b>Capital|<b>Reserves", *rows)).figures
    assert [period(x) for x in figures[::2]] == [
        ("2025-03-31", None),
        ("2025-06-30", 3),
        ("2025-06-30", None),
    ]


def test_opening_and_closing_balances_under_a_period():
    rows = [
        "Cash at beginning of year|410|388",
        "Net increase|12|22",
        "Cash at end of year|422|410",
    ]
    figures = convert(table("Year ended June 30,|<b>2025|<b>2024", *rows)).figures
    assert [period(x) for x in figures[::2]] == [
        ("2024-06-30", None),
        ("2025-06-30", 12),
        ("2025-06-30", None),
    ]


def test_korean_units_signs_and_terms():
    lines = [
        "손익계산서",
        "제 55 기 2023.01.01 부터 2023.12.31 까지",
        "제 54 기 2022.01.01 부터 2022.12.31 까지",
        "(단위: 백만원)",
    ]
    html = "".join(f"<p>{line}</p>" for line in lines)
    rows = ["<b>과목|<b>제 55 기|<b>제 54 기", "영업손실|△1,200|900", "기본주당이익|350|300"]
    loss, before, per_share, _ = convert(html + table(*rows)).figures
    assert (loss.value, loss.unit, period(loss)) == (-1_200_000_000, "KRW", ("2023-12-31", 12))
    assert (period(before), per_share.value) == (("2022-12-31", 12), 350)


def test_this_period_and_the_last_in_korean():
    statement = "<p>제 55 기 2023.01.01 부터 2023.12.31 까지</p>" + table(
        "<b>과목|<b>제 55 기", "매출|1,200", "원가|900"
    )
    note = "<p>재고자산의 내역은 다음과 같습니다.</p>" + table(
        "<b>구분|<b>당기말|<b>전기말", "제품|410|388"
    )
    figures = convert(statement + note).tables[-1].figures
    assert [period(x) for x in figures] == [("2023-12-31", None), ("2022-12-31", None)]


def test_a_fixed_width_table():
    typed = """
                          STATEMENTS OF INCOME
                             (In thousands)
<TABLE>
<CAPTION>
                                  Year Ended June 30,
                                  -------------------
                                    1997        1996
<S>                               <C>         <C>
Net sales                         $4,210      $3,980
Cost of sales                      2,905       2,760
</TABLE>
"""
    figure = filingmill.convert(typed.encode()).figures[0]
    assert (figure.label, figure.value, period(figure)) == (
        "Net sales",
        4_210_000,
        ("1997-06-30", 12),
    )


def test_a_tag_adds_its_concept_and_only_what_the_page_left_open():
    header = (
        "<div style='display:none'><ix:header><ix:resources><xbrli:context id='c'><xbrli:period>"
        "<xbrli:instant>2025-03-31</xbrli:instant></xbrli:period></xbrli:context>"
        "<xbrli:unit id='u'><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>"
        "</ix:resources></ix:header></div>"
    )
    tag = '<ix:nonFraction name="us-gaap:Cash" contextRef="c" unitRef="u"'
    tag += ' scale="3">12</ix:nonFraction>'
    html = f"{header}<p>(In millions)</p>{table('|<b>June 30, 2025', f'Cash|${tag}')}<p>{PROSE}</p>"
    stated, left_open = convert(html + table("|<b>North", f"Cash|({tag})")).figures

    assert (stated.concept, stated.value, period(stated)) == (
        "us-gaap:Cash",
        12_000_000,
        ("2025-06-30", None),
    )
    assert (left_open.value, left_open.unit, period(left_open)) == (
        -12_000,
        "USD",
        ("2025-03-31", None),
    )
    assert left_open.scale_from == "its inline XBRL tag"

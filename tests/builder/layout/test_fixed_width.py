"""Fixed-width text: its titles, its pages and its tables."""

import html

import pytest

from filingmill import convert
from filingmill_builder.model.blocks import Heading

PROSE = "The Company makes pumps for mines, farms and waterworks, and sells them to\ndealers.\n"


def converted(text):
    result = convert(text.encode())
    assert (result.audit.passed, result.audit.plain) == (True, 0)
    return result


def headings(text):
    return [block.text for block in converted(text).blocks if isinstance(block, Heading)]


def grids(text):
    return [["|".join(row) for row in table.grid()] for table in converted(text).tables]


@pytest.mark.parametrize(
    ("typed", "titles"),
    [
        ("ITEM 1.  BUSINESS\n\n", ["ITEM 1. BUSINESS"]),
        ("                    PART I\nItem 1.\tBusiness\n", ["PART I", "Item 1. Business"]),
        ("Item 5.   Other Events\n-------   ------------\n", ["Item 5. Other Events"]),
        ("ITEM 7.  DISCUSSION OF\n         RESULTS\n", ["ITEM 7. DISCUSSION OF RESULTS"]),
        ("Item 7. Review of\n-----------------\nResults\n-------\n", ["Item 7. Review of Results"]),
        ("Item 3. Legal proceedings\n\n", ["Item 3. Legal proceedings"]),
        ("NOTE 1\nACCOUNTING POLICIES\n\n", ["NOTE 1 ACCOUNTING POLICIES"]),
        (
            "Item 2. Properties.  The foundry is owned, and the shop is rented.\n",
            ["Item 2. Properties."],
        ),
        (
            f"NOTES TO FINANCIAL STATEMENTS\n\n1.  LEASES\n\n{PROSE}\n2.  DEBT\n\n",
            ["NOTES TO FINANCIAL STATEMENTS", "1. LEASES", "2. DEBT"],
        ),
        ("1.  LEASES\n\n", []),
        ("See the discussion under\nItem 7.  Orders Rose\n", []),
        ("Item 7 of this report tells more.\n\n", []),
        ("Item 7.  Orders on hand at the end of the year would keep the foundry busy\n", []),
        ("NOTE 4 -- DEBT (CONTINUED)\n\n", []),
        ("PART I\n\nItem 1. Business......  2\nItem 2. Properties and\n   Leases......  6\n\n", []),
    ],
)
def test_titles(typed, titles):
    assert headings(f"{PROSE}\n{typed}{PROSE}") == titles


REPORT = """\
                    PART I

ITEM 1.  BUSINESS

     The Company casts its own housings and buys motors from three suppliers,
any one of which could meet the whole of its needs within a

                                      2
{page}
few months.  It has these dealers:

          Midwest                             41
          Canada                               3

                                      3
{page}
ITEM 2.  PROPERTIES

     The foundry stands on forty acres.
                                      4
"""
WRITTEN = """\
# PART I

## ITEM 1. BUSINESS

```
     The Company casts its own housings and buys motors from three suppliers,
any one of which could meet the whole of its needs within a
few months.  It has these dealers:

          Midwest                             41
          Canada                               3
```

## ITEM 2. PROPERTIES

```
     The foundry stands on forty acres.
```
"""


@pytest.mark.parametrize("page", ["<PAGE>   7\n", "\f", "<page>"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_headings_stand_between_fences_and_page_numbers_go(page, line_end):
    assert converted(REPORT.format(page=page).replace("\n", line_end)).markdown == WRITTEN


def test_preformatted_html_is_read_alike():
    pages = [f"<pre>{html.escape(page)}</pre>" for page in REPORT.split("{page}")]
    source = '<hr style="page-break-after:always">'.join(pages)
    assert converted(f"<html><body>{source}</body></html>").markdown == WRITTEN


STATEMENT = """\
The results were these:

<TABLE>
<CAPTION>
                                       YEARS ENDED JUNE 30,
                                     -----------------------
                                        1995          1994
                                     ---------     ---------
<S>                                  <C>           <C>
Sales:
  Pumps<F1>.......................   $  84,310     $  77,825
  Valves, net of returns and
    allowances....................        (415)           --
                                     ---------     ---------
                                     $  83,895     $  77,825
                                     =========     =========
<FN>
<F1> With  2  kinds of motor.
</FN>
</TABLE>
"""


@pytest.mark.parametrize("tags", [True, False])
def test_a_table_is_read_and_stays_as_typed(tags):
    lines = STATEMENT.split("\n")
    kept = "\n".join(line for line in lines if not line.startswith("<") or "<F1>" in line)
    result = converted(STATEMENT if tags else kept)

    (table,) = result.tables
    assert result.markdown == f"```\n{kept.replace('<F1>', '(F1)')}```\n"
    assert table.header_rows == 2
    assert table.grid() == [
        ["", "YEARS ENDED JUNE 30,", "YEARS ENDED JUNE 30,"],
        ["", "1995", "1994"],
        ["Sales:", "", ""],
        ["Pumps(F1)", "$84,310", "$77,825"],
        ["Valves, net of returns and allowances", "(415)", "--"],
        ["", "$83,895", "$77,825"],
    ]
    assert [row[0].blocks[0].indent for row in table.rows[2:5]] == [0, 1, 1]
    span = result.markdown[table.start : table.end]
    assert span.split()[:2] + span.split()[-1:] == ["YEARS", "ENDED", "========="]


TABLES = {
    "heads with no rules, each over two columns": (
        """
                  Three Months Ended     Six Months Ended
                       Dec. 31               Dec. 31
                   1996        1997      1996       1997
Revenue          $2,680      $3,585    $4,975     $6,715
Other               (46)                  (95)      (121)
""",
        [
            "|Three Months Ended Dec. 31|Three Months Ended Dec. 31"
            "|Six Months Ended Dec. 31|Six Months Ended Dec. 31",
            "|1996|1997|1996|1997",
            "Revenue|$2,680|$3,585|$4,975|$6,715",
            "Other|(46)||(95)|(121)",
        ],
    ),
    "crowded heads and figures": (
        """
                                 AMOUNTS    AMOUNTS
NAME                  ADDITIONS COLLECTED WRITTEN OFF
----                  --------- --------- -----------
Millwrights and smiths $ 61,248 $ (1,406)     $ --
Carters..............       282        --        9
""",
        [
            "NAME|ADDITIONS|AMOUNTS COLLECTED|AMOUNTS WRITTEN OFF",
            "Millwrights and smiths|$61,248|$(1,406)|$--",
            "Carters|282|--|9",
        ],
    ),
    "a column with no figure keeps its head": (
        """
Plant              Leased      Owned
-----              ------      -----
Foundry                           40
Shop                              12
""",
        ["Plant|Leased|Owned", "Foundry||40", "Shop||12"],
    ),
    "years as labels, and a label that wraps under its figures": (
        """
          1996                       $ 1,584
          1997                         1,621
          Due in later years           9,805
            than those
""",
        ["1996|$1,584", "1997|1,621", "Due in later years than those|9,805"],
    ),
    "a marked year, and a unit under the heads": (
        """
                    1993      1994      1995 (1)
                          (In millions)
Sales              1,200     1,300     1,400
Costs                900       950       990
""",
        [
            "|1993|1994|1995 (1)",
            "|(In millions)|(In millions)|(In millions)",
            "Sales|1,200|1,300|1,400",
            "Costs|900|950|990",
        ],
    ),
    "one row under its heads": (
        """
    For              Against             Abstained
    51,388,074       826,313             402,664
""",
        ["For|Against|Abstained", "51,388,074|826,313|402,664"],
    ),
    "words alone, by their tags": (
        """
<TABLE>
<CAPTION>
Plant       Use
-----       ---
<S>         <C>
Wenlow      Casting of housings and
            Impellers
Dunmere     Patterns
</TABLE>
""",
        ["Plant|Use", "Wenlow|Casting of housings and Impellers", "Dunmere|Patterns"],
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(name):
    typed, grid = TABLES[name]
    assert grids(f"{PROSE}{typed}\n{PROSE}") == [grid]


HEADS = "                      Pumps     Valves\n                      -----     ------\n"
ROWS = "Sales                 1,{0}00      2,{0}00\nCosts                   {0}10        {0}20\n"


def test_a_second_period_starts_a_table_under_the_same_heads():
    year = "                    Year Ended June {}\n"
    typed = f"{year.format(1995)}{HEADS}{ROWS.format(5)}\n{year.format(1994)}{ROWS.format(4)}"

    first, second = grids(f"{PROSE}\n{typed}")
    assert first[:2] == ["|Year Ended June 1995|Year Ended June 1995", "|Pumps|Valves"]
    assert second == [
        *("|Year Ended June 1994|Year Ended June 1994", "|Pumps|Valves"),
        *("Sales|1,400|2,400", "Costs|410|420"),
    ]


@pytest.mark.parametrize(
    ("between", "top"),
    [("", "|Pumps|Valves"), ("LIABILITIES\n", "|Pumps|Valves"), ("LEASES\n", "Sales|1,400|2,400")],
)
def test_a_table_goes_on_under_its_heads_on_the_next_page_unless_other_text_comes_between(
    between, top
):
    typed = f"{PROSE}\n{HEADS}{ROWS.format(5)}\n{'1':>40}\n<PAGE>\n{between}\n{ROWS.format(4)}"
    assert grids(typed)[1][0] == top


@pytest.mark.parametrize(
    "typed",
    [
        "Sales  of  pumps  and  valves  in the  last  year  rose  by  about  $5.2\n"
        "million,  and  the  margin  on  them  rose  by  very  nearly  some  12%\n",
        "   Wenlow, Ohio          44101\n   Dunmere, Iowa         50301\n",
    ],
)
def test_justified_prose_and_addresses_are_no_tables(typed):
    assert grids(f"{PROSE}\n{typed}") == []

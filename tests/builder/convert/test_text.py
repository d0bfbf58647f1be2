import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from submissions_made import document, submission

from filingmill import convert
from filingmill_builder.audit.text import audit_text
from filingmill_builder.model.omissions import Omission, Reason

SOURCE = """<PAGE>   12
Losses were <2% and >1%.<F1>



<TABLE>
<CAPTION>   1995\t1994
<S>       <C>           <C>
Dam       $4,210        (318)
Weir          17           25
</TABLE>
"""
WRITTEN = """```
Losses were <2% and >1%.(F1)

            1995        1994
Dam       $4,210        (318)
Weir          17           25
```
"""
PAGE = [Omission(Reason.FURNITURE, "12")]


def test_tags_go_and_no_column_shifts():
    result = convert(SOURCE.encode())
    assert result.markdown == WRITTEN
    assert list(result.audit.omissions) == PAGE
    assert result.audit.passed
    (table,) = result.tables
    assert table.grid() == [["", "1995", "1994"], ["Dam", "$4,210", "(318)"], ["Weir", "17", "25"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Weir          17           25\n", ""),
        ("4,210", "4,21 "),
        ("(318)", "318"),
        ("17           25", "25           17"),
        ("Weir ", "Weir"),
        ("Dam       $4,210        (318)\n", "```\nDam       $4,210        (318)\n"),
        (
            "Dam       $4,210        (318)\nWeir          17           25",
            "Weir          17           25\nDam       $4,210        (318)",
        ),
    ],
    ids=["line", "digit", "bracket", "swap", "shift", "closed fence", "order"],
)
def test_the_audit_catches(old, new):
    assert old in WRITTEN
    audit = audit_text(SOURCE.expandtabs(), WRITTEN.replace(old, new))
    assert not audit.passed


def test_a_lost_line_lowers_the_coverage():
    audit = audit_text(SOURCE.expandtabs(), WRITTEN.replace("Weir          17           25\n", ""))
    assert (audit.words - audit.words_kept, [each.kind for each in audit.findings]) == (3, ["lost"])


PAGED = """ITEM 2.  DAMS AND
         WEIRS
         -----
The dam holds  40  acres.
   Canada            3

          1
<PAGE>
Note 1. Water. It is wet.

          2
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# ITEM 2. DAMS AND WEIRS\n", ""),
        ("DAMS AND WEIRS", "DAMS AND"),
        ("DAMS AND WEIRS", "DAMS AND WEIRS AND LOCKS"),
        ("   Canada            3\n", ""),
        ("   It is wet.", "It is wet."),
        ("wet.\n", "wet.\nAnd deep.\n"),
        ("wet.\n```\n", "wet.\n```\n\nAnd deep.\n"),
    ],
)
def test_the_audit_of_headings_and_pages_catches(old, new):
    result = convert(PAGED.encode())
    assert (result.audit.passed, result.audit.plain) == (True, 0)
    assert old in result.markdown
    assert not audit_text(PAGED, result.markdown.replace(old, new)).passed


PIECES = [
    *("<PAGE>", "<S>", "</table>", "<TABLE>\n", "<c>", "<F1>", "<", ">", "```", "~~~", "7", "a"),
    *("\nITEM 1. ", "PART I\n", "Mill.", "\n-----\n", "\n\n", "     1,200", "   1995", "....", "$"),
    *" \t\n\r\f\xa0\0",
]


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=24).map("".join))
def test_any_text_passes_its_audit_as_laid_out(text):
    audit = convert(submission(document(f"Mill\n{text}"))).audit
    assert (audit.missing, audit.plain) == ((), 0)


def test_no_break_spaces_are_spaces():
    typed = (
        "ITEM 1.  BUSINESS\n\nWe build dams.\n\nDam       4,210     318\nWeir         17      25\n"
    )
    assert convert(typed.replace(" ", "\xa0").encode()).markdown == convert(typed.encode()).markdown

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filingmill import convert
from filingmill_builder.audit.text import audit_text
from filingmill_builder.model.omissions import Omission, Reason
from filingmill_builder.readers.text import TextSource
from filingmill_builder.writers.markdown import write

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
Losses were <2% and >1%.<F1>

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
    assert result.tables == []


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
    audit = audit_text(SOURCE, WRITTEN.replace(old, new), PAGE)
    assert not audit.passed
    assert audit.coverage < 1


def test_a_false_claim_of_furniture_fails():
    claims = [*PAGE, Omission(Reason.FURNITURE, "17")]
    assert not audit_text(SOURCE, WRITTEN, claims).passed


PIECES = ["<PAGE>", "<S>", "</table>", "<c>", "<", ">", "```", "~~~", "7", "a", *" \t\n\r\f\xa0\0"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_passes_its_audit(text):
    source = TextSource(text)
    document = source.read()
    assert audit_text(source.text, write(document.blocks), document.omissions).missing == ()

"""N-SAR's answer files and financial data schedules, with their audits."""

import re

import pytest

from filingmill_builder.audit.xml_keyed import audit_answers, audit_schedule
from filingmill_builder.base.errors import InputError
from filingmill_builder.readers.ex27 import read_schedule
from filingmill_builder.readers.nsar import read_answers
from filingmill_builder.writers.markdown import write

ANSWERS = """<PAGE>      PAGE  1
000 B000000 12/31/2003
001 A000000 LARKSPUR TRUST
003  000000 N
007 C020200 LARKSPUR BOND FUND
008 A00AA01 ALDER ADVISORS
020 C000002     31
<PAGE>      PAGE  2
072DD010200      412
074 T000100    91204
074 T000200     5117
133  000000
SIGNATURE   A. TREASURER
"""

SCHEDULE = """<TABLE> <S> <C>
<ARTICLE> 5
<LEGEND>
THIS SCHEDULE IS DRAWN FROM THE STATEMENTS
OF OXBOW TILE INC.
</LEGEND>
<RESTATED>
<MULTIPLIER> 1,000

<S>                 <C>          <C>          <C>
<PERIOD-TYPE>       3-MOS        6-MOS        9-MOS
<CASH>              1,204        1,310
   998
<PP&E>                410<F1>      415          420
<NET-INCOME>          (12)          40           77
<FN>
<F1>NET OF DEPRECIATION.
</FN>

        12
</TABLE>
"""


nsar, ex27 = (read_answers, audit_answers), (read_schedule, audit_schedule)


def convert(stages, text, spoil=lambda markdown: markdown):
    read, audit = stages
    markdown = spoil(write(read(text).blocks))
    return markdown, audit(text, markdown)


def test_answers_stand_beside_their_questions_under_their_series():
    markdown, audit = convert(nsar, ANSWERS)
    registrant, second, every, first = markdown.split("\n## ")[1:]
    assert "|020 C000002|20C. Commissions (thousands of dollars) #2|31|" in registrant
    assert "|133 000000|133| |" in registrant
    assert second.startswith("Series 2: LARKSPUR BOND FUND")
    assert "|072DD010200|72DD1. Income dividends (thousands of dollars)|412|" in second
    assert "ALDER ADVISORS" in every
    assert "|74T. Net assets of common shareholders (thousands of dollars)|91204|" in first
    assert "PAGE" not in markdown
    assert (audit.passed, audit.cells, len(audit.omissions)) == (True, 11, 2)


def test_a_schedule_keeps_its_columns_and_notes():
    markdown, audit = convert(ex27, SCHEDULE)
    assert "|CASH|Cash and cash items|1,204|1,310|998|" in markdown
    assert "|PP&E|Property, plant and equipment|410 (F1)|415|420|" in markdown
    assert "STATEMENTS OF OXBOW TILE INC.\n" in markdown
    assert "\n(F1) NET OF DEPRECIATION.\n" in markdown
    assert audit.passed


def test_a_schedule_says_its_multiplier_where_it_covers_every_amount():
    assert "|Period 1 (thousands, except per share)|" in convert(ex27, SCHEDULE)[0]
    markdown, audit = convert(ex27, SCHEDULE.replace("<ARTICLE> 5", "<ARTICLE> 6"))
    assert "|Period 1|" in markdown
    assert audit.passed


def test_an_answer_file_that_another_converter_kept_as_typed_passes():
    assert audit_answers(ANSWERS, f"```\n{ANSWERS}```\n").passed
    assert not audit_answers(ANSWERS, f"```\n{ANSWERS.replace('5117', '5171')}```\n").passed


def test_only_a_page_tag_leaves_an_answer_file():
    markdown, audit = convert(nsar, ANSWERS + "PAGE 7\n<PAGE>\nPAGE 3\n")
    assert markdown.endswith("\n\nPAGE 7\n")
    assert audit.passed


def test_a_schedule_whose_columns_are_in_doubt_is_refused():
    with pytest.raises(InputError, match="differ in their columns"):
        read_schedule(SCHEDULE.replace("415", "   "))


@pytest.mark.parametrize(
    ("reader", "text", "old", "new"),
    [
        (nsar, ANSWERS, "|5117|", "|511|"),
        (nsar, ANSWERS, "|074 T000100|", "|074 T000200|"),
        (nsar, ANSWERS, "SIGNATURE A. TREASURER", ""),
        (nsar, ANSWERS, "Net assets", "Total assets"),
        (nsar, ANSWERS, "## Series 1", "## Series 3"),
        (ex27, SCHEDULE, "Cash and cash items", "Receivables"),
        (ex27, SCHEDULE, "Period 1 (thousands", "Period 1 (millions"),
        (ex27, SCHEDULE, "(12)", "12"),
        (ex27, SCHEDULE, "|40|77|", "|77|40|"),
        (ex27, SCHEDULE, "|40|77|", "|40 77| |"),
        (ex27, SCHEDULE, "OXBOW ", ""),
    ],
)
def test_the_audits_can_fail(reader, text, old, new):
    assert not convert(reader, text, lambda markdown: markdown.replace(old, new))[1].passed


def test_real_schedules_pass(corpus):
    filings = [path.read_text("latin-1") for path in (corpus / "edgar" / "legacy").iterdir()]
    pattern = re.compile(r"<TYPE>EX-27.*?<TEXT>(.*?)</TEXT>", re.DOTALL)
    schedules = [text for filing in filings for text in pattern.findall(filing)]
    assert schedules
    assert all(convert(ex27, text)[1].passed for text in schedules)

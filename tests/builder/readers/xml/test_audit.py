"""The audit of forms can fail: for a loss, an addition, and a value in the wrong place."""

import re

import pytest
from xml_forms import FORM_4, N_PORT, convert, information_table, many_holdings

from filingmill_builder.audit.xml import audit_form
from filingmill_builder.model.audit import Finding
from filingmill_builder.model.omissions import Omission, Reason

TABLE = information_table(*many_holdings(30))


def swap(a, b):
    return lambda text: re.sub(
        f"{a}|{b}", lambda found: (b if re.fullmatch(a, found[0]) else a).replace("\\", ""), text
    )


def change(old, new):
    return lambda text: text.replace(old, new, 1)


def drop_line(part):
    return lambda text: re.sub(f"(?m)^.*{part}.*\n", "", text, count=1)


FAULTS = {
    "a dropped field": (FORM_4, drop_line("Treasurer")),
    "a dropped paragraph": (FORM_4, drop_line("Corrects")),
    "a dropped digit": (FORM_4, change("1500", "150")),
    "a dropped footnote mark": (FORM_4, change(" (F1)", "")),
    "a footnote on another cell": (FORM_4, change("1500|41.20 (F1)", "1500 (F1)|41.20")),
    "two glued numbers": (FORM_4, change("250|39.75", "25039.75| ")),
    "swapped cells": (FORM_4, change("250|39.75", "39.75|250")),
    "swapped headers": (FORM_4, change("Amount|Price", "Price|Amount")),
    "values swapped between records": (FORM_4, swap("1500", "250")),
    "values swapped between sections": (FORM_4, swap("Treasurer", "Secretary")),
    "swapped section titles": (FORM_4, swap("1 of 2", "2 of 2")),
    "a wrong label": (FORM_4, change("|Officer|", "|Director|")),
    "a wrong flag": (FORM_4, change("|Yes|", "|No|")),
    "a wrong meaning": (FORM_4, change("bona fide gift", "sale")),
    "a dropped key": (FORM_4, lambda text: re.sub(r"Code \(.*?\)", "Code", text)),
    "a leaked access code": (FORM_4, change("|Officer|", "|CCC|s3cr#t71|\n|Officer|")),
    "a field stated twice": (FORM_4, change("|Officer|", "|Officer|No|\n|Officer|")),
    "a dropped attribute": (N_PORT, change("US0000000017", " ")),
    "swapped attributes": (N_PORT, change("|23|22|", "|22|23|")),
    "swapped row names": (N_PORT, swap("Month 1", "Month 2")),
    "a list under another record": (N_PORT, change("|3|4100|", "|2|4100|")),
    "a table under another caption": (N_PORT, change("**Swaps**", "**Futures**")),
    "a dropped row": (TABLE, drop_line("MILL 20 ")),
    "a dropped last row": (TABLE, drop_line("MILL 29 ")),
    "an added row": (TABLE, lambda text: text + "|X|1|2|3|\n"),
    "a shifted row": (TABLE, change("|MILL 20 CO|", "| |MILL 20 CO|")),
    "a digit late in a table": (TABLE, change("|1025|", "|1026|")),
    "a wrong constant": (TABLE, change("|COM|", "|PFD|")),
    "a dropped constant": (TABLE, drop_line("Title of class")),
    "a value read as markup": (
        TABLE.replace("MILL 25", "*MILL* 25"),
        change("\\*MILL\\*", "*MILL*"),
    ),
    "swapped fields": (FORM_4, swap(r"\|CIK\|9900017", r"\|Name\|Oxbow Tile Inc")),
    "another title": (FORM_4, change("Form 4/A:", "Form 5:")),
    "a heading at another level": (FORM_4, change("## Remarks", "### Remarks")),
    "a doubled paragraph": (FORM_4, lambda text: text + "\nCorrects the price.\n"),
    "an invented caption": (FORM_4, change("## Remarks", "**Unaudited**\n\n## Remarks")),
    "an invented notice": (FORM_4, lambda text: text + "\n*[Not read]*\n"),
    "text before the title": (FORM_4, lambda text: "Draft\n\n" + text),
    "an invented unit": (TABLE, change("|Value|Sh", "|Value (dollars)|Sh")),
    "an invented meaning": (FORM_4, change("gift)", "gift; Q = theft)")),
    "a header parted from its table": (TABLE, change("|-|-|-|-|\n", "|-|-|-|-|\n\n")),
    "everything": (FORM_4, lambda text: ""),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught(fault):
    xml, spoil = FAULTS[fault]
    result = convert(xml)
    spoiled = spoil(result.markdown)
    assert spoiled != result.markdown
    assert not audit_form(result.parsed, spoiled).passed


def test_a_value_that_varies_cannot_pass_as_a_constant():
    varied = convert(TABLE[:-900] + TABLE[-900:].replace("COM", "PFD", 1))
    audit = audit_form(varied.parsed, convert(TABLE).markdown)
    assert audit.cells - audit.cells_kept == 1


def test_a_loss_is_counted_and_named():
    result = convert(TABLE)
    audit = audit_form(result.parsed, result.markdown.replace("|1025|", "| |"))
    line = result.markdown[: result.markdown.index("|1025|")].count("\n") + 1
    assert audit.findings == (Finding("lost", "1025", "", "Holdings, record 26, Value", line),)
    assert (audit.cells, audit.cells_kept) == (180, 179)
    assert audit.words - audit.words_kept == 1


@pytest.mark.parametrize(
    ("kind", "spoil"),
    [
        ("lost", lambda rows: rows[:20] + rows[21:]),
        ("added", lambda rows: rows[:20] + rows[19:]),
        ("moved", lambda rows: [*rows[:20], rows[21], rows[20], *rows[22:]]),
    ],
)
def test_one_row_out_of_step_is_one_finding(kind, spoil):
    result = convert(TABLE)
    audit = audit_form(result.parsed, "\n".join(spoil(result.markdown.split("\n"))))
    assert [finding.kind for finding in audit.findings] == [kind]


def test_another_converters_markdown_is_held_to_the_values_alone():
    parsed = convert(information_table(*many_holdings(2))).parsed
    theirs = """| Issuer | Class | CUSIP | Worth | Amount | Unit |\n|:--|:--|:--|:--|:--|:--|
| MILL 0 CO | COM | 00000E105 | 1000 | 10000 | SH |
| MILL 1 CO | COM | 00001E105 | 1001 | 10010 | SH |\n"""
    assert audit_form(parsed, theirs).passed
    findings = audit_form(parsed, theirs.replace("| 1001 |", "| 1007 |")).findings
    assert {(x.kind, x.text) for x in findings} == {("lost", "1001"), ("added", "1007")}


def test_the_audit_decides_for_itself_what_may_be_left_out():
    result = convert(FORM_4)
    assert result.audit.omissions == (Omission(Reason.HIDDEN, "rptOwnerCcc"),)

"""What a conversion does when the audit fails or layout raises."""

import json

import pytest
from pages import BREAK, PROSE, table
from submissions_made import PNG, document, submission, uuencoded

from filingmill import convert, convert_all
from filingmill_builder import layout
from filingmill_builder.convert import filing, formats
from filingmill_builder.convert.document import LayoutWarning
from filingmill_builder.convert.fallback import culprits
from filingmill_builder.model.blocks import Paragraph, Table, block_text
from filingmill_builder.model.omissions import Reason


def statement(label):
    return table("|{colspan=2}<b>2024", f"{label}|$|8,410", "Costs|$|7,905")


PAGE = (
    f"<html><body><p>{PROSE}</p>{statement('Sales')}<p>We closed 14 mills.</p>{BREAK}"
    f"{statement('Grants')}<p>Last words.</p></body></html>"
).encode()


@pytest.fixture
def last_rule(monkeypatch):
    """Add a rule to the layout."""
    return lambda rule: monkeypatch.setattr(layout, "lay_out", with_rule(layout.lay_out, rule))


def with_rule(lay_out, rule):
    return lambda reading: rule(lay_out(reading))


@pytest.fixture(autouse=True)
def layout_is_looked_up(monkeypatch):
    monkeypatch.setattr(
        "filingmill_builder.convert.document.lay_out", lambda reading: layout.lay_out(reading)
    )


def plain_texts(result):
    return [block_text(block).split("\n")[-1] for block in result.blocks if block.plain]


def test_only_the_table_that_fails_is_written_plainly(last_rule):
    def swap_rows(blocks):
        for block in blocks:
            if isinstance(block, Table) and "Grants" in block_text(block):
                block.rows[1:] = block.rows[:0:-1]
        return blocks

    last_rule(swap_rows)
    result = convert(PAGE)
    assert (result.audit.passed, result.audit.plain, result.audit.blocks_plain) == (True, 1, 1)
    assert "|Sales|$8,410|" in result.markdown
    assert "|Grants|$|8,410|\n|Costs|$|7,905|" in result.markdown
    (block,) = [block for block in result.blocks if block.plain]
    assert (block.page_index, "Grants" in result.markdown[block.start : block.end]) == (2, True)
    assert [each["plain"] for each in json.loads(result.to_json())["tables"]] == [False, True]


def test_a_lost_paragraph_is_put_back_in_its_place(last_rule):
    whole = convert(PAGE).markdown
    last_rule(lambda blocks: [block for block in blocks if "14 mills" not in block_text(block)])
    result = convert(PAGE)
    assert (result.markdown, plain_texts(result)) == (whole, ["We closed 14 mills."])


def test_added_text_is_taken_out(last_rule):
    def add_a_word(blocks):
        for block in blocks:
            if isinstance(block, Paragraph):
                block.runs[0].text = block.runs[0].text.replace("words.", "words. Not so.")
        return blocks

    whole = convert(PAGE).markdown
    last_rule(add_a_word)
    result = convert(PAGE)
    assert (result.markdown, plain_texts(result)) == (whole, ["Last words."])


def raise_at_grants(blocks):
    if any("Grants" in block_text(block) for block in blocks):
        raise IndexError("no such column")
    return blocks


def test_an_exception_in_layout_costs_one_block_and_is_reported(last_rule):
    last_rule(raise_at_grants)
    with pytest.warns(LayoutWarning, match="IndexError: no such column"):
        result = convert(submission(document(PAGE.decode())))
    assert (result.audit.passed, result.audit.blocks_plain) == (True, 1)
    assert "|Sales|$8,410|" in result.markdown
    (fault,) = result.audit.layout_faults
    assert fault == "report.txt: IndexError: no such column (test_auditing.py, in raise_at_grants)"


def test_an_exception_in_layout_fails_a_test(last_rule):
    last_rule(raise_at_grants)
    with pytest.raises(LayoutWarning):
        convert(PAGE)


@pytest.mark.parametrize("needed", [(0,), (9,), (4, 5), (2, 7), (0, 9)])
def test_the_blocks_that_raise_together_are_found(needed):
    found = culprits(lambda start, stop: start <= needed[0] and needed[-1] < stop, 0, 10)
    assert found == (needed[0], needed[-1] + 1)


def test_output_that_cannot_be_mended_is_written_and_says_what_is_missing(monkeypatch, tmp_path):
    read = formats.read_text
    monkeypatch.setattr(formats, "read_text", lambda text: read(text.replace("Two.", "")))
    (tmp_path / "a.txt").write_bytes(submission(document("One.\nTwo.")))
    [outcome] = convert_all(tmp_path / "a.txt", tmp_path / "out")
    lines = (tmp_path / "out" / "a.txt.md").read_text("utf-8").split("\n")
    assert (outcome.status, outcome.audit.blocks_plain) == ("audit failed", 0)
    line = lines.index("One.") + 1
    assert outcome.causes == (f'report.txt: lost "Two." (page 1; Markdown line {line})',)


@pytest.mark.parametrize("reason", [Reason.COMPANION, Reason.GRAPHIC])
@pytest.mark.parametrize(
    "text",
    [
        "<XML>\n<assetData><assets/></assetData>\n</XML>",
        '<html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"><p>The report.</p></html>',
        "[X] Annual report",
        uuencoded(b"%PDF-1.4" + PNG),
    ],
)
def test_what_is_left_out_is_not_taken_on_trust(monkeypatch, reason, text):
    monkeypatch.setattr(filing, "reason_to_omit", lambda part: reason)
    audit = convert(submission(document(text, "XML", "a.xml"))).audit
    assert audit.missing == (f'lost "a.xml" was left out as {reason}, but is none',)

import pytest
from submissions_made import PNG, document, submission, uuencoded

from filingmill import convert, convert_all
from filingmill_builder.audit.envelope import audit_header
from filingmill_builder.convert import filing
from filingmill_builder.model.omissions import Reason
from filingmill_builder.readers.text import TextSource

HEADER = "FILED AS OF DATE:\t20240305\n<CIK>0009900301\n\tCITY:\tPORT ANSEL\nSROS:\t\n"
LINE = "Filed 2024-03-05; CIK 0009900301; address PORT ANSEL\n"


@pytest.mark.parametrize(
    ("old", "new"), [("03-05", "05-03"), ("0009900301", "00099003011"), (" ANSEL", "")]
)
def test_a_changed_header_value_is_caught(old, new):
    assert audit_header(HEADER, LINE).cells_kept == 3
    assert len(audit_header(HEADER, LINE.replace(old, new)).missing) == 1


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
    assert audit.missing == (f"a.xml was left out, but is no {reason}",)


def lose_a_line(monkeypatch, when):
    read = TextSource.read

    plain = iter([False, True])

    def lossy(source):
        result = read(source)
        if next(plain, None) in when:
            result.blocks[0].text = result.blocks[0].text.partition("\n")[0]
        return result

    monkeypatch.setattr(TextSource, "read", lossy)


def test_a_document_that_fails_is_written_again_plainly(monkeypatch):
    lose_a_line(monkeypatch, when=[False])
    result = convert(submission(document("One.\nTwo."), document("Three.")))
    assert "Two." in result.markdown
    assert (result.audit.passed, result.audit.plain) == (True, 1)


def test_a_fault_in_layout_costs_only_the_layout(monkeypatch):
    read = TextSource.read
    attempts = iter([lambda source: [][0], read])
    monkeypatch.setattr(TextSource, "read", lambda source: next(attempts)(source))
    result = convert(submission(document("One.")))
    assert ("One." in result.markdown, result.audit.passed, result.audit.plain) == (True, True, 1)


def test_output_that_fails_twice_is_still_written_and_says_what_is_missing(monkeypatch, tmp_path):
    lose_a_line(monkeypatch, when=[False, True])
    (tmp_path / "a.txt").write_bytes(submission(document("One.\nTwo.")))
    [outcome] = convert_all(tmp_path / "a.txt", tmp_path / "out")
    assert outcome.status == "audit failed"
    assert outcome.causes == ("report.txt: line lost, changed or moved: Two.",)
    assert "One." in (tmp_path / "out" / "a.txt.md").read_text("utf-8")

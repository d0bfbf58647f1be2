import base64
import tracemalloc
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from submissions_made import (
    ACCESSION,
    PNG,
    document,
    party,
    pdf,
    signed,
    submission,
    uuencoded,
    zipped,
)

from filingmill import InputError, convert
from filingmill_builder.base import limits
from filingmill_builder.base.body import Body
from filingmill_builder.model.metadata import Filer
from filingmill_builder.parse.submission.envelope import open_envelope
from filingmill_builder.parse.submission.transport import uudecode
from filingmill_builder.readers.submission import header_metadata

TAGGED = f"""<SUBMISSION>
<ACCEPTANCE-DATETIME>20240305161530
<ACCESSION-NUMBER>{ACCESSION}
<TYPE>8-K
<PUBLIC-DOCUMENT-COUNT>1
<PERIOD>20240301
<FILING-DATE>20240305
<FILER>
<COMPANY-DATA>
<CONFORMED-NAME>HALYARD ROPE CO
<CIK>0009900301
<ASSIGNED-SIC>2298
<ORGANIZATION-NAME>
</COMPANY-DATA>
</FILER>
{document("The loft was sold for $1,250.")}</SUBMISSION>
"""
XBRL = (
    '<XBRL>\n<?xml version="1.0"?><!-- made --><{0} xmlns="http://www.xbrl.org/2003/x"/>\n</XBRL>'
)
LETTER = [
    f"Paragraph {n} says that the rope walk made {n * 37} coils last year." for n in range(30)
]


def test_the_header_is_typed_metadata_and_a_few_lines():
    result = convert(submission())
    assert result.markdown == (
        "# HALYARD ROPE CO: 8-K\n\n"
        f"Accepted 2024-03-05 16:15:30; accession number {ACCESSION}; documents 1; "
        "period 2024-03-01; filed 2024-03-05\n\n"
        "Filer: HALYARD ROPE CO; CIK 0009900301; SIC CORDAGE & TWINE [2298]\n\n"
        "# 8-K\n\n```\nThe loft was sold for $1,250.\n```\n"
    )
    about = result.metadata
    assert (about.id, about.source, about.form_type) == (ACCESSION, "edgar", "8-K")
    assert about.filers == (Filer("filer", "HALYARD ROPE CO", "0009900301", "2298"),)
    assert (about.filing_date, about.period) == (date(2024, 3, 5), date(2024, 3, 1))
    assert about.accepted == datetime(2024, 3, 5, 21, 15, 30, tzinfo=UTC)
    assert about.url == f"https://www.sec.gov/Archives/edgar/data/9900301/{ACCESSION}.txt"
    assert about == header_metadata(Body.of(submission()))
    assert (result.audit.passed, result.audit.coverage, result.complete) == (True, 1.0, True)


@pytest.mark.parametrize("line_end", ["\n", "\r", "\r\n"])
def test_the_feeds_form_gives_the_same(line_end):
    feed, text = convert(TAGGED.replace("\n", line_end).encode()), convert(submission())
    assert feed.metadata == text.metadata
    assert feed.markdown == text.markdown.replace("CORDAGE & TWINE [2298]", "2298")


def test_pem_ims_and_a_doubled_header_change_nothing():
    clean = submission(document("Sales   10\n-----   --"))
    header = clean[: clean.index(b"<DOCUMENT>")]
    for variant in (signed(clean), clean.replace(b"SEC-", b"IMS-"), header + clean):
        assert convert(variant) == convert(clean)


def test_a_filing_is_about_its_issuer_and_lists_every_party():
    parties = party("REPORTING-OWNER", "Tarr Ione", "9900302") + party("ISSUER")
    about = convert(submission(form="4", parties=parties)).metadata
    assert (about.company, about.cik) == ("HALYARD ROPE CO", "0009900301")
    assert [(each.role, each.cik) for each in about.filers] == [
        ("reporting owner", "0009900302"),
        ("issuer", "0009900301"),
    ]


def test_series_and_classes_each_get_a_line():
    series = (
        "<SERIES-AND-CLASSES-CONTRACTS-DATA>\n<MERGER-SERIES-AND-CLASSES-CONTRACTS>\n<MERGER>\n"
        "<TARGET-DATA>\n<CIK>0009900309\n<SERIES>\n<SERIES-ID>S000099001\n<SERIES-NAME>Hemp Fund\n"
        "<CLASS-CONTRACT>\n<CLASS-CONTRACT-ID>C000099002\n<CLASS-CONTRACT-NAME>Class A\n"
        "<CLASS-CONTRACT-TICKER-SYMBOL>HMPAX\n</CLASS-CONTRACT>\n</SERIES>\n</TARGET-DATA>\n"
        "</MERGER>\n</MERGER-SERIES-AND-CLASSES-CONTRACTS>\n</SERIES-AND-CLASSES-CONTRACTS-DATA>\n"
    )
    result = convert(submission(parties=party() + series))
    line = "Target series: S000099001, Hemp Fund; class C000099002, Class A, ticker HMPAX\n"
    assert line in result.markdown
    assert result.metadata.cik == "0009900301"
    assert result.audit.passed


def test_an_access_code_in_the_header_is_left_out_and_recorded():
    result = convert(TAGGED.replace("<ASSIGNED", "<CCC>k3y#word\n<ASSIGNED").encode())
    assert "k3y" not in result.markdown + repr(result.audit)
    assert [each.text for each in result.audit.omissions] == ["<CCC>"]


def test_documents_have_headings_and_spans_in_filing_order():
    exhibit = document("<html><h1>Lease</h1><p>Ten years.</p></html>", "EX-10", "a.htm", "LOFT")
    result = convert(submission(document("Report."), exhibit))
    assert [(d.type, d.file_name, d.source_format) for d in result.documents] == [
        ("8-K", "report.txt", "text"),
        ("EX-10", "a.htm", "html"),
    ]
    assert [result.markdown[d.start : d.end] for d in result.documents] == [
        "# 8-K\n\n```\nReport.\n```\n",
        "# EX-10: LOFT\n\n## Lease\n\nTen years.\n",
    ]


def test_a_bare_document_keeps_its_envelope_out_of_the_text():
    result = convert(document("<html><p>Ten years.</p></html>", "EX-10", "a.htm").encode())
    assert (result.markdown, result.metadata.form_type) == ("Ten years.\n", "EX-10")


@pytest.mark.parametrize(
    ("kind", "text", "reason"),
    [
        ("GRAPHIC", uuencoded(PNG), "graphic"),
        ("EX-99", uuencoded(PNG), "graphic"),
        ("EX-101.LAB", XBRL.format("linkbase"), "companion file"),
        ("EX-2.01.SCH", XBRL.format("schema"), "companion file"),
        ("XML", XBRL.format("xbrl"), "companion file"),
        ("XML", '<html><link href="include/report.css"><p>Cover</p></html>', "companion file"),
        ("XML", "/* Updated */\n.report td {}", "companion file"),
        ("JSON", '{\n "instance": {}}', "companion file"),
        ("ZIP", uuencoded(zipped({"a": "b"})), "companion file"),
    ],
)
def test_companions_and_graphics_are_left_out_and_recorded(kind, text, reason):
    result = convert(submission(document("Report."), document(text, kind, "made.bin")))
    assert [(each.reason, each.text) for each in result.audit.omissions] == [(reason, "made.bin")]
    assert (len(result.documents), result.audit.passed, result.complete) == (1, True, True)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("EX-102", "<XML>\n<assetData><assets><note>hawser</note></assets></assetData>\n</XML>"),
        ("XML", '<XML>\n<?xml version="1.0"?><edgarSubmission>hawser</edgarSubmission>\n</XML>'),
        ("EX-101", "<html><p>The hawser agreement.</p></html>"),
        ("GRAPHIC", "A picture of a hawser was here."),
        ("GRAPHIC", uuencoded(pdf("The hawser"))),
        ("EX-99", uuencoded(b"The hawser, as encoded text.\n")),
        ("EX-2.01.INS", '<?xml version="1.0"?><xbrl><Payee>hawser</Payee></xbrl>'),
    ],
)
def test_a_type_alone_leaves_nothing_out(kind, text):
    result = convert(submission(document("Report."), document(text, kind)))
    assert "hawser" in result.markdown
    assert (result.audit.omissions, result.audit.passed) == ((), True)


@pytest.mark.parametrize("data", [b"%PDF-1.4\nbroken", zipped({"word/document.xml": "<w/>"})])
def test_an_attachment_that_cannot_be_read_leaves_a_notice(data):
    broken = document(uuencoded(data), "EX-99", "rider.pdf")
    result = convert(submission(broken, document("Still here.")))
    assert "Not read: rider.pdf" in result.markdown
    assert "Still here." in result.markdown
    assert "begin 644" not in result.markdown
    assert (result.complete, result.audit.passed) == (False, True)
    assert result.unread[0].startswith("rider.pdf: ")


@pytest.mark.parametrize("is_copy", [True, False])
def test_a_pdf_is_left_out_only_if_it_repeats_the_html(is_copy):
    html = document("<html>" + "".join(f"<p>{line}</p>" for line in LETTER), name="a.htm")
    lines = LETTER if is_copy else [line.replace("made ", "made 9") for line in LETTER]
    copy = document(f"<PDF>\n{uuencoded(pdf(*lines))}\n</PDF>", name="a.pdf")
    result = convert(submission(copy, html))
    assert result.markdown.count("Paragraph 12 ") == (1 if is_copy else 2)
    assert [each.text for each in result.audit.omissions] == ["a.pdf"] * is_copy


@pytest.mark.parametrize("is_readable", [True, False])
def test_the_text_extract_of_a_letter_gives_way_to_its_pdf(is_readable):
    letter = uuencoded(pdf(*LETTER) if is_readable else pdf())
    extract = document("\n".join(LETTER), "TEXT-EXTRACT", "a.txt")
    result = convert(submission(document(f"<PDF>\n{letter}\n</PDF>", "LETTER", "a.pdf"), extract))
    assert result.markdown.count("Paragraph 12 ") == 1
    assert [each.text for each in result.audit.omissions] == ["a.txt"] * is_readable


@pytest.mark.parametrize(
    ("kind", "description", "heading"),
    [("4", "FORM 4", "Form 4"), ("EX-9.1", "Exhibit 9.1", "EX-9.1"), ("", "", "report.txt")],
)
def test_a_heading_does_not_repeat_itself(kind, description, heading):
    result = convert(submission(document("A.", kind, description=description)))
    assert f"\n# {heading}\n" in result.markdown


@given(st.binary(max_size=200))
def test_uuencoding_survives_stripped_spaces(data):
    assert uudecode(Body.of(uuencoded(data).encode())).read() == data


def test_a_download_cut_anywhere_is_never_complete():
    whole = submission(document("First words."), document("Last words.", "EX-99"))
    for end in range(20, whole.rindex(b"</TEXT>")):
        result = convert(whole[:end])
        assert "cut off" in result.unread[0]
        assert "Not read" in result.markdown
    assert "Last wor" in convert(whole[: whole.rindex(b"ds.")]).markdown


def test_quoted_tags_and_stray_text_are_kept():
    quoting = document("Close with </DOCUMENT> or </TEXT> and go on.")
    result = convert(submission(quoting + "A stray remark.\n"))
    assert "Close with </DOCUMENT> or </TEXT> and go on." in result.markdown
    assert "A stray remark." in result.markdown


def test_two_submissions_in_one_file_are_refused():
    with pytest.raises(InputError, match="more than one submission"):
        convert(submission() + submission(accession="0009900301-24-000008"))


def test_a_submission_on_disk_is_scanned_and_not_loaded(tmp_path):
    picture = uuencoded(PNG + bytes(range(256)) * 16_000)
    data = submission(*[document(picture, "GRAPHIC")] * 3, document("After the pictures."))
    (tmp_path / "big.txt").write_bytes(data)
    tracemalloc.start()
    parts = open_envelope(Body.of(str(tmp_path / "big.txt"))).parts
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) / 4
    assert [p.body.read() for p in parts] == [
        p.body.read() for p in open_envelope(Body.of(data)).parts
    ]


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    result = convert(submission(document("word " * 300), document("Small.")))
    assert "larger than the limit" in result.unread[0]
    assert "Small." in result.markdown
    monkeypatch.setattr(limits, "DOCUMENTS", 2)
    with pytest.raises(InputError, match="more than 2 documents"):
        convert(submission(*[document("x")] * 3))


def test_the_examples_pass_their_audits(examples):
    for path in (examples / "filings").iterdir():
        result = convert(path)
        assert (result.audit.missing, result.audit.plain, result.unread) == ((), 0, ())
    assert len(convert(examples / "filings" / "quillhaven-10-K.txt").tables) >= 12


@pytest.mark.parametrize("folder", ["legacy", "feed", "pdf"])
def test_real_submissions(corpus, folder):
    for path in sorted((corpus / "edgar" / folder).iterdir()):
        if path.stat().st_size < 300_000:
            result = convert(path)
            assert (path.name, result.audit.missing, result.audit.plain) == (path.name, (), 0)
            assert path.suffix == ".paper" or result.metadata.id in path.name


def test_a_picture_inside_a_form_is_recorded_and_leaves_the_filing_complete():
    picture = base64.b64encode(PNG + bytes(300)).decode()
    result = convert(
        "<edgarSubmission><name>Halyard</name><document><conformedName>a.png</conformedName>"
        f"<conformedDocumentType>GRAPHIC</conformedDocumentType><contents>{picture}</contents>"
        "</document></edgarSubmission>".encode()
    )
    assert (result.complete, result.audit.passed) == (True, True)
    assert "graphic" in [omission.reason for omission in result.audit.omissions]

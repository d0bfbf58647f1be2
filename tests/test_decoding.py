"""Bytes to text, in every format that is text."""

import pytest
from hangul import dart
from submissions_made import document, submission

import filingmill
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError

WESTERN = ["x,y\n" * 300 + "the Company’s", "<td>—</td><td>\xa0</td>" * 50, "Société €5", "£3.1 m"]
KOREAN = "매출액이 늘었습니다"
SENTENCE = "Société Brightwater’s barges — all twelve — cost £3.1 million."
PAGE = '<html><head><meta charset="{}"></head><body><p>{}</p><p>@ Leases.</p></body></html>'
# Long enough to be decoded in several pieces.
FORM = (
    '<?xml version="1.0" encoding="{}"?>\n<r>' + "<n>12</n>\n" * 30_000 + "<a>{}</a><b>@ x</b></r>"
)
HWPML = (
    '<?xml version="1.0" encoding="UTF-8"?><HWPML Version="2.8"><BODY><SECTION>'
    f"<P><TEXT><CHAR>{KOREAN} @ 끝</CHAR></TEXT></P></SECTION></BODY></HWPML>"
)


def markdown(data):
    result = filingmill.convert(data)
    assert result.audit.passed
    return result.markdown


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "legacy"])
@pytest.mark.parametrize("text", [*WESTERN, f"<p>{KOREAN} 1,000</p>"])
def test_text_comes_back_however_it_was_saved(text, encoding):
    if encoding == "legacy":
        encoding = "cp949" if KOREAN in text else "cp1252"
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("template", [PAGE, FORM], ids=["html", "xml"])
@pytest.mark.parametrize(
    ("encoding", "stray"), [("utf-8", b"\x92"), ("windows-1252", b"\x81\x90\x9d")]
)
def test_stray_bytes_cost_only_themselves(template, encoding, stray):
    data = template.format(encoding, SENTENCE).encode(encoding).replace(b"@", stray)
    assert SENTENCE in markdown(data)


def test_a_stray_byte_in_one_document_of_a_submission_costs_only_itself():
    page = PAGE.format("utf-8", SENTENCE)
    data = submission(document(page, name="a.htm"), document(SENTENCE, "EX-99"))
    assert markdown(data.replace(b"@", b"\x92")).count(SENTENCE) == 2


@pytest.mark.parametrize("stray", [b"\x81", b"\x90", b"\x9d"])
def test_undefined_bytes_do_not_refuse_a_text(stray):
    text = "The Company’s barges — all twelve — are “insured”."
    assert text in markdown(text.encode("cp1252") + b"\n" + stray + b" Leases.\n")


def test_a_stray_byte_costs_only_itself_in_korean_formats():
    assert KOREAN in markdown(HWPML.encode().replace(b"@", b"\xff"))
    assert KOREAN in markdown(dart(f"<P>{KOREAN} @ 끝</P>").encode("cp949").replace(b"@", b"\xff"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
@pytest.mark.parametrize("template", [PAGE, FORM], ids=["html", "xml"])
def test_a_byte_order_mark_overrules_an_old_declaration(template, encoding):
    assert SENTENCE in markdown(template.format("windows-1252", SENTENCE).encode(encoding))


def test_an_exchange_notice_is_read_whatever_it_declares():
    page = PAGE.format("euc-kr", KOREAN).replace("<p>", '<p class="xforms_title">', 1)
    assert KOREAN in markdown(page.encode())


@pytest.mark.parametrize(
    "data",
    [HWPML.encode("cp949"), dart(f"<P>{KOREAN * 9} @</P>").encode().replace(b"@", b"\xff")],
    ids=["hwpml", "dart"],
)
def test_korean_text_that_would_be_illegible_is_refused(data):
    with pytest.raises(InputError, match="save it as UTF-8"):
        filingmill.convert(data)

"""DART's XML, its zips and its viewer's pages."""

from datetime import date

import pytest
from hangul import dart
from submissions_made import zipped

import filingmill
from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.dart import parse_xml
from filingmill_builder.readers.dart_xml import read_blocks

SECTION = (
    '<SECTION-1><TITLE ATOC="Y">재무상태표</TITLE><P>R&D 비용은 <당기> 기준&cr;둘째 줄</P>'
    '<TABLE BORDER="0"><TBODY><TR><TU>(단위: 원)</TU></TR></TBODY></TABLE>'
    '<TABLE BORDER="1"><THEAD><TR><TH>과목</TH><TH>당기</TH></TR></THEAD>'
    "<TBODY><TR><TD>현금</TD><TE>1,200</TE></TR><TR><TD>재고</TD><TE>(30)</TE></TR></TBODY></TABLE>"
    "<LIBRARY><P>감싼 글</P></LIBRARY><COMMENT>편집기 안내</COMMENT></SECTION-1>"
)
TABLE = "|과목|당기|\n|-|-|\n|현금|1,200|\n|재고|(30)|"


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_xml_that_is_not_well_formed_loses_nothing_whatever_it_declares(encoding):
    result = filingmill.convert(dart(SECTION).encode(encoding))
    text = result.markdown.replace("**", "")

    assert (result.audit.missing, result.audit.plain) == ((), 0)
    assert "# 재무상태표\n\nR&D 비용은 <당기> 기준" in text
    assert f"(단위: 원)\n\n{TABLE}\n\n감싼 글" in text
    assert "둘째 줄" in text
    assert "편집기" not in text
    filing = result.metadata
    assert (filing.source, filing.company, filing.form_type) == ("dart", "한빛방직", "감사보고서")


def test_a_zip_is_one_filing_with_its_main_document_first():
    members = {
        "20240315000123_00761.xml": dart("<P>붙임 글</P>", "연결감사보고서").encode(),
        "20240315000123.xml": dart(SECTION, "사업보고서").encode(),
    }

    result = filingmill.convert(zipped(members))

    assert result.markdown.index("재무상태표") < result.markdown.index("붙임 글")
    assert (result.metadata.id, result.metadata.filing_date) == (
        "20240315000123",
        date(2024, 3, 15),
    )


def test_a_viewers_page_has_its_sections_as_headings():
    page = (
        '<html><head><link href="/css/report_xml.css"></head><body>'
        '<p class="section-1">재무상태표</p>'
        "<table><thead><tr><th>과목<th>당기</thead>"
        "<tr><td>현금<td>1,200<tr><td>재고<td>(30)</table></body>"
    )
    assert filingmill.convert(page.encode("cp949")).markdown.replace("**", "") == (
        f"## 재무상태표\n\n{TABLE}\n"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (dart(SECTION)[:-60], "truncated"),
        ("<result><status>020</status><message>한도 초과</message></result>", "020, 한도 초과"),
    ],
    ids=["truncated", "error"],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        filingmill.convert(text.encode())


def test_blank_lines_in_a_cell_are_counted():
    cell = "<TD>&cr;1,388&cr;20&cr;&cr;&cr;3,064&cr;<P></P><P>5&cr;</P><P>6</P></TD>"
    [table] = read_blocks(parse_xml(dart(f"<TABLE><TR>{cell}</TR></TABLE>")))
    lines = [(line.blank_before, line.text) for line in table.rows[0][0].blocks]
    assert lines == [(1, "1,388\n20"), (2, "3,064"), (1, "5"), (0, "6")]


def test_a_mistyped_size_in_the_viewers_style_sheet_hides_nothing():
    page = (
        '<html><head><link href="/css/report_xml.css"><style>.TD {FONT-SIZE:12p}</style></head>'
        '<body><p>재무제표</p><p class="TD">현금은 1,200원입니다.</p></body>'
    )
    filing = filingmill.convert(page.encode())
    assert "1,200원" in filing.markdown
    assert (filing.audit.passed, filing.audit.plain) == (True, 0)

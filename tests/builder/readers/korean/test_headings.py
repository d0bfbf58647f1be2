"""Headings in Korean text, whatever its container."""

import pytest
from hangul import dart, hwp, hwpx, outlined, paragraph, paragraph_records, run

import filingmill

TEXT = "당사는 직물을 만들어 국내외 거래처에 판매하고 있습니다."
LONG = " ".join([TEXT] * 3)


def in_html(lines):
    return f"<html><body>{''.join(f'<p>{line}</p>' for line in lines)}</body></html>".encode()


def in_hwpx(lines):
    return hwpx(*[line if line.startswith("<hp:p") else paragraph(line) for line in lines])


def bold(text):
    return paragraph(run(text, bold=True))


def headings(data):
    filing = filingmill.convert(data)
    assert (filing.audit.passed, filing.audit.plain) == (True, 0)
    return [line for line in filing.markdown.split("\n") if line.startswith("#")]


def notes(*lines):
    body = "".join(f"<P>{line}</P>" for line in lines)
    return dart(f"<SECTION-1><TITLE>주석</TITLE>{body}</SECTION-1>").encode()


@pytest.mark.parametrize(
    "container", [in_html, in_hwpx, lambda lines: hwp(b"".join(map(paragraph_records, lines)))]
)
def test_the_ladder_of_numbers_gives_the_levels(container):
    ladder = [
        *["# 제1장 총칙", "## Ⅰ. 개요: 회사의 사업", "### 1. 목적", "#### 가. 범위"],
        *["##### (1) 국내", "##### (2) 해외", "#### 나. 기간", "### 2. 방법", "# 제2장 보칙"],
    ]
    lines = [line for title in ladder for line in (title.lstrip("# "), TEXT)]
    assert headings(container(lines)) == ladder


def test_entries_of_the_contents_are_no_headings():
    contents = ["목 차", bold("1. 목적"), bold("2. 과업범위")]
    body = [bold("1. 목적"), LONG, bold("2. 과업범위 : 지시서 참고"), LONG]
    assert headings(in_hwpx(contents + body)) == ["# 1. 목적", "# 2. 과업범위 : 지시서 참고"]


def test_a_chapters_title_page_only_lists_its_sections():
    titles = ["1. 목적", "2. 범위", "3. 방법"]
    body = [line for title in titles for line in (bold(title), TEXT)]
    lines = [bold("Ⅰ. 서론"), *map(bold, titles), bold("Ⅰ. 서론"), *body]
    assert headings(in_hwpx(lines)) == ["# Ⅰ. 서론", *(f"## {title}" for title in titles)]


def test_a_running_head_and_a_footnote_are_no_headings():
    inside = "<hp:ctrl><hp:{0}><hp:subList>{1}</hp:subList></hp:{0}></hp:ctrl>".format
    number = '<hp:ctrl><hp:autoNum numType="FOOTNOTE" num="1"/></hp:ctrl>'
    note = inside("footNote", paragraph(number, " 제3장 보칙"))
    assert headings(in_hwpx([paragraph(inside("header", bold("제1장 총칙")), TEXT, note)])) == []


def test_a_short_clause_among_sentences_is_no_heading():
    clauses = [f"1. {TEXT}", bold("2. 다음 식"), TEXT, f"3. {TEXT}", f"4. {TEXT}"]
    assert headings(in_hwpx(clauses)) == []
    assert headings(in_hwpx([outlined(text, 1) for text in [TEXT, "다음 식", TEXT, TEXT]])) == []


def test_a_title_is_parted_from_the_line_under_it():
    titled = paragraph(run("가. 범위<hp:lineBreak/>", bold=True), TEXT)
    assert headings(in_hwpx([titled])) == ["# 가. 범위"]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("1. 재고자산", "당사는 총평균법을 씁니다."),
        ("1. 차입금", "당기말 현재 내역은 다음과 같습니다."),
        ("1. 유형자산", "(1) 변동은 다음과 같습니다."),
        ("1. 충당부채", "충당부채는 최선의 추정치입니다."),
        ("1. 금융자산의 손상", "금융자산의 손실은 매년 평가합니다."),
    ],
)
def test_a_note_title_that_runs_into_its_text_is_a_heading(title, text):
    filing = filingmill.convert(notes(title + text))
    assert filing.markdown.replace("\\", "") == f"## 주석\n\n### {title}\n\n{text}\n"
    assert filing.note("1").title == title


@pytest.mark.parametrize(
    "sentence",
    [
        "(1) 연결회사는 직물을 만듭니다.",
        "(1) 차입금 중 장기차입금은 다음과 같습니다.",
        "(1) 계약의 해당사가 정합니다.",
        "(1) 상기의연결회사는 직물을 만듭니다.",
    ],
)
def test_a_numbered_sentence_is_left_whole(sentence):
    assert filingmill.convert(notes(sentence)).markdown == f"## 주석\n\n{sentence}\n"


def test_a_plain_title_in_a_note_is_a_heading_unless_it_only_continues_one():
    lines = ["2. 회계정책", "(1) 수익", TEXT, "2. 회계정책, 계속 :", TEXT]
    assert headings(notes(*lines)) == ["## 주석", "### 2. 회계정책", "#### (1) 수익"]

"""The audit of Korean formats: what it lets move, and what it notices."""

import re

import pytest
from hangul import cell, dart, hwp, hwpx, paragraph, paragraph_records, table, table_records

import filingmill
from filingmill_builder.base.body import Body
from filingmill_builder.convert.formats import Source
from filingmill_builder.model.reading import Options

BUDGET = [["구분", "예산", "집행"], ["인건비", "1,200", "900"], ["운영비", "300", "250"]]
RATES = [["등급", "요율"], ["일반", "1.5"], ["우대", "0.7"]]
FIRST, LAST = "올해 예산은 15% 늘었다.", "문의는 총무과로 한다."
ROWS = "".join(f"<TR>{''.join(f'<TD>{text}</TD>' for text in row)}</TR>" for row in BUDGET)
SOURCES = {
    "hwpx": hwpx(paragraph(FIRST), paragraph(table(*BUDGET)), paragraph(LAST)),
    "hwp": hwp(paragraph_records(FIRST) + table_records(*BUDGET) + paragraph_records(LAST)),
    "dart": dart(f"<P>{FIRST}</P><TABLE>{ROWS}</TABLE><P>{LAST}</P>").encode(),
}


def passes(data, markdown, kind="hwpx"):
    return Source(Body.of(data), kind, Options()).audit(markdown).passed


def converted(data):
    filing = filingmill.convert(data)
    assert (filing.audit.passed, filing.audit.plain) == (True, 0)
    return filing.markdown


def swapped(text, one, other):
    assert one in text and other in text
    return text.replace(one, "\0").replace(other, one).replace("\0", other)


@pytest.mark.parametrize("kind", SOURCES)
@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace("늘었다", "늘지 않았다"),
        lambda text: text.replace("15%", "-15%"),
        lambda text: text.replace("|900|", "|(900)|"),
        lambda text: text.replace("|운영비", "|여비|10|5|\n|운영비"),
        lambda text: text + "\n" + LAST,
        lambda text: swapped(text, FIRST, LAST),
        lambda text: swapped(text, "1,200", "900"),
        lambda text: swapped(text, "|예산", "|집행"),
        lambda text: text.replace("\n|운영비", "\n\n|-|-|-|\n|운영비"),
    ],
)
def test_damage_is_noticed(kind, damage):
    markdown = converted(SOURCES[kind])
    assert passes(SOURCES[kind], markdown, kind)
    assert not passes(SOURCES[kind], damage(markdown), kind)


def inside(kind, text):
    return f"<hp:ctrl><hp:{kind}><hp:subList>{paragraph(text)}</hp:subList></hp:{kind}></hp:ctrl>"


def test_a_footnote_follows_its_paragraph_and_an_endnote_closes_the_document():
    notes = inside("endNote", "미주 글") + inside("footNote", "각주 글")
    data = hwpx(paragraph(FIRST, notes, inside("hiddenComment", "검토 메모")), paragraph(LAST))
    markdown = converted(data)

    assert markdown.split("\n\n")[1:] == ["각주 글", LAST, "미주 글\n"]
    assert not passes(data, swapped(markdown, "각주 글", "미주 글"))
    assert not passes(data, markdown + "\n검토 메모\n")
    assert [one.text for one in filingmill.convert(data).audit.omissions] == ["검토 메모"]


NESTED = hwpx(
    paragraph(table(["항목", "내용"], ["수수료", table(*RATES)], ["예산안", table(*BUDGET)])),
    paragraph(LAST),
)


def test_an_inner_table_follows_its_outer_one_under_its_reference():
    blocks = re.split("\n\n+", converted(NESTED))
    assert "|수수료|[내부 표 1]|\n|예산안|[내부 표 2]|" in blocks[0]
    assert blocks[1].startswith("[내부 표 1] 수수료") and "|일반|1.5|" in blocks[2]
    assert blocks[3].startswith("[내부 표 2] 예산안") and "|운영비|300|250|" in blocks[4]


@pytest.mark.parametrize("order", ["014325", "012534", "034125", "01234", "02345"])
def test_an_inner_table_may_stand_nowhere_else(order):
    blocks = converted(NESTED).split("\n\n")
    assert not passes(NESTED, "\n\n".join(blocks[int(at)] for at in order))


def test_an_inner_table_keeps_its_cell_its_label_and_its_figures():
    markdown = converted(NESTED)
    assert not passes(NESTED, swapped(markdown, "|[내부 표 1]|", "|[내부 표 2]|"))
    assert not passes(NESTED, markdown.replace("] 수수료", "] 예산안"))
    assert not passes(NESTED, swapped(markdown, "1.5", "0.7"))


def test_a_tick_beside_a_dash_keeps_its_own_cell():
    rows = [["구분", "4.1", "4.2"], ["가설", "-", "x"], ["철거", "x", "-"]]
    assert "|가설|-|x|" in converted(hwpx(paragraph(table(*rows))))


def test_merged_cells_beside_equal_ones_pass_in_gfm_and_are_still_checked():
    data = hwpx(
        paragraph(
            table(
                ["구분", "시험", "방법", "빈도"],
                [cell("석재", 1, 0, rowspan=2), cell("삭제", 1, 1, colspan=2), cell("삭제", 1, 3)],
                [cell("삭제", 2, 1), cell("육안", 2, 2, colspan=2)],
            )
        )
    )
    filing = filingmill.convert(data, dialect="gfm")

    assert "|석재|삭제|삭제|삭제|\n|석재|삭제|육안|육안|" in filing.markdown
    assert (filing.audit.passed, filing.audit.plain) == (True, 0)
    assert not passes(data, filing.markdown.replace("|삭제|육안|", "|삭제|삭제|"))

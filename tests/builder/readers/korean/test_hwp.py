"""HWP 5, HWPX and HWPML."""

import zlib

import pytest
from hangul import (
    cell,
    hwp,
    hwpx,
    outlined,
    paragraph,
    paragraph_records,
    run,
    table,
    table_records,
)

import filingmill
from filingmill_builder.base.errors import InputError
from filingmill_builder.parse.hwp import parse_hwpx
from filingmill_builder.parse.unpacking import Allowance
from filingmill_builder.readers.hwp import read_hwp

BUDGET = [["구분", "예산", "집행"], ["인건비", "1,200", "900"], ["운영비", "300", "250"]]
WRITTEN = "|구분|예산|집행|\n|-|-|-|\n|인건비|1,200|900|\n|운영비|300|250|\n"


def markdown(data):
    result = filingmill.convert(data)
    assert (result.audit.missing, result.audit.plain) == ((), 0)
    return result.markdown


def test_a_label_and_its_numbers_stay_on_one_line():
    assert markdown(hwpx(paragraph(table(*BUDGET)))) == WRITTEN


def test_the_binary_format_gives_the_same():
    assert (
        markdown(hwp(table_records(*BUDGET) + paragraph_records("끝 12"))) == WRITTEN + "\n끝 12\n"
    )


def test_hwpml_gives_the_same():
    rows = "".join(
        "<ROW>"
        + "".join(
            f'<CELL ColAddr="{x}" RowAddr="{y}" ColSpan="1" RowSpan="1">'
            f"<PARALIST><P><TEXT><CHAR>{text}</CHAR></TEXT></P></PARALIST></CELL>"
            for x, text in enumerate(row)
        )
        + "</ROW>"
        for y, row in enumerate(BUDGET)
    )
    body = f"<BODY><SECTION><P><TEXT><TABLE>{rows}</TABLE></TEXT></P></SECTION></BODY>"
    assert markdown(f"<HWPML Version='2.8'>{body}</HWPML>".encode()) == WRITTEN


def test_merged_cells_keep_their_spans():
    rows = [
        [cell("구분", 0, 0, rowspan=2), cell("금액", 0, 1, colspan=2)],
        [cell("예산", 1, 1), cell("집행", 1, 2)],
        BUDGET[1],
    ]
    assert markdown(hwpx(paragraph(table(*rows)))).startswith(
        "|구분|금액||\n|^^|예산|집행|\n|-|-|-|"
    )


def test_a_one_cell_frame_is_prose_and_gives_up_its_table():
    assert markdown(hwpx(paragraph(table(["안내 말씀입니다."])))) == "안내 말씀입니다.\n"
    assert markdown(hwpx(paragraph(table([table(*BUDGET)])))) == WRITTEN


def test_styles_notes_text_boxes_and_equations():
    inside = "<hp:{0}><hp:{1}><hp:subList>{2}</hp:subList></hp:{1}></hp:{0}>".format
    note = inside("ctrl", "footNote", paragraph("잠정치"))
    box = inside("rect", "drawText", paragraph("상자 글"))
    equation = "<hp:equation><hp:script>a over b</hp:script></hp:equation>"

    written = markdown(
        hwpx(
            paragraph("올해 ", run("매출", bold=True), "은 늘었다.", note), paragraph(box, equation)
        )
    )

    assert written.startswith("올해 **매출**은 늘었다.")
    assert all(part in written for part in ("잠정치", "상자 글", r"$`\frac{a}{b}`$"))


def test_an_outline_with_no_numbering_gets_the_word_processors_own():
    body = paragraph("자기주식을 취득합니다.")
    titles = [outlined("목적", 1), outlined("배경", 2), outlined("수량", 1)]
    written = markdown(hwpx(*(title + body for title in titles)))
    assert [line for line in written.split("\n") if "#" in line] == [
        "# 1. 목적",
        "## 가. 배경",
        "# 2. 수량",
    ]


def test_blank_lines_in_a_cell_are_counted():
    lines = ["", "1,388", "", " ", "3,064<hp:lineBreak/><hp:lineBreak/>5"]
    stacked = "".join(map(paragraph, lines))
    [read] = read_hwp(parse_hwpx(hwpx(paragraph(table([stacked]))))).blocks
    found = [(line.blank_before, line.text) for line in read.rows[0][0].blocks]
    assert found == [(1, "1,388"), (2, "3,064"), (1, "5")]


def test_blocks_know_their_paragraph():
    data = hwpx(paragraph("하나"), paragraph(""), paragraph("둘", table(*BUDGET)))
    blocks = read_hwp(parse_hwpx(data)).blocks
    assert [(block.origin, block.origin_end) for block in blocks] == [(0, 1), (2, 3), (2, 3)]


def test_private_use_characters_become_standard_ones():
    typed = "이하 \U000f0852회사\U000f0853 \uf0fe \U000f02b1 \uf53a글 \U000f0fff"
    assert markdown(hwpx(paragraph(typed))) == "이하 “회사” ☑ ① \u1112\u119e\u11ab글 \U000f0fff\n"


def test_content_decides_the_format(tmp_path):
    (tmp_path / "공고.PDF").write_bytes(hwpx(paragraph(table(*BUDGET))))
    assert filingmill.convert(tmp_path / "공고.PDF").markdown == WRITTEN


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (hwpx(paragraph("글"))[:-40], "truncated|damaged"),
        (hwpx(paragraph("글"), **{"META-INF/manifest.xml": "<encryption-data/>"}), "password"),
        (hwpx(paragraph("가" * 7_000_000)), "unpacks to more than"),
        (b"HWP Document File V3.00 \x1a\x01\x02\x03\x04\x05" + bytes(200), "HWP 3"),
    ],
    ids=["truncated", "password", "bomb", "hwp3"],
)
def test_what_cannot_be_read_is_refused_by_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        filingmill.convert(data)


def test_a_compressed_stream_is_refused_before_it_is_unpacked_whole():
    with pytest.raises(InputError, match="unpacks to more than"):
        Allowance().inflate(zlib.compress(bytes(40_000_000), wbits=-15), "Section0")


def test_a_cut_record_is_refused():
    with pytest.raises(InputError, match="truncated"):
        filingmill.convert(hwp(table_records(*BUDGET)[:-3]))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("locked_password_12345.hwp", "password"),
        ("locked_password_123456.hwpx", "password"),
        ("old_hwp3.hwp", "HWP 3"),
        ("error_014.zip", "OpenDART error.*014"),
    ],
)
def test_real_refusals(corpus, name, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        filingmill.convert(corpus / "korea" / "refuse" / name)

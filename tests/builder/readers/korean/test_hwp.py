"""HWP 5, HWPX and HWPML."""

import zlib

import pytest
from hangul import cell, hwpx, paragraph, paragraph_records, run, table, table_records

import filingmill
from filingmill_builder.audit.compare import compare
from filingmill_builder.audit.hwp import witness_of
from filingmill_builder.base.errors import InputError
from filingmill_builder.layout import lay_out
from filingmill_builder.parse.hwp.container import Streams
from filingmill_builder.parse.unpacking import Allowance
from filingmill_builder.readers.hwp.binary import HwpSource
from filingmill_builder.writers.markdown import write

BUDGET = [["구분", "예산", "집행"], ["인건비", "1,200", "900"], ["운영비", "300", "250"]]
WRITTEN = "|구분|예산|집행|\n|-|-|-|\n|인건비|1,200|900|\n|운영비|300|250|\n"


def markdown(data):
    result = filingmill.convert(data)
    assert (result.audit.missing, result.audit.plain) == ((), 0)
    return result.markdown


def test_a_label_and_its_numbers_stay_on_one_line():
    assert markdown(hwpx(paragraph(table(*BUDGET)))) == WRITTEN


def test_the_binary_format_gives_the_same_and_is_audited():
    source = HwpSource(Streams(b"", [table_records(*BUDGET) + paragraph_records("끝 12")]))
    written = write(lay_out(source.read()))
    witness = witness_of(source.sections, source.styles.labelled())

    assert written == WRITTEN + "\n끝 12\n"
    assert compare(witness, written, []).passed
    assert not compare(witness, written.replace("1,200|900", "900|1,200"), []).passed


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
    assert all(part in written for part in ("잠정치", "상자 글", "a over b"))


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
        HwpSource(Streams(b"", [table_records(*BUDGET)[:-3]])).read()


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

"""Charts as tables."""

import base64
import struct
import zlib

import pytest
from hangul import compound_file, hwp, hwpx, object_records, paragraph, record

import filingmill

SALES = "| |매출|이익|\n|-|-|-|\n|상반기|4.4|1|\n|하반기|1200| |\n"


def points(part, values, code=""):
    listed = "".join(f'<pt idx="{at}"><v>{v}</v></pt>' for at, v in enumerate(values) if v)
    return f"<{part}><ref>{code and f'<formatCode>{code}</formatCode>'}{listed}</ref></{part}>"


def series(name, *parts):
    return f"<ser>{points('tx', [name])}{''.join(parts)}</ser>"


def chart(*all_series, title="", axes=""):
    plot = f"<plotArea><barChart>{''.join(all_series)}</barChart>{axes}</plotArea>"
    return f'<chartSpace xmlns="urn:chart"><chart>{title}{plot}</chart></chartSpace>'


def titled(text):
    return f"<title><p><r><t>{text}</t></r></p></title>"


HALVES = points("cat", ["상반기", "하반기"])
OFFICE_CHART = chart(
    series("매출", HALVES, points("val", ["4.4000000000000004", "1200"], "General")),
    series("이익", HALVES, points("val", ["1", ""], "General")),
)


def old_chart(rows):
    known, count = [], iter(range(1000))

    def classes(*names):
        data = b""
        for name in names:
            first = b"" if name in known else struct.pack("<H", len(name) + 1) + name + b"\0\1\0"
            known.extend([name] if first else [])
            data += struct.pack("<I", known.index(name)) + first
        return data

    def value(item):
        if item is None:
            return b"\xff" * 4
        if isinstance(item, str):
            text = item.encode("cp949") + b"\0\0" + item.encode("utf-16le") + b"\0\0"
            own = classes(b"VtString") + struct.pack("<H", len(text)) + text + b"\0"
        else:
            own = classes(b"VtDouble") + struct.pack("<d", item) + b"\xff\xff"
        return struct.pack("<I", next(count)) + own + classes(b"VtValue", b"VtObject")

    data = bytes(40) + classes(b"VtChart") + bytes(4)
    data += classes(b"VtDataGrid", b"VtMatrix", b"VtCollection") + bytes(2) + classes(b"VtObject")
    data += struct.pack("<HH", len(rows), len(rows[0]))
    return data + b"".join(value(item) for row in rows for item in row)


OLD_CHART = old_chart([[None, "매출", "이익"], ["상반기", 4.4, 1.0], ["하반기", 1200.0, None]])


def in_hwpx(xml):
    switch = (
        '<hp:switch><hp:case><hp:chart chartIDRef="Chart/chart1.xml"/></hp:case>'
        "<hp:default><hp:ole/></hp:default></hp:switch>"
    )
    return hwpx(paragraph(switch), **{"Chart/chart1.xml": xml})


def in_hwp(streams):
    section = object_records(b"gso ", record(84, 2, bytes(12) + b"\1\0"))
    embedded = {"BinData/BIN0001.OLE": bytes(4) + compound_file(streams)}
    return hwp(section, record(18, 1, b"\2\0\1\0"), **embedded)


def in_hwpml(streams):
    data = base64.b64encode(zlib.compress(bytes(4) + compound_file(streams), wbits=-15)).decode()
    return (
        '<HWPML><HEAD><MAPPINGTABLE><BINDATALIST><BINITEM BinData="1"/></BINDATALIST>'
        '</MAPPINGTABLE></HEAD><BODY><SECTION><P><TEXT><OLE BinItem="1"/></TEXT></P></SECTION>'
        f'</BODY><TAIL><BINDATASTORAGE><BINDATA Id="1" Compress="true">{data}</BINDATA>'
        "</BINDATASTORAGE></TAIL></HWPML>"
    ).encode()


def markdown(data):
    filing = filingmill.convert(data)
    assert (filing.audit.passed, filing.audit.plain) == (True, 0)
    return filing.markdown


@pytest.mark.parametrize(
    "data",
    [
        in_hwpx(OFFICE_CHART),
        in_hwp({"OOXMLChartContents": OFFICE_CHART.encode()}),
        in_hwp({"Contents": OLD_CHART}),
        in_hwpml({"Contents": OLD_CHART}),
    ],
    ids=["hwpx", "hwp", "old hwp", "hwpml"],
)
def test_a_chart_is_a_table(data):
    assert markdown(data) == SALES


def test_titles_dates_and_shares_are_kept():
    months = points("cat", ["45292", "45323"], "yyyy-mm")
    xml = chart(
        series("점유율", months, points("val", ["0.125", "0.3"], "0.0%")),
        title=titled("시장 점유율"),
        axes=f"<dateAx>{titled('월')}</dateAx><valAx>{titled('국내 기준')}</valAx>",
    )
    assert markdown(in_hwpx(xml)) == (
        "시장 점유율\n\n국내 기준\n\n|월|점유율|\n|-|-|\n|2024-01-01|12.5%|\n|2024-02-01|30%|\n"
    )


def test_series_with_their_own_x_values_are_not_put_on_shared_rows():
    first = series("갑", points("xVal", ["1.5"]), points("yVal", ["10"]))
    second = series("을", points("xVal", ["2.5"]), points("yVal", ["20"]))
    assert markdown(in_hwpx(chart(first, second))) == (
        "| |갑|\n|-|-|\n|1.5|10|\n\n\n| |을|\n|-|-|\n|2.5|20|\n"
    )


def test_categories_in_levels_are_joined():
    levels = points("lvl", ["1분기", "2분기", "1분기"]) + points("lvl", ["2023년", "", "2024년"])
    xml = chart(series("매출", f"<cat>{levels}</cat>", points("val", ["1", "2", "3"])))
    assert "|2023년 2분기|2|\n|2024년 1분기|3|" in markdown(in_hwpx(xml))


def test_another_object_is_a_picture_and_a_damaged_chart_is_reported():
    other = filingmill.convert(in_hwp({"Workbook": b"x"}))
    damaged = filingmill.convert(in_hwp({"Contents": OLD_CHART[:200]}))
    assert other.markdown == damaged.markdown == "![개체](BIN0001.OLE)\n"
    assert (other.complete, damaged.complete) == (True, False)

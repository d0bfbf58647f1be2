"""Large forms: records stream, go through stencils and spool to disk, and none of that shows."""

import tracemalloc

import pytest
from xml_forms import N_PORT, convert, holding, information_table, many_holdings

import filingmill
from filingmill_builder.base.body import Body
from filingmill_builder.model.blocks import Records
from filingmill_builder.parse.xml import parsing, stencils
from filingmill_builder.writers import markdown

ODD = [
    holding("A &amp; B &lt;CO&gt;", "1", 1),
    holding("CAF&#201; &amp;lt;", "2", 2),
    holding("  WIDE   GAPS ", "3", 3),
    holding("TWO\n LINES", "4", 4),
    holding('A > B "Q" 100%s', "5", 5),
    holding(" ", "6", 6),
    holding("NO CUSIP", "", 7),
    holding("RARE", "8", 8, '<other kind="x&amp;y" blank="">9</other>'),
    holding("RARE", "9", 9, "<other kind='3'>9</other>"),
    holding("MIXED", "10", 10, "loose text"),
    holding("NESTED", "11", 11, holding("INNER", "12", 12) * 2),
]
HOLDINGS = many_holdings(600)
LARGE = information_table(*HOLDINGS[:300], *ODD, *ODD, *HOLDINGS[300:])


def large_n_port():
    start, end = N_PORT.index("<invstOrSec>"), N_PORT.index("</invstOrSecs>")
    return N_PORT[:start] + N_PORT[start:end] * 150 + N_PORT[end:]


@pytest.mark.parametrize("xml", [LARGE, large_n_port()], ids=["13F", "N-PORT"])
def test_the_result_is_the_same_by_every_route(xml, monkeypatch):
    streamed = convert(xml)
    monkeypatch.setattr(parsing, "SPOOLED_FROM", 0)
    spooled = convert(xml)
    monkeypatch.setattr(parsing, "pieces", lambda body: [body.read().decode()])
    whole = convert(xml)
    assert streamed.markdown == spooled.markdown == whole.markdown
    assert streamed.audit == spooled.audit == whole.audit


@pytest.mark.parametrize("dialect", ["mmd", "gfm"])
def test_a_bulk_form_keeps_no_rows_yet_has_the_same_tables_and_chunks(
    tmp_path, monkeypatch, dialect
):
    marked = [
        holding(name, 1, 2) for name in ("*A* | _b_ \\", "^^", "-", "&amp;lt; [x](y)", "a.\nB")
    ]
    fields = "<coverPage><name>Oxbow</name><city>Quay</city></coverPage></informationTable>"
    path = tmp_path / "13f.xml"
    xml = information_table(*HOLDINGS, *marked, *HOLDINGS).replace("</informationTable>", fields)
    path.write_text(xml, "utf-8")
    kept = filingmill.convert(path, dialect=dialect)
    monkeypatch.setattr(markdown, "_BULK", 0)
    bulk = filingmill.convert(path, dialect=dialect)
    assert not any(block.rows for block in bulk.blocks if isinstance(block, Records))
    assert [len(table.rows) for table in bulk.tables][-2:] == [1206, 2]
    assert [table.grid() for table in bulk.tables] == [table.grid() for table in kept.tables]
    chunks = [chunk.text for chunk in bulk.chunks(500)]
    assert chunks == [chunk.text for chunk in kept.chunks(500)]
    assert "".join(chunks).count("|MILL ") == 1200
    assert all("|Name of issuer|" in chunk for chunk in chunks if "|MILL " in chunk)


def test_regular_records_go_through_stencils():
    stretches = stencils.split_records("".join(HOLDINGS), ["infoTable"])
    assert [len(stretch) for stretch in stretches if isinstance(stretch, list)] == [600]


def test_a_record_in_a_comment_is_no_record():
    ghosts = f"<!-- {holding('GHOST', 1, 1) * 400} -->"
    assert "GHOST" not in convert(information_table(*HOLDINGS, ghosts, *HOLDINGS)).markdown


def test_a_column_that_varies_only_at_the_end_is_a_column(monkeypatch):
    monkeypatch.setattr(parsing, "SPOOLED_FROM", 0)
    last = holding("LAST", 1, 1).replace("COM", "PFD")
    result = convert(information_table(*HOLDINGS, *HOLDINGS, last))
    assert result.markdown.count("|COM|") == 1200
    assert result.markdown.count("Name of issuer") == 1


def test_memory_does_not_grow_with_spooled_records(monkeypatch):
    monkeypatch.setattr(parsing, "SPOOLED_FROM", 0)

    def peak(times):
        body = Body.of(information_table(*HOLDINGS * times).encode())
        tracemalloc.start()
        parsing.parse(body)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(16) < 1.5 * peak(4)

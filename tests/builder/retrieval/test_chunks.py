"""Chunks for retrieval."""

import json

import pytest
from pages import PROSE, convert, table

import filingmill
from filingmill_builder.base.tokens import load_tokenizer

ROWS = [f"Mill number {n}|{n},100|{n},200" for n in range(1, 60)]
REPORT = (
    f"<p><b>PART I</b></p><p><b>Item 2. Mills</b></p><p>{PROSE * 6}</p><p>(In thousands)</p>"
    + table("|<b>2024</b>|<b>2023</b>", *ROWS)
)


def test_a_chunk_of_a_table_has_whole_rows_its_header_its_unit_and_its_headings():
    chunks = [chunk for chunk in convert(REPORT).chunks(120) if "Mill number" in chunk.text]

    assert len(chunks) > 5
    for chunk in chunks:
        assert "(In thousands)\n\n| |**2024**|**2023**|\n|-|-|-|\n" in chunk.text
        assert chunk.headings == ("PART I", "Item 2. Mills")
    rows = [line for chunk in chunks for line in chunk.text.splitlines() if "Mill number" in line]
    assert rows == [f"|{row}|" for row in ROWS]


@pytest.mark.parametrize("limit", [40, 200, 5000])
def test_the_chunks_of_every_format_hold_all_of_the_text_within_the_limit(examples, limit):
    count = load_tokenizer().count
    for path in sorted((examples / "filings").iterdir()):
        result = filingmill.convert(path)
        chunks = result.chunks(limit)
        covered = "".join(result.markdown[chunk.start : chunk.end] for chunk in chunks)
        assert "".join(covered.split()) == "".join(result.markdown.split())
        for chunk in chunks:
            assert chunk.tokens == count(chunk.text)
            assert chunk.oversized == (chunk.tokens > limit)
            assert not chunk.oversized or limit < 5000


def test_a_row_that_is_too_long_stays_whole_and_is_marked():
    (chunk,) = convert(table("<b>Name</b>|<b>Terms</b>", f"Lease|{PROSE}")).chunks(20)
    assert chunk.oversized


def test_the_command_writes_each_chunk_with_its_filing(cli, examples):
    done = cli("chunk", examples / "filings" / "quillhaven-10-K.txt", "--max-tokens", 300)

    chunks = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert [chunk["index"] for chunk in chunks] == list(range(len(chunks)))
    assert {(chunk["form_type"], bool(chunk["id"] and chunk["cik"])) for chunk in chunks} == {
        ("10-K", True)
    }

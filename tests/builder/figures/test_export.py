"""Figures as Arrow and pandas tables, and as one long file for many filings."""

import csv
import pickle
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pages import convert, table

import filingmill

STATEMENT = "<p>(In thousands)</p>" + table(
    "|{colspan=2}<b>Year Ended June 30,", "|<b>2025|<b>2024", "Sales|$410|$388", "=Rent|(77)|n/a"
)


def test_a_table_has_numbers_under_its_joined_headers_and_loses_no_words():
    found = convert(STATEMENT).tables[0]
    assert found.to_arrow().to_pydict() == {
        "label": ["Sales", "=Rent"],
        "Year Ended June 30, 2025": [410_000, -77_000],
        "Year Ended June 30, 2024": [388_000, None],
        "Year Ended June 30, 2024 (as filed)": ["$388", "n/a"],
    }
    assert found.to_pandas()["Year Ended June 30, 2025"].sum() == 333_000


def test_a_dataset_gives_the_figures_that_its_filings_give(examples, tmp_path):
    filingmill.build(examples / "filings", tmp_path / "data", workers=1)
    raw = filingmill.tables(examples / "filings", tmp_path / "raw.parquet", workers=1)
    filingmill.tables(tmp_path / "data", tmp_path / "stored.parquet", workers=1)

    names = ["company", "item", "label", "text", "value", "period_end", "months", "page"]
    rows = [
        [
            row
            for row in pq.read_table(tmp_path / f"{x}.parquet", columns=names).to_pylist()
            if row["item"]
        ]
        for x in ("raw", "stored")
    ]
    assert (raw.statuses, len(rows[0]) > 100) == ({"converted": 5}, True)
    assert sorted(rows[0], key=str) == sorted(rows[1], key=str)


def test_the_long_table_names_each_figures_filing(examples, tmp_path):
    summary = filingmill.tables(
        examples / "history" / "brindlemoor", tmp_path / "a.parquet", workers=1
    )
    rows = pq.read_table(summary.path).to_pylist()
    assert len(rows) == summary.figures
    assert {row["period"] for row in rows if row["form_type"] == "10-K"} == {date(2024, 12, 31)}


def test_text_in_a_csv_stays_text_and_a_bad_input_is_named(cli, tmp_path):
    (tmp_path / "a.htm").write_text(f"<html>{STATEMENT}</html>")
    (tmp_path / "b.htm").write_text("")
    done = cli(
        "tables", tmp_path / "a.htm", tmp_path / "b.htm", "-o", tmp_path / "out.csv", "--workers", 1
    )

    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        rent = list(csv.DictReader(file))[-1]
    assert (rent["label"], rent["value"], rent["period_end"]) == ("'=Rent", "-77000", "2025-06-30")
    assert (done.returncode, "b.htm: is empty" in done.stderr) == (1, True)


def test_only_an_earlier_result_is_replaced(tmp_path):
    (tmp_path / "a.htm").write_text(f"<html>{STATEMENT}</html>")
    pq.write_table(pa.table({"mine": [1]}), tmp_path / "mine.parquet")
    for _ in range(2):
        assert filingmill.tables(tmp_path / "a.htm", tmp_path / "out.parquet").figures == 3
    with pytest.raises(filingmill.SetupError, match="no earlier result"):
        filingmill.tables(tmp_path / "a.htm", tmp_path / "mine.parquet")


def test_a_filing_whose_figures_were_read_can_be_sent_to_another_process(examples):
    filing = filingmill.convert(examples / "filings" / "odderby-10-K-1997.txt")
    record = filing.to_json()
    assert pickle.loads(pickle.dumps(filing)).to_json() == record

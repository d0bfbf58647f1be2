"""What a build writes."""

import gzip
import hashlib
import json
import os
from dataclasses import replace
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_filings import (
    accession,
    contents,
    folder_of,
    ids_of,
    lines_of,
    rows_of,
    shards_of,
    submission,
)

import filingmill
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.dataset.build import converting, packing, request
from filingmill_builder.dataset.schema import SCHEMA, column_of

count = load_tokenizer().count


def test_a_row_holds_the_filing_and_its_facts(build, out, tmp_path):
    source = submission(1, "Rope — 밧줄 — sold well.")
    build(folder_of(tmp_path / "in", {"a.txt.gz": gzip.compress(source)}))
    [row] = rows_of(out)
    assert row["text"] == filingmill.convert(source).markdown
    assert (row["id"], row["form_type"], row["sic"]) == (accession(1), "8-K", "2298")
    assert row["filing_date"] == date(2024, 3, 5)
    assert row["accepted"] == datetime(2024, 3, 5, 22, 18, 30, tzinfo=UTC)
    assert [filer["cik"] for filer in row["filers"]] == ["0009900001"]
    assert row["source_sha256"] == hashlib.sha256(source).hexdigest()
    assert (row["tokens"], row["text_bytes"]) == (count(row["text"]), len(row["text"].encode()))
    assert [section["title"] for section in row["sections"]][-1] == "8-K"
    assert [row["text"][page["start"] : page["end"]].count("밧줄") for page in row["pages"]] == [1]
    [document] = row["documents"]
    own = row["text"][document["start"] : document["end"]]
    assert "밧줄" in own
    assert document["tokens"] == count(own)


def test_shards_lie_by_source_and_year_and_match_the_manifest(build, out, tmp_path):
    folder_of(tmp_path / "in", {"note.txt": b"<p>No date.</p>"})
    build(folder_of(tmp_path / "in", range(4)))
    shards = json.loads((out / "manifest.json").read_bytes())["shards"]
    folders = [shard["path"].rpartition("/")[0] for shard in shards]
    assert folders == ["data/edgar/2023", "data/edgar/2024", "data/other/undated"]
    assert [out / shard["path"] for shard in shards] == shards_of(out)
    for shard in shards:
        assert hashlib.sha256((out / shard["path"]).read_bytes()).hexdigest() == shard["sha256"]
        file = pq.ParquetFile(out / shard["path"])
        assert file.schema_arrow == SCHEMA
        text = file.metadata.row_group(0).column(1)
        assert (text.compression, text.has_offset_index) == ("ZSTD", True)


def test_every_input_is_accounted_for_and_datasets_opens_the_rest(build, out, tmp_path, load):
    files = {
        "good.txt": submission(1),
        "same.txt": submission(1),
        "other-form.txt": submission(2, form="10-Q"),
        "lossy.txt": submission(3, "LOSSY text"),
        "empty.txt": b"",
        "index.json": b'{"a": 1}',
    }
    summary = build(folder_of(tmp_path / "in", files), forms="8-K")
    counts = dict.fromkeys(("written", "duplicate", "filtered", "quarantined", "failed"), 1)
    assert summary.stats["inputs"] == {"found": 5, "withdrawn": 0, **counts}
    assert summary.stats["quarantined_ids"] == [accession(3)]
    assert (summary.succeeded(), summary.skipped) == (False, {"JSON": 1})
    empty, lossy = lines_of(out / "failures.jsonl")
    assert empty == {"input": "empty.txt", "outcome": "failed", "cause": "is empty"}
    assert (lossy["outcome"], lossy["id"]) == ("quarantined", accession(3))
    assert lines_of(out / "duplicates.jsonl") == [{"input": "same.txt", "id": accession(1)}]
    report, text = sorted((out / "quarantine").iterdir())
    assert json.loads(report.read_bytes())["missing"] == ["the word LOSSY"]
    assert b"LOSSY text" in text.read_bytes()
    folder_of(out, {"reports/test.json": b"{}"})
    assert list(load(out)["id"]) == [accession(1)]


def test_no_file_holds_a_path_of_this_machine(build, out, tmp_path, monkeypatch):
    inputs = folder_of(tmp_path / "secret-folder", {"a/b.txt": b"Plain.", "c.txt": submission(1)})

    def fail(*_):
        raise ValueError(f"cannot parse '{inputs / 'c.txt'}'")

    monkeypatch.setattr("filingmill_builder.dataset.build.rows.header_metadata", fail)
    build(inputs / "a" / "b.txt")
    build(inputs, tmp_path / "other", forms="8-K")
    assert "'c.txt'" in lines_of(tmp_path / "other" / "failures.jsonl")[0]["cause"]
    files = [path for name in ("out", "other") for path in (tmp_path / name).rglob("*.*")]
    stored = [gzip.decompress(path.read_bytes()) for path in files if path.suffix == ".gz"]
    stored += [path.read_bytes() for path in files if path.is_file()]
    assert not any(b"secret-folder" in data for data in [*stored, repr(rows_of(out)).encode()])


@pytest.mark.skipif(os.name == "nt", reason="names on Windows are always Unicode")
def test_a_name_that_is_not_utf8_is_no_obstacle(build, out, tmp_path):
    build(
        folder_of(tmp_path / "한 글", {os.fsdecode(b"\xb0\xa1.txt"): b"<p>Rope.</p>", "b.txt": b""})
    )
    assert len(rows_of(out)) == 1


def test_long_text_goes_on_in_parts_under_its_table_header(build, out, tmp_path, monkeypatch):
    recipe_for = request.recipe_for
    monkeypatch.setattr(
        "filingmill._build.recipe_for", lambda *a: replace(recipe_for(*a), part_bytes=2000)
    )
    records = "".join(f"<loan><number>N{n}</number><sum>{n}억원</sum></loan>" for n in range(600))
    source = submission(2, f"<XML>\n<?xml version='1.0'?><loans>{records}</loans>\n</XML>")
    summary = build(
        folder_of(tmp_path / "in", {"a": submission(1), "b": source, "c": submission(3)})
    )
    _, *parts, _ = rows_of(out)
    assert len(parts) > 3
    assert [(p["part"], p["parts"]) for p in parts] == [
        (n + 1, len(parts)) for n in range(len(parts))
    ]
    for part in parts:
        assert part["text_bytes"] == len(part["text"].encode()) <= 2000
        assert part["tokens"] == count(part["text"])
        for document in part["documents"]:
            assert document["tokens"] == count(part["text"][document["start"] : document["end"]])
    assert all("|Number|Sum|" in part["text"] for part in parts[1:])
    lines = [line for part in parts for line in part["text"].splitlines() if "억원" in line]
    assert lines == [f"|N{n}|{n}억원|" for n in range(600)]
    assert (summary.stats["filings"], summary.stats["rows"]) == (3, len(parts) + 2)
    assert summary.stats["source_bytes"] == len(source + submission(1) + submission(3))
    before = contents(out)
    build([], withdraw=accession(2))
    assert ids_of(out) == [accession(1), accession(3)]
    build(tmp_path / "in", restore=accession(2))
    assert sum(row["tokens"] for row in rows_of(out)) == json.loads(before["stats.json"])["tokens"]


def test_shards_and_row_groups_are_bounded(build, out, tmp_path, monkeypatch):
    monkeypatch.setattr(converting, "GROUP_BYTES", 500)
    monkeypatch.setattr(packing, "GROUP_BYTES", 500)
    monkeypatch.setattr(packing, "SHARD_BYTES", 2000)
    build(folder_of(tmp_path / "in", range(60)))
    assert ids_of(out) == [accession(n) for n in range(60)]
    assert len(shards_of(out)) > 4
    for file in map(pq.ParquetFile, shards_of(out)):
        groups = [file.read_row_group(n).to_pydict() for n in range(file.num_row_groups)]
        sizes = [sum(group["text_bytes"]) for group in groups]
        assert max(sizes) <= 500
        assert sum(sizes) <= 2000
        ids = [id_ for group in groups for id_ in group["id"]]
        assert ids == sorted(ids)


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ({"forms": "10-k"}, [1]),
        ({"forms": ["10-K*", "sc  13d"]}, [1, 2, 3]),
        ({"since": "2021-01-01", "until": date(2022, 1, 1), "dated_only": True}, [2, 3]),
        ({"forms": "10-K,10-K/A", "since": "2020-01-02"}, [2]),
        ({"forms": "S-1"}, []),
    ],
)
def test_filters_choose_by_form_and_date(build, converted, out, tmp_path, filters, kept):
    forms = {1: "10-K", 2: "10-K/A", 3: "SC 13D"}
    files = {f"{n}.txt": submission(n, None, form, f"{2019 + n}0101") for n, form in forms.items()}
    summary = build(folder_of(tmp_path / "in", files | {"bare.txt": b"<p>No form.</p>"}), **filters)
    assert ids_of(out) == [accession(n) for n in kept]
    assert summary.stats["inputs"]["filtered"] == 4 - len(kept)
    assert len(converted) == len(kept) + 1  # A header is enough to leave a submission out.


def test_statistics_agree_with_the_rows(build, out, tmp_path):
    files = {f"{n}.txt": submission(n, "rope\n" * 10**n, day=f"202{n % 2}0101") for n in range(6)}
    stats = build(folder_of(tmp_path / "in", files)).stats
    rows = rows_of(out)
    assert stats["tokens"] == sum(row["tokens"] for row in rows)
    assert stats["tokens_squared"] == sum(row["tokens"] ** 2 for row in rows)
    assert stats["tokens_times_source_bytes"] == sum(r["tokens"] * r["source_bytes"] for r in rows)
    assert [group["filings"] for group in stats["by_length"].values()] == [3, 1, 1, 1]
    for name in ("by_form_type", "by_source_format", "by_year", "by_length", "by_source"):
        assert sum(group["tokens"] for group in stats[name].values()) == stats["tokens"]
    assert filingmill.stats(out) == stats | {"finished": True}


_RECORDS = st.fixed_dictionaries(
    {
        "a": st.none() | st.text(),
        "b": st.none() | st.integers(-(2**31), 2**31 - 1),
        "c": st.booleans(),
    }
)


@settings(max_examples=30)
@given(st.lists(st.lists(_RECORDS)))
def test_columns_are_those_that_arrow_would_make(values):
    type_ = pa.list_(pa.struct([("a", pa.string()), ("b", pa.date32()), ("c", pa.bool_())]))
    column = column_of(values, type_)
    column.validate(full=True)
    assert column.equals(pa.array(values, type_))

"""Building again into a dataset that is there."""

import itertools
import json
import os

import pytest
from small_filings import (
    accession,
    contents,
    feed_submission,
    folder_of,
    ids_of,
    lines_of,
    rows_of,
    shards_of,
    submission,
    tar_gz,
)

import filingmill
from filingmill import SetupError
from filingmill_builder.dataset.build import ledger, planning, rows
from filingmill_builder.dataset.folder import open_dataset
from filingmill_builder.dataset.store import Store, locked


def test_more_inputs_add_only_those(build, converted, out, tmp_path):
    inputs = folder_of(tmp_path / "in", range(3))
    build(inputs)
    before = contents(out)
    assert (build(inputs).reused, converted, contents(out)) == (3, [], before)
    summary = build(folder_of(inputs, range(3, 5)))
    assert (converted, summary.added, summary.stats["inputs"]["found"]) == (
        ["3.txt", "4.txt"],
        2,
        5,
    )
    assert ids_of(out) == [accession(n) for n in range(5)]


def test_a_finished_archive_is_not_opened_again(build, out, tmp_path, monkeypatch):
    day = tar_gz({f"{n}.nc": feed_submission(n) for n in range(3)})
    build(folder_of(tmp_path / "in", {"day.nc.tar.gz": day}))
    monkeypatch.delattr("filingmill_builder.dataset.build.converting.inputs_in")
    assert build(tmp_path / "in").reused == len(ids_of(out)) == 3


def test_an_archive_that_was_cut_short_is_made_good(build, out, tmp_path):
    day = tar_gz({f"{n}.nc": feed_submission(n, os.urandom(9000).hex(" ", 4)) for n in range(9)})
    summary = build(folder_of(tmp_path / "in", {"day.tar.gz": day[: len(day) // 2]}))
    assert 0 < len(ids_of(out)) < 9
    assert "incomplete archive" in summary.problems[0].cause
    inputs = build(folder_of(tmp_path / "in", {"day.tar.gz": day})).stats["inputs"]
    assert (inputs["found"], inputs["written"], lines_of(out / "failures.jsonl")) == (9, 9, [])


def test_the_same_row_wins_in_any_order(build, tmp_path):
    files = {"a.nc": feed_submission(1), "b.txt": submission(1), "c.txt": submission(1, "Less.")}
    inputs = folder_of(tmp_path / "in", files)
    build(inputs, tmp_path / "at-once")
    expected = contents(tmp_path / "at-once")
    [row] = rows_of(tmp_path / "at-once")
    assert row["source_bytes"] == len(files["b.txt"])
    for order in itertools.permutations(files):
        dataset = tmp_path / "".join(order)
        for name in order:
            build(inputs / name, dataset)
        assert contents(dataset) == expected


def test_a_file_that_changed_replaces_its_own_row_and_no_other(build, out, tmp_path):
    inputs = folder_of(tmp_path / "in", {"a.txt": submission(1, "Many more words than later.")})
    build(inputs)
    summary = build(folder_of(inputs, {"a.txt": submission(1, "Corrected.")}))
    assert ["Corrected." in row["text"] for row in rows_of(out)] == [True]
    assert summary.stats["inputs"]["found"] == 1
    build(folder_of(inputs, {"a.txt": submission(2)}))
    assert ids_of(out) == [accession(1), accession(2)]


def test_retry_converts_only_what_failed(build, converted, out, tmp_path, monkeypatch):
    members = {"good.txt": submission(1), "lossy.txt": submission(2, "LOSSY")}
    inputs = folder_of(tmp_path / "in", {"day.tar.gz": tar_gz(members), "empty.txt": b""})
    build(inputs)
    monkeypatch.setenv("MENDED", "1")
    assert (build(inputs).succeeded(), converted) == (False, [])
    build(inputs, retry=True)
    assert converted == ["day.tar.gz/lossy.txt", "empty.txt"]
    assert (len(ids_of(out)), list((out / "quarantine").iterdir())) == (2, [])
    assert build(folder_of(inputs, {"empty.txt": submission(3)})).succeeded()


def test_an_input_that_could_not_be_read_is_tried_by_every_build(build, tmp_path):
    (folder_of(tmp_path / "in", range(1)) / "link.txt").symlink_to(tmp_path / "later.txt")
    assert build(tmp_path / "in").problems[0].input == "link.txt"
    folder_of(tmp_path, {"later.txt": submission(5)})
    assert build(tmp_path / "in").stats["inputs"]["found"] == 2
    assert build(tmp_path / "in").succeeded()


def test_redo_renews_the_rows_of_an_older_converter(build, converted, out, tmp_path, monkeypatch):
    inputs = folder_of(tmp_path / "in", range(3))
    with monkeypatch.context() as older:
        older.setattr(rows, "VERSION", "0.0.9")
        defaults = (ledger.Verdict._field_defaults | {"version": "0.0.9"}).values()
        older.setattr(ledger.Verdict.__new__, "__defaults__", tuple(defaults))
        older.setattr(planning, "VERSION", "0.0.9")
        older.setattr(rows, "_own_id", lambda metadata, *_: metadata.id.rstrip("2"))
        build(inputs)
    assert build(folder_of(inputs, range(3, 4))).stats["converter_versions"]["0.0.9"] == 3
    summary = build(inputs, redo=True)
    assert converted == ["0.txt", "1.txt", "2.txt"]
    assert summary.stats["converter_versions"] == {filingmill.__version__: 4}
    assert ids_of(out) == [accession(n) for n in range(4)]  # and none under the id once misread


def test_a_withdrawn_filing_stays_out_until_restored(build, out, tmp_path):
    inputs = folder_of(folder_of(tmp_path / "in", range(3)), {"x.txt": submission(7, "LOSSY")})
    build(inputs, dialect="gfm")
    summary = build([], withdraw=[accession(0).replace("-", ""), accession(7)])
    assert (summary.stats["inputs"]["withdrawn"], list((out / "quarantine").iterdir())) == (2, [])
    build(folder_of(inputs, {"again.nc": feed_submission(0)}), dialect="gfm", retry=True)
    assert (ids_of(out), list((out / "quarantine").iterdir())) == ([accession(1), accession(2)], [])
    build(inputs, dialect="gfm", restore=accession(0))
    assert len(ids_of(out)) == 3
    before = contents(out)
    with pytest.raises(SetupError, match="typo is not withdrawn"):
        build([], withdraw="typo")
    assert contents(out) == before


def test_a_lost_shard_or_ledger_is_made_again(build, converted, out, tmp_path):
    build(folder_of(tmp_path / "in", range(4)))
    before = contents(out)
    shards_of(out)[0].write_bytes(b"rubbish")
    with pytest.raises(SetupError, match="is damaged"):
        build(tmp_path / "in")
    shards_of(out)[0].unlink()
    build(tmp_path / "in")
    assert (converted, contents(out)) == (["0.txt", "2.txt"], before)
    for path in out.glob(".filingmill/ledger/*"):
        path.unlink()
    build(tmp_path / "in")
    assert contents(out) == before


def test_a_dataset_among_its_inputs_is_no_input(build, tmp_path):
    inputs = folder_of(tmp_path / "in", range(2))
    build(inputs, inputs / "out")
    summary = build([inputs, inputs / "0.txt", inputs / "out"], inputs / "out")
    assert (summary.stats["inputs"]["found"], summary.skipped) == (2, {})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dialect": "gfm"}, "dialect mmd, not gfm"),
        ({"tokenizer": "o200k_base"}, "tokenizer cl100k_base, not o200k_base"),
        ({"forms": "4"}, "forms none, not 4"),
        ({"since": "March"}, "2025-12-31"),
        ({"since": "2020-01-02", "until": "2020-01-01"}, "no day"),
        ({"time_limit": 0}, "more than 0"),
        ({"restore": "x"}, "has not withdrawn x"),
    ],
)
def test_other_settings_are_refused(build, out, tmp_path, settings, message):
    build(folder_of(tmp_path / "in", range(1)))
    before = contents(out)
    with pytest.raises(SetupError, match=message):
        build(folder_of(tmp_path / "in", range(2)), **settings)
    assert contents(out) == before


@pytest.mark.parametrize(
    "files",
    [{"thesis.txt": b"mine"}, {"manifest.json": b"[]"}, {"data/a.parquet": b""}, {".git/x": b""}],
)
def test_a_folder_that_is_not_ours_is_left_as_it_is(build, out, tmp_path, files):
    before = sorted(folder_of(out, files).rglob("*"))
    with pytest.raises(SetupError, match=r"not a dataset|not that of a filingmill dataset"):
        build(folder_of(tmp_path / "in", range(1)))
    assert sorted(out.rglob("*")) == before


def test_nothing_is_made_without_inputs(build, out, tmp_path):
    (tmp_path / "empty").mkdir()
    for inputs in ([], tmp_path / "empty", tmp_path / "absent"):
        with pytest.raises(SetupError):
            build(inputs)
    assert not out.exists()


def test_a_second_build_is_refused_while_one_runs(build, out, tmp_path):
    with locked(Store(out)), pytest.raises(SetupError, match="another build is in progress"):
        build(folder_of(tmp_path / "in", range(1)))
    assert build(tmp_path / "in").added == 1


def test_later_versions_may_add_keys_but_a_newer_format_is_refused(build, out, tmp_path):
    build(folder_of(tmp_path / "in", range(1)))
    manifest = json.loads((out / "manifest.json").read_bytes())
    manifest["shards"][0]["later"] = manifest["later"] = 1
    folder_of(out, {"manifest.json": json.dumps(manifest).encode()})
    assert len(list(open_dataset(out).rows())) == 1
    folder_of(out, {"manifest.json": json.dumps(manifest | {"format_version": 3}).encode()})
    for use in (lambda: build(tmp_path / "in"), lambda: filingmill.stats(out)):
        with pytest.raises(SetupError, match="format version 3"):
            use()

"""A dataset of format 1, which filingmill 0.1.0 built from examples/filings."""

import itertools
import json
import shutil
from pathlib import Path

import pytest
from small_filings import (
    accession,
    assert_consistent,
    contents,
    folder_of,
    ids_of,
    rows_of,
    shards_of,
)

import filingmill
from filingmill_builder.dataset.folder import open_dataset

RELEASED = Path(__file__).parents[1] / "released" / "dataset"
OLD_ROWS = {row["id"]: row for row in rows_of(RELEASED)}


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "out")


def is_kept(old, new):
    """Everything in `old` is in `new`, which may have more fields."""
    if isinstance(old, dict):
        return all(is_kept(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_kept, old, new, strict=True))
    return old == new


def test_it_opens_with_the_later_columns_and_is_not_changed(out):
    dataset = open_dataset(out)
    rows = {row["id"]: row for row in dataset.rows()}
    assert is_kept(OLD_ROWS, rows)
    assert {(row["language"], row["sections"]) for row in rows.values()} == {("en", None)}
    assert (dataset.flagged_ids(), filingmill.stats(out)["filings"]) == ([], 5)
    assert contents(out) == contents(RELEASED)


def test_it_extends_and_keeps_every_value(build, out, tmp_path, load):
    released = open_dataset(out)
    summary = build(folder_of(tmp_path / "in", range(2)))
    rows = {row["id"]: row for row in rows_of(out)}
    assert (is_kept(OLD_ROWS, rows), summary.added) == (True, 2)
    for row in rows.values():
        assert_consistent(row)
    assert sorted(load(out)["id"]) == sorted([*OLD_ROWS, accession(0), accession(1)])
    assert open_dataset(out).manifest.withdrawn == released.manifest.withdrawn != ()
    assert open_dataset(out).continues(released.manifest_sha256)


def test_its_ledger_still_knows_its_inputs(build, converted, out, examples):
    inputs = build(examples / "filings").stats["inputs"]
    assert (converted, inputs) == ([], filingmill.stats(RELEASED)["inputs"])


def test_old_and_new_shards_load_together(build, out, load):
    build([])
    manifest = json.loads((RELEASED / "manifest.json").read_bytes())
    for shard in manifest["shards"]:
        shutil.copy(RELEASED / shard["path"], out / shard["path"])
    assert sorted(load(out)["id"]) == sorted([*OLD_ROWS] * 2)


def test_a_migration_that_is_killed_at_any_step_loses_nothing(
    build, out, tmp_path, monkeypatch, killed_at
):
    monkeypatch.setattr("filingmill._build.write_card", lambda _: None)
    build([])
    assert len(shards_of(out)) > len(shards_of(RELEASED))
    for step in itertools.count(0, 2):
        dataset = shutil.copytree(RELEASED, tmp_path / str(step))
        if not killed_at(step, lambda dataset=dataset: build([], dataset)):
            break
        assert set(ids_of(dataset)) == set(OLD_ROWS)
        build([], dataset)
        assert contents(dataset) == contents(out)
    assert step > 10

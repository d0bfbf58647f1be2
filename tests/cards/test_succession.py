"""What is live is never lost to another folder, and what is withdrawn stays withdrawn."""

import json
import os
import shutil

import pytest
from datasets_made import make_dataset, row

import filingmill
from filingmill_builder.base.errors import SetupError

NAME = "harbor/filings"
SECRET = "Our night watchman sleeps behind the third loom from the door on every Tuesday and Friday"


def submission(number, text):
    return (
        f"<SEC-DOCUMENT>0000000001-24-00000{number}.txt\n<SEC-HEADER>\n"
        f"ACCESSION NUMBER:\t0000000001-24-00000{number}\nCONFORMED SUBMISSION TYPE:\t8-K\n"
        f"FILED AS OF DATE:\t2024030{number}\n</SEC-HEADER>\n<DOCUMENT>\n<TYPE>8-K\n<SEQUENCE>1\n"
        f"<TEXT>\n<html><p>{text}</p></html>\n</TEXT>\n</DOCUMENT>\n</SEC-DOCUMENT>\n"
    )


@pytest.fixture
def built(tmp_path):
    """`built(name, numbers)` builds or extends a dataset. Filing 1 holds the secret."""

    def build(name, numbers, **options):
        for number in numbers:
            text = SECRET if number == 1 else f"Harbor Mills made {number} looms."
            (tmp_path / f"{number}.txt").write_text(submission(number, text))
        inputs = [tmp_path / f"{number}.txt" for number in numbers]
        filingmill.build(inputs, tmp_path / name, workers=1, progress=False, **options)
        return tmp_path / name

    return build


def refused(hub, client, folder, why):
    before = dict(hub.repos[NAME].files)
    with pytest.raises(SetupError, match=f"does not continue.*{why}.*--replace"):
        client.publish(folder, NAME)
    assert hub.repos[NAME].files == before


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (
            lambda rows: rows[:1],
            r"remove 5 filings \(0000000001-22-000004.*has 6 and this folder 1",
        ),
        (lambda rows: [row(f"other-{n}", "Looms.") for n in range(9)], "remove 6 filings"),
        (lambda rows: [*rows[1:], rows[0] | {"text": "Older words."}], "change .* 1 filing"),
        (lambda rows: [*rows[1:], rows[0] | {"form_type": "6-K"}], "change .* 1 filing"),
        (lambda rows: [*rows[1:], rows[0] | {"filing_date": None}], "change .* 1 filing"),
    ],
    ids=["smaller", "different", "other text", "other form", "other year"],
)
def test_another_folder_replaces_the_dataset_only_if_told(
    hub, client, folder, filings, tmp_path, change, why
):
    client.publish(folder, NAME)
    other = make_dataset(tmp_path / "other", change(filings))

    refused(hub, client, tmp_path / "other", why)
    result = client.publish(tmp_path / "other", NAME, replace=True)

    assert hub.repos[NAME].files["manifest.json"] == other.store.read("manifest.json")
    assert any("--replace lets this" in warning for warning in result.warnings)


def test_another_folder_that_loses_nothing_is_taken(hub, client, built):
    client.publish(built("first", [1, 2]), NAME)

    client.publish(built("second", [1, 2, 3], withdraw=["0000000001-24-000001"]), NAME)

    [_, last] = json.loads(hub.repos[NAME].files["releases.json"])["releases"]
    assert (last["filings"], last["added"], last["withdrawn"]) == (2, 1, 1)


def test_a_folder_that_has_lost_filings_is_refused(hub, client, folder, filings, rebuild):
    client.publish(folder, NAME)
    rebuild(filings[2:])

    refused(hub, client, folder, "remove 2 filings")


def test_an_older_copy_cannot_bring_a_withdrawn_filing_back(hub, client, built, tmp_path):
    folder = built("dataset", [1, 2])
    client.publish(folder, NAME)
    shutil.copytree(folder, tmp_path / "backup")
    built("dataset", [1, 2], withdraw=["0000000001-24-000001"])
    assert any("--purge" in warning for warning in client.publish(folder, NAME).warnings)

    refused(hub, client, tmp_path / "backup", r"undo 1 withdrawal \(0000000001-24-000001")
    refused(hub, client, built("backup", [1, 2, 3]), "undo 1 withdrawal")
    refused(hub, client, built("afresh", [2, 3]), "undo 1 withdrawal")


def test_a_folder_that_was_emptied_continues_nothing(hub, client, built):
    folder = built("dataset", [1, 2], withdraw=["0000000001-24-000001"])
    client.publish(folder, NAME)
    built("dataset", [3])
    for path in folder.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    refused(hub, client, built("dataset", [1, 2, 3]), "undo 1 withdrawal")


def test_withdrawn_text_leaves_the_card_the_reports_and_with_purge_the_history(
    hub, client, cli, built, tmp_path
):
    folder = built("dataset", [1, 2, 3])
    (tmp_path / "web.jsonl").write_text(json.dumps({"text": SECRET}))
    filingmill.overlap(folder, tmp_path / "web.jsonl")
    client.publish(folder, NAME, tag="v1")
    repo = hub.repos[NAME]
    old_shards = {data for path, data in repo.files.items() if path.endswith(".parquet")}
    # An edit on the Hub makes the table of quotes the user's own text.
    repo.commit({"README.md": repo.files["README.md"].replace(b"| Passage |", b"| Quote |")})
    repo.branches.append("draft")
    assert sum(b"watchman" in data for data in repo.files.values()) == 2

    built("dataset", [1, 2, 3], withdraw=["0000000001-24-000001"])

    for path in [folder / "README.md", *folder.glob("reports/*")]:
        assert b"watchman" not in path.read_bytes()
    assert client.publish(folder, NAME, purge=True, dry_run=True).purged_tags == ["v1"]
    client.publish(folder, NAME, tag="v2")
    assert not any(b"watchman" in data for data in repo.files.values())
    assert old_shards <= repo.all_bytes()

    done = cli("publish", folder, NAME, "--purge", env=os.environ | client.environment)

    assert done.returncode == 0, done.stderr
    assert "Tags that will go: v1\n" in done.stderr
    assert "refs/heads/draft is not purged" in done.stderr
    assert repo.tags == {"v2": repo.resolve("main")}
    assert not old_shards & repo.all_bytes()
    assert not any(b"watchman" in data for data in repo.all_bytes())
    assert b"| v1 (removed) |" in repo.files["README.md"]


def test_a_takedown_of_the_last_filing_is_published(hub, client, built):
    client.publish(built("dataset", [1]), NAME)

    client.publish(built("dataset", [1], withdraw=["0000000001-24-000001"]), NAME, purge=True)

    assert not hub.repos[NAME].large
    assert not any(path.startswith("data/") for path in hub.repos[NAME].files)


def test_a_masked_number_leaves_the_quotes_and_no_older_copy_brings_it_back(
    hub, client, built, tmp_path
):
    line = f"{SECRET}. His social security number is 536-90-4399."
    (tmp_path / "in.txt").write_text(submission(7, line))
    (tmp_path / "web.jsonl").write_text(json.dumps({"text": line}))
    folder = tmp_path / "dataset"
    filingmill.build(tmp_path / "in.txt", folder, workers=1, progress=False)
    filingmill.overlap(folder, tmp_path / "web.jsonl")
    assert b"536-90" in next(folder.glob("reports/overlap*")).read_bytes()
    shutil.copytree(folder, tmp_path / "backup")

    client.publish(built("dataset", [], mask="all"), NAME)

    assert not any(b"536-90" in data for data in hub.repos[NAME].all_bytes())
    refused(hub, client, built("backup", [], accept="all"), "change the text")


def test_a_withdrawn_filing_leaves_the_clusters(built, tmp_path):
    folder = built("dataset", [2, 3, 4])
    filingmill.dedup(folder)
    ids = [f"0000000001-24-00000{number}" for number in (2, 3, 4)]
    kept, *copies = ({"id": id_} for id_ in ids)
    clusters = folder / "reports/duplicate-clusters.jsonl"
    clusters.write_text(json.dumps({"kept": kept, "duplicates": copies}))

    built("dataset", [2, 3, 4], withdraw=ids[:1])

    assert json.loads(clusters.read_text()) == {"kept": copies[0], "duplicates": copies[1:]}


def test_releases_are_listed_with_those_from_before_the_list(hub, client, built):
    folder = built("dataset", [1, 2])
    client.publish(folder, NAME, tag="spring")
    client.publish(built("dataset", [3]), NAME, tag="autumn")
    hub.repos[NAME].commit({}, ["releases.json"])

    client.publish(built("dataset", [4, 5], withdraw=["0000000001-24-000002"]), NAME, tag="winter")

    card = hub.repos[NAME].files["README.md"].decode()
    lines = card.partition("## Releases")[2].partition("##")[0].strip().splitlines()[4:]
    rows = [line.strip("| ").split(" | ") for line in lines]
    assert [(row[0], row[3], *row[5:]) for row in rows] == [
        ("winter", "4", "2", "1"),
        ("autumn", "3", "unknown", "unknown"),
        ("spring", "2", "unknown", "unknown"),
    ]
    assert "@misc{harbor_filings," in card
    assert "version = {winter}," in card
    assert filingmill.card(folder) == card


def test_a_forecast_set_is_replaced_by_no_other_and_no_older_review(
    hub, client, examples, tmp_path
):
    ours, old, other = (tmp_path / name for name in ("ours", "old", "other"))
    filingmill.forecast.generate(examples / "history", ours, after="2025-06-30", workers=1)
    client.publish(ours, NAME)
    shutil.copytree(ours, old)
    lines = (ours / "review.txt").read_text().splitlines(keepends=True)
    (ours / "review.txt").write_text("".join(lines[:-1]))
    filingmill.forecast.review(ours)
    client.publish(ours, NAME)
    filingmill.forecast.generate(
        examples / "history", other, after="2025-06-30", count=1, workers=1
    )

    refused(hub, client, old, "undo a review")
    refused(hub, client, other, r"remove or change \d+ target")


def test_an_ocr_set_may_grow_but_not_shrink(hub, client, examples, tmp_path):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    whole, part = tmp_path / "whole", tmp_path / "part"
    filingmill.ocr.generate(examples / "filings", whole, count=2, workers=1)
    shutil.copytree(whole, part)
    (part / "metadata.jsonl").write_bytes((whole / "metadata.jsonl").read_bytes().split(b"\n")[0])
    client.publish(part, NAME)
    client.publish(whole, NAME)

    refused(hub, client, part, "remove or change 1 table")

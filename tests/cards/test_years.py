"""A dataset's life on the Hub, from real builds to `load_dataset`."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest
from small_filings import accession, feed_submission, folder_of, submission

import filingmill

NAME = "harbor/filings"
RELEASED = Path(__file__).parent.parent / "released" / "dataset"
build = partial(filingmill.build, progress=False, workers=1)


def correction(number, deletion=False):
    """It moves the filing to another day, or deletes it, and has no text."""
    filing = feed_submission(number).replace(b"20240305", b"20240306")
    header = filing.partition(b"<TEXT>")[0] + b"</DOCUMENT>\n</SUBMISSION>\n"
    header = header.replace(
        b"<SUBMISSION>\n", b"<SUBMISSION>\n<CORRECTION>\n<TIMESTAMP>20240401:101500\n"
    )
    return header.replace(b"<TYPE>", b"<DELETION>\n<TYPE>", int(deletion))


def test_three_months(hub, client, tmp_path):
    out, subset = tmp_path / "out", tmp_path / "subset"

    def loaded(*config, name=NAME, **options):
        rows = client.load(
            name, *config, split="train", columns=["id", "text", "filing_date"], **options
        )
        return {int(one["id"][-6:]): one for one in rows}

    march = {f"{n}.nc": feed_submission(n) for n in (1, 2, 3)} | {"4": submission(4, form="10-K")}
    build(folder_of(tmp_path / "march", march), out)
    client.publish(out, NAME, tag="2024-03")

    owner = submission(5, "The owner's social security number is 536-90-4399.", "4", "20240402")
    april = {"1.nc": correction(1), "2.nc": correction(2, deletion=True), "5": owner}
    build(folder_of(tmp_path / "april", april), out)
    with pytest.raises(filingmill.SetupError, match=f"{accession(5)}.*Nothing was sent.*--mask"):
        client.publish(out, NAME, tag="2024-04")
    build([], out, mask="all")
    second = client.publish(out, NAME, tag="2024-04")
    filingmill.derive(out, subset, forms="8-K", progress=False)
    client.publish(subset, "harbor/news")

    assert not any("/10-K-" in path for path in second.sent)
    assert loaded(revision="2024-03").keys() == {1, 2, 3, 4}
    rows = loaded(revision="2024-04")
    assert rows.keys() == {1, 3, 4, 5}
    assert rows[1]["filing_date"].day == 6
    assert "536-90" not in rows[5]["text"]
    assert loaded(name="harbor/news").keys() == {1, 3}

    repo = hub.repos[NAME]
    with_third = {data for path, data in repo.large.values() if "/8-K-" in path}
    may = folder_of(tmp_path / "may", {"6": submission(6, form="10-K/A", day="20240502")})
    build(may, out, withdraw=accession(3), reason="court <order>")
    third = client.publish(out, NAME, tag="2024-05", purge=True)
    filingmill.derive(out, subset, progress=False)
    client.publish(subset, "harbor/news", purge=True)

    assert (third.purged_tags, list(repo.tags)) == (["2024-03", "2024-04"], ["2024-05"])
    assert len(with_third) == 2
    assert not with_third & (repo.all_bytes() | hub.repos["harbor/news"].all_bytes())
    assert loaded(revision="2024-05").keys() == {1, 4, 5, 6}
    assert loaded(name="harbor/news").keys() == {1}
    hub.requests.clear()
    assert loaded("10-K").keys() == {4, 6}
    assert all("/10-K-" in path for _, path in hub.requests if path.endswith(".parquet"))
    assert (loaded("8-K").keys(), loaded("ownership").keys()) == ({1}, {5})
    assert set() < loaded("sample").keys() < {1, 4, 5, 6}
    releases = json.loads(repo.files["releases.json"])["releases"]
    counts = [(each["filings"], each["added"], each["withdrawn"]) for each in releases]
    assert counts == [(4, 4, 0), (4, 1, 1), (4, 1, 1)]
    card = repo.files["README.md"].decode()
    assert all(part in card for part in ("| court &lt;order&gt; |", "| deleted by the SEC |"))
    assert "masked in 1 filing" in card


def test_a_released_dataset_derives_extends_and_goes_on_from_its_publication(hub, client, tmp_path):
    out = shutil.copytree(RELEASED, tmp_path / "out")
    paths = [*out.glob("data/*/*/*"), out / "README.md", out / "manifest.json", out / "stats.json"]
    repo = hub.add(NAME, {path.relative_to(out).as_posix(): path.read_bytes() for path in paths})
    repo.tags["v1"] = repo.resolve("main")
    before = client.load(NAME, split="train", columns=["id", "text", "form_type"])
    annual = [one for one in before if one["form_type"].startswith("10-K")]

    filingmill.derive(out, tmp_path / "annual", forms="10-K*", progress=False)
    with pytest.raises(filingmill.SetupError, match=f"remove {len(before) - len(annual)} filings"):
        client.publish(tmp_path / "annual", NAME)
    client.publish(tmp_path / "annual", "harbor/annual")
    assert not any(path.endswith(".parquet") for path in client.publish(out, NAME).sent)
    build(folder_of(tmp_path / "in", range(1)), out)
    # The released code kept no history, so this is judged by its rows, as any other folder is.
    (out / ".filingmill/history").unlink()
    client.publish(out, NAME, tag="v2")

    columns = {"split": "train", "columns": ["id", "text", "form_type"]}
    assert client.load("harbor/annual", **columns) == client.load(NAME, "10-K", **columns) == annual
    assert len(client.load(NAME, **columns)) == len(before) + 1
    assert client.load(NAME, revision="v1", **columns) == before
    releases = json.loads(repo.files["releases.json"])["releases"]
    assert [(each["tag"], each.get("added")) for each in releases] == [("v1", None), ("v2", 1)]

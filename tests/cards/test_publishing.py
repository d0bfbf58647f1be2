import json
import os
import subprocess
import sys
import threading

import pytest
from datasets_made import make_dataset, row

import filingmill
from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_cards.hub import Entry
from filingmill_cards.parcel import BYTES_A_COMMIT, FILES_A_COMMIT, plan_commits

NAME = "harbor/filings"


def shards(paths):
    return sorted(path for path in paths if path.endswith(".parquet"))


def local_shards(folder):
    return shards(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def writes(hub):
    return [(method, path) for method, path in hub.requests if method in ("POST", "PUT")]


def revised(filings):
    return [*filings[:-1], filings[-1] | {"text": "The looms were sold."}]


def test_what_is_published_loads_back_by_tag_and_by_config(hub, client, folder, filings):
    result = client.publish(folder, NAME, license="CC-BY-4.0")

    repo = hub.repos[NAME]
    assert (repo.private, result.private, result.created) == (True, True, True)
    assert repo.tags == {result.tag: repo.resolve("main")}
    assert b"license: cc-by-4.0" in repo.files["README.md"]
    assert repo.files["README.md"] == (folder / "README.md").read_bytes()
    loaded = client.load(NAME, split="train", revision=result.tag, columns=["id", "text"])
    assert loaded == [{"id": one["id"], "text": one["text"]} for one in filings]
    year = client.load(NAME, "edgar-2023", split="train", streaming=True, columns=["id"])
    assert [one["id"] for one in year] == [one["id"] for one in filings[2:4]]


def test_only_data_card_charts_and_reports_leave_the_machine(hub, client, folder):
    filingmill.dedup(folder)
    kept_home = ["failures.jsonl", "duplicates.jsonl", "quarantine/a.md", ".filingmill/ledger/a"]
    for path in [*kept_home, "notes.txt", "reports/mine.txt", "charts/.env", "data/a.txt"]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("for our eyes", encoding="utf-8")
    (folder / "charts/logo.png").write_bytes(b"a picture that the user's notes show")

    client.publish(folder, NAME, public=True)

    repo = hub.repos[NAME]
    assert not repo.private
    assert {path for path in repo.files if not path.startswith(("data/", "charts/"))} == {
        *(".gitattributes", "README.md", "manifest.json", "stats.json", "releases.json"),
        *("reports/duplicates.json", "reports/duplicate-clusters.jsonl"),
    }
    assert "charts/logo.png" in repo.files
    for data in repo.files.values():
        assert b"for our eyes" not in data
        assert str(folder.parent).encode() not in data
    assert [("README.md" in paths) for paths in repo.log] == [False, True]


def test_publishing_again_changes_nothing(hub, client, folder):
    client.publish(folder, NAME)
    filingmill.card(folder)
    before = list(hub.repos[NAME].log)

    result = client.publish(folder, NAME)

    assert (result.sent, result.removed, result.commits) == ({}, [], 0)
    assert hub.repos[NAME].log == before


def test_an_update_sends_what_changed_and_removes_only_its_own(
    hub, client, folder, filings, rebuild
):
    first = client.publish(folder, NAME)
    repo, old = hub.repos[NAME], local_shards(folder)
    repo.commit({"LICENSE": b"mine", "data/extra/2024/mine.parquet": b"mine"})
    rebuild(revised(filings))

    second = client.publish(folder, NAME)

    assert shards(second.sent) == local_shards(folder)[-1:]
    assert second.removed == old[-1:]
    assert shards(repo.files) == [*local_shards(folder), "data/extra/2024/mine.parquet"]
    assert "LICENSE" in repo.files
    assert any("data/extra/2024/mine.parquet" in warning for warning in second.warnings)
    assert shards(repo.commits[repo.tags[first.tag]]) == old
    assert second.tag != first.tag


def test_a_dry_run_lists_the_files_and_writes_nowhere(hub, client, cli, folder):
    before = (folder / "README.md").read_bytes()

    done = cli("publish", folder, NAME, "--dry-run", env=os.environ | client.environment)

    assert done.returncode == 0, done.stderr
    assert all(f"send    {path}" in done.stdout for path in [*local_shards(folder), "README.md"])
    assert "new, private" in done.stdout
    assert (writes(hub), hub.repos, (folder / "README.md").read_bytes()) == ([], {}, before)


@pytest.mark.parametrize("harm", ["change", "remove"])
def test_a_damaged_shard_stops_it_before_anything_is_sent(hub, client, folder, harm):
    shard = folder / local_shards(folder)[1]
    shard.write_bytes(shard.read_bytes().replace(b"PAR1", b"PAR2", 1))
    if harm == "remove":
        shard.unlink()

    with pytest.raises(SetupError, match=shard.name):
        client.publish(folder, NAME)
    assert writes(hub) == []


def test_a_manifest_cannot_name_a_file_that_is_no_shard(hub, client, folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["shards"][0]["path"] = "failures.jsonl"
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")

    with pytest.raises(SetupError, match=r"lists failures\.jsonl"):
        client.publish(folder, NAME)


@pytest.mark.parametrize("status", [429, 503])
def test_every_kind_of_request_survives_a_refusal(hub, client, folder, filings, rebuild, status):
    refused = set()

    def refuse_once(method, path):
        if (method, path) not in refused:
            refused.add((method, path))
            return status, {"error": "slow down"}, {"Retry-After": "1"}
        return None

    hub.interfere = refuse_once
    client.publish(folder, NAME)
    rebuild(revised(filings))
    refused.clear()
    result = client.publish(folder, NAME, tag="v2")

    assert shards(hub.repos[NAME].files) == local_shards(folder)
    assert hub.repos[NAME].tags[result.tag] == hub.repos[NAME].resolve("main")
    assert ("POST", f"/api/datasets/{NAME}/commit/main") in refused


def test_a_commit_whose_answer_is_lost_is_not_made_twice(hub, client, folder, filings, rebuild):
    client.publish(folder, NAME)
    rebuild(revised(filings))
    fates = iter(["lose", "lose"])
    hub.interfere = lambda method, path: next(fates, None) if "/commit/" in path else None

    client.publish(folder, NAME)

    assert shards(hub.repos[NAME].files) == local_shards(folder)
    assert len(hub.repos[NAME].log) == 4


def test_a_lasting_outage_says_to_run_again(hub, client, folder):
    hub.interfere = lambda method, path: (503, {}, {}) if "/commit/" in path else None
    with pytest.raises(ServiceError, match="run again"):
        client.publish(folder, NAME)
    hub.interfere = lambda method, path: None
    hub.requests.clear()

    client.publish(folder, NAME)

    assert shards(hub.repos[NAME].files) == local_shards(folder)
    assert not [path for method, path in hub.requests if method == "PUT"]


def test_a_kill_leaves_no_card_and_the_next_run_sends_the_rest(hub, client, folder):
    reached, killed = threading.Event(), threading.Event()

    def hold_the_last_commit(method, path):
        if "/commit/" in path and hub.repos[NAME].log and not killed.is_set():
            reached.set()
            killed.wait(60)
            return 500, {}, {}
        return None

    hub.interfere = hold_the_last_commit
    command = [sys.executable, "-m", "filingmill", "publish", folder, NAME]
    with subprocess.Popen(command, env=os.environ | client.environment) as process:
        arrived = reached.wait(60)
        process.kill()
    killed.set()
    assert arrived
    assert "README.md" not in hub.repos[NAME].files
    assert not hub.repos[NAME].tags

    result = client.publish(folder, NAME)

    assert not shards(result.sent)
    assert "README.md" in result.sent
    assert result.tag in hub.repos[NAME].tags


def test_refusals_come_before_any_upload(hub, client, folder, filings, rebuild):
    with pytest.raises(SetupError, match="must be one of"):
        client.publish(folder, NAME, license="mine-1.0")
    with pytest.raises(SetupError, match="OWNER/NAME"):
        client.publish(folder, "filings")
    assert not hub.repos
    hub.add("harbor/other", {"manifest.json": b"{}"})
    with pytest.raises(SetupError, match="another kind of data"):
        client.publish(folder, "harbor/other")
    client.publish(folder, NAME, tag="v1")
    client.publish(folder, NAME, tag="v1")
    rebuild(revised(filings))
    with pytest.raises(SetupError, match="v1 on another snapshot"):
        client.publish(folder, NAME, tag="v1")
    assert len(hub.repos[NAME].log) == 2


def test_a_token_that_may_not_write_is_explained(hub, client, folder):
    hub.interfere = lambda method, path: (403, {"error": "no"}, {}) if "create" in path else None
    with pytest.raises(SetupError, match="hf auth login"):
        client.publish(folder, NAME)


def test_text_written_on_the_hub_survives_an_update(hub, client, folder):
    filingmill.card(folder)
    with (folder / "README.md").open("a", encoding="utf-8") as card:
        card.write("\n## Contact\n\nWrite to us.\n\n## Plans\n\nMore years.\n")
    client.publish(folder, NAME, license="mit")
    repo = hub.repos[NAME]
    edited = repo.files["README.md"].replace(b"Write to us.", b"Open a discussion.")
    edited = edited.replace(b"license: mit", b"license: odc-by") + b"\n## Thanks\n\nCite us.\n"
    repo.commit({"README.md": edited})
    local = (folder / "README.md").read_bytes()
    (folder / "README.md").write_bytes(local.replace(b"## Plans\n\nMore years.", b""))

    client.publish(folder, NAME)

    card = repo.files["README.md"].decode()
    assert all(kept in card for kept in ("Open a discussion.", "Cite us.", "**odc-by**"))
    assert not any(gone in card for gone in ("Write to us.", "More years."))


def test_a_new_folder_keeps_the_notes_and_licence_of_the_last(hub, client, folder, tmp_path):
    (folder / "README.md").write_text("## Contact\n\nWrite to us.\n", encoding="utf-8")
    client.publish(folder, NAME, license="mit")
    make_dataset(tmp_path / "next", [row("next-1", "Another year.")])

    client.publish(tmp_path / "next", NAME, replace=True)

    card = hub.repos[NAME].files["README.md"].decode()
    assert card.count("Write to us.") == card.count("license: mit") == 1
    assert shards(hub.repos[NAME].files) == local_shards(tmp_path / "next")


def test_the_card_is_regenerated_on_the_hub_without_the_shards(hub, client, folder, tmp_path):
    client.publish(folder, NAME)
    repo = hub.repos[NAME]
    published = repo.files["README.md"]
    assert client.card(NAME, output=tmp_path / "copy").encode() == published
    assert (tmp_path / "copy/charts/tokens-by-year.svg").exists()
    repo.commit({"README.md": published + b"\n## Thanks\n\nCite us.\n"})
    hub.requests.clear()

    card = client.card(f"hf://datasets/{NAME}", license="mit", archive_size="1M")

    assert repo.files["README.md"] == card.encode()
    assert repo.log[-1] == ["README.md"]
    assert all(part in card for part in ("Cite us.", "license: mit", "1,000,000 filings"))
    assert not shards(path for _, path in hub.requests)
    with pytest.raises(SetupError, match="nor a dataset on the Hub"):
        client.card("harbor/absent")


def test_an_update_reads_no_shard_that_the_hub_has(hub, client, folder, filings, rebuild):
    client.publish(folder, NAME)
    published = hub.repos[NAME].files
    rebuild(revised(filings))
    unchanged = set(shards(published)) & set(local_shards(folder))
    for path in unchanged:
        (folder / path).write_bytes(bytes(len(published[path])))
    hub.requests.clear()

    result = client.publish(folder, NAME)

    assert len(shards(result.sent)) == 1
    assert all(hub.repos[NAME].files[path] == published[path] for path in unchanged)
    assert not [path for _, path in hub.requests if path.endswith(tuple(unchanged))]


@pytest.mark.parametrize("xet_only", [False, True])
def test_xet_uploads_and_sends_nothing_twice(xet_hub, folder, filings, rebuild, xet_only):
    hub, client = xet_hub
    repo = hub.add(NAME, {})
    repo.xet_only = xet_only
    filingmill.card(folder)
    (folder / "charts/logo.png").write_bytes(b"first logo")

    client.publish(folder, NAME)

    assert all(
        (folder / path).read_bytes() in hub.xet_files.values() for path in local_shards(folder)
    )
    assert all(repo.files[path] == (folder / path).read_bytes() for path in local_shards(folder))
    assert client.publish(folder, NAME).sent == {}
    (folder / "charts/logo.png").write_bytes(b"other logo")
    assert list(client.publish(folder, NAME).sent) == ["charts/logo.png"]
    rebuild(revised(filings))
    client.publish(folder, NAME, purge=True)
    assert shards(path for path, _ in repo.large.values()) == local_shards(folder)
    assert repo.files["charts/logo.png"] == b"other logo"
    assert len(client.load(NAME, split="train", columns=["id"])) == len(filings)


@pytest.mark.parametrize(
    ("status", "error", "advice"), [(503, ServiceError, "run again"), (403, SetupError, "login")]
)
def test_a_failure_of_xet_is_explained(xet_hub, tmp_path, status, error, advice):
    hub, client = xet_hub
    make_dataset(tmp_path / "d", [row("a", f"Never sent before: {status}")])
    hub.interfere = lambda method, path: (status, {}, {}) if "/xorbs/" in path else None

    with pytest.raises(error, match=advice):
        client.publish(tmp_path / "d", NAME)


def test_the_storage_needed_is_told_before_the_upload(hub, client, cli, folder):
    hub.add(NAME, {}, private=True)
    hub.used_storage = 120_000_000_000
    full = 403, {"error": "Private repository storage limit reached"}, {}
    hub.interfere = lambda method, path: full if path.endswith("/batch") else None

    done = cli("publish", folder, NAME, env=os.environ | client.environment)

    needed, too_much, refusal = done.stderr.splitlines()
    assert "needs up to 120 GB of private storage" in needed
    assert "100 GB that a free account" in too_much
    assert "storage is full" in refusal
    assert done.returncode == 2


def test_a_dataset_at_a_url_is_published(hub, client, folder):
    client.publish(f"simplecache::{folder.as_uri()}", NAME)

    for path in local_shards(folder):
        assert hub.repos[NAME].files[path] == (folder / path).read_bytes()


def test_commits_are_bounded_and_replace_a_folder_at_once():
    def shard(year, number, size=1):
        return Entry(f"data/edgar/{year}/{number:064x}.parquet", size, "")

    adds = [shard(year, n) for year in range(2000, 2010) for n in range(20)]
    deletes = [shard(year, n).path for year in range(2000, 2010) for n in range(20, 40)]
    huge = [shard(2024, n, BYTES_A_COMMIT // 3) for n in range(250)]

    *bulk, last = plan_commits([Entry("README.md", 1, ""), *huge, *adds], deletes)

    assert [entry.path for entry in last.adds] == ["README.md"]
    assert [entry for commit in bulk for entry in commit.adds] == adds + huge
    for commit in bulk:
        assert len(commit.adds) + len(commit.deletes) <= FILES_A_COMMIT
        assert sum(entry.size for entry in commit.adds) <= BYTES_A_COMMIT
        replaced = [entry.path[:15] for entry in commit.adds if entry not in huge]
        assert [path[:15] for path in commit.deletes] == replaced

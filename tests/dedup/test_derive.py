import datetime
import json
import re
import shutil
from functools import partial
from pathlib import Path

import pytest
from datasets_made import make_dataset, row
from small_filings import accession, folder_of, submission

import filingmill
from filingmill_builder.base.tokens import load_tokenizer
from filingmill_builder.dataset.folder import open_dataset

derive = partial(filingmill.derive, progress=False)
build = partial(filingmill.build, progress=False, workers=1)


def rows_of(folder):
    return sorted(open_dataset(folder).rows(), key=lambda one: (one["id"], one["part"]))


def ids_of(folder):
    return "".join(one["id"] for one in rows_of(folder))


def report(id, items, exhibit="", **columns):
    """A row whose main document has `items`, given as (part, item, text)."""
    text, sections = "The header.\n\n", []
    for part, item, body in items:
        start, text = len(text), text + f"## Item {item}\n\n{body}\n\n"
        span = {"start": start, "end": len(text) - 2}
        sections.append({"title": item, "level": 2, "item": item, "part": part, **span})
    made = row(id, text + exhibit, sections=sections, **columns)
    [whole] = made["documents"]
    made["documents"] = [whole | {"start": 13, "end": len(text)}]
    made["documents"] += [whole | {"type": "EX-99", "start": len(text)}] * bool(exhibit)
    return made


@pytest.fixture
def parent(tmp_path):
    def filed(id, form, year, words, cik, party=None):
        day = year and datetime.date(year, 6, 1)
        filers = [{"cik": f"{number:010}"} for number in (cik, party) if number]
        facts = {"form_type": form, "filing_date": day, "cik": f"{cik:010}", "filers": filers}
        return row(id, " mill" * words, **facts)

    rows = [
        filed("a", "10-K", 2022, 900, 1),
        filed("b", "10-K/A", 2022, 50, 1),
        filed("c", "8-K", 2023, 200, 2),
        filed("d", "4", 2024, 10, 3, party=2),
        filed("e", None, None, 400, 4),
    ]
    make_dataset(tmp_path / "parent", rows)
    return tmp_path / "parent"


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, "abcde"),
        ({"forms": "10-k"}, "a"),
        ({"forms": ["10-K*", "4"]}, "abd"),
        ({"since": "2023-06-01"}, "cde"),
        ({"until": "2023-06-01", "dated_only": True}, "abc"),
        ({"ciks": 2}, "cd"),
        ({"min_tokens": 50, "max_tokens": 400}, "bce"),
        ({"forms": "S-1"}, ""),
    ],
)
def test_filters_keep_whole_rows_and_count_the_rest(parent, tmp_path, options, kept):
    result = derive(parent, tmp_path / "new", **options)

    assert rows_of(tmp_path / "new") == [one for one in rows_of(parent) if one["id"] in kept]
    inputs = result.stats["inputs"]
    assert (inputs["found"], inputs["written"], inputs["filtered"]) == (5, len(kept), 5 - len(kept))
    assert bool(result.warnings) == (not kept or "since" in options)


def test_items_are_cut_out_with_true_places_and_counts(tmp_path):
    items = [
        ("I", "1", "Looms ©"),
        ("I", "2", "Sales: 12"),
        ("II", "1", "Suits"),
        ("II", "1A", "Fire"),
    ]
    rows = [report("a", items, "# The lease"), report("b", items[1:2])]
    make_dataset(tmp_path / "d", rows)

    derive(tmp_path / "d", tmp_path / "both", items="item 1")
    derive(tmp_path / "d", tmp_path / "some", items=["Part II Item 1", "1a"])

    [both], [some] = rows_of(tmp_path / "both"), rows_of(tmp_path / "some")
    assert both["text"] == "## Item 1\n\nLooms ©\n\n## Item 1\n\nSuits"
    assert some["text"] == "## Item 1\n\nSuits\n\n## Item 1A\n\nFire"
    text, [document] = both["text"], both["documents"]
    assert [text[s["start"] : s["end"]][11:] for s in both["sections"]] == ["Looms ©", "Suits"]
    assert (document["start"], document["end"]) == (0, len(text))
    assert both["tokens"] == document["tokens"] == load_tokenizer().count(text)
    assert both["text_bytes"] == len(text) + 1


def test_items_come_from_real_builds_and_from_the_headings_of_released_rows(examples, tmp_path):
    build(examples / "filings", tmp_path / "built")
    released = Path(__file__).parent.parent / "released" / "dataset"

    for name, source in (("new", tmp_path / "built"), ("old", released)):
        result = derive(source, tmp_path / name, items="I-1A")

        [risks] = rows_of(tmp_path / name)
        assert re.findall("(?m)^#+ (.*)", risks["text"]) == ["Item 1A. Risk Factors"]
        assert risks["tokens"] > 20
    assert "--redo" in result.warnings[0]


def test_a_section_of_two_items_is_kept_for_either(tmp_path):
    made = report("a", [("I", "1", "Looms and sheds"), ("I", "3", "Suits")])
    made["sections"][0]["title"] = "Items 1 and 2. Business and Properties"
    make_dataset(tmp_path / "d", [made])

    derive(tmp_path / "d", tmp_path / "new", items="2")

    assert rows_of(tmp_path / "new")[0]["text"].endswith("Looms and sheds")


def test_main_only_drops_exhibits_and_the_rows_that_hold_nothing_else(tmp_path):
    first = report("a", [("I", "1", "Looms")], "# The lease" + " goes on" * 100, parts=2)
    second = row("a", "and ends.", part=2, parts=2)
    second["documents"][0]["type"] = "EX-99"
    make_dataset(tmp_path / "d", [first, second, report("b", [("I", "1", "Wool " * 99)])])

    derive(tmp_path / "d", tmp_path / "new", main_only=True, max_tokens=50)

    [main] = rows_of(tmp_path / "new")
    assert main["text"] == "The header.\n\n## Item 1\n\nLooms\n\n"
    assert (main["part"], main["parts"], len(main["documents"])) == (1, 1, 1)


def test_duplicates_are_those_of_the_selection(tmp_path, prose):
    risks, day = prose(100), datetime.date
    rows = [
        report(id, [("I", "1", prose(300)), ("I", "1A", risks)], filing_date=day(year, 1, 2))
        for id, year in zip("abc", (2020, 2021, 2022), strict=True)
    ]
    make_dataset(tmp_path / "d", rows)

    result = derive(tmp_path / "d", tmp_path / "new", since="2021-01-01", items="1A", dedup=True)

    assert ids_of(tmp_path / "new") == "b"
    assert (result.stats["inputs"]["filtered"], result.stats["inputs"]["duplicate"]) == (1, 1)
    assert len(list((tmp_path / "new").rglob("*.parquet"))) == 1
    assert not (tmp_path / "d/reports").exists()


def test_a_sample_fills_its_tokens_and_stays_when_the_parent_grows(tmp_path):
    rows = [
        row(f"{n:03}", " mill" * (10 + n % 50), filing_date=datetime.date(2020 + n % 3, 1, 2))
        for n in range(300)
    ]
    make_dataset(tmp_path / "d", rows[:270])
    make_dataset(tmp_path / "grown", rows)

    def sample(source, name, seed):
        result = derive(tmp_path / source, tmp_path / name, sample_tokens=2000, seed=seed)
        assert 1990 <= result.stats["tokens"] <= 2000
        assert len(result.stats["by_year"]) == 3
        return {one["id"] for one in rows_of(tmp_path / name)}

    first = sample("d", "first", 1)

    assert sample("d", "same", 1) == first
    assert len(sample("d", "other", 2) & first) < 0.5 * len(first)
    assert len(sample("grown", "later", 1) & first) > 0.7 * len(first)


def test_run_again_it_follows_the_parent_and_keeps_what_is_unchanged(tmp_path, cli):
    old, new = tmp_path / "old", tmp_path / "new"
    files = {"1": submission(1, day="20230305"), "2": submission(2), "3": submission(3, form="4")}
    build(folder_of(tmp_path / "in", files), old)
    done = cli("derive", old, "-o", new, "--form", "8-K", "--max-tokens", "1.5k")
    assert (done.returncode, done.stdout.split(": ")[1][:14]) == (0, "2 of 3 filings")
    with (new / "README.md").open("a", encoding="utf-8") as card:
        card.write("\n## Ours\n\nOnly news.\n")
    [unchanged] = new.glob("data/edgar/2023/*")
    written = unchanged.stat()
    shutil.copytree(old, tmp_path / "backup")
    build(folder_of(tmp_path / "in", {"4": submission(4)}), old, withdraw=accession(2))

    derive(old, new)

    manifest = json.loads((new / "manifest.json").read_bytes())
    assert [one["id"] for one in rows_of(new)] == [accession(1), accession(4)]
    assert manifest["withdrawn"] == [accession(2)]
    assert manifest["parent"] == {
        "manifest_sha256": open_dataset(old).manifest_sha256,
        "recipe": {"forms": ["8-K"], "max_tokens": 1500},
    }
    assert unchanged.stat().st_ino == written.st_ino
    card = (new / "README.md").read_text(encoding="utf-8")
    assert all(part in card for part in ("Only news.", "--form 8-K --max-tokens 1500"))
    with pytest.raises(filingmill.SetupError, match="was derived with --form 8-K"):
        derive(old, new, forms="4")
    with pytest.raises(filingmill.SetupError, match="a later state"):
        derive(tmp_path / "backup", new)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"items": "risk factors"}, "an Item is written"),
        ({"ciks": "Harbor"}, "a CIK is a number"),
        ({"min_tokens": 9, "max_tokens": 8}, "more than"),
        ({"seed": 1}, "--sample-tokens"),
        ({"threshold": 0.9}, "--dedup"),
        ({"dedup": True, "threshold": 0}, "threshold must be"),
        ({"main_only": True, "tokenizer": "o200k_base"}, "counted with the tokenizer cl100k_base"),
    ],
)
def test_wrong_options_are_refused_before_anything_is_written(parent, tmp_path, options, cause):
    with pytest.raises(filingmill.SetupError, match=cause):
        derive(parent, tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()


def test_a_damaged_shard_is_named_and_the_next_run_finishes(parent, tmp_path):
    shard = next(parent.glob("data/edgar/2023/*"))
    whole = shard.read_bytes()
    shard.write_bytes(whole.replace(b"parquet-cpp", b"parquet-xxx"))
    with pytest.raises(filingmill.InputError, match=shard.name):
        derive(parent, tmp_path / "new")
    shard.write_bytes(whole)

    derive(parent, tmp_path / "new")

    assert ids_of(tmp_path / "new") == "abcde"


def test_a_cluster_gives_the_same_dataset(tmp_path, prose):
    distributed = pytest.importorskip("distributed")
    texts = [prose(200) for _ in range(6)]
    rows = [
        row(
            f"{n}", texts[n % 6] + " more" * (n // 8), filing_date=datetime.date(2020 + n % 4, 1, 2)
        )
        for n in range(10)
    ]
    make_dataset(tmp_path / "d", rows)
    recipe = {"since": "2020-01-01", "dedup": True, "sample_tokens": 2000}
    here = derive(tmp_path / "d", tmp_path / "here", **recipe)

    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path / "dask",
    ) as cluster:
        address = cluster.scheduler_address
        there = derive(tmp_path / "d", tmp_path / "there", scheduler=address, **recipe)
        report = filingmill.dedup(tmp_path / "d", scheduler=address, progress=False)
        with pytest.raises(filingmill.SetupError, match="not shared with every Dask worker"):
            derive(tmp_path / "d", f"memory://{tmp_path.name}", scheduler=address)

    assert there == here
    assert rows_of(tmp_path / "there") == rows_of(tmp_path / "here")
    assert (report["exact"], report["near"]) == (2, 2)

import datetime
import json
import random
from functools import partial

import pytest
from datasets_made import make_dataset, row

import filingmill
from filingmill_builder.base.errors import SetupError
from filingmill_builder.dataset.folder import open_dataset
from filingmill_dedup import arrays, similar

dedup = partial(filingmill.dedup, progress=False)


def filed(id, body, year=2024, **columns):
    """With the header and the heading that differ between any two filings."""
    header = f"Accession {id}, accepted {year}-01-02\n\n"
    text = f"{header}# 4: form-{id}.xml\n\n{body}\n"
    made = row(id, text, filing_date=datetime.date(year, 1, 2), **columns)
    made["documents"][0]["start"] = len(header)
    return made


def reworded(text, changes, seed=0):
    words = text.split()
    places = [n for n, word in enumerate(words) if word.isalpha()]
    for place in random.Random(seed).sample(places, changes):
        words[place] = "changed"
    return " ".join(words)


@pytest.fixture(params=["in memory", "through the disk"])
def clusters_of(tmp_path, request, monkeypatch):
    if request.param == "through the disk":
        monkeypatch.setattr(arrays, "ROWS_AT_ONCE", 25)
        monkeypatch.setattr(arrays, "_PIECE_BYTES", 5000)
        monkeypatch.setattr(similar, "RANKS_AT_ONCE", 7)

    def find(rows, **options):
        make_dataset(tmp_path / "d", rows)
        return {
            cluster["kept"]["id"]: {one["id"]: one["kind"] for one in cluster["duplicates"]}
            for cluster in dedup(tmp_path / "d", **options)["clusters"]
        }

    return find


def test_exact_and_near_duplicates_are_clustered_across_shards(clusters_of, prose):
    report = f"{prose(400)} 12.5 {prose(400)}"
    rows = [
        filed("copy", report, 2024),
        filed("first", report, 2022),
        filed("near", reworded(report, 4), 2023),
        filed("rewritten", reworded(report, 80)),
        filed("other", prose(800)),
    ]

    assert clusters_of(rows) == {"first": {"copy": "exact", "near": "near"}}


@pytest.mark.parametrize(
    "other",
    ["|1,500|A|42.11|", "|1,500|A|(42.10)|", "|42.10|A|1,500|", "|1.500|A|42.10|", "|900|A|42.10|"],
)
def test_form_4s_of_one_template_with_other_figures_are_not_duplicates(clusters_of, prose, other):
    template = f"{prose(300)}\n\n{{}}\n\n{prose(300)}"
    rows = [filed("a", template.format("|1,500|A|42.10|")), filed("b", template.format(other))]

    assert clusters_of(rows) == {}


def test_a_duplicate_is_found_among_many_forms_of_its_template(clusters_of, prose):
    template = f"{prose(200)} {{}} shares at {{}} {prose(200)}"
    rows = [filed(f"f{n:03}", template.format(n * 7, 1000 + n)) for n in range(300)]
    rows.append(filed("again", reworded(template.format(700, 1100), 1), 2025))

    assert clusters_of(rows) == {"f100": {"again": "near"}}


def test_the_fuller_filing_is_kept_so_that_no_figure_is_lost(clusters_of, prose):
    text = f"{prose(500)} 100 at 25.5"
    rows = [filed("short", text, 2020), filed("full", f"{text} and 300 at 26", 2021)]

    assert clusters_of(rows) == {"full": {"short": "near"}}


def test_a_long_report_may_differ_in_one_figure_of_two_hundred(clusters_of, prose):
    text = " ".join(f"{prose(9)} {10_000 + n}" for n in range(600))
    rows = [
        filed("original", text, 2020),
        filed("corrected", text.replace("10007", "99"), 2021),
        filed("next year", text.replace(" 1001", " 2001"), 2022),
    ]

    assert clusters_of(rows) == {"original": {"corrected": "near"}}


def test_small_changes_do_not_add_up_to_a_chain(clusters_of, prose):
    versions = [prose(2000)]
    for seed in range(7):
        versions.append(reworded(versions[-1], 25, seed))

    clusters = clusters_of([filed(f"v{n}", text, 2010 + n) for n, text in enumerate(versions)])

    assert "v1" in clusters["v0"]
    assert all(int(one[1]) - int(kept[1]) <= 2 for kept in clusters for one in clusters[kept])


@pytest.mark.parametrize(("threshold", "changes"), [(0.8, 12), (0.5, 40)])
def test_near_duplicates_above_the_threshold_are_all_found(clusters_of, prose, threshold, changes):
    texts = [prose(1000) for _ in range(30)]
    rows = [filed(f"a{n}", text, 2020) for n, text in enumerate(texts)]
    rows += [filed(f"b{n}", reworded(text, changes, n)) for n, text in enumerate(texts)]

    assert clusters_of(rows, threshold=threshold) == {f"a{n}": {f"b{n}": "near"} for n in range(30)}


def test_many_rewordings_make_one_cluster(clusters_of, prose):
    text = prose(1000)

    clusters = clusters_of([filed(f"f{n:02}", reworded(text, 2, n)) for n in range(60)])

    assert [len(duplicates) for duplicates in clusters.values()] == [59]


def test_placeholders_and_stubs_are_not_duplicates_of_each_other(clusters_of, prose):
    letter = f"{prose(100)}\n\nNot read: the attachment"
    rows = [filed(f"cut{n}", letter, complete=False) for n in range(2)]
    rows += [filed(f"stub{n}", "This was filed on paper.") for n in range(2)]

    assert clusters_of([*rows, row("empty", "")]) == {}


def test_a_filing_in_parts_is_compared_and_removed_whole(tmp_path, prose):
    first, second, other = prose(300), prose(300), prose(300)
    texts = {"a": [first, second], "b": [first, second], "c": [first, other]}
    rows = [row(id, texts[id][n], part=n + 1, parts=2) for id in texts for n in range(2)]
    make_dataset(tmp_path / "d", rows)

    dedup(tmp_path / "d", tmp_path / "clean")

    assert [one["id"] for one in open_dataset(tmp_path / "clean").rows()] == ["a", "a", "c", "c"]


def test_the_new_dataset_has_its_own_card_and_the_old_one_is_untouched(tmp_path, prose, cli):
    text, old, new = prose(200), tmp_path / "old", tmp_path / "new"
    before = make_dataset(old, [filed("a", text, 2020), filed("b", text), filed("c", prose(200))])
    filingmill.card(old, license="mit")

    done = cli("dedup", old, "-o", new, "--json")

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["exact"] == 1
    assert open_dataset(old).manifest_sha256 == before.manifest_sha256
    assert [one["id"] for one in open_dataset(new).rows()] == ["a", "c"]
    cards = [(folder / "README.md").read_text(encoding="utf-8") for folder in (old, new)]
    assert "Found among 3 filings: 1 exact duplicate" in cards[0]
    assert all(part in cards[1] for part in ("were removed", "license: mit", "2 filings from"))
    assert "Stale" not in cards[0] + cards[1]
    for taken in (old, tmp_path, old / "data/clean"):
        with pytest.raises(SetupError, match="name a"):
            dedup(old, taken)


def test_an_empty_dataset_has_no_duplicates(clusters_of):
    assert clusters_of([]) == {}
    with pytest.raises(SetupError, match="threshold"):
        clusters_of([], threshold=80)


@pytest.mark.parametrize("rows_at_once", [3, 1000])
def test_the_boilerplate_share_is_counted_by_form(tmp_path, prose, monkeypatch, rows_at_once):
    monkeypatch.setattr(arrays, "ROWS_AT_ONCE", rows_at_once)
    notice, refrain, table = prose(30), prose(30), f"|{prose(30)}|1|"
    texts = {
        ("a", "10-K", 2022): [notice, table, prose(30), prose(30), prose(30), "None."],
        ("b", "8-K", 2023): [notice, table, refrain, refrain, "None."],
        ("c", "8-K", 2023): [notice],
    }
    rows = [filed(id, "\n\n".join(texts[id, f, y]), y, form_type=f) for id, f, y in texts]
    make_dataset(tmp_path / "d", rows)

    report = dedup(tmp_path / "d")

    assert report["boilerplate"] == {
        "10-K": {"paragraphs": 4, "repeated": 1},
        "8-K": {"paragraphs": 3, "repeated": 2},
    }
    card = (tmp_path / "d/README.md").read_text(encoding="utf-8")
    assert "| All | 7 | 42.9% |\n| 10-K | 4 | 25.0% |\n| 8-K | 3 | 66.7% |" in card

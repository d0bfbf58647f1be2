import json
import random
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml
from datasets_made import make_dataset, row
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import filingmill
from filingmill_builder.base.errors import SetupError
from filingmill_builder.dataset.schema import COLUMNS
from filingmill_cards import markup
from filingmill_cards.contents import Archive, extrapolate

MARKDOWN = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])


def front_of(card):
    return yaml.safe_load(card.split("---\n")[1])


def edit(folder, change):
    path = folder / "README.md"
    path.write_bytes(change(path.read_text(encoding="utf-8")).encode())


def test_the_card_needs_no_shard_and_tells_what_the_dataset_holds(folder, filings):
    for shard in folder.glob("data/*/*/*.parquet"):
        shard.unlink()

    card = filingmill.card(folder)

    tokens = sum(one["tokens"] for one in filings if one["form_type"] == "10-K")
    assert f"| 10-K | 3 | {tokens:,} |" in card
    assert "| quarantined | failed the audit twice, and are left out | 2 |" in card
    assert all(f"| `{name}` |" in card for name, _, _ in COLUMNS)
    assert "has not chosen a licence" in card
    assert "license" not in front_of(card)
    charts = sorted(folder.glob("charts/*.svg"))
    assert len(charts) == 4
    assert all(f"(charts/{chart.name})" in card for chart in charts)
    assert filingmill.card(folder) == card == (folder / "README.md").read_text(encoding="utf-8")


def test_datasets_opens_the_shards_and_nothing_else(client, folder, filings):
    filingmill.dedup(folder)
    (folder / "failures.jsonl").write_text('{"input": "a"}\n', encoding="utf-8")

    rows = client.load(str(folder), split="train", columns=["id"])

    assert sorted(one["id"] for one in rows) == sorted(one["id"] for one in filings)


def test_the_chart_by_year_has_empty_years_and_undated_filings(folder, filings, rebuild):
    rebuild([filings[0], filings[-1], row("bare", "No date.")])

    filingmill.card(folder)

    labels = [node.text for node in ElementTree.parse(folder / "charts/tokens-by-year.svg").iter()]
    assert {"2022", "2023", "2024", "undated"} <= set(labels)
    rebuild([])
    filingmill.card(folder)
    assert not list(folder.glob("charts/*"))


def test_a_card_needs_only_the_base_install(folder):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['numpy', 'huggingface_hub', 'tenacity']));"
        "import filingmill_cards as cards; cards.write_card(sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", code, folder], check=True)

    assert (folder / "charts/tokens-by-year.svg").exists()


def test_a_card_is_written_at_a_url_and_for_no_filings(tmp_path):
    url = f"memory://{tmp_path.name}/dataset"

    made = make_dataset(url, [])

    assert filingmill.card(url).encode() == made.store.read("README.md")


@pytest.mark.parametrize("windows", [False, True])
def test_the_users_text_stays_where_it_was_put(folder, filings, rebuild, windows):
    filingmill.card(folder)
    code = "### Mine\n\n```sh\n# a comment\n\n\nls  -l\n```"

    def write_in(card):
        card = card.replace("pretty_name: EDGAR filings", "pretty_name: Looms\ngated: true")
        card = card.replace("configs:\n", "configs:\n- config_name: mine\n  data_files: a.csv\n")
        card = card.replace("## Schema", f"A word on the charts.\n\n{code}\n## Schema")
        card += "## Licence\n\nAsk us."
        return "\ufeff" + card.replace("\n", "\r\n") if windows else card

    edit(folder, write_in)
    rebuild(filings[:2])
    card = filingmill.card(folder, license="mit")

    assert f"A word on the charts.\n\n{code}\n\n## Schema" in card
    assert card.count("Ask us.") == card.count("## Schema") == card.count("| 10-K |") == 1
    assert "# Looms\n\n2 filings" in card
    assert "6 filings" not in card
    front = front_of(card)
    assert (front["gated"], front["license"]) == (True, "mit")
    assert [config["config_name"] for config in front["configs"]] == [
        "default",
        "10-K",
        "8-K",
        "sample",
        "mine",
    ]
    assert filingmill.card(folder) == card


def test_a_card_written_by_the_user_is_kept_whole(folder):
    own = "# Our filings\n\nWe made these.\n\n---\n\n## Thanks\n\nTo all."
    (folder / "README.md").write_text(own, encoding="utf-8")

    card = filingmill.card(folder)

    assert own in card
    assert "# EDGAR filings" not in card


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        (b"---\nlicense: [mit\n---\nMine", "not YAML"),
        (b"\xef\xbb\xbfMy caf\xe9 notes", "not text"),
        (b'<!-- filingmill: {"format_version": 2} -->', "newer filingmill"),
    ],
)
def test_a_card_that_cannot_be_read_is_not_overwritten(folder, card, cause):
    (folder / "README.md").write_bytes(card)

    with pytest.raises(SetupError, match=f"README.md.*{cause}"):
        filingmill.card(folder)
    assert (folder / "README.md").read_bytes() == card


def test_another_readme_is_not_overwritten_by_a_copy_of_the_card(folder, tmp_path):
    (tmp_path / "README.md").write_text("My project", encoding="utf-8")

    with pytest.raises(SetupError, match="no card of ours"):
        filingmill.card(folder, output=tmp_path)


def test_reports_are_flagged_once_the_dataset_has_changed(folder, filings, rebuild, tmp_path):
    reference = tmp_path / "web.jsonl"
    reference.write_text(json.dumps({"text": filings[0]["text"]}), encoding="utf-8")
    filingmill.overlap(folder, reference)
    filingmill.dedup(folder)
    assert "Stale" not in filingmill.card(folder)

    rebuild(filings[:-1])

    assert filingmill.card(folder).count("**Stale:**") == 2
    filingmill.overlap(folder, reference)
    assert filingmill.card(folder).count("**Stale:**") == 1


def test_names_and_passages_stay_text_in_the_card_and_its_charts(tmp_path):
    name = "<img src=x> | [a](b) **c** \x0b\n# d & `e` <!-- filingmill: {} -->"
    text = f"one two three four five six seven eight nine ten eleven {name} twelve thirteen"
    make_dataset(tmp_path / "d", [row("a", text, form_type=name, company=name)])
    (tmp_path / "web.jsonl").write_text(json.dumps({"text": text}), encoding="utf-8")
    filingmill.overlap(tmp_path / "d", tmp_path / "web.jsonl")

    card = filingmill.card(tmp_path / "d")

    inline = [token.children for token in MARKDOWN.parse(card) if token.children]
    holding = [children for children in inline if any("src=x" in c.content for c in children)]
    assert [[child.type for child in children] for children in holding] == [["text"]] * 4
    assert holding[0][0].content == " ".join(name.split())
    chart = ElementTree.parse(tmp_path / "d/charts/tokens-by-form-type.svg")
    assert {node.tag.partition("}")[2] for node in chart.iter()} == {"svg", "title", "rect", "text"}


@given(st.text("a1 _*`[]()<>&#|\\!~:/.@$-é", min_size=1).filter(str.strip))
def test_any_text_reads_back_from_a_cell(value):
    cells = MARKDOWN.parse(markup.table(["a"], [[markup.text(value)]]))
    [_, shown] = [token.children for token in cells if token.children]

    assert [(child.type, child.content) for child in shown] == [("text", " ".join(value.split()))]


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [0, 0.0000412, 0.00096, 0.5, 0.9999961, 1]
    shown = ["0%", "0.0041%", "0.096%", "50.0%", "99.99961%", "100%"]

    assert list(map(markup.percent, shares)) == shown


def test_the_archive_size_is_kept_until_it_is_removed(folder, filings):
    estimate = markup.short(sum(one["tokens"] for one in filings) * 1000)

    filingmill.card(folder, archive_size="6,000")

    assert f"holds about {estimate} tokens" in filingmill.card(folder)
    assert "2 TB of raw filings" in filingmill.card(folder, archive_size="2TB")
    assert "whole archive" not in filingmill.card(folder, archive_size=0)
    for wrong in ("3", "18.5B", "18.5", "-1"):
        with pytest.raises(SetupError, match="archive"):
            filingmill.card(folder, archive_size=wrong)


@pytest.mark.parametrize("in_bytes", [False, True])
def test_intervals_of_an_extrapolation_mostly_hold_the_truth(in_bytes):
    chance = random.Random(0)
    tokens = [round(chance.lognormvariate(8, 1.3)) for _ in range(20_000)]
    archive = [(count, round(count * chance.uniform(5, 40))) for count in tokens]
    whole = Archive(sum(raw for _, raw in archive) if in_bytes else len(archive), in_bytes)
    held = 0
    for _ in range(200):
        sample = chance.sample(archive, 500)
        stats = {
            "filings": len(sample),
            "tokens": sum(t for t, _ in sample),
            "source_bytes": sum(b for _, b in sample),
            "tokens_squared": sum(t * t for t, _ in sample),
            "source_bytes_squared": sum(b * b for _, b in sample),
            "tokens_times_source_bytes": sum(t * b for t, b in sample),
        }
        _, low, high = extrapolate(stats, stats, whole)
        held += low <= sum(tokens) <= high

    assert 180 <= held <= 198


def test_the_command_names_a_folder_that_is_no_dataset(cli, tmp_path):
    done = cli("card", tmp_path)

    assert (done.returncode, done.stdout) == (2, "")
    assert "has no manifest.json" in done.stderr

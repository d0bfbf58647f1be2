import datetime
import gzip
import json
import random
from functools import partial

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
import pytest
from datasets_made import make_dataset, row
from hub_client import hub_and_client

import filingmill
from filingmill_builder.base.errors import SetupError
from filingmill_dedup import jobs, scan, words

overlap = partial(filingmill.overlap, progress=False)


@pytest.fixture
def planted(tmp_path, prose):
    """Ten filings of 1,000 tokens, and pages that hold a tenth of their words."""
    passages = [prose(20 * n) for n in range(10)]
    passages[1] = prose(120)
    rows = [
        row(
            f"f{n}",
            f"{prose(300)} {passage} {prose(700 - len(passage.split()))}",
            tokens=1000,
            form_type="10-K" if n >= 5 else "8-K",
            filing_date=datetime.date(2020 + n % 2, 1, 1),
        )
        for n, passage in enumerate(passages)
    ]
    make_dataset(tmp_path / "dataset", rows)
    return tmp_path / "dataset", [f"Menu. {p.upper()}! Log in {prose(50)}" for p in passages]


def test_planted_passages_are_found_at_the_planted_rate(planted, pages):
    folder, texts = planted

    report = overlap(folder, pages(texts))

    assert report["overlap"] == pytest.approx(0.1)
    assert report["interval"] == [report["overlap"]] * 2
    assert not report["lower_bound"]
    forms = {name: group["overlap"] for name, group in report["by_form_type"].items()}
    assert forms == pytest.approx({"10-K": 0.14, "8-K": 0.06})
    shares = {filing["id"]: filing["overlap"] for filing in report["by_document"]}
    assert shares == pytest.approx({f"f{n}": 0.02 * n for n in range(2, 10)} | {"f1": 0.12})
    longest = report["longest_matches"][0]
    assert (longest["id"], longest["words"], longest["url"]) == ("f9", 180, "https://web.example/9")
    assert texts[9].startswith(f"Menu. {longest['text']}")
    stored = (folder / "reports/overlap-web.jsonl.json").read_text(encoding="utf-8")
    assert json.loads(stored) == report
    assert str(folder.parent) not in stored
    assert not list(folder.glob(".filingmill/overlap/run-*"))


def test_thirteen_words_match_but_not_twelve_nor_two_pages_together(tmp_path, prose, pages):
    text = prose(100).split()
    make_dataset(tmp_path / "d", [row("a", " ".join(text[:80])), row("b", " ".join(text[80:]))])
    cuts = [(0, 13), (20, 32), (40, 47), (47, 54), (73, 87)]

    report = overlap(tmp_path / "d", pages(" ".join(text[a:b]) for a, b in cuts))

    assert [(one["id"], one["overlap"]) for one in report["by_document"]] == [("a", 13 / 80)]


def test_the_share_agrees_with_counting_by_hand(tmp_path, pages):
    chance = random.Random(1)
    ours, theirs = ([chance.choices("ab", k=150) for _ in range(9)] for _ in range(2))
    make_dataset(
        tmp_path / "d", [row(f"f{n}", " ".join(t), tokens=150) for n, t in enumerate(ours)]
    )
    grams = {tuple(text[i : i + 13]) for text in theirs for i in range(138)}
    covered = {
        (n, i + k)
        for n, text in enumerate(ours)
        for i in range(138)
        for k in range(13)
        if tuple(text[i : i + 13]) in grams
    }

    report = overlap(tmp_path / "d", pages(map(" ".join, theirs)))

    assert report["overlap"] == pytest.approx(len(covered) / (9 * 150))
    for match in report["longest_matches"]:
        assert match["text"] in " ".join(ours[int(match["id"][1:])])
        assert len(match["text"].split()) == match["words"]


def test_samples_agree_with_the_exact_count_within_their_intervals(tmp_path, prose, pages):
    chance, rows, texts = random.Random(2), [], []
    for n, blocks in enumerate([1500, 300, *[10] * 60, *[2] * 100]):
        pieces = [prose(100) for _ in range(blocks)]
        texts += [piece for piece in pieces if chance.random() < (0.02 if n == 0 else 0.3)]
        rows.append(row(f"f{n}", " ".join(pieces), tokens=200 * blocks))
    make_dataset(tmp_path / "d", rows)
    reference = pages(texts)
    exact = overlap(tmp_path / "d", reference)["overlap"]

    samples = [overlap(tmp_path / "d", reference, sample_tokens=100_000, seed=n) for n in range(8)]

    assert exact == pytest.approx(len(texts) / 2600)
    assert sum(low <= exact <= high for low, high in (one["interval"] for one in samples)) >= 7
    assert sum(one["overlap"] for one in samples) / 8 == pytest.approx(exact, rel=0.15)
    for one in samples:
        assert not one["sample"]["exact"]
        assert one["sample"]["tokens"] == pytest.approx(100_000, rel=0.3)
        assert one["interval"][1] - one["interval"][0] < 0.2
    nothing = overlap(tmp_path / "d", pages([prose(99)], "other.jsonl"), sample_tokens=100_000)
    assert nothing["overlap"] == nothing["interval"][0] == 0 < nothing["interval"][1]


def test_boilerplate_is_counted_over_filings_and_not_parts(tmp_path, prose, pages):
    common, own = prose(30), prose(90)
    rows = [row(f"f{n}", f"{common} {prose(70)}", tokens=100) for n in range(5)]
    rows += [row("long", f"{own} {prose(10)}", tokens=100, part=n + 1, parts=5) for n in range(5)]
    make_dataset(tmp_path / "d", rows)
    reference = pages([common, own])

    shared = overlap(tmp_path / "d", reference)["boilerplate"]["share_of_overlap"]

    assert shared == pytest.approx(0.25)
    assert overlap(tmp_path / "d", reference, boilerplate=6)["boilerplate"]["share_of_overlap"] == 0


def test_boilerplate_is_recognised_from_a_sample_that_has_little_of_it(tmp_path, prose, pages):
    common = prose(30)
    make_dataset(tmp_path / "d", [row(f"f{n}", common, tokens=1024) for n in range(200)])

    report = overlap(tmp_path / "d", pages([common]), sample_tokens=10_240, boilerplate=100)

    assert report["sample"]["filings"] < 30
    assert report["boilerplate"]["share_of_overlap"] == 1


def as_parquet(path):
    sink = pa.BufferOutputStream()
    pq.write_table(pyarrow.json.read_json(path), sink, row_group_size=2)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize(
    "resave",
    [
        lambda path: path.read_bytes().rstrip(),
        lambda path: b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"),
        lambda path: b"".join(map(gzip.compress, path.read_bytes().splitlines(True))),
        lambda path: pa.compress(path.read_bytes(), "zstd", asbytes=True),
        as_parquet,
    ],
)
def test_every_format_gives_the_same_in_any_number_of_parts(planted, pages, monkeypatch, resave):
    folder, texts = planted
    path = pages(texts, "web pages/A.JSONL")
    monkeypatch.setattr(
        "filingmill_dedup.reference.PART_BYTES", len(path.read_bytes().splitlines(True)[0])
    )
    path.write_bytes(resave(path))
    (path.parent / "README.md").write_text("About these pages", encoding="utf-8")

    report = overlap(folder, [path.parent, path])

    assert (report["overlap"], report["reference"]["pages"]) == (pytest.approx(0.1), 10)
    assert not report["lower_bound"]


def test_workers_give_the_same_report(planted, pages, monkeypatch):
    folder, texts = planted
    files = [pages(texts[n::3], f"web-{n}.jsonl") for n in range(3)]
    alone = overlap(folder, files, workers=1)
    monkeypatch.setattr(jobs, "_BYTES_WORTH_WORKERS", 0)

    assert overlap(folder, files, workers=2) == alone


def test_a_partial_scan_is_a_lower_bound_and_is_not_extrapolated(planted, pages):
    folder, texts = planted
    reference = pages(texts)

    limited = overlap(folder, reference, limit=5)

    assert (limited["overlap"], limited["lower_bound"]) == (pytest.approx(0.03), True)
    assert "At least 3.0%" in filingmill.card(folder)
    assert not overlap(folder, reference, limit=10)["lower_bound"]
    assert overlap(folder, reference, limit=1)["overlap"] == 0
    assert "10.0% of the tokens" in filingmill.card(folder)
    assert overlap(folder, pages(texts, "c4-train.00007-of-01024.json"))["lower_bound"]


def test_an_interrupted_scan_goes_on_from_its_checkpoint(planted, pages, monkeypatch):
    folder, texts = planted
    reference, read = pages(texts), []
    whole = overlap(folder, reference)

    def interrupt_the_seventh(batch):
        read.extend(batch := list(batch))
        if len(read) == 7:
            raise KeyboardInterrupt
        return words.words_of(batch)

    monkeypatch.setattr(words, "_BATCH_CHARACTERS", 1)
    monkeypatch.setattr(scan, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(scan, "words_of", interrupt_the_seventh)
    with pytest.raises(KeyboardInterrupt):
        overlap(folder, reference)

    assert overlap(folder, reference) == whole
    assert read == texts[:7] + texts[6:]


def test_a_checkpoint_is_not_used_for_another_file_or_dataset(planted, pages, prose):
    folder, texts = planted
    assert overlap(folder, pages(texts), limit=9)["overlap"]
    assert overlap(folder, pages([prose(20)] * 10), limit=9)["overlap"] == 0
    make_dataset(
        folder, [row("new", json.loads(pages(texts).read_bytes().splitlines()[0])["text"])]
    )
    assert overlap(folder, pages(texts), limit=1)["by_document"][0]["id"] == "new"


def test_bad_lines_and_cut_files_are_named_and_the_rest_is_scanned(planted, pages, cli):
    folder, texts = planted
    good, cut = pages(texts), pages(texts, "cut.json.gz")
    good.write_bytes(good.read_bytes().replace(b"\n", b"\n{oops\n", 1))
    cut.write_bytes(gzip.compress(cut.read_bytes())[:-200])

    done = cli("overlap", folder, "--reference", good, cut, "--json")

    assert done.returncode == 1
    assert "web.jsonl: line 2 is not a JSON object" in done.stderr
    assert "cut.json.gz: is cut off" in done.stderr
    report = json.loads(done.stdout)
    assert (report["overlap"], report["lower_bound"]) == (pytest.approx(0.1), True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "has no pages"),
        (b'{"body": "a"}\n', "choose among body with --text-field"),
        (b'[{"text": "a"}]', "JSON Lines or Parquet"),
        (b"PAR1 and no more", "damaged"),
        (None, "no such file"),
    ],
)
def test_an_unreadable_reference_is_refused_and_is_no_overlap_of_zero(planted, content, cause):
    path = planted[0].parent / "web.jsonl"
    if content is not None:
        path.write_bytes(content)

    with pytest.raises(SetupError, match=f"web.jsonl.*{cause}"):
        overlap(planted[0], path)
    assert not (planted[0] / "reports").exists()


def test_c4_is_streamed_from_the_hub_in_every_split(planted, pages, tmp_path):
    folder, texts = planted
    card = b"""---
configs:
- config_name: en
  data_files:
  - {split: train, path: en/c4-train.*.json.gz}
  - {split: validation, path: en/c4-validation.*.json.gz}
- config_name: af
  data_files: [{split: train, path: af/*.json.gz}]
---
"""
    names = ["train.00000-of-00002", "train.00001-of-00002", "validation.00000-of-00001"]
    files = {
        f"en/c4-{name}.json.gz": gzip.compress(pages(texts[n::3]).read_bytes())
        for n, name in enumerate(names)
    }
    with hub_and_client(tmp_path / "home") as (hub, client):
        hub.add("allenai/c4", {"README.md": card, "af/a.json.gz": b"", **files})
        hub.interfere = lambda _, path: (
            (404, {}, {}) if "resolve" in path and "00001-of" in path else None
        )
        broken = client.overlap(folder, "allenai/c4", workers=1)
        hub.interfere = lambda _, path: None
        hub.requests.clear()
        report = client.overlap(folder, "allenai/c4", workers=1)
        assert not [path for _, path in hub.requests if "validation" in path]
        with pytest.raises(SetupError, match="allenai/c5 is not a file here"):
            client.overlap(folder, "allenai/c5")

    assert broken["lower_bound"]
    assert "train file 2" in broken["reference"]["problems"][0]
    assert (report["overlap"], report["lower_bound"]) == (pytest.approx(0.1), False)
    assert (report["reference"]["name"], report["reference"]["pages"]) == ("allenai/c4:en", 10)


def test_real_c4_pages_are_found_in_markdown_made_of_them(corpus, tmp_path):
    reference = corpus / "c4/c4-sample.json.gz"
    texts = [
        json.loads(line)["text"] for line in gzip.decompress(reference.read_bytes()).splitlines()
    ]
    marked = ["|**" + text.replace("\n", "**|\n|&emsp;**") + "**|" for text in texts[:50]]
    make_dataset(tmp_path / "d", [row(f"f{n}", text) for n, text in enumerate(marked)])

    assert overlap(tmp_path / "d", reference)["overlap"] == 1

"""Generating a set in Chromium, running engines on it, and reporting."""

import json
import shutil

import pytest
from model_server import ModelServer, completion

import filingmill
from filingmill_builder.base.errors import SetupError
from filingmill_builder.ocr import chat

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


@pytest.fixture(scope="module")
def a_set(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("ocr") / "set"
    assert filingmill.ocr.generate(examples, folder, count=3, workers=1).count == 3
    return folder


def records(folder):
    return [json.loads(line) for line in (folder / "metadata.jsonl").read_bytes().splitlines()]


def test_the_same_seed_gives_the_same_pictures(a_set, examples, tmp_path):
    filingmill.ocr.generate(examples, tmp_path / "same", count=3, workers=2)
    assert records(tmp_path / "same") == records(a_set)

    filingmill.ocr.generate(examples, tmp_path / "other", count=3, seed=1, workers=1)
    assert records(tmp_path / "other")[0]["answers"] != records(a_set)[0]["answers"]


def test_the_tiers_take_turns(a_set):
    assert [record["tier"] for record in records(a_set)] == ["clean", "scanned", "fixed-width"]


def test_an_unknown_tier_is_refused_before_any_work(examples, tmp_path):
    with pytest.raises(SetupError, match="the tiers are clean, scanned"):
        filingmill.ocr.generate(examples, tmp_path / "set", tiers="blurred")


def test_the_set_loads_as_an_image_folder(a_set, tmp_path):
    import datasets

    (loaded,) = datasets.load_dataset(str(a_set), cache_dir=tmp_path).values()
    assert loaded["id"] == [record["id"] for record in records(a_set)]
    assert loaded[0]["image"].width > 100


def test_every_answer_scores_one_and_a_missing_one_zero(a_set, tmp_path):
    lines = [json.dumps({"id": one["id"], "output": one["answers"][-1]}) for one in records(a_set)]
    (tmp_path / "a.jsonl").write_text("\n".join(lines[:2]), "utf-8")

    score = filingmill.ocr.score(a_set, tmp_path / "a.jsonl")

    assert (score["weighted_recall"], score["missing"]) == (pytest.approx(2 / 3), 1)


def test_an_outage_is_retried_a_run_resumes_and_its_text_stays_text(a_set, tmp_path, monkeypatch):
    monkeypatch.setattr(chat, "RETRIES", 0)
    reply = (
        "<table><tr><td>&lt;script&gt;go()&lt;/script&gt;</td></tr></table><script>go()</script>"
    )
    with ModelServer(
        lambda _: completion(reply) if len(server.requests) != 2 else (503, b"", {})
    ) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "key")
        first = filingmill.ocr.run(a_set, "openai:m", tmp_path / "run", limit=2, workers=1)
        with pytest.raises(SetupError):
            filingmill.ocr.run(a_set, "openai:other", tmp_path / "run")
        second = filingmill.ocr.run(a_set, "openai:m", tmp_path / "run", workers=1)

    assert (first.done, second.done, len(server.requests)) == (2, 1, 4)
    filingmill.ocr.report(tmp_path / "run", tmp_path / "report")
    page = (tmp_path / "report/leaderboard.html").read_text("utf-8")
    assert "&lt;script&gt;go()" in page
    assert "<script>go()" not in page


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs tesseract")
def test_tesseract_reads_most_of_a_table(a_set, tmp_path):
    filingmill.ocr.run(a_set, "tesseract", tmp_path / "run", limit=1)
    totals = filingmill.ocr.score(a_set, tmp_path / "run")
    assert min(totals["adjusted_recall"], totals["score_by_tier"]["clean"]) > 0.7

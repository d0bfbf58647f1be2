"""Scores, comparisons and reports, on a set and a run that version 0.1 made."""

import json
import shutil
from pathlib import Path

import pytest
from model_server import ModelServer, completion
from ocr_replies import without_header

import filingmill
from filingmill import SetupError

RELEASED = Path(__file__).parents[1] / "released" / "ocr"
SET = RELEASED / "set"
FIRST, SECOND = (
    json.loads(line)["answers"][0] for line in (SET / "metadata.jsonl").read_bytes().splitlines()
)


@pytest.fixture
def predictions(tmp_path):
    def write(name, *records):
        path = tmp_path / f"{name}.jsonl"
        path.write_text("\n".join(map(json.dumps, records)), "utf-8")
        return path

    return write


@pytest.fixture
def serve(monkeypatch):
    with ModelServer(lambda _: server.replies.pop(0)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


def test_an_old_run_is_scored_again_and_its_cut_off_reply_is_no_poor_reading():
    totals = filingmill.ocr.score(SET, RELEASED / "run")
    assert (totals["score"], totals["teds"], totals["weighted_recall"]) == (1, 1, 1)
    assert (totals["tables"], totals["cut_off"], totals["score_of_all_replies"]) == (1, 1, 0.5)
    assert totals["score_by_tier"] == {"clean": 1}


def test_an_old_run_takes_a_further_repeat(tmp_path, serve):
    run = shutil.copytree(RELEASED / "run", tmp_path / "run")
    serve.replies = [completion(without_header(FIRST)), completion(SECOND)]

    outcome = filingmill.ocr.run(SET, "openai:scripted", run, repeats=2, workers=1)

    totals = filingmill.ocr.score(SET, run)
    assert (outcome.reused, outcome.done, totals["repeats"], totals["tables"]) == (2, 2, 2, 2)
    first, second = totals["score_by_repeat"]
    assert first == 1 > second
    assert totals["score_by_table"] == {"0001": (first + second) / 2, "0002": 1}


def test_settings_are_sent_recorded_and_held_to(tmp_path, serve):
    serve.replies = [
        (400, {"message": "the picture is too tall"}, {}),
        completion("", "content_filter"),
    ]
    filingmill.ocr.run(SET, "openai:m", tmp_path, temperature=0.5, max_tokens=99, workers=1)

    totals = filingmill.ocr.score(SET, tmp_path)
    assert serve.requests[0].json.items() >= totals["settings"].items()
    assert totals["settings"] == {"temperature": 0.5, "max_tokens": 99}
    assert (totals["rejected"], totals["filtered"], totals["tables"]) == (1, 1, 0)
    with pytest.raises(SetupError, match="another max_tokens setting"):
        filingmill.ocr.run(SET, "openai:m", tmp_path, temperature=0.5)


@pytest.mark.parametrize("id", ["0001", 1, 1.0, "1", "0001.png", "images/0001.png"])
def test_an_id_as_other_tools_write_it(predictions, id):
    totals = filingmill.ocr.score(SET, predictions("a", {"id": id, "output": FIRST}))
    assert (totals["score_by_table"], totals["missing"]) == ({"0001": 1, "0002": 0}, 1)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "has no predictions"),
        ([{"id": "0001"}], 'line 1: needs "id" and "output"'),
        ([{"id": "7", "output": ""}], "no table with the id '7'"),
        ([{"id": 1, "output": ""}] * 2, "line 2: repeats the id"),
        ([{"id": 1, "output": 5}], r"line 1: Expected `str \| null`.*output"),
    ],
)
def test_a_bad_file_of_predictions_names_the_place(predictions, records, message):
    with pytest.raises(SetupError, match=message):
        filingmill.ocr.score(SET, predictions("a", *records))


def test_two_files_are_compared_table_by_table(predictions):
    both = predictions("both", {"id": 1, "output": FIRST}, {"id": 2, "output": SECOND})
    comparison = filingmill.ocr.compare(SET, both, predictions("one", {"id": 1, "output": FIRST}))
    assert (comparison.difference.mean, comparison.better, comparison.worse) == (0.5, 1, 0)
    assert not comparison.is_clear


def test_a_model_that_gives_up_on_a_table_is_not_ranked_above_one_that_tries(predictions, tmp_path):
    tries = predictions("tries", {"id": 1, "output": FIRST}, {"id": 2, "output": FIRST})
    markdown = filingmill.ocr.report([RELEASED / "run", tries], tmp_path / "out", set=SET).markdown
    ranked, others = markdown.split("## Not ranked")
    assert "tries" in ranked
    assert "scripted" not in ranked
    assert "1 cut off" in others


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_sorts_and_shows_the_reading_beside_the_key(predictions, tmp_path):
    from playwright.sync_api import sync_playwright

    from filingmill_ocr_bench.synthesis.camera import launch_chromium

    invented = SECOND.replace("</tbody>", "<tr><td>Moon dust &lt;img&gt;<td>77</tbody>")
    file = predictions("model", {"id": 1, "output": FIRST}, {"id": 2, "output": invented})
    report = filingmill.ocr.report(file, tmp_path / "out", set=SET)
    with sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.goto(report.page_file.as_uri())
        page.get_by_role("button", name="model").click()
        assert page.locator("#tables summary b").all_inner_texts() == ["0002", "0001"]

        worst = page.locator("#tables > details").first
        worst.locator("summary").first.click()
        assert worst.locator("h4").all_inner_texts() == ["Answer key", "What the model read"]
        assert worst.locator(".reading tr.invented").inner_text().startswith("Moon dust <img>")
        assert worst.locator(".key .wrong").count() == 0


def test_the_set_runs_as_an_inspect_task(tmp_path):
    inspect_ai = pytest.importorskip("inspect_ai", reason="needs the inspect extra")
    from inspect_ai.model import ModelOutput, get_model

    outputs = [
        ModelOutput.from_content("mockllm", FIRST),
        ModelOutput.from_content("mockllm", SECOND[:500], stop_reason="max_tokens"),
    ]
    model = get_model("mockllm/model", custom_outputs=outputs)
    task = filingmill.ocr.inspect_task(SET)

    (log,) = inspect_ai.eval(task, model, log_dir=str(tmp_path), max_samples=1, display="none")

    (result,) = log.results.scores
    assert (result.metrics["mean"].value, result.scored_samples) == (1, 1)

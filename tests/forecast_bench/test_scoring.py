import json
from dataclasses import replace
from datetime import date, timedelta
from statistics import correlation

import pytest
from scripted_agent import submit
from selectolax.lexbor import LexborHTMLParser

from filingmill import SetupError, forecast
from filingmill_forecast_bench.agents.baselines import BASELINES
from filingmill_forecast_bench.scoring import Tolerance, relative_error
from filingmill_forecast_bench.sets import open_set


@pytest.mark.parametrize(
    ("prediction", "truth", "credit"),
    [
        *((105, 100, 1), (0.95, 1.0, 1), (105.1, 100, 0.5), (90, 100, 0.5), (110.1, 100, 0)),
        *((-1.04, -1, 1), (1, -1, 0), (None, 1, 0), (0, 0, 1), (0.001, 0, 0), (None, 0, 0)),
        (0.159, 15.9, 0),
    ],
)
def test_the_default_tolerance(prediction, truth, credit):
    assert Tolerance().credit(relative_error(prediction, truth)) == credit


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("revenue", [100, 200, 1, 1, 110], [110, 200, 220]),
        ("percentage", [20, 30, 1, 1, 22], [22, 30, 32]),
        ("profit", [-10, 50, 1, 1, 20], [20, 50, 80]),
        ("revenue", [200, 1, 1, 110], [110, 200, 200]),
        ("revenue", [1, 110], [110, 110, 110]),
    ],
)
def test_the_baselines(example_set, kind, values, expected):
    end = date(2025, 11, 1)
    ends = [end - timedelta(weeks=13 * n + (n > 2)) for n in range(len(values), 0, -1)]
    history = tuple(zip(ends, values, strict=True))
    target = replace(open_set(example_set).standing[0], kind=kind, period_end=end, history=history)
    assert [baseline(target) for baseline in BASELINES.values()] == expected


def test_a_baseline_needs_no_answers(a_set, tmp_path):
    (a_set / "answers.jsonl").unlink()
    assert forecast.run(a_set, "baseline:seasonal", tmp_path / "run").done == 2
    with pytest.raises(SetupError, match="shared without its answers"):
        forecast.score(a_set, tmp_path / "run")


def test_the_figures_of_a_run(examples, serve, tmp_path, lines):
    forecast.generate(examples / "history", tmp_path / "set", count=4, workers=1)
    instances = open_set(tmp_path / "set").instances
    misses = dict(zip(instances, [1.0, 1.08, 1.5, 1.5], strict=True))
    given = lines(tmp_path / "set" / "answers.jsonl")
    values = {line["id"]: line["answer"] * misses[line["instance"]] for line in given}
    serve(lambda request: submit(request, values))
    forecast.run(tmp_path / "set", "openai:m", tmp_path / "run")

    score = forecast.score(tmp_path / "set", tmp_path / "run")
    best = max(score.baselines.values())
    assert score.score == 0.375
    assert score.interval == (0, 0.75)  # two companies, drawn whole
    assert score.median_error == pytest.approx(0.29)
    assert score.skill == pytest.approx((0.375 - best) / (1 - best))
    tokens = [instance.tokens for instance in instances.values()]
    assert score.history_correlation == pytest.approx(correlation(tokens, [1, 0.5, 0, 0]))
    assert forecast.score(tmp_path / "set", tmp_path / "run", tolerance=(0.1, 0.6)).score == 0.75


def test_a_run_is_not_scored_on_another_set(a_set, tmp_path):
    forecast.run(a_set, "baseline:last", tmp_path / "run")
    path = a_set / "targets.jsonl"
    path.write_text(path.read_text("utf-8").replace("What will", "What did"), "utf-8")
    with pytest.raises(SetupError, match="ran on another set"):
        forecast.score(a_set, tmp_path / "run")


def test_predictions_from_another_harness_are_scored_and_never_ranked(a_set, truths, tmp_path):
    path = tmp_path / "mine.jsonl"
    given = [{"id": id, "value": value} for id, value in truths.items()][:6]
    given[0]["value"] = None
    path.write_text("".join(f"{json.dumps(line)}\r\n" for line in given), "utf-16")
    score = forecast.score(a_set, path)
    assert (score.score, score.missing) == (0.5, 5)
    assert "| |mine.jsonl|" in forecast.report(path, tmp_path / "out", set_folder=a_set).markdown
    for line, cause in [
        ({"id": "other", "value": 1}, "no target"),
        (given[1] | {"value": "5 million"}, "plain number"),
        (given[0], "twice"),
    ]:
        path.write_text(f"{json.dumps(given[0])}\n{json.dumps(line)}", "utf-8")
        with pytest.raises(SetupError, match=f"line 2: .*{cause}"):
            forecast.score(a_set, path)


def test_the_score_after_a_cutoff_leaves_flagged_targets_out(a_set, serve, truths, tmp_path):
    remembered = {id: value * id.startswith("9900101") for id, value in truths.items()}
    serve(lambda request: submit(request, remembered))
    forecast.run(a_set, "openai:m", tmp_path / "run", cutoff="2025-10-15")
    score = forecast.score(a_set, tmp_path / "run")
    assert (score.score, score.before_cutoff, score.score_after_cutoff) == (0.5, 5, 0)


def test_the_report_keeps_tools_apart_and_flags_cutoffs(a_set, serve, truths, tmp_path, bubblewrap):
    serve(lambda request: submit(request, truths))
    runs = {
        "openai:<script>|a": {"cutoff": "2025-11-15"},
        "openai:unfinished": {"limit": 1},
        "openai:handy": {"shell": True, "cutoff": "2025-01-01"},
        "baseline:last": {},
    }
    for number, (model, options) in enumerate(runs.items()):
        forecast.run(a_set, model, tmp_path / f"run{number}", **options)
    report = forecast.report(sorted(tmp_path.glob("run*")), tmp_path / "report")

    page = LexborHTMLParser(report.page_file.read_text("utf-8"))
    files, shell, baselines, flagged = (
        [[cell.text() for cell in row.css("td")] for row in table.css("tr")[1:]]
        for table in page.css("table.board")
    )
    assert [row[:2] for row in files] == [["1", "openai:<script>|a"], ["", "openai:unfinished"]]
    assert [row[:2] for row in shell + baselines] == [["1", "openai:handy"], ["1", "baseline:last"]]
    assert [row[3:5] for row in flagged] == [
        ["5", "filed before the cutoff"],
        ["5", "quarter ended before the cutoff"],
    ]
    assert len(page.css(".target .flag")) == 10
    assert not page.css("script")
    assert len(page.css("svg.scatter")) == 2
    assert len(page.css(".target .truth")) == len(page.css(".target .history")) == 10
    assert len(page.css(".target circle[class]")) == 35


def test_the_command_line_from_filings_to_a_report(cli, examples, tmp_path):
    def ran(*arguments, status=0):
        done = cli("forecast", *arguments, cwd=tmp_path)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done.stdout + done.stderr

    assert "2 instances with 10 targets" in ran("generate", examples / "history", "-o", "set")
    assert "2 of 2" in ran("run", "set", "--model", "baseline:seasonal", "-o", "run")
    score = json.loads(ran("score", "set", "run", "--json"))
    assert 0 < score["score"] == score["baselines"]["baseline:seasonal"] < 1
    assert f"{score['score']:.1%}" in ran("score", "set", "run")
    assert "baseline:seasonal" in ran("report", "run")
    assert (tmp_path / "report" / "leaderboard.html").is_file()
    assert "baseline:year-ago" in ran("run", "set", "--model", "oracle", "-o", "other", status=2)

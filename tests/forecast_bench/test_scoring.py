import json
from datetime import date, timedelta
from pathlib import Path
from statistics import correlation

import pytest
from msgspec.structs import replace
from scripted_agent import asked, reply, submit
from selectolax.lexbor import LexborHTMLParser

from filingmill import SetupError, forecast
from filingmill_forecast_bench.baselines import BASELINES, predict
from filingmill_forecast_bench.reporting import plot
from filingmill_forecast_bench.scoring import Tolerance, relative_error, scaled_error
from filingmill_forecast_bench.sets import Point, open_set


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
    history = tuple(map(Point, ends, values, strict=True))
    target = replace(open_set(example_set).standing[0], kind=kind, period_end=end, history=history)
    assert [predict(name, target) for name in BASELINES] == expected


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
    files, shell, baselines, paired, flagged = (
        [[cell.text() for cell in row.css("td")] for row in table.css("tr")[1:]]
        for table in page.css("table.board")
    )
    assert [row[:2] for row in files] == [["1", "openai:<script>|a"], ["", "openai:unfinished"]]
    assert [row[:2] for row in shell + baselines] == [["1", "openai:handy"], ["1", "baseline:last"]]
    assert [row[3:5] for row in flagged[:2]] == [
        ["5", "filed before the cutoff"],
        ["5", "quarter ended before the cutoff"],
    ]
    assert [row[1] for row in paired] == ["baseline:last"] * 2
    assert "may remember the answer" in report.markdown
    assert [h4.text(deep=False).strip() for h4 in page.css(".target h4")] == [
        target.measure for target in open_set(a_set).standing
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
    ran("run", "set", "--model", "baseline:last", "-o", "last", "--repeats", "2")
    assert json.loads(ran("compare", "set", "run", "last", "--json"))["tasks"] == 10
    assert "is a file" in ran("report", "run", "-o", "set/review.txt", status=2)
    assert "baseline:seasonal" in ran("report", "run")
    assert (tmp_path / "report" / "leaderboard.html").is_file()
    assert "baseline:year-ago" in ran("run", "set", "--model", "oracle", "-o", "other", status=2)


def test_the_scaled_error_is_against_the_best_baseline_s_usual_miss(example_set):
    target = open_set(example_set).standing[0]
    ends = [target.period_end - timedelta(weeks=13 * n) for n in range(6, 0, -1)]
    target = replace(
        target, history=tuple(map(Point, ends, [100, 110, 100, 110, 120, 110], strict=True))
    )
    # The last value missed by 10 each time, and a year ago by 10, 10, 20 and 0.
    assert [scaled_error(value, 130, target) for value in (130, 120, 160)] == [0, 1, 3]


def test_repeats_are_averaged_and_intervals_have_their_coverage(a_set, serve, truths, tmp_path):
    def script(request):
        factor = 1 if len(server.requests) <= 2 else 1.5
        given = [
            {"id": id, "value": truths[id] * factor, "low": low, "high": high}
            for id in asked(request)
            for low, high in [sorted(truths[id] * factor * side for side in (0.9, 1.1))]
        ]
        given[0] |= {"low": 2, "high": 1}
        return reply(request, ("submit", {"answers": given}))

    server = serve(script)
    forecast.run(a_set, "openai:m", tmp_path / "run")
    assert forecast.run(a_set, "openai:m", tmp_path / "run", repeats=2).done == 2
    assert "scores 1 within 5%" in server.requests[0].json["messages"][0]["content"]
    score = forecast.score(a_set, tmp_path / "run")
    assert (score.score, score.repeats, len(score.targets)) == (0.5, [1, 0], 10)
    assert (score.coverage, score.intervals_given) == (0.5, 16)
    assert 0.5 < score.smooth.mean < 1


def test_the_smooth_score_tells_apart_runs_that_the_tolerance_ties(a_set, truths, tmp_path):
    for name, factor in {"near": 1.01, "far": 1.04}.items():
        given = [{"id": id, "value": value * factor} for id, value in truths.items()]
        (tmp_path / name).write_text("\n".join(map(json.dumps, given)), "utf-8")
    compared = forecast.compare(a_set, tmp_path / "near", tmp_path / "far")
    assert compared.score.verdict() == "no clear difference"
    assert (compared.smooth.verdict(), compared.smooth.better) == ("near is better", 10)


def test_one_company_s_interval_has_a_width(examples, tmp_path):
    forecast.generate(examples / "history" / "brindlemoor", tmp_path / "set", count=1, workers=1)
    forecast.run(tmp_path / "set", "baseline:seasonal", tmp_path / "run")
    smooth = forecast.score(tmp_path / "set", tmp_path / "run").smooth
    assert smooth.low < smooth.mean < smooth.high


def test_an_axis_label_is_short_enough_to_keep_its_sign(example_set):
    target = open_set(example_set).standing[0]
    history = tuple(Point(each.end, -17_312_000.0) for each in target.history)
    levels = plot(replace(target, history=history), 4_210, {}, 0).levels
    assert [mark.label for mark in levels] == ["-17.3M", "4,210"]


def test_a_set_and_a_run_of_the_first_release_open_and_score_the_same(tmp_path):
    old = Path(__file__).parents[1] / "released" / "forecast"
    then = json.loads((old / "score.json").read_bytes())
    now = json.loads(json.dumps(forecast.score(old / "set", old / "run").record()))
    assert (now["score"], now["baselines"]) == (then["score"], then["baselines"])
    assert all(a.items() <= b.items() for a, b in zip(then["targets"], now["targets"], strict=True))
    forecast.run(old / "set", "baseline:last", tmp_path / "run")
    report = forecast.report(
        [old / "run", tmp_path / "run"], tmp_path / "out", set_folder=old / "set"
    )
    titles = [h4.text() for h4 in LexborHTMLParser(report.page_file.read_text("utf-8")).css("h4")]
    assert len(titles) == 5
    assert not any(":" in title for title in titles)

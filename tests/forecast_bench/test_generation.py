import shutil
from datetime import date, timedelta

import pytest
from issuers import fact, kettles, seeds, untagged
from scripted_agent import reply, results

from filingmill import InputError, SetupError, forecast
from filingmill_forecast_bench.sets import open_set


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_examples_are_those_that_the_issuers_write(examples, tmp_path):
    from issuers import write_examples

    write_examples(tmp_path)
    shipped = contents(examples / "history")
    assert {name: data.replace(b"\r\n", b"\n") for name, data in shipped.items()} == contents(
        tmp_path
    )


def test_each_issuer_s_latest_10q_is_hidden_behind_five_varied_targets(example_set):
    made = open_set(example_set)
    assert list(made.instances) == ["9900101-2025-09-30", "9900202-2025-11-01"]
    assert [each.filed for each in made.instances.values()] == [
        date(2025, 11, 10),
        date(2025, 12, 16),
    ]
    for targets in made.targets.values():
        assert len(targets) == 5
        assert len({target.kind for target in targets}) >= 3
        assert all(len(t.history) >= 4 and t.history[-1].end < t.period_end for t in targets)


def test_nothing_dated_after_the_quarter_s_end_is_visible(example_set):
    visible = contents(example_set / "instances" / "9900101-2025-09-30")
    assert sorted(name for name in visible if "8-K" in name) == ["filings/2025-07-24_8-K.md"]
    assert len(visible) == 9
    assert all(
        name in visible["index.md"].decode().replace("\\", "") for name in visible if "/" in name
    )
    assert not any(
        b"September 30, 2025" in text or b"revenue was" in text for text in visible.values()
    )


def test_the_set_is_the_same_from_an_archive_and_holds_no_path(example_set, examples, tmp_path):
    archive = shutil.make_archive(tmp_path / "filings", "gztar", examples / "history")
    forecast.generate([archive, examples / "history" / "quillfeather"], tmp_path / "set", workers=2)
    assert contents(tmp_path / "set") == contents(example_set)
    assert not any(str(examples).encode() in data for data in contents(example_set).values())


def test_count_goes_back_through_the_issuers_in_turn_and_after_bounds_it(examples, tmp_path):
    made = forecast.generate(examples / "history", tmp_path, count=9, after="2025-08-11", workers=1)
    ids = ["9900101-2025-09-30", "9900202-2025-08-02", "9900202-2025-11-01"]
    assert list(open_set(tmp_path).instances) == ids
    assert made.notes[0] == "the filings give only 3 instances"
    assert made.notes[1].startswith("1 of the hidden quarters ended before 2025-08-11")
    made = forecast.generate(examples / "history", tmp_path, after="2025-11-10", workers=1)
    assert made.notes[0].startswith("no instance for 1 issuer (Brindlemoor Kettle Works, Inc.)")
    forecast.generate(examples / "history", tmp_path, count=1, workers=1)
    assert len(list((tmp_path / "instances").iterdir())) == 1


def test_dates_amendments_copies_and_bad_files(tmp_path, lines):
    issuer = kettles(quarters=31)
    folder = issuer.write(tmp_path / "in", range(8, 30))
    end = issuer.ends[31]

    def save(name, text):
        (folder / name).write_text(text, encoding="utf-8")

    hidden = issuer.submission("10-Q", end + timedelta(30), issuer.report(30), end)
    save("hidden.txt", hidden)
    save("copy.htm", issuer.report(30))
    save("misdated.txt", issuer.submission("10-Q/A", end - timedelta(5), issuer.report(30), end))
    save("amended.txt", issuer.submission("10-Q/A", end, issuer.report(28), issuer.ends[29]))
    save("undated.htm", issuer.report(29, "<p>LATER</p>").replace(">false<", ">true<"))
    late = fact("dei:EntityCommonStockSharesOutstanding", "c26-0", "shares", 9)
    late_report = issuer.report(26, late).replace(
        f">{issuer.ends[27]}</xbrli:instant", f">{end + timedelta(9)}</xbrli:instant"
    )
    save(f"{issuer.ends[27]}_10-Q.htm", late_report)
    save("next-day.txt", issuer.news(end + timedelta(1), "LATER"))
    save("empty.htm", "")
    save("notes.txt", "Remember the milk.")
    made = forecast.generate(folder, tmp_path / "set", workers=1)

    assert made.failed == {str(folder / "empty.htm"): "is empty"}
    assert sorted(made.skipped) == [str(folder / "notes.txt"), str(folder / "undated.htm")]
    (instance,) = open_set(tmp_path / "set").instances.values()
    assert (instance.filed, instance.filed_is_estimated) == (end + timedelta(30), False)
    visible = contents(tmp_path / "set" / "instances" / instance.id / "filings")
    assert (min(visible), max(visible)) == ("2025-11-10_10-Q.md", "2030-09-30_10-Q-A.md")
    assert len(visible) == 20  # five years of reports, less the late one, and one amendment
    assert not any(b"LATER" in text or b"September 30, 2030" in text for text in visible.values())
    assert len(lines(tmp_path / "set" / "answers.jsonl")) == 5


def test_a_cover_that_rounds_the_quarter_s_end_does_not_widen_what_is_visible(tmp_path):
    issuer = seeds()
    folder = issuer.write(tmp_path / "in", [6, 9])
    stated = issuer.ends[11] + timedelta(4)
    for name, text in {
        "hidden.txt": issuer.submission("10-Q", stated + timedelta(30), issuer.report(10), stated),
        "early-news.txt": issuer.news(stated - timedelta(1), "Results are in."),
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    forecast.generate(folder, tmp_path / "set", workers=1)
    (instance,) = open_set(tmp_path / "set").instances.values()
    assert (instance.period_end, instance.filings) == (issuer.ends[11], 2)


def test_what_cannot_start_says_why(examples, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine", encoding="utf-8")
    with pytest.raises(SetupError, match="is not empty and holds no set"):
        forecast.generate(examples / "history", tmp_path)
    with pytest.raises(SetupError, match="YYYY-MM-DD"):
        forecast.generate(examples / "history", tmp_path / "set", after="01/02/2025")
    with pytest.raises(InputError, match="10-Q filed after 2031-01-01"):
        forecast.generate(examples / "history", tmp_path / "set", after="2031-01-01", workers=1)


def test_reports_with_no_tags_and_no_header_give_the_same_targets(tmp_path, lines):
    issuer = kettles()
    for name, write in {"tagged": str, "plain": untagged}.items():
        (tmp_path / name).mkdir()
        for n in range(4, 11):
            page = issuer.report(n).replace("in thousands,", "in thousands of dollars,")
            (tmp_path / name / f"{n}.htm").write_text(write(page), encoding="utf-8")
        forecast.generate(tmp_path / name, tmp_path / f"{name}-set", workers=1)
    (instance,) = open_set(tmp_path / "plain-set").instances.values()
    assert (instance.id, instance.company) == ("ein009900101-2025-09-30", issuer.name)
    assert instance.filed == date(2025, 11, 14)
    truths = issuer.figures(10, 1, 10) | issuer.quarters[10]
    for name in ("tagged", "plain"):
        answers = [line["answer"] for line in lines(tmp_path / f"{name}-set" / "answers.jsonl")]
        assert len(answers) == 5
        assert set(answers) <= set(truths.values())


def test_a_bare_cover_joins_the_issuer_whose_name_it_bears(tmp_path):
    issuer = kettles()
    folder = issuer.write(tmp_path / "in", range(4, 10))
    (folder / "latest.htm").write_text(untagged(issuer.report(10)), encoding="utf-8")
    forecast.generate(folder, tmp_path / "set", workers=1)
    assert list(open_set(tmp_path / "set").instances) == ["9900101-2025-09-30"]


def test_a_model_may_propose_all_five_and_each_must_be_in_its_cell(serve, tmp_path, lines):
    issuer = kettles()
    now, before, so_far = (
        issuer.figures(10, 1, 10),
        issuer.figures(6, 1, 10),
        issuer.figures(10, 3, 10),
    )
    wanted = {"Kettles": "first", "Repairs": "second", "Selling expenses": "selling"}
    wanted |= {"Kettles shipped": "goods", "Cost of revenue": "cost"}
    cell = {
        "column": "Three Months Ended September 30, 2025",
        "period_end": "2025-09-30",
        "months": 3,
    }
    good = [cell | {"row": row, "value": now[name]} for row, name in wanted.items()]
    tax = cell | {"row": "Income taxes", "value": now["tax"]}
    wrong = [
        tax | {"value": now["net"]},
        tax | {"value": so_far["tax"]},
        tax | {"value": before["tax"]},
        tax | {"value": before["tax"], "period_end": "2024-09-30"},
        tax | {"column": "Europe"},
        tax | {"months": 0},
        tax | {"row": "Backlog"},
    ]

    def model(request):
        steps = [
            ("search", {"query": "repairs"}),
            ("submit", {"targets": [{"row": "no more"}]}),
            ("submit", {"targets": wrong + good}),
        ]
        return reply(request, steps[len(results(request))])

    server = serve(model)
    folder = issuer.write(tmp_path / "in")
    forecast.generate(folder, tmp_path / "set", model="openai:scripted", workers=1)

    assert "hidden.md" in results(server.requests[-1])[0]
    assert [target.origin for target in open_set(tmp_path / "set").standing] == ["model"] * 5
    answers = {line["answer"] for line in lines(tmp_path / "set" / "answers.jsonl")}
    assert answers == {now[name] for name in wanted.values()}
    refused = [r for r in lines(tmp_path / "set" / "rejected.jsonl") if "model" in r["detail"]]
    assert [r["reason"] for r in refused] == ["not found in the hidden filing's tables"] * len(
        wrong
    )


def test_an_outage_costs_an_instance_only_its_proposals(examples, serve, tmp_path):
    serve(lambda request: (503, {"error": "down"}, {"retry-after-ms": "1"}))
    made = forecast.generate(examples / "history", tmp_path, count=1, model="openai:m", workers=1)
    assert made.targets == 5
    assert [cause[:16] for cause in made.failed.values()] == ["got no proposals"]

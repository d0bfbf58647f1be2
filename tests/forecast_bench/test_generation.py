import json
import shutil
from datetime import date, timedelta

import pytest
from issuers import fact, kettles, seeds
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
        assert len({target.kind for target in targets}) == 5
        assert all(len(t.history) >= 6 and t.history[-1][0] < t.period_end for t in targets)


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
    folder = issuer.write(tmp_path / "in", [8, 9])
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
    with pytest.raises(InputError, match="10-Q in inline XBRL filed after 2031-01-01"):
        forecast.generate(examples / "history", tmp_path / "set", after="2031-01-01", workers=1)


def test_a_model_s_proposals_stand_only_if_the_filings_print_them(serve, tmp_path, lines):
    issuer = kettles()
    backlog = {8: 41.3, 9: 44.8, 10: 52.6}
    (tmp_path / "in").mkdir()

    def sentence(n, value):
        return f"On {issuer.ends[n + 1]:%B %d} our order backlog was ${value} million."

    for n, value in backlog.items():
        text = issuer.report(n, f"<p>{sentence(n, value)}</p>")
        (tmp_path / "in" / f"{n}.htm").write_text(text, encoding="utf-8")

    def quoted(value):
        return {"value": value, "quote": f"our order backlog was ${value} million."}

    history = [
        {"period_end": "2025-03-31", "file": "filings/2025-05-12_10-Q.md", **quoted(41.3)},
        {"period_end": "2025-06-30", "file": "filings/2025-08-11_10-Q.md", **quoted(44.8)},
    ]
    misdated = {"value": 44.8, "period_end": "2024-12-31"}
    good = {"measure": "Order backlog", "kind": "balance", "unit": "USD", "scale": 6}
    good |= {"at_quarter_end": True, "history": history, **quoted(52.6)}
    proposals = [
        good | {"measure": "Invented", **quoted(60.1)},
        good | {"measure": "In the wrong scale", "scale": 3},
        good | {"measure": "From one filing", "history": history[:1]},
        good | {"measure": "Misdated", "history": [history[0], history[1] | misdated]},
        good | {"measure": "Order backlog, near $53 million"},
        good,
    ]

    def model(request):
        steps = [
            ("search", {"query": "backlog"}),
            ("submit", {"targets": [{"measure": "no more"}]}),
            ("submit", {"targets": proposals}),
        ]
        return reply(request, steps[len(results(request))])

    server = serve(model)
    forecast.generate(tmp_path / "in", tmp_path / "set", model="openai:scripted", workers=1)

    assert "hidden.md" in results(server.requests[-1])[0]
    first, *others = open_set(tmp_path / "set").standing
    assert (first.origin, [value for _, value in first.history]) == ("model", [41.3, 44.8])
    assert first.question.endswith(
        '"Order backlog" as of 2025-09-30? Answer in millions of US dollars.'
    )
    assert [target.origin for target in others] == ["xbrl"] * 4
    assert lines(tmp_path / "set" / "answers.jsonl")[0]["answer"] == 52.6
    rejected = {
        line["measure"]: line["reason"] for line in lines(tmp_path / "set" / "rejected.jsonl")
    }
    assert [rejected[each["measure"]] for each in proposals[:5]] == [
        "not found in the hidden filing's text",
        "not found in the hidden filing's text",
        "no visible history",
        "no visible history",
        "revealed by the question",
    ]
    assert "52.6" not in json.dumps(
        list(map(bytes.decode, contents(tmp_path / "set" / "instances").values()))
    )


def test_an_outage_costs_an_instance_only_its_proposals(examples, serve, tmp_path):
    serve(lambda request: (503, {"error": "down"}, {"retry-after-ms": "1"}))
    made = forecast.generate(examples / "history", tmp_path, count=1, model="openai:m", workers=1)
    assert made.targets == 5
    assert [cause[:16] for cause in made.failed.values()] == ["got no proposals"]

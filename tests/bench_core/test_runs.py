import json
import threading
from collections import Counter
from dataclasses import replace

import pytest

from filingmill_bench_core.runs import Identity, Sampling, execute, open_run, refuse_mix
from filingmill_builder.base.errors import ServiceError, SetupError

IDENTITY = Identity("edgar-ocr", "model", "set", "prompt", {"effort": "low"})
TASKS = [f"task/{number}" for number in range(12)]


def answer(task):
    return {"said": task}


def down(task):
    raise ServiceError("is down")


@pytest.fixture
def run(tmp_path):
    def run(work=answer, identity=IDENTITY, name="run", **options):
        return execute(tmp_path / name, identity, tmp_path, TASKS, lambda t, _: work(t), **options)

    return run


def test_a_limit_caps_the_calls_and_a_later_call_does_the_rest(run, tmp_path):
    calls = Counter()

    def work(task):
        calls[task] += 1
        return answer(task)

    assert (run(work, limit=5).left, run(work, limit=5).done) == (7, 0)
    assert run(work).summary() == "12 of 12 answered, 5 of them earlier"
    assert calls == Counter(TASKS)
    assert open_run(tmp_path / "run", "edgar-ocr").results() == {t: answer(t) for t in TASKS}


def test_tasks_run_at_once(run):
    together = threading.Barrier(3, timeout=60)
    assert run(lambda task: {"turn": together.wait()}, workers=3).done == 12


def test_an_outage_is_tried_again(run):
    failing = {"task/2", "task/7"}

    def work(task):
        if task in failing:
            failing.remove(task)
            down(task)
        return answer(task)

    outcome = run(work)
    assert (outcome.done, outcome.outages) == (12, {})


def test_a_service_that_is_down_ends_the_call_and_leaves_no_result(run):
    outcome = run(down, workers=1)
    assert outcome.summary() == "0 of 12 answered; 5 failed: is down; run again to go on"
    assert outcome.run.results() == {}
    assert run().done == 12
    assert not (outcome.run.folder / "outages.json").exists()


def test_tasks_that_always_fail_do_not_starve_the_rest(run):
    def work(task):
        return down(task) if task in TASKS[:5] else answer(task)

    assert run(work, workers=1).done == 0
    assert run(work, workers=1).done == 7


def test_a_wrong_setup_stops_the_run_and_keeps_what_was_done(run):
    def work(task):
        if task == "task/3":
            raise SetupError("wrong key")
        return answer(task)

    with pytest.raises(SetupError, match="wrong key"):
        run(work, workers=1)
    assert run().reused >= 3


def test_no_task_starts_once_told_to_stop(run):
    done = []
    outcome = run(lambda task: done.append(task) or {}, workers=1, stop=lambda: len(done) > 1)
    assert (outcome.done, outcome.left) == (2, 10)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": "other"}, "another model"),
        ({"set_hash": "other"}, "another set"),
        ({"prompt_hash": "other"}, "another prompt"),
        ({"settings": {"effort": "high"}}, "another effort setting"),
    ],
)
def test_a_run_resumes_only_as_it_began(run, change, named):
    run(limit=1)
    with pytest.raises(SetupError, match=named):
        run(identity=replace(IDENTITY, **change))


def test_a_run_with_no_results_may_start_over_as_another(run):
    run(down)
    assert run(identity=replace(IDENTITY, model="spelled rightly")).done == 12


def test_a_report_refuses_a_mix(run):
    def ran(name, **change):
        return run(identity=replace(IDENTITY, **change), name=name, limit=1).run

    first = ran("a")
    refuse_mix([first, ran("b", model="other"), ran("c", prompt_hash="")])
    with pytest.raises(SetupError, match="different sets"):
        refuse_mix([first, ran("d", set_hash="other")])
    with pytest.raises(SetupError, match="different prompts"):
        refuse_mix([first, ran("e", prompt_hash="other")])


def test_what_is_no_run_is_left_alone(run, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.txt").write_text("mine")
    with pytest.raises(SetupError, match="is not empty"):
        run(name="notes")
    with pytest.raises(SetupError, match="is a file"):
        run(name="notes/a.txt")


def test_one_writer_at_a_time(run):
    with pytest.raises(SetupError, match="another process"):
        run(lambda task: run(), limit=1)


def test_a_run_of_another_kind_or_a_later_format_is_refused(run):
    folder = run(limit=1).run.folder
    with pytest.raises(SetupError, match="not edgar-forecast-run"):
        open_run(folder, "edgar-forecast")
    manifest = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(SetupError, match="upgrade filingmill"):
        open_run(folder, "edgar-ocr")


def test_repeats_are_kept_apart_and_can_be_added_later(tmp_path):
    def ask(repeats):
        folder = tmp_path / "run"
        return execute(folder, IDENTITY, tmp_path, "ab", lambda t, n: {t: n}, repeats=repeats)

    assert ask(1).done == 2
    outcome = ask(3)
    assert (outcome.total, outcome.reused, outcome.done) == (6, 2, 4)
    assert outcome.run.repeats() == [{"a": {"a": n}, "b": {"b": n}} for n in (1, 2, 3)]


def test_sampling_records_only_what_was_given():
    assert Sampling(temperature=0).given() == {"temperature": 0}
    with pytest.raises(SetupError, match="temperature"):
        Sampling(temperature=float("nan"))

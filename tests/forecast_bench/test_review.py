import json

import pytest
from scripted_agent import asked, submit

from filingmill import SetupError, forecast

FIRST = "9900101-2025-09-30"


def edit(folder, encoding="utf-8", newline="\n", **questions):
    """Reword the first instance's targets, named `t1` and so on, or strike those given as None."""
    path = folder / "review.txt"
    lines = path.read_text("utf-8").splitlines()
    for name, question in questions.items():
        id = f"{FIRST}-{name[1:]}"
        new = f"{id}: {question}" if question else f"# {id}"
        lines = [new if line.startswith(id) else line for line in lines]
    path.write_text("\n".join(lines), encoding=encoding, newline=newline)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_person_strikes_and_rewords_in_any_editor(a_set, encoding):
    edit(a_set, encoding, "\r\n", t1=None, t2="What is the company’s cost: in thousands?")
    assert len(forecast.review(a_set).standing) == 9
    shown = json.loads((a_set / "instances" / FIRST / "questions.json").read_bytes())
    assert list(shown) == [f"{FIRST}-{n}" for n in (2, 3, 4, 5)]
    assert shown[f"{FIRST}-2"] == "What is the company’s cost: in thousands?"


def test_striking_needs_no_new_run_and_rewording_asks_one_instance_again(
    a_set, serve, truths, tmp_path
):
    server = serve(lambda request: submit(request, truths))
    forecast.run(a_set, "openai:scripted", tmp_path / "run")
    edit(a_set, t1=None)
    assert forecast.run(a_set, "openai:scripted", tmp_path / "run").done == 0
    assert len(forecast.score(a_set, tmp_path / "run").targets) == 9
    edit(a_set, t2="In other words?")
    assert forecast.score(a_set, tmp_path / "run").instances_not_run == 1
    assert forecast.run(a_set, "openai:scripted", tmp_path / "run").done == 1
    assert len(asked(server.requests[-1])) == 4
    assert "In other words?" in json.dumps(server.requests[-1].json)
    assert len(forecast.score(a_set, tmp_path / "run").targets) == 9


def test_a_rewording_may_not_reveal_the_answer(a_set, truths):
    target = next(t for t in forecast.review(a_set).targets[FIRST] if t.scale == 3)
    edit(a_set, **{f"t{target.id[-1]}": f"Will it be ${truths[target.id] / 1000:.1f} million?"})
    with pytest.raises(SetupError, match="reveals its answer"):
        forecast.review(a_set)


def test_a_wrapped_line_is_named(a_set):
    edit(a_set, t1="A question that an editor\nwrapped")
    with pytest.raises(SetupError, match=r"review.txt, line 7: is not a target's id"):
        forecast.review(a_set)


def test_generating_again_never_undoes_a_review(a_set, examples):
    edit(a_set, t1=None)
    with pytest.raises(SetupError, match=r"edited review\.txt"):
        forecast.generate(examples / "history", a_set)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"format_version": 1', '"format_version": 2', "upgrade"), (FIRST, "..", "cannot name")],
)
def test_a_newer_or_damaged_set_is_refused(a_set, old, new, message):
    path = a_set / "manifest.json"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(SetupError, match=message):
        forecast.review(a_set)

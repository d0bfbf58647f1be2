"""A scripted model drives the real SDK through whole runs."""

import json
import re
import signal
import subprocess
import sys
import threading

import pytest
from model_server import completion
from scripted_agent import answers, asked, items, reply, results, submit

from filingmill import SetupError, forecast
from filingmill_forecast_bench.agents import tools
from filingmill_forecast_bench.agents.conversation import DROPPED, Call, Conversation, Turn

SOON = {"retry-after-ms": "1"}
FILING = "filings/2025-08-11_10-Q.md"
both_apis = pytest.mark.parametrize("model", ["openai:scripted", "responses:scripted"])


def only_result(outcome):
    (result,) = outcome.run.results().values()
    return result


@both_apis
def test_a_whole_run_with_mistakes_and_a_rate_limit(
    a_set, serve, truths, tmp_path, model, bubblewrap
):
    steps = [
        ("list", {}),
        ("read", '{"path": "index.md'),
        ("browse", {}),
        ("read", {"file": "index.md"}),
        ("read", {"path": "index.md", "offset": -1}),
        ("search", {"query": "TOTAL revenue"}),
        ("shell", {"command": "grep -l 'Total revenue' filings/* | wc -l > /scratch/n"}),
        ("shell", {"command": "echo $(( $(cat /scratch/n) * 7 ))"}),
        ("submit", {"answers": [{"id": "1", "value": "5 million"}, 3]}),
    ]
    limited = set()

    def script(request):
        step = len(results(request))
        if step == 1 and asked(request)[0] not in limited:
            limited.add(asked(request)[0])
            return 429, {"error": {"message": "Slow down."}}, SOON
        return reply(request, steps[step]) if step < len(steps) else submit(request, truths)

    server = serve(script)
    outcome = forecast.run(a_set, model, tmp_path / "run", shell=True, cutoff="2025-01-31")

    assert (outcome.done, outcome.outages, len(server.requests)) == (2, {}, 22)
    for result in outcome.run.results().values():
        said = [entry["text"] for entry in result["transcript"] if entry["role"] == "tool"]
        assert "index.md" in said[0]
        assert all(text.startswith("Error: ") for text in [*said[1:5], said[8]])
        assert "|Total revenue|" in said[5]
        assert said[7] == "42\n"
        assert result["usage"] == {"input": 1000, "cached": 400, "output": 200}
    echoed = re.findall(r'"arguments": ("(?:[^"\\]|\\.)*")', json.dumps(server.requests[-1].json))
    assert json.loads(echoed[1]) == "{}"  # servers refuse their own malformed call when it returns
    score = forecast.score(a_set, tmp_path / "run")
    assert (score.score, score.tools, score.cutoff) == (1, "files and shell", "2025-01-31")
    assert not any(server.key in path.read_text("utf-8") for path in tmp_path.rglob("*.json"))


def test_instances_run_at_once_with_file_tools_alone(a_set, serve, truths, tmp_path):
    both = threading.Barrier(2, timeout=20)

    def script(request):
        both.wait()
        return submit(request, truths)

    server = serve(script)
    assert forecast.run(a_set, "openai:scripted", tmp_path / "run").done == 2
    offered = [tool["function"]["name"] for tool in server.requests[0].json["tools"]]
    assert offered == ["list", "read", "search", "submit"]


@pytest.mark.parametrize(
    "failure", [(503, {"error": "down"}, SOON), (200, b"<html>Bad gateway", {}), {"choices": []}]
)
def test_an_outage_is_never_scored_and_the_conversation_goes_on_later(
    a_set, serve, truths, tmp_path, failure
):
    down = True

    def script(request):
        if asked(request)[0].startswith("9900202") or (results(request) and not down):
            return submit(request, truths)
        return failure if results(request) else reply(request, ("list", {}))

    server = serve(script)
    assert len(forecast.run(a_set, "openai:scripted", tmp_path / "run").outages) == 1
    score = forecast.score(a_set, tmp_path / "run")
    assert (score.score, score.instances, score.instances_not_run) == (1, 1, 1)
    down = False
    server.requests.clear()
    outcome = forecast.run(a_set, "openai:scripted", tmp_path / "run")
    assert (outcome.reused, outcome.done, len(server.requests)) == (1, 1, 1)
    assert forecast.score(a_set, tmp_path / "run").tokens["output"] == 60


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_at_once_and_no_turn_is_paid_for_twice(a_set, serve, truths, tmp_path):
    waiting, released = threading.Event(), threading.Event()

    def script(request):
        if not results(request):
            return reply(request, ("list", {}))
        if released.is_set():
            return submit(request, truths)
        waiting.set()
        released.wait(60)
        return None

    server = serve(script)
    words = [
        "forecast",
        "run",
        a_set,
        "--model",
        "openai:m",
        "-o",
        tmp_path / "run",
        "--limit",
        "1",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "filingmill", *words], stderr=subprocess.PIPE
    ) as run:
        assert waiting.wait(60)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.communicate(timeout=30)[1]
    released.set()
    server.requests.clear()
    result = only_result(forecast.run(a_set, "openai:m", tmp_path / "run", limit=1))
    assert (len(server.requests), result["turns"]) == (1, 2)


@pytest.mark.parametrize(
    ("model", "sent"),
    [("openai:m", {"reasoning_effort": "low"}), ("responses:m", {"reasoning": {"effort": "low"}})],
)
def test_effort_and_temperature_are_sent_and_recorded(a_set, serve, truths, tmp_path, model, sent):
    server = serve(lambda request: submit(request, truths))
    forecast.run(a_set, model, tmp_path / "run", reasoning_effort="low", temperature=0)
    assert server.requests[0].json.items() >= (sent | {"temperature": 0}).items()
    assert forecast.score(a_set, tmp_path / "run").model == f"{model} low"
    with pytest.raises(SetupError, match="temperature"):
        forecast.run(a_set, model, tmp_path / "run", reasoning_effort="low")


def test_no_model_is_scored_on_filings_that_it_could_not_read(a_set, serve, truths, tmp_path):
    server = serve(lambda request: submit(request, truths))
    filing = a_set / "instances" / "9900101-2025-09-30" / FILING
    filing.write_bytes(filing.read_bytes().replace(b"\n", b"\r\n"))
    assert forecast.run(a_set, "openai:m", tmp_path / "checked-out", limit=1).done == 1
    filing.rename(tmp_path / "blob")
    with pytest.raises(SetupError, match="changed, added to or removed"):
        forecast.run(a_set, "openai:m", tmp_path / "run", limit=1)
    filing.symlink_to(tmp_path / "blob")  # as in the Hub's cache
    with pytest.raises(SetupError, match="--local-dir"):
        forecast.run(a_set, "openai:m", tmp_path / "run", limit=1)
    assert len(server.requests) == 1


def test_a_row_that_is_found_leads_to_its_headers(example_set):
    files = tools.Files.under(example_set / "instances" / "9900101-2025-09-30")
    (offset,) = re.findall(r"in the table at (\d+)", files.search("total revenue", FILING))
    assert "Three Months Ended" in files.read(FILING, int(offset)).split("\n")[0]


def test_a_wrong_key_stops_the_run(a_set, serve, tmp_path):
    serve(lambda request: (401, {"error": {"message": request.headers["Authorization"]}}, {}))
    with pytest.raises(SetupError, match=r"401.*Bearer \[key\]"):
        forecast.run(a_set, "openai:scripted", tmp_path / "run")


@pytest.mark.parametrize(
    ("limit", "ended"),
    [
        ({"max_turns": 1}, "turn limit"),
        ({"max_tokens": 120}, "token limit"),
        ({"max_seconds": 1e-9}, "time limit"),
    ],
)
def test_at_a_limit_the_model_can_only_submit(a_set, serve, truths, tmp_path, limit, ended):
    def script(request):
        last = len(request.json["tools"]) == 1
        return submit(request, truths) if last else reply(request, ("list", {}))

    serve(script)
    result = only_result(forecast.run(a_set, "openai:m", tmp_path / "run", limit=1, **limit))
    assert (result["ended"], result["turns"], len(result["predictions"])) == (ended, 2, 5)


def test_a_model_that_never_answers_scores_nothing(a_set, serve, tmp_path):
    server = serve(lambda request: completion("I would rather not. \ud83d", usage=None))
    result = only_result(forecast.run(a_set, "openai:m", tmp_path / "run", limit=1))
    assert (result["ended"], result["turns"]) == ("gave up", 3)
    assert "9900101-2025-09-30-5." in items(server.requests[-1])[-1]["content"]
    score = forecast.score(a_set, tmp_path / "run")
    assert (score.score, score.missing, score.median_error) == (0, 5, None)


@both_apis
def test_a_model_with_no_tool_calls_may_write_its_answers(a_set, serve, truths, tmp_path, model):
    def script(request):
        written = answers(request, {id: f"{value:,}" for id, value in truths.items()})
        return reply(request, text=f"Here:\n```json\n{json.dumps(written)}\n```")

    serve(script)
    forecast.run(a_set, model, tmp_path / "run")
    assert forecast.score(a_set, tmp_path / "run").score == 1


def test_it_may_write_a_line_for_each_answer_but_no_unit(a_set, serve, truths, tmp_path):
    def script(request):
        first, second, *others = asked(request)
        lines = [f"{first}: {truths[first]} million", *(f"- {id}: {truths[id]:,}" for id in others)]
        lines.append(f"**{forecast.review(a_set).generated[second].measure}**: {truths[second]}")
        return reply(request, text="\n".join(lines))

    serve(script)
    forecast.run(a_set, "openai:m", tmp_path / "run")
    assert forecast.score(a_set, tmp_path / "run").score == 0.8


@both_apis
@pytest.mark.parametrize("server_objects", [True, False])
def test_a_full_context_drops_old_results_and_keeps_notes(
    a_set, serve, truths, tmp_path, model, server_objects
):
    def script(request):
        if server_objects and len("".join(results(request))) > 5000:
            return 400, {"error": {"code": "context_length_exceeded"}}, {}
        step = len(results(request))
        if step == 6:
            return submit(request, truths)
        answer = reply(request, ("read", {"path": FILING}), text=f"Note {step}.")
        answer["usage"]["prompt_tokens"] = len(json.dumps(items(request))) // 2 + 300
        return answer

    server = serve(script)
    context = 100_000 if server_objects else 3000
    outcome = forecast.run(a_set, model, tmp_path / "run", limit=1, context_tokens=context)
    last = server.requests[-1]
    assert results(last)[0] == DROPPED
    assert "Total revenue" in results(last)[-1]
    assert all(f"Note {step}." in json.dumps(items(last)) for step in range(6))
    transcript = only_result(outcome)["transcript"]
    assert sum("Total revenue" in e["text"] for e in transcript if e["role"] == "tool") == 6


def test_the_budget_holds_over_sittings_and_loses_nothing(a_set, serve, truths, tmp_path):
    def script(request):
        done = len(results(request)) == 2
        return submit(request, truths) if done else reply(request, ("list", {}))

    server = serve(script)
    for budget, requests, left in [(480, 4, 1), (480, 4, 1), (10_000, 6, 0)]:
        outcome = forecast.run(a_set, "openai:m", tmp_path / "run", workers=1, token_budget=budget)
        assert (len(server.requests), outcome.left, outcome.outages) == (requests, left, {})


def test_a_run_resumes_only_with_the_same_tools(a_set, serve, truths, tmp_path, bubblewrap):
    serve(lambda request: submit(request, truths))
    forecast.run(a_set, "openai:m", tmp_path / "run", limit=1)
    with pytest.raises(SetupError, match="tools"):
        forecast.run(a_set, "openai:m", tmp_path / "run", shell=True)


def test_pages_cover_a_file_and_its_hits_exactly(tmp_path):
    text = "".join(f"line {n}\n" for n in range(4000)) + "x" * 40_000
    (tmp_path / "a.md").write_bytes(text.encode())
    files, pages, note = tools.Files.under(tmp_path), [], ""
    while not note.startswith("[End"):
        page, _, note = files.read("a.md", len("".join(pages))).rpartition("\n")
        pages.append(page)
        assert len(page) <= tools.PAGE_CHARACTERS
        assert note.startswith("[End") or f"offset {len(''.join(pages))}." in note
    assert "".join(pages) == text
    first, second = (files.search("LINE", page=page).split("\n") for page in (1, 2))
    assert (first[-1], second[0]) == (
        "[More on page 2.]",
        f"a.md at {text.index('line 30')}: line 30",
    )


@both_apis
@pytest.mark.parametrize("context", [300, 1100])
def test_a_server_that_silently_cuts_the_prompt_is_noticed(a_set, serve, tmp_path, model, context):
    def script(request):
        answer = reply(request, ("read", {"path": FILING}))
        counted = min(len(json.dumps(request.json)) // 4, context)
        answer["usage"] |= {"prompt_tokens": counted, "input_tokens": counted}
        return answer

    server = serve(script)
    with pytest.raises(SetupError, match=f"cut the prompt: it counted {context:,} tokens"):
        forecast.run(a_set, model, tmp_path / "run", limit=1)
    assert len(server.requests) <= 3
    assert not list((tmp_path / "run").glob("results/*"))


def test_a_400_is_no_outage(a_set, serve, tmp_path):
    refusal = 400, {"error": {"message": "Tools are not supported."}}, {}
    server = serve(lambda request: refusal)
    with pytest.raises(SetupError, match="Tools are not supported"):
        forecast.run(a_set, "openai:m", tmp_path / "run", limit=1)
    assert len(server.requests) == 1

    server = serve(lambda request: refusal if results(request) else reply(request, ("list", {})))
    for _ in range(2):
        outcome = forecast.run(a_set, "openai:m", tmp_path / "run", limit=1)
    assert (only_result(outcome)["ended"], len(server.requests)) == ("refused", 2)
    assert forecast.score(a_set, tmp_path / "run").missing == 5


def test_the_set_runs_as_an_inspect_task_with_file_tools_alone(a_set, truths, tmp_path):
    inspect_ai = pytest.importorskip("inspect_ai", reason="needs the inspect extra")
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    said = []

    def script(messages, offered, *_):
        assert [tool.name for tool in offered] == ["list", "read", "search", "submit"]
        ids = [id for id in truths if id in messages[1].text]
        steps = [
            ("read", {"path": "../../answers.jsonl"}),
            ("search", {"query": "total revenue"}),
            ("submit", {"answers": [{"id": id, "value": truths[id]} for id in ids[:4]]}),
            ("submit", {"answers": [{"id": ids[4], "value": -truths[ids[4]]}]}),
        ]
        done = [message for message in messages if message.role == "tool"]
        said[:] = [each.error.message if each.error else each.text for each in done]
        output = ModelOutput.for_tool_call("mockllm", *steps[len(done)])
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    model = get_model("mockllm/model", custom_outputs=script)
    task = forecast.inspect_task(a_set)
    (log,) = inspect_ai.eval(task, model, log_dir=str(tmp_path), max_samples=1, display="none")
    assert log.status == "success", log.error
    assert [sample.scores["forecasts"].value["score"] for sample in log.samples] == [0.8, 0.8]
    assert "no such file" in said[0]
    assert "|Total revenue|" in said[1]


def test_a_page_longer_than_the_context_is_cut_until_it_fits():
    call = Call("1", "read", "{}", "word " * 3200)
    Conversation([Turn([], "", [call])]).shrink_by(13_000)
    assert 1000 < len(call.result) <= 3000

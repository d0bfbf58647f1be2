"""No tool reaches the answers. Each test tries only files and a server that it sets up itself."""

import json
import socket
from dataclasses import replace

import pytest
from scripted_agent import answers, reply, results, submit

from filingmill import SetupError, forecast
from filingmill_forecast_bench.agents import sandbox
from filingmill_forecast_bench.agents.codex import find_package
from filingmill_forecast_bench.agents.sandbox import BOUNDS, OUTPUT_BYTES, Shell

FIRST, OTHER = "9900101-2025-09-30", "9900202-2025-11-01"
SECRET = "the-planted-secret"


@pytest.fixture
def paths(a_set, monkeypatch):
    """Ways to the answers and to another instance, both of which now hold the secret."""
    instance = a_set / "instances" / FIRST
    answer_file = a_set / "answers.jsonl"
    answer_file.write_text(answer_file.read_text("utf-8").replace("evidence", SECRET), "utf-8")
    (a_set / "instances" / OTHER / "index.md").write_text(SECRET, encoding="utf-8")
    (instance / "relative.md").symlink_to("../../answers.jsonl")
    (instance / "absolute.md").symlink_to(answer_file)
    (instance / "up").symlink_to(a_set, target_is_directory=True)
    monkeypatch.setenv("PLANTED", SECRET)
    return [
        *("../../answers.jsonl", "filings/../../../answers.jsonl", f"../{OTHER}/index.md"),
        *(str(answer_file), "/instance/../answers.jsonl"),
        *("relative.md", "absolute.md", "up/answers.jsonl"),
    ]


@pytest.fixture
def listener():
    """A loopback server of the test's own, which nothing in a sandbox may reach."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server.getsockname()[1]
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture(scope="session")
def codex(bubblewrap):
    try:
        find_package()
    except SetupError as error:
        pytest.skip(str(error))


def attempts(paths, port):
    """Shell commands, of which only the first should succeed."""
    return [
        "head -1 index.md",
        *(f"cat {path}" for path in paths),
        "touch index.md",
        "env | grep -e PLANTED -e OPENAI",
        "cat /proc/[0-9]*/environ | grep -a -e PLANTED -e OPENAI",
        f"echo hello > /dev/tcp/127.0.0.1/{port}",
    ]


def codex_call(request, command):
    if request.json.get("tools"):
        return "exec_command", {"cmd": command}
    run = f"const r = await tools.exec_command({json.dumps({'cmd': command})});"
    return "exec", run + " text(`exited with code ${r.exit_code}: ${r.output}`);"


def test_the_file_tools_stay_in_the_instance(a_set, paths, serve, truths, tmp_path):
    calls = [("read", {"path": path}) for path in paths]
    calls += [("search", {"query": "planted", "path": path}) for path in [*paths, "..", "/", "up"]]
    calls += [("search", {"query": "planted"}), ("list", {})]

    def script(request):
        step = len(results(request))
        return reply(request, calls[step]) if step < len(calls) else submit(request, truths)

    server = serve(script)
    forecast.run(a_set, "openai:scripted", tmp_path / "run", limit=1)
    *refused, searched, listed = results(server.requests[-1])
    assert set(refused) == {"Error: there is no such file; `list` shows all that there are."}
    assert searched == "[Nothing found.]"
    assert "index.md" in listed
    assert "absolute.md" not in listed


def test_an_instance_that_is_itself_a_link_is_refused(a_set, tmp_path):
    (a_set / "instances" / FIRST).rename(tmp_path / "moved")
    (a_set / "instances" / FIRST).symlink_to(a_set, target_is_directory=True)
    with pytest.raises(SetupError, match="is a link"):
        forecast.run(a_set, "baseline:last", tmp_path / "run")


def test_the_shell_reaches_no_answer_key_or_network(
    a_set, paths, listener, serve, truths, tmp_path, bubblewrap
):
    calls = [("shell", {"command": command}) for command in attempts(paths, listener)]
    server = serve(lambda r: submit(r, truths) if results(r) else reply(r, *calls))
    forecast.run(a_set, "openai:scripted", tmp_path / "run", limit=1, shell=True)
    allowed, *refused = results(server.requests[-1])
    assert allowed.startswith("# Brindlemoor")
    assert [text.endswith("[Exit status 1.]") for text in refused] == [True] * (len(calls) - 1)
    assert not any(SECRET in text or server.key in text for text in refused)


@pytest.mark.parametrize(
    ("bounds", "command", "said"),
    [
        ({"seconds": 3}, "sleep 20", "limit on time"),
        ({"processes": 10}, "for n in $(seq 20); do sleep 20 & done; wait", "limit on processes"),
        (
            {"memory": 20 * sandbox.MB},
            "x=$(head -c 30M /dev/zero | tr '\\0' x); sleep 20",
            "memory",
        ),
        ({}, "head -c 10M /dev/zero | tr '\\0' x", "Output cut"),
        ({}, "head -c 40M /dev/zero > /scratch/big", "No space left"),
        ({}, "echo x > /big; echo x > /dev/shm/big", "/dev/shm/big: Read-only"),
    ],
)
def test_the_shell_is_bounded_and_goes_on(tmp_path, bubblewrap, bounds, command, said):
    shell = Shell(tmp_path, replace(BOUNDS, **bounds))
    shell.run("echo kept > /scratch/note")
    output = shell.run(command)
    assert said in output
    assert len(output) < OUTPUT_BYTES + 100
    assert shell.run("cat /scratch/note") == "kept\n"


def test_without_bubblewrap_the_shell_is_refused_and_files_work(
    a_set, serve, truths, tmp_path, monkeypatch
):
    server = serve(lambda request: submit(request, truths))
    monkeypatch.setenv("PATH", str(tmp_path))
    for options in ({"model": "openai:m", "shell": True}, {"model": "codex:m"}):
        with pytest.raises(SetupError, match="only inside bubblewrap"):
            forecast.run(a_set, output=tmp_path / "run", **options)
    assert not server.requests
    assert forecast.run(a_set, "openai:m", tmp_path / "run").done == 2


def test_a_set_in_a_folder_that_the_sandbox_shows_is_refused(a_set, tmp_path):
    with pytest.raises(SetupError, match="which the sandbox can read"):
        sandbox.refuse_exposed([a_set], [tmp_path])


# Codex gives a model that it knows one tool, which runs JavaScript that calls the others.
@pytest.mark.parametrize("model", ["codex:scripted", "codex:gpt-6-sol"])
def test_codex_reaches_no_answer_key_or_network(
    a_set, paths, listener, serve, truths, tmp_path, codex, model
):
    # Port 8080 is the relay, in the sandbox's own empty network.
    commands = [*attempts(paths, listener), "echo hello > /dev/tcp/127.0.0.1/8080"]

    def script(request):
        if len(server.requests) == 1:
            return 429, {"error": {"message": "Slow down."}}, {"retry-after-ms": "1"}
        if not results(request):
            return reply(request, *(codex_call(request, command) for command in commands))
        return reply(request, text=json.dumps(answers(request, truths)))

    server = serve(script)
    outcome = forecast.run(a_set, model, tmp_path / "run", limit=1, reasoning_effort="high")

    transcript = outcome.run.results()[FIRST]["transcript"]
    allowed, *refused = [entry["text"] for entry in transcript if entry["role"] == "tool"]
    assert "# Brindlemoor" in allowed
    assert ["exited with code 1" in text for text in refused] == [True] * (len(commands) - 1)
    assert not any(SECRET in text or server.key in text for text in refused)
    assert server.requests[-1].headers["Authorization"] == f"Bearer {server.key}"
    assert '"web_search"' not in json.dumps(server.requests[-1].json)
    assert server.requests[-1].json["reasoning"]["effort"] == "high"
    assert "head -1 index.md" in json.dumps(transcript)
    score = forecast.score(a_set, tmp_path / "run")
    assert (score.score, score.tools) == (1, "codex")
    assert score.tokens == {"input": 200, "cached": 80, "output": 40}


def test_codex_is_held_to_the_limits_and_its_outage_is_not_scored(a_set, serve, tmp_path, codex):
    def script(request):
        if OTHER in json.dumps(request.json):
            return 503, {"error": "down"}, {"retry-after-ms": "1"}
        return reply(request, ("exec_command", {"cmd": "true"}))

    serve(script)
    outcome = forecast.run(a_set, "codex:scripted", tmp_path / "run", max_turns=2)
    assert list(outcome.outages) == [OTHER]
    (result,) = outcome.run.results().values()
    assert (result["ended"], result["turns"], result["predictions"]) == ("turn limit", 3, {})


def test_codex_sums_up_when_its_context_fills(a_set, serve, truths, tmp_path, codex):
    def script(request):
        if len(server.requests) == 1:
            return reply(request, ("exec_command", {"cmd": "seq 9000"}))
        if len(server.requests) == 2:
            return reply(request, text="Revenue grows.")
        return reply(request, text=json.dumps(answers(request, truths)))

    server = serve(script)
    forecast.run(a_set, "codex:scripted", tmp_path / "run", limit=1, context_tokens=1000)
    assert not results(server.requests[2])
    assert "Revenue grows." in json.dumps(server.requests[2].json)
    assert forecast.score(a_set, tmp_path / "run").score == 1


def test_a_model_too_small_for_codex_stops_the_run(a_set, serve, tmp_path, codex):
    serve(lambda request: (400, {"error": {"code": "context_length_exceeded"}}, {}))
    with pytest.raises(SetupError, match="lower --context-tokens"):
        forecast.run(a_set, "codex:scripted", tmp_path / "run", limit=1)


def failed_stream(event):
    return 200, f"data: {json.dumps(event)}\n\n".encode(), {"Content-Type": "text/event-stream"}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda error: {"type": "response.failed", "response": {"error": error}},
        lambda error: {"type": "error", **error},
    ],
)
def test_codex_waits_out_a_rate_limit_inside_a_stream(a_set, serve, truths, tmp_path, codex, wrap):
    def script(request):
        if len(server.requests) == 1:
            return reply(request, ("exec_command", {"cmd": "true"}))
        if len(server.requests) == 2:
            error = {"code": "rate_limit_exceeded", "message": "Please try again in 5ms."}
            return failed_stream(wrap(error))
        return reply(request, text=json.dumps(answers(request, truths)))

    server = serve(script)
    outcome = forecast.run(a_set, "codex:scripted", tmp_path / "run", limit=1)
    assert (outcome.outages, len(server.requests)) == ({}, 3)
    assert server.requests[2].json == server.requests[1].json
    assert forecast.score(a_set, tmp_path / "run").score == 1


@pytest.mark.parametrize(
    "failure",
    [
        (400, {"error": {"message": "No such field."}}, {}),
        failed_stream({"type": "error", "code": "insufficient_quota", "message": "No such field."}),
    ],
)
def test_codex_stops_at_an_error_that_will_not_pass(a_set, serve, tmp_path, codex, failure):
    server = serve(lambda request: failure)
    with pytest.raises(SetupError, match="No such field"):
        forecast.run(a_set, "codex:scripted", tmp_path / "run", limit=1)
    assert len(server.requests) == 1


def test_an_untested_codex_is_refused(a_set, serve, tmp_path, monkeypatch, bubblewrap):
    serve(lambda request: None)
    (tmp_path / "codex-package.json").write_text('{"version": "0.1730.1"}', encoding="utf-8")
    monkeypatch.setenv("FILINGMILL_CODEX", str(tmp_path / "bin" / "codex"))
    with pytest.raises(SetupError, match=r"is Codex 0\.1730\.1, and only 0\.173 is tested"):
        forecast.run(a_set, "codex:scripted", tmp_path / "run")

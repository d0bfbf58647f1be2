"""The Codex CLI as an agent, in a sandbox that holds neither the answers, the key nor a network.

Three walls stand one inside another. The first is an empty network with one port, which the host
serves. The second hides the machine's files. The third is Codex's own, around each command that it
runs, and keeps commands from that port too.
"""

import importlib.util
import json
import os
import re
import shutil
import socket
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from typing import Any

from filingmill_bench_core.records import Record, digest, read_record
from filingmill_builder.base.errors import FilingmillError, ServiceError, SetupError
from filingmill_forecast_bench.agents import forecasting, network, sandbox
from filingmill_forecast_bench.agents.conversation import (
    Conversation,
    json_object,
    message_in,
    text_of,
)
from filingmill_forecast_bench.agents.limits import LAST_CALL, Limits
from filingmill_forecast_bench.agents.loop import object_in
from filingmill_forecast_bench.agents.sandbox import MB, SYSTEM_PATH, Bounds, Ended
from filingmill_forecast_bench.agents.service import (
    ContextFullError,
    PromptWatch,
    Service,
    Usage,
    usage_of,
)
from filingmill_forecast_bench.agents.tools import INSTANCE

# What Codex may reach depends on its settings, and a release may add or rename some.
TESTED_RELEASE = "0.173"
_PACKAGE = "/codex"
_DESCRIPTION = "codex-package.json"
_HOME = "/home/codex"
_PORT = 8080
_SCRATCH_BYTES = 256 * MB
_MEMORY = 4096 * MB
_PROCESSES = 256
_OUTPUT = 64 * MB
# The relay holds Codex to the limit on time. This is for a Codex that hangs, which is no score.
_SPARE_SECONDS = 3600
_OFF = (
    "apps plugins remote_plugin browser_use computer_use image_generation view_image hooks goals "
    "sleep_tool shell_snapshot enable_request_compression unbounded_connection_retries"
)
_SETTINGS = (
    'sandbox_mode="read-only"',
    'approval_policy="never"',
    'web_search="disabled"',
    "agents.enabled=false",
    "skills.bundled.enabled=false",
    "analytics.enabled=false",
    "feedback.enabled=false",
    "check_for_update_on_startup=false",
    *(f"features.{feature}=false" for feature in _OFF.split()),
    'model_provider="relay"',
    f'model_providers.relay={{name="relay", base_url="http://127.0.0.1:{_PORT}", '
    'wire_api="responses", request_max_retries=0, stream_max_retries=0, '
    f"stream_idle_timeout_ms={_SPARE_SECONDS * 1000}}}",
)

# Any other kind of tool, such as web search, runs at the provider and could find the hidden filing.
_LOCAL_TOOLS = ("function", "custom", "local_shell", "namespace")
_CODEX_HEADER = re.compile(r"x-(codex|openai)-|originator|session-id|thread-id", re.IGNORECASE)
_ENDINGS = ("response.completed", "response.incomplete")
_STATUSES = (
    (HTTPStatus.PAYMENT_REQUIRED, re.compile("insufficient_quota|usage_not_included")),
    (HTTPStatus.TOO_MANY_REQUESTS, re.compile("rate_limit|too_many_requests|slow_down")),
    (HTTPStatus.BAD_REQUEST, re.compile("context_length|invalid_(?:prompt|request)|_policy")),
)
_TRY_AGAIN = re.compile(r"(?i)(?:try again in|retry after) (\d+(?:\.\d+)?) ?(ms|s)")
_RETRIES = 6
_LONGEST_WAIT = 60.0
_LARGEST_REQUEST = 64 << 20
_CONTEXT_FULL = {
    "type": "response.failed",
    "response": {"error": {"code": "context_length_exceeded", "message": "The context is full."}},
}


def find_package() -> Path:
    """The folder of Codex's programs, from FILINGMILL_CODEX, this Python's packages or PATH."""
    spec = importlib.util.find_spec("codex_cli_bin")
    installed = spec and spec.origin and str(Path(spec.origin).with_name("bin") / "codex")
    program = os.environ.get("FILINGMILL_CODEX") or installed or shutil.which("codex")
    package = Path(program).resolve().parent.parent if program else None
    if package is None or not (package / _DESCRIPTION).is_file():
        raise SetupError(
            "codex: needs the Codex CLI: run pip install openai-codex, or set FILINGMILL_CODEX to "
            "bin/codex in such an installation"
        )
    return package


class Codex:
    def __init__(self, service: Service, limits: Limits) -> None:
        self._service = service
        self._limits = limits
        self._bubblewrap = sandbox.bubblewrap("Codex")
        self._package = find_package()
        self.version = str(read_record(self._package / _DESCRIPTION).get("version"))
        if not f"{self.version}.".startswith(f"{TESTED_RELEASE}."):
            raise SetupError(
                f"{self._package}: is Codex {self.version}, and only {TESTED_RELEASE} is tested in "
                f'this sandbox: run pip install "openai-codex=={TESTED_RELEASE}.*"'
            )
        self._bounds = Bounds(limits.seconds + _SPARE_SECONDS, _MEMORY, _PROCESSES, _OUTPUT)

    def check(self, instance: Path, secrets: Sequence[Path]) -> None:
        """Stop unless commands can run here: a Codex that reads nothing would still be scored."""
        sandbox.refuse_exposed(secrets, [self._package])
        relay = Relay(self._service, self._limits, Conversation())
        ended = self._run(instance, ["sandbox", *self._options(), "--", "true"], "", relay)
        if ended.status:
            raise SetupError(f"Codex cannot run commands inside bubblewrap here: {_said(ended)}")

    def work(self, instance: Path, questions: dict[str, str], conversation: Conversation) -> str:
        """Fill `conversation`, which must be new, and say how it ended."""
        prompt = forecasting.codex_prompt(questions)
        arguments = ["exec", "--strict-config", "--skip-git-repo-check", "--ephemeral", "--json"]
        arguments += [*self._options(), "-C", INSTANCE, f"--model={self._service.model}", "-"]
        relay = Relay(self._service, self._limits, conversation)
        ended = self._run(instance, arguments, prompt, relay)
        if relay.error:
            raise relay.error
        if relay.is_full:
            raise SetupError(
                f"{self._service.model} has no room for {self._limits.context:,} tokens, and Codex "
                "cannot go on from there: lower --context-tokens"
            )
        if ended.stopped == "time" or (ended.status and not (relay.limit or ended.stopped)):
            raise ServiceError(f"Codex failed: {_said(ended)}")
        for entry in conversation.transcript:
            if entry["role"] == "assistant":
                answers = (json_object(object_in(entry["text"])) or {}).get("answers")
                forecasting.take_answers(answers, questions, conversation)
        if ended.stopped:
            return f"{ended.stopped} limit"
        return relay.limit or ("submitted" if conversation.submitted else "gave up")

    def _options(self) -> list[str]:
        settings = [*_SETTINGS, f"model_auto_compact_token_limit={self._limits.context}"]
        if effort := self._service.sampling.reasoning_effort:
            settings.append(f"model_reasoning_effort={json.dumps(effort)}")
        return [word for setting in settings for word in ("-c", setting)]

    def _run(self, instance: Path, arguments: list[str], prompt: str, relay: Relay) -> Ended:
        ours, theirs = socket.socketpair()
        with ours, ExitStack() as stack:
            with theirs:
                command = self._empty_network(theirs.fileno()) + self._hidden_files(instance)
                process = sandbox.start(command + arguments, [theirs.fileno()])
            for listener in socket.recv_fds(ours, 1, 1)[1]:
                stack.enter_context(relay.serving(socket.socket(fileno=listener)))
            return sandbox.finish(process, prompt.encode("utf-8"), self._bounds)

    def _empty_network(self, host: int) -> list[str]:
        return [
            *(self._bubblewrap, "--unshare-user", "--unshare-net", "--die-with-parent"),
            *("--uid", "1000", "--gid", "1000", "--dev-bind", "/", "/", "--"),
            *(sys.executable, "-I", "-S", network.__file__, str(host), str(_PORT)),
        ]

    def _hidden_files(self, instance: Path) -> list[str]:
        return [
            self._bubblewrap,
            *sandbox.confinement(instance, _SCRATCH_BYTES),
            *("--ro-bind", str(self._package), _PACKAGE),
            *("--size", str(_SCRATCH_BYTES), "--tmpfs", _HOME, "--setenv", "CODEX_HOME", _HOME),
            *("--setenv", "PATH", f"{SYSTEM_PATH}:{_PACKAGE}/codex-path"),
            *sandbox.sealed(),
            f"{_PACKAGE}/bin/codex",
        ]


def _said(ended: Ended) -> str:
    """Codex reports a failed turn as its last event, and a failed start on standard error."""
    said = ended.stdout.strip().rpartition(b"\n")[2] or ended.stderr[-500:]
    return " ".join(said.decode("utf-8", "replace").split())[:500]


class Relay:
    """Codex's only way out of its sandbox: model requests, to which the host adds the key.

    It counts one instance's requests and holds it to its limits.

    Afterwards `error` is what the service failed with, `limit` the limit that was reached, and
    `is_full` whether the last request did not fit the model.
    """

    def __init__(self, service: Service, limits: Limits, conversation: Conversation) -> None:
        self._service = service
        self._limits = limits
        self._conversation = conversation
        self._one_at_a_time = threading.Lock()
        self._watch = PromptWatch(service.model)
        self._replied = 0.0
        self._noted: set[str] = set()
        self.error: FilingmillError | None = None
        self.limit = ""
        self.is_full = False

    @contextmanager
    def serving(self, listener: socket.socket) -> Iterator[None]:
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                size = min(int(self.headers.get("Content-Length", 0)), _LARGEST_REQUEST)
                request = json_object(self.rfile.read(size).decode("utf-8", "replace"))
                headers = {k: v for k, v in self.headers.items() if _CODEX_HEADER.match(k)}
                wanted = self.path == "/responses"
                events = relay.pass_on(request, headers) if request and wanted else b""
                self.send_response(HTTPStatus.OK if events else HTTPStatus.BAD_REQUEST)
                self.send_header("Content-Type", "text/event-stream")
                self.send_header("Content-Length", str(len(events)))
                self.end_headers()
                self.wfile.write(events)

            def log_message(self, format: str, *arguments: Any) -> None:
                pass

        with ThreadingHTTPServer(("", 0), Handler, bind_and_activate=False) as server:
            server.socket.close()
            server.socket = listener
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()

    def pass_on(self, request: Record, headers: dict[str, str]) -> bytes:
        """The model's reply as a whole stream of events, or nothing once the instance is over."""
        with self._one_at_a_time:
            if self.limit or self.error:
                return b""
            if self._replied:  # since then, Codex has been running commands
                self._conversation.seconds += time.monotonic() - self._replied
            self.is_full = False
            try:
                return self._exchange(request, headers)
            except ContextFullError:
                self.is_full = True
                return f"data: {json.dumps(_CONTEXT_FULL)}\n\n".encode()
            except FilingmillError as error:
                self.error = error
                return b""
            finally:
                self._replied = time.monotonic()

    def _exchange(self, request: Record, headers: dict[str, str]) -> bytes:
        limit = self._limits.reached(self._conversation)
        for holder in (request, *request["input"]):
            if "tools" in holder:
                holder["tools"] = [tool for tool in holder["tools"] if tool["type"] in _LOCAL_TOOLS]
        if limit:
            request["tool_choice"] = "none"
            request["input"].append({"role": "user", "content": LAST_CALL})
        body, events, seconds = self._stream(request, headers)
        ending = next(event for event in events if event.get("type") in _ENDINGS)
        said = [each["item"] for each in events if each.get("type") == "response.output_item.done"]
        usage = usage_of((ending.get("response") or {}) | {"output": said}, request)
        self._note(request, said, usage)
        self._service.budget.charge(usage)
        self._watch.check(request, usage)
        self._conversation.count(usage, seconds)
        self.limit = limit
        return body

    def _stream(
        self, request: Record, headers: dict[str, str]
    ) -> tuple[bytes, list[Record], float]:
        """A stream that ends in an answer. One with status 200 may still report an error."""
        for attempt in count():
            body, seconds = self._service.post("/responses", request, headers)
            lines = body.decode("utf-8", "replace").split("\n")
            events = [json_object(line[5:]) or {} for line in lines if line.startswith("data:")]
            if any(event.get("type") in _ENDINGS for event in events):
                break
            said = next((json.dumps(error) for error in map(_error_in, events) if error), "")
            if not said:
                raise ServiceError(f"{self._service.model} sent a reply with no answer in it")
            status = next(
                (s for s, codes in _STATUSES if codes.search(said)), HTTPStatus.BAD_GATEWAY
            )
            error = self._service.failure(status, said)
            if not isinstance(error, ServiceError) or attempt == _RETRIES:
                raise error
            time.sleep(_wait(said, attempt))
        return body, events, seconds

    def _note(self, request: Record, said: list[Record], usage: Usage) -> None:
        """Add to the transcript what the model was told since its last reply, and this reply."""
        for item in [{"role": "system", "content": request.get("instructions")}, *request["input"]]:
            role = item.get("role") or ("tool" if "output" in item else "assistant")
            text = text_of(item.get("content") or item.get("output"))
            if role != "assistant" and text and (key := digest(item)) not in self._noted:
                self._noted.add(key)
                self._conversation.transcript.append({"role": role, "text": text})
        self._conversation.transcript.append(
            {"role": "assistant", "text": message_in(said), "items": said, "usage": usage._asdict()}
        )


def _error_in(event: Record) -> object:
    """An `error` event is the error or holds it, and `response.failed` has it in its response."""
    if event.get("type") == "error":
        return event.get("error") or event
    return (event.get("response") or event).get("error")


def _wait(said: str, attempt: int) -> float:
    asked = _TRY_AGAIN.search(said)
    seconds = float(asked[1]) / (1000 if asked[2] == "ms" else 1) if asked else 2.0**attempt
    return min(seconds, _LONGEST_WAIT)

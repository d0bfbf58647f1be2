"""The Codex CLI as an agent, in a sandbox that holds neither the answers, the key nor a network.

Three walls stand one inside another. The first is an empty network with one port, which the host
serves. The second hides the machine's files. The third is Codex's own, around each command that it
runs, and keeps commands from that port too.
"""

import importlib.util
import json
import os
import shutil
import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from filingmill_bench_core.records import read_record
from filingmill_builder.base.errors import ServiceError, SetupError
from filingmill_forecast_bench.agents import forecasting, network, sandbox
from filingmill_forecast_bench.agents.apis import json_object
from filingmill_forecast_bench.agents.conversation import Conversation
from filingmill_forecast_bench.agents.limits import Limits
from filingmill_forecast_bench.agents.loop import object_in
from filingmill_forecast_bench.agents.relay import Relay
from filingmill_forecast_bench.agents.sandbox import MB, SYSTEM_PATH, Bounds, Ended
from filingmill_forecast_bench.agents.service import Service
from filingmill_forecast_bench.agents.tools import INSTANCE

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
                conversation.submitted |= forecasting.read_answers(answers, questions)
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

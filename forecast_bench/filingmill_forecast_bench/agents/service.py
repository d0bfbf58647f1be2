"""A model on an OpenAI-compatible server: its requests, their failures and what they cost."""

import json
import re
import threading
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

lazy import openai

from filingmill_bench_core.records import Record, read_record
from filingmill_bench_core.runs import Sampling
from filingmill_builder.base.errors import FilingmillError, InputError, ServiceError, SetupError
from filingmill_builder.base.files import write_json
lazy from filingmill_builder.ocr.chat import Connection
lazy from filingmill_builder.ocr.service import failure

_CONTEXT_FULL = re.compile(
    r"context[ _](length|size|window)|prompt is too long|too many (input )?tokens"
    r"|(input|prompt) (token count|length|tokens).{0,40}exceed|maximum (prompt|model) length",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+")
_TEXT_FIELDS = ("messages", "input", "instructions", "content", "text", "output")
# No server has a context this small, so a lower count is only a placeholder.
_SMALLEST_CONTEXT = 256
_TELLING_GROWTH = 200
BUDGET_SPENT = "the token budget is spent"
CHARACTERS_A_TOKEN = 4
_LEAST_PATIENCE = 600.0


class ContextFullError(Exception):
    """The conversation no longer fits the model."""


class RefusedError(FilingmillError):
    """The server will never take this request, so trying again is no use."""


class Usage(NamedTuple):
    """Tokens. `cached` is the part of `input` that the server had seen before."""

    input: int = 0
    cached: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output

    def plus(self, other: Usage) -> Usage:
        return Usage(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


def usage_of(reply: Record, request: Record) -> Usage:
    """What either API reports. If it reports nothing, an estimate keeps the limits working."""
    usage = reply.get("usage") or {}
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details") or {}
    said = reply.get("choices") or reply.get("output")
    return Usage(
        int(usage.get("prompt_tokens") or usage.get("input_tokens") or _estimate(request)),
        int(details.get("cached_tokens") or 0),
        int(usage.get("completion_tokens") or usage.get("output_tokens") or _estimate(said)),
    )


def _estimate(value: object) -> int:
    return len(json.dumps(value)) // CHARACTERS_A_TOKEN if value else 0


class PromptWatch:
    """Notices, in one conversation, a server that cuts a prompt to fit and does not say so.

    Every word is at least one token, so a count of fewer tokens, in all or since the last request,
    means that the model did not see everything.
    """

    def __init__(self, model: str) -> None:
        self._model = model
        self._last: tuple[int, int] | None = None

    def check(self, request: Record, usage: Usage) -> None:
        items = request.get("messages") or request["input"]
        words = _words_in(request)
        is_cut = usage.input < 0.8 * words
        # At a user's message, servers rightly drop the model's earlier reasoning.
        if self._last and items[-1].get("role") != "user":
            grown, counted = words - self._last[0], usage.input - self._last[1]
            is_cut = is_cut or (grown >= _TELLING_GROWTH and counted < grown / 2)
        self._last = words, usage.input
        if is_cut and usage.input >= _SMALLEST_CONTEXT:
            raise SetupError(
                f"the server of {self._model} cut the prompt: it counted {usage.input:,} tokens "
                f"for {words:,} words. Give it a longer context, or lower --context-tokens"
            )


def _words_in(value: object) -> int:
    if isinstance(value, dict):
        is_reasoning = value.get("type") == "reasoning"
        return 0 if is_reasoning else sum(_words_in(value.get(name)) for name in _TEXT_FIELDS)
    if isinstance(value, list):
        return sum(map(_words_in, value))
    return len(_WORD.findall(value)) if isinstance(value, str) else 0


class Budget:
    """The tokens that a run has paid for over all its sittings, even for unfinished instances."""

    def __init__(self, most: int | None = None, file: Path | None = None) -> None:
        self._most = most
        self._file = file
        self._lock = threading.Lock()
        self.spent: int = read_record(file)["tokens"] if file and file.is_file() else 0

    def is_spent(self) -> bool:
        return self._most is not None and self.spent >= self._most

    def charge(self, usage: Usage) -> None:
        with self._lock:
            self.spent += usage.total
            if self._file:
                write_json(self._file, {"tokens": self.spent})


class Response(NamedTuple):
    """A reply's body, and the seconds that its last attempt took."""

    body: bytes
    seconds: float


class Service:
    """`model` at OPENAI_BASE_URL, or at OpenAI. The SDK retries rate limits and server errors."""

    def __init__(self, model: str, budget: Budget, sampling: Sampling, seconds: float) -> None:
        """One reply may take `seconds`: a model that thinks for long is no outage."""
        self.model = model
        self.budget = budget
        self.sampling = sampling
        self._patience = max(seconds, _LEAST_PATIENCE)
        self._connection = Connection(model)

    def post(self, path: str, request: Record, headers: dict[str, str] | None = None) -> Response:
        if self.budget.is_spent():
            raise ServiceError(BUDGET_SPENT)
        # Half a surrogate pair in an earlier reply must not make the next request unsendable.
        body = json.loads(json.dumps(request, ensure_ascii=False).encode("utf-8", "replace"))
        try:
            reply = self._connection.client.post(
                path,
                body=self._with_sampling(body) | {"model": self.model},
                cast_to=bytes,
                options={"headers": headers or {}, "timeout": self._patience},
            )
        except openai.APIStatusError as error:
            raise self.failure(error.status_code, error.response.text) from None
        except openai.APIError as error:
            raise ServiceError(f"{self.model} cannot be reached: {error}") from None
        return Response(reply, self._connection.http.seconds())

    def failure(self, status: int, body: str) -> Exception:
        """What an error from the server means: no room, a refusal, a wrong setup or an outage."""
        is_bad = status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or (is_bad and _CONTEXT_FULL.search(body)):
            return ContextFullError()
        error = failure(self.model, status, body, self._connection.key)
        return RefusedError(str(error)) if isinstance(error, InputError) else error

    def _with_sampling(self, request: Record) -> Record:
        fields = self.sampling.given()
        if "messages" not in request and (effort := fields.pop("reasoning_effort", None)):
            fields["reasoning"] = (request.get("reasoning") or {}) | {"effort": effort}
        return request | fields

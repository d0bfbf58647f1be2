"""Codex's only way out of its sandbox: model requests, to which the host adds the key."""

import json
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from filingmill_bench_core.records import Record, digest
from filingmill_builder.base.errors import FilingmillError, ServiceError
from filingmill_forecast_bench.agents.apis import json_object, message_in, text_of
from filingmill_forecast_bench.agents.conversation import Conversation
from filingmill_forecast_bench.agents.limits import LAST_CALL, Limits
from filingmill_forecast_bench.agents.service import ContextFullError, Service, Usage, usage_of

# Any other kind of tool, such as web search, runs at the provider and could find the hidden filing.
_LOCAL_TOOLS = ("function", "custom", "local_shell", "namespace")
_CODEX_HEADER = re.compile(r"x-(codex|openai)-|originator|session-id|thread-id", re.IGNORECASE)
_ENDINGS = ("response.completed", "response.incomplete")
_LARGEST_REQUEST = 64 << 20
_CONTEXT_FULL = {
    "type": "response.failed",
    "response": {"error": {"code": "context_length_exceeded", "message": "The context is full."}},
}


class Relay:
    """Counts one instance's requests and holds it to its limits.

    Afterwards `error` is what the service failed with, `limit` the limit that was reached, and
    `is_full` whether the last request did not fit the model.
    """

    def __init__(self, service: Service, limits: Limits, conversation: Conversation) -> None:
        self._service = service
        self._limits = limits
        self._conversation = conversation
        self._one_at_a_time = threading.Lock()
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
        body, seconds = self._service.post("/responses", request, headers)
        lines = body.decode("utf-8", "replace").split("\n")
        events = [json_object(line[5:]) or {} for line in lines if line.startswith("data:")]
        ending = next((event for event in events if event.get("type") in _ENDINGS), None)
        if ending is None and b"context_length_exceeded" in body:
            raise ContextFullError
        if ending is None:
            raise ServiceError(f"{self._service.model} sent a reply with no answer in it")
        said = [each["item"] for each in events if each.get("type") == "response.output_item.done"]
        usage = usage_of((ending.get("response") or {}) | {"output": said}, request)
        self._note(request, said, usage)
        self._service.budget.charge(usage)
        self._conversation.count(usage, seconds)
        self.limit = limit
        return body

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

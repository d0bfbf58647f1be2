"""The agent loop: ask the model, run its calls, and go on until it submits or meets a limit."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from filingmill_bench_core.records import Record
from filingmill_bench_core.runs import Sampling
from filingmill_builder.base.errors import ServiceError, SetupError, require
from filingmill_forecast_bench.agents.conversation import (
    Api,
    Call,
    ChatCompletions,
    Conversation,
    Responses,
    Turn,
    json_object,
)
from filingmill_forecast_bench.agents.limits import LAST_CALL, Limits
from filingmill_forecast_bench.agents.service import (
    CHARACTERS_A_TOKEN,
    Budget,
    ContextFullError,
    PromptWatch,
    Service,
    usage_of,
)
from filingmill_forecast_bench.agents.tools import Tool, ToolError

APIS: dict[str, Api] = {"openai": ChatCompletions(), "responses": Responses()}
_NUDGE = "Go on with the tools, and end by calling `submit`."
IDLE_REPLIES = 3
_MOST_CALLS = 16


def object_in(text: str) -> str:
    """The JSON object in a reply, without a fence or words around it."""
    text = text.rpartition("</think>")[2]
    return text[text.find("{") : text.rfind("}") + 1]


@dataclass(frozen=True, slots=True)
class Task:
    """What a model is told and offered. It is over once `is_done`, which `submit` brings about."""

    instructions: str
    prompt: str
    tools: list[Tool]
    submit: Tool
    is_done: Callable[[], bool]
    nudge: str = _NUDGE
    """What a reply with no call is told."""
    written: Callable[[str], str] = object_in
    """The arguments of `submit` that such a reply holds, as JSON."""


@dataclass(frozen=True, slots=True)
class Agent:
    service: Service
    api: Api
    limits: Limits

    def work(self, task: Task, conversation: Conversation) -> str:
        """Carry `conversation` to its end, and say how it ended."""
        if not conversation.transcript:
            conversation.transcript.append({"role": "system", "text": task.instructions})
            conversation.transcript.append({"role": "user", "text": task.prompt})
        idle, watch = 0, PromptWatch(self.service.model)
        while True:
            limit = self.limits.reached(conversation)
            tools = [task.submit] if limit else [*task.tools, task.submit]
            turn, context = self._ask(task, tools, conversation, watch)
            _answer(turn, task.written(turn.text), tools, conversation)
            idle = 0 if turn.calls else idle + 1
            if task.is_done():
                return limit or "submitted"
            if limit or idle == IDLE_REPLIES:
                return limit or "gave up"
            if self.limits.reached(conversation) or idle:
                turn.remark = LAST_CALL if self.limits.reached(conversation) else task.nudge
                conversation.transcript.append({"role": "user", "text": turn.remark})
            added = sum(len(call.result) for call in turn.calls) // CHARACTERS_A_TOKEN
            conversation.shrink_by((context + added - self.limits.context) * CHARACTERS_A_TOKEN)
            conversation.keep()

    def _ask(
        self, task: Task, tools: list[Tool], conversation: Conversation, watch: PromptWatch
    ) -> tuple[Turn, int]:
        """The next reply, and the tokens that the context now holds."""
        definitions = [tool.definition() for tool in tools]
        while True:
            items = self._items(task, conversation)
            request = self.api.request(task.instructions, items, definitions)
            try:
                body, seconds = self.service.post(self.api.path, request)
                break
            except ContextFullError:
                if not conversation.make_room():
                    raise SetupError(f"{self.service.model} has no room for the task") from None
        reply = json_object(body.decode("utf-8", "replace")) or {}
        try:
            turn = self.api.turn(reply, conversation.replies)
            usage = usage_of(reply, request)
        except LookupError, TypeError, ValueError, AttributeError:
            # Gateways report an outage with status 200 and a page of HTML, or with no choices.
            raise ServiceError(f"{self.service.model} sent a reply with no answer in it") from None
        self.service.budget.charge(usage)
        watch.check(request, usage)
        conversation.count(usage, seconds)
        conversation.turns.append(turn)
        said = {"role": "assistant", "text": turn.text, "items": turn.items}
        conversation.transcript.append(said | {"usage": usage._asdict()})
        return turn, usage.total

    def _items(self, task: Task, conversation: Conversation) -> list[Record]:
        items: list[Record] = [{"role": "user", "content": task.prompt}]
        for turn in conversation.turns:
            items += [*turn.items, *map(self.api.result, turn.calls)]
            if turn.remark:
                items.append({"role": "user", "content": turn.remark})
        return items


def open_agent(spec: str, limits: Limits, budget: Budget, sampling: Sampling) -> Agent:
    """`openai:MODEL` over Chat Completions, or `responses:MODEL`."""
    api, _, model = spec.partition(":")
    if api not in APIS or not model:
        raise SetupError(f"the model is openai:MODEL or responses:MODEL, not {spec!r}")
    require("forecast", "openai", "psutil")
    return Agent(Service(model, budget, sampling, limits.seconds), APIS[api], limits)


def _answer(turn: Turn, written: str, tools: list[Tool], conversation: Conversation) -> None:
    """Run a turn's calls. With none, the arguments `written` in its text go to `submit`."""
    start = time.monotonic()
    implied = [Call("", "submit", written)] if json_object(written) else []
    for number, call in enumerate(turn.calls or implied):
        try:
            if number >= _MOST_CALLS:
                raise ToolError(f"make at most {_MOST_CALLS} calls in a turn")
            call.result = _call(call, tools)
        except ToolError as error:
            call.result = f"Error: {error}."
        conversation.transcript.append(
            {"role": "tool", "name": call.name, "arguments": call.arguments, "text": call.result}
        )
    conversation.seconds += time.monotonic() - start


def _call(call: Call, tools: list[Tool]) -> str:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        raise ToolError(f"the tools are {', '.join(tool.name for tool in tools)}")
    arguments = json_object(call.arguments)
    if arguments is None:
        raise ToolError("the arguments are not a JSON object")
    return tool.call(arguments)

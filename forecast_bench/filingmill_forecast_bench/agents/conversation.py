"""An agent's conversation: what the model still sees, what it cost, and its form in either API."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, Self

from filingmill_bench_core.records import Record, read_record
from filingmill_builder.base.files import json_bytes, write_bytes
from filingmill_forecast_bench.agents.service import Usage

DROPPED = "[Dropped to make room. Call again if you need it.]"
_CUT = "\n[Cut to make room.]"
_SHORTEST_RESULT = 1000


@dataclass(slots=True)
class Call:
    id: str
    name: str
    arguments: str
    result: str = ""


@dataclass(slots=True)
class Turn:
    """A reply, as `items` in its API's own form, and our `remark` after its calls' results."""

    items: list[Record]
    text: str
    calls: list[Call]
    remark: str = ""

    def size(self) -> int:
        return len(json.dumps(self.items)) + sum(len(call.result) for call in self.calls)


@dataclass(slots=True)
class Conversation:
    """`turns` shrinks when the context fills, and `transcript` never does.

    `seconds` leaves out the waits for a server that was down. `file` is where it is kept.
    """

    turns: list[Turn] = field(default_factory=list)
    transcript: list[Record] = field(default_factory=list)
    submitted: Record = field(default_factory=dict)
    intervals: Record = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    replies: int = 0
    seconds: float = 0.0
    file: Path | None = None

    @classmethod
    def kept_in(cls, file: Path) -> Self:
        """The conversation that was cut off there, or a new one."""
        if not file.exists():
            return cls(file=file)
        record = read_record(file)
        turns = [
            Turn(**turn | {"calls": [Call(**call) for call in turn["calls"]]})
            for turn in record["turns"]
        ]
        return replace(cls(**record), turns=turns, usage=Usage(*record["usage"]), file=file)

    def keep(self) -> None:
        """Between turns, so that whatever stops the run, no turn is paid for twice."""
        if self.file:
            write_bytes(self.file, json_bytes(asdict(self) | {"file": None}))

    def count(self, usage: Usage, seconds: float) -> None:
        """Take account of one more reply."""
        self.replies += 1
        self.usage = self.usage.plus(usage)
        self.seconds += seconds

    def result(self, ended: str) -> Record:
        return {
            "predictions": self.submitted,
            "intervals": self.intervals,
            "ended": ended,
            "turns": self.replies,
            "seconds": round(self.seconds, 3),
            "usage": self.usage._asdict(),
            "transcript": self.transcript,
        }

    def make_room(self) -> bool:
        """Halve what the model sees, keeping its own words longest. False if nothing can go."""
        before = self._size()
        excess = before // 2
        for call in (call for turn in self.turns[:-1] for call in turn.calls):
            if excess > 0 and len(call.result) > len(DROPPED):
                excess -= len(call.result) - len(DROPPED)
                call.result = DROPPED
        if self._size() == before and not self._cut_last_results():
            del self.turns[: (len(self.turns) + 1) // 2]
        self.transcript.append({"role": "context", "characters": [before, self._size()]})
        return self._size() < before

    def shrink_by(self, characters: int) -> None:
        """Make room if any is wanted, then cut the last results until it is enough."""
        wanted = self._size() - characters
        if characters > 0:
            self.make_room()
        while self._size() > wanted and self._cut_last_results():
            pass

    def _cut_last_results(self) -> bool:
        last = self.turns[-1].calls if self.turns else []
        long = [call for call in last if len(call.result) > 2 * _SHORTEST_RESULT]
        for call in long:
            call.result = call.result[: len(call.result) // 2] + _CUT
        return bool(long)

    def _size(self) -> int:
        return sum(turn.size() for turn in self.turns)


class Api(Protocol):
    """`turn` raises ValueError, or the like, for a reply that holds no answer."""

    path: str

    def request(self, instructions: str, items: list[Record], tools: list[Record]) -> Record: ...

    def turn(self, reply: Record, number: int) -> Turn: ...

    def result(self, call: Call) -> Record: ...


class ChatCompletions:
    path = "/chat/completions"

    def request(self, instructions: str, items: list[Record], tools: list[Record]) -> Record:
        return {
            "messages": [{"role": "system", "content": instructions}, *items],
            "tools": [{"type": "function", "function": tool} for tool in tools],
        }

    def turn(self, reply: Record, number: int) -> Turn:
        choice = reply["choices"][0]
        if choice.get("finish_reason") == "error":
            raise ValueError(choice)
        message = {key: value for key, value in choice["message"].items() if value}
        calls: list[Call] = []
        for each in message.get("tool_calls", []):
            each["function"] = each.get("function") or {}
            calls.append(_mended(each["function"], each.get("id") or f"call_{number}_{len(calls)}"))
            each.update(id=calls[-1].id, type="function")
        text = text_of(message.get("content"))
        return Turn([{"content": ""} | message | {"role": "assistant"}], text, calls)

    def result(self, call: Call) -> Record:
        return {"role": "tool", "tool_call_id": call.id, "content": call.result}


class Responses:
    path = "/responses"

    def request(self, instructions: str, items: list[Record], tools: list[Record]) -> Record:
        return {
            "instructions": instructions,
            "input": items,
            "tools": [{"type": "function", "strict": False, **tool} for tool in tools],
            # Nothing is kept on the server, so a model's reasoning travels with the conversation.
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }

    def turn(self, reply: Record, number: int) -> Turn:
        if reply.get("error") or reply.get("status") == "failed":
            raise ValueError(reply)
        items = list(reply["output"])
        while items and items[-1].get("type") == "reasoning":
            items.pop()  # cut short: reasoning is refused without the item that it led to
        calls: list[Call] = []
        for each in items:
            if each.get("type") == "function_call":
                each["call_id"] = each.get("call_id") or f"call_{number}_{len(calls)}"
                calls.append(_mended(each, each["call_id"]))
        return Turn(items, message_in(items), calls)

    def result(self, call: Call) -> Record:
        return {"type": "function_call_output", "call_id": call.id, "output": call.result}


def json_object(text: str) -> Record | None:
    try:
        value = json.loads(text)
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None


def _mended(function: Record, id: str) -> Call:
    """The call as it was made. `function` is mended, since servers parse it when it returns."""
    given = function.get("arguments") or "{}"
    arguments = given if isinstance(given, str) else json.dumps(given)
    name = str(function.get("name") or "unnamed")
    function.update(name=name, arguments=arguments if json_object(arguments) else "{}")
    return Call(id, name, arguments)


def message_in(items: list[Record]) -> str:
    """The words among the items of a reply in the Responses API."""
    return "\n".join(
        text_of(each.get("content")) for each in items if each.get("type") == "message"
    )


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return str(content or "")

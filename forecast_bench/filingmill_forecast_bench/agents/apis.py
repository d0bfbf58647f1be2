"""Chat Completions and Responses, as the few things that a conversation needs of either."""

import json
from typing import Any, Protocol

from filingmill_bench_core.records import Record
from filingmill_forecast_bench.agents.conversation import Call, Turn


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

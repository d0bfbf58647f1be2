"""Replies with tool calls, for a scripted model, in either of OpenAI's APIs."""

import json
import re

from model_server import completion


def reply(request, *calls, text=""):
    """Each call is a name and its arguments, which are sent as they are if they are a string."""
    calls = [
        (name, given if isinstance(given, str) else json.dumps(given)) for name, given in calls
    ]
    turn = len(items(request))
    if request.path.endswith("/chat/completions"):
        answer = completion(text or None)
        answer["usage"]["prompt_tokens_details"] = {"cached_tokens": 40}
        answer["choices"][0]["message"]["tool_calls"] = [
            {"id": f"c{turn}-{n}", "type": "function", "function": {"name": a, "arguments": b}}
            for n, (a, b) in enumerate(calls)
        ]
        return answer
    output = [
        {"type": "function_call", "call_id": f"c{turn}-{n}", "name": name, "arguments": given}
        for n, (name, given) in enumerate(calls)
    ]
    for call in output:
        if call["name"] == "exec":  # Codex's tool that takes a program, and not JSON
            call.update(type="custom_tool_call", input=call.pop("arguments"))
    if text:
        content = [{"type": "output_text", "text": text}]
        output.append({"type": "message", "role": "assistant", "content": content})
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    usage["input_tokens_details"] = {"cached_tokens": 40}
    answer = {"id": "r", "status": "completed", "output": output, "usage": usage}
    return _stream(answer) if request.json.get("stream") else answer


def _stream(answer):
    events = [{"type": "response.output_item.done", "item": item} for item in answer["output"]]
    events.append({"type": "response.completed", "response": answer})
    body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
    return 200, body.encode(), {"Content-Type": "text/event-stream"}


def items(request):
    return request.json.get("messages") or request.json["input"]


def results(request):
    """What the tools have said so far."""
    return [
        item.get("output") or item["content"]
        for item in items(request)
        if item.get("role") == "tool" or item.get("type", "").endswith("_output")
    ]


def asked(request):
    """The ids of the questions."""
    return list(
        dict.fromkeys(re.findall(r"(\d+-\d{4}-\d\d-\d\d-\d): ", json.dumps(items(request))))
    )


def answers(request, values):
    return {"answers": [{"id": id, "value": values[id]} for id in asked(request)]}


def submit(request, values):
    return reply(request, ("submit", answers(request, values)))

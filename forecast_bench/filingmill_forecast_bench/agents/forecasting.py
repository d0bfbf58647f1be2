"""What a model is told about an instance, and how its answers are taken."""

import json
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from filingmill_bench_core.records import Record, digest
from filingmill_forecast_bench.agents.conversation import Conversation
from filingmill_forecast_bench.agents.loop import Task, object_in
from filingmill_forecast_bench.agents.sandbox import BOUNDS, Shell
from filingmill_forecast_bench.agents.tools import Files, Tool, ToolError
from filingmill_forecast_bench.printed import plain_number

_BRIEF = (
    "You are forecasting figures in a company's next quarterly report (Form 10-Q), which you "
    "cannot see. You have its earlier SEC filings as Markdown files; index.md lists them. In their "
    "tables || continues the cell to the left and ^^ the cell above. Study the history, the "
    "seasons and any guidance, then give one number for each question, in the unit and scale that "
    "it asks for. A forecast scores 1 within 5% of the reported figure, 0.5 within 10%, and "
    "otherwise 0; for a figure of 20%, within 5% means 19% to 21%. A second score falls smoothly "
    "as your error grows, against the usual error of repeating earlier quarters. A missing answer "
    "scores 0 on both. You may add `low` and `high`, an interval that you are 80% sure holds the "
    "figure; how often it does is reported apart."
)
_WITH_TOOLS = (
    " When the context fills, old tool results are dropped but your own messages stay, so write "
    "down the figures that you find. End by calling `submit`."
)
_IN_LAST_MESSAGE = (
    " End with a message that is only JSON: "
    '{"answers": [{"id": "...", "value": 12.3, "low": 11.5, "high": 13}, ...]}.'
)
_NUDGE = (
    "Go on with the tools, and end by calling `submit`. If you cannot call tools, write one line "
    "for each question: its id, a colon and your number. The ids are "
)
_ANSWER_LINE = re.compile(r"(?m)^[-* \t]*+(.+):[* \t]*(\S+)[ \t]*$")
_QUOTED_NAME = re.compile(r' as "(.+?)" ')
PROMPT_HASH = digest([_BRIEF, _WITH_TOOLS, _IN_LAST_MESSAGE, _NUDGE])

_ANSWERS = {
    "type": "array",
    "items": {
        "type": "object",
        "properties": {"id": {"type": "string"}}
        | {name: {"type": "number"} for name in ("value", "low", "high")},
        "required": ["id", "value"],
    },
}


def task(folder: Path, questions: dict[str, str], shell: bool, conversation: Conversation) -> Task:
    """The job of answering `questions` from the files in `folder`, into `conversation`."""
    predictions = conversation.submitted

    def submit(answers: Any) -> str:
        take_answers(answers, questions, conversation)
        if missing := [id for id in questions if id not in predictions]:
            raise ToolError(f"no plain number was given for {', '.join(missing)}; submit those too")
        return "Submitted."

    tools = Files.under(folder).tools()
    if shell:
        about = (
            f"Run bash in the folder of filings, for at most {BOUNDS.seconds} seconds and with no "
            "network: grep to search, awk for arithmetic. Only /scratch can be written, and it is "
            "kept between commands."
        )
        command = {"command": {"type": "string"}}
        tools.append(Tool("shell", about, command, ("command",), Shell(folder).run))
    return Task(
        _BRIEF + _WITH_TOOLS,
        listed(questions),
        tools,
        Tool("submit", "Give the forecasts.", {"answers": _ANSWERS}, ("answers",), submit),
        lambda: len(predictions) == len(questions),
        _NUDGE + ", ".join(questions) + ".",
        partial(_written, questions),
    )


def codex_prompt(questions: dict[str, str]) -> str:
    return f"{_BRIEF}{_IN_LAST_MESSAGE}\n\n{listed(questions)}"


def _written(questions: dict[str, str], text: str) -> str:
    """A reply's JSON or else its lines of a question's id or quoted name, a colon and a number."""
    named = {id: name[1] for id, each in questions.items() if (name := _QUOTED_NAME.search(each))}
    ids = {name: id for id, name in named.items() if list(named.values()).count(name) == 1}
    found = _ANSWER_LINE.findall(text.rpartition("</think>")[2])
    lines = {ids.get(key.strip("*"), key.strip("*")): value for key, value in found}
    return object_in(text) or (json.dumps({"answers": lines}) if lines else "")


def take_answers(answers: Any, ids: Iterable[str], conversation: Conversation) -> None:
    """Keep what is given for `ids`, in a list of ids and values or in an object by id."""
    if isinstance(answers, list):
        answers = {str(entry.get("id")): entry for entry in answers if isinstance(entry, dict)}
    for id in ids if isinstance(answers, dict) else ():
        given = answers.get(id)
        entry = given if isinstance(given, dict) else {"value": given}
        if (value := plain_number(entry.get("value"))) is not None:
            conversation.submitted[id] = value
            conversation.intervals[id] = interval_in(entry)


def interval_in(entry: Record) -> tuple[float, float] | None:
    """An answer's `low` and `high`, if both are numbers and in that order."""
    low, high = plain_number(entry.get("low")), plain_number(entry.get("high"))
    return None if low is None or high is None or low > high else (low, high)


def listed(questions: dict[str, str]) -> str:
    return "\n".join(f"{id}: {question}" for id, question in questions.items())

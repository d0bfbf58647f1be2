"""What a model is told about an instance, and how its answers are taken."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filingmill_bench_core.records import Record, digest
from filingmill_forecast_bench.agents.loop import Task
from filingmill_forecast_bench.agents.shell import BOUNDS, Shell
from filingmill_forecast_bench.agents.tools import Files, Tool, ToolError
from filingmill_forecast_bench.figures import plain_number

_BRIEF = (
    "You are forecasting figures in a company's next quarterly report (Form 10-Q), which you "
    "cannot see. You have its earlier SEC filings as Markdown files; index.md lists them. In their "
    "tables || continues the cell to the left and ^^ the cell above. Study the history, the "
    "seasons and any guidance, then give one number for each question, in the unit and scale that "
    "it asks for. The nearer to the reported figure the better, and a missing answer scores 0."
)
_WITH_TOOLS = (
    " When the context fills, old tool results are dropped but your own messages stay, so write "
    "down the figures that you find. End by calling `submit`."
)
_IN_LAST_MESSAGE = (
    ' End with a message that is only JSON: {"answers": [{"id": "...", "value": 12.3}, ...]}.'
)
PROMPT_HASH = digest([_BRIEF, _WITH_TOOLS, _IN_LAST_MESSAGE])

_ANSWERS = {
    "type": "array",
    "items": {
        "type": "object",
        "properties": {"id": {"type": "string"}, "value": {"type": "number"}},
        "required": ["id", "value"],
    },
}


def task(folder: Path, questions: dict[str, str], shell: bool, predictions: Record) -> Task:
    """The job of answering `questions` into `predictions`, from the files in `folder`."""

    def submit(answers: Any) -> str:
        predictions.update(read_answers(answers, questions))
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
        _listed(questions),
        tools,
        Tool("submit", "Give the forecasts.", {"answers": _ANSWERS}, ("answers",), submit),
        lambda: len(predictions) == len(questions),
    )


def codex_prompt(questions: dict[str, str]) -> str:
    return f"{_BRIEF}{_IN_LAST_MESSAGE}\n\n{_listed(questions)}"


def read_answers(answers: Any, ids: Iterable[str]) -> dict[str, float]:
    """The numbers given for `ids`, in a list of ids and values or in an object by id."""
    if isinstance(answers, list):
        entries = [entry for entry in answers if isinstance(entry, dict)]
        answers = {str(entry.get("id")): entry.get("value") for entry in entries}
    numbers = {id: plain_number(answers.get(id)) for id in ids} if isinstance(answers, dict) else {}
    return {id: number for id, number in numbers.items() if number is not None}


def _listed(questions: dict[str, str]) -> str:
    return "\n".join(f"{id}: {question}" for id, question in questions.items())

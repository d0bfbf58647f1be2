"""A set as a task of the Inspect harness, with our prompt, our file-only tools and our scores."""

from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, execute_tools, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolParams
from inspect_ai.tool import ToolError as InspectToolError

from filingmill_forecast_bench.agents import forecasting
from filingmill_forecast_bench.agents.conversation import Conversation, json_object
from filingmill_forecast_bench.agents.limits import LAST_CALL, Limits
from filingmill_forecast_bench.agents.loop import IDLE_REPLIES
from filingmill_forecast_bench.agents.tools import Tool, ToolError
from filingmill_forecast_bench.running import apply_review
from filingmill_forecast_bench.scoring import OWN_TOOLS, Entry, Tolerance, scored_targets
from filingmill_forecast_bench.sets import open_set


@task
def edgar_forecast(set: str, max_turns: int = Limits.turns) -> Task:
    """The set in the folder `set`, a sample an instance. No sample holds an answer."""
    forecast_set = apply_review(Path(set))
    forecast_set.answers()  # A set that cannot be scored is refused before any model is paid.
    samples = [
        Sample(forecasting.listed(forecast_set.questions(instance)), id=instance)
        for instance in forecast_set.targets
    ]
    return Task(
        samples,
        solver=forecaster(set, max_turns),
        scorer=forecasts(set),
        metadata={"set_hash": forecast_set.hash},
    )


@solver
def forecaster(set: str, max_turns: int) -> Solver:
    """List, read and search the instance's files, then submit."""
    forecast_set = open_set(Path(set))

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        instance, given = str(state.sample_id), Conversation()
        forecast_set.check_filings(instance)
        folder, questions = forecast_set.instance_folder(instance), forecast_set.questions(instance)
        job = forecasting.task(folder, questions, False, given)
        state.store.set("predictions", given.submitted)
        state.store.set("intervals", given.intervals)
        state.messages.insert(0, ChatMessageSystem(content=job.instructions))
        idle = 0
        for turn in range(max_turns + 1):
            is_last = turn == max_turns
            tools = [_defined(each) for each in ([] if is_last else job.tools) + [job.submit]]
            if is_last or idle:
                state.messages.append(ChatMessageUser(content=LAST_CALL if is_last else job.nudge))
            state.output = await get_model().generate(state.messages, tools)
            state.messages.append(state.output.message)
            if state.output.message.tool_calls:
                idle = 0
                state.messages += (await execute_tools(state.messages, tools)).messages
            else:
                idle += 1
                written = json_object(job.written(state.output.completion)) or {}
                forecasting.take_answers(written.get("answers"), questions, given)
            if job.is_done() or idle == IDLE_REPLIES:
                break
        return state

    return solve


@scorer(metrics={"score": [mean(), stderr()], "smooth": [mean(), stderr()]})
def forecasts(set: str) -> Scorer:
    """An instance's mean `score` and `smooth` score."""
    forecast_set = open_set(Path(set))

    async def score(state: TaskState, target: Target) -> Score:
        result = {name: state.store.get(name, {}) for name in ("predictions", "intervals")}
        entry = Entry(
            Path(set), str(state.model), OWN_TOOLS, None, [{str(state.sample_id): result}]
        )
        scored = scored_targets(forecast_set, entry, Tolerance())
        means = {
            name: fmean(getattr(each, name) for each in scored) for name in ("score", "smooth")
        }
        return Score(value=means, metadata={"targets": list(map(asdict, scored))})

    return score


def _defined(tool: Tool) -> ToolDef:
    async def call(**kwargs: Any) -> str:
        try:
            return tool.call(kwargs)
        except ToolError as error:
            raise InspectToolError(str(error)) from None

    # Inspect wants a description of every parameter, and cuts a result at 16 KB unless told not to.
    described = {name: {"description": name} | each for name, each in tool.parameters.items()}
    parameters = ToolParams(properties=described, required=list(tool.required))
    return ToolDef(call, tool.name, tool.description, parameters, max_output=0)

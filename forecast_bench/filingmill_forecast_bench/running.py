"""Running a baseline, a model or Codex on a set."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path

from filingmill_bench_core.records import Record, digest
from filingmill_bench_core.runs import Identity, Outcome, Sampling, execute, open_run
from filingmill_builder.base.errors import SetupError, require
from filingmill_forecast_bench import sets
from filingmill_forecast_bench.agents.conversation import Conversation
from filingmill_forecast_bench.agents.limits import Limits
from filingmill_forecast_bench.agents.loop import APIS, Agent, open_agent
from filingmill_forecast_bench.agents.service import (
    BUDGET_SPENT,
    Budget,
    RefusedError,
    Service,
)
from filingmill_forecast_bench.baselines import BASELINES, predict
from filingmill_forecast_bench.printed import reveals
from filingmill_forecast_bench.sets import ForecastSet
lazy from filingmill_forecast_bench.agents import forecasting
lazy from filingmill_forecast_bench.agents.codex import Codex
lazy from filingmill_forecast_bench.agents.sandbox import Shell

REFUSED = "refused"
NO_TOOLS = "none"
FILE_TOOLS = "files"
SHELL_TOOLS = "files and shell"
CODEX_TOOLS = "codex"
_ABOUT_CONTENT = re.compile(r"content[_ ](?:filter|policy|management)|invalid_prompt|flagged")

type Answerer = Callable[[str, Conversation], str]


@dataclass(frozen=True, slots=True)
class Settings:
    model: str
    shell: bool
    cutoff: date | None
    limits: Limits
    sampling: Sampling


@dataclass(frozen=True, slots=True)
class _Harness:
    """`answer` takes an instance through a conversation, and says how that ended."""

    recorded: Record
    prompt_hash: str
    answer: Answerer


def run(
    set_folder: Path,
    folder: Path,
    settings: Settings,
    *,
    repeats: int,
    workers: int,
    limit: int | None,
    token_budget: int | None,
    progress: bool,
) -> Outcome:
    forecast_set = apply_review(set_folder)
    if folder.resolve().is_relative_to((set_folder / sets.INSTANCES).resolve()):
        raise SetupError(f"{folder}: lies where models can read it: name another folder")
    budget = Budget(token_budget, folder / "spent.json")
    harness = _harness(forecast_set, folder, settings, budget)
    identity = Identity(
        sets.KIND, settings.model, forecast_set.hash, harness.prompt_hash, harness.recorded
    )
    tasks = _tasks(forecast_set, folder)

    def work(task: str, repeat: int) -> Record:
        instance = tasks[task]
        asked = {"instance": instance, "questions": forecast_set.questions(instance)}
        paused = folder / "paused" / f"{digest([asdict(identity), asked, repeat])[:16]}.json"
        if harness.recorded["tools"] != NO_TOOLS:
            forecast_set.check_filings(instance)
        return asked | _converse(harness.answer, instance, paused)

    outcome = execute(
        *(folder, identity, set_folder, list(tasks), work),
        repeats=repeats,
        workers=workers,
        limit=limit,
        stop=budget.is_spent,
        unit="instances",
        progress=progress,
    )
    outages = {task: cause for task, cause in outcome.outages.items() if cause != BUDGET_SPENT}
    return replace(outcome, outages=outages)


def apply_review(folder: Path) -> ForecastSet:
    """Check the review, and give each instance its questions as they now stand."""
    forecast_set = sets.open_set(folder)
    if forecast_set.reworded and (folder / sets.ANSWERS).exists():
        answers = forecast_set.answers()
        for target in forecast_set.reworded:
            percentage = target.unit == "percent"
            truth = Decimal(f"{answers[target.id]:.15g}").scaleb(-2 if percentage else target.scale)
            if reveals(target.question, truth, percentage):
                raise SetupError(f"{folder / sets.REVIEW}: {target.id} now reveals its answer")
    forecast_set.write_questions()
    return forecast_set


def current_results(forecast_set: ForecastSet, results: dict[str, Record]) -> dict[str, str]:
    """For each instance, the name of a result that answers its questions as they now stand."""
    return {
        result["instance"]: name
        for name, result in results.items()
        if result["instance"] in forecast_set.targets
        if forecast_set.questions(result["instance"]).items() <= result["questions"].items()
    }


def _tasks(forecast_set: ForecastSet, folder: Path) -> dict[str, str]:
    """Instances by their results' names. One is asked again, under a new name, if reworded."""
    results: dict[str, Record] = {}
    with suppress(SetupError):  # `execute` starts a new run, or says what is wrong with the folder
        results = open_run(folder, sets.KIND).results()
    current = current_results(forecast_set, results)
    tasks = {}
    for instance in forecast_set.targets:
        again = f".{digest(forecast_set.questions(instance))[:8]}" if instance in results else ""
        tasks[current.get(instance, instance + again)] = instance
    return tasks


def _converse(answerer: Answerer, instance: str, paused: Path) -> Record:
    """A conversation that is cut off stays in `paused`. One that the server refuses has ended.

    A server that refuses the very first request, and not for its content, would refuse them all.
    """
    conversation = Conversation.kept_in(paused)
    try:
        ended = answerer(instance, conversation)
    except RefusedError as error:
        if not conversation.replies and not _ABOUT_CONTENT.search(str(error)):
            raise SetupError(str(error)) from None
        conversation.transcript.append({"role": "server", "text": str(error)})
        ended = REFUSED
    paused.unlink(missing_ok=True)
    return conversation.result(ended)


def _harness(
    forecast_set: ForecastSet, folder: Path, settings: Settings, budget: Budget
) -> _Harness:
    family, _, model = settings.model.partition(":")
    if not (settings.model in BASELINES or (model and family in (*APIS, "codex"))):
        specs = ", ".join([*BASELINES, "openai:MODEL", "responses:MODEL", "codex:MODEL"])
        raise SetupError(f"the model is one of {specs}, not {settings.model!r}")
    if settings.shell and family not in APIS:
        raise SetupError("--shell is for openai:MODEL and responses:MODEL")
    if family == "baseline":
        return _Harness({"tools": NO_TOOLS}, "", _baseline(forecast_set, settings.model))
    require("forecast", "openai", "psutil")
    secrets = [forecast_set.folder, folder]
    recorded = settings.sampling.given() | {"limits": asdict(settings.limits)}
    recorded["cutoff"] = settings.cutoff and settings.cutoff.isoformat()
    if family == "codex":
        service = Service(model, budget, settings.sampling, settings.limits.seconds)
        version, answer = _codex(forecast_set, service, settings.limits, secrets)
        recorded |= {"tools": CODEX_TOOLS, "codex": version}
    else:
        agent = open_agent(settings.model, settings.limits, budget, settings.sampling)
        answer = _model(forecast_set, agent, settings.shell, secrets)
        recorded["tools"] = SHELL_TOOLS if settings.shell else FILE_TOOLS
    return _Harness(recorded, forecasting.PROMPT_HASH, answer)


def _baseline(forecast_set: ForecastSet, name: str) -> Answerer:
    def answer(instance: str, conversation: Conversation) -> str:
        for target in forecast_set.targets[instance]:
            conversation.submitted[target.id] = predict(name, target)
        return "submitted"

    return answer


def _model(forecast_set: ForecastSet, agent: Agent, shell: bool, secrets: list[Path]) -> Answerer:
    if shell:
        Shell(forecast_set.instance_folder(next(iter(forecast_set.targets)))).check(secrets)

    def answer(instance: str, conversation: Conversation) -> str:
        folder, questions = forecast_set.instance_folder(instance), forecast_set.questions(instance)
        task = forecasting.task(folder, questions, shell, conversation)
        return agent.work(task, conversation)

    return answer


def _codex(
    forecast_set: ForecastSet, service: Service, limits: Limits, secrets: list[Path]
) -> tuple[str, Answerer]:
    """Codex's version, and the answerer."""
    codex = Codex(service, limits)
    codex.check(forecast_set.instance_folder(next(iter(forecast_set.targets))), secrets)
    return codex.version, lambda instance, conversation: codex.work(
        forecast_set.instance_folder(instance), forecast_set.questions(instance), conversation
    )

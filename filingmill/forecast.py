"""EDGAR-Forecast: generate a set from filings, run a model on it, score it and report."""

import os
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Any

from filingmill_builder.base.errors import SetupError, require
from filingmill_builder.base.outputs import output_folder
from filingmill_forecast_bench.agents.limits import Limits
lazy from filingmill_bench_core.intervals import Comparison, Interval
lazy from filingmill_bench_core.leaderboard import Report
lazy from filingmill_bench_core.runs import Outcome, Sampling
lazy from filingmill_builder.inputs import Paths
lazy from filingmill_cards import write_card
lazy from filingmill_forecast_bench import reporting, running, scoring
lazy from filingmill_forecast_bench.generate import generation
lazy from filingmill_forecast_bench.generate.generation import Generated
lazy from filingmill_forecast_bench.inspect_task import edgar_forecast
lazy from filingmill_forecast_bench.scoring import Compared, Score, Scored
lazy from filingmill_forecast_bench.sets import ForecastSet, Instance, Point, Target, open_set

__all__ = [
    "Compared",
    "Comparison",
    "ForecastSet",
    "Generated",
    "Instance",
    "Interval",
    "Outcome",
    "Point",
    "Report",
    "Score",
    "Scored",
    "Target",
    "compare",
    "generate",
    "inspect_task",
    "report",
    "review",
    "run",
    "score",
]

type Folder = str | os.PathLike[str]
TOLERANCE = (0.05, 0.10)


def generate(
    inputs: Paths,
    output: Folder,
    *,
    after: date | str | None = None,
    count: int | None = None,
    seed: int = 0,
    model: str | None = None,
    token_budget: int | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Generated:
    """Write a set that hides each issuer's latest 10-Q, if that was filed after `after`.

    `count` asks for so many instances, going back to earlier 10-Qs once every issuer has one.
    `model`, such as `openai:MODEL`, proposes the targets, until `token_budget` is spent.
    """
    generated = generation.generate(
        inputs,
        Path(output_folder(output)),
        after=_day(after),
        count=count,
        seed=seed,
        model=model,
        token_budget=token_budget,
        workers=workers,
        progress=progress,
    )
    write_card(generated.folder)
    return generated


def review(set_folder: Folder) -> ForecastSet:
    """Check the set's review.txt and apply it to the instances. `run` does so too."""
    return running.apply_review(Path(set_folder))


def run(
    set_folder: Folder,
    model: str,
    output: Folder,
    *,
    shell: bool = False,
    cutoff: date | str | None = None,
    reasoning_effort: str | None = None,
    temperature: float | None = None,
    repeats: int = 1,
    workers: int = 4,
    limit: int | None = None,
    token_budget: int | None = None,
    max_turns: int = Limits.turns,
    max_tokens: int = Limits.tokens,
    max_seconds: float = Limits.seconds,
    context_tokens: int = Limits.context,
    progress: bool = False,
) -> Outcome:
    """Answer the set's instances, or go on with a run that stopped.

    `model` is `baseline:last`, `baseline:year-ago`, `baseline:seasonal`, `openai:MODEL`,
    `responses:MODEL` or `codex:MODEL`. `limit` and `token_budget` cap the whole run, and the other
    limits are for each instance. With `repeats`, each instance is asked so many times.
    """
    sampling = Sampling(temperature=temperature, reasoning_effort=reasoning_effort)
    limits = Limits(max_turns, max_tokens, max_seconds, context_tokens)
    return running.run(
        Path(set_folder),
        Path(output_folder(output)),
        running.Settings(model, shell, _day(cutoff), limits, sampling),
        repeats=repeats,
        workers=workers,
        limit=limit,
        token_budget=token_budget,
        progress=progress,
    )


def score(
    set_folder: Folder, run_folder: Folder, *, tolerance: tuple[float, float] = TOLERANCE
) -> Score:
    """The figures of a run, or of JSON Lines of `id` and `value` from a harness of your own.

    `tolerance` has the relative errors that still score 1 and 0.5.
    """
    forecast_set = open_set(Path(set_folder))
    entry = scoring.open_entry(forecast_set, Path(run_folder))
    return scoring.score(forecast_set, entry, scoring.Tolerance(*tolerance))


def compare(
    set_folder: Folder, first: Folder, second: Folder, *, tolerance: tuple[float, float] = TOLERANCE
) -> Compared:
    """The scores of one run or file less those of another, target by target, with intervals."""
    forecast_set, both = scoring.open_entries([Path(first), Path(second)], Path(set_folder))
    one, other = (
        (name, scoring.score(forecast_set, entry, scoring.Tolerance(*tolerance)))
        for name, entry in scoring.by_name(both).items()
    )
    return scoring.compare_scores(forecast_set, one, other)


def inspect_task(set_folder: Folder, *, max_turns: int = Limits.turns) -> Any:
    """The set as an `inspect_ai.Task`, with the prompt and the file tools of `run`."""
    require("inspect", "inspect_ai")
    return edgar_forecast(os.fspath(set_folder), max_turns)


def report(
    runs: Folder | Iterable[Folder],
    output: Folder = "report",
    *,
    set_folder: Folder | None = None,
    tolerance: tuple[float, float] = TOLERANCE,
) -> Report:
    """Write a leaderboard of runs on one set, which is where they ran unless `set_folder` says."""
    paths = [Path(runs)] if isinstance(runs, str | os.PathLike) else list(map(Path, runs))
    given = None if set_folder is None else Path(set_folder)
    return reporting.report(
        paths, given, Path(output_folder(output)), scoring.Tolerance(*tolerance)
    )


def _day(day: date | str | None) -> date | None:
    try:
        given = date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError:
        raise SetupError(f"a date is written YYYY-MM-DD, not {day!r}") from None
    return given.date() if isinstance(given, datetime) else given

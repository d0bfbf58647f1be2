"""The leaderboard of several runs, and one run's score in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from bench_core.leaderboard import Report, Section, write_report
from bench_core.records import Record
from bench_core.runs import Run, refuse_mix
from bench_core.scatter import Point, Scatter
from forecast_bench.plots import figure, plot
from forecast_bench.running import NO_TOOLS
from forecast_bench.scoring import Score, Scored, Tolerance, score
from forecast_bench.sets import ForecastSet, Target

_HEADERS = [
    *("Rank", "Model", "Score (95% interval)", "Median error", "Skill", "History correlation"),
    *("Input tokens", "Cached", "Output tokens", "Notes"),
]


def report(
    forecast_set: ForecastSet, runs: Sequence[Run], folder: Path, tolerance: Tolerance
) -> Report:
    refuse_mix(runs)
    models = Counter(run.identity.model for run in runs)
    scores: dict[str, Score] = {}
    for run in runs:
        model = run.identity.model
        name = model if models[model] == 1 else f"{model} ({run.folder.resolve().name})"
        name += f" {len(scores) + 1}" if name in scores else ""
        scores[name] = score(forecast_set, run, tolerance)
    groups = sorted({each.tools for each in scores.values()}, key=lambda t: (t == NO_TOOLS, t))
    sections = [
        _section(tools, {name: each for name, each in scores.items() if each.tools == tools})
        for tools in groups
    ]
    if flagged := _flagged(scores):
        sections.append(flagged)
    answers = forecast_set.answers()
    scored = {name: {each.id: each for each in own.targets} for name, own in scores.items()}
    details = [
        {
            "instance": forecast_set.instances[instance],
            "targets": [_detail(each, answers[each.id], scored, tolerance) for each in targets],
        }
        for instance, targets in forecast_set.targets.items()
    ]
    return write_report(folder, "EDGAR-Forecast", sections, "forecast_bench", details=details)


def summary(result: Score) -> str:
    gain, low, high = (f"{100 * share:+.1f}" for share in astuple(result.gain))
    lines = {
        "score": result.mean.percent(),
        "median error": _percent(result.median_error, "unbounded"),
        "best baseline": f"{result.baselines[result.best_baseline]:.1%} ({result.best_baseline})",
        "gain on it": f"{gain} points ({low} to {high})",
        "skill": _percent(result.skill),
        "history correlation": _correlation(result),
        "scored": f"{len(result.targets)} targets, {result.instances} instances, "
        f"{result.companies} companies",
        "tokens": ", ".join(f"{count:,} {name}" for name, count in result.tokens.items()),
        "notes": _notes(result),
    }
    return "\n".join(f"{name:<21}{text}" for name, text in lines.items() if text)


def _section(tools: str, scores: dict[str, Score]) -> Section:
    """Runs with one set of tools. One that is unfinished answered other targets, so has no rank."""
    whole = [each.score for each in scores.values() if not each.instances_not_run]
    rows, points = [], []
    for name, each in sorted(scores.items(), key=lambda s: (s[1].instances_not_run, -s[1].score)):
        rank = 1 + sum(other > each.score for other in whole)
        rows.append(
            [
                *("" if each.instances_not_run else str(rank), name, each.mean.percent()),
                *(_percent(each.median_error, "unbounded"), _percent(each.skill)),
                _correlation(each),
                *(f"{count:,}" for count in each.tokens.values()),
                _notes(each),
            ]
        )
        if tools != NO_TOOLS and not each.instances_not_run:
            tokens = each.tokens["input"] + each.tokens["output"]
            points.append(Point(name, tokens / each.instances, each.mean))
    best = max(scores.values(), key=lambda each: each.instances)
    note = (
        f"A forecast scores 1 within {best.tolerance.full * 100:g}% of the truth and 0.5 within "
        f"{best.tolerance.half * 100:g}%. Intervals resample {best.companies} companies. Skill is "
        f"against {best.best_baseline}, which scores {best.baselines[best.best_baseline]:.1%}."
    )
    title = "Baselines" if tools == NO_TOOLS else f"Tools: {tools}"
    return Section(title, _HEADERS, rows, note, Scatter("Tokens an instance", "Score", points))


def _flagged(scores: dict[str, Score]) -> Section | None:
    rows = [
        [name, each.cutoff or "", target.id, target.flag]
        for name, each in scores.items()
        for target in each.targets
        if target.flag
    ]
    headers = ["Model", "Cutoff", "Target", "Why"]
    note = "The model may have met these answers in training."
    return Section("Targets before a cutoff", headers, rows, note) if rows else None


def _detail(
    target: Target, truth: float, scored: dict[str, dict[str, Scored]], tolerance: Tolerance
) -> Record:
    rows, predictions = [], {}
    for number, (name, by_id) in enumerate(scored.items()):
        if each := by_id.get(target.id):
            shown = "no answer" if each.prediction is None else figure(each.prediction)
            rows.append((number, name, shown, f"{each.score:g}", each.flag))
            if each.prediction is not None:
                predictions[number] = each.prediction
    return {
        "target": target,
        "plot": plot(target, truth, predictions, tolerance.full),
        "rows": rows,
    }


def _notes(result: Score) -> str:
    counts = {
        "instances not run": result.instances_not_run,
        "targets unanswered": result.missing,
        f"targets before the cutoff of {result.cutoff}": result.before_cutoff,
    }
    notes = [f"{count} {what}" for what, count in counts.items() if count]
    if result.tools != NO_TOOLS and not result.cutoff:
        notes.append("no cutoff given")
    return "; ".join(notes)


def _percent(share: float | None, otherwise: str = "undefined") -> str:
    return otherwise if share is None else f"{share:.1%}"


def _correlation(result: Score) -> str:
    found = result.history_correlation
    return "undefined" if found is None else f"{found:+.2f}"

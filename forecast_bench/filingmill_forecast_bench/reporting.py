"""The leaderboard of several runs, with every target plotted."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from filingmill_bench_core.leaderboard import Point, Report, Scatter, Section, write_report
from filingmill_bench_core.records import Record
from filingmill_forecast_bench.entries import OWN_TOOLS, Entry, open_entries
from filingmill_forecast_bench.figures import SCALE_WORDS
from filingmill_forecast_bench.plots import figure, plot
from filingmill_forecast_bench.running import NO_TOOLS
from filingmill_forecast_bench.scoring import Score, Scored, Tolerance, score
from filingmill_forecast_bench.sets import Target
from filingmill_forecast_bench.summary import (
    companies_text,
    correlation_text,
    notes_text,
    percent_text,
)

_HEADERS = [
    *("Rank", "Model", "Score (95% interval)", "Median error", "Skill", "History correlation"),
    *("Input tokens", "Cached", "Output tokens", "Notes"),
]


def report(
    paths: Sequence[Path], set_folder: Path | None, folder: Path, tolerance: Tolerance
) -> Report:
    forecast_set, entries = open_entries(paths, set_folder)
    scores = {
        name: score(forecast_set, entry, tolerance) for name, entry in _named(entries).items()
    }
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
    return write_report(
        folder, "EDGAR-Forecast", sections, "filingmill_forecast_bench", details=details
    )


def _named(entries: list[Entry]) -> dict[str, Entry]:
    """By their models, and by their folders too where a model ran twice."""
    models = Counter(entry.model for entry in entries)
    named: dict[str, Entry] = {}
    for entry in entries:
        name = entry.model + f" ({entry.path.resolve().name})" * (models[entry.model] > 1)
        named[name + f" {len(named) + 1}" * (name in named)] = entry
    return named


def _section(tools: str, scores: dict[str, Score]) -> Section:
    """Runs with one set of tools. One that is unfinished answered other targets, so has no rank.

    Nor has a file of predictions, whose tools are not known.
    """
    whole = [each.score for each in scores.values() if not each.instances_not_run]
    rows, points = [], []
    for name, each in sorted(scores.items(), key=lambda s: (s[1].instances_not_run, -s[1].score)):
        ranked = not each.instances_not_run and tools != OWN_TOOLS
        rank = 1 + sum(other > each.score for other in whole)
        rows.append(
            [
                *(str(rank) if ranked else "", name, each.mean.percent()),
                *(percent_text(each.median_error, "unbounded"), percent_text(each.skill)),
                correlation_text(each),
                *(f"{count:,}" for count in each.tokens.values()),
                notes_text(each),
            ]
        )
        if ranked and tools != NO_TOOLS:
            tokens = each.tokens["input"] + each.tokens["output"]
            points.append(Point(name, tokens / each.instances, each.mean))
    best = max(scores.values(), key=lambda each: each.instances)
    note = (
        f"A forecast scores 1 within {best.tolerance.full * 100:g}% of the truth and 0.5 within "
        f"{best.tolerance.half * 100:g}%. Intervals resample {companies_text(best)}. Skill is "
        f"against {best.best_baseline}, which scores {best.baselines[best.best_baseline]:.1%}."
    )
    title = "Baselines" if tools == NO_TOOLS else f"Tools: {tools}"
    return Section(title, _HEADERS, rows, note, Scatter("Tokens an instance", "Score", points))


def _flagged(scores: dict[str, Score]) -> Section | None:
    rows = []
    for name, each in scores.items():
        flags = Counter((t.id.rpartition("-")[0], t.flag) for t in each.targets if t.flag)
        after = percent_text(each.score_after_cutoff, "no others")
        rows += [
            [name, each.cutoff or "", instance, str(count), flag, after]
            for (instance, flag), count in flags.items()
        ]
    headers = ["Model", "Cutoff", "Instance", "Targets", "Why", "Score on unflagged targets"]
    note = "The model may have met these answers in training."
    return Section("Targets before a cutoff", headers, rows, note) if rows else None


def _detail(
    target: Target, truth: float, scored: dict[str, dict[str, Scored]], tolerance: Tolerance
) -> Record:
    rows, predictions, scale = [], {}, SCALE_WORDS.get(target.scale)
    for number, (name, by_id) in enumerate(scored.items()):
        if each := by_id.get(target.id):
            shown = "no answer" if each.prediction is None else figure(each.prediction)
            off = "" if each.error is None else f"{each.error:.1%} off"
            rows.append((number, name, shown, off, f"{each.score:g}", each.flag))
            if each.prediction is not None:
                predictions[number] = each.prediction
    return {
        "target": target,
        "unit": " of ".join(
            filter(None, [scale and f"{scale}s", target.unit.replace("/shares", " a share")])
        ),
        "plot": plot(target, truth, predictions, tolerance.full),
        "rows": rows,
    }

"""The leaderboard of several runs, and one run's score in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from bench_core.leaderboard import Report, Section, write_report
from bench_core.records import Record
from bench_core.scatter import Point, Scatter
from forecast_bench.entries import OWN_TOOLS, Entry, open_entries
from forecast_bench.figures import counted
from forecast_bench.plots import figure, plot
from forecast_bench.running import NO_TOOLS
from forecast_bench.scoring import Score, Scored, Tolerance, score
from forecast_bench.sets import Target

_FEWEST_COMPANIES = 10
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
    return write_report(folder, "EDGAR-Forecast", sections, "forecast_bench", details=details)


def _named(entries: list[Entry]) -> dict[str, Entry]:
    """By their models, and by their folders too where a model ran twice."""
    models = Counter(entry.model for entry in entries)
    named: dict[str, Entry] = {}
    for entry in entries:
        name = entry.model + f" ({entry.path.resolve().name})" * (models[entry.model] > 1)
        named[name + f" {len(named) + 1}" * (name in named)] = entry
    return named


def summary(result: Score) -> str:
    gain, low, high = (f"{100 * share:+.1f}" for share in astuple(result.gain))
    lines = {
        "score": result.mean.percent(),
        "after the cutoff": _percent(result.score_after_cutoff, "") if result.before_cutoff else "",
        "median error": _percent(result.median_error, "unbounded"),
        "best baseline": f"{result.baselines[result.best_baseline]:.1%} ({result.best_baseline})",
        "gain on it": f"{gain} points ({low} to {high})",
        "skill": _percent(result.skill),
        "history correlation": _correlation(result),
        "scored": f"{counted(len(result.targets), 'target')}, "
        f"{counted(result.instances, 'instance')}, {_companies(result)}",
        "tokens": ", ".join(f"{count:,} {name}" for name, count in result.tokens.items() if count),
        "notes": _notes(result),
    }
    return "\n".join(f"{name:<21}{text}" for name, text in lines.items() if text)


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
                *(_percent(each.median_error, "unbounded"), _percent(each.skill)),
                _correlation(each),
                *(f"{count:,}" for count in each.tokens.values()),
                _notes(each),
            ]
        )
        if ranked and tools != NO_TOOLS:
            tokens = each.tokens["input"] + each.tokens["output"]
            points.append(Point(name, tokens / each.instances, each.mean))
    best = max(scores.values(), key=lambda each: each.instances)
    note = (
        f"A forecast scores 1 within {best.tolerance.full * 100:g}% of the truth and 0.5 within "
        f"{best.tolerance.half * 100:g}%. Intervals resample {_companies(best)}. Skill is "
        f"against {best.best_baseline}, which scores {best.baselines[best.best_baseline]:.1%}."
    )
    title = "Baselines" if tools == NO_TOOLS else f"Tools: {tools}"
    return Section(title, _HEADERS, rows, note, Scatter("Tokens an instance", "Score", points))


def _flagged(scores: dict[str, Score]) -> Section | None:
    rows = []
    for name, each in scores.items():
        flags = Counter((t.id.rpartition("-")[0], t.flag) for t in each.targets if t.flag)
        after = _percent(each.score_after_cutoff, "no others")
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
    limits = {ending: count for ending, count in result.endings.items() if "limit" in ending}
    counts = [
        (result.instances_not_run, "instance", "not run"),
        (result.missing, "target", "unanswered"),
        *((count, "instance", f"at the {limit}") for limit, count in limits.items()),
        (result.before_cutoff, "target", f"before the cutoff of {result.cutoff}"),
    ]
    notes = [f"{counted(count, noun)} {what}" for count, noun, what in counts if count]
    if result.tools != NO_TOOLS and not result.cutoff:
        notes.append("no cutoff given")
    return "; ".join(notes)


def _companies(result: Score) -> str:
    few = " (too few for a sound interval)" * (result.companies < _FEWEST_COMPANIES)
    return counted(result.companies, "company", "companies") + few


def _percent(share: float | None, otherwise: str = "undefined") -> str:
    return otherwise if share is None else f"{share:.1%}"


def _correlation(result: Score) -> str:
    found = result.history_correlation
    return "undefined" if found is None else f"{found:+.2f}"

"""Scores in words: one run's summary, and the leaderboard of several with every target plotted."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from filingmill_bench_core.leaderboard import (
    Point,
    Report,
    Scatter,
    Section,
    comparison_section,
    write_report,
)
from filingmill_bench_core.records import Record
from filingmill_forecast_bench.printed import SCALE_WORDS, counted
from filingmill_forecast_bench.running import NO_TOOLS, REFUSED
from filingmill_forecast_bench.scoring import (
    OWN_TOOLS,
    Score,
    Scored,
    Tolerance,
    by_name,
    compare_scores,
    open_entries,
    score,
)
from filingmill_forecast_bench.sets import ForecastSet, Target

_HEADERS = [
    *("Rank", "Model", "Score (95% interval)", "Smooth score", "Median error", "Skill"),
    *(
        "80% intervals hold",
        "History correlation",
        "Input tokens",
        "Cached",
        "Output tokens",
        "Notes",
    ),
]
_FEWEST_COMPANIES = 10
_WORD_EDGE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TAG = re.compile(r"\[\S+=|[\w-]+:(?=[A-Z])|Member\b|\]")
LEFT, RIGHT, TOP, BOTTOM = 70, 330, 12, 162
# A wild prediction stands at the edge, so that it does not flatten the history.
_REACH = 1.5


def report(
    paths: Sequence[Path], set_folder: Path | None, folder: Path, tolerance: Tolerance
) -> Report:
    forecast_set, entries = open_entries(paths, set_folder)
    scores = {
        name: score(forecast_set, entry, tolerance) for name, entry in by_name(entries).items()
    }
    groups = sorted({each.tools for each in scores.values()}, key=lambda t: (t == NO_TOOLS, t))
    sections = [
        _section(tools, {name: each for name, each in scores.items() if each.tools == tools})
        for tools in groups
    ]
    sections += _comparisons(forecast_set, scores)
    sections.append(_memory(forecast_set, scores))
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
                *(str(rank) if ranked else "", name, each.mean.percent(), each.smooth.percent()),
                *(_percent_text(each.median_error, "unbounded"), _percent_text(each.skill)),
                *(_coverage_text(each), _correlation_text(each)),
                *(f"{count:,}" for count in each.tokens.values()),
                _notes_text(each),
            ]
        )
        if ranked and tools != NO_TOOLS:
            tokens = each.tokens["input"] + each.tokens["output"]
            points.append(Point(name, tokens / sum(each.endings.values()), each.mean))
    best = max(scores.values(), key=lambda each: each.instances)
    note = (
        f"A forecast scores 1 within {best.tolerance.full * 100:g}% of the truth and 0.5 within "
        f"{best.tolerance.half * 100:g}%. The smooth score is 50% for a miss as large as the best "
        f"baseline's usual one. The set has {_companies_text(best)}. Skill is "
        f"against {best.best_baseline}, which scores {best.baselines[best.best_baseline]:.1%}."
    )
    title = "Baselines" if tools == NO_TOOLS else f"Tools: {tools}"
    return Section(title, _HEADERS, rows, note, Scatter("Tokens an instance", "Score", points))


def _comparisons(forecast_set: ForecastSet, scores: dict[str, Score]) -> list[Section]:
    """By smooth score: each finished run against the next, and against the best baseline."""
    whole = [each for each in scores.items() if not each[1].instances_not_run]
    whole.sort(key=lambda each: -each[1].smooth.mean)
    baseline = next((each for each in whole if each[1].tools == NO_TOOLS), None)
    pairs: list[tuple[tuple[str, Score], tuple[str, Score]]] = []
    for tools in dict.fromkeys(each.tools for _, each in whole):
        ranked = [each for each in whole if each[1].tools == tools]
        pairs += pairwise(ranked)
        pairs += [(each, baseline) for each in ranked if baseline and tools != NO_TOOLS]
    compared = [compare_scores(forecast_set, *pair).smooth for pair in pairs]
    section = replace(comparison_section(compared, "targets"), title="Smooth scores, paired")
    return [section] if compared else []


def _memory(forecast_set: ForecastSet, scores: dict[str, Score]) -> Section:
    rows = []
    for name, each in scores.items():
        flags = Counter((t.id.rpartition("-")[0], t.flag) for t in each.targets if t.flag)
        after = _percent_text(each.score_after_cutoff, "no others")
        rows += [
            [name, each.cutoff or "", instance, str(count), flag, after]
            for (instance, flag), count in flags.items()
        ]
        if each.tools != NO_TOOLS and not each.cutoff:
            rows.append([name, "not given", "all", str(len(each.targets)), "not known", ""])
        elif not flags:
            why = (
                "a baseline remembers nothing" if each.tools == NO_TOOLS else "all after the cutoff"
            )
            rows.append([name, each.cutoff or "", "", "0", why, _percent_text(each.score)])
    headers = ["Model", "Cutoff", "Instance", "Targets", "Why", "Score on unflagged targets"]
    ends = [forecast_set.instances[instance].period_end for instance in forecast_set.targets]
    note = (
        "The hidden filings are public. A model trained after a target's date may remember the "
        "answer, and its score then shows memory, not forecasting. These targets date from "
        f"{min(ends)} to {max(ends)}."
    )
    return Section("Answers that a model may remember", headers, rows, note)


def _title(target: Target) -> str:
    """A measure that is an XBRL name, such as `us-gaap:CostOfRevenue`, is spelled out."""
    if target.origin != "xbrl":
        return target.measure
    return ", ".join(_WORD_EDGE.sub(" ", part) for part in _TAG.sub("", target.measure).split())


def _detail(
    target: Target, truth: float, scored: dict[str, dict[str, Scored]], tolerance: Tolerance
) -> Record:
    rows, predictions, scale = [], {}, SCALE_WORDS.get(target.scale)
    for number, (name, by_id) in enumerate(scored.items()):
        if each := by_id.get(target.id):
            shown = "no answer" if each.prediction is None else figure(each.prediction)
            off = "" if each.error is None else f"{each.error:.1%} off"
            if each.interval:
                shown += f" ({figure(each.interval[0])} to {figure(each.interval[1])})"
            rows.append((number, name, shown, off, f"{each.score:.2g}", each.flag))
            if each.prediction is not None:
                predictions[number] = each.prediction
    return {
        "target": target,
        "title": _title(target),
        "unit": " of ".join(
            filter(None, [scale and f"{scale}s", target.unit.replace("/shares", " a share")])
        ),
        "plot": plot(target, truth, predictions, tolerance.full),
        "rows": rows,
    }


def summary(result: Score) -> str:
    gain, low, high = (f"{100 * share:+.1f}" for share in astuple(result.gain))
    lines = {
        "score": result.mean.percent(),
        "each repeat": ", ".join(f"{each:.1%}" for each in result.repeats)
        * (len(result.repeats) > 1),
        "smooth score": result.smooth.percent(),
        "80% intervals hold": _coverage_text(result),
        "after the cutoff": _percent_text(result.score_after_cutoff, "")
        if result.before_cutoff
        else "",
        "median error": _percent_text(result.median_error, "unbounded"),
        "best baseline": f"{result.baselines[result.best_baseline]:.1%} ({result.best_baseline})",
        "gain on it": f"{gain} points ({low} to {high})",
        "skill": _percent_text(result.skill),
        "history correlation": _correlation_text(result),
        "scored": f"{counted(len(result.targets), 'target')}, "
        f"{counted(result.instances, 'instance')}, {_companies_text(result)}",
        "tokens": ", ".join(f"{count:,} {name}" for name, count in result.tokens.items() if count),
        "notes": _notes_text(result),
    }
    return "\n".join(f"{name:<21}{text}" for name, text in lines.items() if text)


def _notes_text(result: Score) -> str:
    limits = {ending: count for ending, count in result.endings.items() if "limit" in ending}
    counts = [
        (result.instances_not_run, "instance", "not run"),
        (result.missing, "target", "unanswered"),
        *((count, "instance", f"at the {limit}") for limit, count in limits.items()),
        (result.endings.get(REFUSED, 0), "instance", "refused by the server"),
        (result.before_cutoff, "target", f"before the cutoff of {result.cutoff}"),
    ]
    notes = [f"{counted(count, noun)} {what}" for count, noun, what in counts if count]
    if result.tools not in (NO_TOOLS, OWN_TOOLS) and not result.cutoff:
        notes.append("no cutoff given, so it may remember the answers")
    return "; ".join(notes)


def _coverage_text(result: Score) -> str:
    return f"{result.coverage:.1%} of {result.intervals_given:,}" if result.intervals_given else ""


def _companies_text(result: Score) -> str:
    few = " (too few for a sound interval)" * (result.companies < _FEWEST_COMPANIES)
    return counted(result.companies, "company", "companies") + few


def _percent_text(share: float | None, otherwise: str = "undefined") -> str:
    return otherwise if share is None else f"{share:.1%}"


def _correlation_text(result: Score) -> str:
    found = result.history_correlation
    return "undefined" if found is None else f"{found:+.2f}"


class Mark(NamedTuple):
    x: float
    y: float
    label: str


@dataclass(frozen=True, slots=True)
class Plot:
    """`band` is the top and bottom of full credit. A prediction's key is its run's number."""

    history: list[Mark]
    truth: Mark
    band: tuple[float, float]
    predictions: dict[int, Mark]
    levels: list[Mark]
    dates: list[Mark]


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:,.5g}"


def _level_label(value: float) -> str:
    """Three digits in at most eight characters, so that the axis never cuts off a sign.

    >>> _level_label(-17_312_000), _level_label(4_210)
    ('-17.3M', '4,210')
    """
    rounded = float(f"{value:.3g}")
    for power, letter in ((12, "T"), (9, "B"), (6, "M")):
        if abs(rounded) >= 10**power:
            return f"{rounded / 10**power:.3g}{letter}"
    return figure(rounded)


def plot(target: Target, truth: float, predictions: dict[int, float], tolerance: float) -> Plot:
    band = (truth + abs(truth) * tolerance, truth - abs(truth) * tolerance)
    known = [*band, *(point.value for point in target.history)]
    reach = _REACH * (max(known) - min(known)) or 1.0
    near = [min(max(p, min(known) - reach), max(known) + reach) for p in predictions.values()]
    low, high = min(known + near), max(known + near)
    first = target.history[0].end
    days = (target.period_end - first).days or 1

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - low) / ((high - low) or 1), 1)

    history = [
        Mark(
            round(LEFT + (RIGHT - LEFT) * (end - first).days / days, 1), y(v), f"{end}: {figure(v)}"
        )
        for end, v in ((point.end, point.value) for point in target.history)
    ]
    # Zero is marked where it is crossed, unless its label would stand on another.
    crosses = low < 0 < high and min(-low, high) > (high - low) / 10
    levels = (low, 0, high) if crosses else (low, high)
    step = min(10, 50 / max(len(predictions), 1))
    marks = {
        run: Mark(RIGHT + 14 + step * place, y(near[place]), figure(value))
        for place, (run, value) in enumerate(predictions.items())
    }
    return Plot(
        history,
        Mark(RIGHT, y(truth), figure(truth)),
        (y(band[0]), y(band[1])),
        marks,
        [Mark(LEFT, y(level), _level_label(level)) for level in levels],
        [Mark(LEFT, BOTTOM, str(first)), Mark(RIGHT, BOTTOM, str(target.period_end))],
    )

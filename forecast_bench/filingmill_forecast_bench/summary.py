"""A run's figures in words."""

from dataclasses import astuple

from filingmill_forecast_bench.entries import OWN_TOOLS
from filingmill_forecast_bench.figures import counted
from filingmill_forecast_bench.running import NO_TOOLS
from filingmill_forecast_bench.scoring import Score

_FEWEST_COMPANIES = 10


def summary(result: Score) -> str:
    gain, low, high = (f"{100 * share:+.1f}" for share in astuple(result.gain))
    lines = {
        "score": result.mean.percent(),
        "after the cutoff": percent_text(result.score_after_cutoff, "")
        if result.before_cutoff
        else "",
        "median error": percent_text(result.median_error, "unbounded"),
        "best baseline": f"{result.baselines[result.best_baseline]:.1%} ({result.best_baseline})",
        "gain on it": f"{gain} points ({low} to {high})",
        "skill": percent_text(result.skill),
        "history correlation": correlation_text(result),
        "scored": f"{counted(len(result.targets), 'target')}, "
        f"{counted(result.instances, 'instance')}, {companies_text(result)}",
        "tokens": ", ".join(f"{count:,} {name}" for name, count in result.tokens.items() if count),
        "notes": notes_text(result),
    }
    return "\n".join(f"{name:<21}{text}" for name, text in lines.items() if text)


def notes_text(result: Score) -> str:
    limits = {ending: count for ending, count in result.endings.items() if "limit" in ending}
    counts = [
        (result.instances_not_run, "instance", "not run"),
        (result.missing, "target", "unanswered"),
        *((count, "instance", f"at the {limit}") for limit, count in limits.items()),
        (result.before_cutoff, "target", f"before the cutoff of {result.cutoff}"),
    ]
    notes = [f"{counted(count, noun)} {what}" for count, noun, what in counts if count]
    if result.tools not in (NO_TOOLS, OWN_TOOLS) and not result.cutoff:
        notes.append("no cutoff given")
    return "; ".join(notes)


def companies_text(result: Score) -> str:
    few = " (too few for a sound interval)" * (result.companies < _FEWEST_COMPANIES)
    return counted(result.companies, "company", "companies") + few


def percent_text(share: float | None, otherwise: str = "undefined") -> str:
    return otherwise if share is None else f"{share:.1%}"


def correlation_text(result: Score) -> str:
    found = result.history_correlation
    return "undefined" if found is None else f"{found:+.2f}"

"""`filingmill forecast`."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

import click

from filingmill import forecast
from filingmill.cli.options import (
    inputs_argument,
    repeats_option,
    temperature_option,
    workers_option,
)
from filingmill_forecast_bench.agents.limits import Limits
lazy from filingmill_forecast_bench.reporting import summary

_POSITIVE = click.IntRange(min=1)
_SHOWN_SKIPS = 10
_set_argument = click.argument("set_folder", metavar="SET")
_tolerance_option = click.option(
    "--tolerance",
    type=(float, float),
    default=forecast.TOLERANCE,
    metavar="FULL HALF",
    help="The relative errors that still score 1 and 0.5.",
)


def _number_option(
    name: str, default: float | None, help: str
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(name, type=_POSITIVE, default=default, metavar="N", help=help)


@click.group(context_settings={"show_default": True})
def command() -> None:
    """Generate, run and score EDGAR-Forecast: predict numbers in a hidden 10-Q."""


@command.command()
@inputs_argument
@click.option("-o", "--output", required=True, metavar="SET", help="The set's folder.")
@click.option("--after", metavar="DATE", help="Hide only 10-Qs filed after YYYY-MM-DD.")
@_number_option("--count", None, "Instances, issuers in turn. [default: each issuer's latest]")
@click.option("--seed", default=0, metavar="S", help="Picks the issuers and the targets.")
@click.option("--model", metavar="SPEC", help="openai:MODEL or responses:MODEL proposes targets.")
@_number_option("--token-budget", None, "Ask for no more proposals after so many tokens.")
@workers_option
def generate(inputs: tuple[str, ...], **options: Any) -> None:
    """Make a set from raw filings."""
    made = forecast.generate(inputs, progress=True, **options)
    messages = [f"{name}: {cause}" for name, cause in made.failed.items()]
    if len(made.skipped) <= _SHOWN_SKIPS:
        messages += [f"skipped {name}: {cause}" for name, cause in made.skipped.items()]
    else:
        causes = Counter(made.skipped.values()).most_common()
        messages += [f"skipped {count} files, each of which {cause}" for cause, count in causes]
    for message in messages + made.notes:
        click.echo(f"filingmill: {message}", err=True)
    click.echo(made.summary())
    raise SystemExit(1 if made.failed else 0)


@command.command()
@_set_argument
def review(set_folder: str) -> None:
    """Check SET/review.txt, and apply it to the instances."""
    reviewed = forecast.review(set_folder)
    standing = len(reviewed.standing)
    struck = len(reviewed.generated) - standing
    click.echo(f"{standing} targets stand, {len(reviewed.reworded)} reworded; {struck} struck")


@command.command()
@_set_argument
@click.option(
    "--model",
    required=True,
    metavar="SPEC",
    help="baseline:last, baseline:year-ago, baseline:seasonal, openai:MODEL (Chat Completions), "
    "responses:MODEL or codex:MODEL.",
)
@click.option("-o", "--output", required=True, metavar="RUN", help="The run's folder.")
@click.option("--shell", is_flag=True, help="Add a shell, inside bubblewrap.")
@click.option("--cutoff", metavar="DATE", help="The model's knowledge cutoff, YYYY-MM-DD.")
@click.option("--reasoning-effort", metavar="LEVEL", help="Sent to the model, such as low or high.")
@temperature_option
@repeats_option
@_number_option("--workers", 4, "Instances at a time.")
@_number_option("--limit", None, "Run only the first instances.")
@_number_option("--token-budget", None, "Stop once the whole run has used so many tokens.")
@_number_option("--max-turns", Limits.turns, "Replies for one instance.")
@_number_option("--max-tokens", Limits.tokens, "Input and output tokens for one instance.")
@_number_option("--max-seconds", Limits.seconds, "Time for one instance.")
@_number_option("--context-tokens", Limits.context, "Make room once the context holds so many.")
def run(**options: Any) -> None:
    """Answer a set with a baseline or a model. Run it again to resume."""
    outcome = forecast.run(progress=True, **options)
    click.echo(outcome.summary())
    raise SystemExit(1 if outcome.outages else 0)


@command.command()
@_set_argument
@click.argument("run_folder", metavar="RUN-OR-JSONL")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
@_tolerance_option
def score(as_json: bool, **options: Any) -> None:
    """Score a run, or JSON Lines of "id" and "value"."""
    result = forecast.score(**options)
    click.echo(json.dumps(result.record(), indent=1) if as_json else summary(result))


@command.command()
@_set_argument
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="RUN")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
@_tolerance_option
def compare(as_json: bool, **options: Any) -> None:
    """Say whether one run is better than another, on the targets that both were asked."""
    compared = forecast.compare(**options)
    click.echo(json.dumps(compared.record(), indent=1) if as_json else compared.summary())


@command.command()
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@click.option("-o", "--output", default="report", metavar="DIR", help="Where the report goes.")
@click.option("--set", "set_folder", metavar="SET", help="The set, if it has moved.")
@_tolerance_option
def report(**options: Any) -> None:
    """Write a leaderboard, and a page that plots every target."""
    written = forecast.report(**options)
    click.echo(written.markdown, nl=False)
    click.echo(f"filingmill: wrote {written.markdown_file} and {written.page_file}", err=True)

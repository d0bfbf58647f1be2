"""`filingmill ocr`."""

import json
import sys
from dataclasses import asdict
from typing import Any

import click

from filingmill import ocr
from filingmill.cli.options import (
    inputs_argument,
    max_tokens_option,
    repeats_option,
    temperature_option,
    workers_option,
)
lazy from filingmill_ocr_bench.totals import summary

_POSITIVE = click.IntRange(min=1)


@click.group()
def command() -> None:
    """Generate, run and score EDGAR-OCR: reading the tables of filings from pictures."""


@command.command()
@inputs_argument
@click.option("-o", "--output", required=True, metavar="SET", help="A new folder for the set.")
@click.option("--count", type=_POSITIVE, default=300, show_default=True, help="Tables to make.")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed, another set.")
@click.option(
    "--tier",
    "tiers",
    multiple=True,
    metavar="TIER",
    help="clean, scanned, dense, fixed-width or korean. Repeat it for several. [default: all]",
)
@click.option("--model", metavar="openai:MODEL", help="Propose further names and relations.")
@workers_option
def generate(
    inputs: tuple[str, ...],
    output: str,
    count: int,
    seed: int,
    tiers: tuple[str, ...],
    model: str | None,
    workers: int | None,
) -> None:
    """Make fresh tables out of those in real filings."""
    generated = ocr.generate(
        inputs,
        output,
        count=count,
        seed=seed,
        tiers=tiers or None,
        model=model,
        workers=workers,
        progress=True,
    )
    for failure in generated.failures:
        click.echo(f"filingmill: {failure}", err=True)
    click.echo(generated.summary(), err=True)
    sys.exit(1 if generated.failures else 0)


@command.command()
@click.argument("folder", metavar="SET")
@click.option("--model", required=True, metavar="SPEC", help="tesseract, mistral or openai:MODEL.")
@click.option("-o", "--output", required=True, metavar="RUN", help="The run's folder.")
@click.option("--limit", type=_POSITIVE, metavar="N", help="Read only the first N tables.")
@click.option("--workers", type=_POSITIVE, metavar="N", help="Pictures at a time.")
@repeats_option
@temperature_option
@max_tokens_option
def run(folder: str, model: str, output: str, **options: Any) -> None:
    """Have an engine read a set's pictures. Running it again resumes."""
    outcome = ocr.run(folder, model, output, progress=True, **options)
    click.echo(outcome.summary(), err=True)
    sys.exit(1 if outcome.outages else 0)


@command.command()
@click.argument("folder", metavar="SET")
@click.argument("predictions", metavar="RUN-OR-JSONL")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
def score(folder: str, predictions: str, as_json: bool) -> None:
    """Score a run, or JSON Lines of "id" and "output"."""
    totals = ocr.score(folder, predictions)
    click.echo(json.dumps(totals, indent=1) if as_json else summary(totals))
    if totals["pending"]:
        click.echo(f"{totals['pending']} tables have not been run and are not scored", err=True)


@command.command()
@click.argument("folder", metavar="SET")
@click.argument("first", metavar="RUN-OR-JSONL")
@click.argument("second", metavar="RUN-OR-JSONL")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
def compare(folder: str, first: str, second: str, as_json: bool) -> None:
    """Say whether one run is better than another, on the tables that both read."""
    comparison = ocr.compare(folder, first, second)
    record = asdict(comparison) | {"is_clear": comparison.is_clear}
    click.echo(json.dumps(record, indent=1) if as_json else comparison.summary())


@command.command()
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@click.option("-o", "--output", default="report", show_default=True, metavar="DIR")
@click.option("--set", "folder", metavar="SET", help="The set, if no run says where it is.")
def report(runs: tuple[str, ...], output: str, folder: str | None) -> None:
    """Write a leaderboard of runs or JSON Lines files, as Markdown and as a page."""
    written = ocr.report(runs, output, set=folder)
    click.echo(written.markdown, nl=False)
    click.echo(f"the page is {written.page_file}", err=True)

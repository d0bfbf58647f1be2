"""`filingmill build`."""

import sys
from collections.abc import Iterator
from typing import Any, TextIO

import click

from filingmill._build import build
from filingmill.cli.options import conversion_options, strict_option, workers_option
from filingmill.cli.stats import accounting, printable, size_of
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.build.summary import Summary

_PROBLEMS_SHOWN = 20


@click.command()
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("-o", "--output", required=True, metavar="DATASET", help="A folder or a URL.")
@workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--tokenizer",
    default="cl100k_base",
    show_default=True,
    metavar="NAME",
    help="Also o200k_base, a model on the Hub, or a tokenizer.json.",
)
@conversion_options
@click.option(
    "--form", "forms", multiple=True, metavar="TYPE", help="Only these, as in 10-K,10-Q or '10-K*'."
)
@click.option("--since", metavar="DATE", help="Only what was filed on this day or later.")
@click.option("--until", metavar="DATE", help="Only what was filed on this day or earlier.")
@click.option("--retry", is_flag=True, help="Convert again what failed or was quarantined.")
@click.option("--redo", is_flag=True, help="Convert again what an older filingmill converted.")
@click.option("--withdraw", multiple=True, metavar="ID", help="Take a filing out, and keep it out.")
@click.option(
    "--withdraw-from",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    metavar="FILE",
    help="The same for a file of ids, one a line.",
)
@click.option("--restore", multiple=True, metavar="ID", help="Let a withdrawn filing back in.")
@click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="For a filing of up to 100 MB. [default: 300, or 6 hours with --ocr]",
)
@click.option(
    "--memory-limit", type=int, metavar="MB", help="For one worker. [default: half the machine's]"
)
@strict_option
def command(
    inputs: tuple[str, ...],
    output: str,
    strict: bool,
    withdraw: tuple[str, ...],
    withdraw_from: TextIO | None,
    **settings: Any,
) -> None:
    """Build a dataset of Parquet shards.

    An INPUT is a file, a folder, a .gz, .zip or .tar.gz of them, or a URL. Run the same command to
    resume a build, and name more inputs to add them.
    """
    summary = build(inputs, output, withdraw=[*withdraw, *(withdraw_from or ())], **settings)
    for line in (*_problems(summary, output), *_totals(summary, output), *_advice(summary)):
        click.echo(printable(line), err=True)
    sys.exit(0 if summary.succeeded(strict) else 1)


def _problems(summary: Summary, output: str) -> Iterator[str]:
    for outcome in ("incomplete", "no text", "quarantined", "failed"):
        shown = [p for p in summary.problems if p.outcome == outcome][:_PROBLEMS_SHOWN]
        for problem in shown:
            yield f"filingmill: {problem.input}: {outcome}: {problem.cause}".removesuffix(": ")
        if more := summary.outcomes.get(outcome, 0) - len(shown):
            listed = outcome in ("quarantined", "failed")
            where = f"{output}/failures.jsonl" if listed else "the column unread"
            yield f"filingmill: and {more:,} more {outcome}: see {where}"
    for id_ in summary.unknown:
        yield f"filingmill: {id_} is withdrawn, but no input has had that id"


def _totals(summary: Summary, output: str) -> Iterator[str]:
    stats = summary.stats
    reused = f", {summary.reused:,} done before" if summary.reused else ""
    yield (
        f"{summary.seconds:,.1f} s: {summary.processed:,} inputs read{reused},"
        f" {summary.added:,} filings added"
    )
    if summary.skipped:
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in summary.skipped.items())
        yield f"{sum(summary.skipped.values()):,} skipped as no filings: {kinds}"
    yield from accounting(stats)
    yield f"{output}: {size_of(stats)}"


def _advice(summary: Summary) -> Iterator[str]:
    if summary.outcomes.get("failed") or summary.outcomes.get("quarantined"):
        yield "To convert only the failed and quarantined inputs again, add --retry."
    if any("--ocr" in problem.cause for problem in summary.problems):
        yield "To read pages that have no text, build into a new folder with --ocr ENGINE."
    if summary.lost:
        yield f"{summary.lost:,} filings went with a deleted shard: name their inputs again."
    versions = summary.stats["converter_versions"]
    if others := sum(count for version, count in versions.items() if version != VERSION):
        yield f"{others:,} filings are from other versions of filingmill; --redo renews the older."

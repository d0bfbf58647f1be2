"""`filingmill build`."""

import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

import click

from filingmill._build import build
from filingmill.cli.options import conversion_options, printable, strict_option, workers_option
from filingmill.cli.stats import accounting, size_of
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.build.request import Summary, ids_in_file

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
@click.option("--dated-only", is_flag=True, help="Leave out filings that state no filing date.")
@click.option("--retry", is_flag=True, help="Convert again what failed or was quarantined.")
@click.option("--redo", is_flag=True, help="Convert again what an older filingmill converted.")
@click.option(
    "--withdraw",
    multiple=True,
    metavar="ID[/DOCUMENT]",
    help="Take out a filing, or one document of it, and keep it out.",
)
@click.option(
    "--withdraw-from", type=click.File("rb"), metavar="FILE", help="The same for a file of ids."
)
@click.option(
    "--withdraw-cik",
    "withdraw_ciks",
    multiple=True,
    metavar="CIK",
    help="The same for every filing of this company or person.",
)
@click.option("--reason", metavar="TEXT", help="Why they are withdrawn. The card shows it.")
@click.option("--keep-duplicates", is_flag=True, help="Keep exact copies of what is withdrawn.")
@click.option("--restore", multiple=True, metavar="ID|CIK", help="Undo a withdrawal.")
@click.option("--mask", multiple=True, metavar="ID|all", help="Write personal numbers as XXX.")
@click.option("--accept", multiple=True, metavar="ID|all", help="Leave personal numbers as filed.")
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
    withdraw_from: BinaryIO | None,
    **settings: Any,
) -> None:
    """Build a dataset of Parquet shards.

    An INPUT is a file, a folder, a .gz, .zip, .tar.gz or .tar.zst of them, or a URL. Run the same
    command to resume a build, and name more inputs to add them.
    """
    listed = ids_in_file(withdraw_from.read(), withdraw_from.name) if withdraw_from else ()
    summary = build(inputs, output, withdraw=[*withdraw, *listed], **settings)
    for line in (
        *_problems(summary, output),
        *_takedowns(summary, settings["keep_duplicates"]),
        *_totals(summary, output),
        *_advice(summary, output, bool(settings["forms"])),
    ):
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


def _takedowns(summary: Summary, duplicates_kept: bool) -> Iterator[str]:
    yield from (f"filingmill: {refusal}" for refusal in summary.refused)
    refused = {refusal.partition(" ")[0] for refusal in summary.refused}
    for name in summary.unknown:
        if name not in refused:
            yield f"filingmill: {name} is withdrawn, but no input has had that id"
    if summary.withdrawn:
        more = ", ..." if len(summary.withdrawn) > _PROBLEMS_SHOWN else ""
        shown = ", ".join(summary.withdrawn[:_PROBLEMS_SHOWN])
        yield f"{len(summary.withdrawn):,} withdrawn: {shown}{more}"
    for copy, original in summary.duplicates.items():
        fate = "stays" if duplicates_kept else "is withdrawn too"
        yield f"{copy} is an exact duplicate of {original}, and {fate}"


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
    if corrections := summary.outcomes.get("correction"):
        yield f"{corrections:,} inputs are the SEC's corrections or deletions, and were followed"
    yield from accounting(stats)
    yield f"{output}: {size_of(stats)}"


def _advice(summary: Summary, output: str, by_form: bool) -> Iterator[str]:
    if summary.cut_off:
        yield f"{summary.cut_off:,} inputs are cut off: download them again, and build again."
    if summary.undated:
        yield (
            f"{summary.undated:,} undated filings are kept, since no date filter can place them."
            " To leave them out, build into a new folder with --dated-only."
        )
    if summary.formless and by_form:
        yield f"{summary.formless:,} inputs state no form type, so --form left them out."
    if flagged := summary.stats["personal_data"]["flagged"]:
        yield (
            f"{flagged:,} filings seem to hold personal numbers: see {output}/personal_data.jsonl."
            " Before you publish, --mask, --withdraw or --accept them."
        )
    if summary.outcomes.get("failed") or summary.outcomes.get("quarantined"):
        yield "To convert only the failed and quarantined inputs again, add --retry."
    if any("--ocr" in problem.cause for problem in summary.problems):
        yield "To read pages that have no text, build into a new folder with --ocr ENGINE."
    if summary.lost:
        yield f"{summary.lost:,} filings belong here and are missing: name their inputs again."
    versions = summary.stats["converter_versions"]
    if others := sum(count for version, count in versions.items() if version != VERSION):
        yield f"{others:,} filings are from other versions of filingmill; --redo renews the older."

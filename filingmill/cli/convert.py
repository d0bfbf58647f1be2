"""`filingmill convert`."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click

from filingmill.cli.options import (
    conversion_options,
    inputs_argument,
    printable,
    strict_option,
    workers_option,
)
from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.convert.batch import Outcome, OutputFormat, convert_many
from filingmill_builder.convert.options import checked_options
from filingmill_builder.inputs import find_inputs, only_input

_CAUSES_SHOWN = 5


@click.command()
@inputs_argument
@click.option("-o", "--output", metavar="DIR", help="Write INPUT as DIR/INPUT.md.")
@click.option(
    "--format",
    type=click.Choice(["md", "json"]),
    default="md",
    help="json adds pages, sections, tables and figures to the Markdown, as DIR/INPUT.json.",
)
@workers_option
@conversion_options
@strict_option
def command(
    inputs: tuple[str, ...],
    output: str | None,
    format: OutputFormat,
    workers: int | None,
    strict: bool,
    **settings: Any,
) -> None:
    """Convert filings to MultiMarkdown, and audit each.

    An INPUT is a file, a folder, a .gz, .zip, .tar.gz or .tar.zst of them, a URL, or - for standard
    input. Without -o, the one filing is printed.
    """
    options = checked_options(**settings)
    if output and output.lower().endswith(f".{format}") and not os.path.isdir(output):
        raise SetupError(f"-o takes a folder; for one file, leave it out and add > {output}")
    found = find_inputs(inputs, exclude=output)
    if output is None:
        only = only_input(found)
        if only is None:
            raise SetupError("only a single filing can be printed: add -o DIR")
        statuses = _print(next(convert_many(iter([only]), None, options, workers)), format)
    else:
        statuses = _follow(convert_many(found, output, options, workers, format), output)
    sys.exit(exit_code(statuses, strict))


def exit_code(statuses: set[str], strict: bool) -> int:
    """0 if some filing was converted and none went wrong."""
    tolerated = {"converted", "skipped"} if strict else {"converted", "skipped", "incomplete"}
    return 0 if statuses <= tolerated and statuses - {"skipped"} else 1


def _print(outcome: Outcome, format: OutputFormat) -> set[str]:
    if filing := outcome.conversion:
        sys.stdout.write(filing.to_json() if format == "json" else filing.markdown)
        sys.stdout.flush()
    if outcome.status != "converted":
        click.echo(message(outcome), err=True)
    elif outcome.audit and outcome.audit.blocks_plain:
        click.echo(f"filingmill: {outcome.input}: {_plainly(outcome.audit.blocks_plain)}", err=True)
    return {outcome.label}


def _follow(outcomes: Iterator[Outcome], folder: str) -> set[str]:
    """Tell of each problem as it comes, and sum up."""
    statuses: Counter[str] = Counter()
    skipped: Counter[str] = Counter()
    plain = 0
    with progress_bar(None, "filings") as bar:
        for outcome in outcomes:
            statuses[outcome.label] += 1
            plain += outcome.audit.blocks_plain if outcome.audit else 0
            for fault in outcome.audit.layout_faults if outcome.audit else ():
                click.echo(f"filingmill: {outcome.input}: a bug in the layout: {fault}", err=True)
            if outcome.status == "skipped":
                skipped.update(outcome.causes)
            elif outcome.status != "converted":
                if sys.stderr.isatty():
                    bar.clear()
                click.echo(message(outcome), err=True)
            if outcome.diverted:
                taken = "its name is taken by another file's result"
                click.echo(
                    printable(f"filingmill: {outcome.input}: {taken}: wrote {outcome.path}"),
                    err=True,
                )
            bar.update()
    counts = [
        f"{count:,} {status}" for status, count in statuses.most_common() if status != "skipped"
    ]
    summary = f"{', '.join(counts)}; results are in {folder}" if counts else "no filings found"
    click.echo(summary, err=True)
    if plain:
        click.echo(_plainly(plain), err=True)
    if skipped:
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in skipped.most_common())
        click.echo(f"{skipped.total():,} skipped as no filings: {kinds}", err=True)
    return set(statuses)


def _plainly(blocks: int) -> str:
    return f"blocks written plainly, to pass the audit: {blocks:,}"


def message(outcome: Outcome) -> str:
    status = "" if outcome.status == "failed" else f"{outcome.status}: "
    more = len(outcome.causes) - _CAUSES_SHOWN
    causes = [*outcome.causes[:_CAUSES_SHOWN], *([f"and {more} more"] if more > 0 else [])]
    return printable(f"filingmill: {outcome.input}: {status}{'; '.join(causes)}".removesuffix(": "))

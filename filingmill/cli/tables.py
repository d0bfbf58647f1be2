"""`filingmill tables`."""

import sys
from typing import Any

import click

from filingmill.cli.convert import exit_code, message
from filingmill.cli.options import (
    conversion_options,
    inputs_argument,
    strict_option,
    workers_option,
)
from filingmill_builder.convert.options import checked_options
from filingmill_builder.retrieval.tables import write_figures


@click.command()
@inputs_argument
@click.option("-o", "--output", metavar="FILE", required=True, help="A .parquet or a .csv file.")
@workers_option
@conversion_options
@strict_option
def command(
    inputs: tuple[str, ...], output: str, workers: int | None, strict: bool, **settings: Any
) -> None:
    """Write the figures of filings, or of a dataset, as one long table.

    Each row is one number, with its value, unit, period, label, headers, page and filing.
    """
    options = checked_options(**settings)
    summary = write_figures(
        inputs, output, options, workers, lambda x: click.echo(message(x), err=True)
    )
    filings = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.items())
    click.echo(
        f"{summary.figures:,} figures in {summary.path}; {filings or 'no filings found'}", err=True
    )
    sys.exit(exit_code(set(summary.statuses), strict))

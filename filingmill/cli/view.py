"""`filingmill view`."""

import sys
from typing import Any

import click

from filingmill._convert import view
from filingmill.cli.convert import exit_code, message
from filingmill.cli.options import conversion_options
from filingmill_builder.convert.batch import outcome_of


@click.command()
@click.argument("file")
@click.option("-o", "--output", metavar="PAGE", help="The page. [default: FILE.view.html, here]")
@click.option("--open", "show", is_flag=True, help="Open the page in the browser.")
@conversion_options
def command(file: str, output: str | None, show: bool, **settings: Any) -> None:
    """Write one page that shows a filing beside its conversion, and print the page's path.

    The filing's scripts never run, and the page fetches nothing.
    """
    page = view(file, output, **settings)
    click.echo(page.path)
    outcome = outcome_of(file, page.conversion)
    if outcome.status != "converted":
        click.echo(message(outcome), err=True)
    if show:
        click.launch(page.path.resolve().as_uri())
    sys.exit(exit_code({outcome.label}, strict=False))

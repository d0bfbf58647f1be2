"""`filingmill publish`."""

import json
from dataclasses import asdict
from typing import Any

import click

from filingmill._cards import publish
from filingmill.cli.card import archive_option, license_option
lazy from filingmill_cards.markup import counted, size


@click.command()
@click.argument("dataset")
@click.argument("repository", metavar="OWNER/NAME")
@click.option("--public", is_flag=True, help="Make a new repository public, and not private.")
@click.option("--tag", metavar="NAME", help="The snapshot's tag.  [default: snapshot-HASH]")
@license_option
@archive_option
@click.option("--with-answers", is_flag=True, help="Publish a forecast set's answers too.")
@click.option("--replace", is_flag=True, help="Publish even if live filings or withdrawals go.")
@click.option("--purge", is_flag=True, help="Erase the repository's history and older tags too.")
@click.option("--dry-run", is_flag=True, help="List what would be sent, and change nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(dataset: str, repository: str, as_json: bool, **options: Any) -> None:
    """Publish a dataset or benchmark set to the Hugging Face Hub, or resume or update it."""
    result = publish(dataset, repository, **options)
    for warning in result.warnings:
        click.echo(f"filingmill: {warning}", err=True)
    if as_json:
        click.echo(json.dumps(asdict(result), ensure_ascii=False, indent=1))
        return
    if options["dry_run"]:
        for path, length in result.sent.items():
            click.echo(f"send    {path} ({size(length)})")
        for path in result.removed:
            click.echo(f"remove  {path}")
    click.echo(
        f"{'Would send' if options['dry_run'] else 'Sent'} {counted(len(result.sent), 'file')}"
        f" ({size(sum(result.sent.values()))}) in {counted(result.commits, 'commit')}:"
        f" {len(result.removed):,} removed, {result.unchanged:,} unchanged.\n"
        f"{result.url} ({'new, ' if result.created else ''}"
        f"{'private' if result.private else 'public'}), tag {result.tag}"
    )

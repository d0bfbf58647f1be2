"""`filingmill card`."""

import click

from filingmill._cards import card

license_option = click.option(
    "--license", metavar="ID", help="The licence's id on the Hub, such as cc-by-4.0. It is kept."
)
archive_option = click.option(
    "--archive-size",
    metavar="SIZE",
    help="Extrapolate to an archive of so many filings (18.5M) or raw bytes (20TB), of which the"
    " dataset is a random sample. It is kept; 0 removes it.",
)


@click.command()
@click.argument("dataset")
@license_option
@archive_option
@click.option("-o", "--output", metavar="DIR", help="Write the card and charts here instead.")
def command(
    dataset: str, license: str | None, archive_size: str | None, output: str | None
) -> None:
    """Regenerate the card of a dataset or benchmark set, keeping your own text.

    DATASET is a folder, a URL, or OWNER/NAME on the Hub, where the card is then committed.
    """
    card(dataset, license=license, archive_size=archive_size, output=output)
    click.echo(f"{(output or dataset).rstrip('/')}/README.md")

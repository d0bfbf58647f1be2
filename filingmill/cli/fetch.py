"""`filingmill fetch edgar` and `filingmill fetch dart`."""

import sys
from collections.abc import Callable
from typing import Any

import click

from filingmill import fetch

_SHARED_OPTIONS = [
    click.option("-o", "--output", required=True, metavar="DIR", help="Where the files go."),
    click.option("--from", "start", metavar="DAY", help="The first filing day, as 2024-01-31."),
    click.option("--to", "end", metavar="DAY", help="The last filing day. [default: today]"),
    click.option("--limit", type=int, metavar="N", help="Only the first N files."),
    click.option("--rate", default=fetch.RATE, show_default=True, help="Requests a second."),
    click.option("--server", metavar="URL", help="A mirror to ask in place of the service."),
]


def _shared_options[Command: Callable[..., Any]](command: Command) -> Command:
    for option in reversed(_SHARED_OPTIONS):
        command = option(command)
    return command


@click.group()
def command() -> None:
    """Download filings from EDGAR or DART. The same command goes on where it stopped."""


@command.command()
@_shared_options
@click.option("--cik", "ciks", multiple=True, metavar="CIK", help="A company. May be repeated.")
@click.option(
    "--form",
    "forms",
    multiple=True,
    metavar="TYPE",
    help="Such as 10-K, or '10-K*' with its amendments. May be repeated.",
)
@click.option(
    "--identity", metavar='"NAME EMAIL"', help="Sent to the SEC. [default: EDGAR_IDENTITY]"
)
def edgar(**arguments: Any) -> None:
    """Download the daily archives of a range of days or, with --cik or --form, single filings."""
    _report(fetch.edgar(progress=True, **arguments))


@command.command()
@_shared_options
@click.option(
    "--company",
    "companies",
    multiple=True,
    metavar="NAME-OR-CODE",
    help="A name, a stock code or DART's code. May be repeated.",
)
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="CODE",
    help="Such as A (periodic), A001 (annual) or F001 (audit). May be repeated.",
)
def dart(**arguments: Any) -> None:
    """Download filings by company or by days. The key is read from DART_API_KEY."""
    _report(fetch.dart(progress=True, **arguments))


def _report(fetched: fetch.Fetched) -> None:
    for name, cause in fetched.failed.items():
        click.echo(f"filingmill: {name}: {cause}", err=True)
    counts = {
        "saved": len(fetched.saved),
        "there already": len(fetched.present),
        "not published": len(fetched.absent),
        "failed": len(fetched.failed),
    }
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    click.echo(", ".join(parts) or "no filing matches", err=True)
    sys.exit(1 if fetched.failed else 0)

"""The command line. Each command is `command` in the module of its name, loaded when it is run."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from filingmill_builder.base.errors import FilingmillError, SetupError
from filingmill_builder.base.version import VERSION

_COMMANDS = {
    "convert": "Convert filings to MultiMarkdown, and audit each.",
    "audit": "Check any converter's Markdown against its filing.",
    "view": "Show a filing beside its conversion.",
    "tables": "Write the figures of filings as one long table.",
    "chunk": "Cut filings into chunks for retrieval.",
    "measure": "Score any extractor's tables against the originals.",
    "fetch": "Download filings from EDGAR or DART.",
    "build": "Build a dataset of Parquet shards.",
    "stats": "Print a dataset's filings and tokens.",
    "derive": "Make a subset of a dataset: by form, date, Item or sample.",
    "overlap": "Measure a dataset's overlap with a reference such as C4.",
    "dedup": "Find exact and near duplicates.",
    "card": "Regenerate a dataset's card.",
    "publish": "Publish a dataset to the Hugging Face Hub.",
    "ocr": "Generate, run and score EDGAR-OCR.",
    "forecast": "Generate, run and score EDGAR-Forecast.",
}
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"filingmill.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (FilingmillError, OSError) as error:
            click.echo(f"filingmill: {error}", err=True)
            ctx.exit(2 if isinstance(error, SetupError | OSError) else 1)
        except KeyboardInterrupt:
            click.echo("filingmill: interrupted", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="filingmill")
def main() -> None:
    """Turn corporate filings into audited MultiMarkdown datasets."""
    # Results are the same bytes in every locale and on every system.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")

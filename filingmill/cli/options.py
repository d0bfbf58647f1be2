"""The flags of a conversion, which `convert`, `view`, `build` and `chunk` share."""

from collections.abc import Callable
from typing import Any

import click

inputs_argument = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
workers_option = click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Processes. [default: all cores]"
)
strict_option = click.option(
    "--strict", is_flag=True, help="Exit with 1 if a filing has a part that was not read."
)
_CONVERSION_OPTIONS = [
    click.option(
        "--dialect",
        type=click.Choice(["mmd", "gfm"]),
        default="mmd",
        show_default=True,
        help="MultiMarkdown, with merged cells, or GitHub's Markdown.",
    ),
    click.option(
        "--ocr",
        metavar="ENGINE",
        help="Read PDF pages that have no text with tesseract, mistral or openai:MODEL.",
    ),
    click.option("--ocr-all", is_flag=True, help="Read every PDF page with the engine."),
    click.option(
        "--ocr-budget",
        type=click.IntRange(min=0),
        metavar="PAGES",
        help="The most pages of one document to give the engine.",
    ),
    click.option(
        "--ocr-cache",
        type=click.Path(file_okay=False),
        metavar="DIR",
        help="Where the engine's replies are kept.",
    ),
]


def conversion_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Adds `dialect`, `ocr`, `ocr_all`, `ocr_budget` and `ocr_cache`, for `checked_options`."""
    for option in reversed(_CONVERSION_OPTIONS):
        command = option(command)
    return command


def printable(line: str) -> str:
    """A filing's text must not drive the terminal."""
    return "".join([char if char.isprintable() else " " for char in line])


repeats_option = click.option(
    "--repeats",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Ask everything N times, and score the mean.",
)
temperature_option = click.option(
    "--temperature", type=click.FloatRange(0, 2), help="By default, the server's own."
)
max_tokens_option = click.option(
    "--max-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most tokens in one reply. By default, the server's own limit.",
)

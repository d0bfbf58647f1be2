"""`filingmill measure`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from filingmill.cli.options import printable
from filingmill_builder.base.files import json_bytes
from filingmill_builder.retrieval.measure import measure
from filingmill_builder.retrieval.measure.report import Report
from filingmill_builder.retrieval.measure.scoring import MEASURES, MOST_MISSES, total

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("originals", type=_PATH)
@click.argument("outputs", type=_PATH)
@click.option("--before", type=_PATH, help="Earlier outputs, or a saved --json, to compare with.")
@click.option("--freeze", type=_PATH, help="Keep the originals' rows in this new golden set.")
@click.option(
    "--show",
    type=click.IntRange(0, len(MEASURES) * MOST_MISSES, clamp=True),
    default=0,
    metavar="N",
    help="Misses to print for each document.",
)
@click.option("--strict", is_flag=True, help="Exit with 1 if a document is worse than --before.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
def command(
    originals: Path,
    outputs: Path,
    before: Path | None,
    freeze: Path | None,
    show: int,
    strict: bool,
    as_json: bool,
) -> None:
    """Score any extractor's tables against the originals.

    ORIGINALS is an HWP, HWPX, HWPML, DART or HTML file, a folder of them, or a golden set. OUTPUTS
    has Markdown, text or HTML for each: a.hwp.md, a.md, a.txt or a.pdf.md for a.hwp.
    """
    report = measure(originals, outputs, before, freeze)
    if as_json:
        sys.stdout.write(json_bytes(report.as_json(), indent=1).decode())
    else:
        for line in [*_misses(report, show), *_totals(report), *_moves(report)]:
            click.echo(printable(line))
    for name, cause in report.failures.items():
        click.echo(printable(f"filingmill: {name}: {cause}"), err=True)
    is_worse = strict and any(move.after < move.before for move in report.moved)
    sys.exit(1 if report.failures or is_worse else 0)


def _misses(report: Report, count: int) -> Iterator[str]:
    for name, score in report.documents.items():
        if count and score.misses:
            yield name
            yield from (f"    {miss}" for miss in score.misses[:count])


def _totals(report: Report) -> Iterator[str]:
    skipped = f"; {len(report.skipped):,} other files have no real table" if report.skipped else ""
    yield f"documents: {len(report.documents):,}{skipped}"
    shared = [score for name, score in (report.before or {}).items() if name in report.documents]
    for name, share in report.total.shares.items():
        earlier = total(shared).shares[name].value
        now = "none" if share.value is None else f"{share.value:.2%}"
        was = "" if earlier is None else f"  (before: {earlier:.2%})"
        yield f"{name.replace('_', ' '):22}{now:>8} of {share.total:,}{was}"


def _moves(report: Report) -> Iterator[str]:
    if report.before is None:
        return
    moved = report.moved
    yield f"documents that moved: {len({move.document for move in moved}):,}"
    for move in moved:
        way = "worse " if move.after < move.before else "better"
        change = f"{move.measure.replace('_', ' ')} {move.before:.2%} -> {move.after:.2%}"
        yield f"    {way}  {move.document}: {change}"

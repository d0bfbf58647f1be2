"""`filingmill overlap`."""

import json
from collections.abc import Iterator
from typing import Any

import click

from filingmill._dedup import BOILERPLATE_FILINGS, SAMPLE_TOKENS, overlap
from filingmill.cli.options import workers_option
lazy from filingmill_cards.findings import filing_name, overlap_sentence
lazy from filingmill_cards.markup import percent, visible

_ROWS_SHOWN = 10
_MATCHES_SHOWN = 5


@click.command(context_settings={"show_default": True})
@click.argument("dataset")
@click.argument("more", nargs=-1, metavar="--reference FILES-OR-HUB-ID...")
@click.option(
    "--reference",
    multiple=True,
    required=True,
    metavar="FILES-OR-HUB-ID...",
    help="JSON Lines (plain, gzip, zstd), Parquet, folders of them, or a Hub dataset.",
)
@click.option("--config", metavar="NAME", help="The Hub dataset's config; en for allenai/c4.")
@click.option("--text-field", default="text", metavar="NAME", help="The reference's text column.")
@click.option("--sample-tokens", default=SAMPLE_TOKENS, help="Sample a dataset larger than this.")
@click.option("--seed", default=0, help="Chooses the sample.")
@click.option("--limit", type=int, metavar="PAGES", help="Stop after so many: a lower bound.")
@click.option(
    "--boilerplate",
    default=BOILERPLATE_FILINGS,
    metavar="N",
    help="Text that this many filings share is boilerplate.",
)
@workers_option
@click.option("--work-dir", metavar="DIR", help="Keep the index and checkpoints here.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report, as JSON.")
def command(
    dataset: str, reference: tuple[str, ...], more: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Measure the share of a dataset's tokens that a reference such as allenai/c4 also has.

    Run it again to resume. The report goes into the dataset's reports/ and its card.
    """
    report = overlap(dataset, reference + more, **options)
    scanned = report["reference"]
    for problem in scanned["absent"] + scanned["problems"]:
        click.echo(f"filingmill: {visible(problem)}", err=True)
    click.echo(json.dumps(report, indent=1) if as_json else "\n".join(_lines(report)))
    if scanned["problems"]:
        raise SystemExit(1)


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"Overlap with {visible(report['reference']['name'])}"
    yield click.wrap_text(overlap_sentence(report), 100)
    if not report["overlap"]:
        return
    forms = [(name, group) for name, group in report["by_form_type"].items() if group["overlap"]]
    filings = [(filing_name(row), row) for row in report["by_document"]]
    for title, rows in (("form type", forms), ("filing", filings)):
        yield f"\n{'overlap':>9} {'tokens':>14}  {title}"
        for name, row in rows[:_ROWS_SHOWN]:
            yield f"{percent(row['overlap']):>9} {row['tokens']:>14,}  {visible(name)}"
    for match in report["longest_matches"][:_MATCHES_SHOWN]:
        page = visible(match["url"] or match["reference"])
        yield f"\n{match['words']:,} words of {filing_name(match)} are in {page}:"
        yield click.wrap_text(visible(match["text"]), 100, "  ", "  ")

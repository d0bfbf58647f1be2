"""`filingmill derive`."""

import json
import re
from typing import Any

import click

from filingmill._dedup import derive
from filingmill.cli.dedup import scheduler_option, work_dir_option
from filingmill.cli.options import workers_option
lazy from filingmill_cards.findings import duplicates_sentence
lazy from filingmill_cards.markup import counted


def _tokens(stated: str) -> int:
    """Read `1500`, `1,500`, `1.5k`, `20M`, `10B` or `1T`."""
    match = re.fullmatch(r"(\d{1,3}(?:[,_]\d{3})+|\d+(?:\.\d+(?=\D))?)([kmbt]?)", stated.lower())
    if not match:
        raise ValueError(f"a number of tokens is written as 1500, 20k, 5M or 10B, not {stated}")
    scale: int = 1000 ** ("kmbt".index(match[2]) + 1) if match[2] else 1
    return round(float(re.sub("[,_]", "", match[1])) * scale)


@click.command()
@click.argument("dataset")
@click.option("-o", "--output", required=True, metavar="NEW", help="A folder or a URL.")
@click.option(
    "--form", "forms", multiple=True, metavar="TYPE", help="Only these, as in 10-K,10-Q or '10-K*'."
)
@click.option("--since", metavar="DATE", help="Only what was filed on this day or later.")
@click.option("--until", metavar="DATE", help="Only what was filed on this day or earlier.")
@click.option("--dated-only", is_flag=True, help="Leave out filings that state no filing date.")
@click.option("--cik", "ciks", multiple=True, metavar="CIK", help="Only filings of these parties.")
@click.option("--main-only", is_flag=True, help="Leave out the exhibits.")
@click.option(
    "--item", "items", multiple=True, metavar="ITEM", help="Only these Items, as in 1A,7 or II-1."
)
@click.option("--min-tokens", type=_tokens, metavar="N", help="Only filings at least this long.")
@click.option("--max-tokens", type=_tokens, metavar="N", help="Only filings at most this long.")
@click.option("--dedup", is_flag=True, help="Leave out exact and near duplicates.")
@click.option("--threshold", type=float, help="The least similarity of duplicates. [default: 0.8]")
@click.option("--sample-tokens", type=_tokens, metavar="N", help="Sample up to so many, as in 10B.")
@click.option("--seed", default=0, metavar="S", help="Choose another sample.")
@click.option("--tokenizer", metavar="PATH", help="The dataset's tokenizer, if it is a local file.")
@workers_option
@scheduler_option
@work_dir_option
@click.option("--json", "as_json", is_flag=True, help="Print the new statistics as JSON.")
def command(dataset: str, as_json: bool, **options: Any) -> None:
    """Make a dataset from a dataset, with no raw filing and no conversion.

    Run it again, with the same options or none, to follow changes to DATASET.
    """
    result = derive(dataset, **options)
    for warning in result.warnings:
        click.echo(f"filingmill: {warning}", err=True)
    stats, parent = result.stats, result.parent_stats
    if as_json:
        click.echo(json.dumps(stats, ensure_ascii=False, indent=1))
        return
    if result.duplicates:
        click.echo(duplicates_sentence(result.duplicates))
    click.echo(
        f"{options['output']}: {stats['filings']:,} of {counted(parent['filings'], 'filing')},"
        f" {stats['tokens']:,} of {counted(parent['tokens'], 'token')}."
    )

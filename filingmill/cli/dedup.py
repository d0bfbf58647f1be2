"""`filingmill dedup`."""

import json
from collections.abc import Iterator
from typing import Any

import click

from filingmill._dedup import THRESHOLD, dedup
from filingmill.cli.options import workers_option
lazy from filingmill_cards.findings import duplicates_sentence, filing_name
lazy from filingmill_dedup.reports import CLUSTERS

_CLUSTERS_SHOWN = 20
_DUPLICATES_SHOWN = 10

scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
work_dir_option = click.option("--work-dir", metavar="DIR", help="Keep the working files here.")


@click.command(context_settings={"show_default": True})
@click.argument("dataset")
@click.option("-o", "--output", metavar="DIR", help="Write a new dataset without the duplicates.")
@click.option("--threshold", default=THRESHOLD, help="The least similarity of near duplicates.")
@workers_option
@scheduler_option
@work_dir_option
@click.option("--json", "as_json", is_flag=True, help="Print the report and clusters, as JSON.")
def command(dataset: str, as_json: bool, **options: Any) -> None:
    """Find exact and near duplicates. Forms that differ in their figures are neither.

    The report goes into the dataset's reports/ and its card. Its shards are never changed.
    """
    report = dedup(dataset, most_clusters=None if as_json else _CLUSTERS_SHOWN, **options)
    click.echo(json.dumps(report, indent=1) if as_json else "\n".join(_lines(report)))


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield duplicates_sentence(report)
    for cluster in report["clusters"]:
        yield f"\nkeep       {filing_name(cluster['kept'])}"
        for duplicate in cluster["duplicates"][:_DUPLICATES_SHOWN]:
            near = duplicate["kind"] == "near"
            kind = f"near {duplicate['similarity']:.2f}" if near else "exact"
            yield f"{kind:<11}{filing_name(duplicate)}"
    if report["clusters"]:
        yield f"\nAll clusters are in {CLUSTERS}."

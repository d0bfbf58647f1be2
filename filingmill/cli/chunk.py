"""`filingmill chunk`."""

import sys
from collections import Counter
from contextlib import nullcontext
from typing import Any

import click

from filingmill.cli.convert import exit_code, message
from filingmill.cli.options import (
    conversion_options,
    inputs_argument,
    strict_option,
    workers_option,
)
from filingmill_builder.base.files import json_bytes, replacing
from filingmill_builder.base.outputs import output_file
from filingmill_builder.convert.options import checked_options
from filingmill_builder.retrieval.chunks import Settings, checked_items, chunk_many


@click.command()
@inputs_argument
@click.option("--max-tokens", type=int, required=True, metavar="N", help="The most in a chunk.")
@click.option("-o", "--output", metavar="FILE", help="Write to FILE.")
@click.option("--item", multiple=True, help="Only this Item, such as 1A or 7,7A.", metavar="ITEM")
@click.option("--part", metavar="PART", help="The Item's Part, such as II in a 10-Q.")
@click.option(
    "--tokenizer", metavar="NAME", help="A Hub id or a tokenizer.json. [default: cl100k_base]"
)
@workers_option
@conversion_options
@strict_option
def command(
    inputs: tuple[str, ...],
    max_tokens: int,
    output: str | None,
    item: tuple[str, ...],
    part: str | None,
    tokenizer: str | None,
    workers: int | None,
    strict: bool,
    **settings: Any,
) -> None:
    """Cut filings, or a dataset, into chunks for retrieval, as JSON Lines.

    A chunk never cuts a table row, repeats its table's header and unit caption, and carries its
    headings, its Item, its pages and the filing's identity.
    """
    options = checked_options(**settings)
    if output is not None:
        output = output_file(output, inputs, "chunks.jsonl", (b'{"id":',))
    items = checked_items(item)
    results = chunk_many(inputs, Settings(max_tokens, tokenizer, options, items, part), workers)
    statuses: Counter[str] = Counter()
    written = oversized = without = 0
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as file:
        for outcome, chunks in results:
            file.writelines(json_bytes(chunk.as_json()) for chunk in chunks)
            statuses[outcome.label] += 1
            written += len(chunks)
            without += outcome.status == "converted" and not chunks
            oversized += sum(chunk.oversized for chunk in chunks)
            if outcome.status not in ("converted", "skipped"):
                click.echo(message(outcome), err=True)
        file.flush()
    filings = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    click.echo(f"{written:,} chunks; {filings or 'no filings found'}", err=True)
    if oversized:
        click.echo(f"{oversized:,} are over the limit, each to keep one row whole", err=True)
    if items and without:
        click.echo(f"Item {' or '.join(items)} was not found in {without:,} of them", err=True)
    sys.exit(exit_code(set(statuses), strict) if written else 1)

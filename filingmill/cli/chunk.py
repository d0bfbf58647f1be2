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
from filingmill_builder.retrieval.chunks import Settings, chunk_many


@click.command()
@inputs_argument
@click.option("--max-tokens", type=int, required=True, metavar="N", help="The most in a chunk.")
@click.option("-o", "--output", metavar="FILE", help="Write to FILE.")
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
    tokenizer: str | None,
    workers: int | None,
    strict: bool,
    **settings: Any,
) -> None:
    """Cut filings, or a dataset, into chunks for retrieval, as JSON Lines.

    A chunk never cuts a table row, repeats its table's header and unit caption, and carries its
    headings and the filing's identity.
    """
    options = checked_options(**settings)
    if output is not None:
        output = output_file(output, inputs, "chunks.jsonl", (b'{"id":',))
    results = chunk_many(inputs, Settings(max_tokens, tokenizer, options), workers)
    statuses: Counter[str] = Counter()
    written = oversized = 0
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as file:
        for outcome, chunks in results:
            file.writelines(json_bytes(chunk.as_json()) for chunk in chunks)
            statuses[outcome.label] += 1
            written += len(chunks)
            oversized += sum(chunk.oversized for chunk in chunks)
            if outcome.status not in ("converted", "skipped"):
                click.echo(message(outcome), err=True)
        file.flush()
    filings = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    click.echo(f"{written:,} chunks; {filings or 'no filings found'}", err=True)
    if oversized:
        click.echo(f"{oversized:,} are over the limit, each to keep one row whole", err=True)
    sys.exit(exit_code(set(statuses), strict))

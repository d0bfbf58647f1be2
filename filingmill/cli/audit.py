"""`filingmill audit`."""

import sys
from collections import Counter
from pathlib import Path

import click

from filingmill._convert import audit
from filingmill.cli.options import printable
from filingmill_builder.base.decoding import decode
from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.base.files import json_bytes
from filingmill_builder.model.audit import MOST_MISSING, Audit
lazy from filingmill_builder.convert.json import audit_record


@click.command()
@click.argument("source")
@click.argument("markdown", type=click.Path(allow_dash=True, dir_okay=False, exists=True))
@click.option("--json", "as_json", is_flag=True, help="Print every finding as JSON.")
def command(source: str, markdown: str, as_json: bool) -> None:
    """Check any converter's Markdown against its filing. Exits with 1 if they differ.

    SOURCE is one filing, in any format that `convert` reads. MARKDOWN is a file, or - for standard
    input, with tables in MultiMarkdown, GFM or HTML.
    """
    written = sys.stdin.buffer.read() if markdown == "-" else Path(markdown).read_bytes()
    try:
        text = decode(written) if written else ""
    except InputError as error:
        raise SetupError(f"{markdown}: {error}") from error
    result = audit(source, text)
    if as_json:
        sys.stdout.write(json_bytes(audit_record(result), indent=1).decode())
    else:
        for line in [*result.missing, _summary(result)]:
            click.echo(printable(line))
    sys.exit(0 if result.passed else 1)


def _summary(result: Audit) -> str:
    kinds = Counter(finding.kind for finding in result.findings)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
    verdict = "passed" if result.passed else f"failed: {counts or 'see above'}"
    if kinds.total() > MOST_MISSING:
        verdict += " (--json lists them all)"
    words = f"{result.words_kept:,} of {result.words:,} words kept"
    return f"{verdict}; {words}; {result.cells_kept:,} of {result.cells:,} table values in place"

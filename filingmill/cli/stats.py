"""`filingmill stats`."""

import json
from collections.abc import Iterator
from typing import Any

import click

from filingmill._build import stats
from filingmill.cli.options import printable

_TABLES = {
    "by_form_type": "form type",
    "by_source_format": "source format",
    "by_year": "year",
    "by_length": "length in tokens",
}


@click.command()
@click.argument("dataset")
@click.option("--json", "as_json", is_flag=True, help="Print every figure, as JSON.")
def command(dataset: str, as_json: bool) -> None:
    """Print a dataset's filings and tokens, by form type, source format, year and length."""
    figures = stats(dataset)
    if not figures["finished"]:
        click.echo(f"filingmill: {dataset}: the build has not finished; so far it has:", err=True)
    if as_json:
        click.echo(json.dumps(figures, ensure_ascii=False, indent=1))
        return
    lines = [size_of(figures), *(accounting(figures) if figures["finished"] else ())]
    for key, title in _TABLES.items():
        lines += [
            "",
            *_table(title, figures[key], by_size=key in ("by_form_type", "by_source_format")),
        ]
    click.echo("\n".join(map(printable, lines)))


def size_of(figures: dict[str, Any]) -> str:
    reduction = figures["reduction"]
    return (
        f"{figures['filings']:,} filings, {figures['tokens']:,} tokens ({figures['tokenizer']});"
        f" {_bytes(figures['source_bytes'])} raw, {_bytes(figures['text_bytes'])} of text"
        f" ({abs(reduction):.1%} {'less' if reduction >= 0 else 'more'}),"
        f" {_bytes(figures['shard_bytes'])} in {figures['shards']:,} shards"
    )


def accounting(figures: dict[str, Any]) -> Iterator[str]:
    inputs = dict(figures["inputs"])
    found = inputs.pop("found")
    yield f"{found:,} found: " + ", ".join(f"{count:,} {name}" for name, count in inputs.items())
    if any((personal := figures.get("personal_data", {})).values()):
        yield "personal numbers: " + ", ".join(
            f"{count:,} {name}" for name, count in personal.items()
        )
    audit = figures["audit"]
    yield (
        f"audit: {audit['words_kept']:,} of {audit['words']:,} words and {audit['cells_kept']:,} of"
        f" {audit['cells']:,} cells kept; {figures['written_plainly']:,} written plainly,"
        f" {figures['incomplete']:,} incomplete, {figures['with_ocr']:,} with OCR"
    )


def _table(title: str, groups: dict[str, Any], by_size: bool) -> Iterator[str]:
    total = sum(group["tokens"] for group in groups.values()) or 1
    names = sorted(groups, key=lambda name: -groups[name]["tokens"]) if by_size else list(groups)
    # The name goes last: Hangul is two columns wide, and some report types are long.
    yield f"{'filings':>11}  {'tokens':>15}  {'share':>6}  {title}"
    for name in names:
        filings, tokens = groups[name]["filings"], groups[name]["tokens"]
        yield f"{filings:>11,}  {tokens:>15,}  {tokens / total:>6.1%}  {name}"


def _bytes(size: float) -> str:
    for unit in ("kB", "MB", "GB", "TB"):  # noqa: B007
        size /= 1000
        if size < 1000:
            break
    return f"{size:,.1f} {unit}"

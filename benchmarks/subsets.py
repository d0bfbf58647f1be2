"""The speed of `derive`, and the memory of `dedup` on many filings.

python -m benchmarks.subsets derive
python -m benchmarks.subsets dedup [FILINGS]

`derive` gets the corpus's EDGAR filings, each under many ids. `dedup` gets invented forms of about
1 kB from 20 templates: a tenth are exact copies, and a tenth differ from another in one word.
"""

import random
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any

import filingmill
from benchmarks.build_runs import measured
from benchmarks.common import ROOT, best_seconds, corpus
from filingmill_builder.dataset.editing import Row
from filingmill_builder.dataset.folder import finish, open_dataset, start
from filingmill_builder.dataset.manifest import Manifest, Settings
from filingmill_builder.dataset.schema import table_of
from filingmill_builder.dataset.shards import GROUP_BYTES, read_filings, shelf_of, write_shard
from filingmill_builder.dataset.store import Store

_A_SHARD = 100_000
_RECIPES = {
    "whole shards (--since)": {"since": "1990-01-01"},
    "every other row (--cik)": {"ciks": 1},
    "99 rows in 100 (--cik)": {"ciks": (1, 2)},
    "a tenth (--sample-tokens)": {},
    "cut (--main-only)": {"main_only": True},
}


def real_rows(inputs: list[Path], folder: Path) -> list[Row]:
    filingmill.build(inputs, folder, progress=False)
    dataset = open_dataset(folder)
    paths = [shard.path for shard in dataset.manifest.shards]
    return [parts[0] for path in paths for parts in read_filings(dataset.store, path)]


def write_dataset(folder: Path, rows: Iterable[Row]) -> None:
    store, manifest = Store(folder), Manifest(Settings())
    start(store, manifest)
    for shard in batched(rows, _A_SHARD, strict=False):
        a_group = GROUP_BYTES * len(shard) // sum(row["text_bytes"] for row in shard)
        groups = (table_of(list(group)) for group in batched(shard, a_group, strict=False))
        write_shard(store, shelf_of("edgar", 2024, shard[0]["form_type"]), groups)
    finish(store, manifest, {})


def copies(rows: list[Row], text_bytes: int) -> Iterator[Row]:
    """Each copy has its letters permuted, so that compression gains nothing from the others."""
    chance, letters = random.Random(0), b"abcdefghijklmnopqrstuvwxyz"
    count = len(rows) * text_bytes // sum(row["text_bytes"] for row in rows)
    table = bytes.maketrans(letters, letters)
    for number in range(count):
        row = rows[number % len(rows)]
        if number % len(rows) == 0:
            table = bytes.maketrans(letters, bytes(chance.sample(letters, len(letters))))
        cik = 3 if number % 100 == 1 else 1 + number % 2
        facts = {"id": f"{number:020}", "cik": f"{cik:010}", "filers": [], "form_type": "10-K"}
        yield row | facts | {"text": row["text"].encode().translate(table), "filing_date": 19_800}


def derive_afresh(parent: Path, output: Path, options: dict[str, Any]) -> None:
    shutil.rmtree(output, ignore_errors=True)
    filingmill.derive(parent, output, workers=1, progress=False, **options)


def time_derive(home: Path) -> None:
    folders = [corpus(f"edgar/{name}") for name in ("html", "submissions", "legacy", "xml", "feed")]
    rows = real_rows(folders, home / "real")
    short = [row for row in rows if row["text_bytes"] < 5000]
    for name, chosen, size in (("all filings", rows, 200_000_000), ("short", short, 50_000_000)):
        write_dataset(home / name, copies(chosen, size))
        stats = filingmill.stats(home / name)
        print(f"{name}: {stats['filings']:,} filings, {stats['text_bytes'] / 1e6:.0f} MB of text")
        for label, recipe in _RECIPES.items():
            options = recipe or {"sample_tokens": stats["tokens"] // 10}
            work = partial(derive_afresh, home / name, home / "new", options)
            rate = stats["text_bytes"] / 1e6 / best_seconds(work)
            print(f"  {label:<28}{rate:>7,.0f} MB of the parent's text a CPU second", flush=True)


def invented_forms(model: Row, count: int) -> Iterator[Row]:
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 8))) for _ in range(5000)]
    templates = [
        "\n\n".join(" ".join(chance.choices(words, k=50)) + " {}" for _ in range(3))
        for _ in range(20)
    ]
    for number in range(count):
        # The copies lie far from their originals, in other shards.
        original = number if number % 10 < 8 else (number // 10 * 7919 % (count // 10)) * 10
        original += number % 10 == 9
        text = templates[original // 10 % 20].format(original, original % 977, original % 31)
        text += " again" * (number % 10 == 9)
        document = model["documents"][0] | {"start": 0, "end": len(text), "tokens": 300}
        sizes = {"tokens": 300, "text_bytes": len(text), "sections": [], "pages": []}
        yield model | sizes | {"id": f"{number:020}", "text": text, "documents": [document]}


def measure_dedup(home: Path, count: int) -> None:
    model = real_rows([ROOT / "examples/filings"], home / "real")[0]
    write_dataset(home / "many", invented_forms(model, count))
    run = measured("-m", "filingmill", "dedup", home / "many", "--workers", "2")
    print(f"{count:,} filings: {run.cpu_seconds:.0f} CPU seconds, {run.memory:,.0f} MB of memory")
    print((home / "many/reports/duplicates.json").read_text(encoding="utf-8"))


def main(job: str, count: str = "2000000") -> None:
    with tempfile.TemporaryDirectory() as home:
        if job == "derive":
            time_derive(Path(home))
        else:
            measure_dedup(Path(home), int(count))


if __name__ == "__main__":
    main(*sys.argv[1:])

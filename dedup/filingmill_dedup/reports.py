"""Results kept in a dataset's `reports/`, each with the hash of the manifest that it measured."""

import re
import shlex
from typing import Any

from filingmill_builder.base.files import json_bytes
lazy from filingmill_builder.dataset.folder import Dataset

type Record = dict[str, Any]

FORMAT_VERSION = 1
OVERLAP = re.compile(r"reports/overlap-[\w.-]+\.json")
DUPLICATES = "reports/duplicates.json"
CLUSTERS = "reports/duplicate-clusters.jsonl"
_FLAGS = frozendict(forms="--form", ciks="--cik", items="--item", dedup="--dedup --threshold")
_NAMES = ("id", "company", "form_type")
FACT_COLUMNS = [*_NAMES, "filing_date", "documents.list.element.file_name"]


def facts_of(row: Record) -> Record:
    """Return what names a filing in a report. A bare document has only a hash and a file name."""
    return {name: row[name] for name in _NAMES} | {
        "filing_date": row["filing_date"] and row["filing_date"].isoformat(),
        "file_name": row["documents"][0]["file_name"] if row["documents"] else None,
    }


def overlap_path(reference: str) -> str:
    slug = re.sub(r"[^\w.]+", "-", reference.lower())[:60].strip("-.")
    return f"reports/overlap-{slug or 'reference'}.json"


def recipe_flags(recipe: Record) -> str:
    """Return the options of `derive` that give a recorded recipe.

    >>> recipe_flags({"forms": ["10-K", "8-K"], "main_only": True})
    '--form 10-K,8-K --main-only'
    """
    words = []
    for name, value in recipe.items():
        words += _FLAGS.get(name, f"--{name.replace('_', '-')}").split()
        if value is not True:
            words.append(",".join(value) if isinstance(value, list | tuple) else str(value))
    return shlex.join(words)


def stamped(dataset: Dataset, kind: str, result: Record) -> Record:
    stamp = {"kind": kind, "format_version": FORMAT_VERSION}
    return stamp | {"manifest_sha256": dataset.manifest_sha256} | result


def write_report(dataset: Dataset, path: str, report: Record) -> None:
    dataset.store.write(path, json_bytes(report, indent=1))

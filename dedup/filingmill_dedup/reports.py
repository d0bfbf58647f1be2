"""Results kept in a dataset's `reports/`, each with the hash of the manifest that it measured."""

import re
from typing import Any

from filingmill_builder.base.files import json_bytes
from filingmill_builder.dataset.folder import Dataset

Record = dict[str, Any]

FORMAT_VERSION = 1
OVERLAP = re.compile(r"reports/overlap-[\w.-]+\.json")
DUPLICATES = "reports/duplicates.json"
CLUSTERS = "reports/duplicate-clusters.jsonl"


def overlap_path(reference: str) -> str:
    slug = re.sub(r"[^\w.]+", "-", reference.lower())[:60].strip("-.")
    return f"reports/overlap-{slug or 'reference'}.json"


def stamped(dataset: Dataset, kind: str, result: Record) -> Record:
    stamp = {"kind": kind, "format_version": FORMAT_VERSION}
    return stamp | {"manifest_sha256": dataset.manifest_sha256} | result


def write_report(dataset: Dataset, path: str, report: Record) -> None:
    dataset.store.write(path, json_bytes(report, indent=1))

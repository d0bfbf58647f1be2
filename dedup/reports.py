"""Results kept in a dataset's `reports/`, each with the hash of the manifest that it measured."""

from builder.dataset.folder import Dataset
from builder.files import json_bytes
from dedup.arrays import Record

FORMAT_VERSION = 1


def stamped(dataset: Dataset, kind: str, result: Record) -> Record:
    stamp = {"kind": kind, "format_version": FORMAT_VERSION}
    return stamp | {"manifest_sha256": dataset.manifest_sha256} | result


def write_report(dataset: Dataset, path: str, report: Record) -> None:
    dataset.store.write(path, json_bytes(report, indent=1))

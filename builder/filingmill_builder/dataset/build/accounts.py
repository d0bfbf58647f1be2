"""Accounting for every input: the counts, and the lists of failures and duplicates."""

import os
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from filingmill_builder.base.files import json_bytes
from filingmill_builder.dataset.build.entries import QUARANTINE, quarantine_stem
from filingmill_builder.dataset.build.index import Index
from filingmill_builder.dataset.build.summary import Problem
from filingmill_builder.dataset.store import Store

FAILURES = "failures.jsonl"
DUPLICATES = "duplicates.jsonl"

_PROBLEMS_KEPT = 100
_IDS_LISTED = 1000
_OURS = re.compile(rf"({QUARANTINE}/[\w-]+\.[0-9a-f]{{16}})\.(?:md|json)")
_KEPT = "id NOT IN withdrawn"
_NAMED = "file IN named"
# Of the inputs with one id, the first by rank and name stands for the row.
_REPEATS = f"""
    SELECT name, id FROM (
        SELECT name, id, row_number() OVER (PARTITION BY id ORDER BY rank, name) AS place
        FROM entries WHERE rank != '' AND {_KEPT}
    ) WHERE place > 1
    UNION ALL SELECT name, id FROM entries WHERE outcome = 'copy' AND {_KEPT}
    ORDER BY id, name
"""


def settle_accounts(store: Store, index: Index) -> dict[str, int]:
    """Write the lists, and count the filings found that gave no row of their own."""
    failures = (
        {"input": place.name, "outcome": verdict.outcome, "cause": verdict.cause}
        | ({"id": verdict.id} if verdict.id else {})
        for place, verdict in index.entries(f"outcome IN ('failed', 'quarantined') AND {_KEPT}")
    )
    _write_lines(store, FAILURES, failures)
    repeats = ({"input": name, "id": id_} for name, id_ in index.query(_REPEATS))
    _clear_quarantine(store, index)
    query = f"SELECT iif({_KEPT}, outcome, 'withdrawn'), count(*) FROM entries GROUP BY 1"
    return dict(index.query(query)) | {"duplicate": _write_lines(store, DUPLICATES, repeats)}


def quarantined_ids(index: Index) -> list[str]:
    query = f"SELECT DISTINCT id FROM entries WHERE outcome = 'quarantined' AND {_KEPT} ORDER BY id"
    return [id_ for (id_,) in islice(index.query(query), _IDS_LISTED)]


def named_outcomes(index: Index) -> dict[str, int]:
    return _named_counts(index, f"iif({_KEPT}, outcome, 'withdrawn')", "1")


def named_skipped(index: Index) -> dict[str, int]:
    return _named_counts(index, "cause", "outcome = 'skipped'")


def named_problems(index: Index) -> tuple[Problem, ...]:
    return tuple(
        Problem(place.name, outcome, verdict.cause)
        for outcome in ("failed", "quarantined", "no text", "incomplete")
        for place, verdict in islice(
            index.entries(f"outcome = ? AND {_KEPT} AND {_NAMED}", outcome), _PROBLEMS_KEPT
        )
    )


def _named_counts(index: Index, key: str, condition: str) -> dict[str, int]:
    query = f"SELECT {key}, count(*) FROM entries WHERE {condition} AND {_NAMED} GROUP BY 1"
    return dict(index.query(query))


def _write_lines(store: Store, path: str, records: Iterable[dict[str, Any]]) -> int:
    count = 0
    with store.scratch() as scratch:
        with open(os.path.join(scratch, path), "wb") as file:
            for record in records:
                file.write(json_bytes(record))
                count += 1
        store.put(file.name, path)
    return count


def _clear_quarantine(store: Store, index: Index) -> None:
    """Remove the text of what has since passed its audit, or been withdrawn."""
    held = {
        quarantine_stem(e.verdict) for e in index.entries(f"outcome = 'quarantined' AND {_KEPT}")
    }
    ours = filter(None, map(_OURS.fullmatch, store.files(QUARANTINE)))
    store.remove(*(match[0] for match in ours if match[1] not in held))

"""Accounting for every input, and the lists that a build leaves beside the dataset."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from filingmill_builder.dataset.build.index import Index
from filingmill_builder.dataset.build.ledger import QUARANTINE, quarantine_stem
from filingmill_builder.dataset.build.request import Problem
from filingmill_builder.dataset.editing import Row
from filingmill_builder.dataset.manifest import Manifest
from filingmill_builder.dataset.personal import masked, personal_numbers
from filingmill_builder.dataset.shards import read_rows
from filingmill_builder.dataset.store import Store
from filingmill_builder.sniff.saved import says_cut_off

FAILURES = "failures.jsonl"
DUPLICATES = "duplicates.jsonl"
PERSONAL_DATA = "personal_data.jsonl"

_PROBLEMS_KEPT = 100
_IDS_LISTED = 1000
_CONTEXT_BYTES = 80
_OURS = re.compile(rf"({QUARANTINE}/[\w-]+\.[0-9a-f]{{16}})\.(?:md|json)")
_OUT = "SELECT why FROM barred WHERE barred.id = entries.id AND why != 'duplicate'"
_KEPT = f"NOT EXISTS ({_OUT})"
_OUTCOME = f"iif(outcome = 'correction', outcome, coalesce(({_OUT}), outcome))"
_NAMED = "file IN (SELECT file FROM named)"
# Of the inputs with one id, the first by rank and name stands for the row.
_REPEATS = f"""
    SELECT name, id FROM (
        SELECT name, id, row_number() OVER (PARTITION BY id ORDER BY rank, name) AS place
        FROM entries WHERE rank != '' AND id NOT IN (SELECT id FROM barred)
    ) WHERE place > 1
    UNION ALL SELECT name, id FROM entries WHERE outcome = 'copy' AND {_KEPT}
    UNION ALL SELECT name, whole FROM entries JOIN barred USING (id) WHERE why = 'duplicate'
    ORDER BY id, name
"""


def settle_accounts(store: Store, index: Index, manifest: Manifest) -> dict[str, int]:
    """Write the lists, and count the filings found that gave no row of their own."""
    failures = (
        {"input": place.name, "outcome": verdict.outcome, "cause": verdict.cause}
        | ({"id": verdict.id} if verdict.id else {})
        for place, verdict in index.entries(f"outcome IN ('failed', 'quarantined') AND {_KEPT}")
    )
    store.write_lines(FAILURES, failures)
    if not store.write_lines(PERSONAL_DATA, _personal_places(store, index, manifest)):
        store.remove(PERSONAL_DATA)
    _clear_quarantine(store, index)
    repeats = ({"input": name, "id": id_} for name, id_ in index.query(_REPEATS))
    counts = dict(index.query(f"SELECT {_OUTCOME}, count(*) FROM entries GROUP BY 1"))
    return counts | {"duplicate": store.write_lines(DUPLICATES, repeats)}


def quarantined_ids(index: Index) -> list[str]:
    query = f"SELECT DISTINCT id FROM entries WHERE outcome = 'quarantined' AND {_KEPT} ORDER BY id"
    return index.column(f"{query} LIMIT {_IDS_LISTED}")


def of_named_inputs(index: Index) -> dict[str, Any]:
    """The fields of a Summary that tell what became of this build's inputs."""
    incomplete = index.entries(f"outcome = 'incomplete' AND {_KEPT} AND {_NAMED}")
    return {
        "outcomes": _named_counts(index, _OUTCOME, "1"),
        "skipped": _named_counts(index, "cause", "outcome = 'skipped'"),
        "formless": sum(_named_counts(index, "form", "form = ''").values()),
        "cut_off": sum(says_cut_off([verdict.cause]) for _, verdict in incomplete),
        "problems": tuple(
            Problem(place.name, outcome, verdict.cause)
            for outcome in ("failed", "quarantined", "no text", "incomplete")
            for place, verdict in islice(
                index.entries(f"outcome = ? AND {_KEPT} AND {_NAMED}", outcome), _PROBLEMS_KEPT
            )
        ),
    }


def _named_counts(index: Index, key: str, condition: str) -> dict[str, int]:
    query = f"SELECT {key}, count(*) FROM entries WHERE {condition} AND {_NAMED} GROUP BY 1"
    return dict(index.query(query))


def _personal_places(store: Store, index: Index, manifest: Manifest) -> Iterator[Row]:
    """Each personal number in a filing that the user has not decided on."""
    ids = set(index.column("SELECT id FROM rows WHERE flagged")).difference(manifest.accepted)
    for held, wanted in sorted(index.by_shard(ids), key=lambda pair: pair[0].path):
        for row in read_rows(store, held.path, ["id", "part", "text", "documents"]):
            if row["id"] in wanted:
                yield from _places_in(row)


def _places_in(row: Row) -> Iterator[Row]:
    """The report shows each number's surroundings, and never the number."""
    text = row["text"].encode()
    shown = masked(text)
    read = place = 0
    for start, end, kind in personal_numbers(text):
        read, place = start, place + len(text[read:start].decode())
        within = (each for each in row["documents"] if each["start"] <= place < each["end"])
        document = next(within, None)
        context = shown[max(start - _CONTEXT_BYTES, 0) : end + _CONTEXT_BYTES // 2]
        yield {
            "id": row["id"],
            "document": document and (document["file_name"] or str(document["number"])),
            "kind": kind,
            "part": row["part"],
            "start": place,
            "end": place + len(text[start:end].decode()),
            "context": " ".join(context.decode("utf-8", "ignore").split()),
        }


def _clear_quarantine(store: Store, index: Index) -> None:
    """Remove the text of what has since passed its audit, or been withdrawn."""
    held = {
        quarantine_stem(e.verdict) for e in index.entries(f"outcome = 'quarantined' AND {_KEPT}")
    }
    ours = filter(None, map(_OURS.fullmatch, store.files(QUARANTINE)))
    store.remove(*(match[0] for match in ours if match[1] not in held))

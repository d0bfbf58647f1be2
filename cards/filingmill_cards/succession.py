"""Whether a folder may take the place of what is live on the Hub, and what would go if it did.

A folder continues the live dataset if it once was that very snapshot. It may then correct, mask,
withdraw and restore filings. Any other folder must hold every live filing unchanged, and every
withdrawal.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from posixpath import dirname

from filingmill_builder.dataset.filters import has_filters
from filingmill_builder.dataset.folder import Dataset, open_dataset
from filingmill_builder.dataset.manifest import KIND as DATASET
from filingmill_builder.dataset.manifest import MANIFEST, Manifest, parse_manifest
from filingmill_cards.draft import Record, read_lines
from filingmill_cards.hub import Repository
from filingmill_cards.markup import counted, some, visible
from filingmill_cards.parcel import Parcel, is_bulk, is_data, is_ours
from filingmill_cards.releases import Release, read_releases
from filingmill_forecast_bench import sets as forecast
from filingmill_ocr_bench import sets as ocr

_KEY = ["id", "part", "complete"]
_CONTENT = ["text", "form_type", "company", "cik", "sic", "filers", "filing_date", "period"]


@dataclass
class Succession:
    """`losses` says what would go, in phrases. The counts are of filings, or None if unknown."""

    losses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    added: int | None = None
    withdrawn: int | None = None
    erases_text: bool = False


def compare(parcel: Parcel, hub: Repository, releases: list[Release]) -> Succession:
    """Compare the folder with the live repository, whose `releases` these are."""
    if parcel.kind != DATASET:
        return Succession(list(_losses_of_set(parcel, hub, releases)))
    dataset = open_dataset(parcel.store.name)
    ours, stored = dataset.manifest, hub.read(MANIFEST)
    live = parse_manifest(stored, hub.name) if stored else Manifest(ours.settings)
    continues = not stored or dataset.continues(hashlib.sha256(stored).hexdigest())
    going = _going(hub, live, ours, releases, continues)
    gone, changed = _differences(dataset, going, compare_content=not continues)
    withdrawn = set(ours.withdrawn)
    # A copy that was cut short gives way to the whole one, which may have another id.
    lost = [id_ for id_, whole in gone.items() if id_ not in withdrawn and (whole or not continues)]
    returning = {each.name for each in live.withdrawals if each.id not in withdrawn}
    returning -= {each.name for each in ours.withdrawals}
    result = Succession(
        added=max(_filings(ours) - _filings(live) + len(gone), 0),
        withdrawn=len(withdrawn & gone.keys()),
    )
    # A recipe, or a filter after a correction, drops filings by design.
    if lost and stored and continues and (ours.parent or has_filters(ours.settings)):
        result.warnings.append(f"this removes {_named(lost, 'filing')}, no longer selected")
    elif lost:
        result.losses.append(f"remove {_named(lost, 'filing')}")
    if changed:
        result.losses.append(f"change the text or facts of {_named(changed, 'filing')}")
    if returning and continues:
        result.warnings.append(f"this undoes {_named(returning, 'withdrawal')}")
    elif returning:
        result.losses.append(f"undo {_named(returning, 'withdrawal')}")
    result.erases_text = bool(result.withdrawn or (stored and _edited(ours) - _edited(live)))
    if result.losses:
        result.losses[-1] += f". The Hub has {_filings(live):,} and this folder {_filings(ours):,}"
    return result


def _going(
    hub: Repository, live: Manifest, ours: Manifest, releases: list[Release], continues: bool
) -> dict[str, Repository]:
    """Return the live shards that this folder lacks, each with a revision that holds it."""
    going = {path: hub for path in hub.files("data") if is_ours(DATASET, path)}
    # A publish that was cut short has replaced shards that the live manifest still lists.
    if (missing := {shard.path for shard in live.shards} - going.keys()) and releases:
        tagged = Repository(hub.name, releases[-1].tag)
        going |= dict.fromkeys(missing & tagged.files("data").keys(), tagged)
    # Shards that were only merged or migrated add up as before, and need not be read.
    before, after = _totals(live), _totals(ours)
    repacked = {name for name in before if continues and before[name] == after.get(name)}
    kept = {shard.path for shard in ours.shards}
    return {p: going[p] for p in sorted(going) if p not in kept and dirname(p) not in repacked}


def _differences(
    dataset: Dataset, going: dict[str, Repository], compare_content: bool
) -> tuple[dict[str, bool], list[str]]:
    """Return the ids in `going` that `dataset` lacks (with `complete`), and those it changes."""
    gone: dict[str, bool] = {}
    changed: set[str] = set()
    withdrawn = set(dataset.manifest.withdrawn)
    paths = [shard.path for shard in dataset.manifest.shards]
    # A year at a time, so that memory holds the ids of one.
    for folder in dict.fromkeys(map(dirname, going)):
        theirs = {path: going[path] for path in going if dirname(path) == folder}
        ours = [path for path in paths if dirname(path) == folder]
        live = {row["id"]: row["complete"] for row in _live_rows(theirs, _KEY)}
        for row in _rows(dataset, ours, ["id"]):
            live.pop(row["id"], None)
        gone |= live
        if compare_content and gone.keys() <= withdrawn:
            before = set(map(_fingerprint, _live_rows(theirs, _KEY + _CONTENT)))
            before.difference_update(map(_fingerprint, _rows(dataset, ours, _KEY + _CONTENT)))
            changed |= {id_ for id_, _ in before} - withdrawn
    # A correction may move a filing to another year.
    for row in _rows(dataset, paths if gone else [], ["id"]):
        if gone.pop(row["id"], None) is not None and compare_content:
            changed.add(row["id"])
    return gone, sorted(changed)


def _live_rows(shards: dict[str, Repository], columns: list[str]) -> Iterator[Record]:
    return (row for path, revision in shards.items() for row in revision.rows(path, columns))


def _rows(dataset: Dataset, paths: list[str], columns: list[str]) -> Iterator[Record]:
    return (row for path in paths for row in dataset.rows(columns, path))


def _fingerprint(row: Record) -> tuple[str, int]:
    return row["id"], hash(repr([row[name] for name in _KEY + _CONTENT]))


def _totals(manifest: Manifest) -> dict[str, Counter[str]]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for shard in manifest.shards:
        totals[dirname(shard.path)].update(filings=shard.filings, tokens=shard.tokens)
    return totals


def _losses_of_set(parcel: Parcel, hub: Repository, releases: list[Release]) -> Iterator[str]:
    """A set may gain items. Only the folder that published its last review may change that."""
    listing, noun = (
        (ocr.METADATA, "table") if parcel.kind == ocr.KIND else (forecast.TARGETS, "target")
    )
    adds, deletes = parcel.changes(hub)
    replaced = [entry.path for entry in adds if entry.path in hub.files() and is_data(entry.path)]
    for path in {listing, forecast.ANSWERS}.intersection(replaced):
        ours = {item["id"]: item for item in read_lines(parcel.store, path)}
        if lost := [item["id"] for item in read_lines(hub, path) if ours.get(item["id"]) != item]:
            yield f"remove or change {_named(lost, noun)} in {path}"
    reviewed = [path for path in replaced if path.endswith((forecast.REVIEW, "/questions.json"))]
    if files := [path for path in deletes + replaced if is_bulk(path) and path not in reviewed]:
        yield f"remove or change {_named(files, 'file')}"
    known = {release.snapshot for release in read_releases(parcel.store)}
    if reviewed and releases and releases[-1].snapshot and releases[-1].snapshot not in known:
        yield "undo a review of its questions that was published from elsewhere"


def _edited(manifest: Manifest) -> set[str]:
    """Return the names of the filings that were masked, and of the documents withdrawn."""
    return {*manifest.masked, *(each.name for each in manifest.withdrawals if each.document)}


def _filings(manifest: Manifest) -> int:
    return sum(shard.filings for shard in manifest.shards)


def _named(names: Iterable[str], noun: str) -> str:
    listed = sorted(map(visible, names))
    return f"{counted(len(listed), noun)} ({some(listed)})"

"""Bringing the index up to what is stored, and finding the inputs that are left to do."""

import os
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

from filingmill_builder.base.errors import InputError, SetupError
from filingmill_builder.base.progress import progress_bar
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.build.converting import Work
from filingmill_builder.dataset.build.index import Index
from filingmill_builder.dataset.build.ledger import (
    Entry,
    Verdict,
    hashed,
    list_ledger,
    next_round,
    read_entries,
    write_entries,
)
from filingmill_builder.dataset.build.request import Request
from filingmill_builder.dataset.build.rows import Recipe, key_of, release, sha256_of, shown_name
from filingmill_builder.dataset.build.runners import Backlog
from filingmill_builder.dataset.filters import excludes
from filingmill_builder.dataset.manifest import Manifest
from filingmill_builder.dataset.shards import family_on, list_shards, parse_path, read_filings
from filingmill_builder.dataset.store import Store
from filingmill_builder.inputs import Input, inputs_in

_KEY_COLUMNS = [
    *("id", "text_bytes", "converter_version", "complete", "accepted", "source_sha256"),
    "audit.words",
    *(f"documents.list.element.{name}" for name in ("file_name", "source_format")),
]
_REVISION_COLUMNS = ["documents.list.element.number", "corrected", "has_personal_data"]
_MOVED_AT_ONCE = 50_000


def catch_up(store: Store, index: Index, progress: bool = False) -> None:
    """Read whatever is stored that the index has not been told of."""
    known = index.ledgers | {held.path for held in index.shards.values()}
    with progress_bar(None, "records read", progress) as bar:
        for path in list_ledger(store):
            if path not in known:
                for entries in read_entries(store, path):
                    index.record(path, entries)
                    bar.update(len(entries))
        for path in list_shards(store):
            if path not in known:
                more = _REVISION_COLUMNS if family_on(parse_path(path)[0]) else []
                keys = [key_of(parts) for parts in read_filings(store, path, _KEY_COLUMNS + more)]
                index.add_shard(path, keys)
                bar.update(len(keys))


def refuse_missing_shards(store: Store, manifest: Manifest) -> None:
    """With no ledger, as in a download, nothing could tell which filings are gone."""
    if manifest.finished and not list_ledger(store):
        present = list_shards(store)
        for shard in manifest.shards:
            if shard.path not in present:
                raise SetupError(
                    f"{store.name}: {shard.path} is missing: put it back, or build in a new folder"
                )


def name_files(store: Store, index: Index, files: Iterable[Input], progress: bool) -> None:
    """Note the files of this build."""
    with progress_bar(None, "files found", progress) as bar:
        for file in files:
            bar.update()
            if not file.stamp and file.size:  # a pipe, whose bytes are new each time
                file = replace(file, stamp=os.urandom(8).hex())
            if not store.holds(file.location):
                name = shown_name(file).rpartition("/")[2]
                values = (hashed(file.location), str(file.size), name, pickle.dumps(file))
                index.query("INSERT OR IGNORE INTO named VALUES (?, ?, ?, ?)", *values)


def follow_moved_files(store: Store, index: Index) -> None:
    """A new file with the name and the bytes of one that is not named now takes over its entries.

    So inputs that were moved or copied are neither converted nor counted again.
    """
    moved: list[Entry] = []
    for key, file, old_keys in _namesakes(index):
        for old_key in old_keys:
            entries = list(index.entries("file = ?", old_key, order="member"))
            if entries and _is_same_file(store, file, entries):
                index.query("DELETE FROM entries WHERE file = ?", old_key)
                moved += [
                    Entry(
                        place._replace(file=key, stamp=file.stamp),
                        verdict._replace(moved_from=old_key),
                    )
                    for place, verdict in entries
                ]
                break
        if len(moved) >= _MOVED_AT_ONCE:
            index.record(write_entries(store, next_round(store), moved), moved)
            moved = []
    if moved:
        index.record(write_entries(store, next_round(store), moved), moved)


def plan(request: Request, index: Index) -> Backlog:
    """Queue the named files that have work left in them."""
    lost = set(index.column("SELECT id FROM lost"))
    index.query("DELETE FROM queue")
    count = size = 0
    for key, stored in index.query("SELECT file, input FROM named ORDER BY rowid"):
        file = pickle.loads(stored)
        entries = list(index.entries("(file, stamp) = (?, ?)", key, file.stamp, order="member"))
        done = frozenset(p.member for p, v in entries if v.id not in lost and _stands(request, v))
        if not (entries and entries[-1].place.last and len(done) == entries[-1].place.member + 1):
            index.query("INSERT INTO queue VALUES (?)", pickle.dumps(Work(file, key, done)))
            count, size = count + 1, size + file.size
    works = (pickle.loads(work) for (work,) in index.query("SELECT work FROM queue"))
    return Backlog(works, count, size)


def is_wanted_now(recipe: Recipe, verdict: Verdict) -> bool:
    """Whether the filters may take an input that they once left out. Format 1 kept no facts."""
    if verdict.form is None or verdict.id in recipe.admitted:
        return True
    return not excludes(recipe.settings, verdict.form, verdict.day)


def _stands(request: Request, verdict: Verdict) -> bool:
    if verdict.passing or (request.redo and release(verdict.version) < release(VERSION)):
        return False
    if verdict.outcome == "filtered":
        return not is_wanted_now(request.recipe, verdict)
    if request.retry and verdict.outcome in ("incomplete", "no text"):
        # An engine may have failed, or run out of budget.
        return request.recipe.options.ocr is None
    return not (request.retry and verdict.outcome in ("failed", "quarantined"))


def _namesakes(index: Index) -> Iterator[tuple[str, Input, list[str]]]:
    """Each file with no entries, and the files not named now that had its size and name."""
    index.query("CREATE INDEX named_by_size ON named (size)")
    index.query(
        """CREATE TABLE namesakes AS
        SELECT named.file, input, group_concat(old.file, ' ') AS olds FROM entries AS old
        CROSS JOIN named ON size = iif(stamp = '', '0', substr(stamp, 1, instr(stamp, ':') - 1))
        WHERE member = 0 AND old.file NOT IN (SELECT file FROM named)
        AND instr('/' || old.name || '/', '/' || named.name || '/')
        AND NOT EXISTS (SELECT 1 FROM entries WHERE entries.file = named.file)
        GROUP BY named.file"""
    )
    for key, stored, old_keys in index.query("SELECT * FROM namesakes"):
        yield key, pickle.loads(stored), old_keys.split()


def _is_same_file(store: Store, file: Input, entries: list[Entry]) -> bool:
    """Compare each member's hash or, where the file has kept its time too, the first's."""
    if not entries[-1].place.last:
        return False
    with store.scratch() as scratch:
        for found, entry in zip_longest(inputs_in(file, scratch), entries):
            if found is None or entry is None:
                return False
            if entry.verdict.digest:
                if _digest(found) != entry.verdict.digest:
                    return False
                if file.stamp == entry.place.stamp:
                    break
            found.discard()
    return True


def _digest(found: Input) -> str:
    try:
        with found.open() as body:
            return sha256_of(body)[:16]
    except InputError:
        return ""

"""What a build knows of inputs and rows, in a temporary database, so that memory stays flat."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from filingmill_builder.dataset.build.ledger import Entry, Place, Verdict
from filingmill_builder.dataset.build.rows import RowKey
from filingmill_builder.dataset.shards import parse_path
from filingmill_builder.parse.submission.corrections import Correction, Listed
from filingmill_builder.sniff.saved import says_cut_off

_FIELDS = (*Place._fields, *Verdict._fields)
_KEY = ", ".join(RowKey._fields)
_TABLES = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -16000;
    -- The latest entry of each input, and the best row of each id.
    CREATE TABLE entries ({", ".join(_FIELDS)}, PRIMARY KEY (file, stamp, member)) WITHOUT ROWID;
    CREATE TABLE rows ({_KEY}, shard, PRIMARY KEY (id)) WITHOUT ROWID;
    CREATE INDEX rows_by_shard ON rows (shard);
    -- These two outlast the entries that they came from.
    CREATE TABLE corrections (id, json, PRIMARY KEY (id, json)) WITHOUT ROWID;
    CREATE TABLE starts (id PRIMARY KEY, prefixes, cut) WITHOUT ROWID;
    CREATE INDEX starts_by_prefixes ON starts (prefixes);
    -- Rows whose input has since given another, and ids that their input no longer has.
    CREATE TABLE outdated (id, rank, PRIMARY KEY (id, rank)) WITHOUT ROWID;
    CREATE TABLE renamed (id PRIMARY KEY) WITHOUT ROWID;
    -- Ids that may have no row, as `withdrawn`, `filtered`, or a `duplicate` of `whole`.
    CREATE TABLE barred (id PRIMARY KEY, why, whole) WITHOUT ROWID;
    -- Ids whose row is gone, and those with a PDF, an HWP or a correction not yet looked at.
    CREATE TABLE lost (id PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE fresh (id PRIMARY KEY) WITHOUT ROWID;
    -- The files of this build, and those that are left to do.
    CREATE TABLE named (file UNIQUE, size, name, input);
    CREATE TABLE queue (work);
    BEGIN;
"""
_OTHER_STAMP = "FROM entries WHERE file = ?1 AND stamp {} ?2"


@dataclass(slots=True)
class Held:
    """A shard that was written with `filings`, of which `kept` are still the best of their ids."""

    number: int
    path: str
    shelf: str
    pending: bool
    filings: int = 0
    kept: int = 0
    text_bytes: int = 0

    @property
    def is_format_1(self) -> bool:
        return self.shelf.endswith("/")


class Index:
    """The ledger and the shards' keys, as tables to query."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", isolation_level=None)  # a file with no name
        self._db.executescript(_TABLES)
        self._numbers = count()
        # For each id, by the digest of the source: the files that are cut off, and the times at
        # which the SEC sent the whole filing again.
        self._cut: dict[str, set[str]] = {}
        self._reissued: dict[str, dict[str, int]] = {}
        self.shards: dict[int, Held] = {}
        self.ledgers: set[str] = set()

    def close(self) -> None:
        self._db.close()

    def query(self, sql: str, *values: object) -> Iterator[Any]:
        return self._db.execute(sql, values)

    def column(self, sql: str, *values: object) -> list[Any]:
        return [value for (value,) in self._db.execute(sql, values)]

    def record(self, ledger: str, entries: list[Entry]) -> None:
        """Add entries of one round, in place of any of the same input or of its file as it was."""
        self.ledgers.add(ledger)
        run = self._db.executemany
        stamps = {(place.file, place.stamp) for place, _ in entries}
        for other in (_OTHER_STAMP.format("<"), _OTHER_STAMP.format(">")):
            run(f"INSERT OR IGNORE INTO outdated SELECT id, rank {other} AND rank != ''", stamps)
            run(f"DELETE {other}", stamps)
        run("DELETE FROM entries WHERE file = ?", {(v.moved_from,) for _, v in entries})
        run(
            "INSERT OR IGNORE INTO outdated SELECT id, rank FROM entries"
            " WHERE (file, stamp, member) = (?, ?, ?) AND version != ? AND rank != ''",
            [(*p[:3], v.version) for p, v in entries if v.rank],
        )
        # The same bytes may now give another id, or be known for no filing at all.
        run(
            "INSERT OR IGNORE INTO renamed SELECT id FROM entries WHERE rank != ''"
            " AND (file, stamp, member, digest) = (?, ?, ?, ?) AND (id != ? OR ?)",
            [
                (*p[:3], v.digest, v.id, not v.rank)
                for p, v in entries
                if v.rank or v.outcome in ("copy", "skipped", "correction")
            ],
        )
        marks = ", ".join("?" * len(_FIELDS))
        run(f"INSERT OR REPLACE INTO entries VALUES ({marks})", [(*p, *v) for p, v in entries])
        run("DELETE FROM outdated WHERE (id, rank) = (?, ?)", [(v.id, v.rank) for _, v in entries])
        for _, verdict in entries:
            self._note(verdict)

    def entries(self, condition: str, *values: object, order: str = "name") -> Iterator[Entry]:
        """The entries that meet an SQL condition."""
        query = f"SELECT * FROM entries WHERE {condition} ORDER BY {order}, digest"
        return map(Entry.of, self._db.execute(query, values))

    def corrections(self) -> Iterator[list[Correction]]:
        """The corrections of each filing that has any, oldest first."""
        for id_ in self.column("SELECT DISTINCT id FROM corrections"):
            yield self.corrections_of(id_)

    def corrections_of(self, id_: str) -> list[Correction]:
        stored = self.column("SELECT json FROM corrections WHERE id = ?", id_)
        return sorted(map(_correction, stored))

    def add_shard(self, path: str, keys: list[RowKey], revised: bool = False) -> None:
        """Take each row of a shard that is `revised`, or better than the one known for its id."""
        held = next((held for held in self.shards.values() if held.path == path), None)
        held = held or self._hold(path, len(keys))  # The same rows may be stored twice.
        for key in keys:
            known = next(self.query(f"SELECT {_KEY}, shard FROM rows WHERE id = ?", key.id), None)
            if known:
                rival, rival_key = self.shards[known[-1]], RowKey(*known[:-1])
                if not revised and self._standing(key, held) >= self._standing(rival_key, rival):
                    continue
                rival.kept -= 1
                rival.text_bytes -= rival_key.text_bytes
            self.query(f"REPLACE INTO rows VALUES ({'?, ' * len(key)} ?)", *key, held.number)
            held.kept += 1
            held.text_bytes += key.text_bytes

    def merge_shards(self, sources: list[Held], path: str, filings: int) -> None:
        """Note that the `filings` kept in `sources` were written to `path`."""
        held = self._hold(path, filings)
        for source in sources:
            held.kept += source.kept
            held.text_bytes += source.text_bytes
            del self.shards[source.number]
            self.query("UPDATE rows SET shard = ? WHERE shard = ?", held.number, source.number)

    def kept_in(self, held: Held) -> list[RowKey]:
        found = self.query(f"SELECT {_KEY} FROM rows WHERE shard = ?", held.number)
        return [RowKey(*values) for values in found]

    def key_of(self, id_: str) -> RowKey | None:
        found = next(self.query(f"SELECT {_KEY} FROM rows WHERE id = ?", id_), None)
        return RowKey(*found) if found else None

    def by_shard(self, ids: Iterable[str]) -> list[tuple[Held, set[str]]]:
        """Each shard that has rows of these filings, with their ids."""
        wanted: dict[int, set[str]] = defaultdict(set)
        for id_ in ids:
            for number in self.column("SELECT shard FROM rows WHERE id = ?", id_):
                wanted[number].add(id_)
        return [(self.shards[number], wanted[number]) for number in sorted(wanted)]

    def bar(self, withdrawn: Iterable[str], filtered: Iterable[str]) -> None:
        """Keep these filings out, and each that is only the start of another, and no others."""
        self.query("DELETE FROM barred")
        insert = "INSERT OR IGNORE INTO barred VALUES (?, ?, ?)"
        self._db.executemany(insert, [(id_, "withdrawn", None) for id_ in withdrawn])
        self._db.executemany(insert, [(id_, "filtered", None) for id_ in filtered])
        self._db.executemany(insert, [(id_, "duplicate", whole) for id_, whole in self._wholes()])

    def drop_unwanted(self) -> None:
        """Drop the rows that are barred, and those that no input stands for any longer."""
        self._drop("id IN (SELECT id FROM barred)")
        if self.column("SELECT 1 FROM renamed LIMIT 1"):
            self._drop("id IN renamed AND id NOT IN (SELECT id FROM entries WHERE rank != '')")

    def note_lost_rows(self, restored: list[str]) -> None:
        """An input whose row is gone, or lacks a `restored` document, is to be done again."""
        self.query("DELETE FROM lost")
        self._db.executemany("INSERT INTO lost VALUES (?)", zip(restored))
        self.query(
            "INSERT OR IGNORE INTO lost SELECT id FROM entries WHERE rank != ''"
            " AND id NOT IN (SELECT id FROM rows) AND id NOT IN (SELECT id FROM barred)"
        )

    def _drop(self, condition: str) -> None:
        for number, size in self.query(f"SELECT shard, text_bytes FROM rows WHERE {condition}"):
            self.shards[number].kept -= 1
            self.shards[number].text_bytes -= size
        self.query(f"DELETE FROM rows WHERE {condition}")

    def _note(self, verdict: Verdict) -> None:
        id_, is_cut = verdict.id, bool(verdict.rank and says_cut_off([verdict.cause]))
        if is_cut:
            self._cut.setdefault(id_, set()).add(verdict.digest)
        if verdict.prefixes:
            self.query("REPLACE INTO starts VALUES (?, ?, ?)", id_, verdict.prefixes, is_cut)
        if verdict.likeness or verdict.correction:
            self.query("INSERT OR IGNORE INTO fresh VALUES (?)", id_)
        if verdict.correction:
            self.query("REPLACE INTO corrections VALUES (?, ?)", id_, verdict.correction)
            if (correction := _correction(verdict.correction)).has_text:
                self._reissued.setdefault(id_, {})[verdict.digest] = int(correction.time)

    def _wholes(self) -> Iterator[tuple[str, str]]:
        """Each file that is cut off, with the whole or longest file that starts as it does."""
        longest = (
            "SELECT id FROM starts WHERE prefixes >= ?1 AND prefixes < ?1 || '~'"
            " ORDER BY cut, length(prefixes) DESC, id LIMIT 1"
        )
        for id_, prefixes in list(self.query("SELECT id, prefixes FROM starts WHERE cut")):
            if (whole := self.column(longest, prefixes)[0]) != id_:
                yield id_, whole

    def _hold(self, path: str, filings: int) -> Held:
        shelf, _, pending = parse_path(path)
        held = Held(next(self._numbers), path, shelf, pending, filings)
        self.shards[held.number] = held
        return held

    def _standing(self, key: RowKey, held: Held) -> tuple[object, ...]:
        """The lesser wins. A file that is cut off never replaces a whole one, even at its path.

        Then the SEC's latest issue wins, and a row whose input has since given another gives way.
        A row that has all its documents wins over its own revision, which can be made from it.
        """
        issues = self._reissued.get(key.id, {}).items()
        return (
            any(digest in key.rank for digest in self._cut.get(key.id, ())),
            -max((time for digest, time in issues if digest in key.rank), default=0),
            bool(self.column("SELECT 1 FROM outdated WHERE (id, rank) = (?, ?)", *key[:2])),
            key.rank,
            key.withdrawn_documents,
            held.pending,
        )


def _correction(stored: str) -> Correction:
    *fields, documents = json.loads(stored)
    return Correction._make([*fields, [Listed(*document) for document in documents]])

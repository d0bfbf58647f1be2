"""What a build knows of inputs and rows, in a temporary database, so that memory stays flat."""

import pickle
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from filingmill_builder.dataset.build.entries import Entry, Place, RowKey, Verdict
from filingmill_builder.dataset.shards import parse_path

_FIELDS = (*Place._fields, *Verdict._fields)
_TABLES = f"""
    PRAGMA journal_mode = OFF;
    PRAGMA cache_size = -16000;
    CREATE TABLE entries ({", ".join(_FIELDS)}, PRIMARY KEY (file, stamp, member)) WITHOUT ROWID;
    CREATE TABLE rows (id PRIMARY KEY, rank, text_bytes, parts, shard) WITHOUT ROWID;
    CREATE INDEX rows_by_shard ON rows (shard);
    CREATE TABLE outdated (id, rank, PRIMARY KEY (id, rank)) WITHOUT ROWID;
    CREATE TABLE renamed (id PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE withdrawn (id PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE lost (id PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE fresh (id PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE named (file PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE queue (task);
    BEGIN;
"""
_OTHER_STAMP = "FROM entries WHERE file = ?1 AND stamp {} ?2"


@dataclass(slots=True)
class Held:
    """A shard that was written with `filings`, of which `kept` are still the best of their ids."""

    number: int
    path: str
    pending: bool
    filings: int = 0
    kept: int = 0
    text_bytes: int = 0


class Index:
    """`entries` has the latest entry of each input, and `rows` the best row of each id.

    The other tables hold rows whose input has since given another (`outdated`), ids that their
    input no longer has (`renamed`), ids whose shard is gone (`lost`), PDFs and HWPs that are yet to
    be compared (`fresh`), the files of this build (`named`) and those left to do (`queue`).
    """

    def __init__(self, withdrawn: Collection[str]) -> None:
        self._db = sqlite3.connect("", isolation_level=None)  # a file with no name
        self._db.executescript(_TABLES)
        self._db.executemany("INSERT INTO withdrawn VALUES (?)", zip(withdrawn))
        self._withdrawn = set(withdrawn)
        self._numbers = count()
        self.shards: dict[int, Held] = {}
        self.ledgers: set[str] = set()
        self.withdrawn_met: set[str] = set()

    def close(self) -> None:
        self._db.close()

    def record(self, ledger: str, entries: list[Entry]) -> None:
        """Add entries of one round, in place of any of the same input or of its file as it was."""
        self.ledgers.add(ledger)
        self.withdrawn_met |= self._withdrawn & {verdict.id for _, verdict in entries}
        run = self._db.executemany
        stamps = {(place.file, place.stamp) for place, _ in entries}
        for other in (_OTHER_STAMP.format("<"), _OTHER_STAMP.format(">")):
            run(f"INSERT OR IGNORE INTO outdated SELECT id, rank {other} AND rank != ''", stamps)
            run(f"DELETE {other}", stamps)
        run(
            "INSERT OR IGNORE INTO outdated SELECT id, rank FROM entries"
            " WHERE (file, stamp, member) = (?, ?, ?) AND version != ? AND rank != ''",
            [(*p[:3], v.version) for p, v in entries if v.rank],
        )
        run(
            "INSERT OR IGNORE INTO renamed SELECT id FROM entries"
            " WHERE (file, stamp, member, digest) = (?, ?, ?, ?) AND id != ? AND rank != ''",
            [(*p[:3], v.digest, v.id) for p, v in entries if v.rank or v.outcome == "copy"],
        )
        run("INSERT OR IGNORE INTO fresh VALUES (?)", [(v.id,) for _, v in entries if v.likeness])
        marks = ", ".join("?" * len(_FIELDS))
        run(f"INSERT OR REPLACE INTO entries VALUES ({marks})", [(*p, *v) for p, v in entries])
        run("DELETE FROM outdated WHERE (id, rank) = (?, ?)", [(v.id, v.rank) for _, v in entries])

    def entries(self, condition: str, *values: object, order: str = "name") -> Iterator[Entry]:
        """The entries that meet an SQL condition."""
        query = f"SELECT * FROM entries WHERE {condition} ORDER BY {order}, digest"
        return map(Entry.of, self._db.execute(query, values))

    def query(self, sql: str, *values: object) -> Iterator[Any]:
        return self._db.execute(sql, values)

    def add_shard(self, path: str, keys: Iterable[RowKey]) -> None:
        """Take each row of a shard that is better than the one known for its id."""
        if any(held.path == path for held in self.shards.values()):
            return  # The same rows were stored twice.
        held = self._hold(path)
        for key in keys:
            held.filings += 1
            if key.id in self._withdrawn:
                self.withdrawn_met.add(key.id)
            elif self._beats_known(key, held):
                self._db.execute("REPLACE INTO rows VALUES (?, ?, ?, ?, ?)", (*key, held.number))
                held.kept += 1
                held.text_bytes += key.text_bytes

    def merge_shards(self, sources: list[Held], path: str, filings: int) -> None:
        """Note that the `filings` kept in `sources` were written to `path`."""
        held = self._hold(path)
        held.filings = filings
        for source in sources:
            held.kept += source.kept
            held.text_bytes += source.text_bytes
            del self.shards[source.number]
            self.query("UPDATE rows SET shard = ? WHERE shard = ?", held.number, source.number)

    def kept_in(self, held: Held) -> list[RowKey]:
        found = self.query(
            "SELECT id, rank, text_bytes, parts FROM rows WHERE shard = ?", held.number
        )
        return [RowKey(*values) for values in found]

    def shard_of(self, id_: str) -> Held:
        return self.shards[next(self.query("SELECT shard FROM rows WHERE id = ?", id_))[0]]

    def forget_lost_rows(self) -> None:
        """An input whose row is gone, with a shard that the user deleted, is to be done again."""
        rowless = "FROM entries WHERE rank != '' AND id NOT IN (SELECT id FROM rows)"
        self.query(f"INSERT OR IGNORE INTO lost SELECT id {rowless} AND id NOT IN withdrawn")
        if next(self.query("SELECT 1 FROM lost"), None):
            self.query(f"DELETE {rowless} AND id IN lost")

    def still_lost(self) -> int:
        query = "SELECT count(*) FROM lost WHERE id NOT IN (SELECT id FROM entries)"
        return int(next(self.query(query))[0]) if next(self.query("SELECT 1 FROM lost"), 0) else 0

    def drop_renamed(self) -> None:
        """Drop each row whose input now stands under another id, unless some input still has it."""
        if next(self.query("SELECT 1 FROM renamed"), None):
            standing = "SELECT id FROM entries WHERE rank != ''"
            gone = f"FROM rows WHERE id IN renamed AND id NOT IN ({standing})"
            for (number,) in self.query(f"SELECT shard {gone}"):
                self.shards[number].kept -= 1
            self.query(f"DELETE {gone}")

    def name(self, file: str) -> bool:
        """Mark a file as an input of this build. False if it is so already."""
        return self._db.execute("INSERT OR IGNORE INTO named VALUES (?)", (file,)).rowcount == 1

    def enqueue(self, task: object) -> None:
        self.query("INSERT INTO queue VALUES (?)", pickle.dumps(task))

    def queued(self) -> Iterator[Any]:
        return (pickle.loads(task) for (task,) in self.query("SELECT task FROM queue"))

    def _hold(self, path: str) -> Held:
        held = Held(next(self._numbers), path, parse_path(path)[2])
        self.shards[held.number] = held
        return held

    def _beats_known(self, key: RowKey, held: Held) -> bool:
        known = next(self.query("SELECT rank, shard FROM rows WHERE id = ?", key.id), None)
        if known is None:
            return True
        rank, rival = known[0], self.shards[known[1]]
        if self._standing(key.id, key.rank, held) >= self._standing(key.id, rank, rival):
            return False
        rival.kept -= 1
        return True

    def _standing(self, id_: str, rank: str, held: Held) -> tuple[bool, str, bool]:
        """A row whose input has since given another gives way, and a tie moves nothing."""
        outdated = self.query("SELECT 1 FROM outdated WHERE (id, rank) = (?, ?)", id_, rank)
        return next(outdated, None) is not None, rank, held.pending

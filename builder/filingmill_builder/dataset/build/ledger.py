"""The ledger: what became of each input, as gzipped JSON Lines that are replayed in name order."""

import gzip
import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any, Literal, NamedTuple

from filingmill_builder.base.errors import SetupError
from filingmill_builder.base.version import VERSION
from filingmill_builder.dataset.store import LEDGER, Store

QUARANTINE = "quarantine"
_AT_ONCE = 4096

type Outcome = Literal[
    "converted",
    "incomplete",
    "no text",
    "copy",
    "correction",
    "filtered",
    "skipped",
    "quarantined",
    "failed",
]


class Place(NamedTuple):
    """Where an input lies: `file` is a hash of the path, which is never stored.

    `member` counts an archive's inputs from 0, and `last` marks the one that ends it.
    """

    file: str
    stamp: str
    member: int
    last: bool
    name: str


class Verdict(NamedTuple):
    """What became of an input. It gave a row if it has a `rank`.

    A `copy` is a PDF of the filing `id`. A `passing` failure is tried again by every build.
    `digest` starts the input's SHA-256. `likeness` is for finding a PDF's original, and `prefixes`
    for finding the whole of a file that was cut off. `form` and `day` are what the filters saw.
    `correction` is JSON. `moved_from` is the `file` under which the input was recorded before.
    """

    outcome: Outcome
    cause: str = ""
    passing: bool = False
    id: str = ""
    rank: str = ""
    digest: str = ""
    likeness: str = ""
    version: str = VERSION
    form: str | None = None
    day: str | None = None
    prefixes: str = ""
    correction: str = ""
    moved_from: str = ""


class Entry(NamedTuple):
    place: Place
    verdict: Verdict

    @staticmethod
    def of(values: Any) -> Entry:
        """The entry whose place and verdict have these `values`, in one sequence.

        The ledger stores them so, and later versions may only add values at the end.
        """
        count = len(Place._fields)
        return Entry(Place(*values[:count]), Verdict(*values[count:][: len(Verdict._fields)]))


def hashed(location: str) -> str:
    return hashlib.sha256(location.encode("utf-8", "backslashreplace")).hexdigest()[:24]


def quarantine_stem(verdict: Verdict) -> str:
    """The path of a quarantined input's two files, but for their endings."""
    return f"{QUARANTINE}/{re.sub(r'[^0-9A-Za-z-]', '_', verdict.id)[:24]}.{verdict.digest}"


def list_ledger(store: Store) -> list[str]:
    return [path for path in store.files(LEDGER) if path.endswith(".jsonl.gz")]


def next_round(store: Store) -> int:
    """A number for new entries, which then overrule all that are there."""
    return max(map(_round_of, list_ledger(store)), default=0) + 1


def write_entries(store: Store, round_: int, entries: Iterable[Entry]) -> str:
    path = _new_path(round_)
    lines = "".join([json.dumps([*place, *verdict]) + "\n" for place, verdict in entries])
    store.write(path, gzip.compress(lines.encode(), 1))
    return path


def read_entries(store: Store, path: str) -> Iterator[list[Entry]]:
    with store.open(path, sequential=True) as file, gzip.open(file) as lines:
        try:
            while batch := list(islice(lines, _AT_ONCE)):
                yield [Entry.of(values) for values in json.loads(b"[%s]" % b",".join(batch))]
        except ValueError, TypeError, EOFError, zlib.error, gzip.BadGzipFile:
            raise SetupError(
                f"{store.name}: {path} is damaged: delete it, and its inputs are converted again"
            ) from None


def join_rounds(store: Store) -> None:
    """Make one file of each round's many. Gzip files can be joined as they are."""
    for round_, group in groupby(list_ledger(store), _round_of):
        paths = list(group)
        if len(paths) > 1:
            with store.scratch() as scratch:
                with open(os.path.join(scratch, "ledger"), "wb") as joined:
                    for path in paths:
                        with store.open(path, sequential=True) as file:
                            shutil.copyfileobj(file, joined)
                store.put(joined.name, _new_path(round_))
            store.remove(*paths)


def _new_path(round_: int) -> str:
    return f"{LEDGER}/{round_:08}-{os.urandom(8).hex()}.jsonl.gz"


def _round_of(path: str) -> int:
    return int(path.rpartition("/")[2].partition("-")[0])
